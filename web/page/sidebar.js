// The short list of sessions beside the open one.

import { arrange, byId, keepingFocus, make, setText } from "./dom.js";
import { grouped, linkTo, statusOf } from "./status.js";

/** @import { Session } from "./status.js" */

/** The overview has the rest. */
const MOST_LIVE = 200;
const MOST_FINISHED = 8;

/** @type {Map<number, HTMLAnchorElement>} */
let links = new Map();

/**
 * @param {Iterable<Session>} sessions
 * @param {number | undefined} openId
 */
export function renderSidebar(sessions, openId) {
  const { needy, live, finished } = grouped(sessions);
  /** @type {(list: Session[], most: number) => Session[]} */
  const first = (list, most) => list.filter((session, index) => index < most || session.id === openId);
  const shown = [...first([...needy, ...live], MOST_LIVE), ...first(finished, MOST_FINISHED)];
  links = new Map(shown.map((session) => [session.id, update(session, openId, links.get(session.id))]));
  keepingFocus(() => arrange(byId("sidebar"), [...links.values()]));
}

/**
 * @param {Session} session
 * @param {number | undefined} openId
 */
function update(session, openId, link = make("a", {}, make("strong"), make("span", { className: "state" }))) {
  const { label, tone } = statusOf(session);
  link.href = linkTo(session.name);
  link.dataset.tone = tone;
  link.ariaCurrent = session.id === openId ? "page" : null;
  setText(link.firstElementChild, session.name);
  setText(link.lastElementChild, label);
  return link;
}
