// The board: the inbox, and under it a card for each other session, workspace by workspace.

import { restore, setOption } from "../actions.js";
import { formatAddress, goTo, linkTo } from "../address.js";
import { arrange, byId, inputById, keepingFocus, make, setText } from "../dom.js";
import { groupsOf } from "../groups.js";
import { purposeOf, statusOf } from "../status.js";
import { Card } from "./card.js";
import { Inbox } from "./inbox.js";

/** @import { Group } from "../groups.js" */
/** @import { Board } from "../link/board.js" */
/** @import { Session } from "../status.js" */

const PREVIEW_ROWS = 10;
/** How many cards there are at first, and how many "Show more" adds. */
const BATCH = { inbox: 30, live: 200, finished: 12 };

export class Overview {
  /** @type {Map<number, Card>} */
  #cards = new Map();
  /** @type {Map<string, HTMLElement>} */
  #sections = new Map();
  #filter = inputById("filter");
  #batches = 1;
  #board;
  #inbox;

  /** @param {Board} board */
  constructor(board) {
    this.#board = board;
    this.#inbox = new Inbox(board, () => this.render());
    byId("overview").addEventListener("keydown", moveFocus);
    this.#filter.addEventListener("input", () => this.render());
    this.#filter.addEventListener("keydown", (event) => {
      if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
      // Otherwise this Enter would follow the focus into the session that it opens.
      event.preventDefault();
      if (event.key === "Enter") this.#openMatch();
      else cardLinks()[0]?.focus();
    });
    byId("more").addEventListener("click", () => {
      this.#batches += 1;
      this.render();
    });
    byId("restore").addEventListener("click", () => restore());
    byId("dismiss-lost").addEventListener("click", () => {
      for (const { id, restorable } of board.sessions.values()) if (restorable) setOption(id, { seen: true });
    });
    // The cards say how long ago things happened.
    setInterval(() => this.render(), 30_000);
  }

  render() {
    if (document.body.dataset.view !== "overview") return;
    const { sessions, loaded } = this.#board;
    const words = this.#filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = (/** @type {Session} */ session, group = "") => {
      const { name, command, cwd, state } = session;
      const text = () =>
        [name, purposeOf(session), command, cwd, state, statusOf(session).label, group].join(" ");
      return words.every((word) => text().toLowerCase().includes(word));
    };
    const lost = [...sessions.values()].filter(({ restorable }) => restorable).length;
    byId("lost").hidden = lost === 0;
    setText(
      byId("lost").firstElementChild,
      `${lost === 1 ? "1 session was" : `${lost} sessions were`} lost in a shutdown.`,
    );
    keepingFocus(() => {
      const inbox = this.#inbox.render(matches, BATCH.inbox * this.#batches);
      const groups = groupsOf(this.#board).map((group) => {
        const title = group.workspace ? group.title : "";
        const members = group.members.filter(
          ({ session }) => !inbox.ids.has(session.id) && matches(session, title),
        );
        return { ...group, members };
      });
      const total = groups.reduce((sum, { members }) => sum + members.length, 0);
      this.#renderGroups(groups);
      byId("more").hidden = this.#cards.size === total && inbox.omitted === 0;
      byId("unmatched").hidden = sessions.size === 0 || total + inbox.ids.size > 0;
    });
    byId("empty").hidden = !loaded || sessions.size > 0;
    byId("find-instead").setAttribute("href", formatAddress({ find: this.#filter.value }));
  }

  /** A filter that outlived the visit to a session would hide cards with no reason in mind. */
  clearFilter() {
    this.#filter.value = "";
  }

  /** @param {number} [id] The session that a person comes back from. */
  focus(id = -1) {
    (this.#cards.get(id)?.link ?? this.#inbox.linkOf(id) ?? byId("overview")).focus();
  }

  /** @param {Group[]} groups */
  #renderGroups(groups) {
    const [oldCards, oldSections] = [this.#cards, this.#sections];
    [this.#cards, this.#sections] = [new Map(), new Map()];
    for (const { key, title, members } of groups) {
      const room =
        key === "finished" ? BATCH.finished * this.#batches : BATCH.live * this.#batches - this.#cards.size;
      const cards = members.slice(0, room).map(({ session, window }) => {
        const card = oldCards.get(session.id) ?? new Card(this.#board, session.id, PREVIEW_ROWS);
        oldCards.delete(session.id);
        this.#cards.set(session.id, card);
        card.show(session, window);
        return card.element;
      });
      if (cards.length === 0) continue;
      const section = oldSections.get(key) ?? makeSection(key);
      this.#sections.set(key, section);
      setText(section.querySelector("h2 > span"), title);
      setText(section.querySelector(".count"), String(members.length));
      arrange(/** @type {Element} */ (section.lastElementChild), cards);
    }
    for (const card of oldCards.values()) card.dispose();
    arrange(byId("groups"), [...this.#sections.values()]);
  }

  /** Opens the session that has exactly the filter's text for its name, or else the first card. */
  #openMatch() {
    const name = this.#filter.value.trim();
    if ([...this.#board.sessions.values()].some((session) => session.name === name)) goTo(linkTo(name));
    else cardLinks()[0]?.click();
  }
}

/** @param {string} id */
function makeSection(id) {
  const heading = make("h2", {}, make("span"), " ", make("span", { className: "count" }));
  return make("section", { id }, heading, make("div", { className: "cards" }));
}

const cardLinks = () => /** @type {HTMLElement[]} */ ([...byId("overview").querySelectorAll(".card > a")]);

/**
 * The arrow keys go from card to card.
 * @param {KeyboardEvent} event
 */
function moveFocus(event) {
  const isTyping = /** @type {Element} */ (event.target).matches("input, textarea");
  if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey || isTyping) return;
  const cards = cardLinks();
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
