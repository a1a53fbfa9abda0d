/**
 * A finger or key on a tile's button. A touch may yet become a drag, so a short one is sent when
 * it ends, as a tap. The tile's own firmware counts taps into double and triple clicks.
 */

import { send } from "../connection.js";
import { ui, updateUi } from "../state.js";

const HOLD_MS = 450;
const SAME_GESTURE_MS = 330;
const LONGEST_HOLD_S = 10;

let holdTimer = 0;
let downAt = 0;
let held = false;
let again = false;
let isSent = false;
let lastTap = { tile: -1, at: 0 };

/** @type {(tile: number, at: number, isFinger?: boolean) => void} */
export function buttonDown(tile, at, isFinger = false) {
  buttonCancel();
  downAt = at;
  again = tile === lastTap.tile && at - lastTap.at < SAME_GESTURE_MS;
  // A finger stays down for so long that the tile would have stopped waiting for a second click.
  isSent = again && isFinger;
  if (isSent) send("tap", { tile, again });
  updateUi({ pressed: tile });
  holdTimer = setTimeout(() => {
    held = true;
    send("press", { tile });
  }, HOLD_MS);
}

/** @param {number} at */
export function buttonUp(at) {
  if (ui.pressed !== null && !held) {
    if (!isSent) send("tap", { tile: ui.pressed, again });
    lastTap = { tile: ui.pressed, at };
  }
  buttonCancel(at);
}

/** A hold is sent with its length, which the table's clock need not have kept up with. */
export function buttonCancel(at = performance.now()) {
  clearTimeout(holdTimer);
  const seconds = Math.min(Math.max(at - downAt, HOLD_MS) / 1000, LONGEST_HOLD_S);
  if (held) send("release", { tile: ui.pressed, seconds });
  held = false;
  updateUi({ pressed: null });
}
