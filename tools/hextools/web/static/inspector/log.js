/** What tiles have printed. A log follows new lines only while it is scrolled to its end. */

/** @import { LogLine } from "../protocol.js" */

import { byId, cellText, make, timeText } from "../dom.js";
import { view, watch } from "../state.js";
import { fill } from "./rows.js";

const SLOP_PIXELS = 8;

/** @type {Map<string, {lines: LogLine[], tile?: number, source: string}>} */
const latest = new Map();

export function startLog() {
  watch(["log", "run"], () => showLog("table-log", view.log ?? []));
  for (const id of ["table-log", "tile-log"]) byId(id).onscroll = () => follow(id, false);
  byId("follow-log").onclick = () => follow("table-log", true);
}

/**
 * `tile` is the one that printed all of them, if one did.
 * @type {(id: string, lines: LogLine[], tile?: number) => void}
 */
export function showLog(id, lines, tile) {
  const source = `${view.run} ${tile}`;
  const before = latest.get(id);
  const wasRewound = lastMs(lines) < lastMs(before?.lines ?? []);
  latest.set(id, { lines, tile, source });
  follow(id, source !== before?.source || wasRewound);
}

/** @param {LogLine[]} lines */
const lastMs = (lines) => lines.at(-1)?.ms ?? -1;

/** @type {(id: string, always: boolean) => void} */
function follow(id, always) {
  const box = byId(id);
  const isAtEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - SLOP_PIXELS;
  if (id === "table-log") byId("follow-log").hidden = always || isAtEnd;
  if (!always && !isAtEnd) return;
  const { lines = [], tile } = latest.get(id) ?? {};
  const changed = fill(id, lines, () =>
    lines.map(({ cell, ms, text }) => {
      const stamp = timeText(ms, 3) + (tile === undefined ? ` ${cellText(cell)}` : "");
      return make("li", "", make("time", "", stamp), make("span", "", text));
    }),
  );
  if (changed || always) box.scrollTop = box.scrollHeight;
}
