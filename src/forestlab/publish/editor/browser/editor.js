// What loader.js imports when a student asks for an editor, or has saved code.

import style from "./editor.css";
import { findExercises } from "./exercise.js";
import { Panel } from "./panel.js";
import { Python } from "./python.js";

export class LabEditor {
  exercises = findExercises();
  /** @type {Map<string, Panel>} */
  #panels = new Map();

  /** @param {string} dataUrl the URL of the lab's LabData */
  constructor(dataUrl) {
    this.dataUrl = dataUrl;
    this.python = new Python(dataUrl);
    document.head.appendChild(document.createElement("style")).append(style);
    for (const type of ["storage", "pageshow", "focus"]) {
      addEventListener(type, () => this.refresh());
    }
    document.addEventListener("forestlab:import", () => this.refresh());
    addEventListener("beforeunload", (event) => {
      if (this.exercises.some(({ draft }) => draft.isUnsaved)) event.preventDefault();
    });
  }

  /** @param {string} label */
  findExercise(label) {
    return this.exercises.find((exercise) => exercise.label === label);
  }

  /**
   * Put an editor in place of an exercise's starter code.
   * @param {string} label
   * @param {boolean} shouldFocus
   */
  openPanel(label, shouldFocus) {
    const exercise = this.findExercise(label);
    if (!exercise) return;
    if (shouldFocus) this.python.start();
    if (!this.#panels.has(label)) {
      exercise.draft.refresh();
      const panel = new Panel(exercise, this);
      this.#panels.set(label, panel);
      exercise.cells.at(-1)?.after(panel.root);
      for (const cell of exercise.cells) cell.remove();
    }
    if (shouldFocus) this.#panels.get(label)?.focus();
  }

  /** Read the stored records again, and update every panel. */
  refresh() {
    for (const { draft } of this.exercises) draft.refresh();
    for (const panel of this.#panels.values()) panel.render();
  }

  /** A change to one exercise also outdates the results of those that use it. */
  renderStatuses() {
    for (const panel of this.#panels.values()) panel.renderStatus();
  }
}
