//! `pterm restore`, after a power cut and after an orderly shutdown.

use serde_json::{Value, json};

use super::*;
use crate::harness::{has, wait_for_eq};

/// A pterm with a `claude` that notes each start in the file `starts`.
fn with_agent() -> Pterm {
    let pterm = Pterm::new().with_config("[resume]\nless = true");
    let agent = "#!/usr/bin/env python3\nimport os, readline, sys\n\
                 print(os.path.basename(os.getcwd()), *sys.argv[1:], file=open(os.environ['HOME'] + '/starts', 'a'), flush=True)\n\
                 input('agent> ')\n";
    pterm.executable("bin/claude", agent);
    pterm.write(".bashrc", "PS1='$ '; PATH=~/bin:$PATH\n");
    let path = format!("{}/bin:{}", pterm.home.display(), pterm.env[0].1.display());
    pterm.with_env("PATH", path)
}

/// Waits until the session's record names `program`, which it does once the session has been quiet.
#[track_caller]
fn wait_for_record(pterm: &Pterm, name: &str, program: &str) {
    pterm.wait_for_state(name, "waiting");
    let record = session_dir(pterm, name).join("record");
    let stored = [&[program.len() as u8], program.as_bytes()].concat();
    wait_until("the record", || {
        fs::read(&record).unwrap().windows(stored.len()).any(|bytes| bytes == stored)
    });
}

fn starts(pterm: &Pterm) -> Vec<String> {
    let mut starts = Vec::from_iter(pterm.file("starts").lines().map(String::from));
    starts.sort();
    starts
}

fn the_day_comes_back_after(outage: impl FnOnce(&Pterm)) {
    let pterm = with_agent();
    let script = "mkdir api web gone
        pterm new ask --workspace api --cwd api; pterm split ask --name also; pterm new docs --workspace api
        pterm new serve --workspace web --cwd web -- sh -c 'echo serve >>~/starts; cat'
        pterm new shell --workspace web; pterm split shell --name direct -- claude --model m
        pterm new old --workspace notes --cwd gone; pterm new own --workspace notes
        pterm run -s shell 'cd web; echo earlier'; pterm set own --resume 'echo own >>~/starts'";
    pterm.script(&format!("set -e; {script}")).exits(0);
    for (name, command) in [
        ("also", "claude"),
        ("ask", "claude 'fix it'"),
        ("docs", "less /etc/passwd"),
        ("old", "claude"),
        ("shell", "echo shell >>~/starts; cat"),
    ] {
        pterm.run(&["send", name, command, "--wait"]).exits(123);
    }
    for (name, program) in [("also", "claude"), ("ask", "claude"), ("direct", "claude"), ("docs", "less")] {
        wait_for_record(&pterm, name, program);
    }
    let workspaces = pterm.json(&["workspace", "ls"]);
    outage(&pterm);
    fs::remove_dir(pterm.home.join("gone")).unwrap();
    pterm.write("starts", "");

    let restored = pterm.json(&["restore"]);
    let outline = |one: &Value| {
        json!([one["session"], one["action"], one["command"], one["notes"].as_array().unwrap().len()])
    };
    let wanted = json!([
        ["ask", "resumed", "claude --continue", 0],
        ["also", "resumed", "claude --resume", 1],
        ["docs", "resumed", "less /etc/passwd", 0],
        ["serve", "typed", "sh -c 'echo serve >>~/starts; cat'", 0],
        ["shell", "typed", "echo shell >>~/starts; cat", 0],
        ["direct", "resumed", "claude --continue --model m", 0],
        ["old", "typed", "claude --continue", 1],
        ["own", "resumed", "echo own >>~/starts", 0],
    ]);
    assert_eq!(Value::from_iter(restored.as_array().unwrap().iter().map(outline)), wanted, "{restored}");
    assert_eq!(pterm.json(&["workspace", "ls"]), workspaces);
    assert_eq!(pterm.json(&["restore"]), json!([]));
    let started = ["api --continue", "api --resume", "home --continue --model m", "own"];
    wait_for_eq(|| starts(&pterm), started);
    pterm.wait_for_screen("docs", "root:");
    assert!(pterm.ok(&["read", "shell"]).contains("earlier"));
    has(&pterm.session("shell"), json!({"state": "idle", "cwd": pterm.home.join("web")}));
    assert_eq!(inbox_length(&pterm), 0);

    pterm.run(&["keys", "serve", "Enter", "--wait"]).exits(123);
    assert_eq!(starts(&pterm), [&started[..], &["serve"]].concat());
}

