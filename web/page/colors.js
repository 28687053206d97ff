// A terminal's colours outside xterm.js, with the contrast that xterm.js keeps.

import { themeColor } from "./theme.js";

/** @typedef {number | number[] | string} Color An index, red, green and blue, or a name in `theme.css`. */

/** The least ratio between the luminance of text and that of its background, as WCAG defines it. */
export const MIN_CONTRAST = 4.5;

/** @type {Map<string, number[]>} Asking the browser for a theme's colour is slow. */
const themeColors = new Map();

/**
 * The CSS colours of text and its background, for both themes. Text that would be hard to read is
 * made lighter or darker.
 * @param {Color} foreground
 * @param {Color} background
 */
export function cssColors(foreground, background) {
  const [light, dark] = ["light", "dark"].map((scheme) => {
    const back = channelsOf(background, scheme);
    return [readable(channelsOf(foreground, scheme), back), back];
  });
  return [0, 1].map((part) => `light-dark(rgb(${light[part].join(" ")}), rgb(${dark[part].join(" ")}))`);
}

/**
 * @param {Color} color
 * @param {string} scheme
 * @returns {number[]}
 */
function channelsOf(color, scheme) {
  if (Array.isArray(color)) return color;
  if (typeof color === "string") {
    const channels = themeColors.get(scheme + color) ?? themeColor(color, scheme);
    themeColors.set(scheme + color, channels);
    return channels;
  }
  if (color < 16) return channelsOf(`color-${color}`, scheme);
  if (color >= 232) return Array(3).fill(8 + (color - 232) * 10);
  return [36, 6, 1]
    .map((place) => Math.floor((color - 16) / place) % 6)
    .map((step) => step && 55 + step * 40);
}

/** @param {number[]} channels */
function luminance(channels) {
  const linear = (/** @type {number} */ c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
  const [red, green, blue] = channels.map((channel) => linear(channel / 255));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** @type {(a: number[], b: number[]) => number} */
function contrast(a, b) {
  const ratio = (luminance(a) + 0.05) / (luminance(b) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

/** @type {(text: number[], background: number[]) => number[]} */
function readable(text, background) {
  const pole = contrast([0, 0, 0], background) > contrast([255, 255, 255], background) ? 0 : 255;
  const mixes = Array.from({ length: 11 }, (_, tenths) =>
    text.map((channel) => Math.round(channel + ((pole - channel) * tenths) / 10)),
  );
  return mixes.find((mix) => contrast(mix, background) >= MIN_CONTRAST) ?? text;
}
