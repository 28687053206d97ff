// The official MCP client against /mcp.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { becomes, info, pterm, serve } from "./pterm.js";

/** @import { TestContext } from "node:test" */

const REVISIONS = {
  "2026-07-28": { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  "2025-11-25": { supportedProtocolVersions: ["2025-11-25"] },
  "2025-03-26": { supportedProtocolVersions: ["2025-03-26"] },
};

/**
 * @param {TestContext} t
 * @param {{ flags?: string[], options?: object, token?: string }} how
 */
async function connect(t, { flags, options, token }) {
  const server = await serve(flags);
  const client = new Client({ name: "pterm-tests", version: "1" }, options);
  t.after(() => client.close().then(server.stop));
  const requestInit = { headers: { authorization: `Bearer ${token ?? server.token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("mcp", server.url), { requestInit }));
  /** @type {(name: string, given: Record<string, unknown>, signal?: AbortSignal) => Promise<string>} */
  const call = async (name, given, signal) => {
    const [block] = (await client.callTool({ name, arguments: given }, { signal })).content;
    return block.type === "text" ? block.text : block.type;
  };
  const tools = (await client.listTools()).tools.map((tool) => tool.name);
  return { client, call, tools };
}

for (const [revision, options] of Object.entries(REVISIONS)) {
  test(`a client of ${revision} runs commands, and a call that it cancels leaves its output unread`, async (t) => {
    const { client, call, tools } = await connect(t, { options });
    assert.equal(client.getNegotiatedProtocolVersion(), revision);
    assert.deepEqual(tools, ["run", "open", "send", "read", "list", "kill", "manage"]);
    assert.match(await call("run", { command: "echo hello; exit 3" }), /exit=3.*\nhello\n?$/);

    const session = `job-${revision}`;
    const cancel = new AbortController();
    const command = `until [ -e ${session} ]; do sleep 0.05; done; echo finished`;
    const running = call("run", { session, command }, cancel.signal);
    await becomes(async () => (await info(session)).state, "running");
    cancel.abort();
    await assert.rejects(running);
    await call("run", { command: `touch ${session}` });
    await becomes(async () => (await info(session)).state, "idle");
    assert.match(await call("read", { session }), /^finished$/m);
  });
}

test("a read-only server offers only the tools that read", async (t) => {
  await pterm("new", "shown", "--", "cat");
  const { call, tools } = await connect(t, { flags: ["--read-only"] });
  assert.deepEqual(tools, ["read", "list"]);
  assert.match(await call("list", {}), /shown/);
  await assert.rejects(call("run", { command: "true" }), /read-only/);
});

test("a wrong token cannot connect", (t) =>
  assert.rejects(connect(t, { token: "wrong" }), /wrong token|401|Unauthorized/));
