/** The line above the board: what is going on, what to do, and a button if one would help. */

import { byId, capital, setText } from "../dom.js";
import { isAsleep, tilesInHand, ui, view, watch } from "../state.js";

/** @type {Record<string, string>} */
const TOOL_HINTS = {
  play: "Click a tile to press its button, or drag it to move it.",
  inspect: "Click a tile to look inside it.",
  add: "Click a free place to add a tile, or a tile to take it away.",
  split: "Swipe across the tiles to split them. Drag a piece to move all of it.",
  ai: "Click a free place beside the board.",
};

export function startPrompt() {
  watch(["scoreboard", "tiles", "clock", "ui"], () => {
    const [headline, hint] = situation();
    setText("headline", headline);
    setText("news", view.scoreboard?.news ?? "");
    const isForTool = ui.tool !== "play" && !view.clock?.waiting;
    setText("hint", isForTool ? TOOL_HINTS[ui.tool] : (hint ?? TOOL_HINTS.play));
    const isApart = view.scoreboard?.state === "broken" || view.tiles?.some((tile) => tile.astray);
    byId("mend").hidden = Boolean(ui.drag) || !isApart;
    byId("put-down").hidden = !isLeftLifted();
    byId("new-game").hidden = view.scoreboard?.state !== "over" || Boolean(view.clock?.settingUp);
  });
}

const isLeftLifted = () => !ui.drag && tilesInHand().length > 0;

/** @returns {[string, string?]} The headline, and the hint for the Play tool. */
function situation() {
  const { clock, scoreboard } = view;
  if (clock?.settingUp && !clock.seekingMs) {
    return ["One moment.", "Simulated hands are setting the game up."];
  }
  if (clock?.waiting) {
    return ["Waiting for the replay.", "What you did happens once the table reaches this moment."];
  }
  if (clock && !clock.recorded && clock.progress !== null) {
    return ["Paused.", "The lights follow once the run has been replayed to draw them."];
  }
  if (isLeftLifted()) return ["A tile is lifted.", "Drag it to a free place, or put it down."];
  if (isAsleep()) {
    const headline = scoreboard?.state === "over" ? `${scoreboard.headline} Asleep.` : "Asleep.";
    return [headline, `Click any tile to wake the table${clock?.paused ? ", and play on" : ""}.`];
  }
  const mover = scoreboard?.players.find(({ player }) => player === scoreboard.turn);
  if (clock?.paused && (!scoreboard || scoreboard.state === "turn")) {
    const headline = mover ? `Paused on ${capital(mover.name)}'s turn.` : "Paused.";
    return [headline, "Clicks wait until the table runs again."];
  }
  return [scoreboard?.headline ?? "", scoreboard?.hint];
}
