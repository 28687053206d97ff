//! Reports, titles and progress bars, and the waits that go by them.

use serde_json::{Value, json};

use super::*;
use crate::harness::{crash, gate, has, wait_for_eq};

/// Sends a line, lets the turn end once it is seen to be at work, and returns the reply of the `send`.
#[track_caller]
fn turn(pterm: &Pterm, line: &str) -> Value {
    let send = pterm.spawn(&["send", "a", line, "--wait", "--json"]);
    wait_for_eq(|| pterm.session("a")["status"]["state"].clone(), "working");
    assert_eq!(pterm.session("a")["state"], "running");
    pterm.write("go", "");
    send.finish().json()
}

#[test]
fn one_send_returns_when_the_turn_ends_or_the_agent_asks() {
    let pterm = Pterm::new();
    start_agent(&pterm, "a");
    let status = |state, kind: Option<&str>, message: Option<&str>| json!({"app": "fake", "state": state, "kind": kind, "message": message, "progress": null});
    for _ in 0..2 {
        has(&turn(&pterm, "hi"), json!({"reason": "input", "status": status("done", None, None)}));
    }
    has(&turn(&pterm, "fail"), json!({"status": status("error", None, Some("overloaded"))}));
    let asked = status("blocked", Some("permission"), Some("Run \"rm\"?"));
    has(&turn(&pterm, "ask"), json!({"state": "waiting", "status": asked}));
    has(&pterm.json(&["keys", "a", "y", "--wait"]), json!({"status": status("done", None, None)}));
    has(&turn(&pterm, "quit"), json!({"reason": "done", "exit_code": 7}));
    assert_eq!(inbox(&pterm), [""; 0], "each result was taken");
}

#[test]
fn a_send_returns_with_a_question_that_the_agent_held_back_after_typing() {
    let pterm = Pterm::new();
    let [idle, working, blocked] =
        ["idle", "working", "blocked"].map(|state| format!(r"printf '\e]7501;state={state}\a'"));
    pterm.start("a", &format!("{idle}; read -r; {working}; {blocked}; read -rt 0.4; read -rp 'Proceed? '"));
    pterm.run(&["wait", "a"]).exits(123);
    let reply = pterm.json(&["send", "a", "go", "--wait"]);
    assert!(reply["output"].as_str().unwrap().contains("Proceed?"), "{reply}");
}

#[test]
fn a_prompt_reaches_an_agent_as_a_paste_and_a_command_or_an_answer_as_keys() {
    let pterm = Pterm::new();
    for (name, state, text, wanted) in [
        ("prompt", "idle", "fix it", "\x1b[200~fix it\x1b[201~\r"),
        ("command", "idle", "/resume", "/resume\r"),
        ("short", "idle", "yes", "yes\r"),
        ("answer", "blocked", "the blue one", "the blue one\r"),
    ] {
        pterm.start(name, &format!(r"stty raw -echo; printf '\e[?2004h\e]7501;state={state}\a'; tee {name}"));
        wait_for_eq(|| pterm.session(name)["status"]["state"].clone(), state);
        pterm.ok(&["send", name, text]);
        wait_for_eq(|| pterm.file(name), wanted);
    }
}

#[test]
fn an_answer_that_takes_the_place_of_the_prompt_box_is_in_the_reply() {
    let pterm = Pterm::new();
    let turn = r"printf 'hints\nrule\n> '; read -rs line; printf '\r\e[2A\e[Janswer to %s\n' $line";
    pterm.start("a", &format!("echo banner; for _ in 1 2 3; do {turn}; done"));
    pterm.run(&["wait", "a"]).exits(123);
    let reply = pterm.json(&["send", "a", "one", "--wait"]);
    has(&reply, json!({"from": 2, "output": "answer to one\nhints\nrule\n> "}));
    let streamed = pterm.run(&["send", "a", "two", "--wait"]).exits(123);
    assert!(streamed.starts_with("answer to two\nhints\n"), "{streamed}");
}

