//! `pterm daemon`, and the daemon that the first command starts.

use std::os::unix::fs::PermissionsExt;

use crate::harness::{Pterm, wait_for_eq};

#[test]
fn each_program_gets_its_own_callers_environment_and_umask() {
    let pterm = Pterm::new();
    pterm.script("(umask 077; V=1 ONLY=a pterm new a); (umask 022; V=2 pterm new b)").exits(0);
    let report = |name| pterm.ok(&["run", "-s", name, "echo $V $ONLY $(umask)"]);
    assert_eq!((report("a"), report("b")), ("1 a 0077\n".into(), "2 0022\n".into()));
}

#[test]
fn a_stripped_environment_meets_the_same_daemon() {
    let pterm = Pterm::new().with_env("XDG_RUNTIME_DIR", "/nonexistent").with_env("TMPDIR", "/var/tmp");
    pterm.ok(&["new", "a"]);
    let ran = pterm.script("env -i HOME=$HOME PTERM_HOME=$PTERM_HOME $(command -v pterm) ls -q");
    assert_eq!(ran.exits(0), "a\n");
}

#[test]
fn fifty_first_clients_start_one_daemon() {
    let pterm = Pterm::new();
    let clients: Vec<_> =
        (0..50).map(|n| pterm.spawn(&["new", &format!("s{n}"), "--", "sleep", "600"])).collect();
    for (n, client) in clients.into_iter().enumerate() {
        assert_eq!(client.finish().exits(0), format!("s{n}\n"));
    }
    assert_eq!(pterm.json(&["daemon", "status"])["sessions"], 50);
    let is_pterm =
        |pid: &u32| std::fs::read_link(format!("/proc/{pid}/exe")).is_ok_and(|path| path == pterm.binary);
    wait_for_eq(|| pterm.processes().into_iter().filter(is_pterm).count(), 2);
}

#[test]
fn the_daemon_holds_none_of_its_starters_pipes() {
    let pterm = Pterm::new();
    assert_eq!(pterm.script("x=$(pterm new a 2>&1 7>&1); echo got $x").exits(0), "got a\n");
    let socket = std::fs::metadata(pterm.dir.join("socket")).unwrap();
    assert_eq!(socket.permissions().mode() & 0o077, 0);
}

#[test]
fn status_and_stop_start_no_daemon() {
    let pterm = Pterm::new();
    pterm.run(&["daemon", "status"]).fails(1, "no daemon is running");
    assert_eq!(pterm.json(&["daemon", "status"])["error"]["code"], "unavailable");
    pterm.ok(&["daemon", "stop"]);
    assert_eq!(pterm.processes(), [0; 0]);
}

#[test]
fn start_is_harmless_twice_and_restart_ends_nothing() {
    let pterm = Pterm::new();
    let first = pterm.json(&["daemon", "start"])["pid"].clone();
    assert_eq!(pterm.json(&["daemon", "start"])["pid"], first);
    pterm.ok(&["run", "-s", "work", "KEPT=yes"]);
    let second = pterm.json(&["daemon", "restart"])["pid"].clone();
    assert!(second != first && second == pterm.daemon_pid());
    assert_eq!(pterm.ok(&["run", "-s", "work", "echo $KEPT"]), "yes\n");
    let status = pterm.ok(&["daemon", "status"]);
    assert!(status.contains(&second.to_string()) && status.contains("max_sessions = 2048"), "{status}");
}

#[test]
fn every_action_reaches_the_daemon_of_a_host() {
    let pterm = Pterm::new().with_env("PTERM_SSH", "sh ssh-stand-in");
    pterm.write("ssh-stand-in", r#"for command; do :; done; PTERM_HOME=$HOME/far exec sh -c "$command""#);
    let far = |action| pterm.run(&["--host", "far", "daemon", action, "--json"]);
    far("stop").exits(0);
    far("status").fails(1, "no daemon");
    let first = far("start").json()["pid"].clone();
    assert!(first.is_u64() && far("status").json()["pid"] == first);
    assert!(far("restart").json()["pid"].as_u64().is_some_and(|second| first != second));
    pterm.run(&["daemon", "status"]).exits(1);
    far("stop").exits(0);
    far("status").exits(1);
}
