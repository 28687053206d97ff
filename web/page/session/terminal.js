// One pane with the full terminal: xterm.js on a session's WebSocket.

import { goTo, linkTo } from "../address.js";
import { copy } from "../clipboard.js";
import { sentence, toast } from "../dom.js";
import { sessionPath } from "../link/api.js";
import { Channel } from "../link/channel.js";
import { themeColor } from "../theme.js";
import { InputQueue } from "./input-queue.js";
import { ScreenSelection } from "./selection.js";
import { terminalTheme } from "./xterm.js";

/** @import { Terminal } from "@xterm/xterm" */

/**
 * @typedef {object} TerminalHost What a pane needs of the view around it.
 * @property {() => { cols: number, rows: number }} room The size that this page would give the session.
 * @property {(typed: string) => string} modify Applies the keypad's Ctrl.
 * @property {() => string} refusal Why no input can be sent now, if so.
 * @property {() => void} typed
 * @property {() => void} changed Called when the size or the status changes.
 * @property {() => void} drawn Called after each frame.
 * @property {(message: string) => void} detached
 */

const [PASTE_START, PASTE_END] = ["\x1b[200~", "\x1b[201~"];
/** The alternate screen, where xterm.js does not reflow: the daemon does that. Then the default modes. */
const RESET = "\x1b[?1049h\x1b[!p\x1b[?1000l\x1b[?1006l\x1b[0 q\x1b[=0u\x1b[>4;0m";

export class TerminalPane {
  /** What is wrong with the link or the last input. */
  note = "";
  /** @type {string[]} Who else is attached, or lately wrote. */
  company = [];
  /** Whether a full-screen program shows, which has no history to scroll to. */
  #alternate = false;
  /** The keyboard protocols that the program asked for. xterm.js knows neither. */
  #keys = { kitty: 0, modifyOther: 0 };
  /** Frames and resizes are applied one at a time, in the order in which they came. */
  #drawing = Promise.resolve();
  /** The room that this socket last told the daemon of. */
  #sentRoom = "";
  #listeners = new AbortController();
  /** Whether the session keeps its size when the socket next opens. */
  #keepSize;
  #xterm;
  #host;
  #channel;
  #input;
  #selection;

