//! What sequences do to the cells, above all those that vt100 lacks.

use pterm_proto::view::{Color, CursorShape, Modes, Mouse, MouseEncoding, Style, Underline};

use super::{Bench, small};

#[track_caller]
fn shows(output: &str, expected: &str) {
    assert_eq!(small(output).shown(), expected, "{output:?}");
}

#[test]
fn line_drawing_follows_designation_and_shifts() {
    shows("\x1b(0lqk\x1b(Bq", "┌─┐q");
    shows("\x1b)0x\x0ex\x0fx", "x│x");
    shows("\x1b(0\x1b7\x1b(B\x1b8q\x1b[2b", "───");
}

#[test]
fn insert_mode_pushes_text_off_the_row() {
    shows("0123456789\r\x1b[4hab漢\x1b[4lX", "ab漢X12345");
    assert_eq!(small("\x1b[44m\x1b[X\x1b[m\x1b[4hab").style(0, 2).background, Color::Indexed(4));
}

#[test]
fn without_autowrap_the_last_column_is_overwritten() {
    shows("\x1b[?7l0123456789abc\x1b[?7h\r\nx", "012345678c|x");
    shows("\x1b[?7l012345678漢", "012345678");
}

#[test]
fn tab_stops_can_be_set_cleared_and_walked() {
    shows("\x1b[3g\x1b[3G\x1bH\x1b[6G\x1bH\r\ta\tb\tc", "  a  b   c");
    shows("\x1b[9G\x1b[g\r\ta", "         a");
    shows("\x1b[2Ia\x1b[Zb\x1b[2Zc", "c       ba");
}

#[test]
fn index_next_line_and_reverse_index_move_and_scroll() {
    shows("a\x1bDb\x1bEc", "a| b|c");
    shows("a\x1bMb", " b|a");
    shows("\x1b[20ha\nb", "a|b");
}

#[test]
fn each_screen_saves_its_own_cursor_and_pen() {
    shows("ab\x1b[s\x1b[3;3Hc\x1b[ud", "abd||  c");
    let mut bench = small("\x1b[9ma\x1b[?1049h\x1b[0;1m\x1b[3;3H\x1b7\x1b[?1049lb");
    assert_eq!((bench.shown(), bench.style(0, 1).flags), ("ab".into(), Style::STRIKE));
}

#[test]
fn the_alignment_pattern_fills_the_screen_but_not_history() {
    let mut bench = small("a\r\n\x1b#8");
    assert_eq!(bench.shown(), ["EEEEEEEEEE"; 4].join("|"));
    assert_eq!(bench.feed("\x1bc").history(), ["a"]);
}

#[test]
fn a_soft_reset_keeps_the_text_and_the_cursor() {
    let mut bench = small("\x1b[2;3r\x1b[?6h\x1b[?25l\x1b[4h\x1b[1mab\x1b(0\x1b[!pq\x1b[Hx");
    assert_eq!((bench.shown(), bench.style(1, 2)), ("x|abq".into(), Style::default()));
    assert_eq!(bench.screen.modes(), Modes::default());
}

#[test]
fn whatever_is_erased_or_comes_in_takes_only_the_background() {
    let blue = Style { background: Color::Indexed(4), ..Style::default() };
    let cases = [("K", 0, 9), ("X", 0, 0), ("@", 0, 0), ("P", 0, 9), ("L", 0, 5), ("M", 3, 5)];
    for (action, row, col) in cases.into_iter().chain([("S", 3, 5), ("T", 0, 5), ("2J", 2, 2)]) {
        assert_eq!(small(&format!("abc\r\x1b[4;7;31;44m\x1b[{action}")).style(row, col), blue, "{action}");
    }
    assert_eq!(small("\x1b[4H\x1b[44m\n").style(3, 9), blue);
}

#[test]
fn margins_home_the_cursor_and_the_alternate_screen_leaves_it() {
    assert_eq!(small("abc\x1b[2;3r").cursor(), (0, 0));
    assert_eq!(small("\x1b[?6h\x1b[2;3r").cursor(), (1, 0));
    assert_eq!(small("\r\nabc\x1b[?1049h").cursor(), (1, 3));
}

