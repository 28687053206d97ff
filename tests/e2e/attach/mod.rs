//! `pterm attach` on a real terminal, read by alacritty's emulator.

mod bindings;
mod fidelity;
mod finding;
mod finished;
mod input;
mod leaving;
mod recovery;
mod screen;
mod scroll;
mod sessions;
mod sharing;
mod splits;
mod status;
mod typing;
mod workspaces;

use crate::harness::{Pterm, Terminal, wait_for_eq};

/// A client of 80x24, once it shows the status line.
#[track_caller]
fn attach(pterm: &Pterm, name: &str) -> Terminal {
    let terminal = pterm.terminal(&["attach", name], 80, 24);
    wait_for_focus(&terminal, name);
    terminal
}

/// A client on a new shell that shows its prompt.
#[track_caller]
fn attach_to_shell(pterm: &Pterm, name: &str) -> Terminal {
    let terminal = attach(pterm, name);
    terminal.wait_until("a prompt", |terminal| terminal.lines()[0] == "$");
    terminal
}

/// Starts a session that runs `script` and then stays.
#[track_caller]
fn start_and_stay(pterm: &Pterm, name: &str, script: &str) {
    pterm.start(name, &format!("{script}\nexec sleep 600"));
}

/// A client on a new [recorder](Pterm::start_recorder) named `got`.
#[track_caller]
fn attach_to_recorder(pterm: &Pterm, modes: &str) -> Terminal {
    pterm.start_recorder("got", modes);
    let terminal = attach(pterm, "got");
    terminal.wait_for_text("READY");
    terminal
}

fn status(terminal: &Terminal) -> String {
    terminal.lines().pop().unwrap()
}

#[track_caller]
fn wait_for_status(terminal: &Terminal, text: &str) {
    terminal.wait_until(&format!("{text:?} in the status line"), |terminal| status(terminal).contains(text));
}

/// Waits until the status line highlights `name`.
#[track_caller]
fn wait_for_focus(terminal: &Terminal, name: &str) {
    use alacritty_terminal::grid::Dimensions;
    use alacritty_terminal::term::cell::Flags;
    terminal.wait_until(&format!("the focus on {name}"), |terminal| {
        let line = terminal.inspect(|term| term.grid()[term.bottommost_line()].clone());
        let lit = line.into_iter().filter(|cell| cell.flags.contains(Flags::INVERSE));
        lit.map(|cell| cell.c).collect::<String>().ends_with(&format!(" {name} "))
    });
}

#[track_caller]
fn wait_for_line(terminal: &Terminal, line: &str) {
    terminal.wait_until(&format!("the line {line:?}"), |terminal| {
        terminal.lines().iter().any(|shown| shown == line)
    });
}

#[track_caller]
fn wait_for_size(pterm: &Pterm, name: &str, size: &str) {
    let size_now = || {
        let session = pterm.session(name);
        format!("{}x{}", session["cols"], session["rows"])
    };
    wait_for_eq(size_now, size);
}

/// A mouse report for a cell, counted from 0.
fn mouse(code: u16, x: usize, y: usize, last: char) -> String {
    format!("\x1b[<{code};{};{}{last}", x + 1, y + 1)
}

fn click(x: usize, y: usize) -> String {
    mouse(0, x, y, 'M') + &mouse(0, x, y, 'm')
}

fn drag(from: (usize, usize), to: (usize, usize)) -> String {
    mouse(0, from.0, from.1, 'M') + &mouse(32, to.0, to.1, 'M') + &mouse(0, to.0, to.1, 'm')
}
