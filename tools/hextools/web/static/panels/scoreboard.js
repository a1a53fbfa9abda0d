/** The score, whose turn it is, and the shapes that a player has left. */

/** @import { Cell } from "../protocol.js" */

import { PLAYER_CORNERS, playerColour, shapeOf } from "../canvas/palette.js";
import { byId, capital, make } from "../dom.js";
import { centreOf, toward } from "../hex.js";
import { isAsleep, ui, view, watch } from "../state.js";
import { startPrompt } from "./prompt.js";

const SVG = "http://www.w3.org/2000/svg";
/** The side of a shape's box, which holds four tiles in a row. */
const SHAPE_UNITS = 7.2;

export function startScoreboard() {
  startPrompt();
  const show = () => {
    showScores();
    showShapes();
  };
  watch(["scoreboard"], show);
  watch(["tiles"], () => byId("scores").classList.toggle("asleep", isAsleep()));
  byId("colour-blind").addEventListener("click", show);
}

export function showScores() {
  const scoreboard = view.scoreboard;
  const chips = (scoreboard?.players ?? []).map(({ player, name, score, level, out }) => {
    const dot = make("i", "dot");
    if (ui.colourBlind) {
      const corners = shapeOf(PLAYER_CORNERS[player]);
      const points = corners.map(({ x, y }) => `${50 + 50 * x}% ${50 + 50 * y}%`);
      dot.style.clipPath = `polygon(${points})`;
      dot.classList.add("shaped");
    }
    const seat = make("small", "", out ? "Out" : level === null ? "By hand" : `AI ${level}`);
    const who = make("span", "who", make("span", "", capital(name)), seat);
    const chip = make("li", "player", dot, who, make("b", "score", String(score)));
    chip.style.setProperty("--colour", playerColour(player, ui.colourBlind));
    chip.classList.toggle("out", out);
    chip.ariaCurrent = String(player === scoreboard?.turn);
    return chip;
  });
  byId("scores").replaceChildren(...chips);
}

function showShapes() {
  const hand = view.scoreboard?.hand;
  const tray = byId("shapes");
  tray.hidden = !hand;
  if (!hand) return;
  const owner = view.scoreboard?.players.find(({ player }) => player === hand.player);
  const left = hand.shapes.filter((shape) => shape.left).length;
  const caption = `${capital(owner?.name ?? "")} has ${left} shape${left === 1 ? "" : "s"} left.`;
  const items = hand.shapes.map(({ cells, left }) => {
    const item = make("li", left ? "" : "used", picture(cells));
    item.title = left ? "Left" : "Used";
    return item;
  });
  tray.style.setProperty("--colour", playerColour(hand.player, ui.colourBlind));
  const mayPlace = left && view.scoreboard?.turn && !owner?.out;
  const remark = mayPlace ? "Any may be turned or flipped." : left ? "None fits." : "";
  tray.replaceChildren(make("ul", "", ...items), make("small", "", `${caption} ${remark}`));
}

/** @param {Cell[]} cells */
function picture(cells) {
  const centres = cells.map(centreOf);
  const [x, y] = [centres.map(({ x }) => x), centres.map(({ y }) => y)].map(
    (axis) => (Math.min(...axis) + Math.max(...axis) - SHAPE_UNITS) / 2,
  );
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", `${x} ${y} ${SHAPE_UNITS} ${SHAPE_UNITS}`);
  for (const centre of centres) {
    const corners = [0, 1, 2, 3, 4, 5].map((side) => toward(centre, side + 0.5, 0.86));
    const hexagon = svg.appendChild(document.createElementNS(SVG, "polygon"));
    hexagon.setAttribute("points", corners.map(({ x, y }) => `${x},${y}`).join(" "));
  }
  return svg;
}
