// The full terminal: xterm.js on a session's WebSocket.

import { Channel, sessionPath } from "./api.js";
import { byId, setText, toast } from "./dom.js";
import { linkTo } from "./status.js";
import { themeColor } from "./theme.js";
import { terminalTheme } from "./xterm.js";

/** @import { Terminal } from "@xterm/xterm" */

const FONT_SIZE = 13;
/** A screen that is too big for the window shrinks to this at most, and then scrolls. */
const SMALLEST_FONT = 10;
/** Well under the server's limit on a message. */
const CHUNK = 1 << 20;
const [PASTE_START, PASTE_END] = ["\x1b[200~", "\x1b[201~"];

export class FullTerminal {
  /** Whether a full-screen program shows, which has no history to scroll to. */
  alternate = false;
  #box = byId("screen");
  #xterm;
  #channel;
  /** Whether the session keeps its size when the socket next opens. */
  #keepSize;
  /** Whether the session's size is meant to follow this window. */
  #sizing;
  #cell = { width: 8, height: 17 };
  /** The keyboard protocols that the program asked for. xterm.js knows neither. */
  #keys = { kitty: 0, modifyOther: 0 };
  #resizes = new ResizeObserver(() => this.#roomChanged());
  #life = new AbortController();

  /**
   * @param {Terminal} xterm
   * @param {object} options
   * @param {number} options.id
   * @param {boolean} options.keepSize Whether the session keeps its size until this person types.
   * @param {(typed: string) => string} options.modify Applies the keypad's Ctrl.
   */
  constructor(xterm, { id, keepSize, modify }) {
    this.#xterm = xterm;
    this.#keepSize = keepSize;
    this.#sizing = !keepSize;
    xterm.options.fontSize = FONT_SIZE;
    xterm.open(this.#box);
    this.#measure();
    xterm.onData((data) => this.#send(modify(data)));
    xterm.onBinary((data) => this.#channel.send(Uint8Array.from(data, (byte) => byte.charCodeAt(0))));
    xterm.onCursorMove(() => this.#revealCursor());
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
    addEventListener("themechange", () => this.#recolor(), { signal: this.#life.signal });
    this.#channel = new Channel({
      path: () => {
        const { cols, rows } = this.#room();
        return sessionPath(id, `attach?ack=true&cols=${cols}&rows=${rows}&keep_size=${this.#keepSize}`);
      },
      opened: () => this.#opened(),
      received: (message) => (message instanceof Uint8Array ? this.#draw(message) : this.#hear(message)),
      closed: () => setText(byId("note"), "Reconnecting…"),
    });
    this.#channel.start();
    this.#resizes.observe(byId("stage"));
  }

  focus() {
    this.#xterm.focus();
  }

  takesWheel() {
    return this.alternate || this.#xterm.modes.mouseTrackingMode !== "none";
  }

  /** Gives the session this window's size. */
  fit() {
    this.#keepSize = false;
    this.#sizing = true;
    this.#channel.start();
  }

  dispose() {
    this.#life.abort();
    this.#resizes.disconnect();
    this.#channel.stop();
    this.#xterm.dispose();
  }

  #opened() {
    // Each socket starts from a terminal with the default modes.
    this.#xterm.write("\x1b[!p\x1b[?1000l\x1b[?1006l\x1b[0 q\x1b[=0u\x1b[>4;0m");
    this.#keepSize = true;
    this.#recolor();
    this.#roomChanged();
    setText(byId("note"), "");
  }

  /** @param {Uint8Array} frame */
  #draw(frame) {
    // A hidden tab gets no animation frames, and so costs nothing.
    this.#xterm.write(frame, () => requestAnimationFrame(() => this.#channel.send({ type: "ack" })));
  }

  /** @param {any} message */
  #hear(message) {
    switch (message.type) {
      case "screen":
        this.alternate = message.alternate;
        this.#xterm.options.disableStdin = message.finished || document.body.dataset.access === "read-only";
        // After the frames that are still queued, which were made for the old size.
        return this.#xterm.write("\x1b[m", () => {
          this.#xterm.resize(message.cols, message.rows);
          this.#scale();
        });
      case "company":
        return setText(byId("company"), message.names.length ? `also here: ${message.names.join(", ")}` : "");
      case "notification":
        return toast([message.title, message.body].filter(Boolean).join(": "));
      case "copy":
        return copy(message.text, "The program copied text to the clipboard.");
      case "refused":
        return toast(message.message);
      case "switch":
        return location.assign(linkTo(`@${message.id}`));
      case "detached":
        toast(message.message);
        this.#channel.stop();
        return location.assign("#");
    }
  }

  /** @param {string} data */
  #send(data) {
    // Focus and the pointer's mere motion are not typing, and must not take the size from someone else.
    if (["\x1b[I", "\x1b[O"].includes(data) || data.startsWith("\x1b[<35;")) {
      this.#channel.send({ type: "report", text: data });
      return;
    }
    if (!this.#sizing) {
      this.#sizing = true;
      this.#roomChanged();
    }
    // Pasted text must not be able to end its own brackets.
    const pasted = data.startsWith(PASTE_START) && data.slice(PASTE_START.length, -PASTE_END.length);
    const bytes = new TextEncoder().encode(
      pasted ? PASTE_START + pasted.replaceAll("\x1b", "") + PASTE_END : data,
    );
    for (let start = 0; start < bytes.length; start += CHUNK) {
      if (!this.#channel.send(bytes.subarray(start, start + CHUNK)))
        toast("Not connected: the input was not sent.");
    }
  }

  /** @param {KeyboardEvent} event */
  #leavesToXterm(event) {
    if (event.type !== "keydown" || event.isComposing) return true;
    const { key, shiftKey, altKey, ctrlKey } = event;
    const modifiers = 1 + Number(shiftKey) + 2 * Number(altKey) + 4 * Number(ctrlKey);
    if (ctrlKey && key.toLowerCase() === "c" && (shiftKey || this.#xterm.hasSelection())) {
      if (this.#xterm.hasSelection()) copy(this.#xterm.getSelection(), "Copied.");
      this.#xterm.clearSelection();
    } else if (key === "Enter" && modifiers > 1 && (this.#keys.kitty || this.#keys.modifyOther)) {
      this.#xterm.input(this.#keys.kitty ? `\x1b[13;${modifiers}u` : `\x1b[27;${modifiers};13~`);
    } else {
      return true;
    }
    event.preventDefault();
    return false;
  }

  #recolor() {
    this.#xterm.options.theme = terminalTheme();
    this.#channel.send({
      type: "colors",
      foreground: themeColor("foreground"),
      background: themeColor("background"),
    });
  }

  /** The size of what xterm.js draws. */
  #extent() {
    return /** @type {Element} */ (this.#box.querySelector(".xterm-screen")).getBoundingClientRect();
  }

  #measure() {
    const { width, height } = this.#extent();
    if (width && height) this.#cell = { width: width / this.#xterm.cols, height: height / this.#xterm.rows };
  }

  /** How many cells of the usual size the window holds, within a session's limits. */
  #room() {
    const fit = (/** @type {number} */ cells, /** @type {number} */ most) =>
      Math.max(2, Math.min(Math.floor(cells), most));
    return {
      cols: fit((this.#box.offsetWidth - 2) / this.#cell.width, 1000),
      rows: fit((this.#box.offsetHeight - 1) / this.#cell.height, 500),
    };
  }

  #roomChanged() {
    if (this.#sizing) this.#channel.send({ type: "resize", ...this.#room() });
    this.#scale();
  }

  #scale() {
    const { cols, rows, options } = this.#xterm;
    const room = this.#room();
    const share = Math.min(1, room.cols / cols, room.rows / rows);
    options.fontSize = Math.max(SMALLEST_FONT, Math.floor(FONT_SIZE * share * 2) / 2);
    byId("fit").hidden = options.disableStdin || (room.cols === cols && room.rows === rows);
    this.#revealCursor();
  }

  #revealCursor() {
    const box = this.#box;
    if (box.scrollHeight <= box.clientHeight) return;
    const height = this.#extent().height / this.#xterm.rows;
    const top = this.#xterm.buffer.active.cursorY * height;
    box.scrollTop = Math.min(top, Math.max(box.scrollTop, top + height - box.clientHeight));
  }
}

/**
 * @param {string} text
 * @param {string} done
 */
function copy(text, done) {
  const copying = navigator.clipboard?.writeText(text) ?? Promise.reject();
  copying.then(
    () => toast(done),
    () => toast("The browser did not allow a copy to the clipboard."),
  );
}
