/** The buttons around the table: tools, tabs and commands. */

import { all, byId, dialog } from "../dom.js";
import { run } from "../input/hands.js";
import { ui, updateUi, watch } from "../state.js";
import { startAttaching } from "./attaching.js";

export function startControls() {
  for (const button of all("[data-run]")) button.onclick = () => run(button.dataset.run ?? "");
  for (const button of all("[data-tool]"))
    button.onclick = () => updateUi({ tool: button.dataset.tool });
  for (const button of all("[data-tab]"))
    button.onclick = () => updateUi({ panel: button.dataset.tab });
  for (const button of all("[data-close]"))
    button.onclick = () => dialog(button.dataset.close ?? "").close();
  byId("colour-blind").onclick = () => {
    updateUi({ colourBlind: !ui.colourBlind });
    localStorage.setItem("colourBlind", String(ui.colourBlind));
  };
  startAttaching();
  watch(["ui"], show);
  show();
}

function show() {
  for (const button of all("[data-tool]"))
    button.ariaPressed = String(button.dataset.tool === ui.tool);
  for (const button of all("[data-tab]")) {
    button.ariaPressed = String(button.dataset.tab === ui.panel);
    byId(`tab-${button.dataset.tab}`).hidden = button.dataset.tab !== ui.panel;
  }
  byId("panel").hidden = !ui.panel;
  byId("toggle-panel").ariaPressed = String(Boolean(ui.panel));
  byId("colour-blind").ariaPressed = String(ui.colourBlind);
  byId("ai-choice").hidden = ui.tool !== "ai";
  byId("table").dataset.using = ui.drag ? "drag" : ui.tool;
}
