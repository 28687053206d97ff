// The list of a shell's commands, newest first, each with its status and duration.

import { arrange, byId, keepingFocus, make, messageOf, setText } from "../dom.js";
import { get } from "../link/api.js";
import { ago } from "../status.js";

/** @import { Tone } from "../status.js" */

/**
 * @typedef {object} Command
 * @property {number} number
 * @property {string | null} command
 * @property {number | null} exit_code
 * @property {boolean} failed
 * @property {string} started_at
 * @property {number} duration_ms
 * @property {number} from The first line of its output.
 * @property {number | null} next The line after its output, once it has ended.
 */

const BATCH = 100;
const REFRESH_PAUSE = 1000;

/**
 * @param {Command} command
 * @returns {{ label: string, tone: Tone }}
 */
export function resultOf({ exit_code, next, failed, duration_ms }) {
  const status = next === null ? "running" : exit_code === null ? "ended" : `exit ${exit_code}`;
  const tone = next === null ? "busy" : failed ? "bad" : exit_code === 0 ? "good" : "calm";
  return { label: `${status} · ${duration(duration_ms)}`, tone };
}

/** @param {number} milliseconds */
function duration(milliseconds) {
  const seconds = Math.floor(milliseconds / 1000);
  if (seconds < 1) return `${milliseconds} ms`;
  if (seconds < 60) return `${(milliseconds / 1000).toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export class CommandList {
  /** @type {Map<number, HTMLButtonElement>} */
  #buttons = new Map();
  /** @type {number | undefined} The session whose commands show. */
  #id;
  #count = BATCH;
  /** Counts the loads, so that a late answer to an earlier one is dropped. */
  #turn = 0;
  #timer = 0;
  #chosen;

  /** @param {(command: Command) => void} chosen */
  constructor(chosen) {
    this.#chosen = chosen;
    byId("older-commands").addEventListener("click", () => {
      this.#count += BATCH;
      this.#load();
    });
  }

  /** @param {number} id */
  open(id) {
    this.#id = id;
    this.#count = BATCH;
    this.#load();
  }

  close() {
    this.#id = undefined;
    this.#turn += 1;
    this.#draw([]);
    setText(byId("commands-note"), "");
  }

  /** Loads the list again soon, since the session has changed. */
  refresh() {
    if (this.#id === undefined) return;
    this.#timer ||= setTimeout(() => {
      this.#timer = 0;
      this.#load();
    }, REFRESH_PAUSE);
  }

  async #load() {
    if (this.#id === undefined) return;
    const turn = ++this.#turn;
    try {
      /** @type {Command[]} */
      const commands = await get(`log?session=@${this.#id}&tail=${this.#count}`);
      if (turn !== this.#turn) return;
      this.#draw(commands.reverse());
      setText(byId("commands-note"), commands.length ? "" : "No command has run in this session's shell.");
      // A running command's duration goes up.
      if (commands[0]?.next === null) this.refresh();
    } catch (error) {
      if (turn === this.#turn) setText(byId("commands-note"), messageOf(error));
    }
  }

  /** @param {Command[]} commands */
  #draw(commands) {
    const old = this.#buttons;
    this.#buttons = new Map(commands.map((one) => [one.number, this.#update(one, old.get(one.number))]));
    keepingFocus(() => arrange(byId("command-list"), [...this.#buttons.values()]));
    byId("older-commands").hidden = commands.length < this.#count;
  }

  /** @param {Command} command */
  #update(command, button = makeButton()) {
    const { label, tone } = resultOf(command);
    const texts = [`${command.number}`, command.command ?? "(text unknown)", label, ago(command.started_at)];
    for (const [index, text] of texts.entries()) setText(button.children[index], text);
    button.dataset.tone = tone;
    button.onclick = () => this.#chosen(command);
    return button;
  }
}

function makeButton() {
  const parts = ["number", "command", "state", "when"].map((className) => make("span", { className }));
  return make("button", { type: "button" }, ...parts);
}
