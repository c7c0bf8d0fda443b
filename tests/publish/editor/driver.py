"""Operates the editor as a student does, for tests and benchmarks."""

from playwright.sync_api import expect

from forestlab.publish.editor.runtime import RuntimeUnavailableError, fetch_runtime
from tests.support import skip_unless_ci

PYTHON_TIMEOUT_MS = 60_000


def require_runtime():
    try:
        return fetch_runtime()
    except RuntimeUnavailableError as error:
        skip_unless_ci(str(error))


class Editor:
    """An exercise's editor. With `is_saved`, it must open by itself."""

    def __init__(self, page, label, *, is_saved=False):
        self.page = page
        self.root = page.locator(f".editor:has(#editor-keys-{label})")
        self.area = self.root.get_by_role("textbox")
        self.result = self.root.get_by_role("status")
        self.notice = self.root.get_by_role("alert")
        self.output = self.root.locator(".editor-output")
        for summary in page.locator(
            f"[data-exercise={label}] > details.optional:not([open]) > summary"
        ).all():
            summary.click()
        if is_saved:
            self.root.scroll_into_view_if_needed()
        else:
            page.locator(f"[data-editor={label}] .editor-open").click()
            expect(self.area).to_be_focused(timeout=PYTHON_TIMEOUT_MS)

    @property
    def code(self):
        return "\n".join(self.area.locator(".cm-line").all_text_contents())

    def type_code(self, code):
        """Replace the code, with a key press for each character."""
        keyboard = self.page.keyboard
        self.area.press("ControlOrMeta+a")
        for index, line in enumerate(code.split("\n")):
            if index:
                # The line brings its own indentation.
                for key in ("Enter", "Shift+Home", "Delete"):
                    keyboard.press(key)
            keyboard.type(line)

    def paste_code(self, code):
        """Replace the code, through the real clipboard."""
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.area.press("ControlOrMeta+a")
        self.page.evaluate("code => navigator.clipboard.writeText(code)", code)
        self.page.keyboard.press("ControlOrMeta+v")

    def press_button(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()

    def submit(self, code=None, button="Check"):
        """Return the status and the text of the result."""
        if code is not None:
            self.type_code(code)
        self.press_button(button)
        stop = self.root.get_by_role("button", name="Stop")
        expect(stop).to_be_disabled(timeout=PYTHON_TIMEOUT_MS)
        return self.result.get_attribute("data-status"), self.result.text_content()

    def load_file(self, file):
        with self.page.expect_file_chooser() as chooser:
            self.press_button("Load")
        chooser.value.set_files(file)
