// The panes on show: one session, or all those of a window, placed as the daemon has laid them out.

import { byId, make, setText } from "../dom.js";
import { TerminalPane } from "./terminal.js";

/** @import { Rect } from "../link/board.js" */
/** @import { TerminalHost } from "./terminal.js" */
/** @import { TerminalMaker } from "./xterm.js" */

/**
 * @typedef {object} Layout
 * @property {{ id: number, rect?: Rect }[]} panes Each one's session. A pane with no `rect` shows alone.
 * @property {{ cols: number, rows: number }} [size] The size of their window, if they show together.
 * @property {number} active The session that gets the input.
 */

/**
 * @typedef {Pick<TerminalHost, "modify" | "refusal" | "drawn" | "detached"> & {
 *   select: (session: number) => void,
 *   mayResize: () => boolean,
 * }} PanesHost `mayResize` is false while the room changes for a reason that is not the session's.
 */

const FONT_SIZE = 13;
/** A screen that is too big for the window shrinks to this at most, and then scrolls. */
const SMALLEST_FONT = 10;

export class Panes {
  #box = byId("screen");
  #grid = make("div", { className: "panes" });
  /** @type {Map<number, { element: HTMLElement, terminal: TerminalPane }>} */
  #panes = new Map();
  /** @type {Layout} */
  #layout = { panes: [], active: 0 };
  /** A cell's size in pixels, at the usual size of the font. */
  #cell = { width: 0, height: 0 };
  #resizes = new ResizeObserver(() => this.refresh());
  /** Whether the sessions' size is meant to follow this page. */
  #sizing;
  #makeTerminal;
  #host;

  /**
   * @param {TerminalMaker} makeTerminal
   * @param {PanesHost} host
   * @param {boolean} keepSize Whether the sessions keep their size until this person types.
   */
  constructor(makeTerminal, host, keepSize) {
    this.#makeTerminal = makeTerminal;
    this.#host = host;
    this.#sizing = !keepSize;
    this.#box.append(this.#grid);
    this.#resizes.observe(byId("stage"));
  }

  get #active() {
    return this.#panes.get(this.#layout.active)?.terminal;
  }

  /** @param {Layout} layout */
  show(layout) {
    this.#layout = layout;
    for (const [id, { element, terminal }] of this.#panes) {
      if (layout.panes.some((pane) => pane.id === id)) continue;
      this.#resizes.unobserve(/** @type {Element} */ (element.firstElementChild));
      terminal.dispose();
      element.remove();
      this.#panes.delete(id);
    }
    this.#grid.classList.toggle("split", layout.panes.length > 1);
    for (const { id, rect } of layout.panes) {
      const { element } = this.#panes.get(id) ?? this.#add(id);
      element.ariaCurrent = id === layout.active ? "true" : null;
      for (const [side, cells] of Object.entries(rect ?? {}))
        element.style.setProperty(`--${side}`, `${cells}`);
    }
    this.refresh();
  }

  focus() {
    this.#active?.focus();
  }

  takesWheel() {
    return Boolean(this.#active?.takesWheel());
  }

  copySelection() {
    this.#active?.copySelection();
  }

  /** Gives the sessions this page's size, unless they have it. */
  fit() {
    this.#sizing = true;
    if (!this.#fits()) this.#active?.fit();
  }

  dispose() {
    this.show({ panes: [], active: 0 });
    this.#resizes.disconnect();
    this.#grid.remove();
  }

  /** @param {number} id */
  #add(id) {
    const element = this.#grid.appendChild(make("div", { className: "pane" }));
    // The pane that has the keyboard is always the one that the heading names.
    element.addEventListener("focusin", () => id === this.#layout.active || this.#host.select(id));
    const xterm = this.#makeTerminal();
    xterm.options.fontSize = FONT_SIZE;
    xterm.open(element);
    this.#resizes.observe(/** @type {Element} */ (xterm.element));
    if (!this.#cell.width) this.#cell = cellOf(element, xterm);
    const host = {
      ...this.#host,
      room: () => this.#room(),
      changed: () => this.refresh(),
      typed: () => {
        this.#sizing = true;
        this.refresh();
      },
      drawn: () => {
        if (id !== this.#layout.active) return;
        this.#revealCursor();
        this.#host.drawn();
      },
    };
    const keepSize = !this.#sizing || id !== this.#layout.active;
    const terminal = new TerminalPane(xterm, host, { id, keepSize, wholeWindow: Boolean(this.#layout.size) });
    this.#panes.set(id, { element, terminal });
    return { element };
  }

  /** How many cells of the usual size the page has room for, within a session's limits. */
  #room() {
    const fit = (/** @type {number} */ cells, /** @type {number} */ most) =>
      Math.max(2, Math.min(Math.floor(cells), most));
    return {
      cols: fit((this.#box.offsetWidth - 2) / (this.#cell.width || 8), 1000),
      rows: fit((this.#box.offsetHeight - 1) / (this.#cell.height || 17), 500),
    };
  }

  #size() {
    return this.#layout.size ?? this.#active?.size ?? this.#room();
  }

  #fits() {
    const [room, size] = [this.#room(), this.#size()];
    return room.cols === size.cols && room.rows === size.rows;
  }

  /** Brings the daemon, the font and the footer in step with the room and the sessions' size. */
  refresh() {
    const active = this.#panes.get(this.#layout.active);
    setText(byId("note"), active?.terminal.note ?? "");
    const company = active?.terminal.company ?? [];
    setText(byId("company"), company.length ? `also here: ${company.join(", ")}` : "");
    if (!active || !this.#host.mayResize()) return;
    const [room, size] = [this.#room(), this.#size()];
    const share = Math.min(1, room.cols / size.cols, room.rows / size.rows);
    for (const { terminal } of this.#panes.values()) {
      if (this.#sizing) terminal.sendRoom();
      terminal.fontSize = Math.max(SMALLEST_FONT, Math.floor(FONT_SIZE * share * 2) / 2);
    }
    const { width, height } = cellOf(active.element, active.terminal.size);
    const lengths = {
      width: `${width}px`,
      height: `${height}px`,
      cols: `${size.cols}`,
      rows: `${size.rows}`,
    };
    for (const [name, value] of Object.entries(lengths))
      this.#grid.style.setProperty(`--grid-${name}`, value);
    byId("fit").hidden = this.#fits();
  }

  #revealCursor() {
    const [box, active] = [this.#box, this.#panes.get(this.#layout.active)];
    if (!active || box.scrollHeight <= box.clientHeight) return;
    const { height } = cellOf(active.element, active.terminal.size);
    const top = active.element.offsetTop + active.terminal.cursorRow * height;
    box.scrollTop = Math.min(top, Math.max(box.scrollTop, top + height - box.clientHeight));
  }
}

/**
 * The size of a cell in pixels, as xterm.js now draws it.
 * @param {Element} pane
 * @param {{ cols: number, rows: number }} size
 */
function cellOf(pane, { cols, rows }) {
  const { width, height } = /** @type {Element} */ (
    pane.querySelector(".xterm-screen")
  ).getBoundingClientRect();
  return { width: width / cols, height: height / rows };
}
