//! Every way out gives the terminal back as it was, and leaves the session alone.

use alacritty_terminal::term::TermMode;
use alacritty_terminal::vte::ansi::CursorStyle;
use rustix::termios::LocalModes;

use super::*;
use crate::harness::{Signal, wait_until};

/// A shell that prints a line, attaches to a program with many modes on, and reports how that ended.
fn attach_from_a_shell(pterm: &Pterm) -> Terminal {
    pterm.start_recorder("modes", r"\e[?1003;1006;1004;1h\e=\e[>3u\e[?25l\e[5 q\e]2;inner\a\e[41m");
    let script = r#"printf '\e]2;outer\aBEFORE\n'; stty -g > before
        sh -c 'echo $$ > pid; exec pterm attach modes'; status=$?
        stty -g > after; echo "status $status"; cat > typed"#;
    let mut command = pterm.program("bash");
    command.args(["-c", script]);
    let terminal = Terminal::start(command, 80, 24);
    terminal.wait_until("the modes", |terminal| terminal.modes().contains(TermMode::MOUSE_MOTION));
    terminal
}

#[track_caller]
fn assert_as_it_was(terminal: &Terminal) {
    terminal.wait_until("the first modes", |terminal| terminal.modes() == TermMode::default());
    assert_eq!(terminal.lines()[0], "BEFORE");
    wait_for_eq(|| terminal.title(), "outer");
    assert_eq!(terminal.inspect(|term| term.cursor_style()), CursorStyle::default());
    assert_eq!(terminal.inspect(|term| term.grid().cursor.template.clone()), Default::default());
}

fn client_pid(pterm: &Pterm) -> u32 {
    pterm.file("pid").trim().parse().unwrap()
}

#[test]
fn detaching_and_signals_give_the_terminal_back() {
    for signal in [None, Some(Signal::SIGTERM), Some(Signal::SIGINT), Some(Signal::SIGHUP)] {
        let pterm = Pterm::new();
        let terminal = attach_from_a_shell(&pterm);
        match signal {
            Some(signal) => crate::harness::signal(client_pid(&pterm), signal),
            None => terminal.send("\x02d"),
        }
        let is_clean = matches!(signal, None | Some(Signal::SIGHUP));
        wait_for_line(&terminal, if is_clean { "status 0" } else { "status 1" });
        assert_as_it_was(&terminal);
        assert_eq!(pterm.file("after"), pterm.file("before"));
        terminal.send("mine\r");
        wait_for_eq(|| pterm.file("typed"), "mine\n");
        wait_for_eq(|| pterm.session("modes")["attached"].clone(), 0);
        pterm.ok(&["has", "modes"]);
    }
}

#[test]
fn a_slow_terminals_answers_are_not_left_for_the_shell() {
    for signal in [Signal::SIGHUP, Signal::SIGTERM, Signal::SIGTSTP] {
        let pterm = Pterm::new();
        pterm.start_recorder("slow", "");
        let mut command = pterm.program("sh");
        command.args(["-c", "read go; pterm attach slow </dev/tty 2>errors & echo $! > pid; exec sleep 600"]);
        let terminal = Terminal::start(command, 80, 24);
        // The terminal answers nothing while it is being inspected.
        terminal.inspect(|_| {
            terminal.send("\r");
            wait_for_eq(|| pterm.session("slow")["attached"].clone(), 1);
            wait_until("the pid", || pterm.file("pid").ends_with('\n'));
            let pid = client_pid(&pterm);
            crate::harness::signal(pid, signal);
            wait_until("the client to take the signal", || {
                let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
                status.contains("ShdPnd:\t0000000000000000") && !status.contains("State:\tR")
            });
        });
        terminal.wait_until("the client to leave", |terminal| {
            terminal.has_received("\x1b[?1049l") && terminal.termios().local_modes.contains(LocalModes::ECHO)
        });
        terminal.send("mine");
        terminal.wait_for_text("mine");
        assert_eq!(terminal.text().trim(), "mine", "{signal}");
    }
}

#[test]
fn a_suspended_client_gives_the_terminal_back_and_takes_it_again() {
    let pterm = Pterm::new();
    let terminal = attach_from_a_shell(&pterm);
    let pid = client_pid(&pterm);
    crate::harness::signal(pid, Signal::SIGTSTP);
    assert_as_it_was(&terminal);
    wait_until("the client to stop", || crate::harness::is_stopped(pid));
    crate::harness::signal(pid, Signal::SIGCONT);
    terminal.wait_for_text("READY");
    terminal.send("\x02d");
    terminal.wait_for_text("status 0");
    assert_as_it_was(&terminal);
    assert_eq!(pterm.file("after"), pterm.file("before"));
}

#[test]
fn the_client_exits_when_its_terminal_closes_and_the_session_lives() {
    let pterm = Pterm::new();
    let mut terminal = attach_to_shell(&pterm, "work");
    terminal.close();
    assert_eq!(terminal.wait_for_exit(), 0);
    wait_for_eq(|| pterm.session("work")["attached"].clone(), 0);
    pterm.ok(&["has", "work"]);
}

#[test]
fn a_script_detaches_everyone() {
    let pterm = Pterm::new();
    let mut terminals = [attach_to_shell(&pterm, "work"), attach_to_shell(&pterm, "work")];
    pterm.ok(&["detach", "work"]);
    for terminal in &mut terminals {
        assert_eq!(terminal.wait_for_exit(), 0);
        assert!(terminal.text().starts_with("[detached from work"), "{}", terminal.text());
    }
}

#[test]
fn attach_with_no_terminal_or_no_session_says_so_and_creates_nothing() {
    let pterm = Pterm::new();
    pterm.run(&["attach", "work"]).fails(1, "needs a terminal");
    let mut terminal = pterm.terminal(&["attach", "work", "--no-create"], 80, 24);
    assert_eq!(terminal.wait_for_exit(), 1);
    assert!(terminal.text().contains("no session named \"work\""), "{}", terminal.text());
    assert_eq!(pterm.ok(&["ls", "-aq"]), "");
}
