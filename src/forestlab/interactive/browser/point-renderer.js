// Draws many points quickly, by compositing one sprite per class into a pixel buffer.

import { createElement } from "./dom.js";
import { clamp } from "./geometry.js";

/** @import { LinkedData } from "./linked-views.js" */
/** @typedef {{offsets: Int32Array, pixels: Uint8Array, margin: number}} Sprite */

// Canvas pixels per viewBox unit: sharp on most screens, and smooth in motion.
const PIXEL_RATIO = 2;
const OPACITY = { normal: 0.8, dimmed: 0.26, selected: 1 };
const MAX_DIMMED_ALPHA = 105;
const SELECTED_SCALE = 1.3;

/** @param {SVGSVGElement} svg @param {LinkedData} data @param {number[]} classes */
export function createPointRenderer(svg, data, classes) {
  const width = svg.viewBox.baseVal.width * PIXEL_RATIO;
  const height = svg.viewBox.baseVal.height * PIXEL_RATIO;
  const canvas = createElement("canvas", { width, height, "aria-hidden": "true" });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const image = context.createImageData(width, height);
  const buffer = image.data;
  svg.before(canvas);

  // Rare classes are drawn last, so that common ones do not hide them.
  const classSizes = data.styles.map(() => 0);
  for (const classIndex of classes) classSizes[classIndex]++;
  const drawOrder = Int32Array.from(classes.keys()).sort(
    (a, b) => classSizes[classes[b]] - classSizes[classes[a]] || a - b,
  );
  /** @type {Partial<Record<keyof typeof OPACITY, Sprite[]>>} */
  let spriteCache = {};

  /** @param {keyof typeof OPACITY} state */
  const getSprites = (state) => {
    spriteCache[state] ??= data.styles.map(([css, outline]) => {
      canvas.style.cssText = css;
      const fill = getComputedStyle(canvas).color;
      const stroke = state === "selected" ? getComputedStyle(svg).color : undefined;
      return createSprite(outline, data.radius, fill, OPACITY[state], width, stroke);
    });
    return spriteCache[state];
  };

  /** @param {Sprite} sprite @param {number} x @param {number} y */
  const drawSprite = ({ offsets, pixels, margin }, x, y) => {
    if (Number.isNaN(x + y)) return;
    const column = clamp(Math.round(x * PIXEL_RATIO), margin, width - margin);
    const row = clamp(Math.round(y * PIXEL_RATIO), margin, height - margin);
    const origin = 4 * (row * width + column);
    for (let k = 0; k < offsets.length; k++) {
      const i = origin + offsets[k];
      const alpha = pixels[4 * k + 3];
      const blendedAlpha = alpha + ((buffer[i + 3] * (256 - alpha)) >> 8);
      const weight = ((alpha << 8) / blendedAlpha) | 0;
      buffer[i] += ((pixels[4 * k] - buffer[i]) * weight) >> 8;
      buffer[i + 1] += ((pixels[4 * k + 1] - buffer[i + 1]) * weight) >> 8;
      buffer[i + 2] += ((pixels[4 * k + 2] - buffer[i + 2]) * weight) >> 8;
      buffer[i + 3] = blendedAlpha;
    }
  };

  return {
    /** @param {Float32Array} xs @param {Float32Array} ys @param {number[]} selectedRows */
    drawPoints(xs, ys, selectedRows) {
      buffer.fill(0);
      const sprites = getSprites(selectedRows.length ? "dimmed" : "normal");
      for (const i of drawOrder) drawSprite(sprites[classes[i]], xs[i], ys[i]);
      if (selectedRows.length) {
        // Overplotted dimmed points must stay fainter than the selected ones.
        for (let i = 3; i < buffer.length; i += 4) {
          if (buffer[i] > MAX_DIMMED_ALPHA) buffer[i] = MAX_DIMMED_ALPHA;
        }
        const selected = getSprites("selected");
        for (const i of selectedRows) drawSprite(selected[classes[i]], xs[i], ys[i]);
      }
      context.putImageData(image, 0, 0);
    },
    clearSprites() {
      spriteCache = {};
    },
  };
}

/**
 * The visible pixels of one marker, with their offsets in an image of `imageWidth`.
 * @param {string} outline @param {number} radius @param {string} fill
 * @param {number} opacity @param {number} imageWidth @param {string} [stroke]
 * @returns {Sprite}
 */
function createSprite(outline, radius, fill, opacity, imageWidth, stroke) {
  const scale = PIXEL_RATIO * (stroke ? SELECTED_SCALE : 1);
  const margin = Math.ceil(scale * (1.4 * radius + 1));
  const size = 2 * margin;
  const context = /** @type {CanvasRenderingContext2D} */ (
    createElement("canvas", { width: size, height: size }).getContext("2d", {
      willReadFrequently: true,
    })
  );
  const path = new Path2D(outline);
  context.setTransform(scale, 0, 0, scale, margin, margin);
  context.globalAlpha = opacity;
  context.fillStyle = fill;
  context.fill(path);
  if (stroke) {
    context.strokeStyle = stroke;
    context.lineWidth = radius ** 2 / 22;
    context.stroke(path);
  }
  const { data } = context.getImageData(0, 0, size, size);
  const offsets = [];
  const pixels = [];
  for (let k = 0; k < size * size; k++) {
    if (data[4 * k + 3] < 8) continue;
    const [row, column] = [Math.floor(k / size) - margin, (k % size) - margin];
    offsets.push(4 * (row * imageWidth + column));
    pixels.push(...data.subarray(4 * k, 4 * k + 4));
  }
  return { offsets: Int32Array.from(offsets), pixels: Uint8Array.from(pixels), margin };
}
