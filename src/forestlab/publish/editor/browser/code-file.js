// Saves the code of a whole lab as one Python file, and loads such a file.

/** @import { LabEditor } from "./editor.js" */

const DATA_TIMEOUT_MS = 3000;
const MAX_FILE_BYTES = 10_000_000;
const MAX_CODE_LENGTH = 100_000;
const PAGE_HEADER = "# %% Defined by the page []";
const HEADER_PATTERN = /^# %% .* \[([^\s\]]*)\]\n/m;

/**
 * @param {string} url
 * @returns {Promise<LabData["exercises"]>}
 */
async function fetchExerciseData(url) {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(DATA_TIMEOUT_MS) });
    return (await response.json()).exercises;
  } catch {
    return []; // The student's own code must be downloadable with no connection.
  }
}

/** @param {LabEditor} lab */
export async function downloadCode(lab) {
  const data = await fetchExerciseData(lab.dataUrl);
  // From last to first, so that only the definitions that later code names are kept.
  /** @type {string[]} */
  const sections = [];
  const words = new Set();
  /** @param {string} code */
  const addWords = (code) => {
    for (const word of code.match(/[\p{L}_][\p{L}\d_]*/gu) ?? []) words.add(word);
  };
  for (const { label, name, draft } of lab.exercises.toReversed()) {
    if (draft.code !== draft.starter) {
      sections.unshift(`# %% ${name} [${label}]\n${draft.code.trimEnd()}\n`);
      addWords(draft.code);
    }
    const definitions = data.find((entry) => entry.label === label)?.definitions ?? [];
    const lines = [];
    for (const { name, code } of definitions.toReversed()) {
      if (code && name !== "np" && words.has(name)) {
        lines.unshift(code);
        addWords(code);
      }
    }
    if (lines.length) sections.unshift(`${PAGE_HEADER}\n${lines.join("\n")}\n`);
  }
  const text = [`${PAGE_HEADER}\nimport numpy as np\n`, ...sections].join("\n\n");
  const page = decodeURIComponent(location.pathname).split("/").at(-1) ?? "";
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/x-python" }));
  link.download = `${page.replace(/\.html$/, "")}.py`;
  link.click();
}

/**
 * Load a downloaded file into its exercises, or any other .py file into one.
 * @param {File} file
 * @param {LabEditor} lab
 * @param {string} defaultLabel the exercise for code that names none
 * @returns {Promise<string>} a message for the student
 */
export async function loadCode(file, lab, defaultLabel) {
  const refuse = (/** @type {string} */ cause) =>
    `Nothing was loaded: ${file.name} ${cause}.`;
  if (!/\.(py|txt)$/i.test(file.name)) return refuse("is not a .py file");
  if (file.size > MAX_FILE_BYTES) return refuse("is larger than 10 MB");
  const text = (await file.text()).replace(/\r\n?/g, "\n");
  if (text.includes("\0")) return refuse("is not UTF-8 text");
  const [preamble, ...parts] = text.split(HEADER_PATTERN);
  const codes = new Map(parts.length ? [] : [[defaultLabel, preamble]]);
  for (let index = 0; index < parts.length; index += 2) {
    if (parts[index]) codes.set(parts[index], parts[index + 1]);
  }
  if (codes.values().some((code) => code.length > MAX_CODE_LENGTH)) {
    return refuse("has over 100,000 characters for one exercise");
  }
  const exercises = lab.exercises.filter(({ label }) => codes.get(label)?.trim());
  if (!exercises.length) return refuse("has no code for this lab");
  for (const { label, draft } of exercises) {
    draft.refresh();
    draft.replace(`${codes.get(label)?.trimEnd()}\n`);
    lab.openPanel(label, false);
  }
  lab.refresh();
  const names = exercises.map(({ name }) => name).join(", ");
  const unknown = [...codes.keys()].filter((label) => !lab.findExercise(label));
  const skipped = unknown.length ? ` Not on this page: ${unknown.join(", ")}.` : "";
  return `Loaded ${names}. Undo reset brings back any code that was replaced.${skipped}`;
}
