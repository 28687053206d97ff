//! What history makes of a screen.

use pterm_proto::view::Modes;
use pterm_proto::{Line, Size};

use super::{Bench, Screen, small};
use crate::Position;

#[track_caller]
fn reads(output: &str, expected: &[&str]) {
    assert_eq!(small(output).history(), expected, "{output:?}");
}

#[test]
fn the_open_end_has_blank_lines_but_no_empty_cursor_line() {
    reads("", &[]);
    reads("a\r\n\r\n", &["a", ""]);
    reads("a\r\n$ ", &["a", "$ "]);
    reads("a\r\nb\x1b[H", &["a", "b"]);
}

#[test]
fn a_wide_character_that_meets_one_free_column_stays_in_its_line() {
    reads("012345678漢字\r\n\x1b[H0", &["012345678漢字"]);
}

#[test]
fn a_line_that_just_fills_a_row_is_not_joined_to_the_next() {
    reads("0123456789\x1b[K\r\nx\x1b[A", &["0123456789", "x"]);
}

#[test]
fn redraws_collapse() {
    let bar: String = (0..=1000).map(|step| format!("\r{step}/1000")).collect();
    reads(&format!("{bar}\r\n"), &["1000/1000"]);
    reads("working\r       \rok\r\n", &["ok"]);
    reads("a 1\r\nb 1\r\n\x1b[2A\x1b[Ja 2\r\nb 2\r\n", &["a 2", "b 2"]);
    reads("0123456789abc\x1b[2K\x1b[A\x1b[2K\rx\r\ny", &["x", "y"]);
}

#[test]
fn a_prompt_redrawn_on_the_top_row_is_kept_once() {
    reads("\x1b[H\x1b[2J$ a\r\x1b[J$ ab\r\x1b[J$ ", &["$ "]);
    reads("xx\r$ ", &["$ "]);
}

#[test]
fn erasing_to_the_end_of_a_line_keeps_its_tabs() {
    let grep = "\x1b[31m\x1b[Ka\x1b[m\x1b[K\tb \r\n";
    reads(grep, &["a\tb "]);
    reads(&format!("\x07{grep}"), &["a\tb "]);
}

#[test]
fn the_alternate_screen_is_left_out() {
    let mut bench = small(&format!("a\r\n\x1b[?1049h{}\x1b[2J", "x\r\n".repeat(9)));
    assert_eq!(bench.history(), ["a"]);
    assert_eq!(bench.screen.position(), Position { line: Line(2), offset: 0 });
    assert_eq!(bench.feed("\x1b[?1049lb").history(), ["a", "b"]);
}

#[test]
fn no_way_to_clear_loses_a_line() {
    for clear in ["\x1b[H\x1b[2J\x1b[3J", "\x1b[2J\x1b[H", "\x1b[H\x1b[J", "\x1bc", "\x1b[?40h\x1b[?3l"] {
        let mut bench = small(&format!("a\r\n\r\nb\r\n\r\n{clear}{clear}c"));
        assert_eq!(bench.history(), ["a", "", "b", "", "c"], "{clear:?}");
        assert_eq!((bench.shown(), bench.screen.top()), ("c".into(), Line(5)));
    }
}

#[test]
fn lines_that_scroll_out_above_a_status_line_are_kept() {
    reads("\x1b[4Hbar\x1b[1;3ra\r\nb\r\nc\r\nd\r\ne", &["a", "b", "c", "d", "e", "bar"]);
}

#[test]
fn a_half_scrolled_line_stays_open() {
    let line = "x".repeat(55);
    let mut bench = small(&format!("a\r\n{line}\x07"));
    assert_eq!(bench.screen.committed(), Line(2));
    assert_eq!(bench.screen.position(), Position { line: Line(2), offset: 55 });
    assert_eq!(bench.history(), ["a", &line]);
}

#[test]
fn a_pen_that_outlasts_its_line_is_stored_with_each() {
    let mut bench = small("\x1b[31ma\r\nb\x1b[m\r\nc\r\n");
    assert_eq!(bench.screen.open_lines(), b"\x1b[31ma\x1b[0m\n\x1b[0;31mb\x1b[m\nc\n");
}

#[test]
fn clear_commits_what_is_above_the_cursors_line() {
    let mut bench = small("a\r\nb\r\n$ 23456789ab");
    bench.screen.clear(&mut bench.out);
    assert_eq!((bench.shown(), bench.cursor()), ("$ 23456789|ab".into(), (1, 2)));
    assert_eq!((&bench.out.lines[..], bench.screen.position().line), (&b"a\nb\n"[..], Line(3)));

    bench.feed("\r\n\x1b[?1049h\x1b[Hvim");
    bench.screen.clear(&mut bench.out);
    assert_eq!((bench.shown(), bench.screen.committed()), ("vim".into(), Line(4)));
}

#[test]
fn starting_over_undoes_a_program_that_died_in_mid_sequence() {
    let mut bench = small("a\r\nb\x1b[H\x1b[?1049h\x1b[?1000h\x1b[1;2r\x1b[>1u\x1b(0\x1b[41m\x1b]0;cut");
    bench.screen.start_over(&mut bench.out);
    assert_eq!(bench.screen.modes(), Modes::default());
    assert_eq!(bench.feed("q\x1b[K").screen.open_lines(), b"a\nb\nq\n");
}

#[test]
fn numbers_go_on_from_the_first() {
    let mut bench = Bench { screen: Screen::new(Size::MIN, Line(70)), ..small("") };
    assert_eq!(bench.feed("a\r\nb\r\nc").screen.position(), Position { line: Line(72), offset: 1 });
    assert_eq!(bench.screen.top(), Line(71));
}
