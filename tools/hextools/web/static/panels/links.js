/** Overlays of what the links carry, and sliders for what goes wrong on them. */

import { send } from "../connection.js";
import { all, byId, make, setText } from "../dom.js";
import { ui, updateUi, view, watch } from "../state.js";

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
  watch(["frames"], () => {
    const { sent, lost } = view.frames ?? { sent: 0, lost: 0 };
    setText(
      "frames",
      `${sent.toLocaleString("en")} frames sent, ${lost.toLocaleString("en")} lost`,
    );
  });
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
  slider.oninput = () => show(slider.valueAsNumber);
  slider.onchange = () => send("fault", { name: key, value: slider.valueAsNumber / scale });
  watch(["faults"], () => {
    const value = (view.faults?.[key] ?? 0) * scale;
    slider.valueAsNumber = value;
    show(value);
  });
}
