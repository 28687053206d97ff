// Search over all of a session's history. The daemon finds the line; the page only marks it.

import { byId, inputById, messageOf, setText } from "../dom.js";
import { matchesIn, patternOf } from "../pattern.js";

/** @import { Pattern } from "../pattern.js" */
/** @import { History } from "./history.js" */

const TYPING_PAUSE = 200;
const MAX_MARKS = 2000;

export class Search {
  #history;
  #input = inputById("pattern");
  /** @type {number | undefined} The line of the match that shows. */
  #line;
  /** Counts the searches, so that a late answer to an earlier one is dropped. */
  #turn = 0;
  #timer = 0;

  /** @param {History} history */
  constructor(history) {
    this.#history = history;
    history.drawn = () => this.#mark();
    this.#input.addEventListener("input", () => this.#startOver());
    this.#input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !event.shiftKey) return;
      event.preventDefault();
      this.#step(false);
    });
    byId("regex").addEventListener("click", () => {
      byId("regex").ariaPressed = String(byId("regex").ariaPressed !== "true");
      this.#startOver();
    });
    byId("search").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#step(true);
    });
    byId("newer").addEventListener("click", () => this.#step(false));
  }

  reset() {
    clearTimeout(this.#timer);
    this.#turn += 1;
    this.#line = undefined;
    setText(byId("found"), "");
  }

  /**
   * Shows a match that a search of all sessions has found.
   * @param {number} line
   * @param {string} text
   * @param {boolean} isRegex
   */
  async showMatch(line, text, isRegex) {
    this.reset();
    this.#input.value = text;
    byId("regex").ariaPressed = String(isRegex);
    setText(byId("found"), `Line ${line}`);
    await this.#show(line);
  }

  #startOver() {
    this.reset();
    this.#timer = setTimeout(() => this.#step(true), TYPING_PAUSE);
  }

  #pattern() {
    return patternOf(this.#input.value, byId("regex").ariaPressed === "true");
  }

  /** @param {boolean} backward */
  async #step(backward) {
    clearTimeout(this.#timer);
    const turn = ++this.#turn;
    const say = (/** @type {string} */ text) => turn === this.#turn && setText(byId("found"), text);
    if (!this.#input.value) return this.#mark();
    try {
      say("Searching…");
      const { first, next } = this.#history.within(await this.#history.ask("lines?count=1"));
      const find = async (/** @type {number} */ from) => {
        const line = from >= first ? await this.#find(from, backward) : null;
        return line !== null && line >= first && line < next ? line : null;
      };
      const from = this.#line === undefined ? undefined : this.#line + (backward ? -1 : 1);
      const near = from === undefined ? null : await find(from);
      const line = near ?? (await find(backward ? Math.max(first, next - 1) : first));
      if (turn !== this.#turn) return;
      await this.#show(line ?? undefined);
      const wrapped = from !== undefined && near === null ? " (wrapped)" : "";
      say(line === null ? "No match" : `Line ${line}${wrapped}`);
    } catch (error) {
      say(messageOf(error));
    }
  }

  /**
   * @param {number} from
   * @param {boolean} backward
   * @returns {Promise<number | null>}
   */
  #find(from, backward) {
    const { source, anyCase } = this.#pattern();
    const pattern = encodeURIComponent(anyCase ? `(?i)${source}` : source);
    return this.#history.ask(`find?pattern=${pattern}&from=${from}&backward=${backward}`);
  }

  /** @param {number | undefined} line */
  async #show(line) {
    this.#line = line;
    if (line === undefined) return this.#mark();
    await this.#history.showLine(line);
    // One line may be taller than the list, so it is the match itself that must be in view.
    const [list, row] = [byId("lines"), this.#history.rowAt(line)];
    const match = row && rangesIn(row, this.#pattern())[0]?.getBoundingClientRect();
    if (match) list.scrollTop += match.top - list.getBoundingClientRect().top - list.clientHeight / 2;
  }

  #mark() {
    const [rows, pattern] = [[...byId("lines").children], this.#pattern()];
    for (const row of rows)
      row.ariaCurrent = Number(row.getAttribute("data-line")) === this.#line ? "true" : null;
    CSS.highlights?.delete("match");
    if (this.#line === undefined) return;
    // The current line comes first, so that the limit never leaves it unmarked.
    rows.sort((a, b) => Number(Boolean(b.ariaCurrent)) - Number(Boolean(a.ariaCurrent)));
    const ranges = rows.flatMap((row) => rangesIn(row, pattern));
    CSS.highlights?.set("match", new Highlight(...ranges.slice(0, MAX_MARKS)));
  }
}

/**
 * @param {Element} row
 * @param {Pattern} pattern
 */
function rangesIn(row, pattern) {
  const nodes = [...row.childNodes].map((node) => /** @type {Text} */ (node.firstChild ?? node));
  /** @type {(offset: number) => [Text, number]} */
  const locate = (offset) => {
    let index = 0;
    while (offset > nodes[index].length) offset -= nodes[index++].length;
    return [nodes[index], offset];
  };
  return matchesIn(row.textContent ?? "", pattern).map(([start, end]) => {
    const range = new Range();
    range.setStart(...locate(start));
    range.setEnd(...locate(end));
    return range;
  });
}
