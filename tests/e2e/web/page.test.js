// The page in Chromium.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { after, test } from "node:test";
import { enter, launch, PHONE, PROMPT, prepare, press, reads, screenOf, shows } from "./browser.js";
import { becomes, daemonPid, info, OWN_ADDRESS, pterm, serve } from "./pterm.js";

const browser = await launch();
after(() => browser.close());

test("by keyboard alone, a person makes a shell, edits in vim across a reload, renames and kills", async (t) => {
  const { page, server, open } = await prepare(t, browser);
  await open();
  await page.getByText("No sessions yet").waitFor();
  assert.ok(!page.url().includes(server.token));
  await press(page, "c");
  await enter(page, "not valid");
  await reads(page, "dialog [role=alert]", /name/);
  await page.getByLabel("Name", { exact: true }).fill("work");
  await press(page, "Enter");
  await shows(page, PROMPT);

  await enter(page, "vim -u NONE -n note");
  await shows(page, /^~$/m);
  await page.keyboard.type("ihello 漢");
  await press(page, "Escape");
  await shows(page, /^hello 漢$/m);
  const before = await screenOf(page);
  await page.reload();
  await becomes(() => screenOf(page), before);
  await enter(page, ":wq");
  await becomes(() => readFile("note", "utf8"), "hello 漢\n");

  const { cols } = await info("work");
  await page.setViewportSize({ width: 900, height: 500 });
  await becomes(async () => (await info("work")).cols < cols, true);

  await press(page, "Control+b", "$");
  await enter(page, "renamed");
  await becomes(() => page.url(), /#session=renamed$/);
  await reads(page, "dialog", []);
  await press(page, "Control+b", "x", "Tab", "Enter");
  await reads(page, "#state", ["killed"]);
  await page.getByRole("button", { name: "Restart" }).click();
  await reads(page, "#state", ["idle"]);
  await enter(page, "echo $((6 * 7))");
  await shows(page, /^42$/m);
  await press(page, "Control+b", "s");
  await reads(page, ".card a:focus strong", ["renamed"]);
});

test("an agent's command shows live, comes first when it needs a person, and keeps its size", async (t) => {
  const { page, open } = await prepare(t, browser);
  await pterm("new", "first");
  await open();
  const command =
    "echo step-$((0 + 1)); until [ -e go ]; do sleep 0.05; done; read -p 'Go on? ' a; echo got-$a";
  await pterm("run", "-s", "agent", "--timeout", "0", command).catch(() => {});
  await reads(page, "#live .card .text", /step-1/);
  await reads(page, ".card strong", ["first", "agent"]);
  await writeFile("go", "");
  await reads(page, ".card strong", ["agent", "first"]);
  assert.equal(await page.title(), "(1) pterm");
  await page.getByLabel("Filter sessions").fill("waits");
  await reads(page, ".card strong", ["agent"]);
  await press(page, "Enter");
  await shows(page, /^Go on\?$/m);
  assert.equal((await info("agent")).cols, 120);
  await enter(page, "yes");
  await shows(page, /^got-yes$/m);

  await page.getByRole("button", { name: "Run a command" }).click();
  await enter(page, "echo ran-$((1 + 1)); exit 3");
  await shows(page, /^ran-2$/m);
  await reads(page, "#state", ["exit 3"]);
  await page.getByRole("button", { name: "Remove" }).click();
  await press(page, "Tab", "Enter");
  await becomes(() => pterm("ls", "-aq"), "first\nagent\n");
});

test("the page survives restarts of the daemon and the server, and leaves a stopped daemon stopped", async (t) => {
  const { page, server, open } = await prepare(t, browser, { listen: OWN_ADDRESS });
  await pterm("new", "kept");
  await open("kept");
  await shows(page, PROMPT);
  await enter(page, "kept=value");
  await shows(page, /kept=value\n\$/);
  await pterm("daemon", "restart");
  await pterm("send", "kept", "echo one-$kept");
  await shows(page, /^one-value$/m);
  process.kill(await daemonPid(), "SIGKILL");
  await becomes(() => pterm("send", "kept", "echo two-$kept"), /^/);
  await shows(page, /^two-value$/m);

  await server.stop();
  await reads(page, "#link", /Reconnecting/);
  const second = await serve([], server.url.host);
  t.after(second.stop);
  await page.getByLabel("Token or address").fill(second.url.href);
  await press(page, "Enter");
  await becomes(async () => (await info("kept")).attached, 1);
  await reads(page, "#note, #link", ["", ""]);
  await enter(page, "echo three-$kept");
  await shows(page, /^three-value$/m);

  await pterm("daemon", "stop", "--kill");
  await reads(page, "#link", /daemon is not running/);
  // By the second try to reconnect, the first is over.
  await page.waitForEvent("websocket");
  await page.waitForEvent("websocket");
  assert.equal((await fetch(new URL("readyz", second.url))).status, 503);
});

test("markup stays text everywhere, and only web links open", async (t) => {
  const { page, open } = await prepare(t, browser);
  const markup = "<img src=x onerror=alert(1)>";
  const link = (/** @type {string} */ address, /** @type {string} */ text) =>
    `\x1b]8;;${address}\x07${text}\x1b]8;;\x07\n`;
  await writeFile(
    "shown",
    `${link("javascript:alert(1)", "script-link")}${link("https://docs.example/", "web-link")}${markup}\n\x1b]0;${markup}\x07\x1b[38;2;1;99;200mtrue-colour`,
  );
  await pterm("new", "hostile", "--description", markup, "--", "sh", "-c", "cat shown; sleep 600");
  await page.addInitScript(() => {
    window.open = (address) => {
      document.body.dataset.opened = `${document.body.dataset.opened ?? ""}${address}`;
      return null;
    };
  });
  await open();
  await reads(page, ".card .purpose", [markup]);
  await reads(page, ".card .text", /<img src=x onerror=alert\(1\)>/);
  await page.locator(".card").click();
  await shows(page, /^<img src=x onerror=alert\(1\)>$/m);
  const colored = page.locator(".xterm-rows span", { hasText: "true-colour" });
  await becomes(() => colored.evaluate((span) => getComputedStyle(span).color), "rgb(1, 99, 200)");
  const click = (/** @type {string} */ text) =>
    page.locator(".xterm-rows").getByText(text).click({ force: true, delay: 20 });
  await becomes(async () => {
    await click("script-link");
    await click("web-link");
    return page.locator("body").getAttribute("data-opened");
  }, /^(https:\/\/docs\.example\/)+$/);
  await press(page, "Control+b", "[");
  await reads(page, "#lines", /<img src=x/);
  await reads(page, "#lines a", ["web-link"]);
  assert.equal(await page.locator("img").count(), 1);
});

test("history scrolls and searches far beyond the screen, in a bounded window", async (t) => {
  const { page, open } = await prepare(t, browser);
  await pterm("new", "long", "--until", "50000", "--", "sh", "-c", "echo 'Needle (a+b)'; seq 2 50000; cat");
  await open("long");
  await shows(page, /^50000$/m);
  await page.mouse.move(600, 300);
  await becomes(async () => {
    await page.mouse.wheel(0, -4000);
    return page
      .locator("#lines > div")
      .evaluateAll((lines) => Number(lines[0]?.textContent) < 48700 && lines.length);
  }, 1000);
  await press(page, "Control+b", "/");
  await page.keyboard.insertText("needle (a+");
  await reads(page, "#lines [aria-current]", ["Needle (a+b)"]);
  await page.getByRole("button", { name: "Regular expression" }).click();
  await reads(page, "#found", /unclosed/);
  await page.getByLabel("Search all history").fill("^[12]2345$");
  await reads(page, "#lines [aria-current]", ["22345"]);
  await press(page, "Enter");
  await reads(page, "#found", ["Line 12345"]);
  await press(page, "Enter");
  await reads(page, "#found", ["Line 22345 (wrapped)"]);
  await press(page, "Escape");
  assert.equal((await info("long")).bytes_in, 0);
  await enter(page, "live again");
  await shows(page, /^live again$/m);
});

test("a large paste arrives whole in its brackets, and Shift+Enter as the program asked", async (t) => {
  const { page, open } = await prepare(t, browser);
  const script = "stty raw -echo; printf '\\033[?2004h\\033[>1uready'; cat >got";
  await pterm("new", "paste", "--", "sh", "-c", script);
  await open("paste");
  await shows(page, /ready/);
  const text = "é paste ".repeat(20_000);
  await page.locator(".xterm textarea").evaluate((area, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", `${text}\x1b[201~`);
    area.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  }, text);
  await press(page, "Shift+Enter", "Control+b", "Control+b");
  const got = async () => (await readFile("got", "utf8")).replace(text, "TEXT").slice(-99);
  await becomes(got, "\x1b[200~TEXT[201~\x1b[201~\x1b[13;2u\x02");
});

test("on a phone nothing overflows, and the keypad answers a password prompt", async (t) => {
  const { page, open } = await prepare(t, browser, PHONE);
  const name = "a-rather-long-name-".repeat(3);
  await pterm(
    "new",
    name,
    "--",
    "bash",
    "-c",
    'read -sp Password: p; echo " length $(expr length $p)"; sleep 600',
  );
  const overflowing = () =>
    page
      .locator("button:not(#keys *):visible, .state:visible")
      .evaluateAll((all) => all.filter((one) => one.getBoundingClientRect().right > 390).length);
  await open();
  await reads(page, ".card .state", ["asks for a password"]);
  assert.equal(await overflowing(), 0);
  await page.locator(".card header").tap();
  await page.locator("#keypad [type=password]").fill("secret");
  assert.equal(await overflowing(), 0);
  await page.getByRole("button", { name: "Send" }).tap();
  await shows(page, /length 6/);
  await becomes(async () => (await info(name)).cols < 60, true);
  await page.getByRole("button", { name: "C-c" }).tap();
  await reads(page, "#state", /signal 2|exit 130/);
});

test("without xterm.js the page still lists, previews and sends input, and says what to do", async (t) => {
  const { page, open } = await prepare(t, browser);
  await page.route("**/page/vendor/*", (route) => route.fulfill({ status: 404 }));
  await pterm("new", "plain");
  await open();
  await reads(page, ".card .text", /\$/);
  await page.locator(".card").click();
  await page.getByText("PTERM_REQUIRE_XTERM=1").waitFor();
  await enter(page, "echo $((6 * 7))");
  await shows(page, /^42$/m);
});

test("a read-only page shows sessions, offers no change, and follows the system's theme", async (t) => {
  const { page, open } = await prepare(t, browser, { flags: ["--read-only"], colorScheme: "dark" });
  await pterm("new", "seen");
  await open("seen");
  await shows(page, PROMPT);
  await page.getByText("read-only", { exact: true }).waitFor();
  assert.equal(await page.getByRole("button", { name: /Kill|New shell|Run|Rename|Restart|Fit/ }).count(), 0);
  await enter(page, "typed");
  await reads(page, "#toasts", /--read-only/);
  const ink = () => page.locator(".xterm-rows").evaluate((rows) => getComputedStyle(rows).color);
  assert.equal(await ink(), "rgb(213, 219, 222)");
  await page.emulateMedia({ colorScheme: "light" });
  await becomes(ink, "rgb(34, 40, 43)");
  assert.equal((await info("seen")).bytes_in, 0);
});
