// A selection on the live screen that stays on its text. The daemon sends rows, not scrolls, so xterm.js
// cannot know that the text has moved.

/** @import { Terminal } from "@xterm/xterm" */

export class ScreenSelection {
  /** Selected text that has left the screen, and can still be copied. */
  #departed = "";
  /** Settles when the mouse button is released. */
  #drag = Promise.resolve();
  #xterm;

  /** @param {Terminal} xterm An open terminal. */
  constructor(xterm) {
    this.#xterm = xterm;
    xterm.element?.addEventListener("pointerdown", ({ shiftKey, pointerType, button }) => {
      this.#departed = "";
      const selects = xterm.modes.mouseTrackingMode === "none" || shiftKey;
      if (selects && pointerType === "mouse" && button === 0) this.#drag = released();
    });
  }

  get text() {
    return this.#xterm.getSelection() || this.#departed;
  }

  clear() {
    this.#departed = "";
    this.#xterm.clearSelection();
  }

  /**
   * Draws a frame, and moves the selection with its text. The frame waits while a selection is dragged.
   * @param {() => Promise<void>} draw
   */
  async across(draw) {
    await this.#drag;
    const xterm = this.#xterm;
    const place = xterm.getSelectionPosition();
    if (!place) return draw();
    const { start, end } = place;
    const row = (/** @type {number} */ y) => xterm.buffer.active.getLine(y)?.translateToString(true);
    const rows = Array.from({ length: end.y - start.y + 1 }, (_, index) => row(start.y + index) ?? "");
    const text = xterm.getSelection();
    await draw();
    if (!xterm.hasSelection()) return;
    // Text mostly moves up, so the rows above are tried first, the nearest of them first.
    const tops = Array.from({ length: xterm.rows }, (_, index) =>
      index <= start.y ? start.y - index : index,
    );
    const top = tops.find((y) => rows.every((old, index) => row(y + index)?.startsWith(old)));
    if (top === undefined) {
      xterm.clearSelection();
      this.#departed = text;
    } else if (top !== start.y) {
      xterm.select(start.x, top, (end.y - start.y) * xterm.cols + end.x - start.x);
    }
  }
}

/** @returns {Promise<void>} */
function released() {
  const listeners = new AbortController();
  return new Promise((resolve) => {
    const end = () => {
      listeners.abort();
      resolve();
    };
    for (const event of ["mouseup", "pointercancel", "blur"]) addEventListener(event, end, listeners);
  });
}
