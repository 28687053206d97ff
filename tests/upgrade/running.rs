//! What the release left running goes on under this tree's daemon.

use serde_json::json;

use crate::harness::{Pterm, Signal, crash, is_alive, signal, wait_until};
use crate::{CURRENT, install, runs_replaced_binary, with_release};

#[track_caller]
fn upgrade(pterm: &mut Pterm) {
    let keeper = pterm.keeper_pid();
    install(pterm, CURRENT);
    pterm.ok(&["daemon", "restart"]);
    assert!(!runs_replaced_binary(pterm.daemon_pid()));
    assert!(pterm.keeper_pid() == keeper && runs_replaced_binary(keeper));
}

/// Causes events and notices that the release has no words for.
fn cause_newer_messages(pterm: &Pterm) {
    let report = r"printf '\033]7501;state=blocked:kind=permission\a'; cat";
    pterm.ok(&["new", "asks", "--workspace", "other", "--", "sh", "-c", report]);
    pterm.wait_for_output(&["inbox"], "asks");
}

#[test]
fn the_keeper_starts_programs_and_replaces_a_daemon_that_crashed() {
    let mut pterm = with_release();
    pterm.ok(&["new", "before", "--", "cat"]);
    upgrade(&mut pterm);
    pterm.ok(&["new", "after", "--", "cat"]);

    crash(&pterm);
    for name in ["before", "after"] {
        pterm.ok(&["send", name, "alive"]);
        pterm.wait_for_history(name, "alive\nalive\n");
    }
    pterm.run(&["run", "exit 7"]).exits(7);
}

#[test]
fn hooked_shells_keep_their_state_and_give_exact_results() {
    for shell in ["/bin/bash", "/bin/zsh", "/bin/dash", "/usr/bin/fish"] {
        let mut pterm = with_release().with_env("SHELL", shell);
        pterm.ok(&["run", "-s", "work", "export KEPT=yes"]);
        upgrade(&mut pterm);
        assert_eq!(
            pterm.run(&["run", "-s", "work", "echo $KEPT; sh -c 'exit 4'"]).exits(4),
            "yes\n",
            "{shell}"
        );
        assert_eq!(pterm.ok(&["run", "-s", "work", "--cwd", "/usr", "pwd"]), "/usr\n", "{shell}");
        let piped = pterm.spawn(&["run", "-s", "work", "--stdin", "wc -l"]).finish_with("a\nb\n");
        assert_eq!(piped.exits(0), "2\n", "{shell}");
    }
}

#[test]
fn a_command_that_spans_the_upgrade_gives_its_own_output_and_status() {
    let mut pterm = with_release();
    let script = "echo before; until [ -e go ]; do sleep 0.05; done; echo after; (exit 3)";
    let run = pterm.spawn(&["run", "-s", "work", script]);
    run.wait_for_stdout("before");
    upgrade(&mut pterm);
    pterm.write("go", "");
    assert_eq!(run.finish().exits(3), "before\nafter\n");
}

#[test]
fn an_attached_client_types_splits_and_switches() {
    let mut pterm = with_release();
    let mut terminal = pterm.terminal(&["attach", "work"], 80, 24);
    terminal.wait_for_text("$");
    terminal.send("\x02%");
    pterm.wait_for_state("work.2", "idle");
    upgrade(&mut pterm);
    cause_newer_messages(&pterm);

    terminal.wait_for_text("asks");
    terminal.send("echo $((6 * 7))\r");
    terminal.wait_for_text("│42");
    terminal.send("\x02\"");
    terminal.wait_for_text("├");
    pterm.wait_for_state("work.3", "idle");
    terminal.send("\x02d");
    assert_eq!(terminal.wait_for_exit(), 0);
}

#[test]
fn the_mcp_shim_goes_on() {
    let mut pterm = with_release();
    let mut shim = pterm.spawn(&["mcp"]);
    shim.mcp_initialize("2025-06-18");
    shim.mcp_call(2, "run", json!({"session": "work", "command": "A=$((6 * 7)); echo set$A"}));
    shim.wait_for_stdout("set42");
    upgrade(&mut pterm);
    cause_newer_messages(&pterm);

    shim.mcp_call(3, "run", json!({"session": "work", "command": "echo kept$A"}));
    shim.wait_for_stdout("kept42");
    shim.mcp_call(4, "list", json!({}));
    assert!(!shim.wait_for_stdout("asks waiting").contains(r#""isError":true"#));
}

#[test]
fn a_listener_gets_only_the_events_that_it_knows() {
    let mut pterm = with_release();
    let events = pterm.spawn(&["events"]);
    // A listener gives no sign that it has subscribed, so events are made until it shows one.
    let await_listener = |pterm: &Pterm, mark: &str| {
        wait_until("an event", || {
            pterm.ok(&["run", &format!("true {mark}")]);
            events.stdout().contains(mark)
        })
    };
    await_listener(&pterm, "first");
    upgrade(&mut pterm);
    await_listener(&pterm, "second");
    cause_newer_messages(&pterm);
    await_listener(&pterm, "third");
    assert!(events.stdout().contains("asks"));
    // The release says this once, at the daemon's restart.
    assert_eq!(events.stderr(), "pterm: some events may have been missed\n");
}
