// Links that reset, lag or fall silent, and servers and daemons that come and go.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { after, test } from "node:test";
import { button, enter, launch, PHONE, PROMPT, prepare, reads, shows } from "./browser.js";
import { becomes, daemonPid, info, OWN_ADDRESS, pterm, serve, start, startRecorder } from "./pterm.js";

const browser = await launch();
after(() => browser.close());

const WRITE = /^POST \S*\/write/;

test("a send acts once and in order, however often its connection is reset or slow", async (t) => {
  const { page, proxy, open } = await prepare(t, browser, PHONE);
  const got = await startRecorder("once");
  await open("once");
  await shows(page, /^>$/m);
  proxy.resetAfter(WRITE, 3);
  await page.locator("#keypad textarea").tap();
  await enter(page, "first");
  await enter(page, "second");
  await becomes(got, "first\nsecond\n");
  proxy.delayBy(300);
  for (const line of ["third", "fourth"]) await enter(page, line);
  await becomes(got, "first\nsecond\nthird\nfourth\n");
  await reads(page, "#toasts, #company", ["", ""]);
});

test("a password whose answer is lost is never put back", async (t) => {
  const { page, proxy, open } = await prepare(t, browser, PHONE);
  await start("login", 'read -sp Password: p; echo " length $(expr length $p)"; cat');
  await open("login");
  await page.locator("#keypad [type=password]").fill("hunter2");
  proxy.resetAfter(WRITE, Infinity);
  await button(page, "Send").tap();
  await shows(page, /length 7/);
  await page.locator("#keypad textarea").waitFor();
  proxy.silence();
  await reads(page, "#toasts", /No answer/);
  const values = page
    .locator("input, textarea")
    .evaluateAll((all) => all.map((one) => Object(one).value).join(""));
  assert.equal(await values, "");
  assert.equal((await info("login")).bytes_in, 8);
});

test("a silent link is reported, and nothing that was typed into it arrives late", async (t) => {
  const { page, proxy, open } = await prepare(t, browser, PHONE);
  const got = await startRecorder("late");
  await open("late");
  await shows(page, /^>$/m);
  proxy.silence();
  await page.locator(".xterm textarea").focus();
  await enter(page, "typed");
  await page.locator("#keypad textarea").tap();
  await enter(page, "sent");
  await reads(page, "#link", /connection to pterm web is lost/);
  await reads(page, "#note", /may not have arrived/);
  await reads(page, "#state", ["unknown"]);
  await becomes(() => page.locator("#keypad textarea").inputValue(), "sent");
  proxy.resume();
  await reads(page, "#link", [""]);
  await page.locator("#keypad textarea").fill("afterwards");
  await button(page, "Send").tap();
  await becomes(got, "afterwards\n");
});

test("after a change of network the page goes on by itself, and the old viewer is dropped", async (t) => {
  const { page, proxy, open } = await prepare(t, browser);
  await pterm("new", "roam");
  await open("roam");
  await shows(page, PROMPT);
  proxy.strand();
  await pterm("send", "roam", "echo moved-$((1 + 1))");
  await shows(page, /^moved-2$/m);
  await reads(page, "#link, #note, #company", ["", "", "also here: script"]);
  await enter(page, "echo typed-$((1 + 2))");
  await shows(page, /^typed-3$/m);
  assert.equal((await info("roam")).attached, 1);
});

test("a frozen or stopped daemon makes every state unknown, until it is back", async (t) => {
  const { page, open } = await prepare(t, browser);
  await start("job", "sleep 600");
  await open();
  await reads(page, ".card .state", ["running"]);
  const pid = await daemonPid();
  process.kill(pid, "SIGSTOP");
  const frozen = reads(page, "#link, .card .state", ["The daemon does not answer", "unknown"]);
  await frozen.finally(() => process.kill(pid, "SIGCONT"));
  await reads(page, "#link, .card .state", ["", "running"]);
  await pterm("daemon", "stop", "--kill");
  await reads(page, "#link", /daemon is not running/);
  assert.notEqual(await page.locator(".card .state").textContent(), "running");
  await button(page, "New shell").click();
  await button(page, "Create").click();
  await shows(page, PROMPT);
});

test("every tab recovers from a new token and from read-only, and an old link spoils nothing", async (t) => {
  const { page, server, proxy, open } = await prepare(t, browser, {
    flags: ["--read-only"],
    listen: OWN_ADDRESS,
  });
  const got = await startRecorder("kept");
  await open("kept");
  await shows(page, /^>$/m);
  const other = await page.context().newPage();
  await other.goto(proxy.origin);
  await reads(other, ".card strong", ["kept"]);
  await other.keyboard.press("?");

  await server.stop();
  const second = await serve([], server.url.host);
  t.after(second.stop);
  await other.getByLabel("Token or address").waitFor();
  await page.getByLabel("Token or address").fill(`${second.url}&session=kept`);
  await button(page, "Connect").click();
  await reads(other, "#link, dialog h2", ["", "Keys"]);
  await reads(page, "#link, #note, dialog h2", ["", ""]);
  await enter(page, "writable");
  await becomes(got, "writable\n");

  await other.goto("about:blank");
  await other.goto(`${proxy.origin}/${server.url.hash}`);
  await reads(other, "#link, .card strong, dialog h2", ["", "kept"]);
  assert.equal(await page.evaluate(() => localStorage.token), second.token);
});

test("a large paste over a slow link arrives whole", async (t) => {
  const { page, proxy, open } = await prepare(t, browser);
  await writeFile("pasted", "");
  await start("sink", "stty raw -echo; echo ready; cat >pasted");
  await open("sink");
  await shows(page, /ready/);
  proxy.delayBy(50);
  await page.keyboard.insertText("x".repeat(300_000));
  await becomes(async () => (await readFile("pasted")).length, 300_000);
});
