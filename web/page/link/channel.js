// A WebSocket with a heartbeat. It opens again whenever it closes or falls silent, until it is stopped.

import { memory } from "../dom.js";
import { noteHeartbeat, SILENCE_TIMEOUT } from "./clock.js";

const MAX_RETRY_PAUSE = 3000;

/**
 * @typedef {object} ChannelOwner
 * @property {() => string} path
 * @property {() => void} opened
 * @property {(message: any) => void} received Gets parsed JSON, or a binary message's bytes.
 * @property {() => void} closed
 */

export class Channel {
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {AbortController | undefined} Aborting it removes the listeners of one socket or one pause. */
  #listeners;
  #failures = 0;
  /** Ends the silence that an open socket is allowed, or the pause before the next socket. */
  #timer = 0;
  #owner;

  /** @param {ChannelOwner} owner */
  constructor(owner) {
    this.#owner = owner;
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  start() {
    const options = this.#reset();
    const url = new URL(this.#owner.path(), location.href);
    url.protocol = url.protocol.replace("http", "ws");
    url.searchParams.set("heartbeat", "true");
    const token = btoa(memory.token ?? "")
      .replaceAll("+", "-")
      .replaceAll("/", "_")
      .replaceAll("=", "");
    const socket = new WebSocket(url, ["pterm", `token.${token}`]);
    socket.binaryType = "arraybuffer";
    this.#socket = socket;
    socket.addEventListener("open", () => this.#owner.opened(), options);
    socket.addEventListener("message", ({ data }) => this.#receive(data), options);
    socket.addEventListener("close", () => this.#retry(), options);
    this.#awaitMessage();
  }

  stop() {
    this.#reset();
  }

  /**
   * Drops the message if the socket is not open. Nothing is kept for later, since late keys could do harm.
   * @param {Uint8Array | object} message
   */
  send(message) {
    if (this.isOpen)
      this.#socket?.send(message instanceof Uint8Array ? message.slice() : JSON.stringify(message));
  }

  /** Ends the socket or the pause, and returns the options for the listeners of the next one. */
  #reset() {
    clearTimeout(this.#timer);
    this.#listeners?.abort();
    this.#socket?.close();
    this.#listeners = new AbortController();
    return { signal: this.#listeners.signal };
  }

  #awaitMessage() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#retry(), SILENCE_TIMEOUT);
  }

  /** @param {string | ArrayBuffer} data */
  #receive(data) {
    this.#awaitMessage();
    const message = typeof data === "string" ? JSON.parse(data) : new Uint8Array(data);
    if (message.type === "beat") {
      noteHeartbeat(message.at);
      return this.send(message);
    }
    if (message instanceof Uint8Array || message.type === "update") this.#failures = 0;
    this.#owner.received(message);
  }

  #retry() {
    const options = this.#reset();
    this.#timer = setTimeout(() => this.start(), Math.min(250 * 2 ** this.#failures++, MAX_RETRY_PAUSE));
    // A phone that wakes, a network that returns or a token from any tab need not wait out the pause.
    for (const event of ["visibilitychange", "online", "storage", "tokenchange"]) {
      addEventListener(event, () => this.start(), options);
    }
    this.#owner.closed();
  }
}
