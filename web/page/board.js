// What the page knows of the sessions: their list, and the screens of those in sight.

import { Channel } from "./api.js";

/** @import { Session } from "./status.js" */
/** @import { Row } from "./styled.js" */

/**
 * @typedef {object} Screen
 * @property {Row[]} rows
 * @property {{ row: number, col: number } | null} cursor
 * @property {boolean} alternate
 */

/** @typedef {{ draw: (screen: Screen) => void, pause: number }} Watcher `pause` is the time between frames. */

/** @typedef {"connecting" | "open" | "broken" | "no daemon"} Link */

export class Board {
  /** @type {Map<number, Session>} */
  sessions = new Map();
  /** @type {Link} */
  link = "connecting";
  /** Whether the sessions were ever listed. */
  loaded = false;
  /** @type {Map<number, { watchers: Set<Watcher>, screen?: Screen }>} */
  #watched = new Map();
  /** @type {"first list" | "changes" | "nothing"} */
  #expects = "first list";
  #watchTimer = 0;
  #changed;

  /** @param {() => void} changed Called when the list or the link changes. */
  constructor(changed) {
    this.#changed = changed;
    this.channel = new Channel({
      path: () => "page/board",
      opened: () => this.#sendWatched(),
      received: (message) => this.#receive(message),
      closed: () => {
        if (this.#expects !== "nothing") this.link = "broken";
        this.#expects = "first list";
        changed();
      },
    });
  }

  connect() {
    this.#expects = "first list";
    this.channel.start();
  }

  /**
   * Returns the way to stop watching.
   * @param {number} id
   * @param {Watcher} watcher
   */
  watch(id, watcher) {
    const entry = this.#watched.get(id) ?? { watchers: new Set() };
    this.#watched.set(id, entry);
    entry.watchers.add(watcher);
    if (entry.screen) watcher.draw(entry.screen);
    this.#planWatched();
    return () => {
      entry.watchers.delete(watcher);
      this.#planWatched();
    };
  }

  /** One message tells of all the cards that scrolled in or out together. */
  #planWatched() {
    clearTimeout(this.#watchTimer);
    this.#watchTimer = setTimeout(() => this.#sendWatched());
  }

  #sendWatched() {
    for (const [id, { watchers }] of this.#watched) if (watchers.size === 0) this.#watched.delete(id);
    this.channel.send({ type: "watch", ids: [...this.#watched.keys()] });
  }

  /** @param {any} message */
  #receive(message) {
    if (message.type === "frame") return this.#draw(message);
    if (message.type === "sessions") {
      if (this.#expects === "first list") this.sessions.clear();
      for (const id of message.removed) this.sessions.delete(id);
      for (const session of message.changed) this.sessions.set(session.id, session);
      this.#expects = "changes";
      this.link = "open";
      this.loaded = true;
    } else if (message.error?.code === "unavailable") {
      this.#expects = "nothing";
      this.link = "no daemon";
    }
    this.#changed();
  }

  /** @param {{ id: number, rows: number, whole: boolean, lines: [number, Row][] } & Omit<Screen, "rows">} frame */
  #draw({ id, rows: length, whole, lines, cursor, alternate }) {
    const entry = this.#watched.get(id);
    if (!entry) return;
    const rows = Array.from({ length }, (_, index) => (!whole && entry.screen?.rows[index]) || []);
    for (const [index, row] of lines) rows[index] = row;
    entry.screen = { rows, cursor, alternate };
    for (const watcher of entry.watchers) watcher.draw(entry.screen);
    const pause = Math.min(1000, ...[...entry.watchers].map((watcher) => watcher.pause));
    // A hidden tab gets no animation frames, and so asks for nothing.
    setTimeout(() => requestAnimationFrame(() => this.channel.send({ type: "ack", id })), pause);
  }
}
