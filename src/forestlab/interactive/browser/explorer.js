// Moves an explorer through the steps that Python computed.

import {
  createButton,
  createElement,
  findElement,
  findElements,
  inlineSvg,
  setAttributes,
  setIcon,
} from "./dom.js";
import { clamp, findMinimumIndex } from "./geometry.js";
import { addGestureListeners } from "./gestures.js";
import { HELP, renderHelp } from "./help.js";
import { createPlayback } from "./playback.js";

/**
 * @typedef {object} ExplorerData
 * @property {string} sliderLabel
 * @property {number} initialStep
 * @property {string[]} readouts
 * @property {(number[] | null)[]} cursorPositions For each plot, the x of each step.
 * @property {Record<string, (string | number | [string | number, number])[]>[]} tracks
 *   For each animated element, its attributes by step, run-length encoded.
 */

const PLAYBACK_SECONDS = 12;
const MAX_STEP_SECONDS = 1.4;

/** @param {HTMLElement} figure @param {ExplorerData} data */
export function initializeExplorer(figure, data) {
  const lastStep = data.readouts.length - 1;
  const plots = findElements(figure, ".fl-plot").map(inlineSvg);
  const animatedElements = findElements(figure, "[data-track]");
  const readout = findElement(figure, ".fl-readout");
  const slider = createElement("input", { type: "range", max: lastStep });
  const stepSeconds = Math.min(PLAYBACK_SECONDS / lastStep, MAX_STEP_SECONDS);
  let step = data.initialStep;
  let elapsedSeconds = 0;

  const updateSlider = () => {
    slider.value = `${step}`;
    slider.ariaValueText = data.readouts[step].split(/[.:] /)[0];
  };
  /** @param {number} requestedStep */
  const showStep = (requestedStep) => {
    step = clamp(requestedStep, 0, lastStep);
    // The readout may grow but never shrinks, so the content below it does not jump.
    readout.style.minHeight = `${readout.offsetHeight}px`;
    readout.textContent = data.readouts[step];
    for (const element of animatedElements) {
      applyTrack(element, data.tracks[Number(element.dataset.track)], step);
    }
    updateSlider();
  };
  const { playButton, setPlaying } = createPlayback(
    figure,
    (seconds) => {
      elapsedSeconds += seconds;
      if (elapsedSeconds < stepSeconds) return;
      elapsedSeconds %= stepSeconds;
      showStep(step + 1);
      if (step === lastStep) setPlaying(false);
    },
    (isPlaying) => {
      readout.ariaLive = isPlaying ? "off" : "polite";
      elapsedSeconds = 0;
      if (isPlaying) showStep(step === lastStep ? 0 : step + 1);
    },
  );
  /** @param {number} requestedStep */
  const selectStep = (requestedStep) => {
    setPlaying(false);
    showStep(requestedStep);
  };

  slider.oninput = () => selectStep(slider.valueAsNumber);
  plots.forEach((svg, i) => {
    const positions = data.cursorPositions[i];
    if (!positions) return;
    /** @param {number[]} point */
    const selectNearestStep = ([x]) =>
      selectStep(findMinimumIndex(positions.map((value) => Math.abs(value - x))));
    svg.style.cursor = "ew-resize";
    addGestureListeners(svg, selectNearestStep, () => selectNearestStep);
  });
  const backButton = createButton("", () => selectStep(step - 1));
  const forwardButton = createButton("", () => selectStep(step + 1));
  findElement(figure, ".fl-controls").replaceChildren(
    playButton,
    createElement("label", {}, data.sliderLabel, slider),
    setIcon(backButton, "Step back", "M10 2l1.5 1.5L7 8l4.5 4.5L10 14 4 8z"),
    setIcon(forwardButton, "Step forward", "M6 2L4.5 3.5 9 8l-4.5 4.5L6 14l6-6z"),
  );
  setAttributes(readout, { "aria-live": "polite" });
  const hasCursor = data.cursorPositions.some(Boolean);
  renderHelp(figure, [...HELP.explorer, ...(hasCursor ? HELP.cursor : [])]);
  updateSlider();
}

/**
 * @param {Element} element
 * @param {ExplorerData["tracks"][number]} track
 * @param {number} step
 */
function applyTrack(element, track, step) {
  for (const [name, runs] of Object.entries(track)) {
    let [value, remainingSteps] = ["", step];
    for (const run of runs) {
      const [runValue, stepCount] = Array.isArray(run) ? run : [run, 1];
      value = `${runValue}`;
      remainingSteps -= stepCount;
      if (remainingSteps < 0) break;
    }
    if (name === "text") element.textContent = value;
    else if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}
