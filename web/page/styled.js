// A terminal's styled text as elements, for previews, history and the plain screen.

import { make } from "./dom.js";

/** @typedef {number | [number, number, number]} Color */
/** @typedef {{ text: string, fg?: Color, bg?: Color, flags?: number, underline?: number, link?: string }} Span */
/** @typedef {Span[]} Row */

/** The bits of `Style` in pterm-proto. */
export const FLAG = { bold: 1, dim: 2, italic: 4, inverse: 16, hidden: 32, strike: 64, overline: 128 };
const UNDERLINES = ["solid", "solid", "double", "wavy", "dotted", "dashed"];

/**
 * A program chooses its links, so only those to the web are followed.
 * @param {string} address
 */
export const isWebLink = (address) => /^https?:\/\//i.test(address) && URL.canParse(address);

/** @param {Color} color */
function css(color) {
  if (typeof color !== "number") return `rgb(${color.join(" ")})`;
  if (color < 16) return `var(--color-${color})`;
  if (color >= 232) return `rgb(${`${8 + (color - 232) * 10} `.repeat(3)})`;
  const steps = [36, 6, 1].map((place) => Math.floor((color - 16) / place) % 6);
  return `rgb(${steps.map((step) => step && 55 + step * 40).join(" ")})`;
}

/**
 * @param {Span} span
 * @param {boolean} links
 */
function drawSpan({ text, fg, bg, flags = 0, underline = 0, link }, links) {
  if (fg === undefined && bg === undefined && !flags && !underline && !link) return text;
  const element =
    links && link && isWebLink(link)
      ? make("a", { href: link, title: link, target: "_blank", rel: "noopener noreferrer" }, text)
      : make("span", {}, text);
  const { style } = element;
  let ink = fg === undefined ? "var(--foreground)" : css(fg);
  let paper = bg === undefined ? "" : css(bg);
  if (flags & FLAG.inverse) [ink, paper] = [paper || "var(--background)", ink];
  if (flags & FLAG.dim) ink = `color-mix(in srgb, ${ink} 60%, transparent)`;
  style.color = flags & FLAG.hidden ? "transparent" : ink;
  style.backgroundColor = paper;
  if (flags & FLAG.bold) style.fontWeight = "bold";
  if (flags & FLAG.italic) style.fontStyle = "italic";
  const strokes = [
    underline && "underline",
    flags & FLAG.strike && "line-through",
    flags & FLAG.overline && "overline",
  ];
  if (strokes.some(Boolean))
    style.textDecoration = `${strokes.filter(Boolean).join(" ")} ${UNDERLINES[underline]}`;
  return element;
}

/**
 * @param {Row} row
 * @param {{ links: boolean }} options
 */
export function drawRow(row, { links }) {
  const element = make("div");
  for (const span of row) element.append(drawSpan(span, links));
  return element;
}
