// Talking to the server. Addresses are relative, so that a proxy may serve the page under any path.

import { memory } from "./dom.js";

/** @typedef {{ code: string, message: string }} Failure */

let token = memory.token ?? "";

/**
 * Not in a cookie, which every other port of this host would get too.
 * @param {string} given
 */
export function setToken(given) {
  token = given.replace(/[^!-~]/g, "");
  memory.token = token;
}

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

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function call(method, path, body) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("Cannot reach the server.");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  throw new Refusal(response.status, answer?.error?.message ?? `The server answered ${response.status}.`);
}

/**
 * Whether the server refuses the token, which a WebSocket that fails does not tell.
 * This route starts no daemon.
 */
export async function tokenIsRefused() {
  // Another tab may have been given a newer one.
  token = memory.token ?? token;
  const failure = await call("GET", "openapi.json").catch((error) => error);
  return failure instanceof Refusal && failure.status === 401;
}

/**
 * @param {number} id
 * @param {string} [route]
 */
export const sessionPath = (id, route) => `sessions/@${id}${route ? `/${route}` : ""}`;

/** A WebSocket that opens again whenever it closes, until it is stopped. */
export class Channel {
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {AbortController | undefined} */
  #listening;
  #failures = 0;
  #timer = 0;

  /**
   * @param {object} owner
   * @param {() => string} owner.path
   * @param {() => void} owner.opened
   * @param {(message: any) => void} owner.received Gets parsed JSON, or a binary message's bytes.
   * @param {() => void} owner.closed
   */
  constructor(owner) {
    this.owner = owner;
  }

  start() {
    this.stop();
    const url = new URL(this.owner.path(), location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const encoded = btoa(token).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
    const socket = new WebSocket(url, ["pterm", `token.${encoded}`]);
    socket.binaryType = "arraybuffer";
    this.#socket = socket;
    this.#listening = new AbortController();
    const options = { signal: this.#listening.signal };
    socket.addEventListener("open", () => this.owner.opened(), options);
    socket.addEventListener("message", ({ data }) => this.#receive(data), options);
    socket.addEventListener("close", () => this.#retry(options), options);
  }

  stop() {
    clearTimeout(this.#timer);
    this.#listening?.abort();
    this.#socket?.close();
  }

  /**
   * Returns whether the socket is open. Nothing is kept for later: late keys could do harm.
   * @param {Uint8Array<ArrayBuffer> | object} message
   */
  send(message) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(message instanceof Uint8Array ? message.slice() : JSON.stringify(message));
    return true;
  }

  /** @param {string | ArrayBuffer} data */
  #receive(data) {
    const message = typeof data === "string" ? JSON.parse(data) : new Uint8Array(data);
    if (message.type !== "error") this.#failures = 0;
    this.owner.received(message);
  }

  /** @param {{ signal: AbortSignal }} options */
  #retry(options) {
    this.#timer = setTimeout(() => this.start(), Math.min(250 * 2 ** this.#failures++, 5000));
    // A phone that wakes should not sit out the pause.
    document.addEventListener("visibilitychange", () => this.start(), options);
    addEventListener("online", () => this.start(), options);
    this.owner.closed();
  }
}
