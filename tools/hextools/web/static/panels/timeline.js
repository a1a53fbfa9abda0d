/** Pause, speed, and the timeline with a mark for everything that happened. */

import { send } from "../connection.js";
import { byId, field, make, setText, timeText } from "../dom.js";
import { view, watch } from "../state.js";

let scrubbing = false;

export function startTimeline() {
  const slider = field("seek");
  slider.oninput = () => {
    scrubbing = true;
    showClock();
  };
  slider.onchange = () => {
    scrubbing = false;
    send("seek", { ms: slider.valueAsNumber });
  };
  field("speed").onchange = () => send("speed", { speed: Number(field("speed").value) });
  watch(["clock"], showClock);
  watch(["marks"], () => {
    const marks = (view.marks ?? []).map(({ ms, kind }) => {
      const mark = make("i", kind);
      mark.style.setProperty("--ms", String(ms));
      return mark;
    });
    byId("marks").replaceChildren(...marks);
  });
}

let shownSpeed = 0;
let shownEndMs = 0;

function showClock() {
  if (!view.clock) return;
  const { ms, startMs, endMs, paused, speed, seekingMs, settingUp, lagging } = view.clock;
  const slider = field("seek");
  // The track grows in steps, so that its marks stand still between them.
  const trackEndMs = startMs + 30_000 * 1.5 ** Math.ceil(Math.max(steps(endMs - startMs), 0));
  if (!scrubbing) {
    Object.assign(slider, { min: startMs, max: Math.round(trackEndMs), value: seekingMs ?? ms });
  }
  const shownMs = scrubbing ? Math.min(slider.valueAsNumber, endMs) : ms;
  /** @type {(at: number) => string} */
  const share = (at) => `${(100 * (at - startMs)) / (trackEndMs - startMs)}%`;
  byId("played").style.width = share(Math.max(shownMs, startMs));
  byId("recorded").style.width = share(endMs);
  if (trackEndMs !== shownEndMs) {
    shownEndMs = trackEndMs;
    byId("marks").style.setProperty("--start", String(startMs));
    byId("marks").style.setProperty("--end", String(trackEndMs));
  }
  slider.ariaValueText = timeText(shownMs, 1);
  setText("time", timeText(shownMs));
  const moods = {
    seeking: seekingMs !== null,
    starting: settingUp,
    paused,
    lagging,
    replay: ms < endMs,
  };
  setText("pace", Object.entries(moods).find(([, holds]) => holds)?.[0] ?? "live");
  document.body.classList.toggle("seeking", moods.seeking);
  byId("pause").ariaLabel = paused ? "Play" : "Pause";
  if (speed !== shownSpeed) field("speed").value = String(speed);
  shownSpeed = speed;
}

/** @param {number} lengthMs */
const steps = (lengthMs) => Math.log(lengthMs / 30_000) / Math.log(1.5);
