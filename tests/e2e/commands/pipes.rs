//! Programs on pipes in place of a terminal.

use serde_json::json;

use crate::harness::{Pterm, has};

#[test]
fn run_passes_both_streams_on_untouched() {
    let pterm = Pterm::new();
    let binary: Vec<u8> = (0..=255).cycle().take(3_000_000).collect();
    let command = "test -t 0 -o -t 1 -o -t 2 && exit 1; cat; printf 'a\\r\\033[m' >&2; exit 3";
    let ran = pterm.spawn(&["run", "--pipe", "--stdin", command]).finish_with(binary.clone());
    assert!(ran.bytes == binary, "{} bytes came back", ran.bytes.len());
    assert_eq!((ran.code, ran.stderr.as_str()), (3, "a\r\x1b[m"));
    assert_eq!(pterm.json(&["run", "--pipe", "echo oops >&2"])["output"], "[stderr] oops\n");
}

#[test]
fn a_session_on_pipes_labels_stderr_and_ends_with_its_input() {
    let pterm = Pterm::new();
    let script = "while read line; do echo \"$line\" >&$line; done; exit 4";
    pterm.ok(&["new", "s", "--pipe", "--", "sh", "-c", script]);
    has(&pterm.json(&["wait", "s"]), json!({"reason": "input", "password": false}));
    assert_eq!(pterm.run(&["send", "s", "1", "--wait"]).exits(123), "1\n");
    assert_eq!(pterm.run(&["send", "s", "2", "--wait"]).exits(123), "[stderr] 2\n");
    pterm.run(&["send", "s", "--eof", "--wait"]).exits(4);
    assert_eq!(pterm.ok(&["read", "s"]), "1\n[stderr] 2\n");
}

#[test]
fn only_a_read_of_its_own_input_makes_a_piped_program_wait() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "other", "--pipe", "--", "sh", "-c", "sleep 600 | cat"]);
    pterm.ok(&["new", "loop", "--pipe", "--", "node", "-e", "process.stdin.resume()"]);
    has(&pterm.json(&["wait", "loop"]), json!({"reason": "input"}));
    has(&pterm.json(&["wait", "other", "--timeout", "300ms"]), json!({"state": "running"}));
}
