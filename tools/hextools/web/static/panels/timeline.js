/** Pause, speed, and the timeline with a mark for everything that happened. */

import { send } from "../connection.js";
import { byId, field, setText, timeText } from "../dom.js";
import { view, watch } from "../state.js";
import { startMarks } from "./marks.js";

/** @type {{ms: number, wasRunning: boolean, wasLive: boolean, moved: boolean} | null} */
let grip = null;

// A thumb that is let go within this share of the track from where it was taken has not moved.
const SLOP = 0.01;

/** @param {number} us */
export function seek(us) {
  send("seek", { ms: Math.floor(us / 1000), us: us % 1000 });
}

export function startTimeline() {
  const slider = field("seek");
  slider.onpointerdown = () => {
    if (!view.clock) return;
    const { ms, endMs, paused } = view.clock;
    grip = { ms, wasRunning: !paused, wasLive: ms >= endMs, moved: false };
  };
  slider.oninput = () => {
    if (grip) grip.moved = true;
    seek(1000 * slider.valueAsNumber);
  };
  for (const type of ["pointerup", "pointercancel", "blur"]) {
    // Firefox moves the thumb once more, straight after.
    addEventListener(type, () => grip && setTimeout(letGo));
  }
  field("speed").onchange = () => send("speed", { speed: Number(field("speed").value) });
  watch(["clock"], showClock);
  startMarks();
}

function letGo() {
  const slider = field("seek");
  const isBack = grip && Math.abs(slider.valueAsNumber - grip.ms) < SLOP * Number(slider.max);
  if (grip?.moved && grip.wasRunning && isBack) {
    seek(1000 * (grip.wasLive ? Number(slider.max) : grip.ms));
    send("pause", { paused: false });
  }
  grip = null;
  showClock();
}

let shownSpeed = 0;
let shownEndMs = 0;

function showClock() {
  if (!view.clock) return;
  const { ms, startMs, endMs, paused, speed, seekingMs, progress, settingUp, lagging } = view.clock;
  const slider = field("seek");
  // The track grows in steps, so that its marks stand still between them.
  const trackEndMs = startMs + 30_000 * 1.5 ** Math.ceil(Math.max(steps(endMs - startMs), 0));
  if (!grip) Object.assign(slider, { min: startMs, max: Math.round(trackEndMs), value: ms });
  /** @type {(at: number) => string} */
  const share = (at) => `${(100 * (at - startMs)) / (trackEndMs - startMs)}%`;
  byId("played").style.width = share(Math.max(ms, startMs));
  byId("recorded").style.width = share(endMs);
  if (trackEndMs !== shownEndMs) {
    shownEndMs = trackEndMs;
    byId("marks").style.setProperty("--start", String(startMs));
    byId("marks").style.setProperty("--end", String(trackEndMs));
  }
  slider.ariaValueText = timeText(ms, 1);
  setText("time", timeText(ms));
  const modes = {
    seeking: seekingMs !== null,
    starting: settingUp,
    paused,
    lagging,
    replay: ms < endMs,
  };
  const mode = Object.entries(modes).find(([, holds]) => holds)?.[0] ?? "live";
  setText("pace", progress === null ? mode : `replay ${Math.floor(100 * progress)}%`);
  byId("replayed").style.width =
    progress === null ? "0" : share(startMs + progress * (ms - startMs));
  document.body.classList.toggle("seeking", modes.seeking);
  byId("pause").ariaLabel = paused ? "Play" : "Pause";
  if (speed !== shownSpeed) field("speed").value = String(speed);
  shownSpeed = speed;
}

/** @param {number} lengthMs */
const steps = (lengthMs) => Math.log(lengthMs / 30_000) / Math.log(1.5);
