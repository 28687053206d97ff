//! The system refuses to start another process.

use std::time::{Duration, Instant};

use super::nobody::{hand_over, shell, unprivileged};
use super::*;

#[test]
fn a_passing_shortage_of_processes_is_waited_out() {
    let mut pterm = Pterm::new();
    hand_over(&mut pterm);
    let ask = |args: &[&str]| unprivileged(pterm.command(args)).finish();
    ask(&["daemon", "start"]).exits(0);
    let status = ask(&["daemon", "status", "--json"]).json();
    let keeper = status["pids"].as_array().unwrap().iter().find(|pid| **pid != status["pid"]).unwrap();
    let allow = |count: &str| shell(&pterm, &format!("prlimit --pid {keeper} --nproc={count}:")).exits(0);
    allow("0");
    let began = Instant::now();
    let new = unprivileged(pterm.command(&["new", "a", "--", "cat"]));
    wait_until("the attempt", || ask(&["ls", "-q"]).stdout == "a\n" || !new.stderr().is_empty());
    allow("$(prlimit --nproc --noheadings --raw --output HARD)");
    let new = new.finish();
    // On a machine so loaded that the shortage lasted, it must have kept trying.
    let gave_up_late = new.stderr.contains("too many processes") && began.elapsed() > Duration::from_secs(2);
    assert!(new.code == 0 || gave_up_late, "{new}");
}
