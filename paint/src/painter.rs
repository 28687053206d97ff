//! Turns a canvas into the bytes that take the terminal there from what it shows.

use crossterm::Command;
use crossterm::cursor::{Hide, MoveTo};
use crossterm::terminal::{
    BeginSynchronizedUpdate, Clear, ClearType, DisableLineWrap, EndSynchronizedUpdate, SetTitle,
};
use pterm_proto::view::{Modes, Style, has_agreed_width};

use super::canvas::{Canvas, Cell};
use super::color::ColorDepth;
use crate::geometry::Point;

/// What a terminal shows beside its cells.
#[derive(Default)]
pub struct TerminalState {
    pub cursor: Point,
    pub modes: Modes,
    /// The title, which must hold no control characters.
    pub title: String,
}

#[derive(Default)]
pub struct Painter {
    depth: ColorDepth,
    /// The cells that the terminal shows, or none while they are unknown.
    shown: Vec<Vec<Cell>>,
    pen: Style,
    /// The terminal's cursor, or `None` while its place is unknown.
    cursor: Option<Point>,
    modes: Modes,
    title: String,
    out: String,
}

impl Painter {
    /// A painter for a terminal that has the default modes.
    pub fn new(depth: ColorDepth) -> Self {
        Self { depth, ..Self::default() }
    }

    pub fn depth(&self) -> ColorDepth {
        self.depth
    }

    pub fn set_depth(&mut self, depth: ColorDepth) {
        if std::mem::replace(&mut self.depth, depth) != depth {
            self.forget();
        }
    }

    /// Makes the next paint start from a blank screen.
    pub fn forget(&mut self) {
        self.shown.clear();
    }

    pub fn paint(&mut self, canvas: &mut Canvas, state: &TerminalState) -> &str {
        self.out.clear();
        let anew = self.shown.len() != canvas.rows.len()
            || self.shown.first().map(Vec::len) != canvas.rows.first().map(Vec::len);
        let is_changed = |&y: &usize| anew || (canvas.touched[y] && canvas.rows[y] != self.shown[y]);
        let changed: Vec<usize> = (0..canvas.rows.len()).filter(is_changed).collect();
        canvas.touched.fill(false);
        // An echo is a few bytes in one write, and cannot be seen half done.
        let synchronized = changed.len() > 1;
        if synchronized {
            self.emit(BeginSynchronizedUpdate);
            if !std::mem::replace(&mut self.modes.cursor_hidden, true) {
                self.emit(Hide);
            }
        }
        if anew {
            self.set_pen(&Style::default());
            // Without autowrap, a glyph that is wider than we think cannot scroll the screen.
            self.emit(DisableLineWrap);
            self.emit(Clear(ClearType::All));
            self.shown =
                canvas.rows.iter().map(|row| vec![Cell::blank(Style::default()); row.len()]).collect();
            self.cursor = None;
        }
        for y in changed {
            let mut shown = std::mem::take(&mut self.shown[y]);
            self.paint_row(y as u16, &mut shown, &canvas.rows[y]);
            self.shown[y] = shown;
        }
        self.move_to(state.cursor);
        state.modes.write_change(&self.modes, &mut self.out);
        self.modes = state.modes;
        if self.title != state.title {
            self.title.clone_from(&state.title);
            self.emit(SetTitle(&state.title));
        }
        if synchronized {
            self.emit(EndSynchronizedUpdate);
        }
        &self.out
    }

    fn paint_row(&mut self, y: u16, shown: &mut [Cell], wanted: &[Cell]) {
        let differs = |(shown, wanted): (&Cell, &Cell)| shown != wanted;
        let Some(mut x) = shown.iter().zip(wanted).position(differs) else { return };
        let mut last = shown.iter().zip(wanted).rposition(differs).unwrap_or(x);
        let blank = Cell::blank(Style::default());

        // The terminal may have drawn a doubtful character narrower or wider than its cells, so the
        // row is redrawn from there after an erase.
        while x > 0
            && (wanted[x].width == 0 || wanted[x - 1].width == 0 || has_disputed_width(&wanted[x - 1]))
        {
            x -= 1;
        }
        if shown[x..=last].iter().chain(&wanted[x..=last]).any(has_disputed_width) {
            self.erase_from(Point { x: x as u16, y }, shown);
            last = wanted.len() - 1;
        }

        let end = wanted.iter().rposition(|cell| *cell != blank).map_or(0, |x| x + 1);
        while x <= last {
            let at = Point { x: x as u16, y };
            if shown[x] == wanted[x] || wanted[x].width == 0 {
                shown[x].clone_from(&wanted[x]);
                x += 1;
            } else if x >= end {
                return self.erase_from(at, shown);
            } else {
                self.bridge_to(at, wanted);
                let next = self.put_cluster(at, wanted);
                shown[x..next].clone_from_slice(&wanted[x..next]);
                x = next;
            }
        }
    }

