/** The keyboard: arrows steer a cursor over the cells, and keys act where it is. */

/** @import { Cell } from "../protocol.js" */

import { byId, cellText, setText } from "../dom.js";
import { plus } from "../hex.js";
import { pieceOf } from "../pieces.js";
import { lyingTiles, tileAt, ui, updateUi, view } from "../state.js";
import { buttonCancel, buttonDown, buttonUp } from "./button.js";
import { fits, run, slide } from "./hands.js";

/** @type {Record<string, string>} */
const KEYS = {
  1: "click",
  2: "double",
  3: "triple",
  l: "long",
  L: "sleep",
  r: "clockwise",
  R: "anticlockwise",
  u: "lift",
  b: "reboot",
  a: "add",
  A: "attach",
  Delete: "remove",
  Backspace: "remove",
  i: "panel",
  " ": "pause",
  ".": "step",
  f: "fit",
  "+": "zoom-in",
  "=": "zoom-in",
  "-": "zoom-out",
  "?": "help",
  Escape: "escape",
};

/** @type {Record<string, (row: number) => Cell>} Up and down zigzag, to stay in a column. */
const ARROWS = {
  ArrowLeft: () => [-1, 0],
  ArrowRight: () => [1, 0],
  ArrowUp: (row) => [row & 1 ? 0 : 1, -1],
  ArrowDown: (row) => [row & 1 ? -1 : 0, 1],
};

export function startKeyboard() {
  addEventListener("keydown", (event) => {
    if (isForTable(event) && act(event)) event.preventDefault();
  });
  addEventListener("keyup", (event) => event.key === "Enter" && buttonUp(event.timeStamp));
  addEventListener("blur", buttonCancel);
}

/** @param {KeyboardEvent} event */
function isForTable({ key, target, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey || !(target instanceof Element)) return false;
  const isActivation = key === "Enter" || key === " ";
  return !target.closest(`dialog, input, select${isActivation ? ", button, summary" : ""}`);
}

/** @param {KeyboardEvent} event */
function act({ key, shiftKey, repeat, timeStamp }) {
  const tile = tileAt(ui.cursor);
  if (key in ARROWS) {
    steer(ARROWS[key](ui.cursor?.[1] ?? 0), shiftKey);
  } else if (key === "Enter") {
    if (tile && !repeat) buttonDown(tile.id, timeStamp);
  } else if (key in KEYS) {
    run(KEYS[key]);
  } else {
    return false;
  }
  return true;
}

/** @type {(step: Cell, withPiece: boolean) => void} */
function steer(step, withPiece) {
  const tile = tileAt(ui.cursor);
  if (withPiece && tile && !tile.lifted) {
    const piece = pieceOf(tile, lyingTiles());
    if (!fits(piece, step)) return;
    slide(piece, step);
  }
  const cursor = ui.cursor ? plus(ui.cursor, step) : (view.tiles?.[0]?.cell ?? [0, 0]);
  updateUi({ cursor, steering: true });
  setText("spoken", `${tileAt(cursor) ? "Tile" : "Free place"} ${cellText(cursor)}`);
  byId("table").focus();
}
