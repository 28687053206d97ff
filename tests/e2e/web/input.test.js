// What is typed goes to the session that the person sees, and an action to the run that they chose.

import assert from "node:assert/strict";
import { mkdir } from "node:fs/promises";
import { after, test } from "node:test";
import { button, enter, launch, PROMPT, prepare, press, reads, shows } from "./browser.js";
import { becomes, info, pterm, start, startRecorder } from "./pterm.js";

const browser = await launch();
after(() => browser.close());

test("typing goes to the open session wherever the focus has strayed", async (t) => {
  const { page, open } = await prepare(t, browser);
  const got = await startRecorder("mine");
  await startRecorder("other", "Go on? [Y/n] ");
  await open("mine");
  await shows(page, /^>$/m);
  const strays = {
    n: () => page.mouse.click(100, 600),
    exit: () => page.locator("#name").click(),
    "tail x.log": async () => {
      await page.mouse.move(600, 300);
      await page.mouse.wheel(0, -100);
      await page.locator("#lines > div").first().waitFor();
    },
    "q/": () => press(page, "Control+b", "["),
    x: () => button(page, "Switch between light and dark").click(),
    "": () => page.locator("#size").click(),
  };
  for (const [line, stray] of Object.entries(strays)) {
    await stray();
    await page.keyboard.type(`${line}\n`);
  }
  await becomes(got, `${Object.keys(strays).join("\n")}\n`);
  assert.equal((await info("other")).bytes_in, 0);

  await press(page, "Control+b", "x");
  await page.keyboard.type("yes\nalive\n", { delay: 20 });
  await becomes(got, /alive\n$/);
});

test("keys typed straight after a switch go to the new session, though its socket is slow to open", async (t) => {
  const { page, proxy, open } = await prepare(t, browser);
  await startRecorder("old");
  const got = await startRecorder("new");
  await open("old");
  await shows(page, /^>$/m);
  proxy.delayBy(200);
  await press(page, "Control+b");
  await page.keyboard.type("nahead\n");
  await becomes(got, "ahead\n");
  assert.equal((await info("old")).bytes_in, 0);
});

test("typing goes nowhere once the open session is removed, even if its name is used again", async (t) => {
  const { page, open } = await prepare(t, browser);
  await startRecorder("gone");
  await startRecorder("other");
  await open("gone");
  await shows(page, /^>$/m);
  await pterm("rm", "--force", "gone");
  await reads(page, "#missing h2", ["gone was removed"]);
  const got = await startRecorder("gone");
  await reads(page, "#sidebar strong", ["other", "gone"]);
  await page.keyboard.type("n\nrun\n");
  await page.locator("#sidebar").getByText("gone").click();
  await reads(page, "#name", ["gone"]);
  await shows(page, /^>$/m);
  await enter(page, "chosen");
  await becomes(got, "chosen\n");
  assert.equal((await info("other")).bytes_in, 0);

  await pterm("detach", "gone");
  await reads(page, "#missing h2", /^Detached/);
  await button(page, "Attach again").click();
  await shows(page, /chosen/);
});

test("a double click and an exact name open the session that was meant, and the filter is then cleared", async (t) => {
  const { page, open } = await prepare(t, browser);
  for (const name of ["build-2", "build", "c", "d"]) await start(name, "sleep 600");
  await open();
  const card = await page.locator(".card").first().boundingBox();
  await page.mouse.move(Number(card?.x) + 40, Number(card?.y) + 110);
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await reads(page, "#name", ["build-2"]);
  }
  assert.match(page.url(), /=build-2$/);
  await page.goBack();
  await page.getByLabel("Filter sessions").fill("build");
  await press(page, "Enter");
  await reads(page, "#name", ["build"]);
  await page.keyboard.type("x");
  await shows(page, /^x/);
  await page.goBack();
  await reads(page, ".card strong", ["build-2", "build", "c", "d"]);
});

test("an action is refused once its session has been restarted", async (t) => {
  const { page, open } = await prepare(t, browser);
  await start("job", "sleep 600");
  await pterm("kill", "job");
  await open("job");
  for (const action of ["Remove", "Kill", "Restart"]) {
    await button(page, action).click();
    await pterm("restart", "job");
    const { pid } = await info("job");
    await page.locator("dialog .danger").click();
    await reads(page, "dialog [role=alert]", /restarted/);
    assert.equal((await info("job")).pid, pid);
    await button(page, "Cancel").click();
  }
});

test("a slow action says that it cannot be cancelled, and takes no keyboard when it ends", async (t) => {
  const { page, proxy, open } = await prepare(t, browser);
  await mkdir("elsewhere", { recursive: true });
  await pterm("new", "shell", "--cwd", "elsewhere");
  await pterm("new", "here");
  await open("here");
  await shows(page, PROMPT);
  await press(page, "Control+b", "r");
  await page.getByLabel("Command", { exact: true }).fill("echo in-$(basename $PWD)");
  await page.getByLabel("In the shell named").fill("shell");
  proxy.silence();
  await press(page, "Enter");
  await page.getByText("cannot be cancelled").waitFor();
  const answered = page.waitForResponse("**/run");
  await button(page, "Close").click();
  proxy.resume();
  await answered;
  await becomes(() => pterm("read", "shell"), /^in-elsewhere$/m);
  await enter(page, "echo still-$((1 + 1))");
  await shows(page, /^still-2$/m);
  await reads(page, "#name", ["here"]);
});

test("an input method's text arrives once, when it is committed", async (t) => {
  const { page, open } = await prepare(t, browser);
  const got = await startRecorder("ime");
  await open("ime");
  await shows(page, /^>$/m);
  const devtools = await page.context().newCDPSession(page);
  for (const text of ["に", "にほ", "にほん"]) {
    await devtools.send("Input.imeSetComposition", { text, selectionStart: 1, selectionEnd: 1 });
  }
  await devtools.send("Input.insertText", { text: "日本" });
  await shows(page, /^> 日本$/m);
  await press(page, "Enter");
  await becomes(got, "日本\n");
});
