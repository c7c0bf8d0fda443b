// Finds the figures in the document, and initializes each as it nears the viewport.

import {
  createElement,
  findElement,
  findElements,
  inlineSvg,
  setAttributes,
} from "./dom.js";
import { initializeExplorer } from "./explorer.js";
import { initializeLinkedViews } from "./linked-views.js";

/** Reads no layout and adds no style, so it does not delay page load. @param {string} css */
export function observeFigures(css) {
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        if (!isIntersecting) continue;
        observer.unobserve(target);
        // A separate task for each figure keeps the page responsive.
        setTimeout(() => initializeFigure(/** @type {HTMLElement} */ (target), css));
      }
    },
    { rootMargin: "300px" },
  );
  addEventListener("beforeprint", () => installStyles(css));
  // An untrusted notebook removes the data script, so its figures stay static.
  const selector = ".fl-figure:not([data-state]) > script";
  for (const script of document.querySelectorAll(selector)) {
    const figure = /** @type {HTMLElement} */ (script.parentElement);
    figure.dataset.state = "pending";
    observer.observe(figure);
  }
}

/** @param {string} css */
function installStyles(css) {
  if (document.getElementById("fl-style")) return;
  document.head.append(createElement("style", { id: "fl-style" }, css));
  observeThemeChanges();
}

/** @param {HTMLElement} figure @param {string} css */
async function initializeFigure(figure, css) {
  installStyles(css);
  const data = JSON.parse(findElement(figure, "script").textContent);
  figure.onkeydown = (event) => {
    // JupyterLab binds unmodified keys to commands that move or delete cells.
    const runsCell = event.shiftKey && event.key === "Enter";
    if (!(event.ctrlKey || event.metaKey || runsCell)) event.stopPropagation();
  };
  for (const entry of findElements(figure, ".fl-legend-entry")) {
    setAttributes(inlineSvg(entry), { width: 24, height: 16, "aria-hidden": "true" });
  }
  await ("tracks" in data ? initializeExplorer : initializeLinkedViews)(figure, data);
  figure.dataset.state = "live";
}

/** CSS recolours SVG, but a canvas must be redrawn. */
function observeThemeChanges() {
  const notifyFigures = () => {
    for (const figure of document.querySelectorAll(".fl-figure")) {
      figure.dispatchEvent(new Event("themechange"));
    }
  };
  const attributeFilter = ["theme", "data-theme", "data-jp-theme-light"];
  const observer = new MutationObserver(notifyFigures);
  observer.observe(document.documentElement, { attributeFilter });
  observer.observe(document.body, { attributeFilter });
  matchMedia("(prefers-color-scheme: dark)").onchange = notifyFigures;
}
