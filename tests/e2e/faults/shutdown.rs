//! The machine, the container or the service goes down in an orderly way, and comes back days later.

use super::*;
use crate::harness::{Running, wait_for_eq};

const NAMES: [&str; 4] = ["work", "work.2", "job", "zsh"];

/// A split of a shell and a program, a job and another kind of shell. Returns their pids.
fn start_sessions(pterm: &Pterm) -> Vec<u32> {
    pterm.ok(&["new", "work"]);
    pterm.ok(&["run", "-s", "work", "echo left-$((6 * 7))"]);
    pterm.ok(&["split", "work", "--", "sh", "-c", "echo right; exec cat"]);
    pterm.start("job", "trap 'exit 143' TERM; seq 3000; sleep 600 & wait");
    pterm.ok(&["new", "zsh", "--", "zsh"]);
    pterm.wait_for_state("zsh", "idle");
    pterm.wait_for_screen("job", "3000");
    pterm.wait_for_screen("work.2", "right");
    pterm.run(&["new", "ended", "--exit", "--", "sh", "-c", "echo over; exit 3"]).exits(3);
    NAMES.map(|name| pterm.session(name)["pid"].as_u64().unwrap() as u32).into()
}

/// Sends what systemd sends. A process may be gone before its second signal.
fn term_and_hup(pids: &[u32]) {
    for pid in pids {
        for how in [Signal::SIGTERM, Signal::SIGHUP] {
            let _ = nix::sys::signal::kill(nix::unistd::Pid::from_raw(*pid as i32), how);
        }
    }
}

/// Lets more time pass than can lie between the signals of one shutdown.
fn outlast_a_shutdown() {
    std::thread::sleep(std::time::Duration::from_secs(6));
}

/// Makes the daemon's wall clock, and that of every later command, run three days ahead.
fn three_days_later(pterm: &mut Pterm) -> Running {
    pterm.env.push(("DONT_FAKE_MONOTONIC".into(), "1".into()));
    let mut command = pterm.program("faketime");
    let service = Running::start(command.args(["-f", "+3d", "pterm", "daemon", "start", "--foreground"]));
    pterm.daemon_pid();
    service
}

#[track_caller]
fn assert_all_lost_and_all_there(mut pterm: Pterm) {
    wait_for_eq(|| pterm.processes(), [0; 0]);
    let _service = three_days_later(&mut pterm);
    // The end of this run makes the janitor go round.
    pterm.ok(&["run", "true"]);
    for name in NAMES {
        let session = pterm.session(name);
        assert!(session["state"] == "lost" && session["signal"].is_null(), "{name}: {session}");
    }
    assert!(pterm.ok(&["read", "job"]).starts_with(&seq(1..=3000)));
    assert_eq!(pterm.session("ended")["exit_code"], 3);
    let terminal = pterm.terminal(&["attach", "work"], 100, 24);
    terminal.wait_until("both panes", |terminal| {
        ["left-42", "right", "│"].iter().all(|text| terminal.lines().concat().contains(text))
    });
}

#[test]
fn signals_to_every_process_at_once_lose_nothing() {
    let pterm = Pterm::new();
    start_sessions(&pterm);
    term_and_hup(&pterm.processes());
    assert_all_lost_and_all_there(pterm);
}

#[test]
fn programs_that_were_signalled_before_pterm_are_lost_too() {
    for is_power_cut in [false, true] {
        let pterm = Pterm::new();
        let programs = start_sessions(&pterm);
        let own = [pterm.keeper_pid(), pterm.daemon_pid()];
        term_and_hup(&programs);
        wait_for_eq(|| pterm.ok(&["ls", "-q"]), "");
        if is_power_cut {
            end_together(&own)
        } else {
            term_and_hup(&own)
        }
        wait_until("pterm to end", || !own.iter().any(|pid| is_alive(*pid)));
        power_cut(&pterm);
        assert_all_lost_and_all_there(pterm);
    }
}

#[test]
fn a_job_that_ignores_signals_is_ended_though_its_shell_went_first() {
    for restarts_first in [false, true] {
        let pterm = Pterm::new();
        pterm.ok(&["new", "work"]);
        pterm.wait_for_state("work", "idle");
        pterm.ok(&["send", "work", "(trap '' TERM HUP; seq 42 42; exec sleep 600)", "--until", "(?m)^42$"]);
        let (keeper, daemon) = (pterm.keeper_pid(), pterm.daemon_pid());
        term_and_hup(&[pterm.session("work")["pid"].as_u64().unwrap() as u32]);
        wait_for_eq(|| pterm.ok(&["ls", "-q"]), "");
        if restarts_first {
            end(daemon, Signal::SIGTERM);
            pterm.daemon_pid();
            signal(keeper, Signal::SIGTERM);
        } else {
            term_and_hup(&[keeper, daemon]);
        }
        wait_for_eq(|| pterm.processes(), [0; 0]);
    }
}

