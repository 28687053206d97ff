// A terminal's styled text as elements, for previews, history and the plain screen.

import { cssColors } from "./colors.js";
import { make } from "./dom.js";

/** @import { Color } from "./colors.js" */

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

/** @param {string} color */
const dimmed = (color) => `color-mix(in srgb, ${color} 70%, transparent)`;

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
  const [front, back] = [fg ?? "foreground", bg ?? "background"];
  const [ink, paper] = flags & FLAG.inverse ? cssColors(back, front) : cssColors(front, back);
  style.color = flags & FLAG.hidden ? "transparent" : flags & FLAG.dim ? dimmed(ink) : ink;
  if (bg !== undefined || flags & FLAG.inverse) style.backgroundColor = paper;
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
