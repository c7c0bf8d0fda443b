/** @type {Record<string, string[]>} */
const STATUSES = {
  exercises: ["passed", "done", "open"],
  quizzes: ["right", "wrong", "corrected"],
};

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * Say why `record` is not a valid record of version 1, if it is not.
 * @param {string} collection
 * @param {unknown} record
 */
export function findRecordError(collection, record) {
  if (!isObject(record)) return "is not an object";
  if (record.savedAt !== undefined && !Number.isFinite(record.savedAt)) {
    return "has a savedAt that is not a number";
  }
  if (collection === "code")
    return typeof record.code === "string" ? "" : "has no code";
  if (collection === "positions") {
    const { anchor, offset, open } = record;
    const isValid =
      typeof anchor === "string" && Number.isFinite(offset) && Array.isArray(open);
    return isValid ? "" : "needs anchor, offset and open";
  }
  const isKnown = STATUSES[collection].some((status) => status === record.status);
  return isKnown ? "" : "has an unknown status";
}
