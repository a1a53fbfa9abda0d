/**
 * From what an LED is told to what the screen shows. Pure blue is bright in an LED and dark on a
 * screen, so each corner of the colour cube has a screen colour, and the rest lie between.
 */

/** @typedef {[number, number, number]} Rgb */

// By corner, with red as bit 0, green as bit 1 and blue as bit 2.
const VIVID = [0, 0xff3347, 0x1fe873, 0xffd226, 0x2f7dff, 0xe646ff, 0x22e4f5, 0xf2f5ff];
// Okabe and Ito's hues, brightened.
const COLOUR_BLIND = [0, 0xf56a00, 0x00b98a, 0xfaf05a, 0x1f8cf0, 0xf0a3cc, 0x9adcff, 0xf2f5ff];

/** By corner: the number of sides of the shape that marks it, and its turn in degrees. */
const SHAPES = new Map([
  [1, [3, -90]],
  [2, [4, 45]],
  [4, [24, 0]],
  [5, [4, 0]],
  [3, [3, 90]],
  [6, [5, -90]],
]);

/** The corner of each player's colour. */
export const PLAYER_CORNERS = [3, 1, 4, 2, 5];

const GAMMA = 0.8;

/** @type {(color: number) => Rgb} */
const channels = (color) => [color >> 16, (color >> 8) & 255, color & 255];

/** @type {(color: number, colourBlind: boolean) => Rgb} */
export function shine(color, colourBlind) {
  const levels = channels(color);
  const peak = Math.max(...levels, 1);
  /** @type {Rgb} */
  const shown = [0, 0, 0];
  (colourBlind ? COLOUR_BLIND : VIVID).forEach((screen, corner) => {
    const weight = levels.reduce(
      (product, level, bit) => product * ((corner >> bit) & 1 ? level / peak : 1 - level / peak),
      (peak / 255) ** GAMMA,
    );
    channels(screen).forEach((value, index) => {
      shown[index] += weight * value;
    });
  });
  return shown;
}

/**
 * Return the corner that a colour's hue is nearest to.
 * @param {number} color
 */
export function cornerOf(color) {
  const levels = channels(color);
  const peak = Math.max(...levels);
  return levels.reduce((corner, level, bit) => corner | (Number(level * 2 > peak) << bit), 0);
}

/** @type {(player: number, colourBlind: boolean) => string} */
export function playerColour(player, colourBlind) {
  return `rgb(${channels((colourBlind ? COLOUR_BLIND : VIVID)[PLAYER_CORNERS[player]])})`;
}

/**
 * Return the corners of the shape that marks a hue, on a unit circle. White and black have none.
 * @param {number} corner
 */
export function shapeOf(corner) {
  const [sides, turn] = SHAPES.get(corner) ?? [0, 0];
  return Array.from({ length: sides }, (_, index) => {
    const angle = (turn / 180 + (2 * index) / sides) * Math.PI;
    const reach = sides > 5 ? 0.8 : 1;
    return { x: reach * Math.cos(angle), y: reach * Math.sin(angle) };
  });
}
