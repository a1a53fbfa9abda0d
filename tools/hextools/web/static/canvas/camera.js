/** Which part of the table is on the screen. It never moves because a tile has. */

/** @import { Point } from "../hex.js" */

import { byId } from "../dom.js";
import { centreOf } from "../hex.js";
import { view } from "../state.js";

const SMALLEST = 3;
const LARGEST = 160;
const LARGEST_FIT = 72;
/** From the outermost centres. */
const MARGIN = 1.15;

/** The table's origin on the screen, and the pixels in a unit. */
export const camera = { x: 0, y: 0, scale: 0 };

const goal = { ...camera };
/** Until a hand pans or zooms. */
let isFitted = true;

/** @type {(point: Point) => Point} */
export const toScreen = ({ x, y }) => ({
  x: camera.x + x * camera.scale,
  y: camera.y + y * camera.scale,
});

/** @type {(point: Point) => Point} */
export const toTable = ({ x, y }) => ({
  x: (x - camera.x) / camera.scale,
  y: (y - camera.y) / camera.scale,
});

/** @type {(dx: number, dy: number) => void} */
export function pan(dx, dy) {
  isFitted = false;
  Object.assign(goal, camera, { x: camera.x + dx, y: camera.y + dy });
  Object.assign(camera, goal);
}

/** @type {(factor: number, about?: Point) => void} */
export function zoom(factor, about = middle(freeArea())) {
  const fixed = toTable(about);
  camera.scale = Math.min(Math.max(camera.scale * factor, SMALLEST), LARGEST);
  const moved = toScreen(fixed);
  pan(about.x - moved.x, about.y - moved.y);
}

export function fit() {
  isFitted = true;
  const points = (view.tiles ?? []).map((tile) => centreOf(tile.cell));
  if (!points.length) points.push({ x: 0, y: 0 });
  const xs = points.map((point) => point.x);
  const ys = points.map((point) => point.y);
  const [left, top] = [Math.min(...xs) - MARGIN, Math.min(...ys) - MARGIN];
  const [right, bottom] = [Math.max(...xs) + MARGIN, Math.max(...ys) + MARGIN];
  const tiles = new DOMRect(left, top, right - left, bottom - top);
  const area = freeArea();
  const tightest = Math.min(area.width / tiles.width, area.height / tiles.height, LARGEST_FIT);
  goal.scale = Math.max(tightest, SMALLEST);
  goal.x = middle(area).x - middle(tiles).x * goal.scale;
  goal.y = middle(area).y - middle(tiles).y * goal.scale;
  if (!camera.scale) Object.assign(camera, goal);
}

/** For when the room for the tiles has changed. */
export function refit() {
  if (isFitted && view.tiles) fit();
}

/**
 * Pan just far enough to show the tile at a point.
 * @param {Point} point
 */
export function reveal({ x, y }) {
  const { left, right, top, bottom } = freeArea();
  /** @type {(at: number, least: number, most: number) => number} */
  const shortfall = (at, least, most) =>
    Math.max(least + goal.scale - at, 0) - Math.max(at + goal.scale - most, 0);
  const dx = shortfall(goal.x + x * goal.scale, left, right);
  const dy = shortfall(goal.y + y * goal.scale, top, bottom);
  if (dx || dy) isFitted = false;
  goal.x += dx;
  goal.y += dy;
}

/**
 * Go a share of the way to the goal. Return whether there is further to go.
 * @param {number} share
 */
export function glide(share) {
  const left = Math.hypot(goal.x - camera.x, goal.y - camera.y, 10 * (goal.scale - camera.scale));
  for (const key of /** @type {const} */ (["x", "y", "scale"])) {
    camera[key] += (goal[key] - camera[key]) * (left < 1 ? 1 : share);
  }
  return left >= 1;
}

const freeArea = () => byId("free").getBoundingClientRect();

/** @type {(box: DOMRect) => Point} */
const middle = (box) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
