// The page shows the daemon's screen and history, and what is copied from them is exact.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button, copies, enter, launch, PROMPT, prepare, press, reads, screenOf, shows } from "./browser.js";
import { becomes, info, pterm, start } from "./pterm.js";

/** @import { Page } from "playwright-core" */

const browser = await launch();
after(() => browser.close());

/** @type {(page: Page, text: string) => Promise<{ x: number, y: number, width: number, height: number }>} */
const rowWith = async (page, text) =>
  (await page.locator(".xterm-rows > div", { hasText: text }).first().boundingBox()) ?? assert.fail(text);

test("a narrowed window shows the daemon's screen, and a wrapped line is copied and linked whole", async (t) => {
  const { page, open } = await prepare(t, browser);
  const address = `https://docs.example/${"0123456789".repeat(15)}`;
  await pterm("new", "wide");
  await page.addInitScript(() => {
    window.open = (opened) => {
      document.body.dataset.opened = String(opened);
      return null;
    };
  });
  await open("wide");
  await shows(page, PROMPT);
  await enter(page, "seq 50; printf 'https://docs.%s/' example; printf '0123456789%.0s' {1..15}; echo");
  await shows(page, /789\n\$$/);
  for (const width of [760, 1000, 800]) {
    const { cols } = await info("wide");
    await page.setViewportSize({ width, height: 640 });
    await becomes(async () => (await info("wide")).cols !== cols, true);
    await becomes(async () => {
      assert.equal((await screenOf(page)).trimEnd(), (await pterm("screen", "wide")).trimEnd());
    }, undefined);
    await shows(page, /789\n\$\s*$/);
  }
  const row = await rowWith(page, "https://docs.example/");
  await page.mouse.move(row.x + 1, row.y + 5);
  await page.mouse.down();
  await page.mouse.move(row.x + row.width - 2, row.y + 2 * row.height + 5, { steps: 3 });
  await page.mouse.up();
  await copies(page, () => press(page, "Control+Shift+C"), address);
  await becomes(async () => {
    await page.mouse.click(row.x + 30, row.y + row.height + 5, { delay: 20 });
    return page.locator("body").getAttribute("data-opened");
  }, address);
});

test("a selection follows its text as output scrolls", async (t) => {
  const { page, open } = await prepare(t, browser);
  await start("log", "stty -echo; seq 100; echo chosen; seq 3; while read n; do seq -f 'more-%g' $n; done");
  await open("log");
  await shows(page, /^chosen$/m);
  const row = await rowWith(page, "chosen");
  await page.mouse.dblclick(row.x + 10, row.y + 5);
  await pterm("send", "log", "5");
  await shows(page, /^more-5$/m);
  const marked = () => page.locator(".xterm-selection div").first().boundingBox();
  await becomes(
    async () => Math.round(Number((await marked())?.y)),
    Math.round((await rowWith(page, "chosen")).y),
  );
  await pterm("send", "log", "200");
  await shows(page, /^more-200$/m);
  await copies(page, () => press(page, "Control+Shift+C"), "chosen");
});

test("a copy from the history keeps blank lines, and is whole beyond what is loaded", async (t) => {
  const { page, open } = await prepare(t, browser);
  await start("long", "printf 'top\\n\\n\\n  indented\\n'; seq 5 3000; printf 'a\\n\\nb'; sleep 600");
  await open("long");
  await shows(page, /^b$/m);
  const numbers = Array.from({ length: 2996 }, (_, index) => index + 5).join("\n");
  const whole = `top\n\n\n  indented\n${numbers}\na\n\nb`;
  const line = (/** @type {number} */ number) => page.locator(`[data-line="${number}"]`);
  /** @type {(number: number, x: number) => Promise<void>} */
  const extendTo = (number, x) => line(number).click({ position: { x, y: 5 }, modifiers: ["Shift"] });
  await press(page, "Control+b", "[");
  await line(3001).click({ position: { x: 40, y: 5 } });
  await extendTo(3003, 500);
  await copies(page, () => press(page, "Control+c"), "a\n\nb");
  await press(page, "Control+a");
  await copies(page, () => press(page, "Control+Shift+C"), whole);

  // The first click only clears the selection.
  for (const _ of [1, 2]) await line(3003).click({ position: { x: 500, y: 5 } });
  await press(page, "Home");
  await extendTo(4, 40);
  await copies(page, () => press(page, "Control+c"), whole.slice("top\n\n\n".length));
  assert.equal((await info("long")).bytes_in, 0);
});

test("the history pages up, keeps its end current, and its colours can be read", async (t) => {
  const { page, open } = await prepare(t, browser, { colorScheme: "light" });
  await start(
    "live",
    "seq 500; printf '\\033[97mwhite\\033[m\\n'; while read n; do seq -f 'new-%g' $n; done",
  );
  await open("live");
  await shows(page, /^white$/m);
  const fromEnd = () =>
    page
      .locator("#lines")
      .evaluate((list) => Math.round((list.scrollHeight - list.scrollTop) / list.clientHeight));
  await press(page, "Shift+PageUp");
  await becomes(fromEnd, 2);
  await press(page, "Shift+PageUp");
  await becomes(fromEnd, 3);
  const color = await page
    .locator("#lines")
    .getByText("white")
    .evaluate((span) => getComputedStyle(span).color);
  assert.ok(Number(color.match(/\d+/)) < 150, color);
  await press(page, "End");
  await becomes(fromEnd, 1);
  for (const count of [3, 700]) {
    await pterm("send", "live", String(count));
    await reads(page, "#lines", new RegExp(`new-${count}$`));
    await becomes(fromEnd, 1);
  }
});

test("a search shows a match far into a line, keeps its case rule, and gives the whole error", async (t) => {
  const { page, open } = await prepare(t, browser);
  await start(
    "far",
    "printf 'filler %.0s' {1..3000}; printf 'NEEDLE%s' X; printf ' tail%.0s' {1..500}; echo; cat",
  );
  await open("far");
  await shows(page, /tail/);
  await press(page, "Control+b", "/");
  await button(page, "Regular expression").click();
  await page.getByLabel("Search all history").fill("needle\\S");
  await reads(page, "#found", ["Line 1"]);
  const isInView = await page.locator("#lines").evaluate((list) => {
    const [match] = Object(CSS.highlights).get("match");
    const [{ top }, box] = [match.getBoundingClientRect(), list.getBoundingClientRect()];
    return String(match) === "NEEDLEX" && top > box.top && top < box.bottom;
  });
  assert.ok(isInView);
  await page.getByLabel("Search all history").fill(`${"long ".repeat(30)}(`);
  await reads(page, "#found", /unclosed/);
  assert.ok(await page.locator("#found").evaluate((found) => found.scrollWidth <= found.clientWidth));
});
