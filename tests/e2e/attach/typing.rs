//! The terminal while it is lent to the daemon, and predicted echo over a slow link.

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::term::cell::Flags;

use super::*;
use crate::harness::{Signal, signal, wait_until};

/// Whether the daemon has the terminal of this client open.
fn is_lent(pterm: &Pterm, terminal: &Terminal) -> bool {
    let device = std::fs::read_link(format!("/proc/{}/fd/0", terminal.pid())).unwrap();
    let pid = pterm.daemon_pid();
    let open = std::fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    open.filter_map(|entry| std::fs::read_link(entry.path()).ok()).any(|path| path == device)
}

#[test]
fn a_plain_key_is_echoed_without_the_client_and_the_screens_agree_afterwards() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "sh");
    terminal.send("echo a");
    wait_for_line(&terminal, "$ echo a");
    wait_until("the loan", || is_lent(&pterm, &terminal));
    terminal.signal(Signal::SIGSTOP);
    terminal.send("b");
    pterm.wait_for_screen("sh", "$ echo ab");
    terminal.signal(Signal::SIGCONT);
    terminal.send("x\x7f\x1b[Dc\r");
    wait_for_line(&terminal, "acb");
    wait_for_line(&terminal, "$ echo acb");
}

#[test]
fn a_line_that_is_typed_past_the_edge_reaches_the_terminal_as_wrapped() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "sh");
    wait_until("the loan", || is_lent(&pterm, &terminal));
    let cols = terminal.inspect(|term| term.columns());
    let line = format!("$ {}xyz", "a".repeat(cols - 3));
    for (index, key) in line.char_indices().skip(2) {
        terminal.send(key.to_string());
        terminal.wait_until("the echo", |terminal| terminal.cell(index / cols, index % cols).c == key);
    }
    terminal.wait_until("the wrap", |terminal| {
        terminal.cell(0, cols - 1).flags.contains(Flags::WRAPLINE) && terminal.cursor() == (1, 2)
    });
    assert_eq!(terminal.lines()[..2].concat(), line);
}

#[test]
fn keys_keep_their_order_while_the_terminal_changes_hands() {
    let pterm = Pterm::new();
    let terminal = attach_to_recorder(&pterm, "");
    let (mut random, mut expected) = (fastrand::Rng::with_seed(1), String::new());
    for round in 0..300 {
        let (sent, got) = [("a", "a"), ("bc", "bc"), ("é", "é"), ("\x1b[A", "\x1b[A"), ("\x02\x02", "\x02")]
            [random.usize(..5)];
        terminal.send(sent);
        expected += got;
        if round % 3 == 0 {
            wait_for_eq(|| pterm.file("got"), expected.as_str());
        }
    }
    wait_for_eq(|| pterm.file("got"), expected);
}

#[test]
fn a_key_after_a_switch_goes_to_the_new_session_though_the_loan_is_not_recalled_yet() {
    let pterm = Pterm::new();
    pterm.start_recorder("next", "");
    let terminal = attach_to_shell(&pterm, "sh");
    wait_until("the loan", || is_lent(&pterm, &terminal));
    terminal.signal(Signal::SIGSTOP);
    pterm.ok(&["run", "-s", "sh", "pterm attach next"]);
    terminal.send("x");
    wait_until("the end of the loan", || !is_lent(&pterm, &terminal));
    terminal.signal(Signal::SIGCONT);
    wait_for_eq(|| pterm.file("next"), "x");
}

#[test]
fn a_client_takes_its_terminal_back_from_a_daemon_that_hangs() {
    let pterm = Pterm::new();
    let mut terminal = attach_to_shell(&pterm, "sh");
    wait_until("the loan", || is_lent(&pterm, &terminal));
    let daemon = pterm.daemon_pid();
    signal(daemon, Signal::SIGSTOP);
    terminal.send("\x02d");
    assert_eq!(terminal.wait_for_exit(), 0);
    signal(daemon, Signal::SIGCONT);
}

#[test]
fn the_daemon_reads_no_key_that_is_for_the_shell_of_a_stopped_or_killed_client() {
    for how in [Signal::SIGSTOP, Signal::SIGKILL] {
        let pterm = Pterm::new();
        pterm.start_recorder("got", "");
        let mut shell = pterm.program("bash");
        shell.args(["--norc", "-i"]);
        let terminal = Terminal::start(shell, 80, 24);
        terminal.send("sh -c 'echo $$ > pid; exec pterm attach got'\r");
        terminal.wait_for_text("READY");
        wait_until("the loan", || is_lent(&pterm, &terminal));
        let raw = terminal.termios().local_modes;
        signal(pterm.file("pid").trim().parse().unwrap(), how);
        terminal.wait_until("the shell's own modes", |terminal| terminal.termios().local_modes != raw);
        terminal.send("echo mine > out\r");
        wait_for_eq(|| pterm.file("out"), "mine\n");
        assert_eq!(pterm.file("got"), "");
    }
}

/// A client whose stand-in for ssh delays the daemon's answers, and holds them back while the file `cut` exists.
fn attach_over_slow_link(pterm: &Pterm) -> Terminal {
    let relay = "import os, sys, time
while data := os.read(0, 65536):
    time.sleep(0.1)
    while os.path.exists(sys.argv[1]): time.sleep(0.01)
    os.write(1, data)";
    pterm.write("relay.py", relay);
    let mut command = pterm.command(&["--host", "far", "attach", "sh"]);
    let (binary, home) = (command.get_program().display().to_string(), pterm.home.display());
    pterm.write("ssh.sh", format!("{binary} proxy | python3 {home}/relay.py {home}/cut"));
    command.env("PTERM_SSH", format!("sh {home}/ssh.sh"));
    let terminal = Terminal::start(command, 80, 24);
    terminal.wait_until("a prompt", |terminal| terminal.lines()[0] == "$");
    terminal
}

#[test]
fn over_a_slow_link_a_key_shows_underlined_before_its_echo_and_a_password_never() {
    let pterm = Pterm::new();
    let terminal = attach_over_slow_link(&pterm);
    let is_underlined = |terminal: &Terminal| terminal.cell(0, 2).flags.contains(Flags::UNDERLINE);
    pterm.write("cut", "");
    terminal.send("read -s; echo ${#REPLY} letters");
    terminal.wait_until("the prediction", |terminal| {
        terminal.lines()[0].starts_with("$ read") && is_underlined(terminal)
    });
    std::fs::remove_file(pterm.home.join("cut")).unwrap();
    terminal.send("\r");
    pterm.wait_for_state("sh", "waiting");
    terminal.send("QQQ");
    terminal
        .wait_until("the real screen", |terminal| terminal.cursor() == (1, 0) && !is_underlined(terminal));
    terminal.send("QQQ\r");
    wait_for_line(&terminal, "6 letters");
    assert!(!terminal.has_received("Q"));
}

#[test]
fn the_config_turns_prediction_off() {
    let pterm = Pterm::new().with_config("predict_echo = false");
    let terminal = attach_over_slow_link(&pterm);
    terminal.send("true");
    wait_for_line(&terminal, "$ true");
    assert!(!terminal.has_received("\x1b[0;4m"));
}
