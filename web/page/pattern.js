// What a person types to search for, as a pattern for the daemon and as marks on the page.

const MAX_MARKS_IN_LINE = 100;

/** @typedef {{ source: string, anyCase: boolean }} Pattern */

/**
 * Case counts only where the text has a capital. One in an escape, such as `\S`, is none.
 * @param {string} text
 * @param {boolean} isRegex
 * @returns {Pattern}
 */
export function patternOf(text, isRegex) {
  const letters = isRegex ? text.replace(/\\[pPxuU]\{[^}]*\}|\\[pP].|\\x..|\\.|\(\?P?<\w+>/g, "") : text;
  const source = isRegex ? text : text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return { source, anyCase: letters === letters.toLowerCase() };
}

/**
 * Where the pattern matches in a text. It finds nothing where the browser spells patterns otherwise than
 * the daemon.
 * @param {string} text
 * @param {Pattern} pattern
 * @returns {[start: number, end: number][]}
 */
export function matchesIn(text, { source, anyCase }) {
  try {
    const matches = [...text.matchAll(new RegExp(source, anyCase ? "giu" : "gu"))].filter(([found]) => found);
    return matches.slice(0, MAX_MARKS_IN_LINE).map((match) => [match.index, match.index + match[0].length]);
  } catch {
    return [];
  }
}
