// The inbox: a card for each session that needs a person, on which a question is answered in place.

import { setOption } from "../actions.js";
import { Composer } from "../composer.js";
import { arrange, byId, complain, make, setText } from "../dom.js";
import { change, runPath } from "../link/api.js";
import { inboxOf, isPrompt, needOf } from "../status.js";
import { Card } from "./card.js";

/** @import { Input } from "../composer.js" */
/** @import { Board } from "../link/board.js" */
/** @import { Session } from "../status.js" */

/** A question needs more of the screen around it than a piece of news does. */
const PREVIEW_ROWS = 14;
/** For this long after a question has appeared or moved, a tap was meant for what was there before. */
const SETTLE_TIME = 600;
/** The keys that work an agent's menu. */
const MENU_KEYS = { "↑": "Up", "↓": "Down", "⏎": "Enter", Esc: "Esc" };

class NeedCard {
  #card;
  #message = make("p", { className: "message" });
  #composer = new Composer("Answer", (input, key) => this.#answer(input, key));
  #yesNo = make(
    "span",
    { className: "buttons" },
    ...["y", "n"].map((text) => this.#button(text, text, { text })),
  );
  #keys = Object.entries(MENU_KEYS).map(([label, key]) => this.#button(label, key, { keys: [key] }));
  #buttons = make("span", { className: "buttons" }, this.#yesNo, ...this.#keys);
  #controls = make("fieldset", { className: "answer writer" }, this.#buttons, this.#composer.element);
  #seen = make("button", { type: "button", className: "writer" }, "Dismiss");
  #mute = make("button", { type: "button", className: "writer" }, "Mute");
  /** @type {Session | undefined} The session as it shows. */
  #session;
  /** @type {Session | undefined} The session as it showed when the draft was begun. */
  #draftedFor;
  /** The need that shows and the card's place, to notice when either changes. */
  #placement = "";
  #settleTimer = 0;

  /**
   * @param {Board} board
   * @param {number} id
   * @param {() => void} released Called when the card may no longer be held.
   */
  constructor(board, id, released) {
    this.#card = new Card(board, id, PREVIEW_ROWS);
    this.#card.link.append(this.#message);
    this.#card.link.after(this.#controls);
    this.#card.footer.append(this.#seen, this.#mute);
    this.#seen.addEventListener("click", () => setOption(id, { seen: true }));
    this.#mute.addEventListener("click", () => setOption(id, { mute: true }));
    this.#composer.element.addEventListener("input", () => {
      this.#draftedFor = this.#composer.isEmpty ? undefined : (this.#draftedFor ?? this.#session);
    });
    this.#composer.element.addEventListener("focusout", () => setTimeout(released));
  }

  get element() {
    return this.#card.element;
  }

  get link() {
    return this.#card.link;
  }

  /** Whether someone is writing an answer. Their next keys must not fall to the page's shortcuts. */
  get isHeld() {
    return !this.#composer.isEmpty || this.#composer.element.matches(":focus-within");
  }

  /** @param {Session} session */
  show(session) {
    const need = needOf(session);
    this.#session = session;
    this.#card.show(session);
    setText(this.#message, need ? (need.message ?? "") : "The prompt has gone.");
    this.#controls.hidden = !isPrompt(need) && !this.isHeld;
    this.#yesNo.hidden = !/[[(]y(es)?\/no?\b/i.test(need?.message ?? "");
    this.#buttons.hidden = need?.kind === "password";
    this.#seen.hidden = !session.run || !need || isPrompt(need);
    this.#mute.hidden = !session.run;
    if (need) this.#composer.setSecret(need.kind === "password" || session.password);
  }

  /** Disables the buttons for a moment, if the question or the card's place is new. */
  settle() {
    const placement = [this.#session?.need?.since, this.element.offsetLeft, this.element.offsetTop].join();
    if (placement === this.#placement) return;
    this.#placement = placement;
    const disable = (/** @type {boolean} */ disabled) => {
      for (const button of this.element.querySelectorAll("button")) {
        if (button.type === "button") button.disabled = disabled;
      }
    };
    disable(true);
    clearTimeout(this.#settleTimer);
    this.#settleTimer = setTimeout(() => disable(false), SETTLE_TIME);
  }

  dispose() {
    this.#card.dispose();
  }

  /** @type {(label: string, name: string, input: Input) => HTMLElement} */
  #button(label, name, input) {
    const onclick = () => this.#write(this.#session, input).catch(complain);
    return make("button", { type: "button", ariaLabel: name, onclick }, label);
  }

  /** @type {(input: Input, key: string) => Promise<void>} */
  async #answer(input, key) {
    // A draft that is refused comes back, and sending it again is a choice made for the new prompt.
    const session = this.#draftedFor ?? this.#session;
    this.#draftedFor = undefined;
    await this.#write(session, input, key);
    if (this.#composer.isEmpty) this.#composer.blur();
  }

  /**
   * The daemon refuses the input unless the session still has the need that it had in `session`.
   * @param {Session | undefined} session
   * @param {Input} input
   * @param {string} [key]
   */
  async #write(session, input, key) {
    const need = session && needOf(session);
    if (!session || !need || !isPrompt(need)) throw new Error("The prompt has gone: nothing was sent.");
    const guard = need.since ? `&need=${encodeURIComponent(need.since)}` : "";
    await change(runPath(session, "write") + guard, { ...input, timeout: 0 }, { key });
  }
}

export class Inbox {
  /** @type {Map<number, NeedCard>} */
  #cards = new Map();
  #board;
  #changed;

  /**
   * @param {Board} board
   * @param {() => void} changed Called when the inbox should be rendered again.
   */
  constructor(board, changed) {
    this.#board = board;
    this.#changed = changed;
  }

  /** @param {number} id */
  linkOf(id) {
    return this.#cards.get(id)?.link;
  }

  /**
   * Returns the ids of the sessions that are in the inbox, and how many of them have no card.
   * @param {(session: Session) => boolean} matches
   * @param {number} limit
   */
  render(matches, limit) {
    const needy = inboxOf(this.#board.sessions.values()).filter(matches);
    const shown = needy.slice(0, limit);
    [...this.#cards].forEach(([id, card], place) => {
      const session = this.#board.sessions.get(id);
      if (session && card.isHeld && !shown.includes(session)) shown.splice(place, 0, session);
    });
    const old = this.#cards;
    this.#cards = new Map();
    for (const session of shown) {
      const card = old.get(session.id) ?? new NeedCard(this.#board, session.id, this.#changed);
      old.delete(session.id);
      this.#cards.set(session.id, card);
      card.show(session);
    }
    for (const card of old.values()) card.dispose();
    const section = byId("inbox");
    section.hidden = shown.length === 0;
    setText(section.querySelector(".count"), String(needy.length));
    arrange(
      /** @type {Element} */ (section.lastElementChild),
      [...this.#cards.values()].map((card) => card.element),
    );
    for (const card of this.#cards.values()) card.settle();
    return {
      ids: new Set([...needy, ...shown].map(({ id }) => id)),
      omitted: Math.max(0, needy.length - limit),
    };
  }
}
