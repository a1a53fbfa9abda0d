/** The keyboard's cursor. It keeps to the tiles, or also to their rim while one is to be put down. */

/** @import { Point } from "../hex.js" */
/** @import { Cell } from "../protocol.js" */

import { reveal } from "../canvas/camera.js";
import { cellText, setText } from "../dom.js";
import { centreOf, neighbours, sameCell, span } from "../hex.js";
import { isPlacing, tileAt, tilesInHand, ui, updateUi, view, watch } from "../state.js";

/** @type {number | undefined} The tile under the cursor, which it follows. */
let followed;

export function startCursor() {
  watch(["tiles"], () => {
    const tile = view.tiles?.find(({ id }) => id === followed);
    if (ui.steering && tile) putCursor(tile.cell);
    else if (ui.steering) showCursor();
  });
  let placing = false;
  watch(["ui"], () => {
    followed = tileAt(ui.cursor)?.id;
    const hasStopped = placing && !isPlacing();
    placing = isPlacing();
    if (hasStopped && ui.steering) showCursor();
  });
}

/** Put it on the nearest place that it may be. */
export function showCursor() {
  const from = centreOf(ui.cursor ?? view.tiles?.[0]?.cell ?? [0, 0]);
  putCursor(least(places(), (cell) => span(centreOf(cell), from)) ?? [0, 0]);
}

/**
 * Move it a step, or else to the nearest place that lies that way.
 * @param {Cell} step
 */
export function moveCursor(step) {
  if (!ui.cursor) return showCursor();
  const from = centreOf(ui.cursor);
  const { x, y } = centreOf(step);
  /** @type {(to: Point) => number} */
  const ahead = (to) => (y ? (to.y - from.y) * y : (to.x - from.x) * x);
  /** @type {(to: Point) => number} */
  const aside = (to) => Math.abs(y ? to.x - from.x - x : to.y - from.y);
  const next = least(
    places().filter((cell) => ahead(centreOf(cell)) > 0.1),
    (cell) => span(centreOf(cell), from) + 2 * aside(centreOf(cell)),
  );
  if (next) putCursor(next);
  else showCursor();
}

/** @param {Cell} cursor */
function putCursor(cursor) {
  if (!(ui.steering && ui.cursor && sameCell(cursor, ui.cursor))) {
    reveal(centreOf(cursor));
    updateUi({ cursor, steering: true });
  }
  followed = tileAt(cursor)?.id;
  setText("spoken", `${tileAt(cursor) ? "Tile" : "Free place"} ${cellText(cursor)}`);
}

function places() {
  const cells = (view.tiles ?? []).map(({ cell }) => cell);
  return isPlacing() || tilesInHand().length ? [...cells, ...cells.flatMap(neighbours)] : cells;
}

/** @type {(cells: Cell[], cost: (cell: Cell) => number) => Cell | undefined} */
const least = (cells, cost) =>
  cells.reduce((best, cell) => (cost(cell) < cost(best) ? cell : best), cells[0]);
