/** The keyboard: arrows steer a cursor over the cells, and keys act where it is. */

/** @import { Cell } from "../protocol.js" */

import { byId } from "../dom.js";
import { pieceOf } from "../pieces.js";
import { lyingTiles, tileAt, ui } from "../state.js";
import { buttonCancel, buttonDown, buttonUp } from "./button.js";
import { moveCursor, showCursor, startCursor } from "./cursor.js";
import { fits, run, slide } from "./hands.js";

/** @type {Record<string, string>} */
const AT_CURSOR = {
  1: "tap",
  2: "tap-twice",
  3: "tap-thrice",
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
};

/** @type {Record<string, string>} */
const KEYS = {
  i: "panel",
  " ": "pause",
  ".": "step",
  m: "mend",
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

const TIME_KEYS = [" ", "."];

export function startKeyboard() {
  startCursor();
  addEventListener("keydown", (event) => {
    if (isForTable(event) && act(event)) event.preventDefault();
  });
  addEventListener("keyup", (event) => event.key === "Enter" && buttonUp(event.timeStamp));
  addEventListener("blur", () => buttonCancel());
  // A button that a pointer has used would otherwise keep Space and Enter for itself.
  addEventListener("click", (event) => event.detail && leaveButton());
  addEventListener("close", leaveButton, { capture: true });
}

function leaveButton() {
  if (document.activeElement?.matches(":is(button, summary):not(dialog *)")) byId("table").focus();
}

/** @param {KeyboardEvent} event */
function isForTable({ key, target, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey || !(target instanceof Element)) return false;
  if (target.closest("dialog")) return false;
  if (target.matches("select")) return TIME_KEYS.includes(key);
  if (target.matches("[type=range]")) return key in KEYS;
  if (target.matches("input, textarea")) return false;
  if (target.matches("[data-tool]")) return key !== "Enter";
  return !(target.matches("button, summary") && (key === "Enter" || key === " "));
}

/** @param {KeyboardEvent} event */
function act({ key, shiftKey, repeat, timeStamp }) {
  const tile = tileAt(ui.cursor);
  if (key in KEYS) {
    run(KEYS[key]);
  } else if (key in ARROWS) {
    steer(ARROWS[key](ui.cursor?.[1] ?? 0), shiftKey);
  } else if (key !== "Enter" && !(key in AT_CURSOR)) {
    return false;
  } else if (!tile && !ui.steering) {
    showCursor();
  } else if (key !== "Enter") {
    showCursor();
    run(AT_CURSOR[key]);
  } else if (!repeat) {
    showCursor();
    if (tile) buttonDown(tile.id, timeStamp);
    else run({ add: "add", ai: "attach" }[ui.tool] ?? "lift");
  }
  return true;
}

/** @type {(step: Cell, withPiece: boolean) => void} */
function steer(step, withPiece) {
  const tile = tileAt(ui.cursor);
  if (withPiece && tile && !tile.lifted) {
    showCursor();
    const piece = pieceOf(tile, lyingTiles());
    if (fits(piece, step)) slide(piece, step);
  } else {
    moveCursor(step);
  }
  byId("table").focus();
}
