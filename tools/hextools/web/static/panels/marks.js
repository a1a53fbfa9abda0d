/** A mark on the timeline for everything that happened. */

import { byId, make } from "../dom.js";
import { view, watch } from "../state.js";

export function startMarks() {
  watch(["marks"], () => {
    const marks = (view.marks ?? []).map(({ ms, kind }) => {
      const mark = make("i", kind);
      mark.style.setProperty("--ms", String(ms));
      return mark;
    });
    byId("marks").replaceChildren(...marks);
  });
}
