// A window that slides over a session's whole history, however long that is, and keeps up with its end.

import { arrange, byId, complain } from "../dom.js";
import { get, sessionPath } from "../link/api.js";
import { drawRow } from "../styled.js";

/** @import { Row } from "../styled.js" */

/** @typedef {{ from: number, first: number, next: number, top: number, lines: (Row | null)[] }} HistoryPage A folded line, which its program has printed again, is null. */
/** @typedef {{ first: number, next: number }} LineRange `next` is the line after the last one. */

const PAGE_LINES = 200;
const MAX_LINES = 1000;
/** The least time between two loads that follow new output. */
const REFRESH_PAUSE = 250;
const EVERYTHING = { first: 0, next: Infinity };

export class History {
  #id = 0;
  #list = byId("lines");
  /** @type {Map<number, { element: HTMLElement, source: string }>} The rows in the list, by line. */
  #rows = new Map();
  /** @type {LineRange} The lines that show. */
  #shown = { first: 1, next: 1 };
  /** @type {LineRange} The part of the history that may show, such as one command's output. */
  #limit = EVERYTHING;
  /** @type {LineRange} The lines that exist within that limit. */
  bounds = { first: 1, next: 1 };
  /** The first line that was on the screen at the last load, and so may have changed since. */
  #top = 1;
  /** Whether output has come since the end was loaded. */
  #stale = false;
  #refreshTimer = 0;
  /** Counts the loads, so that a late answer to an earlier one is dropped. */
  #turn = 0;
  #loading = false;
  /** Called when lines were added. */
  drawn = () => {};

  constructor() {
    this.#list.addEventListener("scroll", () => this.#extend().catch(complain));
  }

  /**
   * @param {number} id
   * @param {LineRange} [limit]
   */
  reset(id, limit = EVERYTHING) {
    this.#id = id;
    this.#limit = limit;
    this.#turn += 1;
    this.#loading = false;
    this.#rows.clear();
    this.#list.replaceChildren();
  }

  /** @param {string} route */
  ask(route) {
    return get(`page/${sessionPath(this.#id, route)}`);
  }

  /**
   * The part of these lines that may show.
   * @param {LineRange} lines
   */
  within({ first, next }) {
    return { first: Math.max(first, this.#limit.first), next: Math.min(next, this.#limit.next) };
  }

  /** @param {number} line */
  isLoaded(line) {
    return line >= this.#shown.first && line < this.#shown.next;
  }

  /** @param {number} line */
  rowAt(line) {
    return this.isLoaded(line) ? this.#rows.get(line)?.element : undefined;
  }

  /** Whether the last line is in sight. */
  isAtEnd() {
    const { scrollTop, clientHeight, scrollHeight } = this.#list;
    const isLoaded = this.#rows.size > 0 && this.#shown.next >= this.bounds.next;
    return isLoaded && scrollTop + clientHeight >= scrollHeight - 2;
  }

  /** Takes note that the session has printed something. */
  noteOutput() {
    this.#refreshTimer ||= setTimeout(() => {
      this.#refreshTimer = 0;
      this.#stale = true;
      // A failure here is the link's, of which the page's banner tells.
      this.#extend().catch(() => {});
    }, REFRESH_PAUSE);
  }

