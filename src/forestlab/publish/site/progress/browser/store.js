// Progress in localStorage. docs/progress.md has the format.
// Each record has its own key, so two tabs never overwrite each other's records.

import { siteUrl } from "./course.js";

/**
 * @typedef {"exercises" | "quizzes" | "positions"} Collection
 * @typedef {object} StoredRecord
 * @property {number} [version]
 * @property {number} [savedAt]
 * @property {string} [status]
 * @property {string} [anchor]
 * @property {number} [offset]
 * @property {string[]} [open]
 * @property {string} [code]
 * @property {string} [starter]
 * @property {string} [beforeReset]
 * @property {string[]} [olderBackups]
 */

export const RECORD_VERSION = 1;
/**
 * The records that storage refused, by key.
 * @type {Map<string, string>}
 */
export const unsavedRecords = new Map();
/** @type {(() => void)[]} */
const listeners = [];

/**
 * The site's path is in the key because courses on one host share their storage.
 * @param {string} collection
 * @param {string} id
 */
export function getKey(collection, id) {
  return collection === "code"
    ? `forestlab:${siteUrl.pathname}:${id}`
    : `forestlab-progress:${siteUrl.pathname}:${collection}:${id}`;
}

/** @param {StoredRecord} record */
export function hasNewerVersion(record) {
  return (record.version ?? 0) > RECORD_VERSION;
}

/**
 * A record that is missing, damaged or in blocked storage is empty.
 * @param {string} key
 * @returns {StoredRecord}
 */
function readStorage(key) {
  try {
    return JSON.parse(localStorage[key]) ?? {};
  } catch {
    return {};
  }
}

/**
 * @param {Collection} collection
 * @param {string} id
 * @returns {StoredRecord}
 */
export function readRecord(collection, id) {
  const key = getKey(collection, id);
  const unsavedText = unsavedRecords.get(key);
  return unsavedText ? JSON.parse(unsavedText) : readStorage(key);
}

/**
 * @param {Collection} collection
 * @param {string} id
 * @param {StoredRecord} fields
 */
export function writeRecord(collection, id, fields) {
  const record = { version: RECORD_VERSION, ...fields, savedAt: Date.now() };
  unsavedRecords.set(getKey(collection, id), JSON.stringify(record));
  for (const [key, text] of unsavedRecords) {
    if (hasNewerVersion(readStorage(key))) continue;
    try {
      localStorage.setItem(key, text);
      unsavedRecords.delete(key);
    } catch {
      // The next write tries again, and unsaved-notice.js tells the student.
    }
  }
  if (collection !== "positions") notifyListeners();
}

export function notifyListeners() {
  for (const listener of listeners) listener();
}

/**
 * Call `listener` now, and after each change in this tab or another.
 * @param {() => void} listener
 */
export function subscribe(listener) {
  listeners.push(listener);
  listener();
}

addEventListener("storage", notifyListeners);
// A page in the back/forward cache receives no storage event.
addEventListener("pageshow", (event) => event.persisted && notifyListeners());
