// Selects rows in one panel: by a rectangle, a tap or the keyboard.

import { createSvgElement, findElements, setAttributes } from "./dom.js";
import { clamp, containsPoint, findMinimumIndex } from "./geometry.js";
import { ARROW_DIRECTIONS } from "./gestures.js";

/** @import { Point, Rectangle } from "./geometry.js" */
/** @import { Selection, View } from "./linked-views.js" */

const HIT_RADIUS = 14;
// Smaller in a confusion table, where a tap beside the points selects their cell.
const CELL_HIT_RADIUS = { mouse: 5, touch: 9 };
// The top of a cell holds its count and no points, so a tap there selects the cell.
const CELL_HEADER_FRACTION = 0.23;
/** @type {Record<string, number | undefined>} */
const RESIZE_FACTORS = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 };
/** @type {Record<string, number | undefined>} */
const ROW_INCREMENTS = { n: 1, p: -1 };

/** @param {View} view @param {Selection} selection */
export function createBrush({ svg, xs, ys }, selection) {
  const outline = svg.appendChild(
    createSvgElement("rect", { class: "fl-brush", rx: 3 }),
  );
  const bounds = svg.viewBox.baseVal;
  const cells = findElements(svg, ".fl-cell").map((cell) => {
    const [x, y, width, height] = ["x", "y", "width", "height"].map((name) =>
      Number(cell.getAttribute(name)),
    );
    const name = `${cell.dataset.truth} predicted as ${cell.dataset.predicted}`;
    return { box: { x, y, width, height }, name };
  });
  const classCount = Math.sqrt(cells.length);
  let cellIndex = -1;
  let centre = [bounds.width / 2, bounds.height / 2];
  let sideLength = 40;

  /** @param {Rectangle} box @param {number[]} retainedRows @param {string} [name] */
  const selectRectangle = (box, retainedRows, name) => {
    const rows = [...xs.keys()].filter((i) => containsPoint(box, xs[i], ys[i]));
    selection.setRows([...retainedRows, ...rows], retainedRows.length ? "" : name);
    setAttributes(outline, box);
  };
  /** @param {number[]} retainedRows */
  const selectCell = (retainedRows) =>
    selectRectangle(cells[cellIndex].box, retainedRows, cells[cellIndex].name);
  /** @param {boolean} isAdditive */
  const getRetainedRows = (isAdditive) => (isAdditive ? selection.rows : []);

  return {
    hideOutline: () => setAttributes(outline, { width: 0 }),
    /** @param {Point} position @param {PointerEvent} event */
    handleTap([x, y], { shiftKey, pointerType }) {
      cellIndex = cells.findIndex(({ box }) => containsPoint(box, x, y));
      const cell = cells[cellIndex]?.box;
      let radius = HIT_RADIUS;
      if (cell) {
        const isOnHeader = y < cell.y + CELL_HEADER_FRACTION * cell.height;
        const pointer = pointerType === "touch" ? "touch" : "mouse";
        radius = isOnHeader ? 0 : CELL_HIT_RADIUS[pointer];
      }
      const distances = Array.from(xs, (value, i) => Math.hypot(value - x, ys[i] - y));
      const maxDistance = Math.min(distances[findMinimumIndex(distances)], radius);
      // Rows that are drawn at the same position are selected together.
      const rows = [...distances.keys()].filter((i) => distances[i] <= maxDistance);
      if (cell && !rows.length) selectCell(getRetainedRows(shiftKey));
      else selection.setRows([...getRetainedRows(shiftKey), ...rows]);
    },
    /** @param {Point} start @param {boolean} isAdditive */
    beginDrag([x, y], isAdditive) {
      const retainedRows = getRetainedRows(isAdditive);
      return (/** @type {Point} */ end) => {
        const dx = clamp(end[0], 0, bounds.width) - x;
        const dy = clamp(end[1], 0, bounds.height) - y;
        const corner = { x: x + Math.min(dx, 0), y: y + Math.min(dy, 0) };
        const size = { width: Math.abs(dx), height: Math.abs(dy) };
        selectRectangle({ ...corner, ...size }, retainedRows);
      };
    },
    /** @param {string} key @param {boolean} isAdditive @returns {boolean} Whether the key was handled. */
    handleKey(key, isAdditive) {
      const increment = ROW_INCREMENTS[key.toLowerCase()];
      if (increment) {
        selection.selectAdjacentRow(increment);
        return true;
      }
      const direction = ARROW_DIRECTIONS[key];
      if (!direction && !RESIZE_FACTORS[key]) return false;
      const [dx, dy] = direction ?? [0, 0];
      const retainedRows = getRetainedRows(isAdditive && Boolean(direction));
      if (cells.length) {
        const row = clamp(Math.floor(cellIndex / classCount) + dy, 0, classCount - 1);
        const column = clamp((cellIndex % classCount) + dx, 0, classCount - 1);
        cellIndex = cellIndex < 0 ? 0 : row * classCount + column;
        selectCell(retainedRows);
      } else {
        sideLength = clamp(sideLength * (RESIZE_FACTORS[key] ?? 1), 6, bounds.width);
        centre = [
          clamp(centre[0] + (dx * sideLength) / 2, 0, bounds.width),
          clamp(centre[1] + (dy * sideLength) / 2, 0, bounds.height),
        ];
        const [x, y] = centre.map((value) => value - sideLength / 2);
        selectRectangle({ x, y, width: sideLength, height: sideLength }, retainedRows);
      }
      return true;
    },
  };
}
