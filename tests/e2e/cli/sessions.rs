//! A session's life: new, has, kill, rm, restart, clear, rename, resize, split and detach.

use serde_json::json;

use crate::harness::{Pterm, is_alive};

fn sleeper(pterm: &Pterm, name: &str) {
    pterm.ok(&["new", name, "--", "sleep", "600"]);
}

#[test]
fn kill_ends_every_process_of_a_session_and_marks_it_killed() {
    let pterm = Pterm::new();
    let script = "trap '' HUP TERM; sleep 600 & echo $! >pids; nohup sleep 600 >/dev/null 2>&1 & echo $! >>pids; echo up; wait";
    pterm.ok(&["new", "tree", "--until", "up", "--", "sh", "-c", script]);
    let mut pids: Vec<u32> = pterm.file("pids").lines().map(|pid| pid.parse().unwrap()).collect();
    pids.push(pterm.json(&["ls"])[0]["pid"].as_u64().unwrap() as u32);
    assert!(pids.len() == 3 && pids.iter().all(|pid| is_alive(*pid)));

    assert_eq!(pterm.script("pterm has tree && pterm kill tree && ! pterm has tree").exits(0), "");
    assert!(!pids.iter().any(|pid| is_alive(*pid)));
    assert_eq!(pterm.json(&["ls"]), json!([]));
    let session = pterm.session("tree");
    assert_eq!((&session["state"], &session["ended_by"]), (&json!("killed"), &json!("kill")));
}

#[test]
fn new_prints_a_name_that_works() {
    let pterm = Pterm::new();
    let name = pterm.ok(&["new"]);
    pterm.wait_for_state(name.trim(), "idle");
    assert_eq!(pterm.ok(&["new", "проект_1.a-b"]), "проект_1.a-b\n");
    let id = pterm.json(&["new", "third"])["id"].to_string();
    assert_eq!(pterm.json(&["has", &format!("@{id}")]), json!({"live": true}));
}

#[test]
fn a_live_name_is_refused_and_a_finished_one_makes_way() {
    let pterm = Pterm::new();
    sleeper(&pterm, "job");
    let first = pterm.session("job");
    assert_eq!(pterm.json(&["new", "job"])["error"]["code"], "exists");
    assert_eq!(pterm.ok(&["new", "job", "--if-missing"]), "job\n");
    assert_eq!(pterm.session("job")["pid"], first["pid"]);
    pterm.ok(&["kill", "job"]);
    sleeper(&pterm, "job");
    assert_eq!(pterm.session(&format!("job-{}", first["id"]))["state"], "killed");
}

#[test]
fn one_bad_name_does_not_spare_the_others() {
    let pterm = Pterm::new();
    ["a", "b", "c", "d"].into_iter().for_each(|name| sleeper(&pterm, name));
    pterm.run(&["kill", "a", "nope", "b"]).fails(1, "\"nope\"");
    assert_eq!(pterm.ok(&["ls", "-q"]), "c\nd\n");
    assert_eq!(pterm.json(&["kill", "--all"]).as_array().unwrap().len(), 2);
    assert_eq!(pterm.ok(&["ls", "-q"]), "");
    pterm.ok(&["kill", "--all"]);
}

#[test]
fn a_signal_reaches_the_program_and_ends_nothing() {
    let pterm = Pterm::new();
    let script = "trap 'echo reloaded' USR1; echo up; while :; do sleep 0.05; done";
    pterm.ok(&["new", "server", "--until", "up", "--", "sh", "-c", script]);
    pterm.ok(&["kill", "server", "--signal", "USR1"]);
    pterm.wait_for_history("server", "reloaded");
    pterm.ok(&["has", "server"]);
}

#[test]
fn rm_takes_finished_sessions_and_live_ones_only_by_force() {
    let pterm = Pterm::new();
    sleeper(&pterm, "live");
    for name in ["a", "b", "c"] {
        pterm.ok(&["new", name, "--exit", "--", "true"]);
    }
    pterm.run(&["rm", "live", "a"]).fails(1, "live");
    assert_eq!(pterm.ok(&["ls", "-aq"]), "live\nb\nc\n");
    assert_eq!(pterm.json(&["rm", "--finished"]), json!({}));
    assert_eq!(pterm.ok(&["ls", "-aq"]), "live\n");
    pterm.ok(&["rm", "live", "--force"]);
    assert_eq!(pterm.ok(&["ls", "-aq"]), "");
}

