// The pterm on PATH, for the tests in this folder.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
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

/** @type {(name: string, script: string, ...flags: string[]) => Promise<string>} */
export const start = (name, script, ...flags) => pterm("new", name, ...flags, "--", "bash", "-c", script);

/**
 * Starts a session that prompts for lines and keeps them. Returns the way to read what it has had.
 * @param {string} name
 */
export async function startRecorder(name, prompt = "> ") {
  await writeFile(name, "");
  await start(name, `while read -rp '${prompt}' line; do echo "$line" >>${name}; done`);
  return () => readFile(name, "utf8");
}

/** The process id of the daemon. */
export const daemonPid = async () => Number(JSON.parse(await pterm("daemon", "status", "--json")).pid);

/**
 * A free port on a loopback address that only this process uses, so that nobody takes the port between
 * two servers.
 */
export const OWN_ADDRESS = `127.${1 + (process.pid >> 16)}.${(process.pid >> 8) & 255}.${process.pid & 255}:0`;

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
