//! Waiting on several sessions at once.

use serde_json::json;

use crate::harness::{Pterm, gate, has};

/// Shells `job-1` and on, each of which ends with its number once the file of that name exists.
fn jobs(count: u8) -> Pterm {
    let pterm = Pterm::new();
    for number in 1..=count {
        let command =
            format!("echo began; {}; echo ended {number}; (exit {number})", gate(&number.to_string()));
        pterm.ok(&["run", "-s", &format!("job-{number}"), "--until", "began\n", &command]);
    }
    pterm
}

#[test]
fn the_first_session_with_a_reason_ends_the_wait_and_is_named() {
    let pterm = jobs(3);
    pterm.run(&["wait", "job-1", "job-2", "--timeout", "0"]).fails(124, "all of job-1, job-2");
    let waiting = pterm.spawn(&["wait", "job-1", "job-2", "job-3"]);
    pterm.ok(&["daemon", "restart"]);
    pterm.write("2", "");
    let ran = waiting.finish();
    ran.fails(2, "job-2: done");
    assert_eq!(ran.stdout, "ended 2\n");

    // A result that nobody has fetched goes before one that was.
    pterm.write("3", "");
    pterm.wait_for_state("job-3", "idle");
    has(
        &pterm.json(&["wait", "job-1", "job-2", "job-3"]),
        json!({"session": "job-3", "output": "ended 3\n"}),
    );

    pterm.ok(&["new", "ask", "--", "sh", "-c", "printf 'Sure? '; read a"]);
    has(&pterm.json(&["wait", "job-1", "ask"]), json!({"session": "ask", "reason": "input"}));
    has(
        &pterm.json(&["wait", "job-1", "ask", "--until", "Sure"]),
        json!({"session": "ask", "reason": "matched"}),
    );
    pterm.run(&["wait", "job-1", "nope"]).fails(125, "nope");
    pterm.run(&["wait", "job-1", "ask", "--since", "1"]).fails(125, "one session");
}

#[test]
fn a_glob_gives_each_result_once() {
    let pterm = jobs(4);
    pterm.ok(&["new", "job-silent", "--", "true"]);
    has(&pterm.json(&["wait", "job-*"]), json!({"session": "job-silent", "exit_code": 0}));
    for number in [3, 1, 4, 2] {
        let waiting = pterm.spawn(&["wait", "job-*"]);
        pterm.write(number.to_string(), "");
        assert_eq!(waiting.finish().exits(number), format!("ended {number}\n"));
    }
    has(&pterm.json(&["wait", "job-*"]), json!({"reason": "done", "output": ""}));
}
