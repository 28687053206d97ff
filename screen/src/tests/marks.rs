//! Cutting a command's output out of history by its marks.

use super::{Bench, ScreenEvent, small};

const START: &str = "\x1b]133;C;pterm=key\x07";
const END: &str = "\x1b]133;D;0;nl;pterm=key\x1b\\";

/// Runs a command that prints `printed`, and returns what lies between its marks.
fn output(bench: &mut Bench, printed: &str) -> String {
    bench.feed(format!("$ command\r\n{START}{printed}{END}"));
    let history = bench.history();
    let index = |event: &ScreenEvent| {
        let ScreenEvent::Mark { at, .. } = event else { panic!("{event:?}") };
        history[..at.line.0 as usize - 1].iter().map(|line| line.len() + 1).sum::<usize>() + at.offset
    };
    let marks: Vec<usize> = bench.events().iter().map(index).collect();
    (history.join("\n") + "\n")[marks[0]..marks[1]].into()
}

#[test]
fn marks_enclose_exactly_the_output_and_the_prompt_gets_its_own_line() {
    let many = "line\r\n".repeat(50);
    let cases = [
        ("", ""),
        ("abc", "abc"),
        ("a\tb  \r\n", "a\tb  \n"),
        ("\r\n\r\n", "\n\n"),
        ("10%\r99%\r", "99%"),
        ("wait\r    \r", ""),
        ("0123456789", "0123456789"),
        ("0123456789漢", "0123456789漢"),
        ("a\r\nb\x1b[A", "a\nb"),
        ("\x1b[H\x1b[2Jhi\r\n", "hi\n"),
        ("a\r\n\r\n\x1bcb", "a\n\nb"),
        ("a\r\n\x1b[?1049hcrashed", "a\n"),
        ("a\r\n\x1b[s\x1b[2;3r\x1b[u", "a\n"),
        (&many, &many.replace('\r', "")),
    ];
    let mut bench = small("");
    for (printed, expected) in cases {
        assert_eq!(output(&mut small(""), printed), expected, "{printed:?}");
        assert_eq!(output(&mut bench, printed), expected, "{printed:?} after others");
        assert_eq!(output(&mut bench, "next\tone\r\n"), "next\tone\n", "after {printed:?}");
    }
    assert_eq!(bench.history().iter().filter(|line| *line == "$ command").count(), 2 * cases.len());
}

#[test]
fn only_the_current_key_makes_a_mark() {
    let mut bench = small("\x1b]133;D;0\x07\x1b]133;D;0;pterm=other\x07\x1b]133;D;pterm=key;x\x07");
    assert_eq!(bench.events(), []);
    bench.screen.set_mark_key("");
    assert_eq!(bench.feed(START).feed("\x1b]133;C;pterm=\x07").events(), []);
}

#[test]
fn a_payload_keeps_all_its_fields_and_the_key_outlasts_a_reset_and_a_snapshot() {
    let payload = "x;".repeat(4096);
    let events = small("\x1bc").restore().feed(format!("\x1b]133;{payload};pterm=key\x07")).events();
    assert!(matches!(&events[..], [ScreenEvent::Mark { payload: got, .. }] if *got == payload));
}

#[test]
fn a_prompt_that_the_shell_clears_and_draws_again_is_kept_once() {
    let (prompt, clear) = ("\x1b]133;A;pterm=key\x07$ long command", "\x1b[H\x1b[2J");
    let mut bench = small(&format!("a\r\n{prompt}{clear}{prompt}{clear}{prompt}"));
    assert_eq!(bench.history(), ["a", "$ long command"]);
    assert_eq!(bench.feed(format!("\r\nb{clear}")).history(), ["a", "$ long command", "b"]);
}

#[test]
fn a_full_screen_program_that_died_leaves_no_modes_to_the_next() {
    let mut bench = small("");
    output(&mut bench, "\x1b[?1049h\x1b[>1u\x1b[>4;2m\x1b[?1000;1004;1h\x1b[?25l");
    assert_eq!(bench.screen.modes(), Default::default());
    assert_eq!(bench.feed("\x1b[?1049h").screen.modes().kitty_keys, 0);
}

fn prompt(serial: u32) -> String {
    format!("\x1b]133;A;0;{serial};pterm=key\x07")
}

#[test]
fn a_new_prompt_undoes_what_a_typed_program_left_on() {
    let left =
        "\x1b[?1;1003;1006;1004;2026;2027;2031h\x1b[?7;25l\x1b=\x1b[>1u\x1b[>4;2m\x1b[4;20h\x1b[8m\x1b(0";
    for screen in ["", "\x1b[?1049h", "\x1b[2;3r\x1b[?6h\x1b[?69h\x1b[2;5s"] {
        let mut bench = small(&format!("{}{screen}{left}{}\x1b[H", prompt(1), prompt(2)));
        assert_eq!((bench.screen.modes(), bench.screen.is_synchronizing()), Default::default());
        assert_eq!(bench.feed("hello world\rH").shown(), "hello worl|H");
        assert_eq!(bench.style(0, 0), Default::default());
        assert_eq!(bench.feed("\x1b[?2027$p\x1b[?2031$p").replies(), "\x1b[?2027;2$y\x1b[?2031;2$y");
    }
}

#[test]
fn the_shells_own_modes_outlast_its_prompts_and_a_redraw_resets_nothing() {
    let own = "\x1b[?1;1004;2004h\x1b[=5u";
    let mut bench = small(&format!("{own}{}", prompt(1)));
    let modes = bench.screen.modes();
    assert_eq!(bench.feed(format!("\x1b[?1000h{own}{}", prompt(2))).screen.modes(), modes);
    assert!(bench.feed(format!("\x1b[?25l{}", prompt(2))).screen.modes().cursor_hidden);
}
