// The keyboard. In a terminal the keys follow Ctrl-b, as in `pterm attach`; elsewhere they work alone too.

import { ask } from "./dialogs.js";
import { byId, make } from "./dom.js";
import { isFinished, linkTo } from "./status.js";

/** @import { Board } from "./board.js" */
/** @import { SessionView } from "./session.js" */

/** @typedef {[keys: string[], meaning: string, act: () => unknown]} Shortcut */

/** Keys that work without the prefix, in a terminal too. */
const DIRECT = [
  ["Shift-PageUp", "history (or scroll up)"],
  ["Ctrl-Shift-c", "copy (Ctrl-c too, with a selection)"],
  ["Ctrl-Shift-v", "paste"],
];

/**
 * Does what a click would, unless the button does not apply now.
 * @param {string} id
 */
function press(id) {
  const button = byId(id);
  const forbidden = button.matches("[data-access=read-only] .writer");
  if (!forbidden && !button.closest("[hidden]")) button.click();
}

/**
 * @param {Board} board
 * @param {SessionView} view
 */
export function listenForShortcuts(board, view) {
  const step = (/** @type {number} */ by) => {
    const ring = [...board.sessions.values()].filter(
      (session) => !isFinished(session) || session === view.session,
    );
    ring.sort((a, b) => a.id - b.id);
    const next = ring.at((ring.findIndex(({ id }) => id === view.session?.id) + by) % ring.length);
    if (next) location.hash = linkTo(next.name);
  };
  /** @type {Shortcut[]} */
  const shortcuts = [
    [["s", "d"], "all sessions", () => location.assign("#")],
    [["n"], "next session", () => step(1)],
    [["p"], "previous session", () => step(-1)],
    [["c"], "new shell", () => press("create")],
    [["r"], "run a command", () => press("run")],
    [["["], "history", () => view.session && view.scrollBack()],
    [
      ["/"],
      "search history, or filter sessions",
      () => (view.session ? view.search() : byId("filter").focus()),
    ],
    [["$"], "rename", () => press("rename")],
    [["x"], "kill, or remove if finished", () => press(byId("kill").hidden ? "remove" : "kill")],
    [["Tab"], "leave the terminal for the buttons", () => byId("look-back").focus()],
    [["?"], "this list", () => press("help")],
  ];
  byId("help").addEventListener("click", () => showHelp(shortcuts).then(() => view.focus()));

  const { body } = document;
  /** @type {(event: KeyboardEvent) => (() => unknown) | undefined} */
  const interpret = ({ key, ctrlKey, altKey, metaKey, shiftKey, target }) => {
    if (["Shift", "Control", "Alt", "AltGraph", "Meta"].includes(key)) return undefined;
    const prefixed = body.hasAttribute("data-prefix");
    const isPrefix = ctrlKey && key === "b" && !altKey && !metaKey;
    body.toggleAttribute("data-prefix", isPrefix && !prefixed);
    // Pressed twice, it goes on to the program.
    if (isPrefix) return prefixed ? undefined : () => {};
    const act = shortcuts.find(([keys]) => keys.includes(key))?.[2];
    if (prefixed) return act ?? (() => {});
    if (shiftKey && key === "PageUp" && view.session)
      return () => view.scrollBack(byId("stage").clientHeight);
    const typing = target instanceof Element && target.matches("input, textarea");
    return typing || ctrlKey || altKey || metaKey || key === "Tab" ? undefined : act;
  };
  const handle = (/** @type {KeyboardEvent} */ event) => {
    const act = document.querySelector("dialog[open]") ? undefined : interpret(event);
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    act();
  };
  addEventListener("keydown", handle, { capture: true });
}

/** @param {Shortcut[]} shortcuts */
function showHelp(shortcuts) {
  /** @type {(rows: [string[], string, ...unknown[]][]) => HTMLElement} */
  const table = (rows) => {
    const cells = rows.flatMap(([keys, meaning]) => [
      make("dt", {}, ...keys.flatMap((key) => [make("kbd", {}, key), " "])),
      make("dd", {}, meaning),
    ]);
    return make("dl", {}, ...cells);
  };
  const content = [
    "In a terminal, press Ctrl-b first. Twice sends it to the program.",
    table(shortcuts),
    "Without Ctrl-b:",
    table(DIRECT.map(([key, meaning]) => [[key], meaning])),
  ];
  return ask({ title: "Keys", content, verb: "Close", cancel: false });
}
