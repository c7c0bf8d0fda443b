// A tour's projection and controls.

import { createButton, createElement, createSvgElement, findElement } from "./dom.js";
import { createTourPath, dot, orthonormalizeFrame } from "./geodesic.js";
import { findMinimumIndex, toFloatArray } from "./geometry.js";
import { ARROW_DIRECTIONS } from "./gestures.js";
import { createPlayback } from "./playback.js";
import { formatCount } from "./selection-table.js";
import { createTourAxes } from "./tour-axes.js";
import { createZoom } from "./zoom.js";

/** @import { Frame } from "./geodesic.js" */
/** @import { Point } from "./geometry.js" */
/** @import { View } from "./linked-views.js" */
/**
 * @typedef {object} Handle A labelled point that rotates with the data: an axis tip or a vertex.
 * @property {string} label
 * @property {number} fontSize
 * @property {Point} origin
 * @property {number[]} vector
 * @property {boolean} isVertex
 *
 * @typedef {object} TourData
 * @property {Frame} frame
 * @property {Handle[]} handles
 * @property {number[][]} edges Pairs of indices into `handles`.
 * @property {number} maxAxes
 * @property {boolean} autoscale Whether every projection is scaled like the first.
 * @property {number} minZoom
 */

const RADIANS_PER_SECOND = 0.4;
const SLIDER_STEPS = 600;
const KEY_DRAG_DISTANCE = 8;
const PLOT_MARGIN = 3;
const EXTENT_SAMPLE_SIZE = 2000;

/**
 * @param {View} view
 * @param {(number | null)[][]} coordinates
 * @param {TourData} data
 * @param {boolean} isRotating Whether a drag initially rotates, instead of selecting.
 */
