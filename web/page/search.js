// Search over all of a session's history. The daemon finds the line; the page only marks it.

import { byId, inputById, messageOf, setText } from "./dom.js";

/** @import { History } from "./history.js" */

const TYPING_PAUSE = 200;
const MOST_MARKS = 2000;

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

  #startOver() {
    this.reset();
    this.#timer = setTimeout(() => this.#step(true), TYPING_PAUSE);
  }

  /** Case counts only where the text has a capital. */
  #pattern() {
    const text = this.#input.value;
    const source = byId("regex").ariaPressed === "true" ? text : text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return { source, anyCase: text === text.toLowerCase() };
  }

  /** @param {boolean} backward */
  async #step(backward) {
    clearTimeout(this.#timer);
    const turn = ++this.#turn;
    const say = (/** @type {string} */ text) => turn === this.#turn && setText(byId("found"), text);
    if (!this.#input.value) return this.#mark();
    try {
      say("Searching…");
      const { first, next } = await this.#history.ask("lines?count=1");
      const from = this.#line === undefined ? undefined : this.#line + (backward ? -1 : 1);
      const near = from !== undefined && from >= first ? await this.#find(from, backward) : null;
      const line = near ?? (await this.#find(backward ? Math.max(first, next - 1) : first, backward));
      if (turn !== this.#turn) return;
      this.#line = line ?? undefined;
      if (line === null) this.#mark();
      else await this.#history.showLine(line);
      say(
        line === null ? "No match" : `Line ${line}${from !== undefined && near === null ? " (wrapped)" : ""}`,
      );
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

  #mark() {
    const lines = [...byId("lines").children];
    for (const line of lines)
      line.ariaCurrent = Number(line.getAttribute("data-line")) === this.#line ? "true" : null;
    CSS.highlights?.delete("match");
    if (this.#line === undefined) return;
    try {
      const { source, anyCase } = this.#pattern();
      const pattern = new RegExp(source, anyCase ? "giu" : "gu");
      const ranges = lines.flatMap((line) => rangesIn(line, pattern));
      CSS.highlights.set("match", new Highlight(...ranges.slice(0, MOST_MARKS)));
    } catch {
      // The browser lacks highlights, or spells this pattern differently. The line still stands out.
    }
  }
}

/**
 * @param {Element} line
 * @param {RegExp} pattern
 */
function rangesIn(line, pattern) {
  const nodes = [...line.childNodes].map((node) => /** @type {Text} */ (node.firstChild ?? node));
  /** @type {(offset: number) => [Text, number]} */
  const locate = (offset) => {
    let index = 0;
    while (offset > nodes[index].length) offset -= nodes[index++].length;
    return [nodes[index], offset];
  };
  const matches = [...(line.textContent ?? "").matchAll(pattern)].filter(([text]) => text).slice(0, 100);
  return matches.map((match) => {
    const range = new Range();
    range.setStart(...locate(match.index));
    range.setEnd(...locate(match.index + match[0].length));
    return range;
  });
}
