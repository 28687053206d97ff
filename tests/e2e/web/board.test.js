// The inbox, workspaces, the search through all sessions, a shell's commands, and many sessions.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { after, test } from "node:test";
import { button, enter, launch, PHONE, PROMPT, prepare, press, reads, shows } from "./browser.js";
import { becomes, info, pterm, start, startRecorder } from "./pterm.js";

const browser = await launch();
after(() => browser.close());

/** Script text that waits for a file of this name. @param {string} name */
const untilFile = (name) => `until [ -e ${name} ]; do sleep 0.05; done`;

test("questions are answered in place, and an answer to a prompt that has gone is refused", async (t) => {
  const { page, open } = await prepare(t, browser);
  const script =
    "read -p 'Deploy? [y/N] ' a; read -p 'Which host? ' b; read -p 'Wipe it? ' c; echo got-$a-$b-$c; cat";
  await start("asks", script);
  await open();
  await reads(page, "#inbox .message", ["Deploy? [y/N]"]);
  await button(page, "y").click();
  await reads(page, "#inbox .message", ["Which host?"]);
  await page.locator("#inbox textarea").fill("mine");
  await pterm("send", "asks", "theirs");
  await reads(page, "#inbox .message", ["Wipe it?"]);
  await press(page, "Enter");
  await reads(page, "#toasts", /has gone/);
  await page.locator("#inbox textarea").fill("no");
  await press(page, "Enter");
  await becomes(() => pterm("read", "asks"), /got-y-theirs-no/);
  assert.equal((await info("asks")).attached, 0);
});

test("an agent's permission menu is worked from its card", async (t) => {
  const { page, open } = await prepare(t, browser, PHONE);
  const report = (/** @type {string} */ fields) => `printf '\\033]7501;app=agent:${fields}\\007'`;
  const ask = report(`state=blocked:kind=permission:msg=${btoa("approve Bash: touch made.txt")}`);
  await start("agent", `stty raw -echo; ${ask}; head -c 7 >keys; ${report("state=working")}; sleep 600`);
  await open();
  await reads(page, "#inbox :is(.state, .message)", ["asks for permission", "approve Bash: touch made.txt"]);
  for (const key of ["Down", "Down", "Enter"]) await button(page, key).tap();
  await reads(page, ".card .state", ["running agent"]);
  assert.equal(await readFile("keys", "utf8"), "\x1b[B\x1b[B\r");
});

test("failures and notices are news, a prompt outranks a bell, and seen and muted are the daemon's", async (t) => {
  const { page, open } = await prepare(t, browser);
  await open();
  await start("rings", `printf '\\033]9;<b>Tests passed</b>\\007'; ${untilFile("ask")}; read -p 'Go on? '`);
  await reads(page, "#inbox .message", ["<b>Tests passed</b>"]);
  await writeFile("ask", "");
  await reads(page, "#inbox .message", ["Go on?"]);
  for (const name of ["fails", "looked-at"]) await start(name, "sleep 0.2; exit 3");
  await reads(page, "#inbox .state", ["waits for an answer", "exit 3", "exit 3"]);
  await page.locator(".card", { hasText: "fails" }).getByText("Dismiss").click();
  await page.locator(".card", { hasText: "rings" }).getByText("Mute").click();
  await reads(page, "#inbox strong", ["looked-at"]);
  await page.locator("#inbox header").click();
  await becomes(async () => JSON.parse(await pterm("inbox", "--json")), []);
  await pterm("set", "rings", "--no-mute");
  await becomes(() => page.title(), /^\(1\)/);
});

test("a need raises a desktop notification that leads to its session", async (t) => {
  const { page, open } = await prepare(t, browser, { permissions: ["notifications"] });
  await page.addInitScript(() => {
    // The browser's own notifications are kept for the test, and a headless page always has the focus.
    document.hasFocus = () => false;
    window.Notification = class extends Notification {
      constructor(/** @type {string} */ title, options = {}) {
        super(title, options);
        this.addEventListener("show", () => Object.assign(window, { shown: this }));
      }
    };
  });
  await open();
  await button(page, "Notify me when a session needs me").click();
  await page.locator("#notify[aria-pressed=true]").waitFor();
  await start("deploy", "read -p 'Ship it? '");
  const shown = () => page.evaluate(() => `${Object(window).shown?.title}|${Object(window).shown?.body}`);
  await becomes(shown, "deploy: waits for an answer|Ship it?");
  await page.evaluate(() => Object(window).shown.dispatchEvent(new Event("click")));
  await reads(page, "#name", ["deploy"]);
});

test("a window's panes show together, and typing goes to the one that the heading names", async (t) => {
  const { page, open } = await prepare(t, browser);
  await pterm("new", "left", "--workspace", "shop");
  await pterm("split", "left", "--name", "right");
  await pterm("new", "second", "--workspace", "shop");
  await open();
  await reads(page, "#groups h2", ["shop 3"]);
  await page.locator(".card header", { hasText: "left" }).click();
  await shows(page, PROMPT);
  await enter(page, "echo in-$PTERM_SESSION");
  await shows(page, /^in-left$/m);
  await page.locator(".pane").last().click();
  await enter(page, "echo in-$PTERM_SESSION");
  await reads(page, "#name", ["right"]);
  await shows(page, /^in-right$/m);
  await page.locator("#fit").waitFor({ state: "hidden" });
  const [left, right] = [await info("left"), await info("right")];
  assert.ok(
    Math.abs(left.cols - right.cols) <= 1 && left.cols + right.cols < 119,
    `${left.cols} ${right.cols}`,
  );

  await press(page, "Control+b", "z");
  await becomes(() => page.locator(".pane").count(), 1);
  await pterm("pane", "zoom", "right");
  await becomes(() => page.locator(".pane").count(), 2);
  await press(page, "Control+b", "1");
  await reads(page, "#name, #windows [aria-current] strong", ["second", "1:second"]);
  await button(page, "Split below").click();
  await reads(page, "#name", /^(?!second$)/);
  await becomes(() => page.locator(".pane").count(), 2);
  await button(page, "New window").click();
  await reads(page, "#windows [aria-current] strong", /^2:/);
});

