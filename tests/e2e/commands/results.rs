//! A result is the command's own, whatever else happens in its session.

use std::io::Read;
use std::process::{Child, Stdio};

use serde_json::json;

use super::place::Place;
use crate::harness::{Pterm, gate, has, output, seq, wait_for_eq};

/// Starts a client whose output nobody reads yet, and returns once its command has ended.
fn stalled(pterm: &Pterm, args: &[&str]) -> Child {
    let client = pterm.command(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    wait_for_eq(|| pterm.json(&["log"])[0]["next"].is_null(), false);
    client
}

fn release(mut client: Child) -> (String, Option<i32>) {
    let mut text = String::new();
    client.stdout.take().unwrap().read_to_string(&mut text).unwrap();
    (text, client.wait().unwrap().code())
}

#[test]
fn a_stalled_reader_gets_its_own_result_after_many_later_commands() {
    let shell = Place::Made.open();
    let client = stalled(&shell, &shell.args(&[], "seq 600000; (exit 3)"));
    (0..12).for_each(|_| shell.gives("echo other", "other\n", 0));
    let (text, status) = release(client);
    assert!(status == Some(3) && text == seq(1..=600_000), "{status:?}, {} bytes", text.len());
}

#[test]
fn each_command_has_its_own_standard_input() {
    let shell = Place::Made.open();
    let mut first = stalled(&shell, &shell.args(&["--stdin"], "seq 600000"));
    let mut second = shell.spawn(&shell.args(&["--stdin"], "cat"));
    second.write("early\n");
    second.wait_for_stdout("early\n");
    drop(first.stdin.take());
    assert_eq!(release(first).1, Some(0));
    assert_eq!(second.finish_with("late\n").exits(0), "early\nlate\n");
}

#[test]
fn a_finished_program_is_kept_when_a_shell_takes_its_name() {
    let pterm = Pterm::new();
    pterm.executable("bin/sudo", "#!/bin/sh\nshift; [ $1 != -- ] || shift; SUDO=yes exec \"$@\"");
    let new = "PATH=~/bin:$PATH pterm new job --sudo --resume 'echo resumed' --exit -- sh -c 'echo x$SUDO'";
    pterm.script(new).exits(0);
    assert_eq!(pterm.script("PATH=~/bin:$PATH pterm run -s job 'echo plain$SUDO'").exits(0), "plain\n");
    assert_eq!(pterm.ok(&["read", "job-1"]), "xyes\n");
    pterm.script("PATH=~/bin:$PATH pterm restart job-1").exits(0);
    pterm.wait_for_history("job-1", "resumed");
}

#[test]
fn the_reply_says_when_a_person_has_typed_into_the_output() {
    let shell = Place::Made.open();
    shell.gives("true", "", 0);
    let person = shell.terminal(&["attach", "s"], 120, 41);
    person.wait_for_text("$");
    has(&shell.reply(&[], "true"), json!({"notes": []}));
    let running = shell.spawn(&shell.args(&[], &format!("echo up; {}", gate("go"))));
    running.wait_for_stdout("up");
    person.send("keys");
    person.wait_for_text("keys");
    shell.write("go", "");
    running.finish().fails(0, "a person typed");
}

#[test]
fn commands_that_are_given_at_the_same_time_each_run_once_or_are_refused() {
    let shell = Place::Made.open();
    shell.gives("true", "", 0);
    let clients: Vec<_> = (0..8)
        .map(|number| shell.spawn(&shell.args(&["--json"], &format!("echo {number} | tee -a ran"))))
        .collect();
    let mut ran = Vec::new();
    for (number, client) in clients.into_iter().enumerate() {
        match client.finish().json() {
            reply if reply["error"].is_null() => ran.extend(
                [output(&reply).to_owned()].into_iter().filter(|text| *text == format!("{number}\n")),
            ),
            reply => has(&reply["error"], json!({"code": "busy"})),
        }
    }
    let mut written: Vec<_> = shell.file("ran").split_inclusive('\n').map(String::from).collect();
    written.sort();
    assert!(written == ran && !ran.is_empty(), "{written:?} {ran:?}");
}
