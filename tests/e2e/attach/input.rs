//! What the person types, pastes and points at reaches the program as it asked for it.

use super::*;

#[test]
fn keys_pass_as_their_bytes_and_the_prefix_twice_is_the_prefix() {
    let pterm = Pterm::new();
    let terminal = attach_to_recorder(&pterm, "");
    terminal.send("a漢\x03\x1b[1;5D\x1bx\x1bOP\x02\x02\x02~z");
    wait_for_eq(|| pterm.file("got"), "a漢\x03\x1b[1;5D\x1bx\x1bOP\x02z");
    for (key, sofar) in [("\x1b", "z\x1b"), ("\x1b[", "z\x1b\x1b[")] {
        terminal.send(key);
        crate::harness::wait_until("a key that begins like a sequence", || {
            pterm.file("got").ends_with(sofar)
        });
    }
}

#[test]
fn with_kitty_keys_the_three_enters_differ() {
    let pterm = Pterm::new();
    let terminal = attach_to_recorder(&pterm, r"\e[>1u");
    terminal.send("\x1b[13;2u\x1b[106;5u\r");
    wait_for_eq(|| pterm.file("got"), "\x1b[13;2u\x1b[106;5u\r");
}

#[test]
fn the_prefix_works_in_the_encodings_of_kitty_and_xterm() {
    let kitty_with_releases = "\x1b[98;5u\x1b[98;5:3u\x1b[100u";
    for (modes, keys) in
        [(r"\e[>1u", "\x1b[98;5ud"), (r"\e[>4;2m", "\x1b[27;5;98~d"), (r"\e[>11u", kitty_with_releases)]
    {
        let pterm = Pterm::new();
        let mut terminal = attach_to_recorder(&pterm, modes);
        terminal.send(format!("x{keys}"));
        assert_eq!(terminal.wait_for_exit(), 0);
        pterm.ok(&["send", "got", ".", "--no-enter"]);
        wait_for_eq(|| pterm.file("got"), "x.");
    }
}

#[test]
fn the_config_moves_the_prefix_and_the_keys() {
    let pterm = Pterm::new().with_config("prefix = \"C-a\"\n[keys]\nQ = \"detach\"\n");
    let mut terminal = attach_to_recorder(&pterm, "");
    wait_for_status(&terminal, "C-a ? help");
    terminal.send("\x02d\x01?");
    terminal.wait_for_text("After C-a");
    terminal.wait_for_text("d Q ");
    terminal.send("q!\x01Q");
    assert_eq!(terminal.wait_for_exit(), 0);
    wait_for_eq(|| pterm.file("got"), "\x02d!");
}

#[test]
fn a_paste_has_brackets_only_where_the_program_wants_them_and_holds_no_keys() {
    for (modes, expected) in [("", "a\x02d\rb"), (r"\e[?2004h", "\x1b[200~a\x02d\rb\x1b[201~")] {
        let pterm = Pterm::new();
        let terminal = attach_to_recorder(&pterm, modes);
        terminal.send("\x1b[200~a\x02d\rb\x1b[201~");
        wait_for_eq(|| pterm.file("got"), expected);
    }
}

#[test]
fn a_megabyte_of_paste_arrives_whole_while_output_flows() {
    let pterm = Pterm::new();
    start_and_stay(&pterm, "tee", "stty raw -echo; echo READY; tee got");
    let terminal = attach(&pterm, "tee");
    terminal.wait_for_text("READY");
    let text: String = (0..50_000).map(|number| format!("pasted line {number:06}é\r\n")).collect();
    terminal.send(format!("\x1b[200~{text}\x1b[201~"));
    terminal.wait_for_text("pasted line 049999é");
    crate::harness::wait_until("every byte", || pterm.file("got") == text);
}

