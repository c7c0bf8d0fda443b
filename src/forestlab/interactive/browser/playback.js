// A play button whose animation runs only while its element is in the viewport.

import { createButton, setIcon } from "./dom.js";

const MAX_FRAME_MS = 100;

/**
 * @param {Element} element
 * @param {(seconds: number) => void} onFrame
 * @param {(isPlaying: boolean) => void} onToggle
 */
export function createPlayback(element, onFrame, onToggle) {
  let isPlaying = false;
  let isVisible = false;
  let requestId = 0;
  let previousTime = 0;

  /** @param {number} time */
  const advanceFrame = (time) => {
    // After a long frame, continue from the same position without a jump.
    onFrame(Math.min(time - (previousTime || time), MAX_FRAME_MS) / 1000);
    previousTime = time;
    scheduleFrame();
  };
  const scheduleFrame = () => {
    cancelAnimationFrame(requestId);
    if (isPlaying && isVisible && element.isConnected) {
      requestId = requestAnimationFrame(advanceFrame);
    } else previousTime = 0;
  };
  /** @param {boolean} shouldPlay */
  const setPlaying = (shouldPlay) => {
    if (shouldPlay !== isPlaying) onToggle(shouldPlay);
    isPlaying = shouldPlay;
    if (isPlaying) setIcon(playButton, "Pause", "M3 2h4v12H3zM9 2h4v12H9z");
    else setIcon(playButton, "Play", "M4 2l10 6-10 6z");
    scheduleFrame();
  };
  const playButton = createButton("", () => setPlaying(!isPlaying));
  new IntersectionObserver((entries) => {
    for (const entry of entries) isVisible = entry.isIntersecting;
    scheduleFrame();
  }).observe(element);
  setPlaying(false);
  return { playButton, setPlaying };
}
