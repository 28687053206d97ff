//! `pterm send` and `pterm keys`: the bytes that reach the program.

use crate::harness::{Pterm, wait_for_eq};

/// A pterm with a [recorder](Pterm::start_recorder) named `raw`.
fn recorder(modes: &str) -> Pterm {
    let pterm = Pterm::new();
    pterm.start_recorder("raw", modes);
    pterm
}

#[test]
fn text_is_followed_by_enter_unless_told_otherwise() {
    let pterm = recorder("");
    let sends: [&[&str]; 5] = [&["one"], &["two", "--no-enter"], &[], &["--", "--json"], &["-1"]];
    for words in sends {
        assert_eq!(pterm.ok(&[&["send", "raw"], words].concat()), "");
    }
    wait_for_eq(|| pterm.file("raw"), "one\rtwo\r--json\r-1\r");
}

#[test]
fn keys_follow_the_programs_modes() {
    for (modes, expected) in [
        ("", "\x1b[A\x1b[H\r\x03\x1bx"),
        ("\\033[?1h", "\x1bOA\x1bOH\r\x03\x1bx"),
        ("\\033[>1u", "\x1b[A\x1b[H\x1b[13;2u\x1b[99;5u\x1b[120;3u"),
    ] {
        let pterm = recorder(modes);
        pterm.ok(&["keys", "raw", "Up", "Home", "S-Enter", "ctrl+c", "M-x"]);
        wait_for_eq(|| pterm.file("raw"), expected);
    }
}

#[test]
fn an_unknown_key_sends_none_of_the_others() {
    let pterm = recorder("");
    pterm.run(&["keys", "raw", "a", "Entr"]).fails(1, "did you mean \"Enter\"");
    pterm.ok(&["keys", "raw", "b"]);
    wait_for_eq(|| pterm.file("raw"), "b");
}

#[test]
fn standard_input_arrives_byte_for_byte() {
    let pterm = recorder("");
    let data: Vec<u8> = (0..=255).cycle().take(1 << 20).collect();
    pterm.spawn(&["send", "raw", "--stdin"]).finish_with(data.clone()).exits(0);
    let got = || std::fs::read(pterm.home.join("raw")).unwrap();
    wait_for_eq(|| got().len(), data.len());
    assert!(got() == data);
}

#[test]
fn a_program_may_end_on_the_last_byte() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "once", "--", "head", "-1"]);
    let mut sender = pterm.spawn(&["send", "once", "--stdin"]);
    sender.write("x\n");
    pterm.wait_for_state("once", "exited");
    sender.finish().exits(0);
}

#[test]
fn eof_ends_the_input_on_a_terminal_and_on_a_pipe() {
    let pterm = Pterm::new();
    for flags in [&[][..], &["--pipe"]] {
        pterm.ok(&[&["new", "count"], flags, &["--", "wc", "-l"]].concat());
        pterm.spawn(&["send", "count", "--stdin"]).finish_with("a\nb\n").exits(0);
        let output = pterm.ok(&["send", "count", "--eof", "--exit"]);
        assert!(output.ends_with("2\n"), "{flags:?}: {output}");
    }
}

#[test]
fn a_wait_after_input_gets_the_answer_to_it() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "sum", "--", "sh", "-c", "while printf '> ' && read n; do echo = $((n + 1)); done"]);
    assert!(pterm.run(&["send", "sum", "1", "--wait"]).exits(123).contains("= 2\n"));
    let ran = pterm.spawn(&["send", "sum", "--stdin", "--until", "= 42"]).finish_with("41\n");
    assert!(ran.exits(0).contains("= 42"));
    assert_eq!(pterm.json(&["keys", "sum", "C-c", "--exit"])["signal"], 2);
}
