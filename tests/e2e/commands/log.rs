//! The command log: what it lists, and what it survives.

use std::fs;

use serde_json::{Value, json};

use super::place::Place;
use crate::harness::{Pterm, crash, files, gate, has, power_cut, seq, wait_for_eq};

fn field(pterm: &Pterm, args: &[&str], name: &str) -> Value {
    pterm
        .json(&[&["log"], args].concat())
        .as_array()
        .unwrap()
        .iter()
        .map(|command| command[name].clone())
        .collect()
}

#[track_caller]
fn assert_in_no_file(pterm: &Pterm, secret: &str) {
    for file in files(&pterm.dir) {
        assert!(
            !String::from_utf8_lossy(&fs::read(&file).unwrap_or_default()).contains(secret),
            "it is in {file:?}"
        );
    }
}

#[test]
fn the_log_has_every_command_of_every_session_and_can_be_narrowed() {
    let pterm = Pterm::new();
    assert_eq!(pterm.ok(&["log", "--json"]), "[]\n");
    pterm.ok(&["run", "-s", "a", "cd /usr; echo one"]);
    pterm.run(&["run", "echo once; exit 4"]).exits(4);
    pterm.run(&["send", "a", "cd /etc; ls nope", "--wait"]).exits(2);
    pterm.ok(&["run", "-s", "b", "--until", "up\n", "echo up; sleep 600"]);

    let log = pterm.json(&["log"]);
    let home = pterm.home.to_str().unwrap();
    has(
        &log[0],
        json!({"session": "a", "number": 1, "command": "cd /usr; echo one", "cwd": home, "from": 2, "next": 3}),
    );
    has(&log[1], json!({"session": "run-2", "number": 1, "command": "echo once; exit 4", "exit_code": 4}));
    has(
        &log[2],
        json!({"session": "a", "number": 2, "command": "cd /etc; ls nope", "cwd": "/usr", "exit_code": 2}),
    );
    has(&log[3], json!({"session": "b", "exit_code": null, "next": null, "failed": false}));
    assert_eq!(field(&pterm, &["--failed"], "exit_code"), json!([4, 2]));
    assert_eq!(field(&pterm, &["--grep", "^echo", "--tail", "1"], "session"), json!(["b"]));
    assert_eq!(field(&pterm, &["b", "a", "a", "--tail", "2"], "session"), json!(["a", "b"]));
    assert_eq!(field(&pterm, &["run-*"], "number"), json!([1]));
    assert_eq!(field(&pterm, &["--within", "1ms"], "session"), json!(["b"]));
    assert_eq!(field(&pterm, &["--tail", "0"], "number"), json!([]));
    assert_eq!(pterm.ok(&["read", "run-2", "--command", "-1"]), "once\n");

    let table = pterm.ok(&["log", "a", "--failed"]);
    assert!(table.starts_with("a  2  20") && table.ends_with("  2  /usr  cd /etc; ls nope\n"), "{table}");
    pterm.run(&["log", "nope"]).fails(1, "no session named");
    pterm.run(&["log", "--grep", "("]).fails(1, "unclosed group");
}

#[test]
fn one_commands_output_reads_back_as_run_gave_it() {
    let shell = Place::Made.open();
    for command in ["seq 500", "printf abc; (exit 3)", "true", "echo last"] {
        shell.run(&shell.args(&[], command));
    }
    let read = |args: &[&str]| shell.ok(&[&["read", "s", "--command"], args].concat());
    assert_eq!(
        [read(&["1"]), read(&["2"]), read(&["-2"]), read(&["-1"])],
        [&seq(1..=500), "abc", "", "last\n"]
    );
    assert_eq!([read(&["1", "--tail", "1"]), read(&["1", "--grep", "^49$|last"])], ["500\n", "49\n"]);
    has(
        &shell.json(&["read", "s", "--command", "2", "--max-tokens", "9"]),
        json!({"output": "abc", "exit_code": 3}),
    );
    for missing in ["0", "5", "-5"] {
        shell.run(&["read", "s", "--command", missing]).fails(1, "from 1 to 4");
    }

    shell.ok(&shell.args(&["--until", "early\n"], &format!("echo early; {}; echo late", gate("go"))));
    let following = shell.spawn(&["read", "s", "--command", "-1", "--follow"]);
    following.wait_for_stdout("early\n");
    shell.write("go", "");
    assert_eq!(following.finish().exits(0), "early\nlate\n");
}