#[test]
fn a_signal_to_the_daemon_and_then_to_the_keeper_ends_both() {
    let pterm = Pterm::new();
    start_sessions(&pterm);
    let (keeper, daemon) = (pterm.keeper_pid(), pterm.daemon_pid());
    end(daemon, Signal::SIGTERM);
    pterm.daemon_pid();
    signal(keeper, Signal::SIGTERM);
    assert_all_lost_and_all_there(pterm);
}

#[test]
fn a_signal_to_the_keeper_and_then_to_the_daemon_ends_both() {
    let pterm = Pterm::new();
    start_sessions(&pterm);
    let (keeper, daemon) = (pterm.keeper_pid(), pterm.daemon_pid());
    end(keeper, Signal::SIGTERM);
    wait_until("another keeper", || pterm.keeper_pid() != keeper);
    answers(&pterm, "work.2", "alive");
    signal(daemon, Signal::SIGTERM);
    assert_all_lost_and_all_there(pterm);
}

#[test]
fn a_daemon_that_is_late_in_seeing_its_signal_still_goes_down() {
    let pterm = Pterm::new();
    start_sessions(&pterm);
    let (keeper, daemon) = (pterm.keeper_pid(), pterm.daemon_pid());
    end(keeper, Signal::SIGTERM);
    wait_until("another keeper", || pterm.keeper_pid() != keeper);
    signal(daemon, Signal::SIGSTOP);
    wait_until("the daemon to stop", || crate::harness::is_stopped(daemon));
    signal(daemon, Signal::SIGTERM);
    outlast_a_shutdown();
    signal(daemon, Signal::SIGCONT);
    assert_all_lost_and_all_there(pterm);
}

#[test]
fn signals_that_are_far_apart_end_nothing() {
    let pterm = Pterm::new();
    pterm.start("a", "cat");
    let daemon = pterm.daemon_pid();
    end(pterm.keeper_pid(), Signal::SIGTERM);
    answers(&pterm, "a", "before");
    outlast_a_shutdown();
    answers(&pterm, "a", "between");
    end(daemon, Signal::SIGTERM);
    answers(&pterm, "a", "after");
}

#[test]
fn a_service_that_is_stopped_leaves_its_sessions_lost() {
    let pterm = Pterm::new();
    let service = pterm.spawn(&["daemon", "start", "--foreground"]);
    pterm.daemon_pid();
    start_sessions(&pterm);
    service.signal(Signal::SIGTERM);
    service.finish().exits(0);
    assert_all_lost_and_all_there(pterm);
}

#[test]
fn a_power_cut_and_a_late_start_lose_nothing() {
    let pterm = Pterm::new();
    start_sessions(&pterm);
    power_cut(&pterm);
    assert_all_lost_and_all_there(pterm);
}

#[test]
fn a_signal_from_outside_with_no_shutdown_after_it_stays_an_exit() {
    let pterm = Pterm::new().with_config("keep_finished = '1ms'");
    pterm.start("marker", "cat");
    end(pterm.start("a", "exec cat"), Signal::SIGTERM);
    assert_eq!(pterm.wait_for_state("a", "exited")["signal"], Signal::SIGTERM as i32);
    wait_for_eq(|| pterm.ok(&["ls", "-a", "-q"]), "marker\n");
}

#[test]
fn a_persons_lost_session_stays_until_they_have_seen_it() {
    let pterm = Pterm::new().with_config("keep_finished = '1ms'");
    pterm.terminal(&["new", "mine", "--", "sh", "-c", "echo my-output; cat"], 80, 24).wait_for_exit();
    pterm.wait_for_screen("mine", "my-output");
    pterm.start("scripted", "cat");
    power_cut(&pterm);
    pterm.ok(&["daemon", "start"]);
    wait_for_eq(|| pterm.ok(&["ls", "-a", "-q"]), "mine\n");
    pterm.terminal(&["attach", "mine"], 80, 24).wait_for_text("my-output");
    wait_for_eq(|| pterm.ok(&["ls", "-a", "-q"]), "");
}
