// What fills the session's view: its live screen, its history, or the list of its commands.

import { byId, complain, inputById, setText } from "../dom.js";
import { CommandList, resultOf } from "./commands.js";
import { History } from "./history.js";
import { copyFromHistory } from "./history-copy.js";
import { Search } from "./search.js";

/** @import { Address } from "../address.js" */
/** @import { Command } from "./commands.js" */
/** @import { LineRange } from "./history.js" */

export class Stage {
  /** @type {"live" | "history" | "commands"} */
  #mode = "live";
  #id = 0;
  #history = new History();
  #search = new Search(this.#history);
  #commands = new CommandList((command) => this.#showOutput(command));
  #wentLive;

  /** @param {() => void} wentLive */
  constructor(wentLive) {
    this.#wentLive = wentLive;
    const toggle = (/** @type {string} */ mode, /** @type {() => void} */ open) => () =>
      this.#mode === mode ? this.goLive() : open();
    byId("look-back").addEventListener(
      "click",
      toggle("history", () => this.search()),
    );
    byId("show-commands").addEventListener(
      "click",
      toggle("commands", () => this.listCommands()),
    );
    byId("all-commands").addEventListener("click", () => this.listCommands());
    byId("go-live").addEventListener("click", () => this.goLive());
    const onWheel = (/** @type {WheelEvent} */ { deltaY }) => {
      const isPlain = !byId("found").textContent && byId("output-of").hidden;
      if (deltaY > 0 && isPlain && this.#history.isAtEnd() && getSelection()?.type !== "Range") this.goLive();
    };
    byId("lines").addEventListener("wheel", onWheel, { passive: true });
    document.addEventListener("copy", (event) => this.copySelection(event));
  }

  get isLive() {
    return this.#mode === "live";
  }

  /** @param {number} id The session that shows from now on. */
  open(id) {
    this.#id = id;
    this.#enter("live");
  }

  goLive() {
    this.#enter("live");
    this.#wentLive();
  }

  /** Takes note that the session has printed something, or changed its state. */
  noteActivity() {
    if (this.#mode === "history") this.#history.noteOutput();
    this.#commands.refresh();
  }

  /** @param {number} [pixels] How far to scroll up, or if negative down. */
  scrollBack(pixels = 0) {
    if (this.#mode === "history") {
      byId("lines").scrollBy(0, -pixels);
    } else {
      this.#enter("history");
      this.#history.showEnd(pixels).catch(complain);
    }
    byId("lines").focus();
  }

  search() {
    this.scrollBack();
    inputById("pattern").focus();
    inputById("pattern").select();
  }

  /** @param {Address} address */
  showLine({ line, find = "", regex }) {
    this.#enter("history");
    byId("lines").focus();
    this.#search.showMatch(Number(line), find, regex !== undefined).catch(complain);
  }

  listCommands() {
    this.#enter("commands");
    this.#commands.open(this.#id);
    byId("commands").focus();
  }

  /** @param {ClipboardEvent} [event] */
  copySelection(event) {
    if (this.#mode === "history") copyFromHistory(this.#history, event);
  }

  /**
   * What a key does in the history or the list of commands, where it does not go to the program.
   * @param {KeyboardEvent} event
   * @returns {(() => unknown) | "native" | undefined}
   */
  interpret({ key, ctrlKey, metaKey, target }) {
    if (this.#mode === "live") return undefined;
    if (key === "Escape") return () => this.goLive();
    if (/** @type {Element} */ (target).matches("input, textarea")) return "native";
    if (this.#mode === "history") {
      if (key === "Home") return () => this.#history.showLine(this.#history.bounds.first).catch(complain);
      if (key === "End") return () => this.#history.showEnd().catch(complain);
      if (key === "a" && (ctrlKey || metaKey)) return () => getSelection()?.selectAllChildren(byId("lines"));
      if (key === "f" && (ctrlKey || metaKey)) return () => this.search();
    }
    const copies = key === "c" && ctrlKey && getSelection()?.type === "Range";
    return copies || /^(Arrow|Page|Tab|Home|End)/.test(key) ? "native" : undefined;
  }

  /** @param {Command} command */
  #showOutput(command) {
    const { label, tone } = resultOf(command);
    this.#enter("history", { first: command.from, next: command.next ?? Infinity });
    byId("output-of").hidden = false;
    byId("output-of").dataset.tone = tone;
    setText(byId("output-of").querySelector(".command"), command.command ?? `Command ${command.number}`);
    const isEmpty = command.from === command.next;
    setText(byId("output-of").querySelector(".state"), isEmpty ? `${label} · no output` : label);
    byId("lines").focus();
    this.#history.showLine(command.from).catch(complain);
  }

  /**
   * @param {"live" | "history" | "commands"} mode
   * @param {LineRange} [limit] The only lines of the history to show.
   */
  #enter(mode, limit) {
    this.#mode = mode;
    byId("history").hidden = mode !== "history";
    byId("commands").hidden = mode !== "commands";
    byId("output-of").hidden = true;
    const field = inputById("pattern");
    field.placeholder = field.ariaLabel = limit ? "Search this output" : "Search all history";
    byId("look-back").ariaPressed = String(mode === "history");
    byId("show-commands").ariaPressed = String(mode === "commands");
    byId("session").dataset.mode = mode;
    this.#history.reset(this.#id, limit);
    this.#search.reset();
    this.#commands.close();
  }
}
