// The list of sessions beside the open one, and the tabs of its workspace above it.

import { linkTo } from "../address.js";
import { arrange, byId, keepingFocus, make, setText } from "../dom.js";
import { groupsOf } from "../groups.js";
import { inboxOf, statusOf } from "../status.js";

/** @import { Board } from "../link/board.js" */
/** @import { Session } from "../status.js" */

/** How many sessions of each group are listed. The board has the rest. */
const MAX_LIVE = 500;
const MAX_FINISHED = 8;

/** A list whose elements outlive a render, so that a click in the middle of one is not lost. */
class LinkList {
  /** @type {Map<string, HTMLElement>} */
  #old = new Map();
  /** @type {Map<string, HTMLElement>} */
  #items = new Map();
  /** @type {Element | null} */
  #current = null;
  #parent;

  /** @param {string} id */
  constructor(id) {
    this.#parent = byId(id);
  }

  /** @type {(key: string, text: string) => void} */
  heading(key, text) {
    setText(
      this.#take(key, () => make("h2")),
      text,
    );
  }

  /**
   * @param {string} key
   * @param {Session} session Where the link leads.
   * @param {{ text: string, current: boolean, shows?: Session }} options `shows` is whose status shows.
   */
  link(key, session, { text, current, shows = session }) {
    const link = this.#take(key, () => make("a", {}, make("strong"), make("span", { className: "state" })));
    const { label, tone } = statusOf(shows);
    link.setAttribute("href", linkTo(session.name));
    link.dataset.tone = tone;
    link.ariaCurrent = current ? "page" : null;
    setText(link.firstElementChild, text);
    setText(link.lastElementChild, label);
  }

  /** Shows what was added since the last call. */
  finish() {
    keepingFocus(() => arrange(this.#parent, [...this.#items.values()]));
    this.#parent.hidden = this.#items.size === 0;
    [this.#old, this.#items] = [this.#items, new Map()];
    const current = this.#parent.querySelector("[aria-current]");
    if (current !== this.#current) current?.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.#current = current;
  }

  /** @type {(key: string, create: () => HTMLElement) => HTMLElement} */
  #take(key, create) {
    const element = this.#old.get(key) ?? create();
    this.#items.set(key, element);
    return element;
  }
}

const [sidebar, windowTabs, paneTabs] = ["sidebar", "windows", "pane-tabs"].map((id) => new LinkList(id));

/**
 * @param {Board} board
 * @param {Session | undefined} open
 */
export function renderSidebar(board, open) {
  for (const { key, title, members } of groupsOf(board)) {
    const most = key === "finished" ? MAX_FINISHED : MAX_LIVE;
    if (members.length > 0) sidebar.heading(key, title);
    members.forEach(({ session, window }, index) => {
      const current = session.id === open?.id;
      const text = window === undefined ? session.name : `${window}:${session.name}`;
      if (index < most || current) sidebar.link(`${session.id}`, session, { text, current });
    });
  }
  sidebar.finish();
}

/**
 * @param {Board} board
 * @param {Session} open
 * @param {{ workspace: number | undefined, together: boolean }} options `together` is whether the panes of
 * the open session's window all show.
 */
export function renderTabs(board, open, { workspace = -1, together }) {
  const here = board.windowOf(open.id);
  const sessionsIn = (/** @type {typeof here} */ window) =>
    window?.panes.flatMap((pane) => board.sessions.get(pane.session) ?? []) ?? [];
  const name = board.workspaces.get(workspace)?.name;
  if (name !== undefined) windowTabs.heading("name", name);
  for (const window of board.windowsOf(workspace)) {
    const session = window === here ? open : board.activeIn(window);
    const text = board.titleOf(window) + (window.zoomed ? " (zoomed)" : "");
    const shows = inboxOf(sessionsIn(window))[0];
    if (session) windowTabs.link(`${window.id}`, session, { text, current: window === here, shows });
  }
  const panes = sessionsIn(here);
  for (const session of !together && panes.length > 1 ? panes : []) {
    paneTabs.link(`${session.id}`, session, { text: session.name, current: session.id === open.id });
  }
  windowTabs.finish();
  paneTabs.finish();
}