#[test]
fn an_mcp_status_line_has_the_kind_and_the_question() {
    let pterm = Pterm::new();
    start_agent(&pterm, "a");
    pterm.write("go", "");
    let mut mcp = pterm.spawn(&["mcp"]);
    mcp.mcp_initialize("2025-06-18");
    mcp.mcp_call(1, "send", json!({"session": "a", "text": "ask"}));
    mcp.wait_for_stdout(r#"[a waiting: fake permission] Run \"rm\"?"#);
}

#[test]
fn one_wait_is_for_the_first_of_several_agents() {
    let pterm = Pterm::new();
    start_agent(&pterm, "a");
    pterm.start("b", r"printf '\e]7501;state=working\a> '; read -r");
    wait_for_eq(|| pterm.session("b")["status"]["state"].clone(), "working");
    for (line, state) in [("hi", "done"), ("fail", "error")] {
        pterm.ok(&["send", "a", line]);
        let wait = pterm.spawn(&["wait", "b", "a", "--json"]);
        pterm.write("go", "");
        let reply = wait.finish().json();
        assert_eq!(json!([reply["session"], reply["status"]["state"]]), json!(["a", state]));
    }
}

#[test]
fn the_query_is_answered_in_order_with_others() {
    let pterm = Pterm::new();
    pterm.start_recorder("a", r"\e[5n\e]7501;?\e\\\e[5n");
    let support = "\x1b]7501;?:states=idle,working,done,blocked,error:kinds=permission,question,auth\x1b\\";
    wait_for_eq(|| pterm.file("a"), format!("\x1b[0n{support}\x1b[0n"));
}

#[test]
fn a_report_outlives_the_daemon_and_ends_at_the_next_prompt() {
    let pterm = Pterm::new();
    let command = format!(r"printf '\e]7501;state=blocked:kind=auth\a'; {}", gate("on"));
    pterm.run(&["run", "-s", "a", &command]).exits(123);
    let need = pterm.session("a")["need"].clone();
    assert_eq!(need["kind"], "password");
    crash(&pterm);
    has(&pterm.session("a"), json!({"state": "waiting", "need": need}));

    pterm.write("on", "");
    has(&pterm.wait_for_state("a", "idle"), json!({"status": null, "need": null}));
    pterm.ok(&["run", "-s", "a", r"printf '\e]7501;state=done\a'"]);
    has(&pterm.session("a")["status"], json!({"state": "done"}));
    has(&pterm.json(&["run", "-s", "a", "true"]), json!({"status": null}));
}

#[test]
fn a_report_of_the_shell_itself_speaks_for_the_jobs_of_its_command() {
    let pterm = Pterm::new();
    let command = r"printf '\e]7501;state=working\a'; read -r; sh -c 'echo reading; read -r line'";
    pterm.ok(&["run", "-s", "a", "true"]);
    pterm.ok(&["send", "a", command]);
    wait_for_eq(|| pterm.session("a")["status"]["state"].clone(), "working");
    pterm.ok(&["send", "a", "", "--until", "reading"]);
    pterm.run(&["wait", "a", "--timeout", "600ms"]).exits(124);
}

#[test]
fn a_report_does_not_speak_for_the_next_job_and_clear_hands_back_to_the_kernel() {
    let pterm = Pterm::new();
    let report = r"printf '\e]7501;state=working\a'";
    pterm.write("first", format!("{report}; {}", gate("on")));
    pterm.start("a", "set -m; bash first; cat; :");
    wait_for_eq(|| pterm.session("a")["status"]["state"].clone(), "working");
    pterm.write("on", "");
    pterm.run(&["wait", "a"]).exits(123);
    pterm.start("b", &format!(r"{report}; read -r; printf '\e]7501;state=clear\a'; cat"));
    pterm.run(&["wait", "b", "--timeout", "600ms"]).exits(124);
    has(&pterm.json(&["send", "b", "", "--wait"]), json!({"reason": "input", "status": null}));
}

#[test]
fn a_title_and_a_progress_bar_count_where_there_is_no_report() {
    let pterm = Pterm::new();
    let steps = [r"9;4;1;40", "0;✦  Working…", "0;✋  Action Required", "0;◇  Ready"];
    pterm.start("a", &steps.map(|step| format!(r"printf '\e]{step}\a'; read -r; ")).concat());
    for (state, status) in
        [("running", "working"), ("running", "working"), ("waiting", "blocked"), ("waiting", "done")]
    {
        let now = || {
            let session = pterm.session("a");
            json!([session["state"], session["status"]["state"]])
        };
        wait_for_eq(now, json!([state, status]));
        pterm.ok(&["send", "a", ""]);
    }
}

#[test]
fn a_script_is_listed_by_its_own_name() {
    let pterm = Pterm::new();
    let tool = pterm.executable("bin/tool", "#!/usr/bin/env python3\nimport readline\ninput('up')\n");
    pterm.ok(&["new", "a", "--", tool.to_str().unwrap()]);
    assert_eq!(pterm.wait_for_state("a", "waiting")["program"], "tool");
}
