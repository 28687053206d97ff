// A modal form.

import { complain, make, messageOf } from "./dom.js";
import { newKey, Unanswered } from "./link/api.js";

/** @typedef {{ label: string, name: string } & Partial<HTMLInputElement>} Field */

/**
 * @typedef {object} Submission
 * @property {Record<string, string>} values
 * @property {string} key The idempotency key. It stays the same while an unanswered form is sent again.
 * @property {() => boolean} isWatched Whether the person is still waiting for the result.
 */

/**
 * Shows a form. It stays open, with all that was typed, while `submit` fails.
 * @param {object} form
 * @param {string} form.title
 * @param {(Node | string)[]} [form.content]
 * @param {Field[]} [form.fields]
 * @param {string} form.verb
 * @param {boolean} [form.danger] Whether Cancel gets the focus, so that no stray Enter confirms.
 * @param {boolean} [form.cancel]
 * @param {(submission: Submission) => Promise<unknown>} [form.submit]
 */
export function openDialog({
  title,
  content = [],
  fields = [],
  verb,
  danger = false,
  cancel = true,
  submit,
}) {
  const labels = fields.map(({ label, ...properties }) => {
    const plain = { autocomplete: /** @type {const} */ ("off"), autocapitalize: "off", spellcheck: false };
    return make("label", {}, label, make("input", { ...plain, ...properties }));
  });
  const problem = make("p", { role: "alert" });
  const progress = make("p", { hidden: true }, "This is under way, and cannot be cancelled.");
  const autofocus = !danger && fields.length === 0;
  const confirm = make("button", { className: danger ? "danger" : "primary", autofocus }, verb);
  const dismiss = make("button", { type: "button", hidden: !cancel, autofocus: danger }, "Cancel");
  const parts = content.map((part) => (typeof part === "string" ? make("p", {}, part) : part));
  const buttons = make("div", { className: "actions" }, dismiss, confirm);
  const footer = make("footer", {}, problem, progress, buttons);
  const form = make("form", {}, make("h2", {}, title), ...parts, ...labels, footer);
  const dialog = make("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, form);

  const showBusy = (/** @type {boolean} */ busy) => {
    confirm.disabled = busy;
    progress.hidden = !busy || !cancel;
    dismiss.textContent = busy ? "Close" : "Cancel";
  };
  let key = newKey();
  dismiss.addEventListener("click", () => dialog.close());
  form.addEventListener("input", () => (key = newKey()));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    problem.textContent = "";
    showBusy(true);
    try {
      const values = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
      await submit?.({ values, key, isWatched: () => dialog.open });
      dialog.close();
    } catch (error) {
      if (!(error instanceof Unanswered)) key = newKey();
      if (!dialog.open) complain(error);
      problem.textContent = messageOf(error);
      showBusy(false);
    }
  });
  document.body.appendChild(dialog).showModal();
  form.querySelector("input")?.select();
  return dialog;
}
