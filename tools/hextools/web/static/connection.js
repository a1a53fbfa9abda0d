/**
 * The socket. The page asks for a view only when it has drawn the last one, so a slow or hidden
 * page gets fewer views and nothing ever queues up for it.
 */

import { byId, download, toast } from "./dom.js";
import { ask, withdrawQuestion } from "./panels/question.js";
import { tileAt, ui, updateView, watch } from "./state.js";

const RECONNECT_MS = 1000;
const MOST_OPENED = 200;

/** @type {Record<string, string[]>} The sections that each tab of the panel needs. */
const EXTRAS = { debug: ["variables"], links: ["frames"], log: ["log"], why: ["thoughts"] };

/** @type {WebSocket | undefined} */
let socket;
let asked = "";

/**
 * @param {string} type
 * @param {object} fields
 */
export function send(type, fields = {}) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type, ...fields }));
}

export function connect() {
  open();
  watch(["ui", "tiles"], () => JSON.stringify(interest()) !== asked && look());
}

function open() {
  socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
  socket.onopen = () => {
    byId("offline").hidden = true;
    look();
  };
  socket.onmessage = (event) => {
    const message = JSON.parse(event.data);
    if (message.view) {
      requestAnimationFrame(look);
      updateView(message.view);
    }
    if ("noRepl" in message) updateView({ noRepl: message.noRepl });
    if (message.notice) toast(message.notice);
    if (message.question) ask(message.question, () => send("agree"));
    if (message.question === null) withdrawQuestion();
    if (message.file) download(message.file.name, message.file.text);
  };
  socket.onclose = () => {
    byId("offline").hidden = false;
    setTimeout(open, RECONNECT_MS);
  };
}

function interest() {
  const tile = ["tile", "debug"].includes(ui.panel) ? tileAt(ui.cursor)?.id : undefined;
  const opened = [...ui.opened].slice(-MOST_OPENED);
  return { tile, opened, extras: [...ui.overlays, ...(EXTRAS[ui.panel] ?? [])] };
}

function look() {
  asked = JSON.stringify(interest());
  send("look", interest());
}
