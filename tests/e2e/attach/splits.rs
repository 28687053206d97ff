//! Panes: made, moved between, resized, zoomed, closed and kept.

use super::*;
use crate::harness::Signal;

/// `work` on the left, and `work.2` above `work.3` on the right, which has the focus.
pub fn three_panes(pterm: &Pterm) -> Terminal {
    let terminal = attach_to_shell(pterm, "work");
    terminal.send("\x02%\x02\"");
    wait_for_focus(&terminal, "work.3");
    wait_for_size(pterm, "work.3", "39x11");
    terminal
}

#[test]
fn a_new_pane_is_an_ordinary_session_in_the_current_directory() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("mkdir deep; cd deep; echo moved\r");
    wait_for_line(&terminal, "moved");
    terminal.send("\x02%");
    wait_for_focus(&terminal, "work.2");
    wait_for_size(&pterm, "work", "40x23");
    wait_for_size(&pterm, "work.2", "39x23");
    assert_eq!(pterm.ok(&["run", "-s", "work.2", "basename $PWD"]), "deep\n");
    terminal.wait_for_text("│deep");
}

#[test]
fn arrows_o_and_a_click_move_the_focus() {
    let pterm = Pterm::new();
    let terminal = three_panes(&pterm);
    assert_eq!(terminal.lines()[11].trim(), format!("├{}", "─".repeat(39)));
    let moves =
        [("\x02\x1b[D", "work"), ("\x02\x1bOC", "work.3"), ("\x02\x1b[A", "work.2"), ("\x02o\x02o", "work")];
    for (keys, focus) in moves.into_iter().chain([(&*click(60, 20), "work.3")]) {
        terminal.send(keys);
        wait_for_focus(&terminal, focus);
    }
    terminal.wait_until("the cursor at that pane's prompt", |terminal| terminal.cursor() == (12, 43));
}

#[test]
fn a_resized_layout_returns_on_the_next_attach_focused_where_asked() {
    let pterm = Pterm::new();
    let mut terminal = three_panes(&pterm);
    terminal.send("\x02\x1b[1;5D\x02\x1b[1;5D");
    wait_for_size(&pterm, "work", "38x23");
    terminal.send(drag((60, 11), (60, 5)));
    wait_for_size(&pterm, "work.2", "41x5");
    terminal.send("\x02d");
    terminal.wait_for_exit();

    let terminal = attach(&pterm, "work.2");
    terminal.wait_until("the dividers", |terminal| terminal.cell(5, 38).c == '├');
}

#[test]
fn zoom_gives_a_pane_the_whole_screen_until_it_is_undone() {
    let pterm = Pterm::new();
    let terminal = three_panes(&pterm);
    terminal.send("\x02z");
    wait_for_size(&pterm, "work.3", "80x23");
    wait_for_status(&terminal, "zoomed");
    assert!(!terminal.text().contains('│'));
    wait_for_size(&pterm, "work", "40x23");
    terminal.send("\x02z");
    wait_for_size(&pterm, "work.3", "39x11");
    terminal.wait_for_text("├─");
}

#[test]
fn a_pane_closes_when_its_shell_exits_or_it_is_killed_after_asking() {
    let pterm = Pterm::new();
    let terminal = three_panes(&pterm);
    terminal.send("exit\r");
    wait_for_focus(&terminal, "work.2");
    wait_for_size(&pterm, "work.2", "39x23");
    terminal.send("\x02x");
    wait_for_status(&terminal, "kill work.2?");
    terminal.send("necho spared\r");
    terminal.wait_for_text("│spared");
    terminal.send("\x02xy");
    wait_for_focus(&terminal, "work");
    wait_for_size(&pterm, "work", "80x23");
    pterm.wait_for_state("work.2", "killed");
}

#[test]
fn a_pane_that_is_taken_out_stands_alone() {
    let pterm = Pterm::new();
    let terminal = three_panes(&pterm);
    terminal.send("\x02!");
    wait_for_size(&pterm, "work.3", "80x23");
    wait_for_status(&terminal, "0 work.2  1 work.3");
    terminal.send("\x02p");
    wait_for_focus(&terminal, "work.2");
    wait_for_size(&pterm, "work.2", "39x23");
}

#[test]
fn a_script_splits_what_a_person_sees_and_a_failed_pane_stays() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    pterm.ok(&["split", "work", "--below", "--", "sh", "-c", "echo broken; exit 3"]);
    terminal.wait_for_text("broken");
    terminal.wait_for_text("exited with status 3");
    wait_for_focus(&terminal, "work");
    terminal.send("\x02o");
    wait_for_status(&terminal, "Run it again?");
    terminal.send("n");
    wait_for_size(&pterm, "work", "80x23");
    assert!(pterm.ok(&["read", "work.2"]).contains("broken"));
}

#[test]
fn a_tiny_terminal_refuses_a_split_and_survives_every_overlay() {
    let pterm = Pterm::new();
    let terminal = three_panes(&pterm);
    // Resizes and keys that come together are painted once. A key may change no cell, so this asks for a paint.
    let repaint = || {
        let before = terminal.raw().len();
        terminal.signal(Signal::SIGWINCH);
        terminal.wait_until("a repaint", |terminal| terminal.raw().len() > before);
    };
    for (cols, rows) in [(2, 1), (3, 3), (9, 4)] {
        terminal.resize(cols, rows);
        repaint();
        for keys in ["\x02?", "\x02s", "\x02$", "\x03", "\x02[", "?x", "\r", "q", "\x02o"] {
            terminal.send(keys);
            repaint();
        }
        terminal.send(format!("echo {cols} >reached\r"));
        wait_for_eq(|| pterm.file("reached"), format!("{cols}\n"));
    }
    terminal.resize(40, 6);
    wait_for_size(&pterm, "work.3", "19x2");
    terminal.send("\x02\"");
    wait_for_status(&terminal, "no space for new pane");
}
