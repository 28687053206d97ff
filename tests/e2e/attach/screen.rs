//! What a program draws, sets and sends reaches the person's terminal, and nothing else does.

use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::Flags;
use alacritty_terminal::vte::ansi::{Color, CursorShape, NamedColor, Rgb};

use super::*;
use crate::harness::{Signal, gate};

#[test]
fn a_buffer_in_vim_outlives_a_killed_client_and_is_saved_at_another_size() {
    let pterm = Pterm::new();
    let mut first = attach_to_shell(&pterm, "edit");
    first.send("vim -u NONE -n notes\r");
    wait_for_line(&first, "~");
    first.send("ifirst line\rzweite Zeile 漢字\x1b");
    wait_for_line(&first, "zweite Zeile 漢字");
    first.wait_until("normal mode", |terminal| terminal.cursor() == (1, 15));
    first.signal(Signal::SIGKILL);
    first.wait_for_exit();

    let second = pterm.terminal(&["attach", "edit"], 120, 40);
    second.wait_until("vim at the new size", |terminal| terminal.lines()[37] == "~");
    assert_eq!(second.lines()[..3], ["first line", "zweite Zeile 漢字", "~"]);
    second.send(":wq\r");
    wait_for_eq(|| pterm.file("notes"), "first line\nzweite Zeile 漢字\n");
}

#[test]
fn a_new_client_gets_the_modes_and_later_the_main_screen() {
    let pterm = Pterm::new().with_config("mouse = false");
    let modes = r"\e[?1049h\e[?1003;1006;2004;1004;1h\e=\e[5 q\e[>1u";
    start_and_stay(
        &pterm,
        "app",
        &format!(r"echo MAIN; printf '{modes}ALT'; read -rsd q; printf '\e[<u\e[?1003;1004;1049l'"),
    );
    pterm.wait_for_screen("app", "ALT");
    let terminal = attach(&pterm, "app");
    let wanted = TermMode::MOUSE_MOTION | TermMode::BRACKETED_PASTE | TermMode::FOCUS_IN_OUT;
    let wanted = wanted | TermMode::APP_CURSOR | TermMode::APP_KEYPAD | TermMode::DISAMBIGUATE_ESC_CODES;
    terminal.wait_until("the modes", |terminal| terminal.modes().contains(wanted));
    assert_eq!(terminal.inspect(|term| term.cursor_style().shape), CursorShape::Beam);
    assert!(!terminal.text().contains("MAIN"));
    terminal.send("q");
    wait_for_line(&terminal, "MAIN");
    let dropped = TermMode::MOUSE_MODE | TermMode::DISAMBIGUATE_ESC_CODES;
    terminal.wait_until("the modes to go", |terminal| !terminal.modes().intersects(dropped));
}

#[test]
fn the_cursor_shape_is_reset_on_leaving_only_if_a_program_set_it() {
    let pterm = Pterm::new();
    for (name, shape) in [("plain", ""), ("bar", r"\e[5 q")] {
        start_and_stay(&pterm, name, &format!("printf '{shape}READY'"));
        let mut terminal = attach(&pterm, name);
        wait_for_line(&terminal, "READY");
        terminal.send("\x02d");
        terminal.wait_for_exit();
        terminal.wait_for_text("detached");
        assert_eq!(terminal.has_received("\x1b[0 q"), !shape.is_empty(), "{name}");
    }
}

#[test]
fn the_program_is_told_each_size() {
    let pterm = Pterm::new();
    start_and_stay(&pterm, "size", "trap 'stty size' WINCH; echo READY; while :; do read -t 0.05; done");
    pterm.wait_for_screen("size", "READY");
    let mut first = attach(&pterm, "size");
    wait_for_line(&first, "23 80");
    first.send("\x02d");
    first.wait_for_exit();
    let second = pterm.terminal(&["attach", "size"], 120, 40);
    wait_for_line(&second, "39 120");
    second.resize(100, 30);
    wait_for_line(&second, "29 100");
    wait_for_focus(&second, "size");
}

#[test]
fn without_the_status_line_the_program_has_every_row() {
    let pterm = Pterm::new().with_config("status = false");
    let terminal = pterm.terminal(&["attach", "full"], 80, 24);
    terminal.send("seq 100; stty size\r");
    wait_for_line(&terminal, "24 80");
    terminal.send("\x02x");
    wait_for_status(&terminal, "kill full?");
    terminal.send("n");
    terminal.wait_until("the prompt back on the last row", |terminal| status(terminal) == "$");
}

