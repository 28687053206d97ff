//! The routes that give what a command gives with `--json`.

use serde_json::{Value, json};

use super::server::Web;
use crate::harness::{Pterm, wait_for_eq};

#[test]
fn the_log_and_grep_take_their_commands_flags() {
    let pterm = Pterm::new();
    let web = Web::start(&pterm, &[]);
    for (session, command) in [("a", "echo Needle; false"), ("b", "echo needle; echo after"), ("c", "true")] {
        web.post("/run", json!({"session": session, "command": command}));
    }
    for (path, command, length) in [
        ("/log", "log", 3),
        ("/log?failed=true&within=1h", "log --failed --within 1h", 1),
        ("/log?session=a,b&grep=after&tail=1", "log a b --grep after --tail 1", 1),
        ("/grep?pattern=^needle&ignore_case=true", "grep -i ^needle", 2),
        ("/grep?pattern=^needle&session=b&context=1", "grep ^needle b -C 1", 3),
    ] {
        let (given, printed) = (web.get(path), pterm.json(&Vec::from_iter(command.split(' '))));
        assert!(given == printed && given.as_array().unwrap().len() == length, "{path}: {given} {printed}");
    }
    assert_eq!(web.get("/grep?pattern=nowhere"), json!([]));
    web.call("GET /grep", Value::Null).refuses(400, "invalid", "pattern");
    web.call("GET /grep?pattern=(", Value::Null).refuses(400, "invalid", "unclosed");
    web.call("GET /log?within=soon", Value::Null).refuses(400, "invalid", "soon");
    web.call("GET /log?session=nobody", Value::Null).refuses(404, "not_found", "nobody");
}

#[test]
fn workspaces_are_listed_as_the_command_lists_them() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a", "--workspace", "shop"]);
    pterm.ok(&["split", "a"]);
    let listed = Web::start(&pterm, &[]).get("/workspaces");
    assert_eq!(listed[0]["windows"][0]["panes"][0]["session"], "a");
    assert_eq!(listed, pterm.json(&["workspace", "ls"]));
}

#[test]
fn set_changes_the_inbox_and_an_empty_text_removes_a_value() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a", "--", "bash", "-c", "read -p 'Go on? '"]);
    let web = Web::start(&pterm, &[]);
    wait_for_eq(|| web.get("/inbox")[0]["need"]["kind"].clone(), "question");
    assert_eq!(web.post("/sessions/a/set", json!({"mute": true, "description": "d"}))["description"], "d");
    assert_eq!(web.get("/inbox"), json!([]));
    assert_eq!(web.post("/sessions/a/set", json!({"description": ""}))["description"], Value::Null);
    web.call("POST /sessions/a/set", json!({})).refuses(400, "invalid", "nothing to set");
    assert_eq!(web.post("/restore", Value::Null), json!([]));
}

#[test]
fn under_an_allow_list_no_resume_command_can_be_set() {
    let pterm = Pterm::new().with_config("allow = [\"cat\"]");
    let web = Web::start(&pterm, &[]);
    web.post("/sessions", json!({"session": "a", "argv": ["cat"], "timeout": 0}));
    web.call("POST /sessions/a/set", json!({"resume": "sh"})).refuses(403, "denied", "");
}
