//! Why a wait ends, what it returns, and how the read mark moves.

use std::time::{Duration, Instant};

use pterm_proto::frame::{Hello, ToClient};
use pterm_proto::request::Wait;
use serde_json::json;

use super::place::Place;
use crate::harness::{Pterm, Wire, gate, has, output, request_body, seq, wait_for};

/// A program named `p` that answers each line, with nothing of it unread.
fn parrot() -> Pterm {
    let pterm = Pterm::new();
    let script = "while line=$(head -1) && [ \"$line\" ]; do eval \"$line\"; done";
    pterm.run(&["new", "p", "--timeout", "60s", "--", "sh", "-c", script]).exits(123);
    pterm
}

#[test]
fn each_reason_has_its_exit_status() {
    let pterm = Pterm::new();
    for (flags, command, reason, status) in [
        (&[][..], "exit 7", "done", 7),
        (&[], "kill -TERM $$", "done", 143),
        (&[], "cat", "input", 123),
        (&["--until", "^up$"], "echo up; sleep 600", "matched", 0),
        (&["--quiet", "50ms"], "sleep 600", "quiet", 0),
        (&["--timeout", "50ms"], "sleep 600", "timeout", 124),
        (&["--until", "never"], "true", "done", 1),
        (&["--until", "never"], "exit 7", "done", 7),
    ] {
        let ran = pterm.run(&[&["run", "--json"], flags, &[command]].concat());
        has(&ran.json(), json!({"reason": reason}));
        ran.exits(status);
    }
    pterm.run(&["run", "--", "sh", "-c", "kill -TERM $$"]).exits(143);
    pterm.run(&["run", "--until", "ready", "echo bye"]).fails(1, "matched \"ready\"");
    pterm.run(&["run", "--until", "ready", "exit 6"]).exits(6);
}

#[test]
fn a_question_does_not_end_a_wait_for_something_else() {
    let pterm = parrot();
    for flags in [&["--until", "never"][..], &["--quiet", "1h"], &["--exit"]] {
        let reply = pterm.json(&[&["wait", "p", "--timeout", "100ms"], flags].concat());
        has(&reply, json!({"reason": "timeout", "state": "waiting"}));
    }
}

#[test]
fn after_an_enter_only_a_later_prompt_counts() {
    let shell = Place::Bash.open();
    shell.wait_for_state("s", "idle");
    for n in 1..=30 {
        shell.ok(&["send", "s", &format!("echo $(({n} * 2)); (exit {n})")]);
        assert!(shell.run(&["wait", "s"]).exits(n).contains(&format!("\n{}\n", n * 2)));
    }
}

#[test]
fn a_prompt_does_not_end_a_wait_for_a_pattern() {
    let shell = Place::Bash.open();
    shell.wait_for_state("s", "idle");
    let line = format!("({}; echo READY) &", gate("go"));
    let reply = shell.json(&["send", "s", &line, "--until", "READY", "--timeout", "300ms"]);
    has(&reply, json!({"reason": "timeout"}));
    shell.wait_for_state("s", "idle");
    shell.write("go", "");
    has(&shell.json(&["wait", "s", "--until", "READY"]), json!({"reason": "matched", "state": "idle"}));
}

#[test]
fn a_pattern_sees_all_since_the_last_input_but_not_its_echo() {
    let pterm = parrot();
    let until =
        |pattern| pterm.json(&["wait", "p", "--until", pattern, "--timeout", "100ms"])["reason"].clone();
    pterm.ok(&["send", "p", "echo old", "--until", "old"]);
    pterm.ok(&["send", "p", "printf 'n%sw' e # typed"]);
    pterm.wait_for_history("p", "new");
    assert_eq!([until("new"), until("old"), until("typed")], ["matched", "timeout", "timeout"]);
    has(&pterm.json(&["wait", "p", "--until", "^old", "--since", "1"]), json!({"reason": "matched"}));
}

#[test]
fn a_match_that_was_read_before_is_reported_with_the_way_to_a_new_one() {
    let pterm = Pterm::new();
    let script = format!("echo built; {}; echo built; sleep 600", gate("go"));
    let first = pterm.json(&["run", "-s", "s", "--until", "built\n?", &script]);
    pterm.ok(&["read", "s", "--new"]);
    let again = pterm.json(&["wait", "s", "--until", "built"]);
    has(&again, json!({"reason": "matched"}));
    let since = (first["from"].as_u64().unwrap() + 1).to_string();
    assert!(again["notes"].to_string().contains(&since), "{again}");

    let anew =
        |timeout| pterm.json(&["wait", "s", "--until", "built", "--since", &since, "--timeout", timeout]);
    has(&anew("50ms"), json!({"reason": "timeout"}));
    pterm.write("go", "");
    has(&anew("60s"), json!({"reason": "matched"}));
}