#[test]
fn narrowing_the_terminal_and_widening_it_again_leaves_every_line_whole() {
    let pterm = Pterm::new();
    start_and_stay(
        &pterm,
        "wrap",
        "read; seq -f 'line number %g of many' 1500; read; echo printed while narrow",
    );
    let terminal = attach(&pterm, "wrap");
    terminal.send("\r");
    wait_for_line(&terminal, "line number 1500 of many");
    terminal.resize(10, 24);
    wait_for_size(&pterm, "wrap", "10x23");
    terminal.send("\r");
    wait_for_line(&terminal, "printed wh");
    terminal.resize(80, 24);
    wait_for_line(&terminal, "printed while narrow");
    wait_for_line(&terminal, "line number 1500 of many");
    assert_eq!(pterm.ok(&["read", "wrap"]).lines().filter(|line| line.ends_with(" of many")).count(), 1500);
}

#[test]
fn cells_after_emoji_and_combining_marks_stay_in_place() {
    let pterm = Pterm::new();
    pterm.write(
        "text",
        format!("漢🇫🇷A\n❤️B\n👨‍👩‍👧C\ne\u{301}\u{302}D\n\x1b[23H{}⚠️\x1b[A\x1b[23Hover", "x".repeat(79)),
    );
    start_and_stay(&pterm, "wide", &format!("{}; cat text", gate("go")));
    let terminal = attach(&pterm, "wide");
    wait_for_size(&pterm, "wide", "80x23");
    pterm.write("go", "");
    terminal.wait_for_text("overxxx");
    for (row, (column, letter)) in [(4, 'A'), (1, 'B'), (6, 'C'), (1, 'D')].into_iter().enumerate() {
        assert_eq!(terminal.cell(row, column).c, letter);
    }
    assert_eq!(terminal.cell(22, 79).c, '⚠');
    assert!(terminal.has_received("\x1b[2;2HB"), "the cursor is placed after the heart");
}

const STYLED: &str =
    r"printf '\e[1;3;9;4:3;58;5;2;38;2;250;10;10mA\e[m\e]8;;https://example.com/a\e\\B\e]8;;\e\\'";

#[test]
fn colours_attributes_and_links_come_through() {
    let pterm = Pterm::new().with_env("COLORTERM", "truecolor");
    start_and_stay(&pterm, "styled", STYLED);
    let terminal = attach(&pterm, "styled");
    wait_for_line(&terminal, "AB");
    let cell = terminal.cell(0, 0);
    assert_eq!(cell.flags, Flags::BOLD | Flags::ITALIC | Flags::STRIKEOUT | Flags::UNDERCURL);
    assert_eq!(
        (cell.fg, cell.underline_color()),
        (Color::Spec(Rgb { r: 250, g: 10, b: 10 }), Some(Color::Indexed(2)))
    );
    assert_eq!(terminal.cell(0, 1).hyperlink().unwrap().uri(), "https://example.com/a");
    assert_eq!(terminal.cell(23, 1).hyperlink(), None);
}

#[test]
fn colours_degrade_on_a_terminal_that_has_fewer() {
    let pterm = Pterm::new();
    start_and_stay(&pterm, "styled", STYLED);
    let named = Color::Named;
    for (term, color) in [
        ("xterm-256color", Color::Indexed(196)),
        ("linux", named(NamedColor::BrightRed)),
        ("vt100", named(NamedColor::Foreground)),
    ] {
        let mut command = pterm.command(&["attach", "styled"]);
        command.env("TERM", term);
        let terminal = Terminal::start(command, 80, 24);
        wait_for_line(&terminal, "AB");
        assert_eq!(terminal.cell(0, 0).fg, color, "{term}");
    }
}

#[test]
fn no_color_takes_the_colour_from_the_status_line_only() {
    let pterm = Pterm::new().with_env("NO_COLOR", "1");
    start_and_stay(&pterm, "styled", STYLED);
    let terminal = attach(&pterm, "styled");
    wait_for_line(&terminal, "AB");
    assert_eq!(terminal.cell(0, 0).fg, Color::Indexed(196));
    for cell in (0..80).map(|column| terminal.cell(23, column)) {
        assert_eq!(
            (cell.fg, cell.bg),
            (Color::Named(NamedColor::Foreground), Color::Named(NamedColor::Background))
        );
    }
}

