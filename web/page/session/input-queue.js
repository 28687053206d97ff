// Input on its way to a session. The server confirms each piece, so the page knows what may be lost.

import { toast } from "../dom.js";

/** @import { Channel } from "../link/channel.js" */

const PIECE_BYTES = 16 << 10;
/** The heartbeat shares the socket, and would be late behind the whole of a large paste. */
const MAX_UNCONFIRMED_BYTES = 64 << 10;
const MAX_QUEUED_BYTES = 16 << 20;

export class InputQueue {
  /** @type {Uint8Array[]} */
  #pieces = [];
  #queuedBytes = 0;
  #unconfirmedBytes = 0;
  /** Whether a socket has closed. Until then, keys that are typed ahead wait for the first one to open. */
  #hasBroken = false;
  #channel;

  /** @param {Channel} channel */
  constructor(channel) {
    this.#channel = channel;
  }

  /** @param {Uint8Array} bytes */
  push(bytes) {
    if (this.#hasBroken && !this.#channel.isOpen) return toast("Not connected: what you typed was not sent.");
    if (this.#queuedBytes + bytes.length > MAX_QUEUED_BYTES) {
      return toast(`Not sent: at most ${MAX_QUEUED_BYTES >> 20} MiB can be pasted at once.`);
    }
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      this.#pieces.push(bytes.subarray(start, start + PIECE_BYTES));
    }
    this.#queuedBytes += bytes.length;
    this.flush();
  }

  /** @param {number} length How many more bytes the server has passed on. */
  confirm(length) {
    this.#unconfirmedBytes -= length;
    this.flush();
  }

  /** Drops what is still queued, and returns whether any input was unconfirmed. */
  abandon() {
    const incomplete = this.#unconfirmedBytes + this.#queuedBytes > 0;
    this.#hasBroken = true;
    this.#pieces = [];
    this.#queuedBytes = this.#unconfirmedBytes = 0;
    return incomplete;
  }

  /** Whether some input has not yet been handed to the socket. */
  get isBacklogged() {
    return this.#queuedBytes > 0;
  }

  /** Sends as much as the socket may take now. */
  flush() {
    while (this.#channel.isOpen && this.#unconfirmedBytes < MAX_UNCONFIRMED_BYTES) {
      const piece = this.#pieces.shift();
      if (!piece) return;
      this.#queuedBytes -= piece.length;
      this.#unconfirmedBytes += piece.length;
      this.#channel.send(piece);
    }
  }
}
