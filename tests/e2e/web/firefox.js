// A real Firefox, driven over WebDriver BiDi. Playwright drives only its own builds of Firefox.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { on, once } from "node:events";
import { mkdtemp, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { becomes, DEADLINE } from "./pterm.js";

/** @import { TestContext } from "node:test" */

/** WebDriver's names for keys. */
const [ENTER, CONTROL] = ["\ue007", "\ue009"];

/**
 * Starts Firefox, and returns the way to send it commands. The test fails on any script error.
 * @param {TestContext} t
 */
async function connect(t) {
  const find = "command -v firefox-esr || command -v firefox || ! echo 'this test needs firefox' >&2";
  const profile = resolve(await mkdtemp("firefox-"));
  // The test reaches only its own server, and so should the browser.
  await writeFile(`${profile}/user.js`, 'user_pref("network.dns.disabled", true);');
  const flags = ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile];
  const firefox = spawn(String(execFileSync("sh", ["-c", find])).trim(), flags, {
    stdio: ["ignore", "ignore", "pipe"],
  });
  const ended = once(firefox, "exit");
  /** @type {string[]} */
  const faults = [];
  t.after(async () => {
    firefox.kill();
    await ended;
    assert.deepEqual(faults, []);
  });
  let address;
  for await (const [line] of on(createInterface(firefox.stderr), "line", {
    signal: AbortSignal.timeout(DEADLINE),
  })) {
    address = /ws:\S+/.exec(line)?.[0];
    if (address) break;
  }
  const socket = new WebSocket(`${address}/session`);
  await once(socket, "open");
  /** @type {((answer: any) => void)[]} */
  const waiting = [];
  socket.addEventListener("message", ({ data }) => {
    const message = JSON.parse(data);
    if (message.params?.type === "javascript") faults.push(message.params.text);
    waiting[message.id]?.(message);
  });
  /** @type {(method: string, params: object) => Promise<any>} */
  return async (method, params) => {
    const answer = await new Promise((done) =>
      socket.send(JSON.stringify({ id: waiting.push(done) - 1, method, params })),
    );
    assert.equal(answer.type, "success", answer.message);
    return answer.result;
  };
}

/**
 * @param {TestContext} t
 * @param {string} url
 */
export async function openInFirefox(t, url) {
  const send = await connect(t);
  await send("session.new", { capabilities: {} });
  const { context } = await send("browsingContext.create", { type: "tab" });
  await send("session.subscribe", { events: ["log.entryAdded"], contexts: [context] });
  await send("browsingContext.navigate", { context, url, wait: "complete" });
  /** @type {(selector: string, read: string) => Promise<any[]>} */
  const readAll = async (selector, read) => {
    const expression = `JSON.stringify([...document.querySelectorAll(${JSON.stringify(selector)})].map(${read}))`;
    const { result } = await send("script.evaluate", {
      expression,
      target: { context },
      awaitPromise: false,
    });
    return JSON.parse(result.value);
  };
  /** @type {(type: string, actions: object[]) => Promise<unknown>} */
  const perform = (type, actions) =>
    send("input.performActions", { context, actions: [{ type, id: type, actions }] });
  const stroke = (/** @type {string} */ value) => ["keyDown", "keyUp"].map((type) => ({ type, value }));
  return {
    /** @type {(selector: string, expected: RegExp | string[]) => Promise<void>} */
    reads: (selector, expected) =>
      becomes(() => readAll(selector, "(one) => one.textContent.replaceAll('\\xa0', ' ').trim()"), expected),
    /** @param {string} selector */
    async click(selector) {
      const boxes = () => readAll(selector, "(one) => one.getBoundingClientRect()");
      await becomes(async () => (await boxes())[0]?.width > 0, true);
      const [{ x, y, width, height }] = await boxes();
      const move = { type: "pointerMove", x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
      await perform("pointer", [move, ...["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }))]);
    },
    /** @param {string} text */
    type: (text) => perform("key", [...text.replaceAll("\n", ENTER)].flatMap(stroke)),
    /** @param {string} key */
    control: (key) => perform("key", stroke(CONTROL).toSpliced(1, 0, ...stroke(key))),
  };
}
