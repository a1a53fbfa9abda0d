/** The inspected tile's devices: their pictures and other outputs, and controls for their inputs. */

/** @import { Device, DeviceInput, Report } from "../protocol.js" */
/** @import { Row } from "./rows.js" */

import { send } from "../connection.js";
import { byId, make, setText } from "../dom.js";
import { keepRows, moveThumb } from "./rows.js";

// A device with more, such as a bank of registers, shows the one that is chosen.
const MOST_INPUTS_SHOWN = 12;
const FAULTS = { none: "Working", refusing: "Refusing", unplugged: "Unplugged" };

/** @typedef {(setting: object) => void} Setter */

/** @param {Report} report */
export function showDevices({ id, devices }) {
  /** @param {Device} device */
  const keyOf = ({ name }) => `${id} ${name}`;
  keepRows(byId("devices"), devices, keyOf, (device) => deviceRow(id, device));
}

/** @type {(tile: number, first: Device) => Row<Device>} */
function deviceRow(tile, first) {
  /** @type {Setter} */
  const set = (setting) => send("set_device", { tile, device: first.name, ...setting });
  const options = Object.entries(FAULTS).map(([value, text]) => new Option(text, value));
  const fault = make("select", "", ...options);
  fault.ariaLabel = `State of ${first.name}`;
  fault.onchange = () => set({ fault: fault.value });
  const choice = make("select", "", ...first.inputs.map(({ name }) => new Option(name, name)));
  choice.ariaLabel = `Input of ${first.name}`;
  choice.hidden = first.inputs.length <= MOST_INPUTS_SHOWN;
  const [pictures, outputs, inputs] = [make("div"), make("p", "quiet"), make("ol")];
  const heading = make("div", "title", make("h3", "", first.name), fault);
  let shown = first;
  const showInputs = () => {
    const chosen = shown.inputs.filter(({ name }) => choice.hidden || name === choice.value);
    keepRows(inputs, chosen, nameOf, (input) => inputRow(set, input));
  };
  choice.onchange = showInputs;
  fault.value = first.fault;
  return {
    element: make("section", "", heading, pictures, outputs, choice, inputs),
    show(device) {
      if (device.fault !== shown.fault) fault.value = device.fault;
      shown = device;
      keepRows(pictures, device.pictures, nameOf, () => pictureRow(device.name));
      setText(outputs, device.outputs.map((pair) => pair.join(": ")).join(", "));
      showInputs();
    },
  };
}

/** @param {{name: string}} item */
const nameOf = ({ name }) => name;

/** @type {(device: string) => Row<{png: string}>} */
function pictureRow(device) {
  const canvas = make("canvas");
  canvas.role = "img";
  canvas.ariaLabel = `What ${device} shows`;
  let wanted = "";
  return {
    element: canvas,
    async show({ png }) {
      if (png === wanted) return;
      wanted = png;
      const bytes = Uint8Array.from(atob(png), (character) => character.charCodeAt(0));
      const image = await createImageBitmap(new Blob([bytes]));
      if (png !== wanted) return;
      Object.assign(canvas, { width: image.width, height: image.height });
      canvas.getContext("2d")?.drawImage(image, 0, 0);
    },
  };
}

/** @type {(set: Setter, first: DeviceInput) => Row<DeviceInput>} */
function inputRow(set, { name, low, high, unit, isWhole }) {
  const step = isWhole || high - low >= 100 ? 1 : "any";
  const slider = Object.assign(make("input"), { type: "range", min: low, max: high, step });
  slider.ariaLabel = name;
  slider.oninput = () => set({ inputs: { [name]: slider.valueAsNumber } });
  const reading = make("span", "quiet");
  /** @type {number | undefined} */
  let shown;
  return {
    element: make("li", "", make("b", "", name), reading, slider),
    show({ value }) {
      if (value === shown) return;
      shown = value;
      setText(reading, `${Number(value.toPrecision(4))} ${unit}`);
      moveThumb(slider, value);
    },
  };
}
