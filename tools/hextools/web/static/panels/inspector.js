/** The inside of the tile at the cursor, and the whole table's log. */

/** @import { FaceReport, Frame, LogLine, Report } from "../protocol.js" */

import { byId, cellText, make, setText, timeText } from "../dom.js";
import { tileAt, ui, view, watch } from "../state.js";

/** @type {Map<string, string>} */
const shown = new Map();

export function startInspector() {
  byId("faces").append(
    ...[0, 1, 2, 3, 4, 5].map((face) => {
      const [summary, frames] = [make("summary"), make("ol", "frames")];
      summary.id = `face-${face}`;
      frames.id = `frames-${face}`;
      return make("details", "", summary, frames);
    }),
  );
  watch(["report", "tiles", "ui"], showTile);
  watch(["log"], () => showLog("table-log", view.log ?? [], true));
}

/**
 * Fill an element unless it already shows this data, so that its text can be selected.
 * @type {(id: string, data: unknown, build: () => (Node | string)[]) => void}
 */
function fill(id, data, build) {
  const key = JSON.stringify(data);
  if (shown.get(id) !== key) byId(id).replaceChildren(...build());
  shown.set(id, key);
}

function showTile() {
  const tile = tileAt(ui.cursor);
  byId("no-tile").hidden = Boolean(tile);
  byId("a-tile").hidden = !tile;
  if (!tile) return;
  setText("tile-name", `${tile.ai ? "AI tile" : "Tile"} ${cellText(tile.cell)}`);
  setText("lift", tile.lifted ? "Put down" : "Lift");
  if (view.report?.id === tile.id) showReport(view.report);
}

/** @param {Report} report */
function showReport({ facts, heap, faces, log }) {
  fill("facts", facts, () =>
    facts.map(([name, value]) => make("div", "", make("dt", "", name), make("dd", "", value))),
  );
  byId("heap").hidden = !heap;
  if (heap) {
    const [used, limit] = [heap.used, heap.limit].map((bytes) => bytes.toLocaleString("en"));
    setText("heap-text", `${used} of ${limit} bytes`);
    byId("heap-used").style.width = `${(100 * heap.used) / heap.limit}%`;
  }
  faces.forEach(showFace);
  showLog("tile-log", log, false);
}

/** @type {(report: FaceReport, face: number) => void} */
function showFace({ neighbour, sent, heard }, face) {
  const latest = heard.at(-1)?.data ?? "";
  fill(`face-${face}`, [neighbour, latest], () => [
    make("b", "face", String(face)),
    make("span", neighbour ? "" : "quiet", neighbour ? cellText(neighbour) : "no neighbour"),
    make("code", "", neighbour ? latest : ""),
  ]);
  fill(`frames-${face}`, [sent, heard], () => {
    const both = [
      ...sent.map((frame) => ({ frame, way: "out" })),
      ...heard.map((frame) => ({ frame, way: "in" })),
    ];
    return both
      .sort((a, b) => b.frame.ms - a.frame.ms)
      .map(({ frame, way }) => frameRow(frame, way));
  });
}

/** @type {(frame: Frame, way: string) => HTMLElement} */
function frameRow({ ms, kind, data, harm }, way) {
  const what = make("span", way, `${way} · ${kind}`);
  return make(
    "li",
    "",
    make("time", "", timeText(ms, 3)),
    what,
    make("em", "", harm),
    make("code", "", data),
  );
}

/** @type {(id: string, lines: LogLine[], withCells: boolean) => void} */
function showLog(id, lines, withCells) {
  const box = byId(id);
  const atEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - 8;
  fill(id, lines, () =>
    lines.map(({ cell, ms, text }) => {
      const stamp = timeText(ms, 3) + (withCells ? ` ${cellText(cell)}` : "");
      return make("li", "", make("time", "", stamp), make("span", "", text));
    }),
  );
  if (atEnd) box.scrollTop = box.scrollHeight;
}
