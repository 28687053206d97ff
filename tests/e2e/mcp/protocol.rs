//! What MCP clients need of a server: revisions, schemas, cancellation and set-up.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::agent::{Agent, NEWEST};
use crate::harness::{Pterm, Running, gate};

const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/man/pterm-mcp.7");

#[test]
fn the_newest_revision_and_those_with_initialize_all_work() {
    let pterm = Pterm::new();
    for revision in [NEWEST, "2025-06-18", "2025-03-26", "2024-11-05"] {
        let mut agent = Agent::start(&pterm, revision, &["mcp"]);
        assert_eq!(agent.server["revision"], revision);
        assert_eq!(agent.call("run", json!({"command": "echo hi"})).is("exit=0"), "hi\n");
        agent.fails("read", json!({"session": "nope"}), "nope");
    }
}

#[test]
fn the_list_of_tools_is_small_and_flat_and_the_manual_agrees_with_it() {
    let pterm = Pterm::new();
    let agent = Agent::new(&pterm);
    let bytes = agent.server["list"].to_string().len();
    println!("tools/list: {bytes} bytes");
    assert!(bytes <= 7000, "{bytes} bytes");
    assert_eq!(agent.tool_names(), ["run", "open", "send", "read", "list", "kill", "manage"]);

    let manual = std::fs::read_to_string(MANUAL).unwrap();
    let sections: Vec<_> = manual.split("\n.Sh EXAMPLES").next().unwrap().split("\n.Ss ").skip(1).collect();
    assert_eq!(sections.len(), agent.tools().len());
    for (tool, section) in agent.tools().iter().zip(sections) {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        assert!(tool["description"].as_str().is_some_and(|text| !text.is_empty()), "{tool}");
        assert_eq!(tool["annotations"]["readOnlyHint"] == true, ["read", "list"].contains(&name));
        let properties = schema["properties"].as_object().unwrap();
        assert!(properties.values().all(is_flat), "{schema}");
        assert_eq!(section.lines().next(), Some(name));
        assert_eq!(arguments_in(section), properties.keys().map(String::as_str).collect(), "of {name}");
    }
}

fn is_flat(property: &Value) -> bool {
    let is_plain = |keyword: &String| ["type", "description", "items", "enum"].contains(&keyword.as_str());
    property["type"].is_string()
        && property.as_object().unwrap().keys().all(is_plain)
        && property.get("items").is_none_or(is_flat)
}

/// The words that a part of the manual marks as arguments.
fn arguments_in(section: &str) -> BTreeSet<&str> {
    let lists = section.lines().filter_map(|line| line.strip_prefix(".It Ar ").or(line.strip_prefix(".Ar ")));
    lists.flat_map(str::split_whitespace).filter(|word| ![",", "."].contains(word)).collect()
}

#[test]
fn a_cancelled_call_leaves_its_command_running_and_blocks_no_other() {
    let pterm = Pterm::new();
    let mut agent = Agent::new(&pterm);
    let command = "mkfifo gate; echo before; cat gate; echo after; (exit 4)";
    let slow = agent.begin("run", json!({"session": "slow", "command": command, "until": "never"}));
    pterm.wait_for_history("slow", "before\n");
    assert_eq!(agent.call("run", json!({"command": "echo meanwhile"})).is("exit=0"), "meanwhile\n");

    agent.cancel(slow);
    agent.call("run", json!({"command": "echo through >gate"})).is("exit=0");
    pterm.wait_for_state("slow", "idle");
    agent.call("read", json!({"session": "slow"})).shows("exit=4", "before\nthrough\nafter\n");
}

#[test]
fn the_server_outlasts_garbage_and_leaves_when_its_input_ends() {
    let pterm = Pterm::new();
    assert_eq!(pterm.ok(&["mcp"]), "");
    let mut server = pterm.spawn(&["mcp"]);
    server.write("not json\n{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n");
    server.wait_for_stdout(r#""id":1,"result""#);
    server.finish().exits(0);
}

#[test]
fn each_bad_request_gets_its_error_and_the_server_goes_on() {
    let meta = |revision: &str| json!({"io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": {}});
    let request =
        |method: &str, params: Value| json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    let pterm = Pterm::new();
    for (message, code) in [
        (json!([request("ping", json!({}))]), -32600),
        (json!({"id": 1, "method": "ping"}), -32600),
        (request("ping", json!("text")), -32600),
        (request("resources/list", json!({})), -32601),
        (request("ping", json!({"_meta": meta(NEWEST)})), -32601),
        (request("tools/call", json!({"name": "rum"})), -32602),
        (request("tools/call", json!({"name": "run", "arguments": []})), -32602),
        (request("server/discover", json!({})), -32602),
        (request("tools/list", json!({"_meta": meta("2999-01-01")})), -32022),
    ] {
        let mut server = pterm.spawn(&["mcp"]);
        server.write(format!("{message}\n"));
        server.wait_for_stdout("\n");
        server.write(format!("{}\n", request("ping", json!({}))));
        let answers: Vec<Value> =
            server.finish().exits(0).lines().map(|line| line.parse().unwrap()).collect();
        assert_eq!(answers[0]["error"]["code"], code, "{message}");
        assert_eq!(answers[1..], [json!({"jsonrpc": "2.0", "id": 1, "result": {}})]);
    }
}

#[test]
fn the_printed_config_starts_a_server_with_the_same_flags_and_home() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "ci-1", "--", "cat"]);
    let printed = pterm.ok(&["mcp", "--print-config", "--read-only", "--scope", "ci-*"]);
    let configs: Vec<Value> =
        printed.lines().filter(|line| line.starts_with('{')).map(|line| line.parse().unwrap()).collect();
    let server = &configs[0]["mcpServers"]["pterm"];
    let args: Vec<_> = server["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()).collect();
    assert!(args.ends_with(&["mcp", "--read-only", "--scope", "ci-*"]), "{args:?}");

    let line = printed.lines().find_map(|line| line.strip_prefix("codex mcp add pterm -- ")).unwrap();
    assert_eq!(shlex::split(line).unwrap()[1..], args);

    let mut started =
        Running::start(pterm.program(server["command"].as_str().unwrap()).env_clear().args(args));
    started.mcp_initialize("2025-11-25");
    started.mcp_call(2, "list", json!({}));
    started.wait_for_stdout("[ci-1 ");
}

#[test]
fn a_client_that_has_gone_leaves_its_calls_output_unread() {
    let pterm = Pterm::new();
    let script = format!("pterm mcp > >(head -1; {}); echo ended", gate("leave"));
    let mut client = Running::start(pterm.program("bash").args(["-c", &script]));
    client.mcp_initialize("2025-06-18");
    client.mcp_call(
        2,
        "run",
        json!({"session": "a", "command": format!("echo on''e; {}; echo two", gate("go"))}),
    );
    pterm.wait_for_history("a", "one\n");
    pterm.write("leave", "");
    client.wait_for_stdout("ended");
    pterm.write("go", "");
    assert!(pterm.ok(&["wait", "a"]).ends_with("one\ntwo\n"));
}
