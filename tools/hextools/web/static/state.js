/** The latest view of the table, and what is this tab's own: its tool, cursor and overlays. */

/** @import { Candidate, Cell, Tile, View } from "./protocol.js" */

import { sameCell } from "./hex.js";

/** @type {Partial<View>} */
export const view = {};

/**
 * @typedef {object} Drag
 * @property {Set<number>} ids
 * @property {Cell[]} cells Where they lay.
 * @property {{x: number, y: number}} offset How far the hand has carried them.
 * @property {Cell} by Where they would snap to, from where they lay.
 * @property {boolean} fits
 */

export const ui = {
  tool: "play",
  /** The open tab of the side panel, or "". */
  panel: "",
  /** @type {Cell | null} */
  cursor: null,
  /** Whether the keyboard moved the cursor last. */
  steering: false,
  /** @type {Cell | null} */
  hover: null,
  /** @type {Drag | null} */
  drag: null,
  /** @type {{x: number, y: number}[] | null} */
  swipe: null,
  /** @type {number | null} */
  pressed: null,
  /** @type {Candidate | null} The one whose line is shown. */
  candidate: null,
  /** @type {Set<string>} */
  overlays: new Set(),
  /** @type {Set<string>} The variables and files whose contents are shown, on whichever tile. */
  opened: new Set(),
  colourBlind: localStorage.getItem("colourBlind") === "true",
};

const changes = new EventTarget();

/**
 * Call back whenever one of these sections of the view, or "ui", changes.
 * @param {(keyof View | "ui")[]} topics
 * @param {() => void} callback
 */
export function watch(topics, callback) {
  for (const topic of topics) changes.addEventListener(topic, callback);
}

/** @param {Partial<View>} sections */
export function updateView(sections) {
  Object.assign(view, sections);
  for (const topic of Object.keys(sections)) changes.dispatchEvent(new Event(topic));
}

/** @param {Partial<typeof ui>} fields */
export function updateUi(fields) {
  Object.assign(ui, fields);
  changes.dispatchEvent(new Event("ui"));
}

/**
 * Return the tile at a cell. A lifted one hovers above any other.
 * @param {Cell | null} cell
 * @returns {Tile | undefined}
 */
export function tileAt(cell) {
  const here = cell ? (view.tiles ?? []).filter((tile) => sameCell(tile.cell, cell)) : [];
  return here.find((tile) => tile.lifted) ?? here[0];
}

export function lyingTiles() {
  return (view.tiles ?? []).filter((tile) => !tile.lifted);
}

export function tilesInHand() {
  return (view.tiles ?? []).filter((tile) => tile.inHand);
}

/** Whether most of the board sleeps. */
export function isAsleep() {
  const board = (view.tiles ?? []).filter((tile) => !tile.ai && !tile.crashed);
  return 2 * board.filter((tile) => tile.asleep).length > board.length;
}

/** Whether the tool in hand puts new tiles down. */
export function isPlacing() {
  return ui.tool === "add" || ui.tool === "ai";
}

export function currentApp() {
  return view.setup?.apps.find((app) => app.name === view.setup?.app);
}

export function lastChoice() {
  return typeof view.thoughts === "object" ? view.thoughts : null;
}
