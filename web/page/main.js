// Starts the page, and keeps it in step with the address and the list of sessions.

import { createShell, runCommand } from "./actions.js";
import { formatAddress, goTo, linkTo, readAddress } from "./address.js";
import { offerNotifications, raiseAlerts } from "./alerts.js";
import { Finder } from "./board/find.js";
import { Overview } from "./board/overview.js";
import { byId, guardDoubleClicks, setText } from "./dom.js";
import { Board } from "./link/board.js";
import { offerToken } from "./link/token.js";
import { renderSidebar } from "./session/sidebar.js";
import { SessionView, smallScreen } from "./session/view.js";
import { loadXterm } from "./session/xterm.js";
import { listenForKeys } from "./shortcuts.js";
import { followTheme } from "./theme.js";

/** @import { Address } from "./address.js" */

/** @type {Address} */
let address = {};
/**
 * The session that the address meant when it was first found. Only a person's choice changes it, never a
 * rename or a new session of the same name, since it is where their typing goes.
 * @type {number | undefined}
 */
let openId;
/** Why the open session no longer shows, if someone detached this page. */
let detachment = "";
let renderTimer = 0;

followTheme();
offerNotifications();
guardDoubleClicks();
const [makeTerminal] = await Promise.all([loadXterm(), takeToken()]);
const board = new Board(() => {
  renderTimer ||= setTimeout(render);
});
const overview = new Overview(board);
const finder = new Finder();
const view = new SessionView(board, makeTerminal, {
  select(id) {
    openId = id;
    render();
  },
  detached(message) {
    detachment = message;
    render();
  },
});
listenForKeys(board, view);
byId("create").addEventListener("click", () => createShell(view.session));
byId("run").addEventListener("click", () => runCommand(board, view.session));
byId("reattach").addEventListener("click", navigate);
smallScreen.addEventListener("change", render);
addEventListener("hashchange", () => {
  takeToken();
  navigate();
});
addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  goTo(link.getAttribute("href") ?? "#");
});
// Safari lays its keyboard over the page, and does not shrink the page.
visualViewport?.addEventListener("resize", () => {
  if (visualViewport?.scale !== 1) return;
  document.body.style.setProperty("--height", `${visualViewport.height}px`);
  scrollTo(0, 0);
});
board.connect();
navigate();

/** Takes a token out of the address before anyone can see or bookmark it there. */
async function takeToken() {
  const { token, ...rest } = readAddress();
  if (token === undefined) return;
  history.replaceState(null, "", formatAddress(rest));
  // An old link's token is dropped. If the stored one is no better, the page asks.
  await offerToken(token).catch(() => {});
}

function navigate() {
  const left = view.session?.id;
  address = readAddress();
  openId = undefined;
  detachment = "";
  const name = address.session ? "session" : address.find === undefined ? "overview" : "find";
  if (name !== "overview") overview.clearFilter();
  document.body.dataset.view = name;
  finder.close();
  render();
  if (name === "session") view.focus();
  if (name === "find") finder.open(address);
  if (name === "overview") overview.focus(left);
}

function render() {
  clearTimeout(renderTimer);
  renderTimer = 0;
  document.body.dataset.access = board.readOnly ? "read-only" : "full";
  setText(byId("link"), board.problem);
  byId("link").hidden = !board.problem;
  const session = detachment ? undefined : followSession();
  view.show(session);
  if (session && address.line) view.stage.showLine(address);
  if (session) address = { session: session.name };
  if (address.session) renderSidebar(board, session);
  overview.render();
  raiseAlerts(board.sessions.values(), session);

  // The view stays when its session goes, so that the rest of what is being typed goes nowhere.
  const absence = openId === undefined ? "There is no such session" : `${address.session} was removed`;
  byId("missing").hidden = Boolean(session) || !board.loaded;
  byId("reattach").hidden = !detachment;
  setText(byId("missing").firstElementChild, detachment ? `Detached: ${detachment}` : absence);
}

/** The session that the address means. The address follows it through a rename. */
function followSession() {
  const wanted = address.session;
  openId ??= [...board.sessions.values()].find(({ id, name }) => wanted === name || wanted === `@${id}`)?.id;
  const session = board.sessions.get(openId ?? -1);
  // Where the address has just been changed, and its event is yet to come, the new one must stand.
  const isCurrent = readAddress().session === wanted;
  if (session && session.name !== wanted && isCurrent) history.replaceState(null, "", linkTo(session.name));
  return session;
}
