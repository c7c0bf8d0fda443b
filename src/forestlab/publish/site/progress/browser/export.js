// Writes all of this course's progress and code to one file.

import { course } from "./course.js";
import { createElement } from "./dom.js";
import { getKey, hasNewerVersion, unsavedRecords } from "./store.js";
import { findRecordError } from "./validation.js";

export const FILE_FORMAT = "forestlab-progress";
export const FILE_VERSION = 1;
export const COLLECTIONS = ["code", "exercises", "quizzes", "positions"];

/**
 * A collection's records by identifier, including those that storage refused.
 * @param {string} collection
 * @returns {Map<string, import("./store.js").StoredRecord>}
 */
export function listRecords(collection) {
  let entries = [...unsavedRecords];
  try {
    entries = [...Object.entries(localStorage), ...entries];
  } catch {
    // Storage is blocked.
  }
  const prefix = getKey(collection, "");
  const records = new Map();
  for (const [key, text] of entries.filter(([key]) => key.startsWith(prefix))) {
    const record = parseStoredText(collection, text);
    if (record) records.set(key.slice(prefix.length), record);
  }
  return records;
}

/**
 * @param {string} collection
 * @param {string} text
 */
function parseStoredText(collection, text) {
  try {
    const record = JSON.parse(text);
    if (hasNewerVersion(record) || !findRecordError(collection, record)) return record;
  } catch {
    // It is handled like any other damaged record.
  }
  // Damaged code may still hold work, and the editor also shows it as it is.
  return collection === "code" ? { version: 1, code: text } : undefined;
}

export function downloadProgress() {
  const file = {
    format: FILE_FORMAT,
    version: FILE_VERSION,
    course: course.title,
    exportedAt: Date.now(),
    ...Object.fromEntries(
      COLLECTIONS.map((name) => [name, Object.fromEntries(listRecords(name))]),
    ),
  };
  const blob = new Blob([JSON.stringify(file, null, 1)], { type: "application/json" });
  // The Swedish locale writes the local date as YYYY-MM-DD.
  const download = `${FILE_FORMAT}-${new Date().toLocaleDateString("sv")}.json`;
  createElement("a", { href: URL.createObjectURL(blob), download }).click();
}
