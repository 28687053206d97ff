//! Endless lines, endless strings and noise leave the daemon up and its memory flat.

use std::process::Stdio;

use crate::harness::{Pterm, status_field};

/// The most memory that a process has ever held.
fn peak_megabytes(pid: u32) -> u64 {
    status_field(pid, "VmHWM").unwrap() >> 10
}

/// Runs `flood` in a session, whose screen must then show later text.
fn survives(flood: &str) -> Pterm {
    let pterm = Pterm::new();
    let mut noise = vec![0; 1 << 20];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    pterm.write("noise", noise);
    pterm.ok(&["run", "true"]);
    let daemon = pterm.daemon_pid();
    let before = peak_megabytes(daemon);

    let script = format!("stty -echo; {flood}; echo; echo later text");
    pterm.ok(&["new", "flood", "--", "sh", "-c", &script]);
    // Not under the harness's deadline: a debug build on a busy machine takes its time over 50 MB.
    let mut wait = pterm.command(&["wait", "flood", "--exit", "--timeout", "10m"]);
    assert!(wait.stdout(Stdio::null()).status().unwrap().success());
    assert!(pterm.ok(&["screen", "flood"]).lines().any(|row| row == "later text"));
    assert_eq!(pterm.daemon_pid(), daemon);
    let growth = peak_megabytes(daemon) - before;
    assert!(growth < 25, "the daemon grew by {growth} MB");
    pterm
}

#[test]
fn a_line_of_50_megabytes_is_split_and_kept() {
    let pterm = survives("head -c 50000000 /dev/zero | tr '\\0' z");
    assert_eq!(pterm.script("pterm read flood | tr -cd z | wc -c").exits(0), "50000000\n");
}

#[test]
fn an_unterminated_osc_of_50_megabytes_is_dropped() {
    let pterm = survives("printf '\\033]0;'; head -c 50000000 /dev/zero | tr '\\0' z");
    assert_eq!(pterm.ok(&["read", "flood"]), "\nlater text\n");
}

#[test]
fn a_reset_mends_whatever_noise_did() {
    survives("cat noise; printf '\\033c'");
}
