/** Lists that change many times a second, and must still take a click, a selection or typing. */

/**
 * @template Item
 * @typedef {{element: HTMLElement, show: (item: Item) => void}} Row
 */

import { byId, cellText, make } from "../dom.js";
import { view } from "../state.js";

/** @type {Map<string, string>} */
const filled = new Map();

/** @type {WeakMap<HTMLElement, Map<string, Row<any>>>} */
const kept = new WeakMap();

/**
 * Fill an element unless it already shows this data. Return whether it changed.
 * @type {(id: string, data: unknown, build: () => (Node | string)[]) => boolean}
 */
export function fill(id, data, build) {
  const key = JSON.stringify(data);
  if (filled.get(id) === key) return false;
  byId(id).replaceChildren(...build());
  filled.set(id, key);
  return true;
}

/**
 * Show a row for each item. One whose key was there before stays in the document.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 * @param {(item: Item) => Row<Item>} makeRow
 */
export function keepRows(list, items, keyOf, makeRow) {
  const before = kept.get(list) ?? new Map();
  const rows = new Map();
  for (const item of items) {
    const row = before.get(keyOf(item)) ?? makeRow(item);
    row.show(item);
    rows.set(keyOf(item), row);
  }
  for (const [key, { element }] of before) if (!rows.has(key)) element.remove();
  [...rows.values()].forEach(({ element }, index) => {
    if (list.children[index] !== element) list.insertBefore(element, list.children[index] ?? null);
  });
  kept.set(list, rows);
}

/**
 * Show a value's text, with a swatch before each colour in it.
 * @type {(element: HTMLElement, text: string) => void}
 */
export function showValue(element, text) {
  if (element.textContent === text) return;
  const parts = /^[[(]*0x/.test(text) ? text.split(/\b(0x[0-9A-F]{6})\b/) : [text];
  element.replaceChildren(...parts.map((part, index) => (index % 2 ? swatch(part) : part)));
}

/** @param {string} color */
function swatch(color) {
  const element = make("span", "color", color);
  element.style.setProperty("--color", color.replace("0x", "#"));
  return element;
}

/**
 * The table answers a moment later, and would pull a thumb back from under the hand.
 * @type {(slider: HTMLInputElement, value: number) => void}
 */
export function moveThumb(slider, value) {
  if (!slider.matches(":active")) slider.valueAsNumber = value;
}

/** @param {number} number */
export const count = (number) => number.toLocaleString("en");

/** @param {number} id */
export function tileText(id) {
  const tile = view.tiles?.find((each) => each.id === id);
  return tile ? cellText(tile.cell) : `number ${id}`;
}
