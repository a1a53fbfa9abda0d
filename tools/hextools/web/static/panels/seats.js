/** What players and levels are called. */

import { capital } from "../dom.js";

export const PLAYERS = ["Red", "Blue", "Green", "Magenta"];

/** @param {string} level */
export const levelText = (level) => (Number(level) ? `Level ${level}` : capital(level));