  /** @param {number} [above] How far above the end to start, in pixels. */
  async showEnd(above = 0) {
    const { first, next } = this.#limit;
    if (!(await this.#load(next === Infinity ? undefined : Math.max(first, next - PAGE_LINES), "replace")))
      return;
    this.#list.scrollTop = this.#list.scrollHeight - this.#list.clientHeight - above;
    await this.#extend();
  }

  /** @param {number} line */
  async showLine(line) {
    if (!(await this.#load(Math.max(1, this.#limit.first, line - PAGE_LINES / 2), "replace"))) return;
    // Very long lines before it may have filled the page.
    if (!this.isLoaded(line) && line < this.bounds.next) await this.#load(line, "replace");
    this.rowAt(Math.max(line, this.bounds.first))?.scrollIntoView({ block: "center" });
  }

  /**
   * Loads more where the list is scrolled near one of its ends.
   * @returns {Promise<void>}
   */
  async #extend() {
    const { scrollTop, clientHeight, scrollHeight } = this.#list;
    const { first, next } = this.#shown;
    if (this.#loading || this.#rows.size === 0) return;
    if (scrollTop < clientHeight && first > this.bounds.first) {
      const from = Math.max(this.bounds.first, first - PAGE_LINES);
      await this.#load(from, "before", first - from);
    } else if (scrollHeight - scrollTop < 2 * clientHeight && (next < this.bounds.next || this.#stale)) {
      const follows = this.isAtEnd() && this.#limit === EVERYTHING && !this.#isBeingRead();
      const from = Math.max(first, Math.min(next, this.#top));
      const loaded = await this.#load(from, "after", next - from + PAGE_LINES, follows);
      if (loaded && follows && this.#shown.next < this.bounds.next) return this.showEnd();
    } else {
      return;
    }
    // A list that was scrolled to its edge meanwhile raises no further event.
    if (this.#shown.first < first || this.#shown.next > next || this.#stale) await this.#extend();
  }

  /** Whether a selection or a match holds the list in place. */
  #isBeingRead() {
    return getSelection()?.type === "Range" || Boolean(this.#list.querySelector("[aria-current]"));
  }

  /**
   * Returns whether the answer was still wanted.
   * @param {number | undefined} from Without it, the page ends with the last line.
   * @param {"replace" | "before" | "after"} place
   * @param {boolean} [follows] Whether the list is to stay at its end, unless it is scrolled meanwhile.
   */
  async #load(from, place, count = PAGE_LINES, follows = false) {
    const turn = ++this.#turn;
    this.#loading = true;
    if (place !== "before") this.#stale = false;
    /** @type {HistoryPage} */
    const page = await this.ask(`lines?count=${count}${from ? `&from=${from}` : ""}`).finally(() => {
      if (turn === this.#turn) this.#loading = false;
    });
    if (turn !== this.#turn) return false;
    const sticks = follows && this.isAtEnd();
    this.bounds = this.within(page);
    if (place !== "before") this.#top = page.top;
    this.#insert(page, place);
    if (sticks) this.#list.scrollTop = this.#list.scrollHeight;
    this.drawn();
    return true;
  }

  /**
   * Adds a page's rows at one end and drops some at the other, with no jump.
   * @param {HistoryPage} page
   * @param {"replace" | "before" | "after"} place
   */
  #insert(page, place) {
    const [list, old, selected] = [this.#list, this.#shown, this.#selectedRows()];
    const loaded = () => [...this.#rows.keys()].filter((line) => this.isLoaded(line)).sort((a, b) => a - b);
    const anchor = this.rowAt(
      (place === "before" ? loaded()[0] : loaded().findLast((line) => line < page.from)) ?? 0,
    );
    const offset = list.scrollTop - (anchor?.offsetTop ?? 0);
    const first = Math.max(page.from, this.bounds.first);
    const next = Math.max(first, Math.min(page.from + page.lines.length, this.bounds.next));
    for (let line = first; line < next; line++) this.#draw(line, page.lines[line - page.from]);
    // A page that does not join the list, as when old lines were dropped meanwhile, replaces it.
    this.#shown = { first, next };
    if (place === "before" && next === old.first) {
      this.#shown.next = old.next;
      this.#shown.next = loaded()[MAX_LINES] ?? old.next;
    } else if (place === "after" && first <= old.next) {
      this.#shown.first = old.first;
      this.#shown.first = loaded().at(-MAX_LINES) ?? old.first;
    }
    // A selection lasts only while its ends are in the document, so those two rows stay, out of sight.
    for (const [line, { element }] of this.#rows) {
      element.classList.toggle("parked", !this.rowAt(line));
      if (!this.rowAt(line) && !selected.includes(element)) this.#rows.delete(line);
    }
    list.style.setProperty("--digits", String(String(page.next).length));
    arrange(
      list,
      [...this.#rows].sort(([a], [b]) => a - b).map(([, { element }]) => element),
    );
    if (anchor?.isConnected && place !== "replace") list.scrollTop = anchor.offsetTop + offset;
  }

  /**
   * An unchanged line keeps its element, and so a selection in it.
   * @param {number} line
   * @param {Row | null} row
   */
  #draw(line, row) {
    if (!row) return void this.#rows.delete(line);
    const source = JSON.stringify(row);
    if (this.#rows.get(line)?.source === source) return;
    const element = drawRow(row, { links: true });
    element.dataset.line = String(line);
    this.#rows.set(line, { element, source });
  }

  /** The rows in which the selection begins and ends. */
  #selectedRows() {
    const { anchorNode = null, focusNode = null } = getSelection() ?? {};
    const holdsEnd = (/** @type {Element} */ row) => row.contains(anchorNode) || row.contains(focusNode);
    return [...this.#list.children].filter(holdsEnd);
  }
}
