/** What can be done at the cursor, by the name that buttons and keys know it by. */

/** @import { Cell, Tile } from "../protocol.js" */

import { fit, zoom } from "../canvas/camera.js";
import { redraw } from "../canvas/scene.js";
import { send } from "../connection.js";
import { byId, dialog, field, toast } from "../dom.js";
import { neighbours, plus } from "../hex.js";
import { lyingTiles, tileAt, tilesInHand, ui, updateUi, view } from "../state.js";

/** @type {(type: string, fields?: object) => () => void} */
const onTile = (type, fields) => () => {
  const tile = tileAt(ui.cursor);
  if (tile) send(type, { tile: tile.id, ...fields });
};

/** @type {(seconds: number) => () => void} As a finger does it, so after any click that waits. */
const hold = (seconds) => () => {
  onTile("press")();
  onTile("release", { seconds })();
};

/** @type {Record<string, () => void>} */
const COMMANDS = {
  click: onTile("click", { count: 1 }),
  double: onTile("click", { count: 2 }),
  triple: onTile("click", { count: 3 }),
  tap: onTile("tap", { count: 1 }),
  "tap-twice": onTile("tap", { count: 2 }),
  "tap-thrice": onTile("tap", { count: 3 }),
  long: hold(2.2),
  sleep: hold(6.4),
  clockwise: onTile("rotate", { sixths: 1 }),
  anticlockwise: onTile("rotate", { sixths: -1 }),
  reboot: onTile("reboot"),
  remove: onTile("remove"),
  lift: liftOrPut,
  "put-down": putDown,
  mend: () => send("mend"),
  add,
  attach,
  inspect: () => updateUi({ panel: ui.panel === "debug" ? "debug" : "tile" }),
  panel: () => updateUi({ panel: ui.panel ? "" : "tile" }),
  escape: () => updateUi({ tool: "play", steering: false }),
  pause: () => send("pause", { paused: !view.clock?.paused }),
  step: () => send("step"),
  fit,
  "zoom-in": () => zoom(1.25),
  "zoom-out": () => zoom(0.8),
  export: () => send("export"),
  share: () => send("share"),
  save: () => send("save"),
  load: () => field("layout-file").click(),
  help: () => dialog("help").showModal(),
};

/** @param {string} name */
export function run(name) {
  COMMANDS[name]();
  redraw();
}

/** On a tile, take up the tool, with which the cursor can reach a free place. */
function add() {
  if (tileAt(ui.cursor)) updateUi({ tool: "add" });
  else if (ui.cursor) send("add", { cell: ui.cursor });
}

function attach() {
  if (byId("ai-tool").hidden || !ui.cursor) return;
  if (ui.tool !== "ai" || tileAt(ui.cursor)) return updateUi({ tool: "ai" });
  const [player, level] = ["ai-player", "ai-level"].map((id) => Number(field(id).value));
  if (!player) return toast("Choose the colour that the AI tile is to take over.");
  send("attach", { cell: ui.cursor, player, level });
  updateUi({ tool: "play" });
}

/** Put every lifted tile on the free place that is nearest to where it lay. */
function putDown() {
  const taken = new Set(lyingTiles().map(({ cell }) => String(cell)));
  for (const { id, cell: home } of tilesInHand()) {
    const tried = new Map([[String(home), home]]);
    for (const [name, cell] of tried) {
      if (!taken.has(name)) {
        taken.add(name);
        send("put", { tile: id, cell });
        break;
      }
      for (const next of neighbours(cell)) tried.set(String(next), next);
    }
  }
}

/** Lift the tile at the cursor. If it is lifted, or the place is free, put one down there. */
function liftOrPut() {
  const tile = tileAt(ui.cursor) ?? tilesInHand().at(-1);
  if (tile?.lifted) send("put", { tile: tile.id, cell: ui.cursor });
  else if (tile) send("lift", { tile: tile.id });
}

/** @type {(tiles: Tile[], by: Cell) => boolean} */
export function fits(tiles, by) {
  const ids = new Set(tiles.map((tile) => tile.id));
  const staying = lyingTiles().filter((tile) => !ids.has(tile.id));
  const taken = new Set(staying.map((tile) => String(tile.cell)));
  return tiles.every((tile) => !taken.has(String(plus(tile.cell, by))));
}

/** @type {(tiles: Tile[], by: Cell) => void} */
export function slide(tiles, by) {
  send("slide", { tiles: tiles.map((tile) => tile.id), by });
}