  /**
   * @param {Terminal} xterm An open terminal.
   * @param {TerminalHost} host
   * @param {{ id: number, keepSize: boolean, wholeWindow: boolean }} options With `wholeWindow`, the
   * host's room is for all the panes of the session's window.
   */
  constructor(xterm, host, { id, keepSize, wholeWindow }) {
    this.#xterm = xterm;
    this.#host = host;
    this.#keepSize = keepSize;
    this.#selection = new ScreenSelection(xterm);
    this.#channel = new Channel({
      path: () => {
        const { cols, rows } = host.room();
        const size = `cols=${cols}&rows=${rows}&keep_size=${this.#keepSize}&whole_window=${wholeWindow}`;
        return sessionPath(id, `attach?ack=true&hidden=${document.hidden}&${size}`);
      },
      opened: () => this.#opened(),
      received: (message) => (message instanceof Uint8Array ? this.#draw(message) : this.#hear(message)),
      closed: () => this.#closed(),
    });
    this.#input = new InputQueue(this.#channel);
    this.#listen();
    this.#channel.start();
  }

  get size() {
    return { cols: this.#xterm.cols, rows: this.#xterm.rows };
  }

  get cursorRow() {
    return this.#xterm.buffer.active.cursorY;
  }

  /** @param {number} pixels */
  set fontSize(pixels) {
    this.#xterm.options.fontSize = pixels;
  }

  focus() {
    this.#xterm.focus();
  }

  takesWheel() {
    return this.#alternate || this.#xterm.modes.mouseTrackingMode !== "none";
  }

  /** Tells the daemon of the host's room. The session takes that size if this viewer typed last. */
  sendRoom() {
    const { cols, rows } = this.#host.room();
    if (!this.#channel.isOpen || this.#sentRoom === `${cols}x${rows}`) return;
    this.#sentRoom = `${cols}x${rows}`;
    this.#channel.send({ type: "resize", cols, rows });
  }

  /** Gives the session the host's room now. */
  fit() {
    // A closed socket drops the message, so the next one takes the size as it opens.
    this.#keepSize = this.#channel.isOpen;
    this.#channel.send({ type: "fit", ...this.#host.room() });
  }

  copySelection() {
    if (this.#selection.text) copy(this.#selection.text);
    this.#selection.clear();
  }

  dispose() {
    if (this.#input.isBacklogged) toast("You left the session before all of your input was sent.");
    this.#listeners.abort();
    this.#channel.stop();
    this.#xterm.dispose();
  }

  #listen() {
    const xterm = this.#xterm;
    xterm.onData((data) => this.#type(this.#host.modify(data)));
    xterm.onBinary((data) => this.#input.push(Uint8Array.from(data, (byte) => byte.charCodeAt(0))));
    xterm.attachCustomKeyEventHandler((event) => this.#leavesToXterm(event));
    // xterm.js turns the wheel into arrow keys, which suits only a full-screen program.
    xterm.attachCustomWheelEventHandler(() => this.takesWheel());
    xterm.parser.registerCsiHandler({ prefix: "=", final: "u" }, ([flags]) => {
      this.#keys.kitty = Number(flags);
      return true;
    });
    xterm.parser.registerCsiHandler({ prefix: ">", final: "m" }, ([, level]) => {
      this.#keys.modifyOther = Number(level);
      return true;
    });
    addEventListener("themechange", () => this.#recolor(), this.#listeners);
    addEventListener("visibilitychange", () => this.#sendVisibility(), this.#listeners);
  }

  #opened() {
    this.#inTurn(() => this.#write(RESET));
    this.#keepSize = true;
    this.#sentRoom = "";
    this.#recolor();
    this.#sendVisibility();
    this.#input.flush();
    if (this.note === "Reconnecting…") this.note = "";
    this.#host.changed();
  }

  #closed() {
    if (this.#input.abandon()) {
      this.note = "The connection broke: what you typed last may not have arrived.";
      toast(this.note);
    }
    this.note ||= "Reconnecting…";
    this.#host.changed();
  }

  /** @param {() => unknown} step */
  #inTurn(step) {
    this.#drawing = this.#drawing.then(async () => {
      if (!this.#listeners.signal.aborted) await step();
    });
  }

  /** @type {(data: string | Uint8Array) => Promise<void>} */
  #write = (data) => new Promise((written) => this.#xterm.write(data, written));

  /** @param {Uint8Array} frame */
  #draw(frame) {
    this.#inTurn(async () => {
      await this.#selection.across(() => this.#write(frame));
      this.#host.drawn();
      // A hidden tab gets no animation frames, and so costs nothing.
      requestAnimationFrame(() => this.#channel.send({ type: "ack" }));
    });
  }

  /** @param {any} message */
  #hear(message) {
    switch (message.type) {
      case "screen":
        return this.#inTurn(() => {
          this.#alternate = message.alternate;
          this.#xterm.resize(message.cols, message.rows);
          this.#host.changed();
        });
      case "received":
        return this.#input.confirm(message.bytes);
      case "company":
        this.company = message.names;
        return this.#host.changed();
      case "notification":
        return toast([message.title, message.body].filter(Boolean).join(": "));
      case "copy":
        return copy(message.text, "The program copied text to the clipboard.");
      case "refused":
        return toast(sentence(message.message));
      case "switch":
        return goTo(linkTo(`@${message.id}`));
      case "detached":
        return this.#host.detached(message.message);
    }
  }

  /** @param {string} data */
  #type(data) {
    // Focus and the pointer's mere motion are not typing, and must not take the size from someone else.
    if (["\x1b[I", "\x1b[O"].includes(data) || data.startsWith("\x1b[<35;")) {
      return this.#channel.send({ type: "report", text: data });
    }
    if (this.#host.refusal()) return toast(`Not sent. ${this.#host.refusal()}`);
    if (this.#channel.isOpen) this.note = "";
    this.#selection.clear();
    this.#host.typed();
    // Pasted text must not be able to end its own brackets.
    const pasted = data.startsWith(PASTE_START) && data.slice(PASTE_START.length, -PASTE_END.length);
    const text = pasted ? PASTE_START + pasted.replaceAll("\x1b", "") + PASTE_END : data;
    this.#input.push(new TextEncoder().encode(text));
  }

  /** @param {KeyboardEvent} event */
  #leavesToXterm(event) {
    if (event.type !== "keydown" || event.isComposing) return true;
    const { key, shiftKey, altKey, ctrlKey } = event;
    const modifiers = 1 + Number(shiftKey) + 2 * Number(altKey) + 4 * Number(ctrlKey);
    if (ctrlKey && key === "c" && this.#xterm.hasSelection()) {
      this.copySelection();
    } else if (key === "Enter" && modifiers > 1 && (this.#keys.kitty || this.#keys.modifyOther)) {
      this.#xterm.input(this.#keys.kitty ? `\x1b[13;${modifiers}u` : `\x1b[27;${modifiers};13~`);
    } else {
      return true;
    }
    event.preventDefault();
    return false;
  }

  #sendVisibility() {
    this.#channel.send({ type: "visible", visible: !document.hidden });
  }

  #recolor() {
    this.#xterm.options.theme = terminalTheme();
    const [foreground, background] = [themeColor("foreground"), themeColor("background")];
    this.#channel.send({ type: "colors", foreground, background });
  }
}
