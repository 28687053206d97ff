// How a session is put into words, and in what order sessions come.

/**
 * @typedef {object} Session
 * @property {number} id
 * @property {string} name
 * @property {"starting" | "idle" | "running" | "waiting" | "exited" | "killed" | "lost"} state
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
 */

/** @param {Session} session */
export const isFinished = (session) => ["exited", "killed", "lost"].includes(session.state);

/** @param {Session} session */
export const isNeedy = (session) =>
  !isFinished(session) && (session.attention || session.state === "waiting");

/**
 * @param {Session} session
 * @returns {{ label: string, tone: "needy" | "busy" | "good" | "bad" | "calm" }}
 */
export function statusOf(session) {
  const { state } = session;
  // Any other session's command names its program.
  const program = session.shell && session.program;
  if (isNeedy(session)) {
    const waits = program ? `${program} waits for input` : "waits for input";
    const label = session.password ? "asks for a password" : session.attention ? "asks for attention" : waits;
    return { label, tone: "needy" };
  }
  switch (state) {
    case "running":
      return { label: program ? `running ${program}` : state, tone: "busy" };
    case "idle":
      return session.failed ? { label: "last command failed", tone: "bad" } : { label: state, tone: "calm" };
    case "exited":
      if (session.signal !== null) return { label: `signal ${session.signal}`, tone: "bad" };
      if (session.exit_code === null) return { label: state, tone: "calm" };
      return { label: `exit ${session.exit_code}`, tone: session.exit_code === 0 ? "good" : "bad" };
    case "killed": {
      const label = { kill: state, deadline: "killed at its deadline", idle: "killed when idle" };
      return { label: label[session.ended_by ?? "kill"], tone: "calm" };
    }
    default:
      return { label: state, tone: state === "lost" ? "bad" : "calm" };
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
 * Live sessions keep their order however they work, so that none jumps from under the pointer.
 * @param {Iterable<Session>} sessions
 */
export function grouped(sessions) {
  const all = [...sessions].sort((a, b) => a.id - b.id);
  return {
    needy: all.filter(isNeedy),
    live: all.filter((session) => !isNeedy(session) && !isFinished(session)),
    finished: all.filter(isFinished).sort((a, b) => b.last_active_at.localeCompare(a.last_active_at)),
  };
}

/** @param {string} nameOrId */
export const linkTo = (nameOrId) => `#session=${encodeURIComponent(nameOrId)}`;
