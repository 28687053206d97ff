// The keys that a phone lacks and a line to type in. Without xterm.js, they are the only input.

import { call, sessionPath } from "./api.js";
import { byId, complain, inputById, make } from "./dom.js";

/** Each button's label, and the name of its key. */
const KEYS = {
  Esc: "Esc",
  Tab: "Tab",
  "^C": "C-c",
  "^D": "C-d",
  "←": "Left",
  "↓": "Down",
  "↑": "Up",
  "→": "Right",
};

export class Keypad {
  /** @type {number | undefined} The session that gets the input. */
  id;
  #ctrl = make("button", { type: "button", ariaPressed: "false" }, "Ctrl");
  #line = inputById("line");
  /** Each write waits for the one before, which it could otherwise overtake. */
  #queue = Promise.resolve();

  constructor() {
    const buttons = Object.entries(KEYS).map(([label, key]) =>
      make("button", { type: "button", ariaLabel: key, onclick: () => this.#press(key) }, label),
    );
    byId("keys").append(this.#ctrl, ...buttons);
    // The focus stays where it is, and with it a phone's keyboard.
    byId("keypad").addEventListener(
      "mousedown",
      (event) => event.target === this.#line || event.preventDefault(),
    );
    this.#ctrl.addEventListener("click", () => {
      this.#ctrl.ariaPressed = String(this.#ctrl.ariaPressed !== "true");
    });
    this.#line.addEventListener("beforeinput", (event) => {
      if (event.data?.length !== 1 || this.#ctrl.ariaPressed !== "true") return;
      event.preventDefault();
      this.#press(event.data.toLowerCase());
    });
    byId("compose").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#write({ enter: true });
    });
  }

  /** @param {{ id: number, password: boolean }} session */
  serve({ id, password }) {
    // What was meant for one session, perhaps a password, must not go to the next.
    if (id !== this.id || (this.#line.type === "password" && !password)) this.#line.value = "";
    this.id = id;
    this.#line.type = password ? "password" : "text";
    this.#line.placeholder = password ? "Type the password" : "Type a line";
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
    this.#write({ keys: [this.#takeCtrl() && !key.startsWith("C-") ? `C-${key}` : key] });
  }

  /**
   * What stands in the line goes first, so that Tab completes it.
   * @param {{ keys?: string[], enter?: boolean }} input
   */
  #write(input) {
    const [id, text] = [this.id, this.#line.value];
    if (id === undefined) return;
    this.#line.value = "";
    const send = () => call("POST", sessionPath(id, "write"), { text, ...input, timeout: 0 });
    this.#queue = this.#queue.then(send).catch((error) => {
      if (id === this.id) this.#line.value ||= text;
      complain(error);
    });
  }
}
