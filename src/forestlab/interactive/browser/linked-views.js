// Links panels through one shared selection of rows.

import { createBrush } from "./brush.js";
import {
  createSvgElement,
  findElement,
  findElements,
  inlineSvg,
  setAttributes,
} from "./dom.js";
import { clamp, toFloatArray } from "./geometry.js";
import { addGestureListeners } from "./gestures.js";
import { HELP, renderHelp } from "./help.js";
import { createPointRenderer } from "./point-renderer.js";
import { createSelectionTable } from "./selection-table.js";
import { initializeTour } from "./tour.js";

/** @import { TourData } from "./tour.js" */
/**
 * @typedef {object} PanelData
 * @property {number[]} classes For each row, an index into `styles`.
 * @property {(number | null)[][]} coordinates A list for each dimension.
 * @property {TourData} [tour]
 *
 * @typedef {object} LinkedData
 * @property {string[]} ids
 * @property {string} idName
 * @property {{name: string, texts: string[]}[]} columns
 * @property {number} radius
 * @property {[css: string, outline: string][]} styles
 * @property {PanelData[]} panels
 *
 * @typedef {object} Selection
 * @property {number[]} rows
 * @property {(rows: number[], name?: string) => void} setRows
 * @property {(increment: number) => void} selectAdjacentRow
 *   Selects the next or previous row of the last group selected, or of all rows.
 *
 * @typedef {object} View
 * @property {HTMLElement} panel
 * @property {SVGSVGElement} svg
 * @property {Float32Array} xs The current position of each row; NaN if not drawn.
 * @property {Float32Array} ys
 * @property {() => void} redraw Call after changing xs and ys.
 */

const MAX_LABELLED_ROWS = 6;

/** @param {HTMLElement} figure @param {LinkedData} data */
export async function initializeLinkedViews(figure, data) {
  /** @type {View[]} */
  const views = [];
  /** @type {number[]} */
  let groupRows = [];
  let groupIndex = -1;
  /** @param {number[]} rows @param {string} [name] */
  const showRows = (rows, name) => {
    selection.rows = rows;
    updateTable(rows, name);
    for (const view of views) view.redraw();
  };
  /** @type {Selection} */
  const selection = {
    rows: [],
    setRows(rows, name) {
      const sortedRows = [...new Set(rows)].sort((a, b) => a - b);
      groupRows = rows.length ? sortedRows : [...data.ids.keys()];
      groupIndex = -1;
      showRows(sortedRows, name);
    },
    selectAdjacentRow(increment) {
      const count = groupRows.length;
      groupIndex = (Math.max(groupIndex + increment, -1) + count) % count;
      showRows([groupRows[groupIndex]], `Row ${groupIndex + 1} of ${count}`);
    },
  };
  const clearSelection = () => selection.setRows([]);
  const container = findElement(figure, ".fl-selection");
  const updateTable = createSelectionTable(container, data, clearSelection);
  clearSelection();

  for (const [i, panel] of findElements(figure, ".fl-panel").entries()) {
    // A separate task for each panel keeps the page responsive.
    await new Promise((resolve) => setTimeout(resolve));
    views.push(initializePanel(figure, panel, data, data.panels[i], selection));
  }
  initializeLegend(figure, data, selection);
  figure.addEventListener("keydown", ({ key }) => key === "Escape" && clearSelection());
  renderHelp(figure, [
    ...(data.panels.some((panel) => panel.tour) ? HELP.tour : []),
    ...(figure.querySelector(".fl-cell") ? HELP.confusion : []),
    ...HELP.selection,
  ]);
}

/** @param {HTMLElement} figure @param {LinkedData} data @param {Selection} selection */
function initializeLegend(figure, data, selection) {
  findElements(figure, ".fl-legend-entry").forEach((entry, classIndex) => {
    /** @param {MouseEvent | KeyboardEvent} event */
    const selectClass = (event) => {
      // If panels have different labels, the first that has this class is used.
      const classes =
        data.panels.find((panel) => panel.classes.includes(classIndex))?.classes ?? [];
      const rows = [...classes.keys()].filter((i) => classes[i] === classIndex);
      if (event.shiftKey) selection.setRows([...selection.rows, ...rows]);
      else selection.setRows(rows, entry.textContent);
      event.preventDefault();
    };
    setAttributes(entry, { role: "button", tabindex: 0, title: "Select this class" });
    entry.onclick = selectClass;
    entry.onkeydown = (event) => {
      if (event.key === "Enter" || event.key === " ") selectClass(event);
    };
  });
}

/**
 * @param {HTMLElement} figure @param {HTMLElement} panel @param {LinkedData} data
 * @param {PanelData} panelData @param {Selection} selection
 */
function initializePanel(figure, panel, data, panelData, selection) {
  const plot = findElement(panel, ".fl-plot");
  const svg = inlineSvg(plot);
  const renderer = createPointRenderer(svg, data, panelData.classes);
  const idLabels = createSvgElement("g", { class: "fl-id-labels fl-halo" });
  const [xs, ys] = panelData.coordinates.slice(0, 2).map(toFloatArray);
  /** @type {View} */
  const view = {
    panel,
    svg,
    xs,
    ys,
    redraw() {
      brush.hideOutline();
      renderer.drawPoints(xs, ys, selection.rows);
      idLabels.replaceChildren(...createIdLabels(view, selection.rows, data.ids));
    },
  };
  const brush = createBrush(view, selection);
  const isOnlyPanel = data.panels.length === 1;
  const tour =
    panelData.tour &&
    initializeTour(view, panelData.coordinates, panelData.tour, isOnlyPanel);
  if (!tour) view.redraw();
  svg.append(idLabels);

  addGestureListeners(svg, brush.handleTap, (start, isAdditive) => {
    tour?.pause();
    return (tour?.isRotating() ? tour : brush).beginDrag(start, isAdditive);
  });
  // A moving point is hard to select. A touch may be a scroll, so it pauses on release.
  plot.onpointerdown = (event) => {
    if (event.pointerType !== "touch") tour?.pause();
  };
  plot.onpointerup = () => tour?.pause();
  plot.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (!tour?.handleKey(event.key)) {
      if (!brush.handleKey(event.key, event.shiftKey)) return;
      tour?.pause();
    }
    event.preventDefault();
  };
  setAttributes(plot, {
    tabindex: 0,
    role: "application",
    "aria-label": `${findElement(panel, ".fl-title").textContent}: use the arrow keys`,
  });
  figure.addEventListener("themechange", () => {
    renderer.clearSprites();
    view.redraw();
  });
  return view;
}

/** Ids beside the selected points, if they are few. @param {View} view @param {number[]} rows @param {string[]} ids */
function createIdLabels({ svg, xs, ys }, rows, ids) {
  if (rows.length > MAX_LABELLED_ROWS) return [];
  const { width, height } = svg.viewBox.baseVal;
  /** @type {number[]} */
  const labelledRows = [];
  for (const row of rows) {
    const overlaps = labelledRows.some(
      (i) => Math.abs(xs[i] - xs[row]) < 28 && Math.abs(ys[i] - ys[row]) < 12,
    );
    if (!overlaps && !Number.isNaN(xs[row] + ys[row])) labelledRows.push(row);
  }
  return labelledRows.map((row) => {
    const isAtRightEdge = xs[row] > width - 40;
    const attributes = {
      x: xs[row] + (isAtRightEdge ? -8 : 8),
      y: clamp(ys[row] + 4, 12, height),
      "text-anchor": isAtRightEdge ? "end" : "start",
    };
    return createSvgElement("text", attributes, ids[row]);
  });
}
