//! `send` reaches editors, REPLs and plain readers the way a person's typing would.

use serde_json::json;

use super::place::Place;
use crate::harness::{Pterm, has, output, wait_for_eq};

/// A session `s` whose program waits for input.
fn asking(argv: &[&str]) -> Pterm {
    let pterm = Pterm::new();
    pterm.run(&[&["new", "s", "--timeout", "60s", "--"], argv].concat()).exits(123);
    pterm
}

#[test]
fn repls_answer_each_line_in_one_call() {
    for (repl, set, get) in [
        (&["python3"][..], "x = 6", "x * 7"),
        (&["node"], "let x = 6", "x * 7"),
        (&["sqlite3"], "create table t as select 6 x;", "select x * 7 from t;"),
        (&["gdb", "-q", "-nx"], "set $x = 6", "print $x * 7"),
    ] {
        let pterm = asking(repl);
        pterm.run(&["send", "s", set, "--wait"]).exits(123);
        assert!(pterm.run(&["send", "s", get, "--wait"]).exits(123).contains("42\n"), "{repl:?}");
        pterm.run(&["send", "s", "--eof", "--wait"]).exits(0);
    }
}

#[test]
fn python_takes_a_block_of_several_lines() {
    let pterm = asking(&["python3"]);
    pterm.run(&["send", "s", "def f(x):\n    if x:\n        return 42\n", "--wait"]).exits(123);
    assert!(pterm.run(&["send", "s", "f(1)", "--wait"]).exits(123).contains("\n42\n"));
}

#[test]
fn several_lines_go_into_vim_as_a_paste() {
    let pterm = asking(&["vim", "-N", "-u", "NONE", "-c", "set autoindent", "file"]);
    pterm.run(&["send", "s", "i", "--no-enter", "--wait"]).exits(123);
    let reply = pterm.json(&["send", "s", "  one\n\ttwo\nthree", "--no-enter", "--wait"]);
    assert!(reply["screen"].to_string().contains("three"), "{reply}");
    pterm.ok(&["keys", "s", "Esc"]);
    pterm.run(&["send", "s", ":wq", "--wait"]).exits(0);
    assert_eq!(pterm.file("file"), "  one\n\ttwo\nthree\n");
}

#[test]
fn nano_saves_what_was_sent() {
    let pterm = asking(&["nano", "file"]);
    pterm.run(&["send", "s", "héllo\nworld", "--no-enter", "--wait"]).exits(123);
    pterm.ok(&["keys", "s", "C-x", "y", "Enter"]);
    pterm.ok(&["wait", "s", "--exit"]);
    assert_eq!(pterm.file("file"), "héllo\nworld\n");
}

#[test]
fn enter_is_a_key_press_of_its_own() {
    // Agent CLIs take an Enter that arrives together with text for a part of a paste.
    let chunks = "import os, tty\ntty.setraw(0)\nos.write(1, b'\\x1b[?2004h> ')\n\
                  for _ in range(4): print(os.read(0, 999), end='\\r\\n> ', flush=True)";
    let pterm = asking(&["python3", "-c", chunks]);
    pterm.run(&["send", "s", "one line", "--wait"]).exits(123);
    pterm.ok(&["send", "s", "two\nlines", "--wait"]);
    let reads = "> b'one line'\n> b'\\r'\n> b'\\x1b[200~two\\rlines\\x1b[201~'\n> b'\\r'\n>";
    assert_eq!(pterm.ok(&["read", "s"]).trim_end().replace("\\n", "\\r"), reads);
}

#[test]
fn a_question_and_then_a_password_are_answered() {
    let shell = Place::Made.open();
    let reply =
        shell.reply(&[], "read -p 'Sure? ' a; read -s -p 'Password: ' b; echo; echo $a ${#b}; (exit 2)");
    has(&reply, json!({"output": "Sure? ", "password": false}));
    has(&shell.json(&["send", "s", "y", "--wait"]), json!({"reason": "input", "password": true}));
    let reply = shell.json(&["send", "s", "secret", "--wait"]);
    has(&reply, json!({"reason": "done", "exit_code": 2}));
    assert!(output(&reply).contains("y 6\n") && !output(&reply).contains("secret"), "{reply}");
}

#[test]
fn a_megabyte_in_one_line_reaches_a_reader_of_lines_whole() {
    let pterm = asking(&["sh", "-c", "stty -echo; cat >got"]);
    let line = (0..1_000_000).map(|n| char::from(b'a' + (n % 23) as u8)).collect::<String>() + "\n";
    pterm.spawn(&["send", "s", "--stdin"]).finish_with(line.clone()).exits(0);
    // No end of input is needed to push it through.
    wait_for_eq(|| pterm.file("got").len(), line.len());
    pterm.ok(&["send", "s", "--eof", "--wait"]);
    assert!(pterm.file("got") == line, "{} bytes arrived", pterm.file("got").len());
}

#[test]
fn the_end_of_input_follows_a_line_without_its_enter() {
    let pterm = asking(&["sh", "-c", "cat >got"]);
    pterm.ok(&["send", "s", "open", "--no-enter", "--eof", "--wait"]);
    assert_eq!(pterm.file("got"), "open");
}

#[test]
fn a_one_shot_command_reads_the_clients_input_to_its_end() {
    let pterm = Pterm::new();
    let binary: Vec<u8> = (0..=255).cycle().take(300_000).collect();
    pterm.spawn(&["run", "--stdin", "cat >got"]).finish_with(binary.clone()).exits(0);
    assert!(std::fs::read(pterm.home.join("got")).unwrap() == binary);

    // Input that is slow to come is no question to the caller.
    let mut client = pterm.spawn(&["run", "--stdin", "cat"]);
    client.write("early\n");
    client.wait_for_stdout("early\n");
    assert_eq!(client.finish_with("late\n").exits(0), "early\nlate\n");
}
