// DOM utilities. Strings are always inserted as text, never as markup.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function createElement(tag, attributes = {}, ...children) {
  const element = setAttributes(document.createElement(tag), attributes);
  element.append(...children);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {(Node | string)[]} children */
export function createSvgElement(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.append(...children);
  return setAttributes(element, attributes);
}

/** @template {Element} E @param {E} element @param {Attributes} attributes */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, `${value}`);
  }
  return element;
}

/** @param {Element} parent @param {string} selector */
export function findElement(parent, selector) {
  return /** @type {HTMLElement} */ (parent.querySelector(selector));
}

/** @param {Element} parent @param {string} selector */
export function findElements(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/** @param {string} text @param {() => void} onClick */
export function createButton(text, onClick) {
  const button = createElement("button", { type: "button" }, text);
  button.onclick = onClick;
  return button;
}

/** @param {HTMLElement} button @param {string} name @param {string} path */
export function setIcon(button, name, path) {
  const attributes = { viewBox: "0 0 16 16", "aria-hidden": "true" };
  button.replaceChildren(
    createSvgElement("svg", attributes, createSvgElement("path", { d: path })),
  );
  return setAttributes(button, { "aria-label": name, title: name });
}

/**
 * Replace a static image with inline SVG, which inherits the page's font and colours.
 * @param {Element} container
 */
export function inlineSvg(container) {
  const image = /** @type {HTMLImageElement} */ (findElement(container, "img"));
  const source = decodeURIComponent(image.src.slice(image.src.indexOf(",") + 1));
  const parsed = new DOMParser().parseFromString(source, "image/svg+xml");
  const svg = /** @type {SVGSVGElement} */ (parsed.querySelector("svg"));
  svg.querySelector(".fl-static")?.remove();
  image.replaceWith(setAttributes(svg, { role: "img", "aria-label": image.alt }));
  return svg;
}
