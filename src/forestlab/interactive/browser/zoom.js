// Zooms a plot by buttons, keys, Ctrl+wheel or pinch. The plain wheel scrolls the page.

import { createButton, createElement, setIcon } from "./dom.js";
import { clamp, getPlotPosition } from "./geometry.js";

/** @import { Point } from "./geometry.js" */
/** @typedef {{scale: number, origin: Point}} Viewport */

const ZOOM_STEP = Math.SQRT2;
const MAX_ZOOM = 16;
const MAX_WHEEL_DELTA = 30;

/** @param {SVGSVGElement} svg @param {number} minZoom @param {() => void} onChange */
export function createZoom(svg, minZoom, onChange) {
  const { width, height } = svg.viewBox.baseVal;
  /** @type {Point} */
  const centre = [width / 2, height / 2];
  /** @type {Viewport} */
  const viewport = { scale: 1, origin: centre };

  /** Scale about `anchor`, then move it to `target`. @param {number} factor */
  const zoomBy = (factor, anchor = centre, target = anchor) => {
    const ratio = clamp(viewport.scale * factor, minZoom, MAX_ZOOM) / viewport.scale;
    viewport.scale *= ratio;
    // Limiting the pan keeps the data in view, and recentres it on zooming out.
    const maxPan = Math.max(viewport.scale - 1, 0);
    const [x, y] = centre.map((middle, i) => {
      const position = target[i] + ratio * (viewport.origin[i] - anchor[i]);
      return clamp(position, middle * (1 - maxPan), middle * (1 + maxPan));
    });
    viewport.origin = [x, y];
    onChange();
  };
  /** @type {Record<string, () => void>} */
  const actionsByKey = {
    z: () => zoomBy(ZOOM_STEP),
    x: () => zoomBy(1 / ZOOM_STEP),
    r: () => zoomBy(1 / viewport.scale),
  };
  const buttons = [
    ["z", "Zoom in", "M7 2h2v5h5v2H9v5H7V9H2V7h5z"],
    ["x", "Zoom out", "M2 7h12v2H2z"],
    [
      "r",
      "Reset zoom",
      "M1 1h5v2H3v3H1zm9 0h5v5h-2V3h-3zM1 10h2v3h3v2H1zm12 0h2v5h-5v-2h3z",
    ],
  ].map(([key, name, icon]) =>
    setIcon(createButton("", actionsByKey[key]), name, icon),
  );

  // Browsers also report a trackpad pinch as Ctrl+wheel.
  svg.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const delta = clamp(event.deltaY, -MAX_WHEEL_DELTA, MAX_WHEEL_DELTA);
    zoomBy(Math.exp(-delta / 100), getPlotPosition(svg, event));
  };

  /** @type {{distance: number, midpoint: Point} | undefined} */
  let previousPinch;
  /** @param {TouchEvent} event */
  const handlePinch = (event) => {
    if (event.touches.length !== 2) return;
    if (event.cancelable) event.preventDefault();
    const [a, b] = [...event.touches].map((touch) => getPlotPosition(svg, touch));
    const distance = Math.hypot(a[0] - b[0], a[1] - b[1]) || 1;
    /** @type {Point} */
    const midpoint = [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
    if (previousPinch && event.type === "touchmove") {
      zoomBy(distance / previousPinch.distance, previousPinch.midpoint, midpoint);
    }
    previousPinch = { distance, midpoint };
  };
  svg.addEventListener("touchstart", handlePinch, { passive: false });
  svg.addEventListener("touchmove", handlePinch, { passive: false });
  svg.style.touchAction = "pan-y";

  return {
    viewport,
    controls: createElement("div", { class: "fl-zoom" }, ...buttons),
    /** @param {string} key @returns {boolean} Whether the key was handled. */
    handleKey(key) {
      const action = actionsByKey[key.toLowerCase()];
      action?.();
      return Boolean(action);
    },
  };
}
