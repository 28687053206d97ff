//! `pterm events`.

use serde_json::Value;

use crate::harness::{Pterm, Running, wait_until};

/// Nothing says when a subscription begins, so this renames the session `a` until it is heard.
fn subscribe(pterm: &Pterm, args: &[&str]) -> Running {
    let events = pterm.spawn(args);
    wait_until("the first event", || {
        pterm.script("pterm rename a other && pterm rename other a").exits(0);
        events.stdout().contains("renamed")
    });
    events
}

fn parsed(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn a_sessions_life_comes_as_json_lines_in_order() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a", "--", "sleep", "600"]);
    let events = subscribe(&pterm, &["events"]);
    pterm.run(&["run", "-s", "b", "printf '\\a'; read line; (exit 3)"]).exits(123);
    pterm.run(&["send", "b", "--wait"]).exits(3);
    pterm.ok(&["rm", "b", "--force"]);

    let seen = parsed(&events.wait_for_stdout("\"removed\""));
    let seen: Vec<_> = seen.iter().filter(|event| event["session"] == "b").collect();
    let kinds: Vec<_> = seen.iter().map(|event| &event["event"]).filter(|kind| *kind != "state").collect();
    assert_eq!(kinds, ["started", "attention", "need", "command_done", "need", "ended", "removed"]);
    assert!(seen.iter().any(|event| event["event"] == "state" && event["state"] == "waiting"), "{seen:?}");
    let done = seen.iter().find(|event| event["event"] == "command_done").unwrap();
    assert!(done["exit_code"] == 3 && done["command"].as_str().unwrap().contains("read line"), "{done}");
}

#[test]
fn one_sessions_events_go_on_across_a_restart_of_the_daemon() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a", "--", "sleep", "600"]);
    let events = pterm.spawn(&["events", &format!("@{}", pterm.session("a")["id"])]);
    wait_until("a word on the gap", || {
        pterm.ok(&["daemon", "restart"]);
        events.stderr().contains("missed")
    });
    wait_until("an event after the restart", || {
        pterm.script("pterm run true && pterm restart a").exits(0);
        events.stdout().contains("started")
    });
    let seen = events.stdout();
    assert!(!seen.contains("run-"), "{seen}");
}
