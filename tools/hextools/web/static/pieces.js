/** Pieces are groups of touching tiles. This finds them, and where a swipe sends them. */

/** @import { Point } from "./hex.js" */
/** @import { Cell, Tile } from "./protocol.js" */

import { centreOf, neighbours, plus, span } from "./hex.js";

const FARTHEST_PUSH = 40;

/**
 * Return the tiles that a tile is joined to, itself included.
 * @param {Tile} first
 * @param {Tile[]} tiles
 * @param {(a: Tile, b: Tile) => boolean} isCut
 */
export function pieceOf(first, tiles, isCut = () => false) {
  const byCell = new Map(tiles.map((tile) => [String(tile.cell), tile]));
  const piece = new Set([first]);
  for (const tile of piece) {
    for (const cell of neighbours(tile.cell)) {
      const other = byCell.get(String(cell));
      if (other && !isCut(tile, other)) piece.add(other);
    }
  }
  return [...piece];
}

/**
 * Return the tiles that a straight swipe cuts off, and the shortest push that parts them.
 * @param {Point} from
 * @param {Point} to
 * @param {Tile[]} tiles
 * @returns {{tiles: Tile[], by: Cell} | undefined}
 */
export function splitBy(from, to, tiles) {
  /** @type {(a: Tile, b: Tile) => boolean} */
  const isCut = (a, b) => crosses(from, to, centreOf(a.cell), centreOf(b.cell));
  /** @type {(tile: Tile) => boolean} */
  const isLeft = (tile) => side(from, to, centreOf(tile.cell)) > 0;
  /** @type {[Set<Tile>, Set<Tile>]} */
  const sides = [new Set(), new Set()];
  const byCell = new Map(tiles.map((tile) => [String(tile.cell), tile]));
  for (const tile of tiles) {
    const part = sides[Number(isLeft(tile))];
    const touching = neighbours(tile.cell).flatMap((cell) => byCell.get(String(cell)) ?? []);
    if (!part.has(tile) && touching.some((other) => isCut(tile, other))) {
      for (const member of pieceOf(tile, tiles, isCut)) part.add(member);
    }
  }
  const [smaller, larger] = [...sides].sort((a, b) => a.size - b.size);
  if (!smaller.size || [...smaller].some((tile) => larger.has(tile))) return undefined;
  const sign = smaller === sides[1] ? 1 : -1;
  const away = { x: sign * (from.y - to.y), y: sign * (to.x - from.x) };
  const by = clearPush(
    [...smaller],
    tiles.filter((tile) => !smaller.has(tile)),
    away,
  );
  return by && { tiles: [...smaller], by };
}

/** @type {(moving: Tile[], staying: Tile[], away: Point) => Cell | undefined} */
function clearPush(moving, staying, away) {
  const crowded = new Set(staying.flatMap(({ cell }) => [cell, ...neighbours(cell)].map(String)));
  const length = Math.hypot(away.x, away.y);
  for (let distance = 1; distance < FARTHEST_PUSH; distance++) {
    const ideal = { x: (away.x / length) * distance * 1.5, y: (away.y / length) * distance * 1.5 };
    const r = Math.round(ideal.y / 1.5);
    /** @type {Cell} */
    const near = [Math.round(ideal.x / Math.sqrt(3) - r / 2), r];
    const push = [near, ...neighbours(near)]
      .sort((a, b) => span(centreOf(a), ideal) - span(centreOf(b), ideal))
      .slice(0, 3)
      .find((by) => moving.every(({ cell }) => !crowded.has(String(plus(cell, by)))));
    if (push) return push;
  }
  return undefined;
}

/** @type {(a: Point, b: Point, point: Point) => number} */
const side = (a, b, point) => (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);

/** @type {(a: Point, b: Point, c: Point, d: Point) => boolean} */
const crosses = (a, b, c, d) =>
  side(a, b, c) > 0 !== side(a, b, d) > 0 && side(c, d, a) > 0 !== side(c, d, b) > 0;
