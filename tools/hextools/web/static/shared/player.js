/** Play, pause and seek, with no table but the recording. */

import { refit } from "../canvas/camera.js";
import { byId, field, setText, timeText } from "../dom.js";
import { updateView, view } from "../state.js";
import { followLog } from "./log.js";
import { endMs, startMs, viewAt } from "./run.js";

const FRAME_MS = 20;
// A hidden tab gets no frames, and should go on where it was.
const LONGEST_STEP_MS = 250;

let atMs = startMs;
let request = 0;

export function startPlayer() {
  const slider = field("seek");
  // The last step may be a short one.
  const max = startMs + FRAME_MS * Math.ceil((endMs - startMs) / FRAME_MS);
  Object.assign(slider, { min: startMs, max });
  slider.oninput = () => seek(slider.valueAsNumber);
  byId("marks").style.setProperty("--start", String(startMs));
  byId("marks").style.setProperty("--end", String(max));
  setText("length", `of ${timeText(endMs)}`);
  const toggle = () => (request ? pause() : play());
  byId("pause").onclick = toggle;
  addEventListener("keydown", ({ key, target }) => {
    if (key === " " && (target === document.body || target === slider)) toggle();
  });
}

/** @param {number} ms */
export function seek(ms) {
  pause();
  return show(ms);
}

export function play() {
  if (atMs >= endMs) atMs = startMs;
  byId("pause").ariaLabel = "Pause";
  let before = performance.now();
  const step = () => {
    const now = performance.now();
    show(atMs + Math.min(now - before, LONGEST_STEP_MS) * Number(field("speed").value));
    before = now;
    if (atMs < endMs) request = requestAnimationFrame(step);
    else pause();
  };
  request = requestAnimationFrame(step);
}

function pause() {
  cancelAnimationFrame(request);
  request = 0;
  byId("pause").ariaLabel = "Play";
}

let asked = 0;
let answered = 0;

/** @param {number} wantedMs */
async function show(wantedMs) {
  const ms = Math.min(Math.max(wantedMs, startMs), endMs);
  atMs = ms;
  const slider = field("seek");
  slider.value = ms < endMs ? String(ms) : slider.max;
  slider.ariaValueText = timeText(ms, 1);
  byId("played").style.width = `${(100 * (ms - startMs)) / (endMs - startMs)}%`;
  const turn = ++asked;
  const { tiles, lights, scoreboard } = await viewAt(ms);
  // A later moment may have taken less time to unpack.
  if (turn < answered) return;
  answered = turn;
  const haveMoved = tiles !== view.tiles;
  updateView(scoreboard === view.scoreboard ? { tiles, lights } : { tiles, lights, scoreboard });
  if (haveMoved) refit();
  setText("time", timeText(ms));
  followLog(ms);
}
