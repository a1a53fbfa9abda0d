/** The inspected tile's pins, whose inputs can be set, and the files on its flash. */

/** @import { Pin, Report } from "../protocol.js" */
/** @import { Row } from "./rows.js" */

import { send } from "../connection.js";
import { byId, make, setText } from "../dom.js";
import { ui, updateUi } from "../state.js";
import { count, keepRows, moveThumb } from "./rows.js";

const FULL_SCALE = 65535;

/** @param {Report} report */
export function showPins({ id, pins }) {
  byId("pins-heading").hidden = !pins.length;
  /** @param {Pin} pin */
  const keyOf = ({ number, mode }) => `${id} ${number} ${mode}`;
  keepRows(byId("pins"), pins, keyOf, (pin) => pinRow(id, pin));
}

/** @type {(tile: number, first: Pin) => Row<Pin>} */
function pinRow(tile, { number, name, mode }) {
  const state = make("span", "quiet");
  const input = mode === "adc" ? analogInput() : levelInput();
  input.ariaLabel = `Apply to ${name}`;
  input.hidden = mode === "out" || mode === "pwm";
  input.oninput = () => {
    const setting = input.value && { [mode === "adc" ? "analog" : "value"]: Number(input.value) };
    send("set_pin", { tile, pin: number, ...setting });
  };
  /** @type {number | null | undefined} */
  let shown;
  return {
    element: make("li", "", make("b", "", name), state, input),
    show(pin) {
      setText(state, stateText(pin));
      const { applied } = pin;
      if (applied === shown) return;
      shown = applied;
      if (input instanceof HTMLInputElement) moveThumb(input, applied ?? 0);
      else input.value = applied === null ? "" : String(Math.round(applied / FULL_SCALE));
    },
  };
}

const analogInput = () => Object.assign(make("input"), { type: "range", max: FULL_SCALE });

const levelInput = () =>
  make("select", "", new Option("Open", ""), new Option("Low", "0"), new Option("High", "1"));

/** @param {Pin} pin */
function stateText({ mode, value, hertz, duty, applied }) {
  if (mode === "pwm") return `PWM, ${count(hertz)} Hz, ${Math.round((100 * duty) / FULL_SCALE)}%`;
  if (mode === "adc") return `ADC, ${count(applied ?? 0)}`;
  return `${mode.replace("_", " ")}, ${value ? "high" : "low"}`;
}

/** @param {Report} report */
export function showFiles({ files }) {
  byId("files-heading").hidden = !files.length;
  keepRows(byId("files"), files, ({ name }) => name, fileRow);
}

/** @type {(first: {name: string}) => Row<Report["files"][number]>} */
function fileRow({ name }) {
  const [size, contents] = [make("small"), make("pre")];
  const details = make("details", "", make("summary", "", `${name} `, size), contents);
  details.open = ui.opened.has(name);
  details.ontoggle = () => {
    ui.opened[details.open ? "add" : "delete"](name);
    updateUi({});
  };
  return {
    element: details,
    show({ bytes, text }) {
      setText(size, `${count(bytes)} B`);
      setText(contents, text);
    },
  };
}
