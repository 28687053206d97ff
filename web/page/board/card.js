// A session's card, with a live preview while it is in sight.

import { linkTo } from "../address.js";
import { byId, make, setText } from "../dom.js";
import { ago, purposeOf, statusOf } from "../status.js";
import { drawRow } from "../styled.js";

/** @import { Board, Screen } from "../link/board.js" */
/** @import { Session } from "../status.js" */
/** @import { Row } from "../styled.js" */

const PREVIEW_PAUSE = 250;
const FRAME = /[ \u2500-\u257f]/;

/** @type {WeakMap<Element, (visible: boolean) => void>} */
const visibilityListeners = new WeakMap();
const visibility = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) visibilityListeners.get(target)?.(isIntersecting);
  },
  { root: byId("overview"), rootMargin: "200px" },
);

/**
 * The rows that say most: the last ones, or those around a full-screen program's cursor.
 * @param {Screen} screen
 * @param {number} count
 */
function excerpt({ rows, cursor, alternate }, count) {
  const written = rows.findLastIndex((row) => row.some((span) => span.text.trim())) + 1;
  const end = alternate && cursor ? Math.min(cursor.row + 3, written) : written;
  return rows.slice(Math.max(0, end - count), Math.max(end, Math.min(count, written)));
}

/**
 * Draws a row whose last blanks and box-drawing characters take no room. Where the inbox wraps a row, the
 * frame of a wide menu is then cut off, and does not fill rows of its own.
 * @param {Row} row
 */
function drawPreviewRow(row) {
  const characters = row.flatMap(({ text }) => text.split(""));
  let rest = characters.findLastIndex((character) => !FRAME.test(character)) + 1;
  /** @type {Row[]} */
  const [words, frame] = [[], []];
  for (const span of row) {
    if (rest > 0) words.push({ ...span, text: span.text.slice(0, rest) });
    if (rest < span.text.length) frame.push({ ...span, text: span.text.slice(rest) });
    rest = Math.max(0, rest - span.text.length);
  }
  const element = drawRow(words, { links: false });
  if (frame.length > 0) element.appendChild(drawRow(frame, { links: false })).className = "frame";
  return element;
}

export class Card {
  #window = make("span", { className: "tag", title: "Its window" });
  #name = make("strong");
  #purpose = make("span", { className: "purpose" });
  #state = make("span", { className: "state" });
  #preview = make("div", { className: "text", ariaHidden: "true" });
  #place = make("span", { className: "place" });
  #time = make("span");
  link = make(
    "a",
    {},
    make("header", {}, this.#window, this.#name, this.#purpose, this.#state),
    this.#preview,
  );
  footer = make("footer", {}, this.#place, this.#time);
  element = make("article", { className: "card" }, this.link, this.footer);
  /** @type {(() => void) | undefined} */
  #unwatch;

  /**
   * @param {Board} board
   * @param {number} id
   * @param {number} rows How many rows the preview has at most.
   */
  constructor(board, id, rows) {
    const draw = (/** @type {Screen} */ screen) =>
      this.#preview.replaceChildren(...excerpt(screen, rows).map(drawPreviewRow));
    this.element.style.setProperty("--rows", String(rows));
    visibilityListeners.set(this.element, (visible) => {
      this.#unwatch?.();
      this.#unwatch = visible ? board.watch(id, { draw, pause: PREVIEW_PAUSE }) : undefined;
    });
    visibility.observe(this.element);
  }

  /**
   * @param {Session} session
   * @param {number} [window] The number of its window.
   */
  show(session, window) {
    const { label, tone } = statusOf(session);
    this.link.href = linkTo(session.name);
    this.element.dataset.tone = tone;
    this.#window.hidden = window === undefined;
    setText(this.#window, `${window ?? ""}`);
    setText(this.#name, session.name);
    setText(this.#purpose, purposeOf(session));
    setText(this.#state, label);
    setText(this.#place, session.cwd);
    const facts = [session.muted && "muted", session.attached && `${session.attached} attached`];
    setText(this.#time, [...facts, ago(session.last_active_at)].filter(Boolean).join(" · "));
  }

  dispose() {
    this.#unwatch?.();
    visibilityListeners.delete(this.element);
    visibility.unobserve(this.element);
  }
}
