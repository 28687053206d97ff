//! Several clients on one session, and a client inside a session.

use std::os::unix::net::UnixListener;

use super::*;
use crate::harness::Signal;

#[test]
fn the_size_follows_who_typed_last_and_the_others_see_the_cursor() {
    let pterm = Pterm::new();
    let small = attach_to_shell(&pterm, "work");
    let large = pterm.terminal(&["attach", "work"], 100, 40);
    wait_for_size(&pterm, "work", "100x39");
    large.send("seq 100\r");
    small.wait_until("the foot of the screen", |terminal| terminal.lines()[21..23] == ["100", "$"]);
    wait_for_status(&small, "with another terminal");
    wait_for_status(&small, "100x39");

    small.send("x");
    wait_for_size(&pterm, "work", "80x23");
    large.wait_until("dots outside the session", |terminal| terminal.lines()[30] == "·".repeat(100));
    assert_eq!(large.cell(0, 80).c, '·');
}

#[test]
fn a_read_only_client_watches_and_changes_nothing() {
    let pterm = Pterm::new();
    pterm.start_recorder("got", "");
    let mut terminal = pterm.terminal(&["attach", "got", "--read-only"], 80, 24);
    terminal.wait_for_text("READY");
    wait_for_status(&terminal, "read-only");
    terminal.send("typed\x02%\x02xy\x02c\x02[y");
    wait_for_eq(|| terminal.copies(), ["READY\n"]);
    terminal.send("\x02d");
    assert_eq!(terminal.wait_for_exit(), 0);
    pterm.ok(&["keys", "got", "."]);
    wait_for_eq(|| pterm.file("got"), ".");
    assert_eq!(pterm.ok(&["ls", "-aq"]), "got\n");
    wait_for_size(&pterm, "got", "120x40");
}

#[test]
fn detach_others_leaves_only_the_new_client() {
    let pterm = Pterm::new();
    let mut first = attach_to_shell(&pterm, "work");
    let second = pterm.terminal(&["attach", "work", "--detach-others"], 80, 24);
    assert_eq!(first.wait_for_exit(), 0);
    second.send("echo $((6 * 7))\r");
    wait_for_line(&second, "42");
    wait_for_eq(|| pterm.session("work")["attached"].clone(), 1);
}

#[test]
fn a_stopped_client_holds_up_nobody_and_repaints_when_continued() {
    let pterm = Pterm::new();
    let stopped = attach_to_shell(&pterm, "work");
    let other = attach_to_shell(&pterm, "work");
    other.send("yes\r");
    wait_for_line(&stopped, "y");
    stopped.signal(Signal::SIGSTOP);
    other.send("\x03");
    other.wait_until("a prompt", |terminal| terminal.lines()[22] == "$");
    other.send("seq 100000\r");
    wait_for_line(&other, "100000");
    stopped.signal(Signal::SIGCONT);
    stopped.wait_until("the same screen", |terminal| terminal.lines()[..23] == other.lines()[..23]);
}

#[test]
fn attach_from_inside_switches_the_enclosing_client() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "a");
    terminal.send("pterm attach a; echo $? > same\r");
    wait_for_eq(|| pterm.file("same"), "0\n");
    terminal.send("pterm attach b\r");
    wait_for_focus(&terminal, "b");
    terminal.send("pterm attach a\r");
    wait_for_focus(&terminal, "a");
    wait_for_eq(|| ["a", "b"].map(|name| pterm.session(name)["attached"].clone()), [1, 0]);
}

#[test]
fn attach_from_inside_a_session_that_nobody_sees_is_refused() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a"]);
    pterm.ok(&["send", "a", "pterm attach a; echo $? > status"]);
    wait_for_eq(|| pterm.file("status"), "1\n");
    assert_eq!(pterm.session("a")["attached"], 0);
}

#[test]
fn a_running_shell_reaches_the_ssh_agent_of_the_latest_attach() {
    let pterm = Pterm::new();
    for agent in ["first", "second"] {
        let socket = pterm.home.join(agent);
        let _agent = UnixListener::bind(&socket).unwrap();
        let mut command = pterm.command(&["attach", "work"]);
        command.env("SSH_AUTH_SOCK", &socket);
        let terminal = Terminal::start(command, 80, 24);
        wait_for_focus(&terminal, "work");
        terminal.send("basename $(realpath $SSH_AUTH_SOCK)\r");
        wait_for_line(&terminal, agent);
    }
}