#[test]
fn title_bell_notifications_and_copies_reach_the_terminal() {
    let pterm = Pterm::new();
    let sequences = r"\e]2;my title\a\a\e]777;notify;Build;is done\a\e]9;hello\a\e]52;c;Y29waWVk\a";
    start_and_stay(&pterm, "noisy", &format!("read; printf '{sequences}'"));
    let terminal = attach(&pterm, "noisy");
    wait_for_eq(|| terminal.title(), "noisy");
    terminal.send("\r");
    wait_for_eq(
        || (terminal.title(), terminal.bells(), terminal.copies()),
        ("my title".to_owned(), 1, vec!["copied".to_owned()]),
    );
    for notification in ["\x1b]777;notify;Build;is done\x07", "\x1b]9;hello\x07"] {
        terminal.wait_until(notification, |terminal| terminal.has_received(notification));
    }
}

#[test]
fn a_program_learns_the_real_colours_and_no_reply_leaks_into_its_input() {
    let pterm = Pterm::new();
    start_and_stay(
        &pterm,
        "ask",
        r"stty raw -echo; echo READY; while read -rn1 key; do printf '\e]11;?\a'; read -rd $'\a' reply; echo $key$reply > got; done",
    );
    pterm.wait_for_screen("ask", "READY");
    let terminal = attach(&pterm, "ask");
    // The status line is shaded once the colours are known.
    terminal.wait_until("a shaded status line", |terminal| {
        terminal.cell(23, 40).bg != Color::Named(NamedColor::Background)
    });
    terminal.send("k");
    wait_for_eq(|| pterm.file("got"), "k\x1b]11;rgb:fdfd/f6f6/e3e3\n");
}

#[test]
fn a_query_gets_one_reply_however_many_clients_there_are() {
    let pterm = Pterm::new();
    let mut terminals = Vec::new();
    for clients in 0..3 {
        let name = format!("ask{clients}");
        let script = format!(r"stty raw -echo; echo READY; read -n1; printf '\e[c\e[6n'; cat > {name}");
        start_and_stay(&pterm, &name, &script);
        pterm.wait_for_screen(&name, "READY");
        terminals.extend((0..clients).map(|_| attach(&pterm, &name)));
        pterm.ok(&["keys", &name, "g"]);
        crate::harness::wait_until("the replies", || pterm.file(&name).ends_with('R'));
        match terminals.last() {
            Some(terminal) => terminal.send("."),
            None => drop(pterm.ok(&["keys", &name, "."])),
        }
        crate::harness::wait_until("the last key", || pterm.file(&name).ends_with('.'));
        assert_eq!(pterm.file(&name).matches('\x1b').count(), 2, "{:?}", pterm.file(&name));
    }
}

#[test]
fn random_bytes_leave_the_terminal_sane() {
    let pterm = Pterm::new();
    let mut noise = vec![0; 300_000];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    pterm.write("noise", noise);
    start_and_stay(&pterm, "noisy", r"stty -echo; read; cat noise; printf '\30\ecSURVIVED'");
    let mut terminal = attach(&pterm, "noisy");
    terminal.send("\r");
    wait_for_line(&terminal, "SURVIVED");
    wait_for_focus(&terminal, "noisy");
    terminal.send("\x02d");
    assert_eq!(terminal.wait_for_exit(), 0);
    assert_eq!(terminal.text().trim(), "[detached from noisy]");
}

#[test]
fn control_characters_in_a_title_or_a_description_stay_text() {
    let pterm = Pterm::new();
    let script = r"printf '\e]2;a\302\233b\302\234c\aREADY'; sleep 600";
    pterm.ok(&["new", "odd", "--description", "x\x1b]52;c;QQ==\x07\ny", "--", "bash", "-c", script]);
    let terminal = attach(&pterm, "odd");
    terminal.wait_until("the title", |terminal| terminal.title().starts_with('a'));
    assert!(
        terminal.title().ends_with('c') && !terminal.title().contains(char::is_control),
        "{:?}",
        terminal.title()
    );
    terminal.send("\x02s");
    terminal.wait_for_text("]52;c;QQ==");
    assert_eq!((terminal.copies().len(), terminal.bells()), (0, 0));
}
