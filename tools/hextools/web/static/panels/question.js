/** What the table asks before a click that would end a game, wipe its result or change an AI. */

import { byId, dialog, field, setText } from "../dom.js";

const DEAF_MS = 600;

/**
 * @param {{text: string, yes: string, no: string}} question
 * @param {() => void} agree
 */
export function ask({ text, yes, no }, agree) {
  setText("question-text", text);
  setText("yes", yes);
  setText("no", no);
  byId("yes").onclick = () => {
    dialog("question").close();
    agree();
  };
  if (dialog("question").open) return;
  // The button may appear under a finger that is still clicking.
  field("yes").disabled = true;
  setTimeout(() => Object.assign(field("yes"), { disabled: false }), DEAF_MS);
  dialog("question").showModal();
}

export function withdrawQuestion() {
  dialog("question").close();
}
