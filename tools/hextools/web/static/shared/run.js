/** Unpacks the run that `hextools.share` has written into this page. */

/** @import { Crash, LogLine, View } from "../protocol.js" */
/** @typedef {{times: number[], lights: string}} Clip */
/**
 * @typedef {object} About
 * @property {string} title
 * @property {string} detail
 * @property {LogLine[]} log
 * @property {Crash[]} crashes
 * @property {View["marks"]} marks
 */

import { byId } from "../dom.js";

const TILE_BYTES = 18;
const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

/** @type {{about: string, changes: string, clips: Clip[], notes: string[], endMs: number}} */
const packed = JSON.parse(byId("run").textContent);

export const { notes, endMs } = packed;
export const startMs = packed.clips[0].times[0];

/** @type {About} */
export const about = await unpack(packed.about).json();

/** @type {{tiles: [number, View["tiles"]][], scoreboard: [number, View["scoreboard"]][]}} */
const changes = await unpack(packed.changes).json();

/** @type {{clip: Clip, levels: Promise<Uint8Array>} | undefined} */
let unpacked;

/** @param {number} ms */
export async function viewAt(ms) {
  const clip = packed.clips.findLast(({ times }) => times[0] <= ms) ?? packed.clips[0];
  if (unpacked?.clip !== clip) unpacked = { clip, levels: levelsOf(clip) };
  const levels = await unpacked.levels;
  const frame = clip.times.findLastIndex((time) => time <= ms);
  const tiles = changes.tiles.findLast(([time]) => time <= ms)?.[1] ?? [];
  const lights = tiles.map((_, tile) => {
    const start = (tile * clip.times.length + frame) * TILE_BYTES;
    return Array.from(levels.subarray(start, start + TILE_BYTES), (byte) => HEX[byte]).join("");
  });
  return { tiles, lights, scoreboard: changes.scoreboard.findLast(([time]) => time <= ms)?.[1] };
}

/**
 * Add up the differences from frame to frame.
 * @param {Clip} clip
 */
async function levelsOf({ times, lights }) {
  const levels = new Uint8Array(await unpack(lights).arrayBuffer());
  for (let index = 0; index < levels.length; index++) {
    const isFirstFrame = index % (times.length * TILE_BYTES) < TILE_BYTES;
    if (!isFirstFrame) levels[index] += levels[index - TILE_BYTES];
  }
  return levels;
}

/** @param {string} base64 */
function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}
