// What the page knows of the daemon: its sessions and workspaces, and the screens that are in sight.
// The server sends all of it once, and then only what changes.

import { sentence } from "../dom.js";
import { Channel } from "./channel.js";
import { noteHeartbeat } from "./clock.js";
import { diagnoseRefusal, dismissTokenQuestion } from "./token.js";

/** @import { Session } from "../status.js" */
/** @import { Row } from "../styled.js" */

/**
 * @typedef {object} Screen
 * @property {Row[]} rows
 * @property {{ row: number, col: number } | null} cursor
 * @property {boolean} alternate
 */

/** @typedef {{ draw: (screen: Screen) => void, pause: number }} Watcher `pause` is the time between frames. */

/** @typedef {{ left: number, top: number, cols: number, rows: number }} Rect */
/** @typedef {{ id: number, session: number, rect: Rect }} Pane */
/** @typedef {{ id: number, set: string, name: string, current: number }} Workspace */

/**
 * @typedef {object} PaneWindow
 * @property {number} id
 * @property {number} workspace
 * @property {number} index
 * @property {string | null} name
 * @property {{ cols: number, rows: number }} size
 * @property {Pane[]} panes
 * @property {number} active The id of a pane.
 * @property {boolean} zoomed
 * @property {boolean} synchronized
 */

const LINK_LOST = "The connection to pterm web is lost. Sessions go on, and input is not sent. Reconnecting…";
const NO_DAEMON = "The daemon is not running. Starting a session starts it again.";

export class Board {
  /** @type {Map<number, Session>} */
  sessions = new Map();
  /** @type {Map<number, Workspace>} */
  workspaces = new Map();
  /** @type {Map<number, PaneWindow>} */
  windows = new Map();
  /** Why the sessions' states are unknown. It is empty while all is well. */
  problem = "";
  /** Whether the sessions were ever listed. */
  loaded = false;
  readOnly = false;
  /** @type {Map<number, { watchers: Set<Watcher>, screen?: Screen }>} */
  #watched = new Map();
  /** @type {"connecting" | "open" | "failed"} A socket has failed once the server has said why it closes. */
  #socket = "connecting";
  #watchTimer = 0;
  #changed;
  #channel = new Channel({
    path: () => "page/board",
    opened: () => this.#sendWatched(),
    received: (message) => this.#receive(message),
    closed: () => this.#closed(),
  });

  /** @param {() => void} changed Called when anything but a screen changes. */
  constructor(changed) {
    this.#changed = changed;
  }

  connect() {
    this.#channel.start();
  }

  /** @param {number} session */
  windowOf(session) {
    return [...this.windows.values()].find(({ panes }) => panes.some((pane) => pane.session === session));
  }

  /** @param {number} workspace */
  windowsOf(workspace) {
    const windows = [...this.windows.values()].filter((window) => window.workspace === workspace);
    return windows.sort((a, b) => a.index - b.index);
  }

  /**
   * The session in a window's active pane.
   * @param {PaneWindow | undefined} window
   */
  activeIn(window) {
    return this.sessions.get(window?.panes.find((pane) => pane.id === window.active)?.session ?? -1);
  }

  /** @param {PaneWindow} window */
  titleOf(window) {
    return `${window.index}:${window.name ?? this.activeIn(window)?.name ?? ""}`;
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
    this.#channel.send({ type: "watch", ids: [...this.#watched.keys()] });
  }

  /** @param {any} message */
  #receive(message) {
    switch (message.type) {
      case "frame":
        return this.#draw(message);
      case "hello":
        noteHeartbeat(message.at);
        dismissTokenQuestion();
        this.#socket = "open";
        this.readOnly = message.read_only;
        return;
      case "update":
        merge(this.sessions, message.whole, message.changed.sessions, message.removed_sessions);
        merge(this.workspaces, message.whole, message.changed.workspaces, message.removed_workspaces);
        merge(this.windows, message.whole, message.changed.windows, message.removed_windows);
        this.loaded = true;
        this.problem = "";
        return this.#changed();
      case "error":
        this.#socket = "failed";
        return this.#fail(message.error.code === "unavailable" ? NO_DAEMON : sentence(message.error.message));
    }
  }

  async #closed() {
    const was = this.#socket;
    this.#socket = "connecting";
    if (was === "failed") return;
    if (was === "open" || !this.problem) this.#fail(LINK_LOST);
    const refusal = await diagnoseRefusal();
    if (this.#socket === "connecting" && this.problem) this.#fail(refusal || LINK_LOST);
  }

  /** @param {string} problem */
  #fail(problem) {
    this.problem = problem;
    for (const [id, session] of this.sessions) this.sessions.set(id, { ...session, stale: true });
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
    setTimeout(() => requestAnimationFrame(() => this.#channel.send({ type: "ack", id })), pause);
  }
}

/**
 * @template {{ id: number }} Item
 * @param {Map<number, Item>} items
 * @param {boolean} whole Whether `changed` is all that there is.
 * @param {Item[]} changed
 * @param {number[]} removed
 */
function merge(items, whole, changed, removed) {
  if (whole) items.clear();
  for (const id of removed) items.delete(id);
  for (const item of changed) items.set(item.id, item);
}
