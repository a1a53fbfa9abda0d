/** What is drawn besides the lights: badges on tiles, and guides for the hand. */

/** @import { Point } from "../hex.js" */
/** @import { Tile } from "../protocol.js" */
/** @import { Drag } from "../state.js" */

import { APOTHEM, centreOf, neighbours, outline, plus, toward } from "../hex.js";
import { isPlacing, lyingTiles, tileAt, ui } from "../state.js";
import { camera } from "./camera.js";

const INNER = outline(0.9);
const EDGE = outline(0.98);
const ALARM = "#ff5d6c";
const LIFTED = "#ffb340";
// How far the cross of a lost frame reaches to either side of a tile's edge.
const CROSS_REACH = 0.17;

/** @type {(context: CanvasRenderingContext2D, at: Point, path: Path2D, colour: string, pixels: number) => void} */
function ring(context, at, path, colour, pixels) {
  context.save();
  context.translate(at.x, at.y);
  context.strokeStyle = colour;
  context.lineWidth = pixels / camera.scale;
  context.stroke(path);
  context.restore();
}

/** @type {(context: CanvasRenderingContext2D, at: Point, text: string, radius: number, ink: string, paper: string) => void} */
export function label(context, at, text, radius, ink, paper) {
  context.save();
  context.translate(at.x, at.y);
  // Browsers round tiny font sizes, so text is set large and scaled down.
  context.scale(radius / 20, radius / 20);
  context.fillStyle = paper;
  context.beginPath();
  context.arc(0, 0, 20, 0, 2 * Math.PI);
  context.fill();
  context.fillStyle = ink;
  context.font = `700 ${Math.min(text.length > 1 ? 20 : 26, 56 / text.length)}px Inter, system-ui, sans-serif`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.fillText(text, 0, 1);
  context.restore();
}

/** @type {(context: CanvasRenderingContext2D, height: number) => void} */
export function drawShadow(context, height) {
  context.save();
  context.translate(0, 0.25 * height);
  context.fillStyle = `rgb(0 0 0 / ${0.55 * height})`;
  context.fill(EDGE);
  context.restore();
}

/** @type {(context: CanvasRenderingContext2D, tile: Tile) => void} */
export function drawBadges(context, tile) {
  const centre = { x: 0, y: 0 };
  if (tile.crashed) {
    ring(context, centre, INNER, ALARM, 2);
    label(context, centre, "!", 0.34, "#1a0508", ALARM);
  } else if (tile.inHand && !ui.drag) {
    ring(context, centre, EDGE, LIFTED, 3);
    label(context, centre, "↑", 0.34, "#1a1205", LIFTED);
  } else if (tile.ai) {
    label(context, centre, "AI", 0.36, "#eef1fa", "#0b0d14d8");
  } else if (tile.asleep) {
    label(context, centre, "z", 0.4, "#59627a", "transparent");
  }
}

/**
 * Under the tiles: free places to add to, and where carried tiles would land.
 * @param {CanvasRenderingContext2D} context
 */
export function drawGuides(context) {
  if (ui.drag?.fits) drawLanding(context, ui.drag, "#ffffff90");
  if (isPlacing()) {
    const rim = lyingTiles().flatMap((tile) => neighbours(tile.cell));
    const free = new Map(rim.map((cell) => [String(cell), cell]));
    for (const tile of lyingTiles()) free.delete(String(tile.cell));
    for (const cell of free.values()) ring(context, centreOf(cell), INNER, "#ffffff24", 1);
    if (ui.hover && !tileAt(ui.hover)) ring(context, centreOf(ui.hover), INNER, "#ffffffb0", 2);
  }
}

/**
 * Over the tiles: the cursor, face numbers, a landing that does not fit, and the swipe.
 * @type {(context: CanvasRenderingContext2D, poseOf: (tile: Tile) => Point & {height: number}) => void}
 */
export function drawPointers(context, poseOf) {
  const { drag, swipe } = ui;
  if (swipe) drawSwipe(context, swipe[0], swipe[1]);
  if (drag) {
    if (!drag.fits) drawLanding(context, drag, ALARM);
    return;
  }
  if (ui.hover && tileAt(ui.hover)?.lifted === false) {
    ring(context, centreOf(ui.hover), EDGE, "#ffffff60", 1.5);
  }
  const inspecting = ui.panel === "tile";
  if (!ui.cursor || !(inspecting || ui.steering)) return;
  const tile = tileAt(ui.cursor);
  const pose = tile ? poseOf(tile) : { ...centreOf(ui.cursor), height: 0 };
  const at = { x: pose.x, y: pose.y - 0.22 * Math.max(pose.height, 0) };
  // Crosses lie on the edges too.
  ring(context, at, EDGE, ui.overlays.has("drops") ? "#ffffff70" : "#ffffff", 2.5);
  if (tile && inspecting) {
    const radius = Math.max(0.17, 7.5 / camera.scale);
    for (let face = 0; face < 6; face++) {
      const place = toward(at, face + tile.rotation, faceNumberDistance(radius));
      label(context, place, String(face), radius, "#0b0d14", "#ffffff");
    }
  }
}

/**
 * Numbers lie on the edges. They make way for crosses: inwards if they fit there, or else outwards.
 * @param {number} radius
 */
function faceNumberDistance(radius) {
  const roomy = 2.8 * radius;
  if (!ui.overlays.has("drops")) return Math.max(APOTHEM, roomy);
  const inside = APOTHEM - CROSS_REACH - radius;
  return inside >= 2 * radius ? inside : Math.max(APOTHEM + CROSS_REACH + radius, roomy);
}

/** @type {(context: CanvasRenderingContext2D, drag: Drag, colour: string) => void} */
function drawLanding(context, { cells, by }, colour) {
  for (const cell of cells) ring(context, centreOf(plus(cell, by)), INNER, colour, 1.5);
}

/** @type {(context: CanvasRenderingContext2D, from: Point, to: Point) => void} */
function drawSwipe(context, from, to) {
  const blade = context.createLinearGradient(from.x, from.y, to.x, to.y);
  blade.addColorStop(0, "#ffffff20");
  blade.addColorStop(1, "#ffffff");
  context.strokeStyle = blade;
  context.lineWidth = 3 / camera.scale;
  context.lineCap = "round";
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.lineTo(to.x, to.y);
  context.stroke();
}
