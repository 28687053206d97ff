//! A command's output and status are exactly its own, wherever it runs.

use std::fs;

use serde_json::json;

use super::place::Place;
use crate::harness::{files, gate, has, output, seq};

in_each!([made Made, zsh Zsh, fish Fish, dash Dash, one_shot OneShot] [
    any_text_runs_as_it_is_written,
    output_comes_back_byte_for_byte,
    a_failure_gives_its_message_and_status,
    a_printed_mark_ends_nothing,
    the_last_line_is_never_lost,
    arguments_arrive_as_they_are,
    a_password_is_asked_for_and_stored_nowhere,
]);

fn any_text_runs_as_it_is_written(place: Place) {
    let shell = place.open();
    shell.gives("echo a\necho b\nsh -c 'exit 3'", "a\nb\n", 3);
    let tabbed = place.spell("cat <<END\n\tx\nEND\necho after", "echo '\tx'\necho after");
    shell.gives(tabbed, "\tx\nafter\n", 0);
    shell.gives("echo \"a!b\"", "a!b\n", 0);
    shell.gives("# note", "", 0);
    shell.gives("echo a # it's\necho b \\\n c", "a\nb c\n", 0);
    shell.gives(place.spell("(exit 4)", "fish -Nc 'exit 4'"), "", 4);
    shell.gives("echo '漢 é \"%s\" $x `y`'", "漢 é \"%s\" $x `y`\n", 0);
    shell.gives("printf %s '\x03\x04\x15\x1b' | od -An -tx1", " 03 04 15 1b\n", 0);
    shell.gives(&format!("printf %s {} | wc -c", "x".repeat(50_000)), "50000\n", 0);
}

fn output_comes_back_byte_for_byte(place: Place) {
    let shell = place.open();
    has(&shell.reply(&[], "printf abc"), json!({"output": "abc", "exit_code": 0, "reason": "done"}));
    shell.gives("printf 'a\\tb  \\n'", "a\tb  \n", 0);
    shell.gives("printf '\\n\\na\\n\\n'", "\n\na\n\n", 0);
    shell.gives("printf '%05000d\\n' 7", &format!("{:05000}\n", 7), 0);
    // Exactly as wide as the terminal.
    shell.gives("printf '%0120d' 7", &format!("{:0120}", 7), 0);
    shell.gives("echo out; echo err >&2", "out\nerr\n", 0);
}

fn a_failure_gives_its_message_and_status(place: Place) {
    let shell = place.open();
    shell.gives("ls /nope", "ls: cannot access '/nope': No such file or directory\n", 2);
    for (command, word) in [("echo )", ")"), ("echo \"open", ""), ("no-such-program", "no-such-program")] {
        let reply = shell.reply(&[], command);
        has(&reply, json!({"reason": "done", "shell_replaced": false}));
        let message = output(&reply);
        assert!(reply["exit_code"] != 0 && message.contains(word) && !message.is_empty(), "{reply}");
        assert!(!message.contains("pterm"), "the message shows pterm's plumbing: {message}");
        shell.gives("echo fine", "fine\n", 0);
    }
}

fn a_printed_mark_ends_nothing(place: Place) {
    let shell = place.open();
    let marks = r"printf '\033]133;D;0\007\033]133;A\007\033]133;D;0;1;pterm=\007seen\n'";
    let command = format!("{marks}; {}; exit 5", gate("go"));
    let running = shell.spawn(&shell.args(&[], &command));
    running.wait_for_stdout("seen");
    shell.write("go", "");
    assert_eq!(running.finish().exits(5), "seen\n");
}

fn the_last_line_is_never_lost(place: Place) {
    let shell = place.open();
    let expected = seq(1..=3000) + "LAST\n";
    for _ in 0..if matches!(place, Place::Made | Place::OneShot) { 200 } else { 10 } {
        shell.gives("seq 3000; echo LAST", &expected, 0);
    }
}

fn arguments_arrive_as_they_are(place: Place) {
    let shell = place.open();
    let words =
        ["a b", "", "it's", "\"$HOME\"", "*", "~", "=ls", "a\\b\\", "!!", "{a,b}", "#", "x\ny", "%self"];
    let args = [&shell.args(&[], "--")[..], &["printf", "<%s>"], &words].concat();
    assert_eq!(shell.ok(&args), words.map(|word| format!("<{word}>")).concat());
}

fn a_password_is_asked_for_and_stored_nowhere(place: Place) {
    let shell = place.open();
    let ask = match place {
        // fish's `read` is a line editor that draws dots, and dash's has no `-s`.
        Place::Fish | Place::Dash => "bash -c 'read -s p; echo ${#p}'",
        _ => "read -s p; echo ${#p}",
    };
    let reply = shell.reply(&[], ask);
    has(&reply, json!({"state": "waiting", "reason": "input", "password": true}));
    let name = reply["session"].as_str().unwrap();

    let person = shell.terminal(&["attach", name], 120, 41);
    person.wait_for_text(name);
    crate::harness::wait_for_eq(|| shell.session(name)["attached"].clone(), 1);
    person.send("hunter2-secret\r");
    shell.wait_for_history(name, "14\n");
    shell.ok(&["daemon", "stop", "--kill"]);
    for file in [files(&shell.dir), files(&shell.home)].concat() {
        let content = fs::read(&file).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&content).contains("hunter2"), "it is in {file:?}");
    }
}

#[test]
fn a_long_git_log_opens_no_pager() {
    for place in [Place::Made, Place::OneShot] {
        let shell = place.open();
        let commit = "git init -q . && git -c user.name=a -c user.email=a@b commit -q --allow-empty -F body";
        shell.write("body", "line\n".repeat(200));
        shell.script(commit).exits(0);
        let reply = shell.reply(&[], "git log");
        has(&reply, json!({"reason": "done", "exit_code": 0}));
        assert_eq!(output(&reply).matches("line\n").count(), 200);
    }
}

#[test]
fn a_one_shot_command_takes_its_background_jobs_with_it_and_says_so() {
    let shell = Place::OneShot.open();
    let reply = shell.reply(&[], "nohup sleep 100 >/dev/null 2>&1 & echo $!");
    has(&reply, json!({"state": "exited", "exit_code": 0}));
    assert!(reply["notes"].to_string().contains("background"), "{reply}");
    assert!(!crate::harness::is_alive(output(&reply).trim().parse().unwrap()));
    shell.gives("set -eu; false; echo no", "", 1);
}
