// The pterm on PATH, for the tests in this folder.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

/** Long enough for a loaded machine. Only a failing test waits this long. */
export const DEADLINE = 60_000;

/**
 * Runs pterm, which must succeed, and returns its output.
 * @param {...string} args
 */
export const pterm = async (...args) =>
  (await promisify(execFile)("pterm", args, { timeout: DEADLINE })).stdout;

/** @param {string} name */
export const info = async (name) => JSON.parse(await pterm("info", name, "--json"));

/**
 * Starts `pterm web`.
 * @param {string[]} [flags]
 */
export async function serve(flags = [], listen = "127.0.0.1:0") {
  const child = spawn("pterm", ["web", "--listen", listen, ...flags], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(child, "exit");
  const [line] = await once(createInterface({ input: child.stdout }), "line", {
    signal: AbortSignal.timeout(DEADLINE),
  });
  const url = new URL(line);
  const stop = () => {
    child.kill();
    return ended;
  };
  return { url, token: url.hash.replace("#token=", ""), stop };
}

/**
 * Waits until `probe` gives the expected value, or text that matches it.
 * @param {() => unknown} probe
 * @param {unknown} expected
 */
export async function becomes(probe, expected) {
  const giveUp = Date.now() + DEADLINE;
  for (;;) {
    try {
      const seen = await probe();
      return expected instanceof RegExp
        ? assert.match(String(seen), expected)
        : assert.deepEqual(seen, expected);
    } catch (error) {
      if (Date.now() > giveUp) throw error;
      await sleep(25);
    }
  }
}
