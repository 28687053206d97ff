// How a session is put into words, and in what order sessions come. The daemon decides what has failed
// and what needs a person: this only words it.

/**
 * @typedef {object} Need
 * @property {"password" | "permission" | "question" | "failed" | "done" | "notice"} kind
 * @property {string | null} message
 * @property {string | null} since Tells one need from the next.
 */

/**
 * @typedef {object} Session
 * @property {number} id
 * @property {number} run Which start of its program this is. A daemon of release 0.1.0 says 0.
 * @property {string} name
 * @property {"starting" | "idle" | "running" | "waiting" | "exited" | "killed" | "lost"} state
 * @property {{ app: string | null, state: string, progress: number | null } | null} status
 * @property {Need | null} need
 * @property {string | null} ending
 * @property {boolean} muted
 * @property {boolean} restorable
 * @property {boolean} attention
 * @property {boolean} password
 * @property {boolean} failed
 * @property {boolean} shell
 * @property {boolean} personal
 * @property {string} command
 * @property {string} cwd
 * @property {string} title
 * @property {string | null} description
 * @property {string | null} program
 * @property {number} cols
 * @property {number} rows
 * @property {number} attached
 * @property {number | null} exit_code
 * @property {number | null} signal
 * @property {"kill" | "deadline" | "idle" | null} ended_by
 * @property {string} last_active_at
 * @property {boolean} [stale] Set by the page while it cannot hear from the daemon.
 */

/** @typedef {"needy" | "busy" | "good" | "bad" | "calm"} Tone */

/**
 * The most urgent comes first, as in `pterm inbox`.
 * @type {Record<Need["kind"], { label: string, tone: Tone }>}
 */
const NEEDS = {
  permission: { label: "asks for permission", tone: "needy" },
  question: { label: "waits for an answer", tone: "needy" },
  password: { label: "asks for a password", tone: "needy" },
  failed: { label: "failed", tone: "bad" },
  done: { label: "is done", tone: "good" },
  notice: { label: "asks for attention", tone: "needy" },
};

/** @type {Record<string, Tone>} */
const ENDING_TONES = { success: "good", failure: "bad", deadline: "bad" };

/** @param {Session} session */
export const isFinished = (session) => ["exited", "killed", "lost"].includes(session.state);

/** @param {Need | null} need */
export const isPrompt = (need) => ["permission", "question", "password"].includes(need?.kind ?? "");

/**
 * @param {Session} session
 * @returns {Need | null}
 */
export function needOf(session) {
  if (session.run) return session.need;
  // A daemon of release 0.1.0 knows no needs.
  const prompt = session.state === "waiting" && (session.password ? "password" : "question");
  const kind = prompt || (session.attention && !isFinished(session) && "notice");
  return kind ? { kind, message: null, since: null } : null;
}

/**
 * @param {Session} session
 * @returns {{ label: string, tone: Tone }}
 */
export function statusOf(session) {
  if (session.stale && !isFinished(session)) return { label: "unknown", tone: "calm" };
  const need = needOf(session);
  if (need && !isFinished(session)) return NEEDS[need.kind];
  const ended = session.failed ? "bad" : (ENDING_TONES[session.ending ?? ""] ?? "calm");
  const { state, status } = session;
  // Any other session's command names its program.
  const program = status?.app || (session.shell && session.program) || "";
  switch (state) {
    case "running": {
      const progress = typeof status?.progress === "number" ? ` ${status.progress}%` : "";
      return { label: `running ${program}`.trim() + progress, tone: "busy" };
    }
    case "waiting":
      return { label: `${program} waits for input`.trim(), tone: "calm" };
    case "idle":
      return ended === "bad" ? { label: "last command failed", tone: ended } : { label: state, tone: "calm" };
    case "exited":
      if (session.signal !== null) return { label: `signal ${session.signal}`, tone: ended };
      return { label: session.exit_code === null ? state : `exit ${session.exit_code}`, tone: ended };
    case "killed": {
      const label = { kill: state, deadline: "killed at its deadline", idle: "killed when idle" };
      return { label: label[session.ended_by ?? "kill"], tone: ended };
    }
    default:
      return { label: state, tone: state === "lost" ? "needy" : "calm" };
  }
}

/** @param {Session} session */
export const purposeOf = (session) =>
  session.description || (session.shell ? session.title : session.command);

/** @param {string} moment */
export function ago(moment) {
  const minutes = Math.floor((Date.now() - Date.parse(moment)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

/**
 * The sessions that need a person: the most urgent first, and of those the one that has waited longest.
 * @param {Iterable<Session>} sessions
 */
export function inboxOf(sessions) {
  const needs = [...sessions].flatMap((session) => {
    const need = needOf(session);
    return need ? [{ session, rank: Object.keys(NEEDS).indexOf(need.kind), since: need.since ?? "" }] : [];
  });
  needs.sort((a, b) => a.rank - b.rank || a.since.localeCompare(b.since) || a.session.id - b.session.id);
  return needs.map(({ session }) => session);
}
