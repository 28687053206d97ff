// Copying from the history. The browser's own copy drops blank lines, and knows only the loaded ones.

import { copy } from "../clipboard.js";
import { byId } from "../dom.js";

/** @import { History, HistoryPage } from "./history.js" */

/** @typedef {{ line: number, offset: number }} TextPoint `offset` counts UTF-16 units in the line. */

const MAX_COPY_LENGTH = 8 << 20;

/**
 * Copies the selection, if the history has one.
 * @param {History} history
 * @param {ClipboardEvent} [event] The browser's copy, which this replaces.
 */
export function copyFromHistory(history, event) {
  const [list, selection] = [byId("lines"), getSelection()];
  if (!selection || selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(list)) return;
  event?.preventDefault();
  const range = selection.getRangeAt(0);
  const [from, to] = [
    pointAt(range.startContainer, range.startOffset),
    pointAt(range.endContainer, range.endOffset),
  ];
  // With both ends outside any row, all is selected. With one, the selection runs off what is loaded.
  const edge = (/** @type {Element | null} */ row) => Number(row?.getAttribute("data-line"));
  const start = from ?? { line: to ? edge(list.firstElementChild) : history.bounds.first, offset: 0 };
  const end = to ?? { line: from ? edge(list.lastElementChild) : history.bounds.next - 1, offset: Infinity };
  const cut = (/** @type {string[]} */ lines) =>
    lines
      .with(-1, lines[lines.length - 1].slice(0, end.offset))
      .join("\n")
      .slice(start.offset);

  if (history.isLoaded(start.line) && history.isLoaded(end.line)) {
    const length = end.line - start.line + 1;
    const rows = Array.from({ length }, (_, index) => history.rowAt(start.line + index)?.textContent);
    const text = cut(rows.filter((row) => typeof row === "string"));
    if (event) event.clipboardData?.setData("text/plain", text);
    else copy(text);
  } else {
    const count = (end.line - start.line + 1).toLocaleString();
    copy(fetchLines(history, start.line, end.line + 1).then(cut), `Copied ${count} lines.`);
  }
}

/**
 * @param {Node} node
 * @param {number} offset
 * @returns {TextPoint | undefined}
 */
function pointAt(node, offset) {
  const row = (node instanceof Element ? node : node.parentElement)?.closest("#lines > div");
  if (!row) return undefined;
  const before = new Range();
  before.setStart(row, 0);
  before.setEnd(node, offset);
  return { line: Number(row.getAttribute("data-line")), offset: before.toString().length };
}

/** @type {(history: History, first: number, next: number) => Promise<string[]>} */
async function fetchLines(history, first, next) {
  const lines = [];
  let length = 0;
  for (let from = first; from < next; ) {
    /** @type {HistoryPage} */
    const page = await history.ask(`lines?from=${from}&count=${next - from}`);
    if (page.from !== from || page.lines.length === 0) throw new Error(`Not copied: line ${from} is gone.`);
    from += page.lines.length;
    for (const row of page.lines.filter((row) => row !== null)) {
      lines.push(row.map((span) => span.text).join(""));
      length += lines[lines.length - 1].length + 1;
    }
    if (length > MAX_COPY_LENGTH) {
      throw new Error(
        `Not copied: that is over ${MAX_COPY_LENGTH >> 20} MiB. Select less, or use pterm read.`,
      );
    }
  }
  return lines;
}
