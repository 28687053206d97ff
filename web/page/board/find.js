// The search through all sessions. Each match leads to its line in that session's history.

import { formatAddress } from "../address.js";
import { byId, inputById, make, messageOf, setText } from "../dom.js";
import { get } from "../link/api.js";
import { matchesIn, patternOf } from "../pattern.js";

/** @import { Address } from "../address.js" */
/** @import { Pattern } from "../pattern.js" */

/** @typedef {{ session: string, id: number, line: number | null, text: string }} Match */

const TYPING_PAUSE = 300;
const MATCHES_PER_SESSION = 50;
const MAX_MATCHES = 1000;
/** How many characters of a long line show before its match, and how many in all. */
const [LEAD, EXCERPT] = [30, 300];

export class Finder {
  #input = inputById("find-text");
  #regex = byId("find-regex");
  /** @type {AbortController | undefined} Aborting it cancels the search in the daemon too. */
  #search;
  #timer = 0;

  constructor() {
    this.#input.addEventListener("input", () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#run(), TYPING_PAUSE);
    });
    this.#regex.addEventListener("click", () => {
      this.#regex.ariaPressed = String(this.#regex.ariaPressed !== "true");
      this.#run();
    });
    byId("find-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#run();
    });
  }

  /** @param {Address} address */
  open({ find = "", regex }) {
    this.#input.value = find;
    this.#regex.ariaPressed = String(regex !== undefined);
    this.#input.focus();
    this.#run();
  }

  close() {
    clearTimeout(this.#timer);
    this.#search?.abort();
  }

  async #run() {
    this.close();
    this.#search = new AbortController();
    const { signal } = this.#search;
    const query = { find: this.#input.value, regex: this.#regex.ariaPressed === "true" ? "1" : undefined };
    // Going back from a match returns to these results.
    history.replaceState(null, "", formatAddress(query));
    const pattern = patternOf(query.find, Boolean(query.regex));
    const say = (/** @type {string} */ text) => signal.aborted || setText(byId("find-summary"), text);
    say(query.find && "Searching…");
    if (!query.find) return byId("matches").replaceChildren();
    try {
      const flags = `ignore_case=${pattern.anyCase}&tail=${MATCHES_PER_SESSION}`;
      /** @type {Match[]} */
      const matches = await get(`grep?pattern=${encodeURIComponent(pattern.source)}&${flags}`, signal);
      say(summarize(matches.length, draw(matches.slice(0, MAX_MATCHES), pattern, query)));
    } catch (error) {
      if (!signal.aborted) byId("matches").replaceChildren();
      say(messageOf(error));
    }
  }
}

/** @type {(matches: number, sessions: number) => string} */
function summarize(matches, sessions) {
  if (matches === 0) return "No match";
  if (matches > MAX_MATCHES)
    return `The first ${MAX_MATCHES} of ${matches} lines: search for more to narrow them`;
  return `${matches} ${matches === 1 ? "line" : "lines"} in ${sessions} ${sessions === 1 ? "session" : "sessions"}`;
}

/**
 * Returns how many sessions have a match.
 * @param {Match[]} matches
 * @param {Pattern} pattern
 * @param {Address} query
 */
function draw(matches, pattern, query) {
  const sections = [...new Set(matches.map(({ id }) => id))].map((id) => {
    const own = matches.filter((match) => match.id === id);
    const links = own.map(({ line, text }) => {
      // A match on a full-screen program's screen has no line, and leads to that screen.
      const href = formatAddress({
        session: `@${id}`,
        ...(line === null ? {} : { line: `${line}`, ...query }),
      });
      const number = make("span", { className: "number" }, `${line ?? "screen"}`);
      return make("a", { href }, number, make("span", {}, ...excerpt(text, pattern)));
    });
    const count = own.length >= MATCHES_PER_SESSION ? `the last ${own.length}` : `${own.length}`;
    const heading = make("h2", {}, own[0].session, " ", make("span", { className: "count" }, count));
    return make("section", {}, heading, make("div", { className: "text" }, ...links));
  });
  byId("matches").replaceChildren(...sections);
  return sections.length;
}

/** @type {(text: string, pattern: Pattern) => (Node | string)[]} */
function excerpt(text, pattern) {
  const [start, end] = matchesIn(text, pattern)[0] ?? [0, 0];
  const from = text.length > EXCERPT ? Math.max(0, start - LEAD) : 0;
  const to = from + EXCERPT;
  const mark = make("mark", {}, text.slice(start, Math.min(end, to)));
  return [from ? "…" : "", text.slice(from, start), mark, text.slice(end, to), to < text.length ? "…" : ""];
}
