//! `pterm wait`, and the wait flags of other commands.

use crate::harness::Pterm;

#[test]
fn a_wait_prints_only_what_is_unread() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "job", "--", "sh", "-c", "echo one; echo two; exit 5"]);
    assert_eq!(pterm.run(&["wait", "job", "--since", "2"]).exits(5), "two\n");
    assert_eq!(pterm.run(&["wait", "job"]).exits(5), "one\ntwo\n");
    assert_eq!(pterm.run(&["wait", "job"]).exits(5), "");
}

#[test]
fn each_way_to_end_has_its_status_and_reason() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "asks", "--", "sh", "-c", "echo ready; cat"]);
    let rows: [(&[&str], _, _); 5] = [
        (&[], 123, "input"),
        (&["--until", "^rea"], 0, "matched"),
        (&["--quiet", "50ms"], 0, "quiet"),
        (&["--exit", "--timeout", "0.05"], 124, "timeout"),
        (&["--until", "never", "--quiet", "50ms"], 1, "quiet"),
    ];
    for (flags, status, reason) in rows {
        let ran = pterm.run(&[&["wait", "asks", "--json"], flags].concat());
        assert!(ran.code == status && ran.json()["reason"] == reason, "{ran}");
    }
}

#[test]
fn new_waits_for_a_match_and_leaves_the_output_unread() {
    let pterm = Pterm::new();
    let name =
        pterm.ok(&["new", "web", "--until", "listening", "--", "sh", "-c", "echo listening; sleep 600"]);
    assert_eq!(name, "web\n");
    assert_eq!(pterm.ok(&["read", "web", "--new"]).trim_end(), "listening");
}

#[test]
fn new_waits_quietly_for_a_shells_first_prompt() {
    let pterm = Pterm::new();
    let ran = pterm.run(&["new", "work", "--timeout", "1m"]);
    assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.as_str()), (0, "work\n", ""));
    assert_eq!(pterm.session("work")["state"], "idle");
}

#[test]
fn new_shows_why_a_program_did_not_get_ready() {
    let ran = Pterm::new().run(&[
        "new",
        "web",
        "--until",
        "listening",
        "--",
        "sh",
        "-c",
        "echo port taken; exit 2",
    ]);
    ran.fails(2, "port taken");
    assert_eq!(ran.stdout, "web\n");
}

#[test]
fn a_killed_session_ends_a_wait_with_a_failure() {
    let pterm = Pterm::new();
    let client = pterm.spawn(&["run", "echo ready; sleep 600"]);
    client.wait_for_stdout("ready");
    pterm.ok(&["kill", "--all", "--force"]);
    client.finish().fails(137, "was killed");
}
