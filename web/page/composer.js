// A field in which input is written and then sent as a whole, so that autocorrect and input methods can
// change it until then. The keypad has one, and so has each question in the inbox.

import { complain, make } from "./dom.js";
import { newKey, Unanswered } from "./link/api.js";

/** @typedef {{ text?: string, keys?: string[], enter?: boolean }} Input The body of a write. */

export class Composer {
  #text = make("textarea", { rows: 1, ariaLabel: "Input" });
  #password = make("input", { type: "password", ariaLabel: "Password", placeholder: "Type the password" });
  #button = make("button", { className: "primary" }, "Send");
  element = make("form", { className: "composer" }, this.#text, this.#password, this.#button);
  /** @type {string | undefined} The idempotency key of a draft that was sent and got no answer. */
  #unansweredKey;
  /** Counts the calls of `reset`, so that a failed draft returns only to the session that it was for. */
  #generation = 0;
  #send;

  /**
   * @param {string} placeholder
   * @param {(input: Input, key: string) => Promise<unknown>} send
   */
  constructor(placeholder, send) {
    this.#send = send;
    this.#text.placeholder = placeholder;
    this.#password.hidden = true;
    for (const field of [this.#text, this.#password]) {
      Object.assign(field, { autocomplete: "off", autocapitalize: "off", spellcheck: false });
      field.enterKeyHint = "send";
    }
    this.element.addEventListener("input", () => {
      this.#unansweredKey = undefined;
      this.#fit();
    });
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit({ enter: true });
    });
    // The focus stays in the field, and with it a phone's keyboard.
    this.#button.addEventListener("mousedown", (event) => event.preventDefault());
    // Phone keyboards name no key, and the Enter that ends a composition breaks no line. So the line
    // break itself is what sends.
    let shifted = false;
    this.#text.addEventListener("keydown", (event) => (shifted = event.shiftKey));
    this.#text.addEventListener("beforeinput", (event) => {
      if (event.inputType !== "insertLineBreak" || shifted) return;
      event.preventDefault();
      this.submit({ enter: true });
    });
    this.#fit();
  }

  get #field() {
    return this.#password.hidden ? this.#text : this.#password;
  }

  /** What is written and not yet sent, unless it is a password. */
  get draft() {
    return this.#text.value;
  }

  get isEmpty() {
    return !this.#field.value;
  }

  focus() {
    this.#field.focus();
  }

  blur() {
    this.#field.blur();
  }

  /** Starts over, for another session. */
  reset(draft = "") {
    this.#generation += 1;
    this.#unansweredKey = undefined;
    this.#password.value = "";
    this.#text.value = draft;
    this.#fit();
  }

  /** @param {boolean} secret Whether the program asks for a password. */
  setSecret(secret) {
    if (secret !== this.#password.hidden) return;
    const hadFocus = this.#field.matches(":focus");
    this.#password.value = "";
    this.#password.hidden = !secret;
    this.#text.hidden = secret;
    this.#fit();
    // The rest of a password whose prompt has gone must not be typed on in the clear.
    if (hadFocus && secret) this.focus();
  }

  /**
   * Sends what is written, and then `ending`. An empty field sends nothing, so a second tap is harmless.
   * @param {Omit<Input, "text">} ending
   */
  async submit(ending) {
    const [field, generation] = [this.#field, this.#generation];
    const [text, key] = [field.value, this.#unansweredKey ?? newKey()];
    if (!text) return;
    field.value = "";
    this.#unansweredKey = undefined;
    this.#fit();
    try {
      await this.#send({ text, ...ending }, key);
    } catch (error) {
      complain(error);
      if (field === this.#password || generation !== this.#generation) return;
      if (error instanceof Unanswered && !field.value) this.#unansweredKey = key;
      field.value = field.value ? `${field.value}\n${text}` : text;
      this.#fit();
    }
  }

  #fit() {
    this.#button.disabled = this.isEmpty;
    this.#text.rows = Math.min(this.#text.value.split("\n").length, 4);
  }
}
