/** Which part of the table is on the screen. It keeps the tiles in view until a hand moves it. */

/** @import { Point } from "../hex.js" */

import { byId } from "../dom.js";
import { centreOf } from "../hex.js";
import { isPlacing, view } from "../state.js";

const SMALLEST = 3;
const LARGEST = 160;
const LARGEST_FIT = 72;

/** The table's origin on the screen, and the pixels in a unit. */
export const camera = { x: 0, y: 0, scale: 0 };

const goal = { ...camera };
let following = true;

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
  following = false;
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
  following = true;
  const points = (view.tiles ?? []).map((tile) => centreOf(tile.cell));
  if (!points.length) points.push({ x: 0, y: 0 });
  const xs = points.map((point) => point.x);
  const ys = points.map((point) => point.y);
  const [left, top] = [Math.min(...xs) - margin(), Math.min(...ys) - margin()];
  const [right, bottom] = [Math.max(...xs) + margin(), Math.max(...ys) + margin()];
  const tiles = new DOMRect(left, top, right - left, bottom - top);
  const area = freeArea();
  const tightest = Math.min(area.width / tiles.width, area.height / tiles.height, LARGEST_FIT);
  goal.scale = Math.max(tightest, SMALLEST);
  goal.x = middle(area).x - middle(tiles).x * goal.scale;
  goal.y = middle(area).y - middle(tiles).y * goal.scale;
  if (!camera.scale) Object.assign(camera, goal);
}

export function refit() {
  if (following && view.tiles) fit();
}

/** Fit again only if a tile has left the screen, so the table stays still under a busy hand. */
export function keepInView() {
  const { left, right, top, bottom } = freeArea();
  const inside = (view.tiles ?? []).every((tile) => {
    const { x, y } = toScreen(centreOf(tile.cell));
    const room = camera.scale * (margin() - 0.6);
    return x > left + room && x < right - room && y > top + room && y < bottom - room;
  });
  if (!inside) refit();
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

/** From the outermost centres. New tiles need a ring of free places around the rest. */
const margin = () => (isPlacing() ? 2.6 : 1.15);

const freeArea = () => byId("free").getBoundingClientRect();

/** @type {(box: DOMRect) => Point} */
const middle = (box) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
