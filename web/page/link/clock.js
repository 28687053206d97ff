// The server's clock, as its heartbeat tells it. Changes quote it, so that the server can drop late ones.

/**
 * After this many milliseconds with no heartbeat, the link counts as lost. The server drops input that
 * is over 6 seconds old, so none can arrive once the page has said so.
 */
export const SILENCE_TIMEOUT = 7500;

let heardAt = 0;
let offset = 0;

/** @param {number} serverTime */
export function noteHeartbeat(serverTime) {
  heardAt = Date.now();
  offset = serverTime - heardAt;
}

export const serverNow = () => Date.now() + offset;

export const isServerHeard = () => Date.now() - heardAt < SILENCE_TIMEOUT;