    /// Goes to `at`. Over a short gap, writing its letters again is shorter than a jump.
    fn bridge_to(&mut self, at: Point, row: &[Cell]) {
        if let Some(from) = self.cursor.filter(|from| from.y == at.y && from.x < at.x && at.x - from.x < 6) {
            let gap = &row[from.x.into()..at.x.into()];
            let is_plain = |cell: &Cell| cell.width == 1 && cell.base.is_ascii() && cell.marks.is_none();
            if gap.iter().all(|cell| is_plain(cell) && cell.style == self.pen) {
                self.out.extend(gap.iter().map(|cell| cell.base));
                self.cursor = Some(at);
            }
        }
        self.move_to(at);
    }

    /// Writes the cell at `at` with those that a terminal may join to it, and returns the column after them.
    fn put_cluster(&mut self, at: Point, row: &[Cell]) -> usize {
        let (mut x, mut certain) = (usize::from(at.x), true);
        loop {
            let cell = &row[x];
            self.set_pen(&cell.style);
            self.out.push(cell.base);
            self.out.push_str(cell.marks.as_deref().unwrap_or_default());
            certain &= !has_disputed_width(cell);
            x = (x + usize::from(cell.width.max(1))).min(row.len());
            if !row.get(x).is_some_and(|next| joins(cell, next)) {
                break;
            }
        }
        self.cursor = (certain && x < row.len()).then_some(Point { x: x as u16, ..at });
        x
    }

    fn erase_from(&mut self, at: Point, shown: &mut [Cell]) {
        self.move_to(at);
        self.set_pen(&Style::default());
        self.emit(Clear(ClearType::UntilNewLine));
        shown[at.x.into()..].fill(Cell::blank(Style::default()));
    }

    fn move_to(&mut self, at: Point) {
        if self.cursor.replace(at) != Some(at) {
            self.emit(MoveTo(at.x, at.y));
        }
    }

    fn set_pen(&mut self, style: &Style) {
        if self.pen != *style {
            let style = self.depth.fit(style);
            style.write_change(&self.pen, &mut self.out);
            self.pen = style;
        }
    }

    fn emit(&mut self, command: impl Command) {
        // Writing to a string cannot fail.
        let _ = command.write_ansi(&mut self.out);
    }
}

/// Whether terminals disagree on how wide this is.
fn has_disputed_width(cell: &Cell) -> bool {
    cell.marks.is_some() || !has_agreed_width(cell.base)
}

/// Whether two cells may be one glyph: a flag, a joined emoji, a skin tone, a vowel sign of an Indic script.
fn joins(cell: &Cell, next: &Cell) -> bool {
    let is_flag_half = |cell: &Cell| matches!(cell.base, '\u{1f1e6}'..='\u{1f1ff}');
    let is_indic = |cell: &Cell| matches!(cell.base, '\u{900}'..='\u{dff}');
    has_disputed_width(cell)
        && has_disputed_width(next)
        && (cell.marks.as_ref().is_some_and(|marks| marks.ends_with('\u{200d}'))
            || matches!(next.base, '\u{1f3fb}'..='\u{1f3ff}')
            || is_flag_half(cell) && is_flag_half(next)
            || is_indic(cell) && is_indic(next))
}

#[cfg(test)]
mod tests {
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
        canvas.pen(Rect { x, y, width: 99, height: 1 }).text(text, &Style { flags, ..Style::default() });
    }

    #[test]
    fn an_echo_is_its_letter_and_nothing_else() {
        let (mut canvas, mut painter) =
            (Canvas::new(Size { cols: 20, rows: 4 }), Painter::new(ColorDepth::True));
        let at = |x| TerminalState { cursor: Point { x, y: 1 }, ..TerminalState::default() };
        write(&mut canvas, 0, 1, "$ l", 0);
        painter.paint(&mut canvas, &at(3));
        write(&mut canvas, 0, 1, "$ ls", 0);
        assert_eq!(painter.paint(&mut canvas, &at(4)), "s");
        assert_eq!(painter.paint(&mut canvas, &at(4)), "");
    }

    #[test]
    fn the_cursor_is_placed_anew_after_a_glyph_of_doubtful_width() {
        let (mut canvas, mut painter) =
            (Canvas::new(Size { cols: 20, rows: 1 }), Painter::new(ColorDepth::True));
        write(&mut canvas, 0, 0, "漢🇫🇷a❤️X👨‍👩‍👧b", 0);
        let painted = painter.paint(&mut canvas, &TerminalState::default());
        assert!(painted.contains("漢🇫🇷\x1b[1;5Ha❤️\x1b[1;7HX👨‍👩‍👧\x1b[1;14Hb"), "{painted:?}");
    }

    #[test]
    fn a_terminal_shows_the_canvas_after_any_run_of_changes() {
        const WORDS: [&str; 9] = ["a", "bc", " ", "     ", "漢", "字x", "e\u{301}", "😀", "──"];
        let mut random = fastrand::Rng::with_seed(1);
        let (mut canvas, mut painter) =
            (Canvas::new(Size { cols: 12, rows: 3 }), Painter::new(ColorDepth::True));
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
                        (cell.base, cell.style.flags != 0)
                    );
                }
            }
            assert_eq!(term.grid().cursor.point.column, Column(cursor.x.into()));
        }
    }
}