#[test]
fn a_crash_and_a_reboot_change_nothing_in_the_log() {
    for place in [Place::Bash, Place::Dash] {
        let shell = place.open();
        shell.gives("sleep 0.3; false", "", 1);
        shell.ok(&["send", "s", "true", "--wait"]);
        shell.gives("echo three", "three\n", 0);
        let before = shell.json(&["log"]);
        assert!(before[0]["duration_ms"].as_u64() >= Some(100), "{before}");
        crash(&shell);
        assert_eq!(shell.json(&["log"]), before);
        assert_eq!(shell.json(&["info", "s"])["last_command"]["duration_ms"], before[2]["duration_ms"]);

        shell.ok(&shell.args(&["--until", "up\n"], "echo up; sleep 600"));
        power_cut(&shell);
        shell.gives("true", "", 0);
        let after = shell.json(&["log"]);
        assert_eq!(after.as_array().unwrap()[..3], before.as_array().unwrap()[..]);
        assert_eq!(field(&shell, &[], "exit_code"), json!([1, 0, 0, null, 0]));
        assert_eq!(field(&shell, &[], "number"), json!([1, 2, 3, 4, 5]));
    }
}

#[test]
fn a_long_log_is_listed_whole_until_its_oldest_commands_meet_the_limit() {
    for (limit, is_whole) in [("256MB", true), ("200kB", false)] {
        let pterm = Pterm::new().with_config(format!("history_limit = '{limit}'"));
        pterm.ok(&["new", "s", "--timeout", "60s", "--", "zsh"]);
        let lines: String = (1..=700).map(|number| format!("echo {number}\n")).collect();
        pterm.spawn(&["send", "s", "--stdin"]).finish_with(lines).exits(0);
        pterm.wait_for_output(&["log", "--grep", "700"], "  0  ");
        let numbers = field(&pterm, &[], "number");
        let first = numbers[0].as_u64().unwrap();
        assert_eq!((first == 1, numbers), (is_whole, json!(Vec::from_iter(first..=700))));
        assert_eq!(pterm.ok(&["read", "s", "--command", "600"]), "600\n");
    }
}

#[test]
fn clear_leaves_a_commands_text_in_no_file() {
    for place in [Place::Made, Place::Zsh, Place::Fish, Place::Dash] {
        let shell = place.open();
        shell.gives("export KEY=hunter2", "", 0);
        shell.ok(&["clear", "s"]);
        assert_eq!(shell.json(&["log"]), json!([]));
        assert!(!shell.ok(&["info", "s"]).contains("hunter2"));
        assert_in_no_file(&shell, "hunter2");
        shell.ok(&["daemon", "restart"]);
        shell.gives("printenv KEY | wc -c", "8\n", 0);
        assert_eq!(field(&shell, &[], "number"), json!([2]));
        shell.ok(&["daemon", "stop", "--kill"]);
        assert_in_no_file(&shell, "hunter2");
    }
}

#[test]
fn with_no_history_a_commands_text_never_reaches_the_disk() {
    let pterm = Pterm::new().with_config("history_limit = 0");
    pterm.ok(&["run", "-s", "s", "export KEY=hunter2"]);
    pterm.ok(&["daemon", "restart"]);
    assert_eq!(field(&pterm, &[], "command"), json!(["export KEY=hunter2"]));
    pterm.ok(&["restart", "s"]);
    assert_in_no_file(&pterm, "hunter2");
}

#[test]
fn the_text_of_a_need_is_kept_no_longer_than_that_of_its_command() {
    for keeps_history in [true, false] {
        let pterm = Pterm::new().with_config(if keeps_history { "" } else { "history_limit = 0" });
        pterm.ok(&["run", "-s", "s", "true"]);
        pterm.ok(&["send", "s", r"printf '\e]9;hunter2\a'"]);
        wait_for_eq(|| pterm.session("s")["need"]["message"].clone(), "hunter2");
        pterm.wait_for_state("s", "idle");
        if keeps_history {
            pterm.ok(&["clear", "s"]);
        }
        assert_in_no_file(&pterm, "hunter2");
    }
}

#[test]
fn a_session_that_the_first_release_stored_has_the_commands_that_it_kept() {
    let pterm = Pterm::new().with_config("keep_finished = '36500d'");
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/faults/stored/0.1.0");
    pterm.script(&format!(r#"cp -r '{stored}' "$PTERM_HOME/state""#)).exits(0);
    assert_eq!(field(&pterm, &["shell"], "exit_code"), json!([5]));
    (0..9).for_each(|_| drop(pterm.ok(&["run", "-s", "shell", "true"])));
    pterm.ok(&["daemon", "restart"]);
    assert_eq!(field(&pterm, &["shell"], "exit_code"), json!([5, 0, 0, 0, 0, 0, 0, 0, 0, 0]));
}
