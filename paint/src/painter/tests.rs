//! What a terminal makes of the painter's bytes.

use alacritty_terminal::Term;
use alacritty_terminal::event::VoidListener;
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::Flags;
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::vte::ansi::Processor;
use pterm_proto::Size;

use super::*;
use crate::geometry::Rect;

fn write(canvas: &mut Canvas, x: u16, y: u16, text: &str, flags: u16) {
    canvas.writer(Rect { x, y, width: 99, height: 1 }).text(text, &Style { flags, ..Style::default() });
}

#[test]
fn an_echo_is_its_letter_and_nothing_else() {
    let (mut canvas, mut painter) = (Canvas::new(Size { cols: 20, rows: 4 }), Painter::new(ColorDepth::True));
    let at = |x| TerminalState { cursor: Point { x, y: 1 }, ..TerminalState::default() };
    write(&mut canvas, 0, 1, "$ l", 0);
    painter.paint(&mut canvas, &at(3));
    write(&mut canvas, 0, 1, "$ ls", 0);
    assert_eq!(painter.paint(&mut canvas, &at(4)), "s");
    assert_eq!(painter.paint(&mut canvas, &at(4)), "");
}

#[test]
fn the_cursor_is_placed_anew_after_a_glyph_of_doubtful_width() {
    let (mut canvas, mut painter) = (Canvas::new(Size { cols: 20, rows: 1 }), Painter::new(ColorDepth::True));
    write(&mut canvas, 0, 0, "漢🇫🇷a❤️X👨‍👩‍👧b", 0);
    let painted = painter.paint(&mut canvas, &TerminalState::default());
    assert!(painted.contains("漢🇫🇷\x1b[1;5Ha❤️\x1b[1;7HX👨‍👩‍👧\x1b[1;14Hb"), "{painted:?}");
}

#[test]
fn a_terminal_shows_the_canvas_after_any_run_of_changes() {
    const WORDS: [&str; 9] = ["a", "bc", " ", "     ", "漢", "字x", "e\u{301}", "😀", "──"];
    let mut random = fastrand::Rng::with_seed(1);
    let (mut canvas, mut painter) = (Canvas::new(Size { cols: 12, rows: 3 }), Painter::new(ColorDepth::True));
    let mut term = Term::new(Default::default(), &TermSize::new(12, 3), VoidListener);
    let mut parser: Processor = Processor::new();
    parser.advance(&mut term, b"\x1b[?7l");
    for _ in 0..3000 {
        for _ in 0..random.usize(1..4) {
            let word = WORDS[random.usize(..WORDS.len())];
            write(&mut canvas, random.u16(..12), random.u16(..3), word, random.u16(..2) * Style::BOLD);
        }
        let cursor = Point { x: random.u16(..12), y: random.u16(..3) };
        parser.advance(
            &mut term,
            painter.paint(&mut canvas, &TerminalState { cursor, ..TerminalState::default() }).as_bytes(),
        );
        for (y, row) in canvas.rows.iter().enumerate() {
            for (x, cell) in row.iter().enumerate().filter(|(_, cell)| cell.width > 0) {
                let shown = &term.grid()[Line(y as i32)][Column(x)];
                assert_eq!(
                    (shown.c, shown.flags.contains(Flags::BOLD)),
                    (cell.base, canvas.looks[cell.look].style.flags != 0)
                );
            }
        }
        assert_eq!(term.grid().cursor.point.column, Column(cursor.x.into()));
    }
}

#[test]
fn a_wrapped_line_is_written_in_one_piece() {
    let (mut canvas, mut painter) = (Canvas::new(Size { cols: 5, rows: 4 }), Painter::new(ColorDepth::True));
    for (y, text) in (0..).zip(["http:", "//a/b", "c"]) {
        write(&mut canvas, 0, y, text, 0);
        canvas.set_wrap(canvas.area().row(y), if y < 2 { Wrap::Full } else { Wrap::No });
    }
    let painted = painter.paint(&mut canvas, &TerminalState::default());
    assert!(painted.contains("\x1b[?7hhttp://a/b"), "{painted:?}");
}

#[test]
fn a_terminal_knows_which_rows_wrap_after_any_run_of_changes() {
    const ROWS: [&str; 7] = ["", "abcdef", "abc", "a    f", "漢字漢", "x漢字", "  b   "];
    let mut random = fastrand::Rng::with_seed(1);
    let (mut canvas, mut painter) = (Canvas::new(Size { cols: 6, rows: 4 }), Painter::new(ColorDepth::True));
    let mut term = Term::new(Default::default(), &TermSize::new(6, 4), VoidListener);
    let mut parser: Processor = Processor::new();
    for _ in 0..3000 {
        for _ in 0..random.usize(1..3) {
            let (y, wrap) = (random.u16(..4), [Wrap::No, Wrap::Full][random.usize(..2)]);
            canvas.fill(canvas.area().row(y), &Style::default());
            write(&mut canvas, 0, y, ROWS[random.usize(..ROWS.len())], 0);
            canvas.set_wrap(canvas.area().row(y), wrap);
        }
        parser.advance(&mut term, painter.paint(&mut canvas, &TerminalState::default()).as_bytes());
        for (y, row) in canvas.rows.iter().enumerate() {
            let shown = &term.grid()[Line(y as i32)];
            assert_eq!(shown[Column(5)].flags.contains(Flags::WRAPLINE), canvas.wraps[y] != Wrap::No);
            for (x, cell) in row.iter().enumerate().filter(|(_, cell)| cell.width > 0) {
                assert_eq!(shown[Column(x)].c, cell.base);
            }
        }
    }
}

