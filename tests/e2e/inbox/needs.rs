//! Which sessions are in the inbox, and how they leave it.

use serde_json::json;

use super::*;
use crate::harness::{endlessly, gate, has, status_field, wait_for, wait_for_eq, wait_until};

#[test]
fn a_desk_of_twelve_sessions_has_exactly_its_needs_in_the_inbox() {
    let pterm = Pterm::new();
    // The work is long by the clock, which no condition can stand in for.
    pterm.ok(&["new", "build", "--", "sleep", "10"]);
    pterm.ok(&["new", "editor", "--", "vim", "--clean"]);
    pterm.ok(&["new", "pager", "--", "less", "/etc/passwd"]);
    pterm.ok(&["new", "repl", "--", "python3", "-q"]);
    pterm.start("watcher", &endlessly("date; read -rt 1 -p '>'"));
    // ssh passes keys on as they come, and shows the prompt of the shell on the far side.
    pterm.start("ssh", "stty raw -echo; printf 'me@far:~$ '; cat");
    pterm.ok(&["run", "-s", "shell", "true"]);
    pterm.start("bell", r"printf '\e]9;deployed\a'; cat");
    pterm.start("login", "read -rsp 'Passphrase for key: '");
    pterm.start("apt", "read -rp 'Continue? [Y/n] '");
    pterm.ok(&["new", "tests"]);
    pterm.ok(&["send", "tests", "(exit 2)"]);
    start_agent(&pterm, "agent");
    pterm.write("go", "");
    pterm.ok(&["send", "agent", "ask"]);
    for name in ["editor", "pager", "repl", "watcher", "ssh"] {
        pterm.wait_for_state(name, "waiting");
    }

    let needs =
        ["agent permission", "apt question", "login password", "tests failed", "build done", "bell notice"];
    wait_for_eq(|| inbox(&pterm), needs);
    let listed = pterm.ok(&["inbox"]);
    let messages = [
        "Run \"rm\"?",
        "Continue? [Y/n]",
        "Passphrase for key:",
        "(exit 2) failed with status 2",
        "sleep 10 has finished",
        "deployed",
    ];
    assert!(listed.lines().zip(messages).all(|(line, message)| line.ends_with(message)), "{listed}");

    let before = pterm.json(&["inbox"]);
    pterm.ok(&["daemon", "restart"]);
    let needs_of =
        |inbox: Value| Vec::from_iter(inbox.as_array().unwrap().iter().map(|one| one["need"].clone()));
    assert_eq!(needs_of(pterm.json(&["inbox"])), needs_of(before));
}

#[test]
fn a_prompt_lasts_until_it_is_answered_and_news_until_it_is_seen() {
    let pterm = Pterm::new();
    pterm.start("a", &format!("read -rp 'Name: '; {}; exit 3", gate("on")));
    wait_for_eq(|| inbox(&pterm), ["a question"]);
    pterm.ok(&["set", "a", "--seen"]);
    assert_eq!(inbox(&pterm), ["a question"]);
    pterm.ok(&["send", "a", "me"]);
    assert_eq!(inbox(&pterm), [""; 0]);
    pterm.write("on", "");
    wait_for_eq(|| inbox(&pterm), ["a failed"]);
    pterm.ok(&["set", "a", "--seen"]);
    pterm.ok(&["daemon", "restart"]);
    assert_eq!(inbox(&pterm), [""; 0]);
}

#[test]
fn a_muted_session_has_no_need_also_after_a_restart() {
    let pterm = Pterm::new();
    pterm.run(&["run", "-s", "a", "pterm set --mute --description quiet; read -rp 'Sure? '"]).exits(123);
    pterm.ok(&["daemon", "restart"]);
    has(&pterm.wait_for_state("a", "waiting"), json!({"need": null, "muted": true, "description": "quiet"}));
    pterm.ok(&["set", "a", "--no-mute", "--description", ""]);
    assert_eq!(
        (inbox(&pterm), &pterm.session("a")["description"]),
        (vec!["a question".into()], &Value::Null)
    );
    pterm.run(&["set", "--seen"]).fails(1, "name one");
}

#[test]
fn a_result_that_its_caller_took_is_no_need_but_one_that_it_gave_up_on_is() {
    let pterm = Pterm::new().with_config("on_need = 'cat >>~/needs'");
    pterm.run(&["run", "false"]).exits(1);
    pterm.run(&["run", "-s", "a", "false"]).exits(1);
    pterm.run(&["run", "-s", "b", "--timeout", "100ms", &format!("{}; (exit 4)", gate("on"))]).exits(124);
    let events = pterm.spawn(&["events"]);
    wait_until("the first event", || {
        pterm.script("pterm rename b other && pterm rename other b").exits(0);
        events.stdout().contains("renamed")
    });
    let interrupted = pterm.spawn(&["wait", "b", "--until", "never"]);
    pterm.write("on", "");
    wait_for_eq(|| inbox(&pterm), ["b failed"]);
    let hooked: Value = wait_for("the hook", || pterm.file("needs").parse());
    assert_eq!(json!([hooked["event"], hooked["need"]]), json!(["need", pterm.session("b")["need"]]));
    events.wait_for_stdout(r#""need":{"kind":"failed""#);
    drop(interrupted);
}

#[test]
fn what_a_person_looks_at_is_seen() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a"]);
    pterm.ok(&["send", "a", "false"]);
    wait_for_eq(|| inbox(&pterm), ["a failed"]);
    let terminal = pterm.terminal(&["attach", "a"], 80, 24);
    wait_for_eq(|| inbox(&pterm), [""; 0]);
    terminal.send("printf '\\a'; echo rang-$((6 * 7)); (exit 3)\r");
    terminal.wait_for_text("rang-42");
    pterm.wait_for_state("a", "idle");
    assert_eq!(inbox(&pterm), [""; 0]);
}

#[test]
fn a_daemon_with_needs_and_reports_at_rest_never_wakes() {
    let pterm = Pterm::new();
    start_agent(&pterm, "agent");
    pterm.start("asks", "read -rp 'Sure? '");
    pterm.start("works", r"printf '\e]7501;state=working\a'; sleep 600");
    pterm.start("failed", "false");
    wait_for_eq(|| inbox(&pterm), ["asks question", "failed failed"]);
    let daemon = pterm.daemon_pid();
    // Longer than the longest pause between probes. Only time can show that nothing happens.
    wait_until("four seconds without a wake", || {
        let before = status_field(daemon, "voluntary_ctxt_switches");
        std::thread::sleep(std::time::Duration::from_secs(4));
        before.is_some() && status_field(daemon, "voluntary_ctxt_switches") == before
    });
}
