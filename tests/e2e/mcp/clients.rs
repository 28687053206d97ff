//! What real MCP clients and their models do, and what a new agent needs to know.

use serde_json::{Value, json};

use super::Agent;
use crate::harness::{Pterm, Running, gate};

#[test]
fn what_clients_and_models_add_to_a_call_is_no_error() {
    let pterm = Pterm::new();
    let mut agent = Agent::new(&pterm);
    for description in ["first purpose", "another"] {
        let run = json!({
            "session": "a", "command": "echo hi", "description": description, "wait_for_previous": true,
            "nested": false, "cwd": "", "env": [], "kill_after": 0, "until": "", "max_tokens": 0,
        });
        assert_eq!(agent.call("run", run).is("exit=0"), "hi\n");
    }
    assert_eq!(pterm.session("a")["description"], "first purpose");
    agent.fails("run", json!({"command": "true", "sesion": "a", "wait_for_previous": true}), "\"session\"");

    let open = json!({"session": "b", "argv": ["stty", "size"], "cols": 0, "rows": 0.0, "kill_after": 0, "until": "0\n"});
    assert_eq!(agent.call("open", open).body, "40 120\n");
    let mut read = json!({
        "session": "b", "command": 0, "since": 0, "head": 0, "tail": 0, "quiet": 0, "grep": "", "context": 0,
        "max_tokens": 0, "screen": false, "raw": false,
    });
    assert_eq!(agent.call("read", read.clone()).body, "40 120\n");
    read["screen"] = true.into();
    agent.call("read", read).shows("screen", "40 120");
    agent
        .call("manage", json!({"session": "a", "action": "clear", "cols": 0, "rows": 0, "name": ""}))
        .is("cleared");
}

#[test]
fn a_new_agent_learns_what_runs_where_and_what_failed() {
    let pterm = Pterm::new();
    (1..=11).for_each(|number| drop(pterm.ok(&["run", "-s", "build", &format!("echo step {number}")])));
    pterm.ok(&["send", "build", "seq 3; (exit 2)"]);
    pterm.wait_for_output(&["log", "--failed"], "exit 2");
    pterm.wait_for_state("build", "idle");
    pterm.ok(&["run", "-s", "web", "--until", "up\n", "echo up; sleep 600"]);

    let mut agent = Agent::new(&pterm);
    let listed = agent.call("list", json!({}));
    listed.shows(
        "[web running] echo up; sleep 600 (in ",
        "[build idle] last command exit=2: seq 3; (exit 2) (in ",
    );
    assert!(listed.body.ends_with(", 4 unread lines)"), "{listed:?}");
    let details = agent.call("list", json!({"session": "build"})).body;
    let commands: Vec<_> = details.lines().filter(|line| line.starts_with("command ")).collect();
    assert!(commands.len() == 10 && commands[9].starts_with("command 12 (exit=2 "), "{details}");
    assert_eq!(
        agent.call("read", json!({"session": "build", "command": 3})).is("[build exit=0]"),
        "step 3\n"
    );
    assert_eq!(
        agent.call("read", json!({"session": "build", "command": -1})).is("[build exit=2]"),
        "1\n2\n3\n"
    );
}

#[test]
fn an_agent_waits_on_and_searches_several_sessions_within_its_scope() {
    let pterm = Pterm::new();
    pterm.ok(&["run", "-s", "private", "echo result; false || true"]);
    let mut agent = Agent::start(&pterm, "2025-11-25", &["mcp", "--scope", "job-*"]);
    for name in ["job-a", "job-b"] {
        let command = format!("echo noise; {}; seq -f 'resul''t %g' 999", gate(name));
        agent.call("run", json!({"session": name, "command": command, "timeout": 0}));
    }
    for (sessions, name) in [("job-a, job-b", "job-b"), ("*", "job-a")] {
        let read = agent.begin("read", json!({"session": sessions}));
        pterm.write(name, "");
        agent.finish(read).shows(&format!("[{name} exit=0"), "result 999\n");
    }
    let found = agent.call("read", json!({"session": "*", "grep": "result", "max_tokens": 50}));
    found.shows(
        "[matches in 2 sessions]",
        "job-a:1001:result 999\n… earlier matches omitted: read(session=job-b)",
    );
    assert!(found.body.len() < 400 && !agent.call("list", json!({})).body.contains("private"), "{found:?}");
    agent.fails("read", json!({"session": "job-a,private", "grep": "result"}), "no session named");
    agent.fails("read", json!({"session": "*", "tail": 1}), "name one");
}

