// The page's questions: what to start, a new name, whether to kill, the token.

import { call, sessionPath, setToken } from "./api.js";
import { complain, make, messageOf } from "./dom.js";
import { isFinished, linkTo } from "./status.js";

/** @import { Session } from "./status.js" */

/** @typedef {{ label: string, name: string } & Partial<HTMLInputElement>} Field */

/**
 * Shows a form. It stays open, with all that was typed, while `submit` fails.
 * @param {object} form
 * @param {string} form.title
 * @param {(Node | string)[]} [form.content]
 * @param {Field[]} [form.fields]
 * @param {string} form.verb
 * @param {"primary" | "danger"} [form.look]
 * @param {boolean} [form.cancel]
 * @param {(values: Record<string, FormDataEntryValue>) => Promise<unknown>} [form.submit]
 */
export function ask({ title, content = [], fields = [], verb, look = "primary", cancel = true, submit }) {
  const labels = fields.map(({ label, ...properties }) => {
    const input = make("input", {
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: false,
      ...properties,
    });
    return make("label", {}, label, input);
  });
  const problem = make("p", { role: "alert" });
  const confirm = make("button", { className: look, autofocus: fields.length === 0 }, verb);
  const dismiss = make("button", { type: "button", hidden: !cancel }, "Cancel");
  dismiss.addEventListener("click", () => dialog.close());
  const parts = content.map((part) => (typeof part === "string" ? make("p", {}, part) : part));
  const buttons = make("div", { className: "actions" }, dismiss, confirm);
  const form = make("form", {}, make("h2", {}, title), ...parts, ...labels, problem, buttons);
  const dialog = make("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit?.(Object.fromEntries(new FormData(form)));
      dialog.close();
    } catch (error) {
      problem.textContent = messageOf(error);
      confirm.disabled = false;
    }
  });
  document.body.appendChild(dialog).showModal();
  form.querySelector("input")?.select();
  return new Promise((closed) => dialog.addEventListener("close", closed));
}

/** The session that this page started last, which is the person's own to resize. */
export let startedHere = 0;

/**
 * @param {string} route
 * @param {object} values
 */
async function start(route, values) {
  const { id } = await call("POST", route, { ...values, timeout: 0 });
  startedHere = id;
  location.hash = linkTo(`@${id}`);
}

/** @type {(near?: Session) => Field} */
const directory = (near) => ({
  label: "Directory",
  name: "cwd",
  value: near?.cwd ?? "",
  placeholder: "where pterm web runs",
});

/** @param {Session} [near] The open session, whose directory is offered. */
export const createShell = (near) =>
  ask({
    title: "New shell",
    fields: [
      { label: "Name", name: "session", placeholder: "optional" },
      directory(near),
      { label: "Description", name: "description", placeholder: "optional" },
    ],
    verb: "Create",
    submit: (values) => start("sessions", values),
  });

/** @param {Session} [near] */
export const runCommand = (near) =>
  ask({
    title: "Run a command",
    fields: [
      { label: "Command", name: "command", required: true },
      directory(near),
      { label: "In the shell named", name: "session", placeholder: "optional: else it runs on its own" },
    ],
    verb: "Run",
    submit: (values) => start("run", values),
  });

/** @param {Session} session */
export const rename = ({ id, name }) =>
  ask({
    title: `Rename ${name}`,
    fields: [{ label: "Name", name: "name", value: name, required: true }],
    verb: "Rename",
    submit: async (values) => values.name === name || call("POST", sessionPath(id, "rename"), values),
  });

/** @param {Session} session */
export function restart(session) {
  const submit = () => call("POST", sessionPath(session.id, "restart"));
  if (isFinished(session) && session.shell) return submit().catch(complain);
  const live = !isFinished(session);
  const content = [`This ${live ? "ends what runs now, and " : ""}starts again: ${session.command}`];
  return ask({
    title: `Restart ${session.name}?`,
    content,
    verb: "Restart",
    look: live ? "danger" : "primary",
    submit,
  });
}

/** @param {Session} session */
export const kill = ({ id, name }) =>
  ask({
    title: `Kill ${name}?`,
    content: ["All its processes end. Its history stays readable."],
    verb: "Kill",
    look: "danger",
    submit: () => call("POST", sessionPath(id, "kill")),
  });

/** @param {Session} session */
export const remove = ({ id, name }) =>
  ask({
    title: `Remove ${name}?`,
    content: ["Its history is deleted for good."],
    verb: "Remove",
    look: "danger",
    submit: () => call("DELETE", sessionPath(id)),
  });

export const askForToken = () =>
  ask({
    title: "This page needs the token",
    content: ["Open the address that pterm web printed when it started, or paste it here."],
    fields: [{ label: "Token or address", name: "token", type: "password", required: true }],
    verb: "Connect",
    cancel: false,
    submit: ({ token }) => {
      setToken(String(token).replace(/^.*#token=/, ""));
      return call("GET", "openapi.json");
    },
  });
