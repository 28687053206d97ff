// A real Chromium, and the page in it as a person meets it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { startProxy } from "./proxy.js";
import { becomes, DEADLINE, pterm, serve } from "./pterm.js";

/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */
/** @import { TestContext } from "node:test" */

export const PHONE = { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true };

export const SIDEWAYS = { ...PHONE, viewport: { width: 780, height: 340 } };
export const PROMPT = /^\$$/m;

export function launch() {
  const find = "command -v chromium || command -v chromium-browser || command -v google-chrome";
  const executablePath = execFileSync("sh", ["-c", `${find} || ! echo 'these tests need chromium' >&2`]);
  // The tests reach only their own server, and so should the browser.
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*"];
  return chromium.launch({ executablePath: String(executablePath).trim(), args });
}

/**
 * Starts a server, a proxy before it that can break the link, and a blank page.
 * The test fails on any script error or breach of the page's policy,
 * and its sessions go with it.
 * @param {TestContext} t
 * @param {Browser} browser
 * @param {{ flags?: string[], listen?: string } & BrowserContextOptions} [how]
 */
export async function prepare(t, browser, { flags, listen, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1100, height: 640 }, ...options });
  context.setDefaultTimeout(DEADLINE);
  const page = await context.newPage();
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on(
    "console",
    (message) => /Content.Security|Trusted/i.test(message.text()) && faults.push(message.text()),
  );
  const server = await serve(flags, listen);
  const proxy = await startProxy(server.url);
  t.after(async () => {
    await context.close();
    await server.stop();
    proxy.close();
    const names = (await pterm("ls", "-aq")).split("\n").filter(Boolean);
    if (names.length > 0) await pterm("rm", "--force", ...names);
    assert.deepEqual(faults, []);
  });
  const open = (session = "") =>
    page.goto(`${proxy.origin}/${server.url.hash}${session && `&session=${session}`}`);
  return { page, server, proxy, open };
}

/**
 * The text of the live screen that has the keyboard, a line for each row.
 * @param {Page} page
 */
export async function screenOf(page) {
  const rows = await page.locator("#screen :is([aria-current] .xterm-rows, .text) > div").allTextContents();
  return rows.map((row) => row.replaceAll("\u00a0", " ").trimEnd()).join("\n");
}

/** @type {(page: Page, pattern: RegExp) => Promise<void>} */
export const shows = (page, pattern) => becomes(() => screenOf(page), pattern);

/** @type {(page: Page, selector: string, expected: RegExp | string[]) => Promise<void>} */
export const reads = (page, selector, expected) =>
  becomes(() => page.locator(selector).allTextContents(), expected);

/** @type {(page: Page, line: string) => Promise<void>} */
export async function enter(page, line) {
  await page.keyboard.insertText(line);
  await page.keyboard.press("Enter");
}

/** @type {(page: Page, ...keys: string[]) => Promise<void>} */
export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/**
 * Does `act`, which copies, and waits for the clipboard to hold the expected text.
 * @type {(page: Page, act: () => Promise<unknown>, expected: string) => Promise<void>}
 */
export async function copies(page, act, expected) {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await act();
  await becomes(() => page.evaluate(() => navigator.clipboard.readText()), expected);
}

/** @type {(page: Page, name: string) => import("playwright-core").Locator} */
export const button = (page, name) => page.getByRole("button", { name, exact: true });