#[test]
fn quiet_counts_from_the_last_output() {
    let pterm = Pterm::new();
    let began = Instant::now();
    let reply =
        pterm.json(&["run", "--quiet", "1s", "for n in 1 2 3 4 5 6; do echo $n; sleep 0.2; done; read x"]);
    has(&reply, json!({"reason": "quiet"}));
    assert!(seq(1..=6).starts_with(output(&reply)), "{reply}");
    // A stall may end the wait before the last line, but never within a second of one that came.
    let pauses = output(&reply).lines().skip(1).count() as u64;
    assert!(began.elapsed() >= Duration::from_millis(200 * pauses + 1000), "{reply}");
}

#[test]
fn the_read_mark_skips_nothing_and_repeats_no_finished_line() {
    let pterm = parrot();
    assert_eq!(
        pterm.run(&["send", "p", "seq 2", "--wait"]).exits(123).trim_start_matches("seq 2\n"),
        "1\n2\n"
    );
    assert_eq!(pterm.ok(&["read", "p", "--new"]), "");
    pterm.ok(&["send", "p", "seq 100 200"]);
    pterm.wait_for_history("p", "\n200\n");
    // None of these moves it.
    pterm.ok(&["read", "p", "--since", "1"]);
    pterm.run(&["wait", "p", "--since", "1"]).exits(123);
    assert!(pterm.ok(&["read", "p", "--new"]).ends_with(&seq(100..=200)));
    assert_eq!(pterm.run(&["wait", "p"]).exits(123), "");
}

#[test]
fn an_open_line_comes_again_when_it_has_grown() {
    let pterm = parrot();
    let line = format!("printf 'Working '; {}; echo done", gate("go"));
    pterm.ok(&["send", "p", &line, "--until", "Working"]);
    pterm.write("go", "");
    assert_eq!(pterm.run(&["wait", "p"]).exits(123), "Working done\n");
}

#[test]
fn a_reply_that_is_not_delivered_leaves_the_mark() {
    let pterm = parrot();
    pterm.ok(&["send", "p", "seq 7 7"]);
    pterm.wait_for_history("p", "\n7\n");
    let mut wire = Wire::greeted(&pterm, &Hello::current());
    wire.send(&request_body(1, Wait::default().session("p")));
    let answer =
        std::iter::repeat_with(|| wire.reply().1).find(|frame| !matches!(frame, ToClient::Part { .. }));
    assert!(matches!(answer, Some(ToClient::Answer { confirm: true, .. })), "{answer:?}");
    wire.hang_up();
    assert!(pterm.ok(&["read", "p", "--new"]).ends_with("\n7\n"));
}

#[test]
fn a_runs_output_and_status_are_its_own_and_not_the_sessions() {
    let shell = Place::Bash.open();
    shell.wait_for_state("s", "idle");
    shell.ok(&["send", "s", "seq 41 41"]);
    shell.wait_for_history("s", "\n41\n");
    shell.wait_for_state("s", "idle");
    let reply = shell.reply(&[], "echo own; (exit 3)");
    has(&reply, json!({"output": "own\n", "exit_code": 3, "state": "idle"}));
    has(&shell.session("s"), json!({"exit_code": null}));
    let range = json!({"from": reply["from"], "next": reply["next"], "exit_code": 3});
    has(&shell.json(&["info", "s"])["last_command"], range);
    assert!(!output(&shell.json(&["read", "s", "--new"])).contains("own\n"));
}

#[test]
fn a_commands_duration_covers_the_time_that_it_was_seen_to_run() {
    let shell = Place::Made.open();
    let run = shell.spawn(&shell.args(&["--json"], &gate("go")));
    let seen = wait_for("the command to have run for a while", || {
        let info = shell.json(&["info", "s"]);
        info["last_command"]["duration_ms"].as_u64().filter(|so_far| *so_far >= 50).ok_or(info)
    });
    shell.write("go", "");
    let reply = run.finish().json();
    assert!(reply["duration_ms"].as_u64() >= Some(seen), "{reply}");
}

#[test]
fn a_bad_wait_says_what_to_do_and_sends_nothing() {
    let pterm = parrot();
    let ran = pterm.run(&["send", "p", "touch sent", "--until", "(open"]);
    assert!(ran.code != 0 && ran.stderr.contains("unclosed group"), "{ran}");
    pterm.run(&["wait", "p", "--since", "999"]).fails(125, "999");
    pterm.run(&["send", "p", "exit 3", "--wait"]).exits(3);
    assert!(!pterm.home.join("sent").exists());
    pterm.run(&["send", "p", "more"]).fails(1, "restart");
    pterm.run(&["wait", "p"]).exits(3);
}
