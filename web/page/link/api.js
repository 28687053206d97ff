// Requests to the server. Addresses are relative, so that a proxy may serve the page under any path.

import { memory } from "../dom.js";
import { isServerHeard, SILENCE_TIMEOUT, serverNow } from "./clock.js";

const READ_TIMEOUT = 30_000;
/** After this long, a change is sent again on a new connection. */
const ATTEMPT_TIMEOUT = 2500;
const RETRY_PAUSE = 200;
/** A change is given up after this long, even while the server's heartbeat goes on. */
const CHANGE_TIMEOUT = 60_000;

/** The server's answer was an error. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** No answer came, so a change may or may not have been made. */
export class Unanswered extends Error {}

/**
 * @param {string} path
 * @param {RequestInit & { headers?: Record<string, string> }} init
 * @returns {Promise<any>}
 */
async function request(path, init) {
  const headers = { authorization: `Bearer ${memory.token ?? ""}`, ...init.headers };
  const unreachable = () => Promise.reject(new Unanswered("Cannot reach the server."));
  const response = await fetch(path, { ...init, headers }).catch(unreachable);
  const isJson = response.headers.get("content-type") === "application/json";
  const answer = isJson ? await response.json().catch(unreachable) : null;
  if (response.ok) return answer;
  if (answer?.error) throw new Refusal(response.status, answer.error.message);
  // A proxy's own error says nothing of what the server did.
  throw new Unanswered(`The server answered ${response.status}.`);
}

/** @param {string} path */
export const get = (path, signal = AbortSignal.timeout(READ_TIMEOUT)) => request(path, { signal });

/**
 * Fails if the server refuses this token or this page's origin. Browsers name the origin only in a POST.
 * @param {string} token
 */
export function checkAccess(token) {
  const headers = { authorization: `Bearer ${token}` };
  return request("page/access", { method: "POST", headers, signal: AbortSignal.timeout(SILENCE_TIMEOUT) });
}

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * Makes a change at most once, and only now. It is sent again until the server answers, which its
 * idempotency key makes safe.
 * @param {string} path
 * @param {object} [body]
 * @param {{ method?: string, key?: string, after?: Promise<unknown> }} [options] `key` is that of an
 * unanswered change that this one repeats. `after` is a change that must succeed first.
 */
export async function change(path, body, { method = "POST", key = newKey(), after } = {}) {
  if (!isServerHeard()) throw new Error("Not connected: nothing was sent.");
  const began = Date.now();
  const headers = { "idempotency-key": key, "pterm-sent-at": String(serverNow()) };
  await after?.catch(() => Promise.reject(new Error("Not sent, because the input before it failed.")));
  while (Date.now() - began < (isServerHeard() ? CHANGE_TIMEOUT : SILENCE_TIMEOUT)) {
    try {
      const signal = AbortSignal.timeout(ATTEMPT_TIMEOUT);
      return await request(path, { method, headers, body: body && JSON.stringify(body), signal });
    } catch (error) {
      if (error instanceof Refusal) throw error;
      await new Promise((resume) => setTimeout(resume, RETRY_PAUSE));
    }
  }
  throw new Unanswered("No answer: this may not have arrived. Sent again unchanged, it acts only once.");
}

/**
 * @param {number} id
 * @param {string} [route]
 */
export const sessionPath = (id, route) => `sessions/@${id}${route ? `/${route}` : ""}`;

/**
 * Like `sessionPath`, but the daemon refuses the request once the session has been restarted.
 * @param {{ id: number, run: number }} session
 * @param {string} [route]
 */
export const runPath = ({ id, run }, route) => `${sessionPath(id, route)}?${run ? `run=${run}` : ""}`;
