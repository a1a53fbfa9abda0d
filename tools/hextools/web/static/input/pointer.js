/** Mouse, pen and touch. A stroke that stays put is a tap; one that travels becomes a gesture. */

/** @import { Point } from "../hex.js" */
/** @import { Cell, Tile } from "../protocol.js" */
/** @typedef {{move: (at: Point) => void, end: (cancelled: boolean) => void}} Gesture */

import { pan, toTable, zoom } from "../canvas/camera.js";
import { redraw } from "../canvas/scene.js";
import { send } from "../connection.js";
import { byId, toast } from "../dom.js";
import { cellAt, plus, sameCell, span } from "../hex.js";
import { pieceOf, splitBy } from "../pieces.js";
import { lyingTiles, tileAt, ui, updateUi, view, watch } from "../state.js";
import { buttonCancel, buttonDown, buttonUp } from "./button.js";
import { fits, run, slide } from "./hands.js";

const SLOP_PIXELS = 8;
const FINGER_SLOP_PIXELS = 16;
const LANDING_MS = 1000;

/** @type {Map<number, Point>} */
const pointers = new Map();

/** @type {{from: Point, tile?: Tile, splitting: boolean, gesture?: Gesture} | null} */
let stroke = null;

/** @type {(event: MouseEvent) => Point} */
const pointOf = (event) => ({ x: event.clientX, y: event.clientY });

/** @type {(event: PointerEvent) => boolean} */
const isFinger = (event) => event.pointerType === "touch";

export function startPointer() {
  const canvas = byId("table");
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    down(event);
  };
  canvas.onpointermove = move;
  canvas.onpointerup = canvas.onpointercancel = up;
  canvas.onpointerleave = () => updateUi({ hover: null });
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    // A pinch on a touchpad comes as small steps with Ctrl held.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    zoom(Math.exp(-Math.min(Math.max(pixels, -200), 200) / 600), pointOf(event));
    redraw();
  };
  // A dropped tile stays where the hand left it until the table has caught up.
  watch(["tiles"], land);
  let wasWaiting = false;
  watch(["clock"], () => {
    if (wasWaiting) land();
    wasWaiting = Boolean(view.clock?.waiting);
  });
}

function land() {
  if (ui.drag && !stroke?.gesture && !view.clock?.waiting) updateUi({ drag: null });
}

/** @param {PointerEvent} event */
function down(event) {
  const from = pointOf(event);
  pointers.set(event.pointerId, from);
  byId("toast").hidePopover();
  if (pointers.size > 1) return abandon();
  const cursor = cellAt(toTable(from));
  const tile = tileAt(cursor);
  if (tile || ui.tool !== "play") updateUi({ cursor, steering: false });
  if (event.button === 2) return run("inspect");
  stroke = { from, tile, splitting: event.shiftKey || ui.tool === "split" };
  if (event.button === 1) stroke.gesture = panning(from);
  else if (tile && ui.tool === "play" && !stroke.splitting)
    buttonDown(tile.id, event.timeStamp, isFinger(event));
}

/** @param {PointerEvent} event */
function move(event) {
  const at = pointOf(event);
  const before = pointers.get(event.pointerId);
  if (!before) {
    const hover = cellAt(toTable(at));
    if (!ui.hover || !sameCell(hover, ui.hover)) updateUi({ hover });
    return;
  }
  pointers.set(event.pointerId, at);
  const other = [...pointers.values()].find((point) => point !== at);
  if (other) {
    pan((at.x - before.x) / 2, (at.y - before.y) / 2);
    const between = { x: (at.x + other.x) / 2, y: (at.y + other.y) / 2 };
    zoom(span(at, other) / (span(before, other) || 1), between);
  } else if (stroke) {
    const slop = isFinger(event) ? FINGER_SLOP_PIXELS : SLOP_PIXELS;
    if (!stroke.gesture && span(at, stroke.from) > slop) {
      buttonCancel();
      const { from, tile, splitting } = stroke;
      if (tile) stroke.gesture = carrying(tile, from, splitting && !tile.lifted);
      else stroke.gesture = splitting ? swiping(from) : panning(from);
    }
    stroke.gesture?.move(at);
  }
  redraw();
}

/** @param {PointerEvent} event */
function up(event) {
  pointers.delete(event.pointerId);
  if (!stroke || event.type === "pointercancel") return abandon();
  const { gesture, tile } = stroke;
  stroke = null;
  if (gesture) gesture.end(false);
  else if (ui.tool === "play") buttonUp(event.timeStamp);
  else if (ui.tool === "add") run(tile ? "remove" : "add");
  else if (ui.tool === "inspect" && tile) run("inspect");
  else if (ui.tool === "ai" && !tile) run("attach");
}

function abandon() {
  stroke?.gesture?.end(true);
  stroke = null;
  buttonCancel();
}

/** @type {(from: Point) => Gesture} */
function panning(from) {
  let last = from;
  return {
    move(at) {
      pan(at.x - last.x, at.y - last.y);
      last = at;
    },
    end() {},
  };
}

/**
 * One tile is lifted off the table while it is carried. A whole piece slides when it is let go.
 * @type {(tile: Tile, from: Point, wholePiece: boolean) => Gesture}
 */
function carrying(tile, from, wholePiece) {
  const tiles = wholePiece ? pieceOf(tile, lyingTiles()) : [tile];
  const ids = new Set(tiles.map(({ id }) => id));
  const cells = tiles.map(({ cell }) => cell);
  const grip = toTable(from);
  const advice = wholePiece || tile.lifted ? "" : "To press a tile, tap it without sliding.";
  if (!wholePiece && !tile.lifted) send("lift", { tile: tile.id });
  return {
    move(at) {
      const offset = { x: toTable(at).x - grip.x, y: toTable(at).y - grip.y };
      const by = cellAt(offset);
      updateUi({ drag: { ids, cells, offset, by, fits: fits(tiles, by) }, hover: null });
    },
    end(cancelled) {
      /** @type {Cell} */
      const by = !cancelled && ui.drag?.fits ? ui.drag.by : [0, 0];
      const stays = sameCell(by, [0, 0]);
      if (stays && !cancelled) {
        if (!ui.drag?.fits) toast(`That place is taken, so nothing moved. ${advice}`);
        else if (advice) toast(`That was a drag. ${advice}`);
      }
      if (!wholePiece) send("put", { tile: tile.id, cell: plus(tile.cell, by) });
      else if (!stays) slide(tiles, by);
      updateUi({ cursor: plus(tile.cell, by) });
      setTimeout(land, stays ? 0 : LANDING_MS);
    },
  };
}

/** @type {(from: Point) => Gesture} */
function swiping(from) {
  const start = toTable(from);
  return {
    move: (at) => updateUi({ swipe: [start, toTable(at)] }),
    end(cancelled) {
      const split = ui.swipe && !cancelled && splitBy(start, ui.swipe[1], lyingTiles());
      updateUi({ swipe: null });
      if (split) slide(split.tiles, split.by);
      else toast("Swipe right across the tiles to split them.");
    },
  };
}
