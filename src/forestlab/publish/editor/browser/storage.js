// Where an exercise's code is kept in localStorage.

/**
 * The site's path is in the key because courses on one host share their storage.
 * @param {string} script the URL of a script in _static/editor/VERSION/
 * @param {string} label
 */
export function getStorageKey(script, label) {
  return `forestlab:${new URL("../../..", script).pathname}:${label}`;
}

/** @param {string} key */
export function readStored(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

/**
 * Returns whether the write succeeded: storage may be full, or blocked.
 * @param {string} key
 * @param {string} text
 */
export function writeStored(key, text) {
  try {
    localStorage.setItem(key, text);
    return true;
  } catch {
    return false;
  }
}