#[test]
fn a_region_scrolls_alone() {
    shows("a\r\nb\r\nc\r\nd\x1b[2;3r\x1b[3H\nx", "a|c|x|d");
    shows("a\r\nb\r\nc\r\nd\x1b[2;3r\x1b[4H\nx", "a|b|c|x");
    shows("a\x1b[2;3r\x1bMx", "x");
}

#[test]
fn side_margins_bound_scrolling_editing_and_wrapping() {
    let start = "abcde\r\nfghij\r\nklmno\x1b[?69h\x1b[2;4s";
    shows(&format!("{start}\x1b[1;2H\x1b[M"), "aghie|flmnj|k   o");
    shows(&format!("{start}\x1b[T"), "a   e|fbcdj|kghio| lmn");
    shows(&format!("{start}\x1b[1;2H\x1b[P\n\x1b[@"), "acd e|f ghj|klmno");
    shows(&format!("{start}\x1b[1;3H1234\x1b[?69l\r5"), "ab12e|534ij|klmno");
}

#[test]
fn every_attribute_survives_scrolling_the_alternate_screen_and_a_snapshot() {
    let pen = "\x1b[1;2;3;4:3;5;7;8;9;53;38:2::1:2:3;48;5;200;58;2;4;5;6m\x1b]8;id=1;http://a/b;c\x07";
    let mut bench = small(&format!("\x1b[4H{pen}x\x1b[m\n\x1b[?1049h\x1b[?1049l"));
    let expected = Style {
        foreground: Color::Rgb(1, 2, 3),
        background: Color::Indexed(200),
        flags: 0xff,
        underline: Underline::Curly,
        underline_color: Color::Rgb(4, 5, 6),
        link: Some("http://a/b;c".into()),
    };
    assert_eq!(bench.restore().style(2, 0), expected);
    assert_eq!(bench.feed("\n\n\n\n").lines()[3].0[0].style, expected);
}

#[test]
fn an_underline_colour_is_not_read_as_bold() {
    let expected = Style { underline_color: Color::Rgb(1, 1, 1), ..Style::default() };
    assert_eq!(small("\x1b[58;2;1;1;1mx").style(0, 0), expected);
}

#[test]
fn a_changed_palette_entry_shows_until_it_is_reset() {
    let mut bench = small("\x1b[31mx\x1b]4;1;rgb:12/34/56\x1b\\");
    assert_eq!(bench.style(0, 0).foreground, Color::Rgb(0x12, 0x34, 0x56));
    assert_eq!(bench.feed("\x1b]104\x07").style(0, 0).foreground, Color::Indexed(1));
}

#[test]
fn invalid_utf8_shows_a_stand_in() {
    assert_eq!(small("\u{fffd}").feed(b"a\xffb\xe6\xbcc\xf0\x9f").feed("\x1b[md").shown(), "�a�b�c�d");
}

#[test]
fn each_code_point_has_its_own_width() {
    for (text, width) in [("漢🇫🇷", 4), ("❤️X", 2), ("👨‍👩‍👧", 6), ("e\u{301}\u{302}", 1)]
    {
        let mut bench = small(text);
        assert_eq!((bench.shown(), bench.cursor()), (text.into(), (0, width)));
    }
}

#[test]
fn an_emoji_selector_in_the_last_column_stays_there() {
    let row = format!("{}⚠️", "a".repeat(119));
    let mut bench = Bench::new(120, 40);
    assert_eq!(bench.feed(format!("\x1b[40H{row}")).screen.rows()[39].text(), row);
    bench.feed(format!("\x1b[A\r{}", "b".repeat(240)));
    assert_eq!(bench.screen.rows()[39].text(), "b".repeat(120));
}

#[test]
fn a_mark_joins_the_last_column_after_a_snapshot() {
    assert_eq!(small("01234567漢\r\nx\x1b[1;9H漢").restore().feed("\u{301}").shown(), "01234567漢\u{301}|x");
}

