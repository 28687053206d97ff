//! What other users cannot reach, what programs do not inherit, and what a kill leaves.

use std::io::Write;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

use super::*;
use crate::harness::{Ran, Running};

const NOBODY: u32 = 65534;

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

/// Lets another user get as far as `PTERM_HOME`, and run the binary.
fn open_up(pterm: &mut Pterm) {
    install(pterm, env!("CARGO_BIN_EXE_pterm"));
    [pterm.home.parent().unwrap(), &pterm.home, &pterm.dir].iter().for_each(|dir| set_mode(dir, 0o755));
}

/// Root is above permissions and process limits, so it acts as `nobody`.
fn unprivileged(mut command: Command) -> Running {
    if is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    Running::start(&mut command)
}

fn shell(pterm: &Pterm, script: &str) -> Ran {
    let mut command = pterm.program("sh");
    command.args(["-c", script]);
    unprivileged(command).finish()
}

#[test]
fn another_user_can_neither_connect_nor_read_nor_plant_a_socket_directory() {
    let mut pterm = Pterm::new();
    open_up(&mut pterm);
    pterm.script("umask 0; pterm run -s a 'seq 30000' && pterm split a && pterm daemon restart").exits(0);
    let (state, socket) = (pterm.dir.join("state"), pterm.dir.join("socket"));
    for path in files(&pterm.dir).iter().chain([&state, &socket]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
    if !is_root() {
        // Straight to stderr, which the test runner does not capture.
        return writeln!(std::io::stderr(), "note: only root can act as another user; checked modes alone")
            .unwrap();
    }

    shell(&pterm, r#"ls "$PTERM_HOME/state""#).fails(2, "Permission denied");
    unprivileged(pterm.command(&["ls"])).finish().fails(1, "belongs to another user");
    let request = r#"import os, socket
s = socket.socket(socket.AF_UNIX); s.connect(os.environ["PTERM_HOME"] + "/socket")
hello_and_list = bytes.fromhex("0c000000707465726d0105302e312e30" "0400000001020000")
try: s.sendall(hello_and_list); print(s.makefile("rb").read())
except ConnectionError: print("cut off")"#;
    let connect = || shell(&pterm, &format!("PATH=/usr/bin:/bin python3 -c '{request}'"));
    connect().fails(1, "Permission denied");
    set_mode(&socket, 0o666);
    assert!(!connect().exits(0).contains("bash"), "the daemon itself must turn the peer away");

    let planted = Pterm::new();
    chown(&planted.dir, Some(NOBODY), None).unwrap();
    for args in [&["ls"][..], &["daemon", "start"]] {
        planted.run(args).fails(1, "belongs to another user");
    }
    assert_eq!(planted.dir.read_dir().unwrap().count(), 0);
}

#[test]
fn programs_inherit_no_descriptor_signal_mask_or_ignored_signal() {
    let pterm = Pterm::new();
    let untidy =
        "exec 7</dev/null 99>stray; exec env --ignore-signal=INT,HUP,PIPE,USR1,CHLD --block-signal=TERM,USR2";
    pterm.script(&format!("{untidy} pterm new other -- cat")).exits(0);
    for (name, flag) in [("terminal", "--size=80x24"), ("pipes", "--pipe")] {
        pterm.ok(&["new", name, flag, "--", "cat"]);
        answers_once(&pterm, name);
        let process = PathBuf::from(format!("/proc/{}", pterm.session(name)["pid"]));
        assert_eq!(process.join("fd").read_dir().unwrap().count(), 3, "{name}");
        let status = fs::read_to_string(process.join("status")).unwrap();
        assert!(status.contains("SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n"), "{status}");
        crash(&pterm);
    }
}

/// Once `cat` has copied a line, it has closed what it opened to start.
fn answers_once(pterm: &Pterm, name: &str) {
    pterm.run(&["send", name, "up", "--wait"]).exits(123);
}

#[test]
fn a_passing_shortage_of_processes_is_waited_out() {
    let mut pterm = Pterm::new();
    open_up(&mut pterm);
    if is_root() {
        chown(&pterm.dir, Some(NOBODY), None).unwrap();
    }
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

#[test]
fn a_kill_ends_children_that_ignore_signals_or_ran_nohup() {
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
