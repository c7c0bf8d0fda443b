// Points and rectangles, in the coordinates of a plot's viewBox.

/** @typedef {[number, number]} Point */
/** @typedef {{x: number, y: number, width: number, height: number}} Rectangle */

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** The index of the smallest value, ignoring NaN. @param {number[]} values */
export function findMinimumIndex(values) {
  let index = -1;
  values.forEach((value, i) => {
    if (value < (values[index] ?? Infinity)) index = i;
  });
  return index;
}

/** @param {Rectangle} box @param {number} x @param {number} y */
export function containsPoint(box, x, y) {
  return x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
}

/** @param {Rectangle} a @param {Rectangle} b */
export function rectanglesOverlap(a, b) {
  const overlapsX = a.x < b.x + b.width && b.x < a.x + a.width;
  return overlapsX && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** @param {SVGSVGElement} svg @param {{clientX: number, clientY: number}} event @returns {Point} */
export function getPlotPosition(svg, { clientX, clientY }) {
  const bounds = svg.getBoundingClientRect();
  const scale = svg.viewBox.baseVal.width / bounds.width;
  return [(clientX - bounds.x) * scale, (clientY - bounds.y) * scale];
}

/** A Float32Array, with NaN for null. @param {(number | null)[]} values */
export function toFloatArray(values) {
  return Float32Array.from(values, (value) => value ?? NaN);
}
