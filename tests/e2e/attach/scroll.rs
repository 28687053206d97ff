//! Scroll mode: moving through history, searching it, and copying from it.

use super::*;

#[test]
fn a_long_history_is_paged_searched_copied_from_and_pasted() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("seq 200000\r");
    terminal.wait_until("the prompt", |terminal| terminal.lines()[21..23] == ["200000", "$"]);
    let live = terminal.lines();
    terminal.send("\x02[");
    terminal.wait_for_text("200002/200002");
    assert_eq!((&terminal.lines()[1..23], terminal.cursor()), (&live[1..23], (22, 2)));
    terminal.send("q\x02\x1b[5~");
    wait_for_line(&terminal, "199960");
    terminal.send("g");
    terminal.wait_for_text("$ seq 200000");
    terminal.send("/^12345[0-9]");
    wait_for_line(&terminal, "123450");
    terminal.send("\rnvj$y");
    wait_for_eq(|| terminal.copies(), ["123451\n123452"]);
    wait_for_line(&terminal, "200000");

    // The copy outlives the client.
    terminal.send("\x02d");
    terminal.wait_for_text("[detached");
    let terminal = attach_to_recorder(&pterm, r"\e[?2004h");
    terminal.send("\x02]");
    wait_for_eq(|| pterm.file("got"), "\x1b[200~123451\r123452\x1b[201~");
}

#[test]
fn brackets_jump_from_command_to_command() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    for last in ["100", "200"] {
        terminal.send(format!("seq {last}\r"));
        terminal.wait_until("the prompt", |terminal| terminal.lines()[21..23] == [last, "$"]);
    }
    terminal.send("\x02[");
    for (key, top) in [("[", "$ seq 200"), ("[", "$ seq 100"), ("]", "$ seq 200")] {
        terminal.send(key);
        terminal.wait_until(top, |terminal| terminal.lines()[0].starts_with(top));
    }
}

#[test]
fn the_view_stands_still_while_the_program_goes_on() {
    let pterm = Pterm::new();
    start_and_stay(&pterm, "log", "seq 50; read; seq 1000 2000");
    let terminal = attach(&pterm, "log");
    wait_for_line(&terminal, "50");
    terminal.send("\x02[");
    terminal.wait_for_text("51/51");
    pterm.ok(&["keys", "log", "Enter"]);
    pterm.wait_for_screen("log", "2000");
    terminal.send("ky");
    wait_for_eq(|| terminal.copies(), ["50\n"]);
    wait_for_line(&terminal, "2000");
}

#[test]
fn the_wheel_scrolls_up_and_returns_at_the_bottom() {
    let pterm = Pterm::new();
    start_and_stay(&pterm, "log", "stty -echo; seq 100; cat > got");
    let terminal = attach(&pterm, "log");
    wait_for_line(&terminal, "100");
    terminal.send(mouse(64, 5, 5, 'M').repeat(2));
    terminal.wait_until("six rows up", |terminal| terminal.lines()[22] == "95");
    terminal.send(mouse(65, 5, 5, 'M').repeat(2) + "live\r");
    wait_for_eq(|| pterm.file("got"), "live\n");
}

#[test]
fn a_drag_or_a_double_click_copies_and_joins_wrapped_rows() {
    let pterm = Pterm::new();
    let long = "x".repeat(100);
    start_and_stay(&pterm, "text", &format!(r"printf 'see src/main.rs:7 here\n{long}\na\tb\n'"));
    let terminal = attach(&pterm, "text");
    wait_for_line(&terminal, "a       b");
    terminal.send(drag((18, 0), (8, 3)) + &click(6, 0) + &click(6, 0));
    wait_for_eq(|| terminal.copies(), [format!("here\n{long}\na\tb"), "src/main.rs:7".into()]);
}

#[test]
fn a_full_screen_program_can_be_copied_from_with_history_above_it() {
    let pterm = Pterm::new();
    start_and_stay(&pterm, "app", r"echo earlier; printf '\e[?1049h\e[3;5Hon the alternate screen'");
    let terminal = attach(&pterm, "app");
    terminal.wait_for_text("alternate");
    terminal.send(drag((4, 2), (9, 2)) + "\x02[?earlier\ry");
    wait_for_eq(|| terminal.copies(), ["on the", "earlier\n"]);
}
