// A session's screen where pterm was built without xterm.js. Input goes through the keypad.

import { arrange, byId, make } from "../dom.js";
import { drawRow, FLAG } from "../styled.js";

/** @import { Board, Screen } from "../link/board.js" */
/** @import { Row } from "../styled.js" */

export class PlainScreen {
  #text = make("div", { className: "text" });
  /** @type {WeakMap<Row, HTMLElement>} Unchanged rows keep their elements, and so a selection in them. */
  #drawn = new WeakMap();
  #unwatch;

  /**
   * @param {Board} board
   * @param {number} id
   * @param {() => void} drawn Called after each frame.
   */
  constructor(board, id, drawn) {
    byId("screen").append(this.#text);
    const draw = (/** @type {Screen} */ screen) => {
      this.#draw(screen);
      drawn();
    };
    this.#unwatch = board.watch(id, { draw, pause: 40 });
  }

  dispose() {
    this.#unwatch();
    this.#text.remove();
  }

  /** @param {Screen} screen */
  #draw({ rows, cursor }) {
    const elements = rows.map((plain, index) => {
      const row = index === cursor?.row ? withCursor(plain, cursor.col) : plain;
      const element = this.#drawn.get(row) ?? drawRow(row, { links: true });
      this.#drawn.set(row, element);
      return element;
    });
    arrange(this.#text, elements);
    if (cursor) elements[cursor.row]?.scrollIntoView({ block: "nearest" });
  }
}

/**
 * It counts characters and not cells, so after wide ones the cursor shows too far right.
 * @param {Row} row
 * @param {number} column
 * @returns {Row}
 */
function withCursor(row, column) {
  const cells = row.flatMap((span) => [...span.text].map((text) => ({ ...span, text })));
  while (cells.length <= column) cells.push({ text: " " });
  cells[column].flags = (cells[column].flags ?? 0) ^ FLAG.inverse;
  return cells;
}
