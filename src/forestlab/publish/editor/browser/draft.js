// A student's code for one exercise, saved as it changes. docs/editor.md has the format.

import { readStored, writeStored } from "./storage.js";

const VERSION = 1;

/**
 * @param {string} text
 * @returns {StoredRecord}
 */
function parseRecord(text) {
  try {
    const record = JSON.parse(text);
    if (record.version > VERSION || typeof record.code === "string") return record;
  } catch {
    // A damaged record may still hold work, so it is shown as it is.
  }
  return { code: text };
}

export class Draft {
  /** Whether the code exists only in this page's memory. */
  isUnsaved = false;
  /**
   * The code that Reset or Load replaced, latest first.
   * @type {string[]}
   */
  #backups = [];
  #originalStarter;
  #key;
  /** @type {StoredRecord} */
  #record = {};
  /** @type {string | null} */
  #storedText = null;

  /**
   * @param {string} key
   * @param {string} starter
   */
  constructor(key, starter) {
    this.#key = key;
    this.starter = starter;
    this.#originalStarter = starter;
    this.code = starter;
    this.refresh();
  }

  get canRestore() {
    return this.#backups.some((backup) => backup !== this.code);
  }

  /** What the student should know about how their code is stored. */
  get notice() {
    if (this.#isFromNewerVersion) {
      return "A newer version of this site saved this exercise, so nothing you type here is saved. Download your code, then reload the page.";
    }
    if (this.isUnsaved) {
      return "Not saved: this browser’s storage is full or blocked. Download your code before you leave.";
    }
    if (this.#originalStarter !== this.starter) {
      return "The starter code has changed since you began. Reset shows the new one, and Undo reset brings yours back.";
    }
    return "";
  }

  get #isFromNewerVersion() {
    return (this.#record.version ?? VERSION) > VERSION;
  }

  /** Read what another tab, or an import, has stored. */
  refresh() {
    const text = readStored(this.#key);
    if (text === this.#storedText) return;
    this.#storedText = text;
    this.#record = text === null ? {} : parseRecord(text);
    const { code, starter, beforeReset, olderBackups } = this.#record;
    if (text === null && this.code !== this.starter) this.#save();
    if (typeof code !== "string") return;
    const backups = [beforeReset, olderBackups].flat();
    if (this.isUnsaved) {
      // The next save overwrites the record, so its code becomes a backup.
      this.#setBackups([code, ...this.#backups, ...backups]);
      return;
    }
    const isUntouched = code === starter;
    this.code = isUntouched ? this.starter : code;
    this.#originalStarter = (!isUntouched && starter) || this.starter;
    this.#setBackups(backups);
  }

  /** @param {string} code */
  write(code) {
    if (code === this.code) return;
    this.code = code;
    if (code === this.starter) this.#originalStarter = code;
    this.#save();
  }

  /**
   * Write `code`, and keep the current code as a backup.
   * @param {string} code
   */
  replace(code) {
    if (code === this.code) return;
    this.#setBackups([this.code, ...this.#backups]);
    this.write(code);
  }

  /** Restore the latest backup. The current code becomes the oldest, so none is lost. */
  restore() {
    const [latest, ...older] = this.#backups.filter((backup) => backup !== this.code);
    if (latest === undefined) return;
    this.#setBackups([...older, this.code]);
    this.write(latest);
  }

  /** @param {unknown[]} backups */
  #setBackups(backups) {
    const codes = backups.filter((backup) => typeof backup === "string");
    this.#backups = [...new Set(codes)].filter((code) => code !== this.starter);
  }

  #save() {
    const [beforeReset, ...olderBackups] = this.#backups;
    const text = JSON.stringify({
      ...this.#record,
      version: VERSION,
      code: this.code,
      starter: this.#originalStarter,
      beforeReset,
      olderBackups: olderBackups.length ? olderBackups : undefined,
      savedAt: Date.now(),
    });
    this.isUnsaved = this.#isFromNewerVersion || !writeStored(this.#key, text);
    if (!this.isUnsaved) this.#storedText = text;
  }
}
