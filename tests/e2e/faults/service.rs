//! `daemon start --foreground`, treated as a service manager treats it.

use super::*;
use crate::harness::status_field;

#[test]
fn a_reload_keeps_sessions_and_a_stop_ends_them() {
    let pterm = Pterm::new();
    let service = pterm.spawn(&["daemon", "start", "--foreground"]);
    assert_eq!(pterm.keeper_pid(), service.pid());
    let pid = pterm.start("a", "cat");
    pterm.run(&["daemon", "start", "--foreground"]).fails(1, "a daemon is running");

    let daemon = pterm.daemon_pid();
    pterm.configure("max_sessions = 9");
    service.signal(Signal::SIGHUP);
    wait_until("another daemon", || pterm.daemon_pid() != daemon);
    assert_eq!(pterm.json(&["daemon", "status"])["limits"]["max_sessions"], 9);
    pterm.ok(&["daemon", "restart"]);
    crash(&pterm);
    answers(&pterm, "a", "alive");
    assert_eq!(pterm.keeper_pid(), service.pid());

    service.signal(Signal::SIGTERM);
    service.finish().exits(0);
    assert!(!is_alive(pid));
    assert_eq!(pterm.processes(), [0; 0]);
    assert_eq!(pterm.session("a")["state"], "lost");
}

#[test]
fn a_stop_that_a_leaving_daemon_missed_reaches_the_next() {
    let pterm = Pterm::new();
    let service = pterm.spawn(&["daemon", "start", "--foreground"]);
    let daemon = pterm.daemon_pid();
    let pid = pterm.start("a", "cat");
    signal(daemon, Signal::SIGSTOP);
    service.signal(Signal::SIGTERM);
    wait_until("the keeper to take it", || status_field(service.pid(), "ShdPnd") == Some(0));
    signal(daemon, Signal::SIGKILL);
    service.finish().exits(0);
    assert!(!is_alive(pid));
}