fn inbox_length(pterm: &Pterm) -> usize {
    pterm.json(&["inbox"]).as_array().unwrap().len()
}

#[test]
fn the_day_comes_back_after_a_power_cut() {
    the_day_comes_back_after(power_cut);
}

fn shut_down(pterm: &Pterm) {
    let all = pterm.processes();
    for how in [Signal::SIGTERM, Signal::SIGHUP] {
        all.iter().for_each(|pid| _ = nix::sys::signal::kill(nix::unistd::Pid::from_raw(*pid as i32), how));
    }
    wait_until("all to end", || pterm.processes().is_empty());
}

#[test]
fn the_day_comes_back_after_a_shutdown() {
    the_day_comes_back_after(shut_down);
}

#[test]
fn a_program_that_a_shutdown_ends_right_after_its_start_is_resumed() {
    let pterm = with_agent();
    pterm.ok(&["new", "a"]);
    pterm.run(&["send", "a", r#"sh -c 'echo $$ >pid; exec less /etc/passwd'"#, "--wait"]).exits(123);
    wait_for_record(&pterm, "a", "less");
    // less answers with an ordinary exit.
    signal(pterm.file("pid").trim().parse().unwrap(), Signal::SIGTERM);
    pterm.wait_for_state("a", "idle");
    shut_down(&pterm);
    has(&pterm.json(&["restore"])[0], json!({"action": "resumed", "command": "less /etc/passwd"}));
}

#[test]
fn a_shell_that_attach_has_started_again_still_gets_its_command() {
    let pterm = with_agent();
    pterm.ok(&["new", "a", "--workspace", "w"]);
    pterm.ok(&["new", "b", "--workspace", "other"]);
    pterm.run(&["send", "a", "claude", "--wait"]).exits(123);
    wait_for_record(&pterm, "a", "claude");
    power_cut(&pterm);

    let _terminal = pterm.terminal(&["attach", "a"], 80, 24);
    pterm.wait_for_state("a", "idle");
    pterm.run(&["restore", "--workspace", "othr"]).fails(1, "did you mean \"other\"");
    pterm.ok(&["restore", "--workspace", "w"]);
    wait_for_eq(|| starts(&pterm), ["home", "home --continue"]);
    assert_eq!(pterm.session("b")["state"], "lost");
}

#[test]
fn a_command_of_several_lines_is_typed_and_none_of_them_runs() {
    let pterm = Pterm::new();
    pterm.run(&["run", "-s", "a", "echo one >>~/starts\ncat"]).exits(123);
    power_cut(&pterm);
    has(&pterm.json(&["restore"])[0], json!({"action": "typed", "notes": []}));
    assert_eq!(pterm.file("starts"), "one\n");
    pterm.run(&["keys", "a", "Enter", "--wait"]).exits(123);
    assert_eq!(pterm.file("starts"), "one\none\n");
}

#[test]
fn a_lost_shell_that_was_cleared_comes_back_without_its_command() {
    let pterm = Pterm::new();
    pterm.run(&["run", "-s", "a", "cat - secret"]).exits(123);
    power_cut(&pterm);
    pterm.ok(&["clear", "a"]);
    has(&pterm.json(&["restore"])[0], json!({"session": "a", "command": null}));
    pterm.script("grep -rl secret \"$PTERM_HOME/state\"").exits(1);
}

#[test]
fn restart_runs_the_program_that_a_shell_stood_in_for() {
    let pterm = Pterm::new();
    pterm.start("a", "echo >>~/starts; cat");
    pterm.wait_for_state("a", "waiting");
    power_cut(&pterm);
    pterm.ok(&["restore"]);
    has(&pterm.session("a"), json!({"state": "idle", "shell": true}));
    pterm.ok(&["restart", "a"]);
    has(&pterm.wait_for_state("a", "waiting"), json!({"shell": false}));
    assert_eq!(pterm.file("starts"), "\n\n");
}

#[test]
fn an_agent_is_resumed_in_a_shell_that_announces_nothing_but_not_once_it_was_quit() {
    let pterm = with_agent();
    pterm.ok(&["new", "plain", "--", "dash"]);
    pterm.ok(&["new", "quit"]);
    for name in ["plain", "quit"] {
        pterm.run(&["send", name, "claude", "--wait"]).exits(123);
        wait_for_record(&pterm, name, "claude");
    }
    pterm.ok(&["send", "quit", "bye", "--wait"]);
    power_cut(&pterm);
    let restored = pterm.json(&["restore"]);
    assert_eq!(json!([restored[0]["command"], restored[1]["command"]]), json!(["claude --continue", null]));
}
