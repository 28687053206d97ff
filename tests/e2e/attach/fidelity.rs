//! What lets neither a program nor a person tell a pane from a terminal of its own.

use std::time::Duration;

use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::Flags;

use super::*;
use crate::harness::gate;

#[test]
fn a_report_that_is_cut_after_its_escape_reaches_no_program() {
    let pterm = Pterm::new();
    let terminal = attach_to_recorder(&pterm, "");
    for report in ["\x1b[<35;10;5M", "\x1b]11;rgb:0/0/0\x07", "\x1b[?2026;2$y"] {
        terminal.send(&report[..1]);
        // The gap is the input under test, as a link would make it.
        std::thread::sleep(Duration::from_millis(2));
        terminal.send(&report[1..]);
    }
    terminal.send("z\x1b");
    wait_for_eq(|| pterm.file("got"), "z\x1b");
}

#[test]
fn the_mouse_mode_of_a_dead_program_ends_at_the_prompt() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "sh");
    terminal.send("bash -c \"printf '\\e[?1003;1006;1049h'; read; kill -9 \\$\\$\"\r");
    terminal.wait_until("mouse mode", |terminal| terminal.modes().contains(TermMode::MOUSE_MOTION));
    terminal.send("\r");
    terminal.wait_until("its end", |terminal| !terminal.modes().contains(TermMode::MOUSE_MOTION));
    terminal.send(mouse(35, 9, 4, 'M') + "echo ok\r");
    wait_for_line(&terminal, "ok");
    wait_for_line(&terminal, "$ echo ok");
}

#[test]
fn a_synchronized_update_that_never_ends_expires() {
    let pterm = Pterm::new();
    let script = r"stty raw -echo; printf '\e[?2026hREADY'; read -rn1; printf '\e[?2026$p'; cat > got";
    start_and_stay(&pterm, "sync", script);
    let terminal = attach(&pterm, "sync");
    terminal.wait_for_text("READY");
    terminal.send("k");
    wait_for_eq(|| pterm.file("got"), "\x1b[?2026;2$y");
}

#[test]
fn a_long_address_reaches_the_terminal_as_one_wrapped_line() {
    let pterm = Pterm::new();
    start_and_stay(&pterm, "url", &format!("{}; echo https://{}; echo end", gate("go"), "a".repeat(113)));
    let terminal = pterm.terminal(&["attach", "url"], 60, 10);
    wait_for_size(&pterm, "url", "60x9");
    pterm.write("go", "");
    wait_for_line(&terminal, "end");
    assert_eq!(
        [0, 1, 2].map(|row| terminal.cell(row, 59).flags.contains(Flags::WRAPLINE)),
        [true, true, false]
    );
}

#[test]
fn a_pane_that_grows_shows_its_lines_again_and_keeps_each_once() {
    let pterm = Pterm::new();
    pterm.start("grow", "seq 30; exec sleep 600");
    pterm.wait_for_screen("grow", "30");
    let lines: String = (1..=30).map(|n| format!("{n}\n")).collect();
    pterm.ok(&["resize", "grow", "120x20"]);
    pterm.ok(&["resize", "grow", "120x40"]);
    pterm.ok(&["daemon", "restart"]);
    assert_eq!(pterm.ok(&["screen", "grow"]).trim_end(), lines.trim_end());
    assert_eq!(pterm.ok(&["read", "grow"]), lines);
}

#[test]
fn the_directory_cursor_colour_and_progress_are_passed_on_and_taken_back() {
    let pterm = Pterm::new();
    start_and_stay(&pterm, "hints", r"printf '\e]7;file://h/tmp\a\e]12;#ff8800\a\e]9;4;1;40\a'");
    let mut terminal = attach(&pterm, "hints");
    for hint in ["\x1b]7;file://h/tmp\x1b\\", "\x1b]12;rgb:ffff/8888/0000\x1b\\", "\x1b]9;4;1;40\x1b\\"] {
        terminal.wait_until(hint, |terminal| terminal.has_received(hint));
    }
    terminal.send("\x02d");
    terminal.wait_for_exit();
    assert!(terminal.has_received("\x1b]112\x1b\\\x1b]9;4;0;0\x1b\\"));
}

#[test]
fn a_program_hears_of_a_new_theme_and_learns_the_cell_size() {
    let pterm = Pterm::new();
    let script = r"stty raw -echo; printf '\e[?2031hREADY'; while read -rd n theme; do
        printf '\e[16t'; read -rd t size; echo ${theme:2} ${size:2} > got; done";
    start_and_stay(&pterm, "theme", script);
    pterm.wait_for_screen("theme", "READY");
    let terminal = attach(&pterm, "theme");
    wait_for_eq(|| pterm.file("got"), "?997;2 6;16;8\n");
    terminal.send("\x1b]11;rgb:0/0/0\x07\x1b[6;20;9t\x1b[?62c");
    wait_for_eq(|| pterm.file("got"), "?997;1 6;20;9\n");
}
