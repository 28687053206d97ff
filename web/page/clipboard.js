// Copying to the system's clipboard.

import { complain, toast } from "./dom.js";

/**
 * @param {string | Promise<string>} text Browsers allow a copy only just after a key or a click, so text
 * that is still being fetched is handed over as a promise.
 * @param {string} [done] What to say afterwards.
 */
export async function copy(text, done = "Copied.") {
  const blob = Promise.resolve(text).then((whole) => new Blob([whole], { type: "text/plain" }));
  try {
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    toast(done);
  } catch {
    await blob.then(() => toast("The browser did not allow a copy to the clipboard."), complain);
  }
}
