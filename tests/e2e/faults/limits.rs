//! Each limit refuses clearly, or drops what it says it drops.

use super::*;
use crate::harness::wait_for_eq;

#[test]
fn a_session_over_the_limit_is_refused_until_another_ends() {
    let pterm = Pterm::new().with_config("max_sessions = 2");
    ["a", "b"].iter().for_each(|name| drop(pterm.ok(&["new", name, "--", "cat"])));
    pterm.run(&["new", "c", "--", "cat"]).fails(1, "max_sessions");
    assert_eq!(pterm.json(&["run", "true"])["error"]["code"], "limit");
    pterm.ok(&["kill", "a"]);
    pterm.ok(&["new", "c", "--", "cat"]);
    pterm.run(&["restart", "a"]).fails(1, "max_sessions");
}

#[test]
fn input_that_a_program_does_not_take_is_refused_at_the_limit() {
    let pterm = Pterm::new();
    pterm.start("a", "stty raw -echo; echo ready; exec sleep 600");
    pterm.wait_for_screen("a", "ready");
    let limit = pterm.json(&["daemon", "status"])["limits"]["pending_input_bytes"].as_u64().unwrap() as usize;
    pterm.spawn(&["send", "a", "--stdin"]).finish_with(vec![b'x'; limit + (1 << 20)]).fails(1, "unread");
    pterm.ok(&["kill", "a"]);
}

#[test]
fn a_line_over_the_limit_goes_on_in_the_next() {
    let pterm = Pterm::new();
    pterm.ok(&["daemon", "start"]);
    let limit = pterm.json(&["daemon", "status"])["limits"]["line_bytes"].as_u64().unwrap() as usize;
    let printed =
        pterm.ok(&["run", &format!(r"head -c {} /dev/zero | tr '\0' x; echo; echo after", limit + 5000)]);
    assert!(printed.lines().all(|line| line.len() <= limit) && printed.ends_with("\nafter\n"));
    assert_eq!(printed.matches('x').count(), limit + 5000);
}

#[test]
fn a_session_keeps_its_latest_lines_within_its_limit() {
    let pterm = Pterm::new().with_config("history_limit = '100KB'");
    pterm.start("a", "seq 100000; cat");
    pterm.wait_for_screen("a", "100000");
    for _ in 0..2 {
        let history = pterm.ok(&["read", "a"]);
        assert!(history.starts_with("… lines 1-") && (14_000..18_000).contains(&account(&history, 100_000)));
        assert_eq!(notes(&pterm, "a"), "[]");
        crash(&pterm);
    }
    assert!(
        pterm.ok(&["run", "seq 100000"]) == seq(1..=100_000),
        "the limit is no excuse for `run` to skip lines"
    );
}

#[test]
fn all_sessions_together_stay_within_the_total() {
    let pterm = Pterm::new().with_config("history_limit = '400KB'\nhistory_total = '500KB'");
    let names = ["a", "b", "c"];
    for name in names {
        pterm.start(name, "seq 60000; cat");
        pterm.wait_for_screen(name, "60000");
    }
    let is_history = |file: &PathBuf| file.to_string_lossy().contains("/history.");
    let bytes =
        || files(&pterm.dir).into_iter().filter(is_history).flat_map(fs::metadata).map(|file| file.len());
    wait_until("history to shrink", || bytes().sum::<u64>() <= 500_000);
    for name in names {
        account(&pterm.ok(&["read", name]), 60_000);
        answers(&pterm, name, "alive");
    }
}

#[test]
fn finished_sessions_go_after_keep_finished_and_live_ones_stay() {
    let pterm = Pterm::new().with_config("keep_finished = '300ms'");
    pterm.start("live", "cat");
    pterm.start("over", "seq 100; read");
    let dir = session_dir(&pterm, "over");
    pterm.ok(&["send", "over"]);
    wait_for_eq(|| pterm.ok(&["ls", "-a", "-q"]), "live\n");
    wait_until("its files to go", || !dir.exists());
}

#[test]
fn the_idle_limit_spares_attached_and_busy_sessions() {
    let pterm = Pterm::new();
    let terminal = pterm.terminal(&["attach", "attached"], 80, 24);
    terminal.wait_for_text("$");
    pterm.start("silent", "exec sleep 600");
    pterm.run(&["run", "-s", "command", "--timeout", "0", "sleep 600"]).exits(124);
    pterm.ok(&["run", "-s", "job", "sleep 600 &"]);
    pterm.wait_for_state("command", "running");
    pterm.configure("idle_timeout = '3s'");
    pterm.ok(&["daemon", "restart"]);
    pterm.ok(&["new", "idle"]);
    assert_eq!(pterm.wait_for_state("idle", "killed")["ended_by"], "idle");
    assert_eq!(pterm.ok(&["ls", "-q"]), "attached\nsilent\ncommand\njob\n");
}
