/** Tracebacks, one for each way that tiles have crashed, and what `build` would refuse. */

import { byId, cellText, make, timeText } from "../dom.js";
import { view, watch } from "../state.js";

// There an open card would leave no room for the board.
const phone = matchMedia("(width <= 720px), (height <= 500px)");

export function startCrashes() {
  watch(["crashes"], () => {
    const cards = (view.crashes ?? []).map((crash, index) => {
      const { count, cell, ms, place, summary, traceback } = crash;
      const others = count > 1 ? ` and ${count - 1} more` : "";
      const where = cell
        ? `Tile ${cellText(cell)}${others} crashed at ${timeText(ms)}`
        : "hextile build refuses this, so it cannot go on a board";
      const headline = place ? `${place}: ${summary}` : summary;
      const heading = make(
        "summary",
        "",
        make("b", "", headline),
        make("small", "", crash.caption ?? where),
      );
      const card = make("details", "card", heading, make("pre", "", traceback));
      card.open = index === 0 && !phone.matches;
      return card;
    });
    byId("crashes").replaceChildren(...cards);
  });
}
