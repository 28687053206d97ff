//! `pterm run`: output, status, input and Ctrl-C.

use serde_json::json;

use crate::harness::{Pterm, Running, Signal, end_together, gate, has, seq};

#[test]
fn a_long_output_comes_whole_with_its_status() {
    let ran = Pterm::new().run(&["run", "seq 200000; exit 3"]);
    assert_eq!(ran.stderr, "");
    assert!(ran.exits(3) == seq(1..=200_000));
}

#[test]
fn json_has_the_status_and_the_line_range() {
    let ran = Pterm::new().run(&["run", "-s", "main", "--json", "echo one; echo two; (exit 7)"]);
    let reply = ran.json();
    let expected = json!({"session": "main", "state": "idle", "reason": "done", "exit_code": 7, "signal": null,
        "password": false, "output": "one\ntwo\n", "truncated": false, "tokens": 2});
    has(&reply, expected);
    assert_eq!(reply["next"].as_u64().unwrap() - reply["from"].as_u64().unwrap(), 2);
    assert_eq!((ran.code, ran.stderr.as_str()), (7, ""));
}

#[test]
fn json_is_not_cut_to_the_size_of_one_reply() {
    let pterm = Pterm::new();
    let line = "\"é\\\t".to_owned() + &"x".repeat(994) + "\n";
    pterm.write("big", line.repeat(9000));
    for flags in [&[][..], &["--pipe"]] {
        let reply = pterm.json(&[&["run", "cat big"], flags].concat());
        assert!(reply["output"] == line.repeat(9000), "{flags:?}");
        assert_eq!(
            (&reply["truncated"], &reply["from"], &reply["next"]),
            (&json!(false), &json!(1), &json!(9001))
        );
    }
}

#[test]
fn json_that_a_failure_cuts_short_is_still_json() {
    let pterm = Pterm::new();
    let client = pterm.spawn(&["run", "--json", "seq 400000; sleep 600"]);
    client.wait_for_stdout("1\\n2\\n");
    end_together(&[pterm.keeper_pid(), pterm.daemon_pid()]);
    let ran = client.finish();
    assert!(ran.code == 125 && ran.json()["error"]["code"] == "unavailable", "{}", ran.stderr);
}

#[test]
fn max_tokens_keeps_both_ends_and_names_the_gap() {
    let output = Pterm::new().ok(&["run", "--max-tokens", "100", "seq 9999; echo END"]);
    assert!(output.starts_with("1\n") && output.ends_with("9999\nEND\n"), "{output}");
    assert!(output.contains("omitted") && output.len() < 600, "{output}");
}

#[test]
fn a_program_gets_its_arguments_directory_variables_and_size_as_given() {
    let pterm = Pterm::new();
    pterm.write("sub/file", "");
    let script = r#"printf '%s|' "$1" "$A" "${PWD##*/}"; stty size"#;
    let flags = ["run", "--cwd", "sub", "--env", "A=b=c", "--size", "33x7"];
    let output = pterm.ok(&[&flags[..], &["--", "sh", "-c", script, "sh", "$HOME; --json"]].concat());
    assert_eq!(output, "$HOME; --json|b=c|sub|7 33\n");
}

#[test]
fn a_timeout_leaves_the_command_running_and_says_how_to_go_on() {
    let pterm = Pterm::new();
    let ran = pterm.run(&["run", "--timeout", "0", &format!("{}; echo late; exit 4", gate("go"))]);
    let name = pterm.ok(&["ls", "-q"]).trim().to_owned();
    ran.fails(124, &format!("`pterm wait {name}`"));
    pterm.write("go", "");
    assert_eq!(pterm.run(&["wait", &name]).exits(4), "late\n");
}

#[test]
fn a_question_ends_the_call_with_123_and_points_to_send() {
    let pterm = Pterm::new();
    let ran = pterm.run(&["run", "-s", "ask", "read -p 'Sure? ' answer; echo got $answer"]);
    ran.fails(123, "`pterm send ask TEXT`");
    assert_eq!(ran.stdout.trim_end(), "Sure?");
    assert!(pterm.ok(&["send", "ask", "yes", "--wait"]).contains("got yes\n"));
}

#[test]
fn advice_has_a_line_of_its_own_where_the_streams_are_joined() {
    let output = Pterm::new().script("pterm run 'read -p Sure? answer' 2>&1").exits(123);
    assert!(output.starts_with("Sure?\npterm: "), "{output}");
}

#[test]
fn a_replaced_shell_is_reported() {
    Pterm::new().run(&["run", "-s", "work", "exit 3"]).fails(3, "a new one");
}

#[test]
fn a_deadline_kills_and_says_so() {
    let ran = Pterm::new().run(&["run", "--kill-after", "100ms", "sleep 600"]);
    assert!(ran.code > 128 && ran.stderr.contains("deadline"), "{ran}");
}

#[test]
fn ctrl_c_interrupts_the_command_and_reports_its_status() {
    let pterm = Pterm::new();
    let script = "trap 'echo caught; exit 9' INT; echo ready; while :; do sleep 0.05; done";
    let mut terminal = pterm.terminal(&["run", script], 80, 24);
    terminal.wait_for_text("ready");
    terminal.send("\x03");
    assert_eq!(terminal.wait_for_exit(), 9, "{}", terminal.text());
    assert!(terminal.text().contains("caught"));
}

#[test]
fn a_command_that_ignores_ctrl_c_can_be_left_running() {
    let pterm = Pterm::new();
    let client =
        pterm.spawn(&["run", "n=0; trap 'echo no $((++n))' INT; echo ready; while :; do sleep 0.05; done"]);
    for seen in ["ready", "no 1", "no 2"] {
        client.wait_for_stdout(seen);
        client.signal(Signal::SIGINT);
    }
    client.finish().fails(130, "pterm kill");
    assert_eq!(pterm.ok(&["ls", "-q"]).lines().count(), 1);
}

#[test]
fn stdin_is_forwarded_with_its_end() {
    let pterm = Pterm::new();
    let ran = pterm.spawn(&["run", "--stdin", "wc -l"]).finish_with(seq(1..=300_000));
    assert_eq!(ran.exits(0), "300000\n");
    assert_eq!(pterm.script("yes | pterm run --stdin 'head -1'").exits(0), "y\n");
}

#[test]
fn input_is_never_cut_short_in_silence() {
    let pterm = Pterm::new();
    pterm.script("seq 3 | pterm run --stdin --timeout 0 'wc -l'").fails(125, "no time");
    pterm.script("yes | pterm run --stdin --timeout 50ms 'sleep 600'").fails(124, "before all of it");
}

#[test]
fn ctrl_c_is_passed_on_while_nobody_reads_the_output() {
    let pterm = Pterm::new();
    let unread = "mkfifo full; exec 3<>full; exec pterm run -s a 'seq 100000; sleep 600' >&3";
    let run = Running::start(pterm.program("bash").args(["-c", unread]));
    pterm.wait_for_history("a", "\n100000\n");
    run.signal(Signal::SIGINT);
    pterm.wait_for_state("a", "idle");
}

#[test]
fn a_background_job_of_a_script_ignores_ctrl_c() {
    let pterm = Pterm::new();
    let command = format!("echo begun; {}", gate("go"));
    let run =
        Running::start(pterm.program("bash").args(["-c", r#"trap '' INT; exec pterm run "$0""#, &command]));
    run.wait_for_stdout("begun");
    run.signal(Signal::SIGINT);
    pterm.write("go", "");
    run.finish().exits(0);
}