test("a phone shows a window's panes one at a time", async (t) => {
  const { page, open } = await prepare(t, browser, PHONE);
  await startRecorder("top", "top> ");
  await pterm("split", "top", "--below", "--name", "bottom");
  await open("top");
  await shows(page, /^top>$/m);
  assert.equal(await page.locator(".pane").count(), 1);
  await page.locator("#pane-tabs").getByText("bottom").tap();
  await shows(page, PROMPT);
  await page.locator("#keypad textarea").fill("echo on-$PTERM_SESSION");
  await button(page, "Send").tap();
  await shows(page, /^on-bottom$/m);
  await becomes(async () => (await info("bottom")).cols < 60, true);
});

test("a search through all sessions lands on the line, and a command opens its own output", async (t) => {
  const { page, open } = await prepare(t, browser);
  await pterm("run", "-s", "work", "seq 3000; echo '<i>Need'le'</i>'; seq 3000");
  await pterm("run", "-s", "work", "echo first; echo second; (exit 3)").catch(() => {});
  await pterm("run", "-s", "work", "echo after");
  await start("other", "echo a needle too; sleep 600", "--until", "too");
  await open();
  await page.locator(".card").first().waitFor();
  await press(page, "f");
  await page.getByLabel("Text to find").fill("needle");
  await reads(page, "#matches mark", ["Needle", "needle"]);
  await page.locator("#matches a").first().click();
  await reads(page, "#name, #lines [aria-current]", ["work", "<i>Needle</i>"]);
  assert.ok(Number((await page.locator("#lines [aria-current]").boundingBox())?.y) < 600);

  await button(page, "Commands").click();
  await reads(page, "#command-list .state", /^exit 0 · .*s,exit 3 · .*s,exit 0 · .*s$/);
  await page.locator("#command-list [data-tone=bad]").click();
  await reads(page, "#lines > div", ["first", "second"]);
  await page.goBack();
  await reads(page, "#find-summary", ["2 lines in 2 sessions"]);
});

test("lost sessions are restored from the board", async (t) => {
  const { page, open } = await prepare(t, browser);
  await pterm(
    "new",
    "server",
    "--workspace",
    "shop",
    "--resume",
    "echo resumed; sleep 600",
    "--",
    "sleep",
    "600",
  );
  await pterm("new", "a-rather-long-name-".repeat(3));
  await open();
  await reads(page, ".card .state", ["running", "idle"]);
  // A power cut ends the keeper, the daemon and the program at once.
  const pids = [...JSON.parse(await pterm("daemon", "status", "--json")).pids, (await info("server")).pid];
  for (const signal of ["SIGSTOP", "SIGKILL"]) for (const pid of pids) process.kill(pid, signal);
  await becomes(async () => (await info("server")).state, "lost");
  await page.locator("#restore").click();
  await page.locator("dialog .primary").click();
  await reads(page, "dialog dd", /^resumed/);
  assert.ok(Number((await page.locator("dialog dd").first().boundingBox())?.width) > 200);
  await reads(page, ".card .text", /resumed/);
  await page.locator("#lost").waitFor({ state: "hidden" });
});

test("with 500 sessions every card in sight has its preview, and a change costs little traffic", async (t) => {
  const { page, server, proxy, open } = await prepare(t, browser, {
    viewport: { width: 3400, height: 2400 },
  });
  const create = async (/** @type {number} */ index) => {
    const body = JSON.stringify({
      session: `s${index}`,
      argv: ["sh", "-c", `echo hello; exec sleep 600`],
      timeout: 0,
    });
    const made = await fetch(new URL("sessions", server.url), {
      method: "POST",
      headers: { "x-api-key": server.token },
      body,
    });
    assert.equal(made.status, 201);
  };
  for (let index = 0; index < 500; index += 20) {
    await Promise.all(Array.from({ length: 20 }, (_, more) => create(index + more)));
  }
  await open();
  await reads(page, "#live .count", ["500"]);
  const previews = (/** @type {Element[]} */ cards) =>
    cards.filter((card) => card.getBoundingClientRect().top < innerHeight).map((card) => card.textContent);
  await becomes(async () => {
    const texts = await page.locator(".card .text").evaluateAll(previews);
    return texts.length > 64 && texts.every((text) => text === "hello");
  }, true);

  await page.setViewportSize({ width: 1100, height: 640 });
  await page.getByLabel("Filter sessions").fill("s499");
  await reads(page, ".card .text", ["hello"]);
  const before = proxy.bytesToPage();
  await pterm("rename", "s499", "s499-renamed");
  await reads(page, ".card strong", ["s499-renamed"]);
  assert.ok(proxy.bytesToPage() - before < 3000, `${proxy.bytesToPage() - before} bytes`);
  await press(page, "Enter");
  await shows(page, /^hello$/m);
  assert.ok(Number((await page.locator("#sidebar [aria-current]").boundingBox())?.y) < 640);
});
