/** The values that are watched, what about them pauses the table, and the tick that last did. */

/** @import { Watch } from "../protocol.js" */
/** @import { Row } from "./rows.js" */

import { send } from "../connection.js";
import { byId, make, setText, timeText } from "../dom.js";
import { seek } from "../panels/timeline.js";
import { updateUi, view, watch } from "../state.js";
import { keepRows, showValue, tileText } from "./rows.js";

const CALLS = { tick: "the tick", other: "the start, draw or interrupt handler" };

export function startWatches() {
  watch(["watches", "watchCommands", "tiles"], () => {
    const watches = view.watches ?? [];
    byId("watched-heading").hidden = !watches.length;
    keepRows(byId("watches"), watches, ({ tile, path }) => `${tile} ${path}`, watchRow);
  });
  watch(["stop", "clock"], showStop);
  watch(["stop"], () => {
    const tile = view.tiles?.find(({ id }) => id === view.stop?.tile);
    if (!tile) return;
    updateUi({ panel: "debug", cursor: tile.cell });
    if (view.stop?.cause) byId("tab-debug").scrollTop = 0;
  });
  byId("before-tick").onclick = () => view.stop && seek(view.stop.us);
}

function showStop() {
  const { stop, clock } = view;
  const afterUs = stop && clock ? 1000 * clock.ms + clock.us - stop.us : -1;
  byId("stop").hidden = afterUs !== 0 && afterUs !== 1;
  byId("before-tick").hidden = afterUs === 0;
  if (!stop) return;
  const call = `${CALLS[stop.by]} of ${tileText(stop.tile)} at ${timeText(stop.us / 1000, 3)}`;
  const cause = stop.cause && `, in which ${stop.cause}`;
  setText("stop-text", `Paused ${afterUs ? "after" : "before"} ${call}${cause}.`);
  setText("before-tick", `Back to before this ${stop.by === "tick" ? "tick" : "call"}`);
}

/** @type {(first: Watch) => Row<Watch>} */
function watchRow({ tile, path }) {
  const [place, value, when] = [make("small"), make("code"), make("button", "when")];
  const remover = Object.assign(make("button", "quiet", "Remove"), { ariaLabel: `Remove ${path}` });
  const stop = Object.assign(make("input"), {
    placeholder: "Pause if: changes, > 3…",
    ariaLabel: `Pause if ${path}`,
    maxLength: 200,
  });
  const everywhere = Object.assign(make("input"), { type: "checkbox" });
  let isTyping = false;
  stop.oninput = () => {
    isTyping = true;
  };
  stop.onchange = everywhere.onchange = () => {
    isTyping = false;
    send("watch", { tile, path, stop: stop.value, everywhere: everywhere.checked });
  };
  remover.onclick = () => send("unwatch", { tile, path });
  when.title = "Go back to just before it changed";
  const name = make("span", "", make("b", "", path), " ", place);
  const reach = make("label", "quiet", everywhere, " on any tile");
  let answered = "";
  return {
    element: make("li", "", name, remover, value, when, stop, reach),
    show(now) {
      const { change } = now;
      setText(place, tileText(tile));
      showValue(value, now.text);
      value.className = now.missing ? "missing" : "";
      const isTyped = change?.by === "repl";
      const since = isTyped ? "typed at" : "since";
      setText(when, change ? `${since} ${timeText(change.us / 1000, 3)}` : "");
      when.disabled = !change;
      // A moment comes before its ticks, but after what was typed at it.
      when.onclick = () => change && seek(Math.max(change.us - Number(isTyped), 0));
      // Each answer, a refusal too, puts the condition that holds back in its box.
      const answer = `${view.watchCommands} ${now.stop} ${now.everywhere}`;
      if (answer === answered) return;
      answered = answer;
      if (!isTyping) stop.value = now.stop;
      everywhere.checked = now.everywhere;
    },
  };
}
