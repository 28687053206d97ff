//! The daemon or the keeper dies, or is restarted, under running programs.

use std::os::unix::fs::MetadataExt;

use alacritty_terminal::term::TermMode;

use super::nobody::{hand_over, unprivileged};
use super::*;
use crate::harness::{Running, wait_for};

const BINARY: &str = env!("CARGO_BIN_EXE_pterm");

#[test]
fn a_killed_daemon_comes_back_with_pids_screen_modes_and_history() {
    let pterm = Pterm::new();
    let modes = r"\e[?1049h\e[?1h\e[?2004h\e[?1002h\e]2;title\a\e[3;5H\e[1;31mALT";
    let pid = pterm
        .start("a", &format!(r"seq 500; stty -echo; printf '{modes}'; read; printf '\e[?1049lback\n'; cat"));
    pterm.wait_for_screen("a", "ALT");
    let look = || (pterm.json(&["screen", "a", "--color"]), pterm.ok(&["read", "a", "-n"]));
    let before = look();
    crash(&pterm);
    assert_eq!(look(), before);
    assert_eq!(pterm.session("a")["pid"], pid);

    let terminal = pterm.terminal(&["attach", "a", "--read-only"], 120, 41);
    let wanted = TermMode::APP_CURSOR | TermMode::BRACKETED_PASTE;
    terminal.wait_until("the program's modes", |terminal| terminal.modes().contains(wanted));
    pterm.ok(&["send", "a"]);
    assert_eq!(pterm.wait_for_history("a", "back"), seq(1..=500) + "back\n");
}

#[test]
fn the_read_mark_a_rename_and_a_resize_outlast_a_kill() {
    let pterm = Pterm::new();
    pterm.start("old", &format!("seq 100; {}; seq 101 110; stty size; cat", gate("go")));
    pterm.wait_for_history("old", "100");
    assert_eq!(pterm.ok(&["read", "old", "--new"]), seq(1..=100));
    pterm.ok(&["rename", "old", "a"]);
    pterm.ok(&["resize", "a", "50x7"]);
    crash(&pterm);
    pterm.write("go", "");
    pterm.wait_for_history("a", "7 50");
    assert_eq!(pterm.ok(&["read", "a", "--new"]), seq(101..=110) + "7 50\n");
}

#[test]
fn a_layout_outlasts_a_kill() {
    let pterm = Pterm::new();
    pterm.start("a", "echo left; cat");
    pterm.ok(&["split", "a", "--", "sh", "-c", "echo right; cat"]);
    crash(&pterm);
    let terminal = pterm.terminal(&["attach", "a"], 80, 24);
    let is_split = |row: &String| row.contains("left") && row.contains("right");
    terminal.wait_until("both panes", |terminal| terminal.lines().iter().any(is_split));
}

#[test]
fn what_ends_while_there_is_no_daemon_reports_its_true_status() {
    let pterm = Pterm::new();
    let exits = pterm.start("exits", &format!("{}; echo last; exit 7", gate("go")));
    let dies = pterm.start("dies", &format!("{}; kill -USR1 $$", gate("go")));
    let command = format!("{}; echo result; touch done; (exit 5)", gate("go"));
    pterm.run(&["run", "-s", "shell", "--timeout", "0", &command]).exits(124);
    pterm.wait_for_state("shell", "running");
    let daemon = pterm.daemon_pid();
    signal(daemon, Signal::SIGSTOP);
    pterm.write("go", "");
    wait_until("all to end", || !is_alive(exits) && !is_alive(dies) && pterm.home.join("done").exists());
    end(daemon, Signal::SIGKILL);

    assert_eq!(pterm.run(&["wait", "exits"]).exits(7), "last\n");
    assert_eq!(pterm.wait_for_state("dies", "exited")["signal"], Signal::SIGUSR1 as i32);
    assert!(pterm.run(&["wait", "shell"]).exits(5).contains("result\n"));
    assert_eq!(pterm.ok(&["run", "-s", "shell", "echo again"]), "again\n");
}

#[test]
fn a_replay_answers_no_query_and_rings_no_bell_again() {
    let pterm = Pterm::new();
    pterm.start("a", r"stty raw -echo; printf '\a\e[5n'; exec cat -v");
    pterm.wait_for_screen("a", "^[[0n");
    pterm.ok(&["send", "a", "--no-enter", "x"]);
    crash(&pterm);
    assert_eq!(pterm.session("a")["attention"], false);
    pterm.ok(&["send", "a", "--no-enter", "y"]);
    assert_eq!(pterm.wait_for_screen("a", "y").trim_end(), "^[[0nxy");
}

#[test]
fn a_deadline_outlasts_a_kill() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a", "--kill-after", "1s", "--", "cat"]);
    crash(&pterm);
    assert_eq!(pterm.wait_for_state("a", "killed")["ended_by"], "deadline");
}

#[test]
fn sigterm_is_a_clean_restart_that_keeps_unwritten_input() {
    let pterm = Pterm::new();
    let input = seq(1..=50_000);
    pterm.start("a", &format!("stty raw -echo; echo ready; {}; head -c {} >got", gate("go"), input.len()));
    pterm.wait_for_screen("a", "ready");
    pterm.spawn(&["send", "a", "--stdin"]).finish_with(input.clone()).exits(0);
    end(pterm.daemon_pid(), Signal::SIGTERM);
    pterm.write("go", "");
    pterm.ok(&["wait", "a", "--exit"]);
    assert!(pterm.file("got") == input);
    assert_eq!(pterm.json(&["daemon", "status"])["notes"].to_string(), "[]");
}

