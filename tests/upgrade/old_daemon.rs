//! This tree's client, while the release's daemon still runs.
//!
//! That it does all that the release could is shown by the release's own tests: see `run`.

use crate::{CURRENT, install, runs_replaced_binary, with_release};

#[test]
fn what_is_newer_than_the_daemon_says_what_to_do_and_works_after_that() {
    let newer: &[&[&str]] = &[
        &["log"],
        &["read", "work", "--command", "-1"],
        &["grep", "hello"],
        &["wait", "work", "other"],
        &["new", "third", "--workspace", "project"],
        &["split", "work", "--share", "30%"],
        &["pane", "zoom", "work"],
        &["window", "layout", "work", "tiled"],
        &["workspace", "ls"],
        &["ls", "--tree"],
        &["inbox"],
        &["set", "work", "--mute"],
        &["restore"],
        &["tmux", "new-session", "-d"],
    ];
    let mut pterm = with_release();
    for name in ["work", "other"] {
        pterm.ok(&["run", "-s", name, "echo hello"]);
    }
    install(&mut pterm, CURRENT);
    for args in newer {
        let ran = pterm.run(args);
        assert!(ran.code != 0 && ran.stderr.contains("pterm daemon restart"), "{ran}");
    }
    assert!(runs_replaced_binary(pterm.daemon_pid()));
    assert_eq!(pterm.json(&["ls", "-a"]).as_array().unwrap().len(), 2);

    pterm.ok(&["daemon", "restart"]);
    for args in newer {
        pterm.ok(args);
    }
}
