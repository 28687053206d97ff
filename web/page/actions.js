// What a person can do to sessions. Each action names the run of the session that it was chosen for, so
// the daemon refuses it if that session has been restarted meanwhile.

import { goTo, linkTo } from "./address.js";
import { openDialog } from "./dialog.js";
import { complain, make } from "./dom.js";
import { change, runPath, sessionPath } from "./link/api.js";
import { isFinished } from "./status.js";

/** @import { Field, Submission } from "./dialog.js" */
/** @import { Board } from "./link/board.js" */
/** @import { Session } from "./status.js" */

/** The session that this page started last, which is the person's own to resize. */
export let startedHere = 0;

/**
 * @param {string} route
 * @param {Submission} submission
 */
async function start(route, { values, key, isWatched }) {
  const { id } = await change(route, { ...values, timeout: 0 }, { key });
  startedHere = id;
  // Whoever closed the dialog may be typing in another session by now.
  if (isWatched()) goTo(linkTo(`@${id}`));
}

/** @type {(near?: Session) => Field} */
const directory = (near) => ({
  label: "Directory",
  name: "cwd",
  value: near?.cwd ?? "",
  placeholder: "where pterm web runs",
});

/** @param {Session} [near] The open session, whose directory is offered. */
export const createShell = (near) =>
  openDialog({
    title: "New shell",
    fields: [
      { label: "Name", name: "session", placeholder: "optional" },
      directory(near),
      { label: "Description", name: "description", placeholder: "optional" },
    ],
    verb: "Create",
    submit: (submission) => start("sessions", submission),
  });

/**
 * @param {Board} board
 * @param {Session} [near]
 */
export const runCommand = (board, near) =>
  openDialog({
    title: "Run a command",
    fields: [
      { label: "Command", name: "command", required: true },
      directory(near),
      { label: "In the shell named", name: "session", placeholder: "optional" },
    ],
    verb: "Run",
    submit(submission) {
      const { values } = submission;
      // A shell that exists has a directory of its own, which an offer that nobody touched must not change.
      const exists = [...board.sessions.values()].some(({ name }) => name === values.session);
      if (exists && values.cwd === near?.cwd) delete values.cwd;
      return start("run", submission);
    },
  });

/** @param {Session} session */
export const rename = ({ id, name }) =>
  openDialog({
    title: `Rename ${name}`,
    fields: [{ label: "Name", name: "name", value: name, required: true }],
    verb: "Rename",
    submit: async ({ values, key }) =>
      values.name === name || change(sessionPath(id, "rename"), values, { key }),
  });

/** @param {Session} session */
export function restart(session) {
  const path = runPath(session, "restart");
  const live = !isFinished(session);
  if (!live && session.shell) return change(path).catch(complain);
  return openDialog({
    title: `Restart ${session.name}?`,
    content: [
      `This ${live ? "ends what runs now, and " : ""}starts again:`,
      make("p", { className: "text" }, session.command),
    ],
    verb: "Restart",
    danger: live,
    submit: ({ key }) => change(path, undefined, { key }),
  });
}

/** @param {Session} session */
export const kill = (session) =>
  openDialog({
    title: `Kill ${session.name}?`,
    content: ["All its processes end. Its history stays readable."],
    verb: "Kill",
    danger: true,
    submit: ({ key }) => change(runPath(session, "kill"), undefined, { key }),
  });

/** @param {Session} session */
export const remove = (session) =>
  openDialog({
    title: `Remove ${session.name}?`,
    content: ["Its history is deleted for good."],
    verb: "Remove",
    danger: true,
    submit: ({ key }) => change(`${runPath(session)}&force=false`, undefined, { method: "DELETE", key }),
  });

/**
 * @param {number} id
 * @param {{ mute?: boolean, seen?: boolean }} option
 */
export const setOption = (id, option) => change(sessionPath(id, "set"), option).catch(complain);

/**
 * Splits a session's pane, zooms it or adds a window beside it, and goes to the pane that results.
 * @param {Session} session
 * @param {string} action
 */
export async function arrangePanes({ id }, action) {
  const from = location.hash;
  const place = await change(`page/${sessionPath(id, "arrange")}`, { action });
  startedHere = place.session;
  if (location.hash === from && place.session !== id) goTo(linkTo(`@${place.session}`));
}

/** @type {Record<string, string>} */
const RESTORE_OUTCOMES = {
  shell: "at a prompt",
  resumed: "resumed",
  typed: "typed, not run",
  failed: "still lost",
};

export const restore = () =>
  openDialog({
    title: "Restore the lost sessions?",
    content: [
      "Shells start again in their directories and panes, and programs that have a resume command run it.",
    ],
    verb: "Restore",
    async submit({ key }) {
      /** @type {{ session: string, action: string, command: string | null, notes: string[] }[]} */
      const restored = await change("restore", undefined, { key });
      const rows = restored.flatMap(({ session, action, command, notes }) => {
        const outcome = [RESTORE_OUTCOMES[action], ...notes].filter(Boolean).join(" · ");
        const line = command ? make("p", { className: "command", title: command }, command) : "";
        return [make("dt", {}, make("strong", {}, session)), make("dd", {}, outcome, line)];
      });
      openDialog({ title: "Restored", content: [make("dl", {}, ...rows)], verb: "Close", cancel: false });
    },
  });
