//! Shells that pterm did not start: behind ssh, and inside another shell.

use serde_json::{Value, json};

use super::place::Place;
use crate::harness::{Pterm, gate, has, output};
use crate::mcp::Agent;
use crate::remote::server::{HOST, Server};

/// A session `s` whose shell runs ssh, which shows the prompt of a bash over there.
fn logged_in(server: &Server) -> Pterm {
    let near = server.client("");
    near.ok(&["run", "-s", "s", "--until", r"^\$ ", &format!("$PTERM_SSH -t {HOST} bash")]);
    near
}

fn nested(pterm: &Pterm, command: &str) -> Value {
    pterm.json(&["run", "-s", "s", "--nested", command])
}

#[test]
fn a_command_runs_on_the_side_that_the_caller_meant_or_not_at_all() {
    let server = Server::start();
    let near = logged_in(&server);
    near.wait_for_state("s", "waiting");
    near.run(&["run", "-s", "s", "touch ran"]).fails(125, "--nested");
    has(&nested(&near, "echo $SIDE"), json!({"output": "far\n", "exit_code": 0, "program": "ssh"}));
    near.run(&["run", "-s", "s", "touch ran"]).fails(125, "shows a nested shell");
    near.run(&["run", "-s", "s", "--nested", "--stdin", "touch ran"]).fails(125, "here-document");

    has(&nested(&near, "exit 3"), json!({"exit_code": 3, "shell_replaced": false}));
    near.run(&["run", "-s", "s", "--nested", "touch ran"]).fails(125, "has ended");
    near.run(&["run", "-s", "other", "--nested", "touch ran"]).fails(125, "no session");
    assert_eq!(near.ok(&["run", "-s", "s", "echo $SIDE"]), "near\n");
    assert!(!near.home.join("ran").exists() && !server.pterm.home.join("ran").exists());
    let log = near.json(&["log", "s"]);
    let statuses: Vec<_> = log.as_array().unwrap().iter().map(|command| &command["exit_code"]).collect();
    assert_eq!(statuses, [3, 0, 3, 0]);
}

#[test]
fn a_command_that_loses_its_connection_never_passes_for_a_success() {
    let server = Server::start();
    let near = server.client("");
    near.ok(&["run", "-s", "s", "--until", r"^\$ ", &format!("$PTERM_SSH -t {HOST} bash; true")]);
    let running = near.spawn(&["run", "-s", "s", "--nested", "echo up; sleep 600"]);
    running.wait_for_stdout("up\n");
    server.cut();
    running.finish().fails(125, "unknown");
    has(&near.json(&["log", "s"])[1], json!({"command": "echo up; sleep 600", "exit_code": null}));
}

#[test]
fn shells_nest_in_a_session_whose_program_is_ssh_and_outlast_a_new_daemon() {
    let server = Server::start();
    let near = server.client("");
    near.ok(&["new", "s", "--", "sh", "-c", &format!("exec $PTERM_SSH -t {HOST} bash")]);
    near.wait_for_screen("s", "$");
    // Strict options, and text that someone has left at the prompt.
    near.ok(&["send", "s", "set -uC; echo $((6*7))", "--until", "42"]);
    near.ok(&["send", "s", "touch half", "--no-enter"]);
    has(&nested(&near, "A=outer; zsh"), json!({"reason": "input"}));
    has(&nested(&near, "echo $A${ZSH_NAME}"), json!({"output": "zsh\n"}));
    near.ok(&["daemon", "restart"]);
    has(&nested(&near, "exit 4"), json!({"exit_code": null}));
    has(&nested(&near, "echo $A; ls half*"), json!({"exit_code": 2}));
    has(&nested(&near, "exit 5"), json!({"exit_code": 5, "state": "exited"}));
}

#[test]
fn a_program_that_is_no_shell_gets_no_command() {
    let shell = Place::Made.open();
    has(&shell.reply(&[], "cat >got"), json!({"reason": "input"}));
    shell.run(&shell.args(&["--nested"], "echo secret")).fails(125, "no shell answered");
    assert!(!shell.file("got").contains("secret"));
    shell.ok(&["send", "s", "--eof", "--wait"]);
    // Nothing at all is typed at a password prompt.
    has(&shell.reply(&[], "read -s password"), json!({"password": true}));
    has(&shell.reply(&["--nested"], "true")["error"], json!({"code": "busy"}));
    has(&shell.session("s"), json!({"password": true}));
}

#[test]
fn a_pattern_does_not_match_the_echo_of_what_was_typed_ahead_over_ssh() {
    let server = Server::start();
    let near = logged_in(&server);
    near.ok(&["send", "s", &format!("echo bu''sy; {}", gate("first")), "--until", "busy\n"]);
    let ahead = format!("{}; echo DONE", gate("second"));
    let waiting = near.spawn(&["send", "s", &ahead, "--until", "DONE", "--json"]);
    near.wait_for_history("s", "echo DONE");
    server.pterm.write("first", "");
    near.wait_for_history("s", &format!("$ {ahead}\n"));
    server.pterm.write("second", "");
    let reply = waiting.finish().json();
    assert!(output(&reply).contains("\nDONE"), "{reply}");
}

#[test]
fn a_read_that_meets_the_remote_prompt_says_waiting() {
    let server = Server::start();
    let near = logged_in(&server);
    let mut agent = Agent::new(&near);
    agent.call(
        "send",
        json!({"session": "s", "text": format!("echo bu''sy; {}", gate("go")), "until": "busy\n"}),
    );
    let read = agent.begin("read", json!({"session": "s"}));
    server.pterm.write("go", "");
    agent.finish(read).shows("[s waiting: ssh]", "$ ");
}
