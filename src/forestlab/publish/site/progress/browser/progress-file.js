// The Export and Import buttons, and the form that asks before newer work is replaced.

import { course } from "./course.js";
import { createElement, selectAll } from "./dom.js";
import { downloadProgress } from "./export.js";
import { applyChanges, planImport, readProgressFile } from "./import.js";

/** @typedef {import("./import.js").Change} Change */

const [panel] = selectAll(".progress-file");
const [exportButton, importButton] = selectAll("button", panel);
const fileInput = /** @type {HTMLInputElement} */ (selectAll("input", panel)[0]);
const [importStatus] = selectAll("[role=status]", panel);
const [importForm] = selectAll("form", panel);
/** @type {Map<string, string>} */
const namesById = new Map(JSON.parse(panel.dataset.names ?? "[]"));

/**
 * @param {string} source
 * @param {import("./store.js").StoredRecord} record
 * @returns {Node[]}
 */
function renderVersion(source, { savedAt, code, status }) {
  const time = savedAt ? new Date(savedAt).toLocaleString() : "time unknown";
  const value = status === "open" ? "not done" : status;
  const caption = createElement(
    "p",
    {},
    `${source} (${time})${value ? `: ${value}` : ""}`,
  );
  return code === undefined
    ? [caption]
    : [caption, createElement("pre", { tabIndex: 0 }, code)];
}

/** @param {Change} change */
function renderConflict({ collection, id, local = {}, imported }) {
  const name = `${namesById.get(id) ?? id}${collection === "code" ? " (code)" : ""}`;
  const checkbox = createElement("input", { type: "checkbox" });
  return createElement(
    "fieldset",
    {},
    createElement("legend", {}, name),
    ...renderVersion("In this browser", local),
    ...renderVersion("In the file", imported),
    createElement("label", {}, checkbox, "Use the file’s version"),
  );
}

/**
 * Resolves to the conflicts to replace, or to null if the student cancels.
 * @param {string[]} warnings
 * @param {Change[]} conflicts
 * @returns {Promise<Change[] | null>}
 */
function askToImport(warnings, conflicts) {
  const fieldsets = conflicts.map(renderConflict);
  const cancelButton = createElement(
    "button",
    { className: "button", type: "button" },
    "Cancel",
  );
  importForm.replaceChildren(
    ...warnings.map((warning) => createElement("p", {}, warning)),
    ...fieldsets,
    createElement(
      "p",
      { className: "toolbar" },
      createElement("button", { className: "button primary" }, "Finish import"),
      cancelButton,
    ),
  );
  importForm.hidden = false;
  importForm.focus();
  return new Promise((resolve) => {
    /** @param {Change[] | null} result */
    function closeForm(result) {
      importForm.hidden = true;
      importButton.focus();
      resolve(result);
    }
    cancelButton.onclick = () => closeForm(null);
    importForm.onkeydown = ({ key }) => {
      if (key === "Escape") closeForm(null);
    };
    importForm.onsubmit = (event) => {
      event.preventDefault();
      closeForm(
        conflicts.filter((_, index) => fieldsets[index].querySelector(":checked")),
      );
    };
  });
}

/**
 * Returns the message to show.
 * @param {import("./import.js").ProgressFile} file
 * @returns {Promise<string>}
 */
async function importProgress(file) {
  const changes = planImport(file);
  const conflicts = changes.filter((change) => change.isConflict);
  const warnings = [];
  if (file.courseTitle !== course.title) {
    warnings.push(
      `This file is from the course “${file.courseTitle.slice(0, 200)}”, not from “${course.title}”.`,
    );
  }
  if (conflicts.length) {
    warnings.push(
      "The work below differs from the file, and may be newer. It is kept unless you tick its box.",
    );
  }
  const replaced = warnings.length ? await askToImport(warnings, conflicts) : [];
  if (!replaced) return "Cancelled. Nothing was imported.";
  /** @param {Change[]} plan */
  const serializeWork = (plan) =>
    JSON.stringify(plan.filter(({ collection }) => collection !== "positions"));
  // Another tab may have saved work while the form was open.
  if (serializeWork(planImport(file)) !== serializeWork(changes))
    return importProgress(file);
  const accepted = [...changes.filter((change) => !change.isConflict), ...replaced];
  applyChanges(accepted);
  const counts = Object.entries({
    code: ["piece of code", "pieces of code"],
    exercises: ["exercise result", "exercise results"],
    quizzes: ["quiz answer", "quiz answers"],
    positions: ["reading position", "reading positions"],
  }).flatMap(([name, [singular, plural]]) => {
    const count = accepted.filter(({ collection }) => collection === name).length;
    return count ? [`${count} ${count === 1 ? singular : plural}`] : [];
  });
  const keptCount = conflicts.length - replaced.length;
  const kept = keptCount ? ` Kept this browser’s version of ${keptCount}.` : "";
  return `Imported ${new Intl.ListFormat("en-GB").format(counts) || "nothing new"}.${kept}`;
}

exportButton.onclick = downloadProgress;
importButton.onclick = () => fileInput.click();
fileInput.onchange = async () => {
  const [file] = fileInput.files ?? [];
  if (!file) return;
  // Without this, choosing the same file again would fire no event.
  fileInput.value = "";
  importForm.hidden = true;
  importStatus.textContent = "";
  importStatus.className = "";
  try {
    importStatus.textContent = await importProgress(await readProgressFile(file));
  } catch (error) {
    importStatus.className = "import-error";
    importStatus.textContent = `Nothing was imported. ${/** @type {Error} */ (error).message}`;
  }
};
