// Reads a progress file, and merges it into storage.

import { COLLECTIONS, FILE_FORMAT, FILE_VERSION, listRecords } from "./export.js";
import { getKey, hasNewerVersion, notifyListeners, unsavedRecords } from "./store.js";
import { findRecordError, isObject } from "./validation.js";

/**
 * @typedef {import("./store.js").StoredRecord} StoredRecord
 * @typedef {object} Change
 * @property {string} collection
 * @property {string} id
 * @property {StoredRecord} imported
 * @property {StoredRecord} [local]
 * @property {boolean} [isConflict] whether `local` is newer, or may be
 * @typedef {{ courseTitle: string, records: Change[] }} ProgressFile
 */

const MAX_FILE_MEGABYTES = 10;

/**
 * @param {File} file
 * @returns {Promise<ProgressFile>}
 */
export async function readProgressFile(file) {
  const remedy = `Choose a file that Export made, named ${FILE_FORMAT}-DATE.json.`;
  if (file.size > MAX_FILE_MEGABYTES * 1e6) {
    throw new Error(
      `${file.name} is over the limit of ${MAX_FILE_MEGABYTES} MB. ${remedy}`,
    );
  }
  let data;
  try {
    data = JSON.parse(await file.text());
  } catch {
    throw new Error(`${file.name} is not JSON, or is incomplete. ${remedy}`);
  }
  if (data?.format !== FILE_FORMAT || !Number.isInteger(data.version)) {
    throw new Error(`${file.name} is not a progress file. ${remedy}`);
  }
  if (data.version > FILE_VERSION) {
    throw new Error(
      `${file.name} has format version ${data.version}, and this site reads version ${FILE_VERSION}. Import it on the site that exported it.`,
    );
  }
  /** @param {string} cause */
  const makeError = (cause) =>
    new Error(`${file.name} is damaged: ${cause}. Export it again.`);
  const records = COLLECTIONS.flatMap((collection) => {
    if (!isObject(data[collection]))
      throw makeError(`it has no object “${collection}”`);
    return Object.entries(data[collection]).map(([id, record]) => {
      const imported = /** @type {StoredRecord} */ (record);
      const isOpaque = isObject(record) && hasNewerVersion(imported);
      const error = !isOpaque && findRecordError(collection, record);
      if (error) throw makeError(`“${id.slice(0, 80)}” in “${collection}” ${error}`);
      return { collection, id, imported };
    });
  });
  return { courseTitle: String(data.course), records };
}

/**
 * List the records of `file` that differ from this browser's.
 * @param {ProgressFile} file
 * @returns {Change[]}
 */
export function planImport(file) {
  const stored = new Map(COLLECTIONS.map((name) => [name, listRecords(name)]));
  return file.records.flatMap((change) => {
    const { collection, id, imported } = change;
    const local = stored.get(collection)?.get(id);
    if (!local) return [change];
    const { savedAt = Number.NaN } = imported;
    // A missing time, or one in the future, cannot show that the file is newer.
    const isNewer = savedAt > (local.savedAt ?? Number.NaN) && savedAt <= Date.now();
    if (collection === "positions") return isNewer ? [change] : [];
    if (local.code === imported.code && local.status === imported.status) return [];
    /** @param {StoredRecord} record */
    const isStarter = ({ code, starter }) => collection === "code" && code === starter;
    const canReplace = isStarter(local) || (isNewer && !isStarter(imported));
    const isConflict = hasNewerVersion(local) || !canReplace;
    return [{ ...change, local, isConflict }];
  });
}

/**
 * Code that is replaced becomes the editor's latest backup.
 * @param {Change} change
 */
function mergeRecord({ collection, imported, local }) {
  if (collection !== "code" || !local) return imported;
  const backups = [local, imported]
    .flatMap((record) => [record.code, record.beforeReset, record.olderBackups].flat())
    .filter((code) => code && code !== imported.code && code !== local.starter);
  const [beforeReset, ...olderBackups] = new Set(backups);
  return { ...imported, beforeReset, olderBackups };
}

/**
 * Write all of `changes`, or none of them.
 * @param {Change[]} changes
 */
export function applyChanges(changes) {
  /** @type {[string, string | null][]} */
  const undoLog = [];
  try {
    for (const change of changes) {
      const key = getKey(change.collection, change.id);
      const previous = localStorage.getItem(key);
      localStorage.setItem(key, JSON.stringify(mergeRecord(change)));
      undoLog.push([key, previous]);
    }
  } catch {
    for (const [key, previous] of undoLog.reverse()) {
      if (previous === null) localStorage.removeItem(key);
      else localStorage.setItem(key, previous);
    }
    throw new Error(
      "This browser’s storage is full or blocked. Free some space, or allow this site to store data, and try again.",
    );
  }
  for (const [key] of undoLog) unsavedRecords.delete(key);
  notifyListeners();
  document.dispatchEvent(new CustomEvent("forestlab:import"));
}
