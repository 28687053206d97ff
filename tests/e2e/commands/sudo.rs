//! Programs run through sudo.

use serde_json::json;

use crate::harness::{Pterm, has};

/// A pterm whose `sudo` is this script.
fn with_sudo(script: &str) -> Pterm {
    let pterm = Pterm::new();
    let sudo = pterm.executable("bin/sudo", &format!("#!/bin/sh\n{script}\n"));
    let path = format!("{}:{}", sudo.parent().unwrap().display(), std::env::var("PATH").unwrap());
    pterm.with_env("PATH", path)
}

#[test]
fn a_sudo_that_would_ask_is_an_error_and_nothing_runs() {
    let pterm = with_sudo("echo 'sudo: a password is required' >&2; exit 1");
    pterm.run(&["run", "--sudo", "touch ran"]).fails(125, "password");
    has(&pterm.json(&["run", "-s", "s", "--sudo", "touch ran"])["error"], json!({"code": "denied"}));
    assert_eq!(pterm.ok(&["ls", "-q"]), "");
    assert!(!pterm.home.join("ran").exists());
}

#[test]
fn commands_and_shells_run_through_a_sudo_that_allows_it() {
    let pterm = with_sudo(
        "[ \"$1\" = -n ] || exit 1; shift; [ \"$1\" != -- ] || shift
         exec env -i PATH=\"$PATH\" HOME=\"$HOME\" TERM=\"$TERM\" SUDO_USER=me \"$@\"",
    );
    assert_eq!(pterm.ok(&["run", "--sudo", "--env", "A=1", "echo $SUDO_USER $A"]), "me 1\n");
    assert_eq!(pterm.run(&["run", "-s", "s", "--sudo", "echo $SUDO_USER; (exit 3)"]).exits(3), "me\n");
}
