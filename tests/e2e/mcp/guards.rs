//! What holds an agent back, and what records it: read-only, scope, `allow` and the audit log.

use std::fs;

use serde_json::{Value, json};

use super::agent::{Agent, NEWEST};
use crate::harness::{Pterm, wait_for};

#[test]
fn a_read_only_agent_has_no_writing_tool_and_moves_no_read_mark() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "job", "--", "echo", "news"]);
    pterm.wait_for_state("job", "exited");
    let mut agent = Agent::start(&pterm, NEWEST, &["mcp", "--read-only"]);
    assert_eq!(agent.tool_names(), ["read", "list"]);
    let refused = agent.begin("run", json!({"command": "touch ran"}));
    assert!(agent.outcome(refused)["error"].as_str().unwrap().contains("read-only"));
    assert!(!pterm.home.join("ran").exists());

    assert_eq!(agent.call("read", json!({"session": "job"})).is("next=2]"), "news\n");
    assert_eq!(agent.call("read", json!({"session": "job", "since": 2})).is("exit=0"), "");
    assert_eq!(pterm.ok(&["read", "job", "--new"]), "news\n");
}

#[test]
fn a_scoped_agent_neither_sees_nor_makes_other_sessions() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "private", "--", "cat"]);
    let mut agent = Agent::start(&pterm, NEWEST, &["mcp", "--scope", "bot-*"]);
    assert_eq!(agent.call("list", json!({})).status, "[no sessions]");
    for session in ["private".to_owned(), format!("@{}", pterm.session("private")["id"])] {
        agent.fails("read", json!({"session": session}), &session);
        agent.fails("send", json!({"session": session, "text": "x"}), &session);
        agent.fails("kill", json!({"session": session}), &session);
    }
    let typo = agent.begin("read", json!({"session": "privat"}));
    assert!(!agent.outcome(typo).to_string().contains("private"));
    agent.fails("open", json!({"session": "other"}), "bot-*");

    agent.call("run", json!({"command": "true"})).is("[bot-");
    agent.call("run", json!({"session": "bot-a", "command": "true"})).is("[bot-a exit=0");
    agent.fails("manage", json!({"session": "bot-a", "action": "rename", "name": "free"}), "bot-*");
    assert_eq!(pterm.json(&["info", "private"])["bytes_in"], 0);
}

#[test]
fn the_allow_list_holds_agents_to_its_programs_and_leaves_people_alone() {
    let pterm = Pterm::new().with_config(r#"allow = ["echo", "cat"]"#);
    pterm.ok(&["new", "shell"]);
    let mut agent = Agent::new(&pterm);
    assert_eq!(agent.call("run", json!({"command": "echo 'a  b'"})).is("exit=0"), "a  b\n");
    agent.call("open", json!({"session": "cat", "argv": ["cat"]}));
    agent.call("send", json!({"session": "cat", "text": "hi", "until": "hi"})).is("matched");

    pterm.script("cp /usr/bin/touch echo").exits(0);
    for (tool, arguments) in [
        ("run", json!({"command": "touch ran"})),
        ("run", json!({"command": "./echo ran"})),
        ("run", json!({"session": "shell", "command": "echo hi"})),
        ("open", json!({})),
        ("open", json!({"argv": ["sh", "-c", "touch ran"]})),
        ("send", json!({"session": "shell", "text": "touch ran"})),
        ("manage", json!({"session": "shell", "action": "restart"})),
    ] {
        agent.fails(tool, arguments, "allow");
    }
    // Refused or passed on as plain words: either way no shell reads them.
    for command in ["echo a; touch ran", "echo $(touch ran)", "echo a >ran"] {
        let id = agent.begin("run", json!({"command": command}));
        agent.outcome(id);
    }
    assert!(!pterm.home.join("ran").exists());
    assert_eq!(pterm.ok(&["run", "seq 2 | tail -1"]), "2\n");
}

#[test]
fn the_audit_log_says_who_did_what_but_not_what_was_typed() {
    let pterm = Pterm::new();
    let mut agent = Agent::new(&pterm);
    agent.call("open", json!({"session": "a", "argv": ["cat"]}));
    agent.call("send", json!({"session": "a", "text": "hunter2", "enter": false, "timeout": 0}));
    pterm.ok(&["kill", "a", "--signal", "TERM"]);

    let log = wait_for("the signal's entry", || {
        let log = fs::read_to_string(pterm.dir.join("state/audit.log")).unwrap_or_default();
        if log.contains("\"signal\":15}") { Ok(log) } else { Err(log) }
    });
    assert!(!log.contains("hunter2"), "{log}");
    let entries: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    let told: Vec<_> =
        entries.iter().map(|e| json!([e["client"], e["action"], e["session"], e["bytes"]])).collect();
    let expected =
        json!([["agent", "start", "a", null], ["agent", "write", "a", 7], ["script", "signal", "a", null]]);
    assert_eq!(json!(told), expected);
    assert_eq!(entries[0]["pid"], agent.server["pid"]);
}
