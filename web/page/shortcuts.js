// The keyboard. In a session's view, a shortcut follows Ctrl-b, as in `pterm attach`, and all that is
// typed goes to that session, wherever the focus is. On the board a few harmless keys work alone too.

import { formatAddress, goTo, linkTo } from "./address.js";
import { openDialog } from "./dialog.js";
import { byId, make } from "./dom.js";
import { groupsOf } from "./groups.js";
import { inboxOf, isFinished } from "./status.js";

/** @import { Board } from "./link/board.js" */
/** @import { SessionView } from "./session/view.js" */
/** @import { Session } from "./status.js" */

/** @typedef {[keys: string[], meaning: string, act: (key: string) => unknown]} Shortcut */

/** Keys that work without the prefix, in a terminal too. */
const DIRECT = [
  ["Shift-PageUp", "history (or scroll up)"],
  ["Ctrl-Shift-c", "copy (Ctrl-c too, with a selection)"],
  ["Ctrl-Shift-v", "paste"],
];
/** The shortcuts that need no prefix on the board. None opens a session, in which typing would go on. */
const ON_BOARD = ["c", "r", "f", "/", "?"];
const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock"];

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
 * @returns {Shortcut[]}
 */
function shortcutsFor(board, view) {
  const open = (/** @type {Session | undefined} */ session) => session && goTo(linkTo(session.name));
  /** @type {(ring: (Session | undefined)[], by: number) => void} */
  const step = (ring, by) =>
    open(ring.at((ring.findIndex((one) => one?.id === view.session?.id) + by) % ring.length));
  const live = () =>
    groupsOf(board)
      .flatMap(({ members }) => members.map(({ session }) => session))
      .filter((session) => !isFinished(session) || session.id === view.session?.id);
  const here = () => board.windowOf(view.session?.id ?? -1);
  const windowAt = (/** @type {string} */ key) =>
    board.windowsOf(here()?.workspace ?? -1).find(({ index }) => index === Number(key));
  return [
    [["s", "d"], "all sessions", () => goTo("#")],
    [["n", "p"], "next and previous session", (key) => step(live(), key === "n" ? 1 : -1)],
    [
      ["o"],
      "next pane",
      () => step(here()?.panes.map(({ session }) => board.sessions.get(session)) ?? [], 1),
    ],
    [[..."0123456789"], "the window of that number", (key) => open(board.activeIn(windowAt(key)))],
    [["%", '"'], "split to the right, or below", (key) => press(key === "%" ? "split-right" : "split-below")],
    [["z"], "zoom the pane", () => press("zoom")],
    [["t"], "new window", () => press("new-window")],
    [["a"], "the session that needs you most", () => open(inboxOf(board.sessions.values())[0])],
    [["c"], "new shell", () => press("create")],
    [["r"], "run a command", () => press("run")],
    [["["], "history", () => view.session && view.stage.scrollBack()],
    [
      ["/"],
      "search history, or filter sessions",
      () => (view.session ? view.stage.search() : byId("filter").focus()),
    ],
    [["f"], "search all sessions", () => goTo(formatAddress({ find: "" }))],
    [["h"], "this shell's commands", () => press("show-commands")],
    [["$"], "rename", () => press("rename")],
    [["x"], "kill, or remove if finished", () => press(byId("kill").hidden ? "remove" : "kill")],
    [["Tab"], "leave the terminal for the buttons", () => byId("look-back").focus()],
    [["?"], "this list", () => press("help")],
  ];
}

/**
 * @param {Board} board
 * @param {SessionView} view
 */
export function listenForKeys(board, view) {
  const shortcuts = shortcutsFor(board, view);
  const { body } = document;
  byId("help").addEventListener("click", () => showHelp(shortcuts));

  /** @type {(event: KeyboardEvent) => (() => unknown) | "session" | "native"} */
  const interpret = (event) => {
    const { key, ctrlKey, altKey, metaKey, shiftKey } = event;
    const target = /** @type {Element} */ (event.target);
    const prefixed = body.hasAttribute("data-prefix");
    const isPrefix = ctrlKey && key === "b" && !altKey && !metaKey;
    const act = () => shortcuts.find(([keys]) => keys.includes(key))?.[2](key);
    const isInField = target.matches("input, textarea");
    body.toggleAttribute("data-prefix", isPrefix && !prefixed);
    // Pressed twice, the prefix goes on to the program.
    if (isPrefix !== prefixed) return prefixed ? act : () => {};
    if (body.dataset.view !== "session") {
      return ON_BOARD.includes(key) && !isInField && !ctrlKey && !altKey && !metaKey ? act : "native";
    }
    const page = byId("stage").clientHeight * 0.85;
    if (shiftKey && key === "PageUp") return () => view.session && view.stage.scrollBack(page);
    if (shiftKey && key === "PageDown" && !view.stage.isLive) return () => view.stage.scrollBack(-page);
    if (ctrlKey && shiftKey && key.toLowerCase() === "c") return () => view.copySelection();
    const worksControl = target.matches("a, button") && ["Enter", " ", "Tab"].includes(key);
    const leaves = !view.session && key === "Tab";
    return (
      view.stage.interpret(event) ?? (isInField || worksControl || leaves || metaKey ? "native" : "session")
    );
  };
  const onKeyDown = (/** @type {KeyboardEvent} */ event) => {
    if (!event.isTrusted || MODIFIERS.includes(event.key) || document.querySelector("dialog[open]")) return;
    const meaning = interpret(event);
    if (meaning === "native") return;
    if (meaning === "session") return view.takeKey(event);
    event.preventDefault();
    event.stopPropagation();
    meaning();
  };
  addEventListener("keydown", onKeyDown, { capture: true });

  // A click on a button or a list leaves the keyboard with the session, so that no later Enter presses it.
  addEventListener("mousedown", (event) => {
    const target = /** @type {Element} */ (event.target);
    const isFrame = target.closest("a, button, nav") && !target.closest("dialog");
    if (body.dataset.view === "session" && isFrame) event.preventDefault();
  });
  addEventListener("close", () => view.focus(), { capture: true });
}

/** @param {Shortcut[]} shortcuts */
function showHelp(shortcuts) {
  /** @type {(rows: [string[], string, ...unknown[]][]) => HTMLElement} */
  const table = (rows) => {
    const cells = rows.flatMap(([keys, meaning]) => {
      const labels = keys.length > 2 ? [`${keys[0]}…${keys.at(-1)}`] : keys;
      return [
        make("dt", {}, ...labels.flatMap((key) => [make("kbd", {}, key), " "])),
        make("dd", {}, meaning),
      ];
    });
    return make("dl", {}, ...cells);
  };
  const content = [
    `Press Ctrl-b first; twice sends it to the program. On the board, ${ON_BOARD.join(" ")} work alone.`,
    table(shortcuts),
    "Without Ctrl-b:",
    table(DIRECT.map(([key, meaning]) => [[key], meaning])),
  ];
  openDialog({ title: "Keys", content, verb: "Close", cancel: false });
}
