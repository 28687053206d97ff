// The overview: a card with a live preview for each session, those that need a person first.

import { arrange, byId, inputById, keepingFocus, make, setText } from "./dom.js";
import { ago, grouped, linkTo, purposeOf, statusOf } from "./status.js";
import { drawRow } from "./styled.js";

/** @import { Board, Screen } from "./board.js" */
/** @import { Session } from "./status.js" */

const PREVIEW_ROWS = 10;
const PREVIEW_PAUSE = 250;
/** How many more cards each group gets at a time. */
const BATCH = { needy: 200, live: 200, finished: 12 };

/**
 * The rows that say most: the last ones, or those around a full-screen program's cursor.
 * @param {Screen} screen
 */
function excerpt({ rows, cursor, alternate }) {
  const written = rows.findLastIndex((row) => row.some((span) => span.text.trim())) + 1;
  const end = alternate ? Math.min((cursor?.row ?? 0) + 3, rows.length) : written;
  const start = Math.max(0, end - PREVIEW_ROWS);
  return rows.slice(start, start + PREVIEW_ROWS);
}

class Card {
  #name = make("strong");
  #purpose = make("span", { className: "purpose" });
  #state = make("span", { className: "state" });
  #preview = make("div", { className: "text", ariaHidden: "true" });
  #place = make("span", { className: "place" });
  #time = make("span");
  element = make(
    "a",
    { className: "card" },
    make("header", {}, this.#name, this.#purpose, this.#state),
    this.#preview,
    make("footer", {}, this.#place, this.#time),
  );
  /** @type {(() => void) | undefined} */
  unwatch;

  /** @param {Session} session */
  show(session) {
    const { label, tone } = statusOf(session);
    this.element.href = linkTo(session.name);
    Object.assign(this.element.dataset, { id: session.id, tone });
    setText(this.#name, session.name);
    setText(this.#purpose, purposeOf(session));
    setText(this.#state, label);
    setText(this.#place, session.cwd);
    setText(
      this.#time,
      `${session.attached ? `${session.attached} attached · ` : ""}${ago(session.last_active_at)}`,
    );
  }

  /** @param {Screen} screen */
  draw = (screen) =>
    this.#preview.replaceChildren(...excerpt(screen).map((row) => drawRow(row, { links: false })));
}

export class Overview {
  /** @type {Map<number, Card>} */
  #cards = new Map();
  #batches = 1;
  #board;
  #sight;

  /** @param {Board} board */
  constructor(board) {
    this.#board = board;
    const root = byId("overview");
    root.style.setProperty("--rows", String(PREVIEW_ROWS));
    this.#sight = new IntersectionObserver((changes) => this.#watchVisible(changes), {
      root,
      rootMargin: "200px",
    });
    root.addEventListener("keydown", moveFocus);
    byId("filter").addEventListener("input", () => this.render());
    byId("filter").addEventListener("keydown", ({ key }) => {
      const first = root.querySelector("a.card");
      if (first instanceof HTMLElement && key === "Enter") first.click();
      if (first instanceof HTMLElement && key === "ArrowDown") first.focus();
    });
    byId("more").addEventListener("click", () => {
      this.#batches += 1;
      this.render();
    });
    setInterval(() => this.render(), 30_000);
  }

  render() {
    const { sessions, loaded } = this.#board;
    const words = inputById("filter").value.toLowerCase().split(/\s+/);
    const matching = [...sessions.values()].filter((session) => {
      const { name, command, cwd, state } = session;
      const text = [name, purposeOf(session), command, cwd, state, statusOf(session).label]
        .join(" ")
        .toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const groups = grouped(matching);
    const stale = this.#cards;
    this.#cards = new Map();
    keepingFocus(() => {
      for (const group of /** @type {const} */ (["needy", "live", "finished"])) {
        const section = byId(group);
        const shown = groups[group].slice(0, BATCH[group] * this.#batches);
        section.hidden = shown.length === 0;
        setText(section.querySelector(".count"), String(groups[group].length));
        const elements = shown.map((session) => this.#place(session, stale.get(session.id)));
        arrange(/** @type {Element} */ (section.lastElementChild), elements);
      }
    });
    for (const [id, card] of stale) {
      if (this.#cards.has(id)) continue;
      card.unwatch?.();
      this.#sight.unobserve(card.element);
    }
    byId("more").hidden = this.#cards.size === matching.length;
    byId("empty").hidden = !loaded || sessions.size > 0;
    byId("unmatched").hidden = sessions.size === 0 || matching.length > 0;
  }

  /** @param {number | undefined} id The session that a person comes back from. */
  focus(id) {
    (this.#cards.get(id ?? -1)?.element ?? byId("overview")).focus();
  }

  /** @param {Session} session */
  #place(session, card = new Card()) {
    this.#cards.set(session.id, card);
    this.#sight.observe(card.element);
    card.show(session);
    return card.element;
  }

  /** @param {IntersectionObserverEntry[]} changes */
  #watchVisible(changes) {
    for (const { target, isIntersecting } of changes) {
      const id = Number(target.getAttribute("data-id"));
      const card = this.#cards.get(id);
      if (!card) continue;
      card.unwatch?.();
      card.unwatch = isIntersecting
        ? this.#board.watch(id, { draw: card.draw, pause: PREVIEW_PAUSE })
        : undefined;
    }
  }
}

/**
 * The arrow keys go from card to card.
 * @param {KeyboardEvent} event
 */
function moveFocus(event) {
  if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
  const cards = [...byId("overview").querySelectorAll("a")];
  const here = cards.findIndex((card) => card.matches(":focus"));
  const ahead = ["ArrowRight", "ArrowDown"].includes(event.key)
    ? cards.slice(here + 1)
    : cards.slice(0, here).reverse();
  const from = cards[here];
  const vertical = from && ["ArrowUp", "ArrowDown"].includes(event.key);
  const row = ahead.find((card) => card.offsetTop !== from?.offsetTop)?.offsetTop;
  const distance = (/** @type {HTMLElement} */ card) => Math.abs(card.offsetLeft - from.offsetLeft);
  const choices = vertical
    ? ahead.filter((card) => card.offsetTop === row).sort((a, b) => distance(a) - distance(b))
    : ahead;
  choices[0]?.focus();
  event.preventDefault();
}
