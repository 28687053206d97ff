// The main flows in Firefox.

import { test } from "node:test";
import { openInFirefox } from "./firefox.js";
import { becomes, pterm, serve, startRecorder } from "./pterm.js";

const ROWS = ".pane[aria-current] .xterm-rows > div";

test("in Firefox a person answers, makes a shell, types in panes, searches, copies and kills", async (t) => {
  const server = await serve();
  t.after(server.stop);
  const got = await startRecorder("asks", "Go on? ");
  const page = await openInFirefox(t, server.url.href);
  await page.click("#inbox textarea");
  await page.type("yes\n");
  await becomes(got, "yes\n");

  await page.click("#create");
  await page.type("work\n");
  await page.reads(ROWS, /^\$,/);
  await page.click("#name");
  await page.type("seq 200; echo found-$((6 * 7))\n");
  await page.reads(ROWS, /,found-42,/);
  await pterm("split", "work", "--name", "beside");
  await page.click(".pane + .pane");
  await page.reads("#name", ["beside"]);
  await page.reads(ROWS, /^\$,/);
  await page.type("echo in-$PTERM_SESSION\n");
  await page.reads(ROWS, /,in-beside,/);

  await page.control("b");
  await page.type("f");
  await page.click("#find-text");
  await page.type("found-42\n");
  await page.click("#matches a");
  await page.reads("#name, #lines [aria-current]", ["work", "found-42"]);
  await page.control("a");
  await page.control("c");
  await page.reads("#toasts", /Copied/);
  await page.click("#kill");
  await page.click("dialog .danger");
  await page.reads("#state", ["killed"]);
});
