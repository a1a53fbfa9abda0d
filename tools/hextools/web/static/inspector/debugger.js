/** The Debug tab: the variables of the tile at the cursor, above its REPL. */

/** @import { Variable } from "../protocol.js" */
/** @import { Row } from "./rows.js" */

import { send } from "../connection.js";
import { byId, cellText, field, make, setText } from "../dom.js";
import { tileAt, ui, updateUi, view, watch } from "../state.js";
import { startRepl } from "./repl.js";
import { keepRows, showValue } from "./rows.js";
import { startWatches } from "./watches.js";

const NO_TILE = "Choose a tile with the Inspect tool, a right click or the arrow keys.";

export function startDebugger() {
  startWatches();
  startRepl();
  byId("tick").onclick = () => send("tick", { tile: tileAt(ui.cursor)?.id });
  byId("watch-form").onsubmit = (event) => {
    event.preventDefault();
    pin(field("watch-path").value);
    field("watch-path").select();
  };
  watch(["variables", "tiles", "ui"], showVariables);
}

/** @param {string} path */
function pin(path) {
  const tile = tileAt(ui.cursor)?.id;
  const isPinned = view.watches?.some((each) => each.tile === tile && each.path === path);
  if (!isPinned) send("watch", { tile, path });
}

function showVariables() {
  const tile = tileAt(ui.cursor);
  const variables = tile ? (view.variables ?? []) : NO_TILE;
  const [rows, why] = typeof variables === "string" ? [[], variables] : [variables, ""];
  setText("variables-heading", tile ? `Variables of ${cellText(tile.cell)}` : "Variables");
  setText("no-variables", why);
  byId("tick").hidden = byId("watch-form").hidden = Boolean(why);
  const keyed = rows.map((row, index) => ({ ...row, key: row.path || String(index) }));
  keepRows(byId("variables"), keyed, ({ key }) => key, variableRow);
}

/** @type {(first: Variable) => Row<Variable>} */
function variableRow({ path }) {
  const [opener, value] = [make("button", "name"), make("code")];
  const pinner = make("button", "pin", "Watch");
  opener.onclick = () => {
    if (!ui.opened.delete(path)) ui.opened.add(path);
    updateUi({});
  };
  pinner.onclick = () => pin(path);
  pinner.ariaLabel = `Watch ${path}`;
  pinner.hidden = !path;
  const element = make("li", "", opener, value, pinner);
  element.dataset.path = path;
  return {
    element,
    show({ name, kind, text, canOpen, depth }) {
      setText(opener, name);
      showValue(value, text);
      value.title = `${kind}: ${text}`;
      opener.disabled = !canOpen;
      opener.ariaExpanded = canOpen ? String(ui.opened.has(path)) : null;
      element.style.setProperty("--depth", String(depth));
    },
  };
}
