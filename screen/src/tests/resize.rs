//! Reflow.

use pterm_proto::view::{Color, Style};

use super::{Bench, small};

#[test]
fn lines_wrap_anew_and_the_cursor_keeps_its_place_in_the_text() {
    let mut bench = small("ab\r\n0123456789xyz\x1b[2D");
    assert_eq!((bench.resize(20, 4).shown(), bench.cursor()), ("ab|0123456789xyz".into(), (1, 11)));
    assert_eq!((bench.resize(11, 4).shown(), bench.cursor()), ("ab|0123456789x|yz".into(), (2, 0)));
    assert_eq!((bench.resize(3, 4).shown(), bench.cursor()), ("345|678|9xy|z".into(), (2, 2)));
    assert_eq!((bench.resize(20, 4).shown(), bench.cursor()), ("0123456789xyz".into(), (0, 11)));
}

#[test]
fn every_line_is_whole_after_narrowing_printing_and_widening() {
    let lines: Vec<_> = (0..1600).map(|n| format!("line {n}\tof 漢字 and more text")).collect();
    let printed = |lines: &[String]| lines.iter().map(|line| format!("{line}\r\n")).collect::<String>();
    let mut bench = Bench::new(120, 40);
    bench.feed(printed(&lines[..1500])).resize(10, 40).feed(printed(&lines[1500..])).resize(120, 40);
    assert_eq!(bench.history(), lines);
}

#[test]
fn growing_adds_no_lines_and_shrinking_drops_blank_rows_first() {
    let mut bench = small("a\r\nb");
    assert_eq!(bench.resize(10, 30).resize(10, 2).shown(), "a|b");
    assert_eq!(bench.resize(30, 30).history(), ["a", "b"]);
}

#[test]
fn text_under_the_cursor_is_kept() {
    assert_eq!(small("a\r\nb\r\nc\r\nd\x1b[H").resize(10, 2).history(), ["a", "b", "c", "d"]);
    assert_eq!(small("a\r\nb\r\nc\r\nd\x1b[H").resize(5, 2).history(), ["a", "b", "c", "d"]);
}

#[test]
fn the_main_screen_reflows_behind_a_cropped_alternate_one() {
    let mut bench = small("0123456789ab\x1b[?1049h\x1b[Hfull漢字");
    assert_eq!(bench.resize(5, 4).shown(), "full");
    assert_eq!(bench.feed("\x1b[?1049lc").shown(), "01234|56789|abc");
}

#[test]
fn a_background_does_not_spread_when_its_text_wraps() {
    let mut bench = small("\r\n\r\n\r\n\x1b[44m0123456\x1b[m");
    assert_eq!(bench.resize(5, 4).style(3, 1).background, Color::Indexed(4));
    assert_eq!(bench.style(3, 2), Style::default());
}

#[test]
fn growing_brings_lines_back_from_history_with_their_numbers() {
    let lines: Vec<String> = (1..=30).map(|n| format!("line {n}")).collect();
    let mut bench = Bench::new(80, 40);
    let end = bench.feed(lines.join("\r\n") + "\r\n$ ").screen.position();
    bench.resize_and_recall(80, 20).restore().resize_and_recall(80, 40);
    assert_eq!((bench.shown(), bench.cursor()), (lines.join("|") + "|$", (30, 2)));
    assert_eq!((bench.screen.position(), bench.history().len()), (end, 31));
}

#[test]
fn a_line_comes_back_in_part_and_none_from_before_a_clear() {
    let mut bench = small("0123456789abcdefghijABC\r\n1\r\n2\r\n3\r\n4");
    assert_eq!(bench.resize_and_recall(10, 6).shown(), "abcdefghij|ABC|1|2|3|4");
    assert_eq!(bench.resize_and_recall(10, 9).shown(), "0123456789|abcdefghij|ABC|1|2|3|4");
    assert_eq!(bench.feed("\x1b[H\x1b[2Jnew").resize_and_recall(10, 20).shown(), "new");
}
