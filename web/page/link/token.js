// The token. All tabs share it through local storage, and only one that the server takes is stored.
// It is not in a cookie, which every other port of this host would get too.

import { openDialog } from "../dialog.js";
import { memory } from "../dom.js";
import { checkAccess, Refusal } from "./api.js";

/** @type {HTMLDialogElement | undefined} */
let question;

/**
 * Stores a token if the server takes it, and fails if not.
 * @param {string} given The token, or an address that has it.
 */
export async function offerToken(given) {
  const token = (/[#&]token=([^&]*)/.exec(given)?.[1] ?? given).replace(/[^!-~]/g, "");
  await checkAccess(token);
  memory.token = token;
  dispatchEvent(new Event("tokenchange"));
}

/**
 * Finds out whether the server refuses this page, which a WebSocket that fails does not tell.
 * Returns the reason, and asks for the token if that is what is wrong.
 */
export async function diagnoseRefusal() {
  const { token } = memory;
  const failure = await checkAccess(token ?? "").catch((error) => error);
  if (!(failure instanceof Refusal) || token !== memory.token) return "";
  if (failure.status !== 401) return `The server refuses this page: ${failure.message}`;
  if (!question?.open) question = askForToken();
  return "The server refuses this page's token.";
}

export const dismissTokenQuestion = () => question?.close();

const askForToken = () =>
  openDialog({
    title: "This page needs the token",
    content: ["Open the address that pterm web printed when it started, or paste it here."],
    fields: [{ label: "Token or address", name: "token", type: "password", required: true }],
    verb: "Connect",
    cancel: false,
    submit: ({ values }) => offerToken(values.token),
  });
