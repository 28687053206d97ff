// A window that slides over a session's whole history, however long that is.

import { call, sessionPath } from "./api.js";
import { byId, complain } from "./dom.js";
import { drawRow } from "./styled.js";

/** @typedef {{ from: number, first: number, next: number, lines: import("./styled.js").Row[] }} Page */

const PAGE = 200;
const MOST_LINES = 1000;

export class History {
  #id = 0;
  #list = byId("lines");
  /** The number of the first line in the list. */
  #from = 1;
  /** The oldest line that there is, and the one after the last. */
  bounds = { first: 1, next: 1 };
  /** Counts the loads, so that a late answer to an earlier one is dropped. */
  #turn = 0;
  #loading = false;
  /** Called when lines were added. */
  drawn = () => {};

  constructor() {
    this.#list.addEventListener("scroll", () => this.#extend().catch(complain));
  }

  /** @param {number} id */
  reset(id) {
    this.#id = id;
    this.#turn += 1;
    this.#loading = false;
    this.#list.replaceChildren();
  }

  /** @param {string} route */
  ask(route) {
    return call("GET", `page/${sessionPath(this.#id, route)}`);
  }

  /** Whether the last line is in sight. */
  isAtEnd() {
    const { scrollTop, clientHeight, scrollHeight } = this.#list;
    return !this.#loading && scrollTop + clientHeight >= scrollHeight - 2 && this.#end() >= this.bounds.next;
  }

  /** @param {number} [above] How far above the end to start, in pixels. */
  async showEnd(above = 0) {
    if (!(await this.#load(`count=${PAGE}`, "replace"))) return;
    this.#list.scrollTop = this.#list.scrollHeight - this.#list.clientHeight - above;
    await this.#extend();
  }

  /** @param {number} line */
  async showLine(line) {
    await this.#load(`from=${Math.max(this.bounds.first, line - PAGE / 2)}&count=${PAGE}`, "replace");
    // Very long lines before it may have filled the page.
    if (!this.#list.children[line - this.#from]) await this.#load(`from=${line}&count=${PAGE}`, "replace");
    this.#list.children[line - this.#from]?.scrollIntoView({ block: "center" });
  }

  #end() {
    return this.#from + this.#list.children.length;
  }

  /** @returns {Promise<void>} */
  async #extend() {
    const { scrollTop, clientHeight, scrollHeight, children } = this.#list;
    if (this.#loading || children.length === 0) return;
    const span = [this.#from, this.#end()];
    if (scrollTop < clientHeight && this.#from > this.bounds.first) {
      const from = Math.max(this.bounds.first, this.#from - PAGE);
      await this.#load(`from=${from}&count=${this.#from - from}`, "before");
    } else if (scrollHeight - scrollTop < 2 * clientHeight && this.#end() < this.bounds.next) {
      await this.#load(`from=${this.#end()}&count=${PAGE}`, "after");
    }
    // A list that was scrolled to its edge meanwhile raises no further event.
    if (this.#from < span[0] || this.#end() > span[1]) await this.#extend();
  }

  /**
   * Returns whether the answer was still wanted.
   * @param {string} query
   * @param {"replace" | "before" | "after"} place
   */
  async #load(query, place) {
    const turn = ++this.#turn;
    this.#loading = true;
    /** @type {Page} */
    const page = await this.ask(`lines?${query}`).finally(() => {
      if (turn === this.#turn) this.#loading = false;
    });
    if (turn !== this.#turn) return false;
    this.bounds = { first: page.first, next: page.next };
    this.#list.style.setProperty("--digits", String(String(page.next).length));
    const rows = page.lines.map((line, index) => {
      const row = drawRow(line, { links: true });
      row.dataset.line = String(page.from + index);
      return row;
    });
    // A page that does not join the list, as when old lines were dropped meanwhile, replaces it.
    if (place === "before" && page.from + rows.length === this.#from) this.#slide(rows, "prepend");
    else if (place === "after" && page.from === this.#end()) this.#slide(rows, "append");
    else this.#list.replaceChildren(...rows);
    this.#from = Number(this.#list.firstElementChild?.getAttribute("data-line") ?? page.from);
    this.drawn();
    return true;
  }

  /**
   * Adds rows at one end and drops some at the other, with no jump.
   * @param {HTMLElement[]} rows
   * @param {"prepend" | "append"} how
   */
  #slide(rows, how) {
    const list = this.#list;
    const anchor = /** @type {HTMLElement} */ (how === "prepend" ? list.firstChild : list.lastChild);
    const offset = list.scrollTop - anchor.offsetTop;
    list[how](...rows);
    while (list.children.length > MOST_LINES)
      (how === "prepend" ? list.lastChild : list.firstChild)?.remove();
    list.scrollTop = anchor.offsetTop + offset;
  }
}
