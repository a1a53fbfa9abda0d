/** Overlays of what the links carry, and sliders for what goes wrong on them. */

/** @import { Cross, Frames } from "../protocol.js" */
/** @import { Row } from "./rows.js" */

import { toTable } from "../canvas/camera.js";
import { crossAt } from "../canvas/overlays.js";
import { send } from "../connection.js";
import { all, byId, make, setText, timeText } from "../dom.js";
import { ui, updateUi, view, watch } from "../state.js";
import { harmText, revealSpoilt } from "./faces.js";
import { count, fill, keepRows, moveThumb, tileText } from "./rows.js";

/** @type {[string, string, string, number][]} Each fault's key, label, unit and greatest value. */
const FAULTS = [
  ["loss", "Loss", "%", 100],
  ["burst", "Bursts of loss", "%", 25],
  ["corrupt", "One byte changed", "%", 50],
  ["garble", "Many bytes changed", "%", 50],
  ["truncate", "Cut short", "%", 50],
  ["duplicate", "Delivered twice", "%", 50],
  ["jitter_ms", "Jitter", "ms", 100],
  ["bounce_ms", "Switch bounce", "ms", 50],
];

export function startLinks() {
  for (const button of all("[data-overlay]")) {
    const name = button.dataset.overlay ?? "";
    button.onclick = () => {
      if (!ui.overlays.delete(name)) ui.overlays.add(name);
      button.ariaPressed = String(ui.overlays.has(name));
      updateUi({});
    };
  }
  for (const fault of FAULTS) addSlider(...fault);
  watch(["frames", "tiles"], () => view.frames && showCounts(view.frames));
  byId("table").addEventListener("pointerup", (event) => {
    if (ui.tool !== "inspect" && event.button !== 2) return;
    const cross = crossAt(toTable({ x: event.clientX, y: event.clientY }));
    if (cross) revealSpoilt(cross[0], cross[1]);
  });
}

/** @param {Frames} frames */
function showCounts({ sent, lost, damaged, harm, crossed }) {
  setText("frames", `${count(sent)} sent, ${count(lost)} lost, ${count(damaged)} damaged`);
  fill("harm", harm, () =>
    Object.entries(harm).map(([cause, frames]) =>
      make("div", "", make("dt", "", harmText(cause)), make("dd", "", count(frames))),
    ),
  );
  byId("crossed-heading").hidden = !crossed.length;
  keepRows(byId("crossed"), crossed, ({ tile, face }) => `${tile} ${face}`, crossRow);
}

/** @type {(first: Cross) => Row<Cross>} */
function crossRow({ tile, face }) {
  const [time, place, cause] = [make("time"), make("span"), make("em")];
  const button = make("button", "", time, place, cause);
  button.onclick = () => revealSpoilt(tile, face);
  return {
    element: make("li", "", button),
    show({ ms, harm }) {
      setText(time, timeText(ms, 3));
      setText(place, `${tileText(tile)} face ${face}`);
      setText(cause, harmText(harm));
    },
  };
}

/** @type {(key: string, label: string, unit: string, max: number) => void} */
function addSlider(key, label, unit, max) {
  const scale = unit === "%" ? 100 : 1;
  const slider = Object.assign(make("input"), { type: "range", id: key, max, ariaLabel: label });
  const reading = make("span", "reading");
  byId("faults").append(make("label", "fault", make("span", "", label), reading, slider));
  /** @param {number} value */
  const show = (value) => {
    reading.textContent = `${Number(value.toPrecision(3))} ${unit}`;
    slider.style.setProperty("--filled", `${(100 * value) / max}%`);
  };
  slider.oninput = () => send("fault", { name: key, value: slider.valueAsNumber / scale });
  watch(["faults"], () => {
    const value = (view.faults?.[key] ?? 0) * scale;
    moveThumb(slider, value);
    show(value);
  });
}
