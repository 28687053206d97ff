//! Every process is killed at once.

use super::*;

#[test]
fn sessions_are_lost_with_their_history_whole_and_run_again_only_when_asked() {
    let pterm = Pterm::new();
    pterm.ok(&[
        "new",
        "a",
        "--env",
        "KEPT=kept",
        "--",
        "bash",
        "-c",
        "echo $KEPT >>starts; seq 30000; printf open; cat",
    ]);
    pterm.run(&["new", "ended", "--exit", "--", "sh", "-c", "echo over; exit 3"]).exits(3);
    let history = pterm.wait_for_history("a", "open");
    power_cut(&pterm);

    let lost = pterm.session("a");
    assert!(lost["state"] == "lost" && lost["pid"].is_null(), "{lost}");
    assert!(pterm.ok(&["read", "a"]) == history);
    assert_eq!(
        (pterm.session("ended")["exit_code"].as_i64(), &*pterm.ok(&["read", "ended"])),
        (Some(3), "over\n")
    );
    assert_eq!((&*pterm.ok(&["ls", "-q"]), &*pterm.file("starts")), ("", "kept\n"));

    pterm.ok(&["restart", "a"]);
    assert!(pterm.wait_for_output(&["read", "a", "--since", "30002"], "open") == history);
    assert_eq!(pterm.file("starts"), "kept\nkept\n");
    pterm.ok(&["new", "later", "--", "cat"]);
    assert!(pterm.session("later")["id"].as_u64() > pterm.session("ended")["id"].as_u64());
}

#[test]
fn attaching_brings_a_lost_shell_back_in_its_directory_without_its_command() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a"]);
    pterm.ok(&["run", "-s", "a", "mkdir deep; cd deep; echo earlier-$((6 * 7))"]);
    pterm.run(&["run", "-s", "a", "echo >>~/starts; cat"]).exits(123);
    power_cut(&pterm);

    let terminal = pterm.terminal(&["attach", "a"], 120, 24);
    pterm.wait_for_state("a", "idle");
    terminal.wait_for_text("$");
    terminal.send("echo in-${PWD##*/}\r");
    assert!(pterm.wait_for_history("a", "in-deep").contains("earlier-42"));
    assert_eq!(pterm.file("starts"), "\n");
}

#[test]
fn the_first_attach_after_a_reboot_offers_to_restore_and_the_second_does_not() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a", "--workspace", "w"]);
    pterm.ok(&["new", "b", "--workspace", "w"]);
    for (answer, state) in [("y", "idle"), ("n", "lost")] {
        ["a", "b"].into_iter().for_each(|name| drop(pterm.ok(&["run", "-s", name, "true"])));
        power_cut(&pterm);
        let terminal = pterm.terminal(&["attach", "a"], 120, 24);
        terminal.wait_for_text("restore 1 session ");
        terminal.send(answer);
        terminal.wait_until("the offer to go", |it| !it.text().contains("y/n"));
        pterm.wait_for_state("b", state);
        crate::harness::wait_for_eq(|| pterm.session("b")["restorable"].clone(), false);
    }
    let terminal = pterm.terminal(&["attach", "a"], 120, 24);
    terminal.wait_for_text("C-b ? help");
}

#[test]
fn the_pid_that_a_lost_session_had_is_never_signalled() {
    let pterm = Pterm::new();
    let stale = pterm.start("a", "trap '' HUP; echo ready; exec sleep 600");
    pterm.wait_for_screen("a", "ready");
    end_together(&[pterm.keeper_pid(), pterm.daemon_pid()]);

    assert_eq!(pterm.session("a")["state"], "lost");
    for args in [
        &["kill", "a", "--signal", "TERM"][..],
        &["kill", "a", "--force"],
        &["restart", "a"],
        &["rm", "a", "--force"],
    ] {
        pterm.run(args);
    }
    pterm.ok(&["daemon", "stop", "--kill"]);
    assert!(is_alive(stale));
}

#[test]
fn what_was_cleared_stays_gone() {
    let pterm = Pterm::new();
    pterm.start("a", "for i in $(seq 100); do echo secret-$i; done; cat");
    pterm.wait_for_history("a", "secret-100");
    pterm.ok(&["clear", "a"]);
    answers(&pterm, "a", "after");
    let history = pterm.ok(&["read", "a", "-n"]);
    power_cut(&pterm);
    assert_eq!(pterm.ok(&["read", "a", "-n"]), history);
    assert!(history.ends_with("101:after\n102:after\n"), "{history}");
    pterm.script("grep -r secret-1$'\\r'\\\\?$ \"$PTERM_HOME/state\"").exits(1);
}
