// Starts the page, and keeps it in step with the address and the list of sessions.

import { offerNotifications, raiseAlerts } from "./alerts.js";
import { call, setToken, tokenIsRefused } from "./api.js";
import { Board } from "./board.js";
import { Overview } from "./cards.js";
import { askForToken, createShell, runCommand } from "./dialogs.js";
import { byId, setText, toast } from "./dom.js";
import { SessionView } from "./session.js";
import { listenForShortcuts } from "./shortcuts.js";
import { renderSidebar } from "./sidebar.js";
import { linkTo } from "./status.js";
import { followTheme } from "./theme.js";
import { loadXterm } from "./xterm.js";

const LINK_NOTES = {
  connecting: "",
  open: "",
  broken: "The connection to pterm web is lost. Sessions go on. Reconnecting…",
  "no daemon": "The daemon is not running. Starting a session starts it again.",
};

/** The name or `@id` in the address, if any. */
let wanted = readAddress();
/** @type {Promise<unknown> | undefined} Under way while the token is checked or asked for. */
let signingIn;
/** @type {import("./board.js").Link} */
let lastLink = "connecting";

followTheme();
offerNotifications();
const board = new Board(render);
const overview = new Overview(board);
const view = new SessionView(board, await loadXterm());
listenForShortcuts(board, view);
byId("create").addEventListener("click", () => createShell(view.session).then(() => view.focus()));
byId("run").addEventListener("click", () => runCommand(view.session).then(() => view.focus()));
addEventListener("hashchange", navigate);
// Safari lays its keyboard over the page, and does not shrink the page.
visualViewport?.addEventListener("resize", () => {
  if (visualViewport?.scale !== 1) return;
  document.body.style.setProperty("--height", `${visualViewport.height}px`);
  scrollTo(0, 0);
});
board.connect();
navigate();

/** Takes a token out of the address before anyone can see or bookmark it there. */
function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  const [token, session] = [fields.get("token"), fields.get("session")];
  if (token !== null) {
    setToken(token);
    history.replaceState(null, "", session ? linkTo(session) : location.pathname);
    document.querySelector("dialog")?.close();
  }
  return session;
}

function navigate() {
  const left = view.session?.id;
  wanted = readAddress();
  render();
  if (wanted) view.focus();
  else overview.focus(left);
}

function render() {
  const session = followSession();
  document.body.dataset.view = wanted ? "session" : "overview";
  view.show(session);
  byId("missing").hidden = Boolean(session) || !board.loaded;
  if (wanted) renderSidebar(board.sessions.values(), session?.id);
  else overview.render();
  raiseAlerts(board.sessions.values(), session);
  followLink();
}

/** The session that the address means. The address follows it through a rename. */
function followSession() {
  const open = view.session?.name === wanted ? view.session : undefined;
  const session = open
    ? board.sessions.get(open.id)
    : [...board.sessions.values()].find(({ id, name }) => wanted === name || wanted === `@${id}`);
  if (open && !session) {
    toast(`${open.name} was removed.`);
    location.replace("#");
  } else if (session && session.name !== wanted) {
    wanted = session.name;
    history.replaceState(null, "", linkTo(wanted));
  }
  return session;
}

function followLink() {
  const { link } = board;
  setText(byId("link"), LINK_NOTES[link]);
  byId("link").hidden = !byId("link").textContent;
  if (link === "broken") signingIn ??= signIn().finally(() => (signingIn = undefined));
  // The server may have come back with other flags.
  if (link === "open" && lastLink !== "open") learnAccess().catch(() => {});
  lastLink = link;
}

async function signIn() {
  if (!(await tokenIsRefused())) return;
  board.channel.stop();
  byId("link").hidden = true;
  await askForToken();
  board.connect();
}

async function learnAccess() {
  const { capabilities } = await call("GET", "status");
  document.body.dataset.access = capabilities.read_only ? "read-only" : "full";
}
