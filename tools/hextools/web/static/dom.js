/** Small helpers for the document. Text only ever goes in as text nodes. */

const TOAST_MS = 7000;

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} id */
export function dialog(id) {
  return /** @type {HTMLDialogElement} */ (byId(id));
}

/** @param {string} selector */
export function all(selector) {
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * Change an element's text only if it differs, which spares selections and screen readers.
 * @param {string | Element} target An element, or its id.
 * @param {string} text
 */
export function setText(target, text) {
  const element = typeof target === "string" ? byId(target) : target;
  if (element.textContent !== text) element.textContent = text;
}

/** @type {(ms: number, digits?: number) => string} */
export function timeText(ms, digits = 2) {
  const whole = Math.floor(ms / 1000);
  const fraction = String(Math.floor(ms % 1000))
    .padStart(3, "0")
    .slice(0, digits);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}.${fraction}`;
}

/** @type {(cell: [number, number]) => string} */
export const cellText = ([q, r]) => `(${q}, ${r})`;

/** @type {(text: string) => string} */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

let toastTimer = 0;

/**
 * Show a passing message.
 * @param {string} text
 */
export function toast(text) {
  const box = byId("toast");
  // As a popover it shows above an open dialog too.
  box.hidePopover();
  box.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.hidePopover(), TOAST_MS);
  box.showPopover();
}

/** @type {(name: string, text: string) => void} */
export function download(name, text) {
  const link = make("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