export function initializeTour(view, coordinates, data, isRotating) {
  const { panel, svg, xs, ys } = view;
  const { width, height } = svg.viewBox.baseVal;
  const columns = coordinates.map(toFloatArray);
  const path = createTourPath(orthonormalizeFrame(data.frame));
  const { drawAxes, measureLabels, getLabelDistance } = createTourAxes(svg, data);
  const vertices = data.handles.filter((handle) => handle.isVertex);
  const draggableHandles = vertices.length ? vertices : data.handles;
  const slider = createElement("input", {
    type: "range",
    max: SLIDER_STEPS,
    "aria-label": "Position in the tour",
  });
  const announcement = createElement("span", {
    class: "fl-visually-hidden",
    role: "status",
  });
  const viewportStatus = svg.appendChild(
    createSvgElement("text", { class: "fl-viewport-status fl-halo", x: 2, y: 12 }),
  );
  const zoom = createZoom(svg, data.minZoom, () => renderFrame());
  const { viewport } = zoom;
  let fraction = 0;
  let initialExtent = 0;
  /** @type {Handle | undefined} */
  let activeHandle;

  /** Vertices zoom with the data; axes keep their length. @param {Handle} handle */
  const getHandleScale = (handle) => (handle.isVertex ? viewport.scale : 1);
  /** @param {Handle} handle @param {Frame} frame */
  const projectHandle = (handle, frame) => {
    const origin = handle.isVertex ? viewport.origin : handle.origin;
    const scale = getHandleScale(handle);
    return {
      origin,
      tip: frame.map((axis, i) => origin[i] + scale * dot(axis, handle.vector)),
    };
  };

  const renderFrame = () => {
    const frame = path.getFrame(fraction);
    projectColumns(columns, frame, xs, ys);
    const extent = (data.autoscale && measureExtent(xs, ys)) || initialExtent || 1;
    initialExtent ||= extent;
    const scale = (viewport.scale * initialExtent) / extent;
    const [originX, originY] = viewport.origin;
    let outsideCount = 0;
    for (let i = 0; i < xs.length; i++) {
      const x = originX + scale * xs[i];
      const y = originY + scale * ys[i];
      const isOutside = Math.min(x, y, width - x, height - y) < PLOT_MARGIN;
      if (isOutside) outsideCount++;
      xs[i] = isOutside ? NaN : x;
      ys[i] = y;
    }
    const percent = Math.round(100 * viewport.scale);
    const messages = [
      percent !== 100 && `Zoom ${percent}%`,
      outsideCount && `${formatCount(outsideCount)} out of view`,
    ];
    viewportStatus.textContent = messages.filter(Boolean).join(" · ");
    drawAxes(
      data.handles.map((handle) => projectHandle(handle, frame)),
      activeHandle,
    );
    slider.value = `${fraction * SLIDER_STEPS}`;
    Object.assign(panel, { frame });
    view.redraw();
  };
  const { playButton, setPlaying } = createPlayback(
    svg,
    (seconds) => {
      fraction += (seconds * RADIANS_PER_SECOND) / path.getLength();
      if (fraction > 1) {
        path.generateSegments(path.getFrame(1));
        fraction = 0;
      }
      renderFrame();
    },
    (isPlaying) => {
      if (isPlaying) activeHandle = undefined;
    },
  );
  /** @param {Handle} handle @param {number[]} offset */
  const moveHandle = (handle, offset) => {
    const length = Math.hypot(...handle.vector);
    activeHandle = handle;
    setPlaying(false);
    const unitOffset = offset.map((value) => value / length / getHandleScale(handle));
    if (length) path.rotatePath(fraction, handle.vector, unitOffset);
    renderFrame();
    const [x, y] = path
      .getFrame(fraction)
      .map((axis) => dot(axis, handle.vector) / length);
    announcement.textContent = `${handle.label}: ${x.toFixed(2)} across, ${(-y).toFixed(2)} up`;
  };

  const modeButtons = ["Turn", "Select"].map((name, i) =>
    createButton(name, () => setRotating(i === 0)),
  );
  /** @param {boolean} shouldRotate */
  const setRotating = (shouldRotate) => {
    isRotating = shouldRotate;
    modeButtons[0].ariaPressed = `${isRotating}`;
    modeButtons[1].ariaPressed = `${!isRotating}`;
    svg.style.cursor = isRotating ? "grab" : "";
    activeHandle = undefined;
    renderFrame();
  };
  slider.oninput = () => {
    setPlaying(false);
    fraction = slider.valueAsNumber / SLIDER_STEPS;
    renderFrame();
  };
  const modeGroup = createElement(
    "span",
    { class: "fl-modes", role: "group", "aria-label": "What dragging does" },
    ...modeButtons,
  );
  findElement(panel, ".fl-controls").append(
    playButton,
    slider,
    modeGroup,
    announcement,
  );
  findElement(panel, ".fl-plot").before(zoom.controls);
  setRotating(isRotating);
  setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  // A web font that arrives later changes the label widths.
  document.fonts.addEventListener("loadingdone", () => {
    measureLabels();
    renderFrame();
  });

  return {
    pause: () => setPlaying(false),
    isRotating: () => isRotating,
    /** Drags the nearest labelled axis or vertex. @param {Point} start */
    beginDrag(start) {
      const frame = path.getFrame(fraction);
      const distances = draggableHandles.map((handle) => {
        const [x, y] = projectHandle(handle, frame).tip;
        return (
          getLabelDistance(handle, start) ??
          width + Math.hypot(x - start[0], y - start[1])
        );
      });
      const handle = draggableHandles[findMinimumIndex(distances)];
      let previous = start;
      return (/** @type {Point} */ end) => {
        moveHandle(handle, [end[0] - previous[0], end[1] - previous[1]]);
        previous = end;
      };
    },
    /** @param {string} key @returns {boolean} Whether the key was handled. */
    handleKey(key) {
      const direction = ARROW_DIRECTIONS[key];
      if (!isRotating || !(direction || key === "Enter")) return zoom.handleKey(key);
      const nextIndex = activeHandle ? draggableHandles.indexOf(activeHandle) + 1 : 0;
      const nextHandle = draggableHandles[nextIndex % draggableHandles.length];
      const offset = (direction ?? [0, 0]).map((value) => value * KEY_DRAG_DISTANCE);
      moveHandle((direction && activeHandle) || nextHandle, offset);
      return true;
    },
  };
}

/** @param {Float32Array[]} columns @param {Frame} frame @param {Float32Array} xs @param {Float32Array} ys */
function projectColumns(columns, frame, xs, ys) {
  xs.fill(0);
  ys.fill(0);
  columns.forEach((column, j) => {
    const [xWeight, yWeight] = [frame[0][j], frame[1][j]];
    for (let i = 0; i < column.length; i++) {
      xs[i] += xWeight * column[i];
      ys[i] += yWeight * column[i];
    }
  });
}

/**
 * The mean radius between the 85th and 95th percentiles. It ignores outliers and,
 * unlike one percentile, changes smoothly as the tour moves.
 * @param {Float32Array} xs @param {Float32Array} ys
 */
function measureExtent(xs, ys) {
  const stride = Math.ceil(xs.length / EXTENT_SAMPLE_SIZE);
  const radii = [];
  for (let i = 0; i < xs.length; i += stride) {
    if (!Number.isNaN(xs[i])) radii.push(Math.hypot(xs[i], ys[i]));
  }
  const band = Float32Array.from(radii)
    .sort()
    .subarray(0.85 * radii.length, Math.ceil(0.95 * radii.length));
  return band.reduce((sum, radius) => sum + radius, 0) / band.length;
}