#[test]
fn restart_goes_on_in_the_same_history_with_the_resume_command() {
    let pterm = Pterm::new();
    pterm.ok(&[
        "new",
        "job",
        "--env",
        "A=kept",
        "--resume",
        "echo again $A $B",
        "--exit",
        "--",
        "echo",
        "first",
    ]);
    pterm.script("B=fresh pterm restart job").exits(0);
    assert_eq!(pterm.ok(&["wait", "job", "--since", "1"]), "first\nagain kept fresh\n");
    assert_eq!(pterm.json(&["info", "job"])["restarts"], 1);
}

#[test]
fn clear_drops_history_and_line_numbers_go_on() {
    let pterm = Pterm::new();
    pterm.ok(&["run", "-s", "work", "echo sec''ret; seq 500"]);
    pterm.ok(&["clear", "work"]);
    let reply = pterm.json(&["run", "-s", "work", "echo after"]);
    assert!(reply["from"].as_u64().unwrap() > 500, "{reply}");
    for flags in [&[][..], &["--raw"]] {
        let kept = pterm.ok(&[&["read", "work"], flags].concat());
        assert!(kept.contains("after") && !kept.contains("secret"), "{kept}");
    }
}

#[test]
fn rename_keeps_the_id_and_refuses_a_taken_name() {
    let pterm = Pterm::new();
    ["a", "b"].into_iter().for_each(|name| sleeper(&pterm, name));
    let id = pterm.session("a")["id"].clone();
    assert_eq!(pterm.json(&["rename", "a", "b"])["error"]["code"], "exists");
    pterm.ok(&["rename", "a", "c"]);
    assert_eq!(pterm.session("c")["id"], id);
    pterm.run(&["has", "a"]).exits(1);
}

#[test]
fn resize_reaches_the_program() {
    let pterm = Pterm::new();
    assert_eq!(pterm.ok(&["run", "-s", "work", "stty size"]), "40 120\n");
    pterm.ok(&["resize", "work", "61x17"]);
    assert_eq!(pterm.ok(&["run", "-s", "work", "stty size"]), "17 61\n");
}

#[test]
fn split_starts_a_pane_in_the_current_directory() {
    let pterm = Pterm::new();
    pterm.ok(&["run", "-s", "work", "cd /usr"]);
    assert_eq!(pterm.ok(&["split", "work", "--below", "--", "sh", "-c", "pwd; sleep 600"]), "work.2\n");
    assert_eq!(pterm.wait_for_history("work.2", "\n"), "/usr\n");
    assert_eq!(pterm.json(&["split", "work"])["name"], "work.3");
}

#[test]
fn new_can_attach_at_the_terminals_size_and_detach_ends_that() {
    let pterm = Pterm::new();
    let mut terminal =
        pterm.terminal(&["new", "work", "--attach", "--", "sh", "-c", "stty size; sleep 600"], 70, 20);
    terminal.wait_for_text("19 70");
    pterm.ok(&["detach", "work"]);
    assert_eq!(terminal.wait_for_exit(), 0);
    pterm.ok(&["has", "work"]);
}

#[test]
fn a_program_that_stops_itself_is_continued_but_not_one_that_a_client_stopped() {
    let pterm = Pterm::new();
    pterm.start("job", "kill -STOP $$; echo $$ > pid; echo continued; read; echo answered; exec sleep 600");
    pterm.wait_for_screen("job", "continued");
    let is_stopped = || crate::harness::is_stopped(pterm.file("pid").trim().parse().unwrap());
    pterm.ok(&["kill", "job", "--signal", "STOP"]);
    crate::harness::wait_until("the stop", is_stopped);
    // The keeper has dealt with the stop by the time that it has seen another program end.
    pterm.ok(&["run", "true"]);
    assert!(is_stopped());
    pterm.ok(&["kill", "job", "--signal", "CONT"]);
    pterm.ok(&["keys", "job", "Enter"]);
    pterm.wait_for_screen("job", "answered");
}
