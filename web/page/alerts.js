// Telling a person who looks elsewhere that a session needs them: the tab's title and icon, and notifications.

import { goTo, linkTo } from "./address.js";
import { byId, memory, setText, toast } from "./dom.js";
import { inboxOf, needOf, purposeOf, statusOf } from "./status.js";

/** @import { Session } from "./status.js" */

/** @type {Set<string>} The needs that have been announced. */
let known = new Set();

const isOn = () => memory.notify === "on" && Notification.permission === "granted";

export function offerNotifications() {
  const button = byId("notify");
  button.hidden = !("Notification" in window);
  if (button.hidden) return;
  button.ariaPressed = String(isOn());
  button.addEventListener("click", async () => {
    memory.notify = isOn() ? "" : "on";
    if (memory.notify && (await Notification.requestPermission()) !== "granted") {
      toast("This browser blocks notifications from this page.");
    }
    button.ariaPressed = String(isOn());
  });
}

/**
 * @param {Iterable<Session>} sessions
 * @param {Session | undefined} open
 */
export function raiseAlerts(sessions, open) {
  const needy = inboxOf(sessions);
  setText(byId("needs"), needy.length ? `${needy.length} for you` : "");
  document.title = `${needy.length ? `(${needy.length}) ` : ""}${open ? `${open.name} · ` : ""}pterm`;
  const icon = needy.length ? "page/icon-alert.svg" : "page/icon.svg";
  if (byId("favicon").getAttribute("href") !== icon) byId("favicon").setAttribute("href", icon);
  const keyOf = (/** @type {Session} */ session) => `${session.id} ${needOf(session)?.since}`;
  const fresh = needy.filter((session) => !known.has(keyOf(session)));
  known = new Set(needy.map(keyOf));
  if (!document.hasFocus() && isOn()) fresh.slice(0, 3).forEach(notify);
}

/** @param {Session} session */
function notify(session) {
  try {
    const options = {
      body: needOf(session)?.message || purposeOf(session),
      tag: `pterm-${session.id}`,
      renotify: true,
    };
    new Notification(`${session.name}: ${statusOf(session).label}`, options).addEventListener("click", () => {
      window.focus();
      goTo(linkTo(`@${session.id}`));
    });
  } catch {
    // Phones grant the permission, and then allow only a service worker to use it.
    byId("notify").hidden = true;
  }
}
