//! Workspaces through a crash, an upgrade and a reboot.

use std::fs;

use super::{outline, run, size};
use crate::harness::{Pterm, crash, power_cut};

fn set_up(pterm: &Pterm) {
    run(pterm, &["new a --workspace one -- cat", "split a --name b --share 30% --resume cat -- cat"]);
    run(pterm, &["new c --workspace one -- cat", "window move c --index 4", "window rename c logs"]);
    run(pterm, &["new d --workspace two -- cat", "split d --below -- cat", "pane zoom d.2", "pane focus c"]);
}

#[test]
fn workspaces_are_the_same_after_a_crash_a_restart_and_a_power_cut() {
    let pterm = Pterm::new();
    set_up(&pterm);
    let before = pterm.json(&["workspace", "ls"]);
    crash(&pterm);
    assert_eq!(pterm.json(&["workspace", "ls"]), before);
    pterm.ok(&["daemon", "restart"]);
    assert_eq!(pterm.json(&["workspace", "ls"]), before);
    power_cut(&pterm);
    assert_eq!(pterm.json(&["workspace", "ls"]), before);

    assert_eq!(
        (&pterm.session("b")["state"], &pterm.session("b")["workspace"]),
        (&"lost".into(), &"one".into())
    );
    // A set-up script that runs again puts its new sessions in the panes of the lost ones.
    run(&pterm, &["restart a", "split a --name b --share 30% --if-missing -- cat"]);
    assert_eq!((pterm.json(&["workspace", "ls"]), size(&pterm, "b")), (before, "36x40".into()));
}

#[test]
fn damaged_workspaces_are_reported_and_cost_no_session() {
    let pterm = Pterm::new();
    set_up(&pterm);
    fs::write(pterm.dir.join("state/workspaces"), "pterm ledger 1\nnothing that makes sense").unwrap();
    pterm.ok(&["daemon", "restart"]);
    assert!(pterm.ok(&["daemon", "status"]).contains("workspaces were damaged"));
    assert_eq!((outline(&pterm).len(), pterm.ok(&["ls", "-q"]).lines().count()), (0, 5));
    pterm.ok(&["pane", "join", "b", "--to", "a"]);
    pterm.ok(&["daemon", "restart"]);
    assert_eq!(outline(&pterm).len(), 1);
}

#[test]
fn the_split_that_release_0_1_0_stored_becomes_a_window_once() {
    let pterm = Pterm::new();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/faults/stored/0.1.0");
    pterm
        .script(&format!("cp -r '{stored}' \"$PTERM_HOME/state\" && chmod -R go= \"$PTERM_HOME/state\""))
        .exits(0);
    let [window] = &outline(&pterm)[..] else { panic!("{:?}", outline(&pterm)) };
    assert!(window.starts_with("main:0* shell=") && window.contains(" shell.2="), "{window}");
    run(&pterm, &["workspace kill main", "daemon restart"]);
    assert_eq!(outline(&pterm).len(), 0);
}
