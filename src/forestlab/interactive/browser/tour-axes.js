// Draws a tour's axes, vertices and edges, with labels that never overlap.

import { createSvgElement, setAttributes } from "./dom.js";
import { clamp, containsPoint, rectanglesOverlap } from "./geometry.js";

/** @import { Rectangle } from "./geometry.js" */
/** @import { Handle, TourData } from "./tour.js" */
/** @typedef {{origin: number[], tip: number[]}} ProjectedHandle */

const LABEL_GAP = 5;
// Vertical displacements to try, in label heights, away from the origin first.
const LABEL_SHIFTS = [0, 1, -1, 2, -2, 3];
// The zoom buttons and the viewport status occupy these corners.
const ZOOM_CONTROLS_SIZE = { width: 34, height: 104 };
const STATUS_HEIGHT = 16;

/** @param {SVGSVGElement} svg @param {TourData} data */
export function createTourAxes(svg, { handles, edges, maxAxes }) {
  const bounds = svg.viewBox.baseVal;
  const [axisLines, edgeLines, leaderLines] = ["axes", "edges", "leaders"].map((name) =>
    svg.appendChild(createSvgElement("path", { class: `fl-lines fl-${name}` })),
  );
  const markers = handles.map(({ label, fontSize }) => {
    const isMinor = fontSize < 12;
    const circle = createSvgElement("circle", { r: isMinor ? 1.5 : 3 });
    const font = { "font-size": fontSize, "font-weight": isMinor ? 400 : 600 };
    const text = createSvgElement(
      "text",
      { class: "fl-halo", dy: ".35em", ...font },
      label,
    );
    const group = createSvgElement("g", { class: "fl-handle" }, circle, text);
    return { circle, text, group: svg.appendChild(group) };
  });
  /** @type {number[]} */
  let labelWidths = [];
  const measureLabels = () => {
    for (const { text } of markers) text.removeAttribute("display");
    for (const { group } of markers) group.removeAttribute("display");
    labelWidths = markers.map(({ text }) =>
      /** @type {SVGTextElement} */ (text).getComputedTextLength(),
    );
  };
  measureLabels();
  /** @type {Map<Handle, {box: Rectangle, tip: number[]}>} */
  const drawnLabels = new Map();

  /** @param {ProjectedHandle[]} projected @param {Handle | undefined} activeHandle */
  const drawAxes = (projected, activeHandle) => {
    const lengths = projected.map(({ origin, tip }) =>
      Math.hypot(tip[0] - origin[0], tip[1] - origin[1]),
    );
    // Labels are positioned in this order: the active one, vertices, then longest axes.
    const priorities = handles.map((handle, i) =>
      handle === activeHandle ? 2e6 : handle.isVertex ? 1e6 : lengths[i],
    );
    const order = [...handles.keys()].sort((a, b) => priorities[b] - priorities[a]);
    /** @type {Rectangle[]} */
    const occupied = [
      { x: bounds.width - ZOOM_CONTROLS_SIZE.width, y: 0, ...ZOOM_CONTROLS_SIZE },
      { x: 0, y: 0, width: bounds.width, height: STATUS_HEIGHT },
    ];
    drawnLabels.clear();
    let [axisPath, leaderPath, axisCount] = ["", "", 0];
    for (const i of order) {
      const { origin, tip } = projected[i];
      const { isVertex, fontSize } = handles[i];
      const { circle, text, group } = markers[i];
      const isDrawn = isVertex
        ? containsPoint(bounds, tip[0], tip[1])
        : axisCount++ < maxAxes;
      setAttributes(group, { display: isDrawn ? "inline" : "none" });
      if (!isDrawn) continue;
      if (!isVertex) axisPath += `M${origin}L${tip}`;
      setAttributes(circle, { cx: tip[0], cy: tip[1] });
      group.classList.toggle("fl-active", handles[i] === activeHandle);

      const [width, height] = [labelWidths[i] + LABEL_GAP, 1.35 * fontSize];
      const [dx, dy] = tip.map((value, k) => (value - origin[k]) / (lengths[i] || 1));
      const preferredX = tip[0] + dx * (width / 2 + 3) - width / 2;
      const x = clamp(preferredX, 0, bounds.width - width);
      // A label that the plot's edge displaces moves above or below its marker.
      const sign = dy > 0 ? 1 : -1;
      const y =
        tip[1] + sign * clamp(11 * Math.abs(dy) + Math.abs(preferredX - x), 0, 11);
      const candidates = LABEL_SHIFTS.map((shift) => {
        const top = y + (sign * shift - 0.5) * (height + 0.1);
        return { x, y: clamp(top, 0, bounds.height - height), width, height };
      });
      const box = candidates.find(
        (a) => !occupied.some((b) => rectanglesOverlap(a, b)),
      );
      setAttributes(text, { display: box ? "inline" : "none" });
      if (!box) continue;
      occupied.push(box);
      drawnLabels.set(handles[i], { box, tip });
      setAttributes(text, { x: x + LABEL_GAP / 2, y: box.y + height / 2 });
      if (box !== candidates[0]) {
        leaderPath += `M${tip}L${clamp(tip[0], x, x + width)} ${box.y + height / 2}`;
      }
    }
    const edgePaths = edges.map(([a, b]) => `M${projected[a].tip}L${projected[b].tip}`);
    setAttributes(axisLines, { d: axisPath });
    setAttributes(leaderLines, { d: leaderPath });
    setAttributes(edgeLines, { d: edgePaths.join("") });
  };

  /** The distance to a handle's marker or label, if it is labelled. @param {Handle} handle @param {number[]} point */
  const getLabelDistance = (handle, [x, y]) => {
    const label = drawnLabels.get(handle);
    if (!label) return undefined;
    return containsPoint(label.box, x, y)
      ? 0
      : Math.hypot(label.tip[0] - x, label.tip[1] - y);
  };
  return { drawAxes, measureLabels, getLabelDistance };
}
