// Taps and drags on a plot, by mouse, pen or touch.

import { getPlotPosition } from "./geometry.js";

/** @import { Point } from "./geometry.js" */

const DRAG_THRESHOLD_PX = 5;
/** @type {Record<string, Point | undefined>} */
export const ARROW_DIRECTIONS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/**
 * @param {SVGSVGElement} svg
 * @param {(position: Point, event: PointerEvent) => void} onTap
 * @param {(start: Point, isAdditive: boolean) => (end: Point) => void} beginDrag
 */
export function addGestureListeners(svg, onTap, beginDrag) {
  const endGesture = () => {
    svg.onpointermove = svg.onpointerup = null;
  };
  svg.classList.add("fl-draggable");
  svg.onlostpointercapture = endGesture;
  svg.onpointerdown = (downEvent) => {
    // A second pointer starts a pinch, which must not also select or rotate.
    if (downEvent.button || !downEvent.isPrimary) return endGesture();
    const start = getPlotPosition(svg, downEvent);
    /** @type {((end: Point) => void) | undefined} */
    let onDrag;
    svg.setPointerCapture(downEvent.pointerId);
    svg.onpointermove = (event) => {
      const dx = Math.abs(event.clientX - downEvent.clientX);
      const dy = Math.abs(event.clientY - downEvent.clientY);
      // A touch that starts vertically scrolls the page.
      const isScrolling = event.pointerType === "touch" && dy > dx;
      if (!onDrag && (isScrolling || dx + dy < DRAG_THRESHOLD_PX)) return;
      onDrag ??= beginDrag(start, downEvent.shiftKey);
      onDrag(getPlotPosition(svg, event));
    };
    svg.onpointerup = () => onDrag || onTap(start, downEvent);
  };
  // In JupyterLab, Shift+click would select a range of cells.
  svg.onmousedown = (event) => {
    if (event.shiftKey) event.stopPropagation();
  };
}
