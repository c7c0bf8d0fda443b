// All that a lab loads unasked: a button under each starter that has an editor.

import { getStorageKey, readStored } from "./storage.js";

const { src, dataset } = /** @type {HTMLScriptElement} */ (document.currentScript);
let attemptCount = 0;
/** @type {import("./editor.js").LabEditor | undefined} */
let editor;
/** @type {Promise<import("./editor.js").LabEditor> | undefined} */
let pendingImport;

async function importEditor() {
  // A browser caches a failed or stalled import, so each attempt has its own URL.
  const module = await import(new URL(`editor.js?${attemptCount++}`, src).href);
  editor ??= new module.LabEditor(new URL(dataset.lab ?? "", src).href);
  return /** @type {import("./editor.js").LabEditor} */ (editor);
}

function loadEditor() {
  pendingImport ??= importEditor();
  return editor ? Promise.resolve(editor) : pendingImport;
}

/** @param {HTMLElement} starter */
function addButton(starter) {
  const label = starter.dataset.editor ?? "";
  const button = document.createElement("button");
  const status = document.createElement("p");
  button.className = "button primary editor-open";
  button.textContent = "Write it here";
  status.role = "status";

  /** @param {boolean} shouldFocus */
  async function openEditor(shouldFocus) {
    if (status.textContent) pendingImport = undefined;
    status.textContent = "Loading the editor…";
    try {
      (await loadEditor()).openPanel(label, shouldFocus);
    } catch {
      status.textContent =
        location.protocol === "file:"
          ? "The editor cannot run in a page opened from a file. Start “make serve”, and open the address that it prints."
          : "The editor could not be loaded. Check your connection and try again, or reload the page.";
    }
  }

  function openIfSaved() {
    if (starter.isConnected && readStored(getStorageKey(src, label))) openEditor(false);
  }

  // Unlike pointerenter, this does not fire when the page scrolls under the pointer.
  button.onpointermove = () => {
    button.onpointermove = null;
    loadEditor().then(
      (loaded) => loaded.python.start(),
      () => {
        pendingImport = undefined;
      },
    );
  };
  button.onclick = () => openEditor(true);
  starter.append(status, button);
  addEventListener("storage", openIfSaved);
  document.addEventListener("forestlab:import", openIfSaved);
  openIfSaved();
}

// An exercise with several starter cells has one button, under the last.
for (const starter of document.querySelectorAll(
  ".starter[data-editor]:not(:has(~ .starter))",
)) {
  addButton(/** @type {HTMLElement} */ (starter));
}
