// Lends the official MCP client to the Rust tests: `node bridge.js REVISION COMMAND ARG...`.
// It prints a line about the server, then answers each line of input with one that has the same id.

import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

/** @typedef {{ id: number, cancel?: boolean, name: string, arguments: Record<string, unknown> }} Order */

const FIRST_WITHOUT_INITIALIZE = "2026-07-28";
const [revision, ...argv] = process.argv.slice(2);

/** @param {object} line */
const say = (line) => console.log(JSON.stringify(line));

const client = new Client(
  { name: "pterm-tests", version: "1" },
  revision >= FIRST_WITHOUT_INITIALIZE
    ? { versionNegotiation: { mode: { pin: revision } } }
    : { supportedProtocolVersions: [revision] },
);
// The client strips the environment. setsid gives the server a process group that a test can kill.
const transport = new StdioClientTransport({
  command: "setsid",
  args: argv,
  env: { PTERM_HOME: process.env.PTERM_HOME ?? "" },
});
await client.connect(transport);
say({
  id: 0,
  pid: transport.pid,
  revision: client.getNegotiatedProtocolVersion(),
  list: await client.listTools(),
});

/** @type {Map<number, AbortController>} */
const calls = new Map();
for await (const line of createInterface({ input: process.stdin })) {
  const { id, cancel, ...call } = /** @type {Order} */ (JSON.parse(line));
  if (cancel) {
    calls.get(id)?.abort();
    continue;
  }
  const controller = new AbortController();
  calls.set(id, controller);
  client.callTool(call, { signal: controller.signal }).then(
    (result) => say({ id, result }),
    (error) => say({ id, error: String(error) }),
  );
}
await client.close();