#[test]
fn modes_are_tracked_and_the_main_screen_comes_back() {
    let mut bench = small("MAIN\x1b[?1049h\x1b[?1;1002;1006;1004;2004;2026h\x1b[?25l\x1b=\x1b[5 q\x1b[>4;2m");
    let expected = (Modes::default().alternate(true).cursor_keys(true).keypad(true).cursor_hidden(true))
        .mouse(Mouse::Drag)
        .mouse_encoding(MouseEncoding::Sgr)
        .focus(true)
        .bracketed_paste(true)
        .cursor_shape(CursorShape(5))
        .modify_other_keys(2);
    assert_eq!(bench.restore().screen.modes(), expected);
    assert!(bench.screen.is_synchronizing());
    assert_eq!(bench.shown(), "");
    assert_eq!(bench.feed("\x1b[?1049l").shown(), "MAIN");
    assert_eq!(bench.feed("\x1bc").screen.modes(), Modes::default());
}

#[test]
fn each_screen_has_its_own_stack_of_kitty_flags() {
    let mut bench = small("");
    let steps = [(">1u", 1), (">5u", 5), ("?1049h", 0), ("=3u", 3), ("=8;2u", 11), ("=1;3u", 10)];
    for (sequence, flags) in steps.into_iter().chain([("?1049l", 5), ("<u", 1), (">7u", 7), ("<9u", 0)]) {
        assert_eq!(bench.feed(format!("\x1b[{sequence}")).screen.modes().kitty_keys, flags, "{sequence}");
    }
}

#[test]
fn titles_are_text_and_stack() {
    let mut bench = small("\x1b]2;a;b\u{9b}c\x07");
    assert_eq!(bench.screen.title(), "a;b c");
    assert_eq!(bench.feed("\x1b[22;0;0t\x1b]0;vim\x1b\\").screen.title(), "vim");
    assert_eq!(bench.feed("\x1b[23;0;0t").screen.title(), "a;b c");
}

#[test]
fn unknown_and_cancelled_sequences_leave_no_trace() {
    shows("a\x1b_Gf=1;AAAA\x1b\\b\x1bPq#0~~\x1b\\c\x1b[1\x18d\x1b[?1;2$~e\u{85}\x7f\0f", "abcdef");
}

#[test]
fn a_prompt_is_text_before_the_cursor() {
    for (output, expected) in [("> ", true), ("a\r\n", false), ("abc\r", false), ("  ", false)] {
        assert_eq!(small(output).screen.char_before_cursor().is_some(), expected, "{output:?}");
    }
    assert!(small("\x1b[?1049h:").screen.char_before_cursor().is_some());
}

#[test]
fn a_colour_out_of_range_changes_nothing() {
    assert_eq!(small("\x1b[1;44m\x1b[38;2;256;0;0mx").style(0, 0), small("\x1b[1;44mx").style(0, 0));
}

#[test]
fn the_initialisation_string_keeps_the_text_and_resets_the_modes() {
    let mut bench = small("\x1b[>4;2m\x1b[5 q\x1b[>nkeep");
    assert_eq!(bench.screen.modes().modify_other_keys, 2);
    assert_eq!(bench.feed("\x1b[!p\x1b[?3;4l\x1b[4l\x1b>").shown(), "keep");
    assert_eq!(bench.screen.modes(), Default::default());
}

#[test]
fn two_blocks_scroll_on_their_own_and_text_may_cross_their_margins() {
    let mut bench = small("abcdefghij\r\nklmnopqrst\r\nuv漢yzABCD\x1b[?69h");
    assert_eq!(bench.feed("\x1b[1;3s\x1b[S\x1b[6;10s\x1b[2T").shown(), "klmde|uv no|    yfghij|     pqrst");
    assert_eq!(bench.feed("\x1b[?69l\x1b[2;3H漢字").shown(), "klmde|uv漢字|    yfghij|     pqrst");
}

#[test]
fn a_long_shift_equals_many_short_ones() {
    for action in ['@', 'P'] {
        let [mut long, mut short] = [(); 2].map(|()| Bench::new(30, 2));
        let start = "ab\x1b[31mcdefgh漢字ijklmnopqrstuvwx\x1b[44m\x1b[2G";
        long.feed(format!("{start}\x1b[12{action}"));
        short.feed(format!("{start}\x1b[6{action}\x1b[6{action}"));
        assert_eq!(long.screen.rows(), short.screen.rows(), "{action}");
    }
}
