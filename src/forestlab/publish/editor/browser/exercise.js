// The exercises on this page that have an editor, each with the student's code.

import { Draft } from "./draft.js";
import { getStorageKey } from "./storage.js";

export class Exercise {
  /**
   * The student's code when they chose the solution. Editing it ends that choice.
   * @type {string | undefined}
   */
  #bypassedCode;

  /**
   * @param {string} label
   * @param {HTMLElement[]} cells its starter cells, which share one editor
   */
  constructor(label, cells) {
    const box = /** @type {HTMLElement} */ (cells[0].closest(".exercise"));
    const { number, title } = box.dataset;
    const starter = cells
      .map((cell) => cell.querySelector("pre")?.textContent.trimEnd())
      .join("\n\n\n");
    this.label = label;
    this.cells = cells;
    this.box = box;
    this.name = number ? `Exercise ${number}` : title || label;
    this.draft = new Draft(getStorageKey(import.meta.url, label), `${starter}\n`);
  }

  /** Whether later exercises run the released solution, not the student's code. */
  get usesSolution() {
    return this.#bypassedCode === this.draft.code;
  }

  set usesSolution(value) {
    this.#bypassedCode = value ? this.draft.code : undefined;
  }
}

export function findExercises() {
  const cells = /** @type {NodeListOf<HTMLElement>} */ (
    document.querySelectorAll(".starter[data-editor]")
  );
  const groups = Map.groupBy(cells, (cell) => cell.dataset.editor ?? "");
  return [...groups].map(([label, group]) => new Exercise(label, group));
}
