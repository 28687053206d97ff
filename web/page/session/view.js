// The open session: its heading and actions, and the panes of its window.

import { arrangePanes, kill, remove, rename, restart, setOption, startedHere } from "../actions.js";
import { byId, complain, setText, toast } from "../dom.js";
import { isFinished, purposeOf, statusOf } from "../status.js";
import { listenForGestures } from "./gestures.js";
import { Keypad } from "./keypad.js";
import { Panes } from "./panes.js";
import { PlainScreen } from "./plain-screen.js";
import { renderTabs } from "./sidebar.js";
import { Stage } from "./stage.js";

/** @import { Board } from "../link/board.js" */
/** @import { Session } from "../status.js" */
/** @import { Layout } from "./panes.js" */
/** @import { TerminalMaker } from "./xterm.js" */

/**
 * @typedef {object} ViewOwner
 * @property {(session: number) => void} select Called when another pane gets the keyboard.
 * @property {(message: string) => void} detached
 */

/** A phone, upright or sideways. It shows one pane at a time. The style sheets have the same limits. */
export const smallScreen = matchMedia("(width < 720px), (height < 480px)");
const touchScreen = matchMedia("(pointer: coarse)");

export class SessionView {
  /** @type {Session | undefined} The session that the heading names, and that gets all input. */
  session;
  stage = new Stage(() => {
    this.#panes?.refresh();
    this.focus();
  });
  /** @type {Panes | undefined} */
  #panes;
  /** @type {PlainScreen | undefined} What shows in place of the panes, without xterm.js. */
  #plain;
  /** Names the window or the lone session that is on show. */
  #shown = "";
  /** @type {number | undefined} The session's workspace, whose tabs stay when its pane closes. */
  #workspace;
  #keypad = new Keypad(() => {
    this.stage.goLive();
    this.#panes?.fit();
  });
  #board;
  #makeTerminal;
  #owner;

  /**
   * @param {Board} board
   * @param {TerminalMaker | undefined} makeTerminal
   * @param {ViewOwner} owner
   */
  constructor(board, makeTerminal, owner) {
    this.#board = board;
    this.#makeTerminal = makeTerminal;
    this.#owner = owner;
    document.body.dataset.terminal = makeTerminal ? "full" : "plain";
    byId("no-terminal").hidden = Boolean(makeTerminal);
    const mute = (/** @type {Session} */ { id, muted }) => setOption(id, { mute: !muted });
    for (const [id, action] of Object.entries({ rename, restart, kill, remove, mute })) {
      byId(id).addEventListener("click", () => this.session && action(this.session));
    }
    for (const button of byId("arrange").children) {
      button.addEventListener(
        "click",
        () => this.session && arrangePanes(this.session, button.id).catch(complain),
      );
    }
    byId("fit").addEventListener("click", () => this.#panes?.fit());
    listenForGestures({
      takesWheel: () => Boolean(this.#panes?.takesWheel()),
      scrollBack: (pixels) => this.stage.scrollBack(pixels),
    });
  }

  /** @param {Session | undefined} session */
  show(session) {
    const before = this.session;
    this.session = session;
    byId("session").hidden = !session;
    this.#keypad.serve(session);
    const isOther = session?.id !== before?.id;
    if (isOther) this.stage.open(session?.id ?? 0);
    else if (session !== before) this.stage.noteActivity();
    const window = session && this.#board.windowOf(session.id);
    if (isOther || window) this.#workspace = window?.workspace;
    if (!session) return this.#close();

    const layout = this.#layoutOf(session);
    this.#describe(session);
    renderTabs(this.#board, session, { workspace: this.#workspace, together: layout.panes.length > 1 });
    const shown = layout.size ? `window ${window?.id}` : `session ${session.id}`;
    const isReplaced = shown !== this.#shown;
    if (isReplaced) this.#open(session, shown);
    this.#panes?.show(layout);
    if (isOther || isReplaced) this.focus();
  }

  /** Gives the session the keyboard, but not on a touch screen: its keyboard would cover half of the page. */
  focus() {
    if (!touchScreen.matches && this.stage.isLive && !document.querySelector("dialog[open]"))
      this.#focusInput();
  }

  /**
   * Hands the session a key that was pressed while something else had the focus.
   * @param {KeyboardEvent} event
   */
  takeKey(event) {
    if (!this.session) {
      event.preventDefault();
      return toast("No session is open: what you typed was not sent.");
    }
    this.stage.goLive();
    this.#focusInput();
    // A character follows the focus by itself. xterm.js reads all other keys from this event.
    if (!document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
  }

  copySelection() {
    if (this.stage.isLive) this.#panes?.copySelection();
    else this.stage.copySelection();
  }

  #focusInput() {
    (this.#panes ?? this.#keypad).focus();
  }

  /**
   * @param {Session} session
   * @returns {Layout}
   */
  #layoutOf({ id }) {
    const window = this.#makeTerminal && !smallScreen.matches ? this.#board.windowOf(id) : undefined;
    const visible = window?.panes.filter((pane) => !window.zoomed || pane.id === window.active) ?? [];
    if (!visible.some((pane) => pane.session === id)) return { panes: [{ id }], active: id };
    return {
      panes: visible.map(({ session, rect }) => ({ id: session, rect })),
      size: window?.size,
      active: id,
    };
  }

  #close() {
    this.#panes?.dispose();
    this.#plain?.dispose();
    this.#panes = this.#plain = undefined;
    this.#shown = "";
    byId("fit").hidden = true;
  }

  /**
   * @param {Session} session
   * @param {string} shown
   */
  #open({ id, personal, attached }, shown) {
    this.#close();
    this.#shown = shown;
    const drawn = () => this.stage.noteActivity();
    if (!this.#makeTerminal) {
      this.#plain = new PlainScreen(this.#board, id, drawn);
      return;
    }
    const host = {
      ...this.#owner,
      drawn,
      modify: this.#keypad.modify,
      refusal: () => this.#board.problem,
      mayResize: () => this.stage.isLive,
    };
    // Merely looking must not reflow the screen under an agent or another person.
    this.#panes = new Panes(this.#makeTerminal, host, id !== startedHere && (attached > 0 || !personal));
  }

  /** @param {Session} session */
  #describe(session) {
    const { label, tone } = statusOf(session);
    const purpose = session.description || (!session.shell && purposeOf(session));
    const window = this.#board.windowOf(session.id);
    const synchronized = window?.synchronized && "typing goes to all panes";
    setText(byId("name"), session.name);
    setText(byId("state"), label);
    byId("state").dataset.tone = tone;
    setText(byId("about"), [synchronized, purpose, session.cwd].filter(Boolean).join(" · "));
    setText(byId("size"), `${session.cols}×${session.rows}`);
    byId("kill").hidden = byId("keypad").hidden = isFinished(session);
    byId("remove").hidden = !isFinished(session);
    byId("arrange").hidden = !session.run;
    byId("zoom").hidden = !window || window.panes.length < 2;
    byId("zoom").ariaPressed = String(window?.zoomed);
    byId("mute").hidden = !session.run;
    byId("mute").ariaPressed = String(session.muted);
    byId("show-commands").hidden = !session.run || !session.shell;
  }
}
