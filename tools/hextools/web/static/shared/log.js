/** The whole log, with what is yet to be printed dimmed. */

import { byId, cellText, make, timeText } from "../dom.js";
import { about } from "./run.js";

const rows = about.log.map(({ cell, ms, text }) => {
  const stamp = make("time", "", `${timeText(ms, 3)} ${cellText(cell)}`);
  return make("li", "ahead", stamp, make("span", "", text));
});
let printed = 0;

/** @param {(ms: number) => void} seek Goes to the moment of a line that is clicked. */
export function startLog(seek) {
  byId("log").replaceChildren(...rows);
  rows.forEach((row, index) => {
    row.onclick = () => getSelection()?.isCollapsed && seek(about.log[index].ms);
  });
  /** @param {boolean} isOpen */
  const open = (isOpen) => {
    byId("printed").hidden = !isOpen;
    byId("toggle-log").ariaPressed = String(isOpen);
  };
  byId("toggle-log").onclick = () => open(Boolean(byId("printed").hidden));
  open(rows.length > 0);
}

/** @param {number} ms */
export function followLog(ms) {
  const count = about.log.findLastIndex((line) => line.ms <= ms) + 1;
  if (count === printed) return;
  for (const row of rows.slice(Math.min(count, printed), Math.max(count, printed))) {
    row.classList.toggle("ahead");
  }
  printed = count;
  rows[Math.max(count - 1, 0)].scrollIntoView({ block: "nearest" });
}
