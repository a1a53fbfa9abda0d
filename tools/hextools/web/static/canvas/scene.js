/** Draws the table, in a frame of its own whenever something has changed or is still moving. */

/** @import { Point } from "../hex.js" */
/** @import { Tile } from "../protocol.js" */
/** @typedef {Point & {turn: number, height: number}} Pose */

import { byId } from "../dom.js";
import { centreOf } from "../hex.js";
import { ui, view, watch } from "../state.js";
import { camera, fit, glide, refit } from "./camera.js";
import { drawCandidates } from "./candidates.js";
import { drawBadges, drawGuides, drawPointers, drawShadow } from "./marks.js";
import { drawOverlays } from "./overlays.js";
import { GLOW_REACH, spriteOf } from "./sprites.js";

const NIGHT = "#090b11";
const EASE_MS = 70;
// The glow has no detail, so its canvas is small and the browser stretches it.
const GLOW_RESOLUTION = 1 / 5;

const [table, glow] = ["table", "glow"].map((id) => {
  const canvas = /** @type {HTMLCanvasElement} */ (byId(id));
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
});
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** @type {Map<number, Pose>} Where each tile is drawn, on its way to where it lies. */
const poses = new Map();
let requested = false;
let drawnAt = 0;

export function redraw() {
  if (!requested) requestAnimationFrame(draw);
  requested = true;
}

export function startScene() {
  let serial = -1;
  watch(["setup"], () => {
    if (view.setup && view.setup.serial !== serial) {
      serial = view.setup.serial;
      poses.clear();
      fit();
    }
  });
  watch(
    ["setup", "tiles", "lights", "traffic", "drops", "tree", "group", "thoughts", "ui"],
    redraw,
  );
  new ResizeObserver(() => {
    refit();
    redraw();
  }).observe(byId("free"));
}

/** @param {number} now */
function draw(now) {
  requested = false;
  const { tiles, lights } = view;
  if (!tiles || !lights) return;
  const share = stillness.matches ? 1 : 1 - Math.exp(-Math.min(now - drawnAt, 50) / EASE_MS);
  drawnAt = now;
  if ([glide(share), ...tiles.map((tile) => ease(tile, share))].some(Boolean)) redraw();

  begin(table, devicePixelRatio);
  begin(glow, GLOW_RESOLUTION, NIGHT);
  glow.globalCompositeOperation = "screen";
  drawGuides(table);
  const posed = tiles.map((tile, index) => ({ tile, pose: poseOf(tile), colors: lights[index] }));
  for (const { tile, pose, colors } of posed.sort((a, b) => a.pose.height - b.pose.height)) {
    drawTile(tile, pose, colors);
  }
  drawOverlays(table, poseOf);
  drawCandidates(table);
  drawPointers(table, poseOf);
}

/** @type {(context: CanvasRenderingContext2D, resolution: number, ground?: string) => void} */
function begin(context, resolution, ground = "") {
  const { canvas } = context;
  const [width, height] = [innerWidth, innerHeight].map((size) => Math.round(size * resolution));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.resetTransform();
  context.clearRect(0, 0, width, height);
  context.fillStyle = ground;
  if (ground) context.fillRect(0, 0, width, height);
  const scale = camera.scale * resolution;
  context.setTransform(scale, 0, 0, scale, camera.x * resolution, camera.y * resolution);
}

/** @type {(tile: Tile, pose: Pose, colors: string) => void} */
function drawTile(tile, pose, colors) {
  const cut = (6 - tile.rotation) * 6;
  const byDirection = colors.slice(cut) + colors.slice(0, cut);
  const sprite = spriteOf(byDirection, 2 * camera.scale * devicePixelRatio, ui.colourBlind);
  const y = pose.y - 0.22 * Math.max(pose.height, 0);
  if (sprite.glow) {
    glow.drawImage(
      sprite.glow,
      pose.x - GLOW_REACH,
      y - GLOW_REACH,
      2 * GLOW_REACH,
      2 * GLOW_REACH,
    );
  }
  table.save();
  table.translate(pose.x, y);
  table.scale(1 + 0.1 * pose.height, 1 + 0.1 * pose.height);
  table.rotate((sixthsBetween(tile.rotation, pose.turn) * Math.PI) / 3);
  if (pose.height > 0) drawShadow(table, pose.height);
  table.drawImage(sprite.top, -1, -1, 2, 2);
  drawBadges(table, tile);
  table.restore();
}

/** @type {(tile: Tile) => Pose} */
function poseOf(tile) {
  const pose = poses.get(tile.id) ?? { ...centreOf(tile.cell), turn: tile.rotation, height: -1 };
  poses.set(tile.id, pose);
  return pose;
}

/**
 * Move a tile's pose a share of the way to where it belongs. Return whether it is still moving.
 * @type {(tile: Tile, share: number) => boolean}
 */
function ease(tile, share) {
  const pose = poseOf(tile);
  const carried = ui.drag?.ids.has(tile.id) ? ui.drag.offset : null;
  const { x, y } = centreOf(tile.cell);
  if (carried) Object.assign(pose, { x: x + carried.x, y: y + carried.y });
  const height = tile.lifted || carried ? 1 : ui.pressed === tile.id ? -0.7 : 0;
  const gaps = {
    x: carried ? 0 : x - pose.x,
    y: carried ? 0 : y - pose.y,
    turn: sixthsBetween(pose.turn, tile.rotation),
    height: height - pose.height,
  };
  const moving = Object.values(gaps).some((gap) => Math.abs(gap) > 0.01);
  for (const key of /** @type {const} */ (["x", "y", "turn", "height"])) {
    pose[key] += gaps[key] * (moving ? share : 1);
  }
  return moving;
}

/** @type {(from: number, to: number) => number} The shorter way round. */
const sixthsBetween = (from, to) => to - from - 6 * Math.round((to - from) / 6);