#[test]
fn a_replaced_binary_disturbs_nothing_and_a_restart_loads_it() {
    let mut pterm = Pterm::new();
    install(&mut pterm, BINARY);
    pterm.start("flood", &format!("seq 100000; {}; seq 100001 200000", gate("go")));
    let running = |pterm: &Pterm| fs::metadata(format!("/proc/{}/exe", pterm.daemon_pid())).unwrap().ino();
    let old = running(&pterm);
    install(&mut pterm, BINARY);
    assert_eq!(pterm.ok(&["run", "-s", "shell", "echo works"]), "works\n");
    assert_eq!(running(&pterm), old);

    pterm.write("go", "");
    pterm.ok(&["daemon", "restart"]);
    assert_eq!(running(&pterm), pterm.binary.metadata().unwrap().ino());
    pterm.ok(&["wait", "flood", "--exit", "--since", "1"]);
    assert!(pterm.ok(&["read", "flood"]) == seq(1..=200_000));
    assert_eq!(pterm.ok(&["run", "-s", "shell", "echo still"]), "still\n");
}

#[test]
fn a_killed_keeper_ends_no_session_and_only_their_exit_status_is_unknown() {
    let pterm = Pterm::new();
    let pid = pterm.start("a", "cat; exit 7");
    let keeper = pterm.keeper_pid();
    end(keeper, Signal::SIGKILL);
    wait_until("another keeper", || pterm.keeper_pid() != keeper);
    answers(&pterm, "a", "one");
    assert_eq!(pterm.run(&["run", "exit 3"]).code, 3);

    crash(&pterm);
    answers(&pterm, "a", "two");
    assert_eq!(pterm.session("a")["pid"], pid);
    pterm.ok(&["keys", "a", "C-d"]);
    assert!(pterm.wait_for_state("a", "exited")["exit_code"].is_null());
    assert!(notes(&pterm, "a").contains("exit status is unknown"));
    assert_ne!(pterm.run(&["wait", "a"]).code, 0, "an unknown status must not pass for success");
}

#[test]
fn a_daemon_that_keeps_crashing_backs_off_says_why_and_ends_nothing() {
    let mut pterm = Pterm::new();
    install(&mut pterm, BINARY);
    let pid = pterm.start("a", "cat");
    let daemon = pterm.daemon_pid();
    let script =
        "#!/bin/sh\n[ $1 != --version ] || exec echo pterm 9.0.0\necho >>\"$HOME/starts\"\nexit 42\n";
    let broken = pterm.write("broken", script);
    install(&mut pterm, broken);
    end(daemon, Signal::SIGKILL);
    Running::start(pterm.program(BINARY).arg("ls")).finish().fails(1, "keeps crashing");
    let log = pterm.log();
    assert!(log.contains("exit status: 42"), "{log}");
    assert!(pterm.file("starts").len() < 20 && is_alive(pid));

    install(&mut pterm, BINARY);
    wait_for("a daemon", || Some(pterm.run(&["has", "a"])).filter(|ran| ran.code == 0).ok_or("none"));
    answers(&pterm, "a", "alive");
}

#[test]
fn stop_refuses_while_sessions_live_and_with_kill_ends_everything() {
    let pterm = Pterm::new();
    pterm.start("a", "cat");
    pterm.run(&["daemon", "stop"]).fails(1, "--kill");
    answers(&pterm, "a", "alive");
    pterm.ok(&["daemon", "stop", "--kill"]);
    assert_eq!(pterm.processes(), [0; 0]);
    assert_eq!(pterm.session("a")["state"], "killed");
    assert_eq!(pterm.ok(&["read", "a"]), "alive\nalive\n");
}

#[test]
fn after_a_crash_a_kill_still_ends_children_that_ignore_signals_or_ran_nohup() {
    let pterm = Pterm::new();
    let stubborn = r#"sh -c 'trap "" HUP TERM INT; echo $$ >>pids; exec sleep 600'"#;
    pterm.ok(&[
        "run",
        "-s",
        "a",
        &format!("{stubborn} & nohup {stubborn} & ({stubborn} &); {stubborn} & disown"),
    ]);
    pterm.run(&["run", "-s", "a", "--timeout", "0", stubborn]).exits(124);
    wait_until("all five", || pterm.file("pids").lines().count() == 5);
    crash(&pterm);
    pterm.ok(&["kill", "a"]);
    assert!(!pterm.file("pids").lines().any(|pid| is_alive(pid.parse().unwrap())));
}

#[test]
fn a_program_that_locks_its_terminal_is_seen_to_wait_and_gets_input_after_a_restart() {
    let mut pterm = Pterm::new();
    hand_over(&mut pterm);
    let ask = |args: &[&str]| unprivileged(pterm.command(args)).finish();
    let lock = "import fcntl, termios; fcntl.ioctl(0, termios.TIOCEXCL); print('got', input())";
    ask(&["new", "a", "--timeout", "50s", "--", "/usr/bin/python3", "-c", lock]).exits(123);
    ask(&["daemon", "restart"]).exits(0);
    assert!(ask(&["send", "a", "it", "--exit"]).exits(0).contains("got it"));
}
