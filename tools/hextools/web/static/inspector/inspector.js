/** The Tile tab: the inside of the tile at the cursor. */

/** @import { Heap, Report } from "../protocol.js" */

import { byId, cellText, make, setText, timeText } from "../dom.js";
import { tileAt, ui, view, watch } from "../state.js";
import { showFiles, showPins } from "./board.js";
import { showDevices } from "./devices.js";
import { showFaces, startFaces } from "./faces.js";
import { showLog } from "./log.js";
import { count, fill } from "./rows.js";

// The width and height of the plot's view box.
const PLOT = 1000;

export function startInspector() {
  startFaces();
  watch(["report", "run", "tiles", "ui"], showTile);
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
function showReport(report) {
  const { facts, heap } = report;
  fill("facts", facts, () =>
    facts.map(([name, value]) => make("div", "", make("dt", "", name), make("dd", "", value))),
  );
  byId("heap").hidden = !heap;
  if (heap) showHeap(heap);
  showDevices(report);
  showFaces(report);
  showPins(report);
  showFiles(report);
  showLog("tile-log", report.log, report.id);
}

/** @param {Heap} heap */
function showHeap({ used, limit, ranOut, points }) {
  setText("heap-text", `${ranOut ? "ran out at " : ""}${count(used)} of ${count(limit)} bytes`);
  byId("heap").classList.toggle("ran-out", ranOut);
  const [fromMs, toMs] = [points[0][0], points[points.length - 1][0]];
  setText("heap-from", timeText(fromMs, 1));
  setText("heap-to", timeText(toMs, 1));
  ["heap-least", "heap-most"].forEach((id, index) => {
    const outline = points.map(([ms, ...bytes]) => [
      (PLOT * (ms - fromMs)) / (toMs - fromMs || 1),
      PLOT * (1 - bytes[index] / limit),
    ]);
    const corners = [[0, PLOT], ...outline, [PLOT, outline[outline.length - 1][1]], [PLOT, PLOT]];
    byId(id).setAttribute("points", corners.join(" "));
  });
}
