//! An attached client while its daemon restarts, dies, hangs or stops.

use super::*;
use crate::harness::{Signal, signal};

#[test]
fn a_client_goes_on_after_the_daemon_is_killed() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("kept=42; echo set\r");
    wait_for_line(&terminal, "set");
    let (daemon, keeper) = (pterm.daemon_pid(), pterm.keeper_pid());
    signal(keeper, Signal::SIGSTOP);
    signal(daemon, Signal::SIGKILL);
    wait_for_status(&terminal, "reconnecting");
    terminal.send("echo $kept\r");
    signal(keeper, Signal::SIGCONT);
    wait_for_line(&terminal, "42");
    wait_for_line(&terminal, "set");
    wait_for_focus(&terminal, "work");
    wait_for_eq(|| pterm.session("work")["attached"].clone(), 1);
    pterm.ok(&["send", "work", "echo repainted"]);
    wait_for_line(&terminal, "repainted");
    terminal.send("echo typed\r");
    wait_for_line(&terminal, "typed");
}

#[test]
fn the_layout_is_there_after_a_daemon_restart() {
    let pterm = Pterm::new();
    let terminal = splits::three_panes(&pterm);
    pterm.ok(&["daemon", "restart"]);
    pterm.ok(&["send", "work.2", "echo af''ter"]);
    terminal.wait_for_text("│after");
    wait_for_focus(&terminal, "work.3");
    let second = attach(&pterm, "work");
    second.wait_for_text("│after");
    second.wait_until("the dividers", |terminal| terminal.cell(11, 40).c == '├');
}

#[test]
fn the_detach_key_works_while_the_daemon_is_away_or_hangs() {
    for is_killed in [true, false] {
        let pterm = Pterm::new();
        let mut terminal = attach_to_shell(&pterm, "work");
        let (daemon, keeper) = (pterm.daemon_pid(), pterm.keeper_pid());
        let stopped = if is_killed { keeper } else { daemon };
        signal(stopped, Signal::SIGSTOP);
        if is_killed {
            signal(daemon, Signal::SIGKILL);
            wait_for_status(&terminal, "reconnecting");
        }
        terminal.send("\x02c\x02d");
        assert_eq!(terminal.wait_for_exit(), 0);
        signal(stopped, Signal::SIGCONT);
    }
}

#[test]
fn a_client_leaves_when_the_daemon_is_stopped_and_starts_no_other() {
    for program in ["cat", "true"] {
        let pterm = Pterm::new();
        pterm.ok(&["new", "job", "--", program]);
        pterm.wait_for_state("job", if program == "cat" { "waiting" } else { "exited" });
        let mut terminal = attach(&pterm, "job");
        wait_for_eq(|| pterm.session("job")["attached"].clone(), 1);
        pterm.ok(&["daemon", "stop", "--kill"]);
        assert_eq!(terminal.wait_for_exit(), 0);
        wait_for_eq(|| pterm.processes(), Vec::<u32>::new());
    }
}