#[test]
fn the_detach_key_works_behind_a_paste_that_the_program_does_not_read() {
    let pterm = Pterm::new();
    start_and_stay(&pterm, "deaf", "stty raw -echo; echo READY");
    let mut terminal = attach(&pterm, "deaf");
    terminal.wait_for_text("READY");
    terminal.send("x".repeat(1 << 20) + "\x02d");
    assert_eq!(terminal.wait_for_exit(), 0);
}

#[test]
fn what_is_typed_at_once_goes_where_it_was_meant() {
    let pterm = Pterm::new();
    let mut terminal = pterm.terminal(&["attach", "one"], 80, 24);
    wait_for_focus(&terminal, "one");
    let note = "echo $PTERM_SESSION > ";
    terminal.send(format!("{note}a\r\x02%{note}b\r\x02o{note}c\r"));
    wait_for_eq(|| ["a", "b", "c"].map(|file| pterm.file(file)), ["one\n", "one.2\n", "one\n"]);
    terminal.send(format!("{note}d\r\x02d"));
    terminal.wait_for_exit();
    wait_for_eq(|| pterm.file("d"), "one\n");
}

#[test]
fn the_mouse_reaches_a_program_in_its_own_cells_and_encoding() {
    let pterm = Pterm::new();
    start_and_stay(&pterm, "left", "");
    let script = r"stty raw -echo; printf '\e[?1000hREADY'; cat > got";
    pterm.ok(&["split", "left", "--", "bash", "-c", script]);
    let terminal = attach(&pterm, "left");
    terminal.wait_for_text("│READY");
    terminal.send(drag((43, 1), (44, 1)) + &mouse(64, 41, 0, 'M'));
    wait_for_eq(|| pterm.file("got"), "\x1b[M #\"\x1b[M#$\"\x1b[M`!!");
    wait_for_focus(&terminal, "left.2");
}

#[test]
fn the_wheel_is_the_arrows_for_a_full_screen_program_without_a_mouse() {
    let pterm = Pterm::new();
    let terminal = attach_to_recorder(&pterm, r"\e[?1049h\e[?1h");
    terminal.send(mouse(65, 3, 3, 'M'));
    wait_for_eq(|| pterm.file("got"), "\x1bOB".repeat(3));
}

#[test]
fn a_program_hears_when_the_terminal_or_its_pane_loses_the_focus() {
    let pterm = Pterm::new();
    let terminal = attach_to_recorder(&pterm, r"\e[?1004h");
    terminal.send("\x1b[O\x1b[I.\x02%\x02o.");
    wait_for_eq(|| pterm.file("got").replace('\x1b', ""), "[I[O[I.[O[I.");
}

#[test]
fn a_terminal_without_kitty_keys_tells_keys_apart_for_a_program_that_asked_for_them() {
    let pterm = Pterm::new();
    pterm.start_recorder("got", r"\e[>1u");
    let terminal = Terminal::start_as(Default::default(), pterm.command(&["attach", "got"]), 80, 24);
    terminal.wait_until("modifyOtherKeys", |it| it.has_received("\x1b[>4;2m"));
    terminal.send("\x1b[27;2;13~\x1b[27;5;105~\r");
    wait_for_eq(|| pterm.file("got"), "\x1b[13;2u\x1b[105;5u\r");
}

#[test]
fn any_button_is_released_for_the_program_outside_its_pane_too() {
    let pterm = Pterm::new();
    let terminal = attach_to_recorder(&pterm, r"\e[?1000;1006h");
    let last_row = terminal.lines().len();
    terminal.send(format!("\x1b[<2;3;3M\x1b[<2;3;{last_row}m"));
    wait_for_eq(|| pterm.file("got"), format!("\x1b[<2;3;3M\x1b[<2;3;{}m", last_row - 1));
}

#[test]
fn an_unbound_key_points_to_the_help() {
    let pterm = Pterm::new();
    let terminal = attach_to_recorder(&pterm, "");
    terminal.send("\x02^");
    terminal.wait_for_text("C-b ? lists the keys");
}
