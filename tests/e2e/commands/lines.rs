//! Input to a terminal in canonical mode, where the kernel holds a line and acts on special characters.

use crate::harness::{Pterm, wait_for_eq};

/// A session `s` that has run `script` as far as its first read.
fn reading(script: &str) -> Pterm {
    let pterm = Pterm::new();
    pterm.start("s", script);
    pterm.wait_for_state("s", "waiting");
    pterm
}

#[test]
fn a_long_line_is_whole_for_a_program_that_goes_raw_before_it_reads() {
    let pterm = reading("read -rp Go: _; stty raw -echo; exec cat >got");
    let line = "a".repeat(9000);
    pterm.ok(&["send", "s", &format!("go\n{line}"), "--no-enter"]);
    wait_for_eq(|| pterm.file("got"), line);
}

#[test]
fn an_end_of_input_reaches_a_line_editor_that_was_yet_to_start() {
    let pterm = reading("read -r _; exec node");
    pterm.ok(&["send", "s", "go", "--eof"]);
    pterm.wait_for_state("s", "exited");
}

#[test]
fn a_long_line_is_whole_across_a_restart_of_the_daemon() {
    let pterm = reading("stty -echo; head -1 | wc -c >count");
    let half = "a".repeat(3000);
    pterm.ok(&["send", "s", &half, "--no-enter"]);
    pterm.ok(&["daemon", "restart"]);
    pterm.ok(&["send", "s", &half]);
    wait_for_eq(|| pterm.file("count"), "6001\n");
}

#[test]
fn an_end_of_input_after_erased_text_ends_one_reader() {
    let pterm = reading("cat; echo first ended; cat; echo second ended");
    pterm.ok(&["keys", "s", "x", "BSpace"]);
    pterm.run(&["send", "s", "--eof", "--wait"]).exits(123);
    assert!(pterm.ok(&["read", "s"]).ends_with("first ended\n"));
}

#[test]
fn what_needs_a_missing_end_of_file_character_is_refused() {
    let pterm = reading("stty eof undef; exec cat >got");
    pterm.run(&["send", "s", &"a".repeat(9000)]).fails(1, "stty eof");
    pterm.run(&["send", "s", "--eof"]).fails(1, "stty eof");
    pterm.ok(&["send", "s", "short"]);
    wait_for_eq(|| pterm.file("got"), "short\n");
}

#[test]
fn ctrl_c_interrupts_under_the_key_modes_that_another_program_left() {
    let pterm = reading(r"printf '\e[>4;2m\e[>1u'; exec cat");
    pterm.run(&["keys", "s", "C-c", "--exit"]).exits(130);
}

#[test]
fn a_pasted_line_end_leaves_a_shell_at_its_prompt() {
    let pterm = Pterm::new();
    pterm.ok(&["run", "-s", "s", "true"]);
    pterm.ok(&["send", "s", "echo a\necho b", "--no-enter"]);
    pterm.wait_for_screen("s", "echo b");
    assert_eq!(pterm.session("s")["state"], "idle");
    assert_eq!(pterm.ok(&["run", "-s", "s", "echo mine"]), "mine\n");
}

#[test]
fn many_long_lines_reach_a_program_that_never_blocks_in_a_read() {
    let copy = "import os, select\nwhile select.select([0], [], []) and os.write(1, os.read(0, 9999)): pass";
    let pterm = reading(&format!("stty -echo; exec python3 -c '{copy}' >got"));
    let lines = format!("{}\n", "a".repeat(5000)).repeat(100);
    pterm.spawn(&["send", "s", "--stdin", "--eof", "--exit"]).finish_with(lines.clone()).exits(0);
    assert!(pterm.file("got") == lines);
}

#[test]
fn the_portable_back_end_splits_no_line_for_a_program_that_is_at_work() {
    let pterm = Pterm::new().with_env("PTERM_PORTABLE", "1");
    pterm.start("s", "read -rp Go: _; for _ in {1..30000}; do :; done; stty raw -echo; exec cat >got");
    pterm.wait_for_state("s", "waiting");
    let line = "a".repeat(9000);
    pterm.ok(&["send", "s", &format!("go\n{line}"), "--no-enter"]);
    wait_for_eq(|| pterm.file("got"), line);
}
