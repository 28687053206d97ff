// The page on a phone: the keypad, composed input, swipes and little room.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, launch, PHONE, prepare, press, reads, SIDEWAYS, shows } from "./browser.js";
import { becomes, info, pterm, start, startRecorder } from "./pterm.js";

const browser = await launch();
after(() => browser.close());

test("the keypad sends a draft once, keeps it under other keys, and keeps its lines", async (t) => {
  const { page, open } = await prepare(t, browser, PHONE);
  const got = await startRecorder("pad");
  await open("pad");
  await shows(page, /^>$/m);
  const field = page.locator("#keypad textarea");
  await field.fill("once");
  const send = await button(page, "Send").boundingBox();
  for (const _ of [1, 2]) await page.touchscreen.tap(Number(send?.x) + 10, Number(send?.y) + 10);
  await field.fill("one\ntwo");
  await button(page, "Up").tap();
  await shows(page, /\^\[\[A$/m);
  assert.equal(await field.inputValue(), "one\ntwo");
  for (const _ of "\x1b[A") await button(page, "Backspace").tap();
  await button(page, "Send").tap();
  await becomes(got, "once\none\ntwo\n");
  assert.ok((await info("pad")).cols < 60);
  await reads(page, "#company", [""]);
});

test("only the word that autocorrect settles on is sent", async (t) => {
  const { page, open } = await prepare(t, browser, PHONE);
  const got = await startRecorder("words");
  await open("words");
  await shows(page, /^>$/m);
  await page.locator("#keypad textarea").tap();
  // An Android keyboard composes each word, names no key, and at a space commits its correction.
  const devtools = await page.context().newCDPSession(page);
  /** @type {(text: string, more?: object) => Promise<unknown>} */
  const compose = async (text, more) => {
    await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", windowsVirtualKeyCode: 229 });
    await devtools.send("Input.imeSetComposition", { text, selectionStart: 1, selectionEnd: 1, ...more });
  };
  for (const text of ["t", "te", "teh"]) await compose(text);
  await devtools.send("Input.insertText", { text: "the " });
  await devtools.send("Input.insertText", { text: "ned" });
  await compose("end", { replacementStart: 4, replacementEnd: 7 });
  await devtools.send("Input.insertText", { text: "end" });
  assert.equal((await info("words")).bytes_in, 0);
  await press(page, "Enter");
  await becomes(got, "the end\n");
});

test("sideways there is a terminal, a pager takes swipes and pages, and the history resizes nothing", async (t) => {
  const { page, open } = await prepare(t, browser, SIDEWAYS);
  await start("pager", "seq 500 | less");
  await open("pager");
  await shows(page, /^1\n2\n/);
  // The first key also resizes the session, and less may drop a key that comes with that signal.
  await button(page, "Tab").tap();
  await becomes(async () => (await info("pager")).rows < 24, true);
  const { cols, rows } = await info("pager");
  assert.ok(rows >= 14 && cols >= 90, `${cols}x${rows}`);
  const top = async () => Number((await pterm("screen", "pager")).split("\n")[0]);
  await becomes(top, 1);
  await button(page, "PageDown").tap();
  await becomes(top, rows);
  const before = await top();
  const devtools = await page.context().newCDPSession(page);
  for (const y of [250, 220, 190, 160, 130]) {
    const type = y === 250 ? "touchStart" : "touchMove";
    await devtools.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x: 300, y }] });
  }
  await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await becomes(async () => (await top()) >= before + 5, true);

  await button(page, "History and search").tap();
  // A phone's keyboard takes its room only once the field is there.
  await page.getByLabel("Search all history").waitFor();
  await page.setViewportSize({ width: 780, height: 200 });
  await page.getByLabel("Search all history").fill("nothing");
  await reads(page, "#found", ["No match"]);
  assert.equal((await info("pager")).rows, rows);
});

test("a long question shows whole, and other cards are compact", async (t) => {
  const { page, open } = await prepare(t, browser, PHONE);
  for (let count = 0; count < 8; count++) await start(`job-${count}`, "seq 50; sleep 600");
  await open();
  await reads(page, ".card >> nth=7", /4950/);
  assert.ok(Number((await page.locator(".card").last().boundingBox())?.y) < 780);
  const question = `Really ${"drop the table of all customers and ".repeat(5)}go on? [y/N]`;
  await start("asks", `read -p '${question} '`);
  await reads(page, "#inbox .message", [question]);
  const isCut = (/** @type {Element} */ one) =>
    one.scrollWidth > one.clientWidth || one.scrollHeight > one.clientHeight;
  assert.equal(await page.locator("#inbox .message").evaluate(isCut), false);
});

test("the frame of a wide menu takes no rows of its own on a card", async (t) => {
  const { page, open } = await prepare(t, browser, PHONE);
  const rule = "─".repeat(100);
  const rows = [`╭${rule}╮`, `│${" 1. Yes".padEnd(100)}│`, `╰${rule}╯`, "Which?"];
  await start("menu", `read -p '${rows.join("\n")}'`);
  await open();
  await reads(page, "#inbox .text > div", rows);
  const heights = await page
    .locator("#inbox .text > div")
    .evaluateAll((all) => all.map((row) => row.clientHeight));
  assert.ok(Math.max(...heights) < 20, String(heights));
});

test("sideways a dialog opens with its title and its buttons in sight", async (t) => {
  const { page, open } = await prepare(t, browser, SIDEWAYS);
  await open();
  await page.locator("#empty").waitFor();
  for (const key of ["?", "c", "r"]) {
    await press(page, key);
    const frame = await page.locator("dialog").boundingBox();
    for (const part of ["h2", ".primary"]) {
      const box = await page.locator(`dialog ${part}`).boundingBox();
      assert.ok(frame && box && box.y > frame.y && box.y + box.height < frame.y + frame.height, key + part);
    }
    await press(page, "Escape");
    await page.locator("dialog").waitFor({ state: "detached" });
  }
});

test("long names leave room for the other tabs", async (t) => {
  const { page, open } = await prepare(t, browser, PHONE);
  const long = "a-rather-long-name-".repeat(3);
  await pterm("new", long, "--workspace", long);
  await pterm("split", long, "--name", "short");
  await open(long);
  await reads(page, "#pane-tabs strong", [long, "short"]);
  const isInSight = (/** @type {Element} */ one) => {
    const { left, right } = one.getBoundingClientRect();
    return left >= 0 && right <= innerWidth;
  };
  for (const tab of await page.locator("#tabs :is(h2, a)").all()) assert.ok(await tab.evaluate(isInSight));
});
