/** Axial cells, and points on a plane where a tile's corners are one unit from its centre. */

/** @import { Cell } from "./protocol.js" */
/** @typedef {{x: number, y: number}} Point */

/** @type {Cell[]} Clockwise from east. */
export const DIRECTIONS = [
  [1, 0],
  [0, 1],
  [-1, 1],
  [-1, 0],
  [0, -1],
  [1, -1],
];

export const APOTHEM = Math.sqrt(3) / 2;

/** @type {(a: Cell, b: Cell) => boolean} */
export const sameCell = (a, b) => a[0] === b[0] && a[1] === b[1];

/** @type {(a: Cell, b: Cell) => Cell} */
export const plus = (a, b) => [a[0] + b[0], a[1] + b[1]];

/** @type {(cell: Cell) => Cell[]} */
export const neighbours = (cell) => DIRECTIONS.map((step) => plus(cell, step));

/** @type {(cell: Cell) => Point} */
export const centreOf = ([q, r]) => ({ x: APOTHEM * (2 * q + r), y: 1.5 * r });

/**
 * Return the point at some distance from another, in one of the six directions.
 * @type {(from: Point, direction: number, distance: number) => Point}
 */
export const toward = ({ x, y }, direction, distance) => ({
  x: x + distance * Math.cos((direction * Math.PI) / 3),
  y: y + distance * Math.sin((direction * Math.PI) / 3),
});

/** @type {(a: Point, b: Point) => number} */
export const span = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @type {(point: Point) => Cell} */
export function cellAt(point) {
  const r = point.y / 1.5;
  /** @type {Cell} Adding zero turns -0 into 0. */
  const near = [Math.round((point.x / APOTHEM - r) / 2) + 0, Math.round(r) + 0];
  return neighbours(near).reduce(
    (best, cell) => (span(centreOf(cell), point) < span(centreOf(best), point) ? cell : best),
    near,
  );
}

/**
 * Return a hexagon with rounded corners around the origin.
 * @param {number} radius
 */
export function outline(radius) {
  const origin = { x: 0, y: 0 };
  const path = new Path2D();
  path.moveTo(radius * APOTHEM, 0);
  for (let side = 1; side <= 6; side++) {
    const corner = toward(origin, side - 0.5, radius);
    const middle = toward(origin, side, radius * APOTHEM);
    path.arcTo(corner.x, corner.y, middle.x, middle.y, radius * 0.2);
  }
  path.closePath();
  return path;
}
