// Telling a person who looks elsewhere that a session needs them: the tab's title and icon, and notifications.

import { byId, memory, toast } from "./dom.js";
import { isNeedy, linkTo, purposeOf, statusOf } from "./status.js";

/** @import { Session } from "./status.js" */

/** @type {Set<number>} */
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
  const needy = [...sessions].filter(isNeedy);
  document.title = `${needy.length ? `(${needy.length}) ` : ""}${open ? `${open.name} · ` : ""}pterm`;
  const icon = needy.length ? "page/icon-alert.svg" : "page/icon.svg";
  if (byId("favicon").getAttribute("href") !== icon) byId("favicon").setAttribute("href", icon);
  const fresh = needy.filter((session) => !known.has(session.id));
  known = new Set(needy.map((session) => session.id));
  if (!document.hasFocus() && isOn()) fresh.slice(0, 3).forEach(notify);
}

/** @param {Session} session */
function notify(session) {
  try {
    const options = { body: purposeOf(session), tag: `pterm-${session.id}` };
    new Notification(`${session.name}: ${statusOf(session).label}`, options).addEventListener("click", () => {
      window.focus();
      location.hash = linkTo(`@${session.id}`);
    });
  } catch {
    // Phones grant the permission, and then allow only a service worker to use it.
    byId("notify").hidden = true;
  }
}
