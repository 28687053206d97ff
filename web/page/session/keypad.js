// The keys that a phone lacks, and a field to type in. Without xterm.js, they are the only input.

import { Composer } from "../composer.js";
import { byId, complain, make } from "../dom.js";
import { change, runPath } from "../link/api.js";

/** @import { Input } from "../composer.js" */
/** @import { Session } from "../status.js" */

/** Each button's label, and the name of its key. */
const KEYS = {
  Esc: "Esc",
  Tab: "Tab",
  "^C": "C-c",
  "⌫": "Backspace",
  "⏎": "Enter",
  "↑": "Up",
  "↓": "Down",
  "←": "Left",
  "→": "Right",
  PgUp: "PageUp",
  PgDn: "PageDown",
  "^D": "C-d",
};

export class Keypad {
  /** @type {Session | undefined} The session that gets the input. */
  #session;
  /** @type {Map<number, string>} The drafts of the other sessions. */
  #drafts = new Map();
  #ctrl = make("button", { type: "button", ariaPressed: "false" }, "Ctrl");
  #composer = new Composer("Type a line", (input, key) => this.#write(input, key));
  /** @type {Promise<unknown> | undefined} The last write, while it is under way. The next one waits for it. */
  #pending;
  #typed;

  /** @param {() => void} typed Called before each write. */
  constructor(typed) {
    this.#typed = typed;
    const buttons = Object.entries(KEYS).map(([label, key]) =>
      make("button", { type: "button", ariaLabel: key, onclick: () => this.#press(key) }, label),
    );
    byId("keys").append(this.#ctrl, ...buttons);
    byId("keypad").append(this.#composer.element);
    this.#ctrl.addEventListener("click", () => {
      this.#ctrl.ariaPressed = String(this.#ctrl.ariaPressed !== "true");
    });
    this.#composer.element.addEventListener("beforeinput", (event) => {
      if (event.data?.length !== 1 || this.#ctrl.ariaPressed !== "true") return;
      event.preventDefault();
      this.#press(event.data.toLowerCase());
    });
  }

  /** @param {Session | undefined} session */
  serve(session) {
    if (session?.id !== this.#session?.id) {
      const { draft } = this.#composer;
      if (this.#session && draft) this.#drafts.set(this.#session.id, draft);
      this.#composer.reset(this.#drafts.get(session?.id ?? -1));
      this.#drafts.delete(session?.id ?? -1);
      this.#takeCtrl();
    }
    this.#session = session;
    this.#composer.setSecret(Boolean(session?.password));
  }

  focus() {
    this.#composer.focus();
  }

  /**
   * A key from the terminal, as it is with this keypad's Ctrl.
   * @param {string} typed
   */
  modify = (typed) =>
    /^[a-z@[-_ ]$/i.test(typed) && this.#takeCtrl() ? String.fromCharCode(typed.charCodeAt(0) & 31) : typed;

  #takeCtrl() {
    const held = this.#ctrl.ariaPressed === "true";
    this.#ctrl.ariaPressed = "false";
    return held;
  }

  /** @param {string} key */
  #press(key) {
    const keys = [this.#takeCtrl() && !key.startsWith("C-") ? `C-${key}` : key];
    // Tab is to complete the draft, so that goes first. Any other key leaves it in its field.
    if (keys[0] === "Tab" && !this.#composer.isEmpty) this.#composer.submit({ keys });
    else this.#write({ keys }).catch(complain);
  }

  /**
   * @param {Input} input
   * @param {string} [key]
   */
  async #write(input, key) {
    if (!this.#session) return;
    this.#typed();
    const path = runPath(this.#session, "write");
    const write = change(path, { ...input, timeout: 0 }, { key, after: this.#pending });
    this.#pending = write;
    await write.finally(() => {
      if (this.#pending === write) this.#pending = undefined;
    });
  }
}
