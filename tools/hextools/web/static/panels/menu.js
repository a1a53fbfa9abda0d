/** The dialog that lays a new table, and the loading of layout files. */

/** @import { App } from "../protocol.js" */

import { send } from "../connection.js";
import { all, byId, dialog, field, make, setText, toast } from "../dom.js";
import { currentApp, view, watch } from "../state.js";
import { withdrawQuestion } from "./question.js";
import { levelText, PLAYERS } from "./seats.js";

const MAX_FILE_BYTES = 1 << 20;
const ANY_SIZE = [0, 1000];

export function startMenu() {
  byId("open-menu").onclick = byId("new-game").onclick = openMenu;
  byId("app").onchange = () => {
    const app = chosenApp();
    showSeats(app.seats);
    chooseLayout(app.layout);
  };
  byId("players").onchange = () => {
    const seats = chosenSeats();
    const length = Number(field("players").value);
    showSeats(Array.from({ length }, (_, index) => seats[index] ?? seats.at(-1) ?? "open"));
    chooseLayout(chosenLayout());
  };
  byId("shape").onchange = () => chooseLayout(field("shape").value);
  byId("menu-form").onsubmit = (event) => {
    event.preventDefault();
    lay();
  };
  field("seed").oninvalid = (event) => {
    event.preventDefault();
    field("seed").focus();
    toast("The seed is a whole number of up to 15 digits.");
  };
  field("layout-file").onchange = loadFile;
  let serial = -1;
  watch(["setup"], () => {
    if (!view.setup) return;
    // The dialog stays open until the table has accepted what it asks for.
    if (view.setup.serial !== serial) {
      dialog("menu").close();
      withdrawQuestion();
      byId("toast").hidePopover();
    }
    serial = view.setup.serial;
    showSetup();
  });
}

function showSetup() {
  const app = currentApp();
  if (!view.setup || !app) return;
  document.title = `${app.title} · hextile`;
  setText("app-name", app.title);
  setText("app-detail", `${view.setup.layout} · ${view.setup.engine}`);
}

function openMenu() {
  if (!view.setup) return;
  const { apps, app, layout, seats, seed, link } = view.setup;
  byId("app").replaceChildren(...apps.map(({ name, title }) => new Option(title, name)));
  field("app").value = app;
  // The same seed would deal the same pieces, and an AI would make the same moves.
  const hasBeenPlayed = view.marks?.some(({ kind }) => kind === "move");
  field("seed").value = String(hasBeenPlayed ? seed + 1 : seed);
  field("link").value = link;
  showSeats(seats);
  chooseLayout(layout);
  dialog("menu").showModal();
}

const chosenApp = () =>
  /** @type {App} */ (view.setup?.apps.find(({ name }) => name === field("app").value));

const chosenSeats = () => all("#seats select").map((select) => field(select.id).value);

function chosenLayout() {
  const shape = field("shape").value;
  return field("size").disabled ? shape : `${shape}:${field("size").valueAsNumber}`;
}

/**
 * Offer the shapes and sizes that suit the game and its players, and choose the nearest to this.
 * @param {string} layout A name such as hex:3. Anything else stands for the tiles as they lie.
 */
function chooseLayout(layout) {
  const suited = chosenApp().shapes[chosenSeats().length];
  const options = /** @type {HTMLOptionElement[]} */ (all("#shape option"));
  for (const option of options) {
    option.hidden = option.disabled = Boolean(suited && option.value && !suited[option.value]);
  }
  const [shape, size] = layout.split(":");
  const wanted = options.find(({ value }) => value === shape);
  const option = wanted?.disabled ? options.find(({ disabled }) => !disabled) : wanted;
  field("shape").value = option?.value ?? "";
  const usual = option?.dataset.size;
  const [min, max] = (option && usual && suited?.[option.value]) || ANY_SIZE;
  const value = usual ? Math.min(Math.max(Number(size || usual), min), max) : "";
  Object.assign(field("size"), { min, max, value, disabled: !usual });
  const range = usual && suited ? (min < max ? `, ${min} to ${max}` : `, only ${min}`) : "";
  setText("size-name", (option?.dataset.measure ?? "Size") + range);
}

/** @param {string[]} seats */
function showSeats(seats) {
  const { levels, minds, playerCounts } = chosenApp();
  byId("seating").hidden = !levels.length;
  const counts = playerCounts.map((count) => new Option(String(count)));
  byId("players").replaceChildren(
    ...counts,
    new Option("None: I will set the game up by clicks", "0"),
  );
  field("players").value = String(seats.length);
  const rows = seats.map((seat, index) => {
    const options = levels.map((level) => new Option(`AI · ${levelText(level)}`, level));
    options.push(...minds.map((mind) => new Option(`AI · ${mind}`, mind)));
    const select = make("select", "", new Option("By hand", "open"), ...options);
    Object.assign(select, { id: `seat-${index + 1}`, value: seat });
    return make("label", "", make("span", "", PLAYERS[index]), select);
  });
  byId("seats").replaceChildren(...rows);
}

function lay() {
  send("lay", {
    app: field("app").value,
    layout: chosenLayout() || null,
    seats: chosenSeats(),
    seed: field("seed").valueAsNumber,
    link: field("link").value,
  });
}

async function loadFile() {
  const file = field("layout-file").files?.[0];
  if (!file) return;
  if (file.size > MAX_FILE_BYTES) toast(`${file.name}: the file is over the limit of 1 MB`);
  else send("load", { name: file.name, text: await file.text() });
  field("layout-file").value = "";
}
