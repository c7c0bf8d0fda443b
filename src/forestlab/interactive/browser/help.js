// The list of controls under each figure.

import { createElement, findElement } from "./dom.js";

/** @typedef {[action: string, instructions: string][]} HelpEntries */

/** @type {HelpEntries[number]} */
const TOUCH_HELP = [
  "On a touch screen",
  "Start a drag sideways. A drag that starts up or down scrolls the page.",
];
/** @type {Record<string, HelpEntries>} */
export const HELP = {
  selection: [
    [
      "Select one row",
      "Click or tap its point. Keys: N and P go to the next and previous row of the selection.",
    ],
    [
      "Select many rows",
      "Drag a box, or click a class in the legend. Keys: the arrows move a box; + and − resize it.",
    ],
    ["Add or clear", "Hold Shift to add rows. Press Clear or Esc to start again."],
    [
      "Use the rows in Python",
      "Copy ids copies the selected row ids as a list. Paste it into data.loc[…].",
    ],
    TOUCH_HELP,
    ["With a keyboard", "Press Tab until a plot has the focus."],
  ],
  confusion: [
    [
      "Select a table cell",
      "Click or tap its count, or its empty space. Keys: the arrows.",
    ],
  ],
  tour: [
    [
      "Play the tour",
      "Press Play or Pause, or move the slider. Turn and Select set what a drag and the arrow keys do.",
    ],
    [
      "Turn the tour",
      "With Turn on, drag a label. Keys: Enter chooses a label; the arrows move it.",
    ],
    [
      "Zoom the tour",
      "Use the + and − buttons, pinch, or hold Ctrl and scroll. Keys: Z zooms in, X zooms out, R resets.",
    ],
  ],
  explorer: [
    [
      "Change the step",
      "Move the slider, or press Play or the step buttons. Keys, on the slider: the arrows, Home and End.",
    ],
  ],
  cursor: [
    ["Move the vertical line", "Click, tap or drag on a plot that has one."],
    TOUCH_HELP,
  ],
};

/** @param {HTMLElement} figure @param {HelpEntries} entries */
export function renderHelp(figure, entries) {
  const items = entries.flatMap(([action, instructions]) => [
    createElement("dt", {}, action),
    createElement("dd", {}, instructions),
  ]);
  const summary = createElement("summary", {}, "How to use this figure");
  findElement(figure, ".fl-help").replaceChildren(
    createElement("details", {}, summary, createElement("dl", {}, ...items)),
  );
}
