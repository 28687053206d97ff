//! A timeout or a lost client leaves a command running. Only Ctrl-C and `--kill-after` end it.

use serde_json::json;

use super::place::{Place, Shell};
use crate::harness::{Signal, gate, has, is_alive, output};

in_each!([made Made, zsh Zsh, fish Fish, dash Dash, one_shot OneShot] [
    a_result_can_be_fetched_after_a_timeout,
    ctrl_c_interrupts_the_command,
    a_deadline_ends_the_whole_command,
]);

in_each!([spare_bash Made, spare_zsh Zsh, spare_fish Fish, spare_dash Dash] [
    a_deadline_spares_the_shell_and_its_earlier_jobs,
]);

in_each!([orphan_made Made, orphan_one_shot OneShot] [
    a_command_outlives_a_killed_client_and_another_gets_its_result,
]);

fn pid_in(shell: &Shell, file: &str) -> u32 {
    crate::harness::wait_for(file, || shell.file(file).trim().parse())
}

fn a_result_can_be_fetched_after_a_timeout(place: Place) {
    let shell = place.open();
    shell.gives("true", "", 0);
    let reply = shell.reply(&["--timeout", "0"], &format!("{}; echo late; sh -c 'exit 7'", gate("go")));
    has(&reply, json!({"state": "running", "reason": "timeout", "exit_code": null}));
    let name = reply["session"].as_str().unwrap();
    shell.run(&["wait", name, "--timeout", "20ms"]).fails(124, "wait");
    shell.write("go", "");
    shell.wait_for_state(name, if place == Place::OneShot { "exited" } else { "idle" });
    let reply = shell.json(&["wait", name]);
    has(&reply, json!({"reason": "done", "exit_code": 7}));
    assert!(output(&reply).starts_with("late\n"), "{reply}");
}

fn ctrl_c_interrupts_the_command(place: Place) {
    let shell = place.open();
    let client = shell.spawn(&shell.args(&[], "sh -c 'echo $$; exec sleep 600'; echo no"));
    let pid = client.wait_for_stdout("\n").trim().parse().unwrap();
    client.signal(Signal::SIGINT);
    assert!(!client.finish().exits(130).contains("no"));
    assert!(!is_alive(pid));
    shell.gives("echo next", "next\n", 0);
}

fn a_deadline_ends_the_whole_command(place: Place) {
    let shell = place.open();
    shell.gives("true", "", 0);
    let stubborn = "sh -c 'trap \"\" INT HUP TERM; echo $$ >pid; exec sleep 600'; touch after";
    for command in [stubborn, "sleep 600; touch after", place.spell("while :; do :; done", "while :; end")] {
        let reply = shell.reply(&["--kill-after", "300ms"], command);
        has(&reply, json!({"reason": "done", "ended_by": "deadline", "shell_replaced": false}));
        assert!(reply["exit_code"].as_i64() > Some(128) || reply["signal"].is_i64(), "{reply}");
    }
    // On a loaded machine the deadline may come before the file.
    assert!(!shell.file("pid").trim().parse().is_ok_and(is_alive));
    shell.gives("test -e after", "", 1);
}

fn a_deadline_spares_the_shell_and_its_earlier_jobs(place: Place) {
    let shell = place.open();
    shell.write("server", format!("{}; sleep 600 & echo $! >worker; wait", gate("go")));
    shell.reply(&[], "export A=1; sh server &");
    let command = "touch go; sh -c 'echo $$ >own; exec sleep 600' & sleep 600";
    has(&shell.reply(&["--kill-after", "1s"], command), json!({"ended_by": "deadline", "state": "idle"}));
    // On a loaded machine the deadline may come before the file.
    shell.write("go", "");
    assert!(is_alive(pid_in(&shell, "worker")));
    crate::harness::wait_until("its own job to end", || {
        !shell.file("own").trim().parse().is_ok_and(is_alive)
    });
    assert!(output(&shell.reply(&[], "echo $A")).starts_with("1\n"));
}

fn a_command_outlives_a_killed_client_and_another_gets_its_result(place: Place) {
    let shell = place.open();
    let client = shell.spawn(&shell.args(&[], &format!("echo began; {}; echo ended; (exit 4)", gate("go"))));
    client.wait_for_stdout("began");
    client.signal(Signal::SIGKILL);
    client.finish();
    let name = shell.ok(&["ls", "-q"]);
    let name = name.trim();
    has(&shell.session(name), json!({"state": "running"}));
    shell.write("go", "");
    assert!(shell.run(&["wait", name]).exits(4).contains("ended\n"));
    if place == Place::OneShot {
        return;
    }

    let command = &shell.json(&["info", name])["last_command"];
    has(command, json!({"exit_code": 4}));
    assert_eq!(
        shell.ok(&["read", name, "--since", &command["from"].to_string(), "--head", "2"]),
        "began\nended\n"
    );
}

#[test]
fn a_deadline_that_is_not_reached_ends_nothing_later() {
    let shell = Place::Made.open();
    shell.gives("true", "", 0);
    shell.reply(&["--kill-after", "200ms"], "true");
    shell.gives("sleep 0.5; echo alive", "alive\n", 0);
}

#[test]
fn a_deadline_is_the_sessions_when_it_is_new() {
    let shell = Place::Made.open();
    shell.ok(&["new", "s", "--kill-after", "100ms", "--", "sleep", "600"]);
    has(&shell.wait_for_state("s", "killed"), json!({"ended_by": "deadline"}));
}

#[test]
fn a_signal_goes_to_the_foreground_job_alone() {
    let shell = Place::Made.open();
    has(&shell.reply(&[], "cat"), json!({"reason": "input"}));
    shell.run(&["kill", "s", "--signal", "TREM"]).fails(1, "TERM");
    shell.ok(&["kill", "s", "--signal", "sigterm"]);
    has(&shell.json(&["wait", "s", "--exit"]), json!({"state": "idle", "exit_code": 143}));
}
