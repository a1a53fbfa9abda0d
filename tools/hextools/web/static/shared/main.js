/** A run in a file of its own. The web table's code draws it. */

import { startScene } from "../canvas/scene.js";
import { byId, setText } from "../dom.js";
import { startCrashes } from "../panels/crashes.js";
import { startMarks } from "../panels/marks.js";
import { showScores } from "../panels/scoreboard.js";
import { ui, updateUi, updateView, view, watch } from "../state.js";
import { startLog } from "./log.js";
import { play, seek, startPlayer } from "./player.js";
import { about, endMs, notes, startMs } from "./run.js";

document.title = `${about.title} · hextile`;
setText("title", about.title);
setText("detail", about.detail);
setText("notes", notes.join(" "));

startScene();
startCrashes();
startMarks();
startPlayer();
startLog(seek);
watch(["scoreboard", "ui"], () => {
  showScores();
  setText("headline", view.scoreboard?.headline ?? "");
  byId("colour-blind").ariaPressed = String(ui.colourBlind);
});
byId("colour-blind").onclick = () => updateUi({ colourBlind: !ui.colourBlind });

const { crashes, marks } = about;
updateView({ crashes, marks });
if (crashes.length) {
  // A crash's time is rounded down, and its frame may be a little later.
  await seek(crashes[0].cell ? crashes[0].ms + 100 : endMs);
} else {
  await seek(startMs);
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) play();
}