#[test]
fn a_cluster_is_written_whole_and_moves_no_neighbour_where_the_terminal_splits_it() {
    let (mut canvas, mut painter) = (Canvas::new(Size { cols: 12, rows: 2 }), Painter::new(ColorDepth::True));
    let (area, plain) = (canvas.area(), Style::default());
    canvas.writer(area).text("a", &plain).text("👨‍👩‍👧", &plain.for_cluster(2)).text("b│", &plain);
    let painted = painter.paint(&mut canvas, &TerminalState::default());
    assert!(painted.contains("a👨‍👩‍👧\x1b[1;4Hb│"), "{painted:?}");
    let mut term = Term::new(Default::default(), &TermSize::new(12, 2), VoidListener);
    <Processor>::new().advance(&mut term, painted.as_bytes());
    assert_eq!([3, 4].map(|x| term.grid()[Line(0)][Column(x)].c), ['b', '│']);
}

#[test]
fn an_echo_and_a_painter_share_a_terminal() {
    use pterm_proto::view::{Row, Span};
    let mut random = fastrand::Rng::with_seed(1);
    let (mut canvas, mut painter) = (Canvas::new(Size { cols: 16, rows: 2 }), Painter::new(ColorDepth::True));
    let mut term = Term::new(Default::default(), &TermSize::new(16, 2), VoidListener);
    let mut parser: Processor = Processor::new();
    let (pane, mut before, mut echoes) = (Rect { x: 3, y: 1, width: 10, height: 1 }, Row::default(), 0);
    write(&mut canvas, 0, 1, "ab│          │cd", Style::BOLD);
    canvas.draw_row(pane, &before, 0);
    parser.advance(&mut term, painter.paint(&mut canvas, &TerminalState::default()).as_bytes());
    for _ in 0..2000 {
        let mut after = Row(before.0[..random.usize(..=before.0.len().min(4))].to_vec());
        let style = Style { flags: random.u16(..2) * Style::BOLD, ..Style::default() };
        after.0.push(Span { text: ["a", "漢", " b", "😀"][random.usize(..4)].into(), style });
        canvas.draw_row(pane, &after, 0);
        let echo = crate::paint_echo(&before, &after, pane, Point { x: 5, y: 1 }, ColorDepth::True);
        echoes += usize::from(echo.is_some());
        let bytes = echo.unwrap_or_else(|| {
            painter.forget_row(&mut canvas, 1);
            painter
                .paint(&mut canvas, &TerminalState { cursor: Point { x: 5, y: 1 }, ..Default::default() })
                .into()
        });
        parser.advance(&mut term, bytes.as_bytes());
        for (x, cell) in canvas.rows[1].iter().enumerate().filter(|(_, cell)| cell.width > 0) {
            let shown = &term.grid()[Line(1)][Column(x)];
            assert_eq!(
                (shown.c, shown.flags.contains(Flags::BOLD)),
                (cell.base, canvas.looks[cell.look].style.flags != 0)
            );
        }
        assert_eq!(term.grid().cursor.point.column, Column(5));
        before = after;
    }
    assert!(echoes > 500, "{echoes}");
}

#[test]
fn an_echo_in_the_last_cell_neither_wraps_nor_scrolls() {
    use pterm_proto::view::{Row, Span};
    let row = |text: &str| Row(vec![Span { text: text.into(), style: Style::default() }]);
    let (bottom, cursor) = (Rect { x: 0, y: 1, width: 4, height: 1 }, Point { x: 3, y: 1 });
    for autowrap in ["\x1b[?7h", "\x1b[?7l"] {
        let echo = crate::paint_echo(&row("abc"), &row("abcd"), bottom, cursor, ColorDepth::True).unwrap();
        let mut term = Term::new(Default::default(), &TermSize::new(4, 2), VoidListener);
        <Processor>::new().advance(&mut term, format!("top\r\nabc{autowrap}{echo}").as_bytes());
        let grid = term.grid();
        assert_eq!([grid[Line(0)][Column(0)].c, grid[Line(1)][Column(3)].c], ['t', 'd']);
        assert_eq!((grid.cursor.point.column, grid.cursor.input_needs_wrap), (Column(3), false));
    }
}

#[test]
fn colours_stay_right_when_the_table_of_looks_is_cleaned() {
    use alacritty_terminal::vte::ansi::{Color::Spec, Rgb};
    let (mut canvas, mut painter) = (Canvas::new(Size { cols: 8, rows: 1 }), Painter::new(ColorDepth::True));
    let mut term = Term::new(Default::default(), &TermSize::new(8, 1), VoidListener);
    let (mut parser, first): (Processor, _) = (Processor::new(), canvas.looks.generation());
    for step in 0..20_000_u16 {
        let [r, g] = step.to_be_bytes();
        let style = Style { foreground: pterm_proto::view::Color::Rgb(r, g, 0), ..Style::default() };
        canvas.writer(Rect { x: step % 8, ..canvas.area() }).text("x", &style);
        parser.advance(&mut term, painter.paint(&mut canvas, &TerminalState::default()).as_bytes());
        for earlier in step.saturating_sub(7)..=step {
            let [r, g] = earlier.to_be_bytes();
            assert_eq!(term.grid()[Line(0)][Column(usize::from(earlier % 8))].fg, Spec(Rgb { r, g, b: 0 }));
        }
    }
    assert_ne!(canvas.looks.generation(), first);
}
