// The open session: its heading, its actions, and the switch between its screen and its history.

import { kill, remove, rename, restart, startedHere } from "./dialogs.js";
import { byId, complain, inputById, setText } from "./dom.js";
import { History } from "./history.js";
import { Keypad } from "./keypad.js";
import { PlainScreen } from "./plain-screen.js";
import { Search } from "./search.js";
import { isFinished, purposeOf, statusOf } from "./status.js";
import { FullTerminal } from "./terminal.js";

/** @import { Board } from "./board.js" */
/** @import { Session } from "./status.js" */
/** @import { TerminalMaker } from "./xterm.js" */

/** How far a finger pulls the screen down before history opens, in pixels. */
const PULL = 40;

export class SessionView {
  /** @type {Session | undefined} */
  session;
  /** @type {FullTerminal | PlainScreen | undefined} */
  #screen;
  /** @type {(() => void) | undefined} */
  #unwatch;
  #history = new History();
  #search = new Search(this.#history);
  #keypad = new Keypad();
  #board;
  #makeTerminal;

  /**
   * @param {Board} board
   * @param {TerminalMaker | undefined} makeTerminal
   */
  constructor(board, makeTerminal) {
    this.#board = board;
    this.#makeTerminal = makeTerminal;
    document.body.dataset.terminal = makeTerminal ? "full" : "plain";
    byId("no-terminal").hidden = Boolean(makeTerminal);
    for (const [id, action] of Object.entries({ rename, restart, kill, remove })) {
      byId(id).addEventListener("click", async () => {
        if (this.session) await action(this.session);
        this.focus();
      });
    }
    byId("fit").addEventListener("click", () => {
      if (this.#screen instanceof FullTerminal) this.#screen.fit();
      this.focus();
    });
    byId("look-back").addEventListener("click", () =>
      byId("history").hidden ? this.search() : this.#goLive(),
    );
    byId("go-live").addEventListener("click", () => this.#goLive());
    this.#listenForScrolling();
  }

  /** @param {Session | undefined} session */
  show(session) {
    const changed = session?.id !== this.session?.id;
    this.session = session;
    byId("session").hidden = !session;
    if (session) this.#describe(session);
    if (changed) this.#open(session);
  }

  /** A touch screen's keyboard would cover half of what a person came to see. */
  focus() {
    if (!matchMedia("(pointer: coarse)").matches && byId("history").hidden) this.#screen?.focus();
  }

  /** @param {number} [above] How far to scroll up at once, in pixels. */
  scrollBack(above = 0) {
    if (byId("history").hidden) {
      byId("history").hidden = false;
      this.#history.showEnd(above).catch(complain);
    }
    byId("lines").focus();
  }

  search() {
    this.scrollBack();
    inputById("pattern").focus();
    inputById("pattern").select();
  }

  #goLive() {
    byId("history").hidden = true;
    this.#history.reset(this.session?.id ?? 0);
    this.#search.reset();
    this.focus();
  }

  /** @param {Session | undefined} session */
  #open(session) {
    this.#screen?.dispose();
    this.#unwatch?.();
    this.#screen = undefined;
    byId("fit").hidden = true;
    for (const id of ["note", "company"]) setText(byId(id), "");
    if (session && this.#makeTerminal) {
      const { id, personal, attached } = session;
      // Merely looking must not reflow the screen under an agent or another person.
      const keepSize = id !== startedHere && (attached > 0 || !personal);
      this.#screen = new FullTerminal(this.#makeTerminal(), { id, keepSize, modify: this.#keypad.modify });
      // The list follows the directory and the title of the sessions that it previews.
      this.#unwatch = this.#board.watch(id, { draw() {}, pause: 1000 });
    } else if (session) {
      this.#screen = new PlainScreen(this.#board, session.id);
    }
    this.#goLive();
  }

  /** @param {Session} session */
  #describe(session) {
    const { label, tone } = statusOf(session);
    setText(byId("name"), session.name);
    setText(byId("state"), label);
    byId("state").dataset.tone = tone;
    setText(
      byId("about"),
      [session.description || (!session.shell && purposeOf(session)), session.cwd]
        .filter(Boolean)
        .join(" · "),
    );
    setText(byId("size"), `${session.cols}×${session.rows}`);
    byId("kill").hidden = byId("keypad").hidden = isFinished(session);
    byId("remove").hidden = !isFinished(session);
    this.#keypad.serve(session);
  }

  /** Scrolling up from the screen leads into history, and scrolling past its end leads back. */
  #listenForScrolling() {
    const [screen, lines] = [byId("screen"), byId("lines")];
    const leadsUp = () => screen.scrollTop <= 0 && !this.#screen?.takesWheel();
    const passive = { passive: true };
    screen.addEventListener(
      "wheel",
      ({ deltaY, deltaX, ctrlKey }) => {
        // A gesture stays with the element on which it began, also once history covers that.
        if (!byId("history").hidden) lines.scrollBy(0, deltaY);
        else if (-deltaY > Math.abs(deltaX) && !ctrlKey && leadsUp()) this.scrollBack(-deltaY);
      },
      { ...passive, capture: true },
    );
    let touchedAt = 0;
    screen.addEventListener(
      "touchstart",
      ({ touches }) => {
        touchedAt = leadsUp() ? touches[0].clientY : Infinity;
      },
      passive,
    );
    screen.addEventListener(
      "touchmove",
      ({ touches }) => {
        if (touches.length === 1 && touches[0].clientY - touchedAt > PULL) this.scrollBack(PULL);
      },
      passive,
    );
    lines.addEventListener(
      "wheel",
      ({ deltaY }) => {
        if (deltaY > 0 && this.#history.isAtEnd() && !byId("found").textContent) this.#goLive();
      },
      passive,
    );
    byId("history").addEventListener("keydown", (event) => {
      const key = event.target === lines || event.key === "Escape" ? event.key : "";
      if (key === "Escape" || key === "q") this.#goLive();
      else if (key === "Home") this.#history.showLine(this.#history.bounds.first).catch(complain);
      else if (key === "End") this.#history.showEnd().catch(complain);
      else return;
      event.preventDefault();
    });
  }
}