#[test]
fn a_shell_that_an_agent_opens_has_the_servers_path() {
    let pterm = Pterm::new();
    pterm.executable("venv/bin/venv-tool", "#!/bin/sh\necho found");
    let start = r#"PATH=~/venv/bin:$PATH exec pterm mcp"#;
    let mut server = Running::start(pterm.program("bash").args(["-c", start]));
    server.mcp_initialize("2025-11-25");
    server.mcp_call(2, "open", json!({"session": "s"}));
    server.wait_for_stdout("; new shell in /");
    assert_eq!(pterm.ok(&["run", "-s", "s", "venv-tool"]), "found\n");
}

#[test]
fn a_long_call_reports_progress_only_to_a_client_that_asks() {
    let pterm = Pterm::new();
    let mut server = pterm.spawn(&["mcp"]);
    server.mcp_initialize("2025-11-25");
    let arguments = json!({"command": gate("go")});
    server.mcp_call(2, "run", arguments.clone());
    let params = json!({"name": "run", "arguments": arguments, "_meta": {"progressToken": "mine"}});
    server
        .write(format!("{}\n", json!({"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": params})));
    server.wait_for_stdout("waiting for 2s");
    pterm.write("go", "");
    let said = server.finish().exits(0);
    let messages = said.lines().map(|line| line.parse::<Value>().unwrap());
    let progress = messages.filter(|message| message["method"] == "notifications/progress");
    for (message, count) in progress.zip(1..) {
        assert!(
            message["params"]["progressToken"] == "mine"
                && message["params"]["progress"].as_f64() == Some(count.into())
        );
    }
}

#[test]
fn the_instructions_say_first_when_to_choose_pterm() {
    let pterm = Pterm::new();
    let mut server = pterm.spawn(&["mcp"]);
    server.mcp_initialize("2025-11-25");
    let hello: Value = server.wait_for_stdout("\n").parse().unwrap();
    let shown = &hello["result"]["instructions"].as_str().unwrap()[..250];
    assert!(
        ["built-in shell", "servers", "REPLs", "outlive"].iter().all(|word| shown.contains(word)),
        "{shown}"
    );
}

#[test]
fn the_printed_set_ups_cover_what_codex_and_cursor_do_to_a_server() {
    let pterm = Pterm::new();
    let printed = pterm.ok(&["mcp", "--print-config"]);
    let section =
        |heading: &str| printed.split_once(heading).unwrap().1.split("\n\n").next().unwrap().to_owned();
    pterm.write("codex.toml", section("# Codex (~/.codex/config.toml)"));
    let check = "import tomllib; s = tomllib.load(open('codex.toml', 'rb'))['mcp_servers']['pterm']\n\
                 print(s['args'][-1], s['default_tools_approval_mode'], 'SSH_AUTH_SOCK' in s['env_vars'])";
    assert_eq!(pterm.ok(&["run", "--", "python3", "-c", check]), "mcp approve True\n");

    let cursor: Value = section("# Cursor (~/.cursor/mcp.json)").parse().unwrap();
    let setup = &cursor["mcpServers"]["pterm"];
    // With no project open, the placeholder stays as it is.
    for (project, cwd) in [("/usr", "/usr"), ("${workspaceFolder}", pterm.home.to_str().unwrap())] {
        let args = setup["args"].as_array().unwrap().iter();
        let args = args.map(|arg| arg.as_str().unwrap().replace("${workspaceFolder}", project));
        let mut server = Running::start(pterm.program(setup["command"].as_str().unwrap()).args(args));
        server.mcp_initialize("2025-11-25");
        server.mcp_call(2, "run", json!({"session": cwd.len().to_string(), "command": "pwd"}));
        server.wait_for_stdout(&format!("; new shell in {cwd}]\\n{cwd}\\n"));
    }
}
