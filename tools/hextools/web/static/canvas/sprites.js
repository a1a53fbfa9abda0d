/**
 * Pictures of tiles. Six lights are mixed into a tiny image, and stretching that image diffuses
 * them as the tile's frosted top does. Tiles that show the same lights share one picture.
 */

/** @import { Rgb } from "./palette.js" */

import { outline, span, toward } from "../hex.js";
import { cornerOf, shapeOf, shine } from "./palette.js";

/** How far a tile's glow reaches, in units. */
export const GLOW_REACH = 2.2;

const BODY = outline(0.945);
const SEAM = outline(1.005);
const PLASTIC = [18, 21, 32];
const MAP_PIXELS = 32;
const GLOW_PIXELS = 16;
const MOST_PIXELS = 12_000_000;
const ORIGIN = { x: 0, y: 0 };

/** @type {(distance: number, width: number) => number} */
const bell = (distance, width) => Math.exp(-((distance / width) ** 2));

/**
 * Return the share of each light at each pixel of a square image.
 * @param {number} pixels
 * @param {number} reach
 * @param {(distances: number[]) => number[]} shares
 */
function weigh(pixels, reach, shares) {
  const leds = [0, 1, 2, 3, 4, 5].map((direction) => toward(ORIGIN, direction, 0.56));
  /** @type {(index: number) => number} */
  const place = (index) => ((2 * index + 1) / pixels - 1) * reach;
  return Array.from({ length: pixels * pixels }, (_, index) => {
    const point = { x: place(index % pixels), y: place(Math.floor(index / pixels)) };
    return shares(leds.map((led) => span(led, point)));
  });
}

const TOP_WEIGHTS = weigh(MAP_PIXELS, 1, (distances) => {
  const near = distances.map((distance) => bell(distance, 0.32));
  const total = near.reduce((sum, share) => sum + share);
  const nearest = Math.min(...distances);
  const strength = 0.36 + 0.52 * bell(nearest, 0.4) + 0.3 * bell(nearest, 0.17);
  return near.map((share) => (share / total) * strength);
});

const GLOW_WEIGHTS = weigh(GLOW_PIXELS, GLOW_REACH, (distances) =>
  distances.map((distance) => 0.17 * Math.max(bell(distance, 0.95) - 0.06, 0)),
);

/** @type {(width: number) => OffscreenCanvasRenderingContext2D} */
function square(width) {
  const context = new OffscreenCanvas(width, width).getContext("2d");
  return /** @type {OffscreenCanvasRenderingContext2D} */ (context);
}

/** @type {(weights: number[][], lights: Rgb[], base: number[]) => OffscreenCanvas} */
function mix(weights, lights, base) {
  const context = square(Math.sqrt(weights.length));
  const image = context.createImageData(context.canvas.width, context.canvas.height);
  weights.forEach((shares, pixel) => {
    let [red, green, blue] = base;
    for (let led = 0; led < 6; led++) {
      red += shares[led] * lights[led][0];
      green += shares[led] * lights[led][1];
      blue += shares[led] * lights[led][2];
    }
    // Light that is too bright for one channel spills into the others, as it does in a camera.
    const spill = Math.max(Math.max(red, green, blue) - 255, 0);
    image.data[4 * pixel] = red + spill;
    image.data[4 * pixel + 1] = green + spill;
    image.data[4 * pixel + 2] = blue + spill;
    image.data[4 * pixel + 3] = 255;
  });
  context.putImageData(image, 0, 0);
  return context.canvas;
}

/** @type {(colors: number[], lights: Rgb[], pixels: number, marked: boolean) => OffscreenCanvas} */
function paintTop(colors, lights, pixels, marked) {
  const context = square(pixels);
  context.setTransform(pixels / 2, 0, 0, pixels / 2, pixels / 2, pixels / 2);
  context.fill(BODY);
  context.globalCompositeOperation = "source-atop";
  context.drawImage(mix(TOP_WEIGHTS, lights, PLASTIC), -1, -1, 2, 2);
  const rim = context.createLinearGradient(0, -1, 0, 1);
  rim.addColorStop(0, "#ffffff38");
  rim.addColorStop(0.55, "#ffffff10");
  rim.addColorStop(1, "#00000030");
  context.strokeStyle = rim;
  context.lineWidth = 0.07;
  context.stroke(BODY);
  if (marked) markHues(context, colors);
  // A dark seam keeps tiles of one colour apart in their own glow.
  context.globalCompositeOperation = "destination-over";
  context.fillStyle = "#05060aa8";
  context.fill(SEAM);
  return context.canvas;
}

/** @type {(context: OffscreenCanvasRenderingContext2D, colors: number[]) => void} */
function markHues(context, colors) {
  const corners = colors.map(cornerOf);
  const uniform = corners.every((corner) => corner === corners[0]);
  context.fillStyle = "#080a10d0";
  (uniform ? [corners[0]] : corners).forEach((corner, direction) => {
    const centre = toward(ORIGIN, direction, uniform ? 0 : 0.56);
    const size = uniform ? 0.34 : 0.17;
    context.beginPath();
    for (const { x, y } of shapeOf(corner))
      context.lineTo(centre.x + x * size, centre.y + y * size);
    context.fill();
  });
}

/** @type {Map<string, {top: OffscreenCanvas, glow: OffscreenCanvas | null}>} */
const cache = new Map();
let cachedStyle = "";

/**
 * @param {string} byDirection Six colours in hexadecimal, clockwise from east.
 * @param {number} width The tile's width on the screen, in device pixels.
 * @param {boolean} colourBlind
 */
export function spriteOf(byDirection, width, colourBlind) {
  // In steps, so that zooming does not paint every tile again in every frame.
  const pixels = Math.ceil(1.3 ** Math.ceil(Math.log(width) / Math.log(1.3)));
  const style = `${pixels} ${colourBlind}`;
  if (style !== cachedStyle || cache.size > Math.min(MOST_PIXELS / pixels ** 2, 1500))
    cache.clear();
  cachedStyle = style;
  let sprite = cache.get(byDirection);
  if (!sprite) {
    const colors = (byDirection.match(/.{6}/g) ?? []).map((text) => Number.parseInt(text, 16));
    const lights = colors.map((color) => shine(color, colourBlind));
    const glows = lights.some((light) => Math.max(...light) > 40);
    sprite = {
      top: paintTop(colors, lights, pixels, colourBlind),
      glow: glows ? mix(GLOW_WEIGHTS, lights, [0, 0, 0]) : null,
    };
    cache.set(byDirection, sprite);
  }
  return sprite;
}
