/** What the table asks before a click that would end a game or wipe its result. */

import { byId, dialog, setText } from "../dom.js";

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
  if (!dialog("question").open) dialog("question").showModal();
}
