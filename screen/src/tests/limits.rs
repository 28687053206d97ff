//! Output that would exhaust a naive terminal.

use pterm_proto::view::Color;
use pterm_proto::{Line, Size};

use super::{Bench, small};
use crate::MAX_LINE;

#[test]
fn a_line_over_the_limit_is_split_between_characters() {
    let mut bench = Bench::new(1000, 2);
    let (full, over) = ("x".repeat(MAX_LINE), format!("{}é!", "x".repeat(MAX_LINE - 1)));
    bench.feed(format!("{full}\r\n{over}"));
    assert_eq!((bench.screen.position().line, bench.screen.position().offset), (Line(3), 3));
    assert!(bench.history() == [&full, &full[1..], "é!"]);
}

#[test]
fn an_endless_string_is_dropped_and_later_text_shows() {
    for (start, end) in [("\x1b]0;", "\x07"), ("\x1b]0;", "\r\n"), ("\x1bP", "\x1b\\"), ("\x1b_", "\r\n")] {
        let mut bench = small(start);
        assert!(bench.feed("x".repeat(2 << 20)).screen.snapshot().len() < (1 << 20) + 1024);
        assert_eq!(bench.feed(end).feed("later").shown().trim_start_matches('|'), "later");
        assert_eq!(bench.screen.title(), "");
    }
}

#[test]
fn an_endless_control_sequence_is_dropped() {
    let mut bench = small(&format!("\x1b[{}", "1;".repeat(9999)));
    assert!(bench.screen.snapshot().len() < 1024);
    assert_eq!((bench.feed("mx").shown(), bench.style(0, 0).flags), ("x".into(), 0));
}

#[test]
fn a_repeat_is_capped() {
    assert_eq!(small("x\x1b[65535b").history(), ["x".repeat(1001)]);
}

#[test]
fn characters_that_take_no_column_are_all_kept_but_not_all_on_the_screen() {
    for unseen in ["\t", "\u{301}"] {
        let line = format!("x{}", unseen.repeat(60_000));
        let mut bench = small(&line);
        assert_eq!(bench.feed("\r\n\r\n\r\n\r\n").history()[0], line);
        let held = bench.feed(format!("\x1b[1;2r\x1b[4H{line}")).screen.snapshot().len();
        assert!(held < 50_000, "{held}");
    }
}

#[test]
fn styles_in_use_outlast_any_number_of_others() {
    let mut bench = small("\x1b[?1049h\x1b[31mkept");
    for n in 0..20_000 {
        bench.feed(format!("\x1b[2H\x1b[38;2;0;{};{}mx", n / 256, n % 256));
    }
    assert_eq!(bench.style(0, 0).foreground, Color::Indexed(1));
    assert_eq!(bench.style(1, 0).foreground, Color::Rgb(0, 78, 31));
    assert!(bench.screen.with(|emulator| emulator.terminal.buffer.grid.style_bytes()) < 200_000);
}

#[test]
fn random_bytes_leave_the_state_small() {
    let (mut bench, mut rng) = (Bench::new(80, 24), fastrand::Rng::with_seed(1));
    for _ in 0..64 {
        let mut bytes = [0; 8192];
        rng.fill(&mut bytes);
        assert!(bench.feed(bytes).screen.snapshot().len() < 32 << 10);
    }
    bench.screen.start_over(&mut bench.out);
    assert_eq!(bench.feed("sane").history().last().unwrap(), "sane");
}

#[test]
fn a_panic_keeps_the_text_and_the_numbers() {
    let mut bench = small("\x1b]2;title\x07a\r\nb\r\nc\r\nd\r\ne");
    bench.screen.with::<()>(|emulator| emulator.current().buffer.cursor.row = 99);
    bench.feed("\x1b[?2004h\x1b[X").feed("later");
    assert_eq!(bench.history(), ["a", "b", "c", "d", "e", "later"]);
    assert_eq!((bench.screen.title(), bench.screen.modes().bracketed_paste), ("title", true));
}

#[test]
fn a_sleeping_prompt_is_a_few_hundred_bytes() {
    let mut bench = Bench::new(120, 40);
    bench.feed("\x1b]2;sh\x07\x1b[?2004h\x1b[32m~\x1b[m $ ").screen.sleep();
    assert!(bench.screen.snapshot().len() < 600);
    assert_eq!((bench.screen.title(), bench.screen.size()), ("sh", Size { cols: 120, rows: 40 }));
    assert_eq!(bench.feed("ls").shown(), "~ $ ls");
}
