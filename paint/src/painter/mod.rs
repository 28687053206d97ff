//! Turns a canvas into the bytes that take the terminal there from what it shows.

use crossterm::Command;
use crossterm::cursor::{Hide, MoveTo};
use crossterm::terminal::{
    BeginSynchronizedUpdate, Clear, ClearType, DisableLineWrap, EnableLineWrap, EndSynchronizedUpdate,
    SetTitle,
};
use pterm_proto::view::{Modes, Style, Wrap, has_agreed_width};

use crate::canvas::{Canvas, Cell};
use crate::color::ColorDepth;
use crate::geometry::Point;
use crate::looks::{LookId, Looks};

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
    shown_wraps: Vec<Wrap>,
    /// The generation of the table of looks that the ids in `shown` refer to.
    generation: u64,
    /// Autowrap is on only while a wrapped line is written. Otherwise a glyph that is wider than we
    /// think could push text into the next row, or scroll the screen.
    autowrap: bool,
    /// The row whose last cell was just written, so that the next character wraps.
    wrap_pending: Option<u16>,
    pen: Style,
    /// The look that the pen was last set to, if it is one of a cell.
    pen_look: Option<LookId>,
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

    /// Makes the next paint place the cursor, which another writer may have moved.
    pub fn forget_cursor(&mut self) {
        (self.cursor, self.wrap_pending) = (None, None);
    }

    /// Makes the next paint write all of a row, on which another writer has drawn.
    pub fn forget_row(&mut self, canvas: &mut Canvas, y: u16) {
        if let Some((row, touched)) =
            self.shown.get_mut(usize::from(y)).zip(canvas.touched.get_mut(usize::from(y)))
        {
            // No canvas holds a control character, so each of these cells differs from it.
            row.iter_mut().for_each(|cell| cell.base = '\0');
            *touched = true;
        }
        self.forget_cursor();
    }

    /// Leaves the terminal with the default pen, which [`paint_echo`](crate::paint_echo) relies on.
    pub fn paint(&mut self, canvas: &mut Canvas, state: &TerminalState) -> &str {
        self.out.clear();
        canvas.collect_looks();
        let generation = std::mem::replace(&mut self.generation, canvas.looks.generation());
        let anew = self.shown.len() != canvas.rows.len()
            || self.shown.first().map(Vec::len) != canvas.rows.first().map(Vec::len);
        if generation != self.generation {
            // The ids of the looks that show mean nothing any more.
            (0..self.shown.len()).for_each(|y| self.forget_row(canvas, y as u16));
        }
        let is_changed = |y: usize| {
            anew || canvas.touched[y]
                && (canvas.rows[y] != self.shown[y] || canvas.wraps[y] != self.shown_wraps[y])
        };
        let mut changed: Vec<bool> = (0..canvas.rows.len()).map(is_changed).collect();
        canvas.touched.fill(false);
        // An echo is a few bytes in one write, and cannot be seen half done.
        let synchronized = changed.iter().filter(|changed| **changed).count() > 1;
        if synchronized {
            self.emit(BeginSynchronizedUpdate);
            if !std::mem::replace(&mut self.modes.cursor_hidden, true) {
                self.emit(Hide);
            }
        }
        if anew {
            self.set_pen(&Style::default());
            self.emit(DisableLineWrap);
            self.emit(Clear(ClearType::All));
            self.shown = canvas.rows.iter().map(|row| vec![Cell::BLANK; row.len()]).collect();
            (self.cursor, self.autowrap) = (None, false);
            self.shown_wraps = vec![Wrap::No; canvas.rows.len()];
        }
        let mut shown = std::mem::take(&mut self.shown);
        for y in 0..shown.len() {
            // Some terminals keep a wrap with the row before it and some with the row after it.
            if self.shown_wraps[y] != Wrap::No && canvas.wraps[y] == Wrap::No {
                for y in [y, y + 1] {
                    self.erase_from(Point { x: 0, y: y as u16 }, &mut shown[y]);
                    changed[y] = true;
                }
            }
        }
        for y in 0..shown.len() {
            let rejoins = canvas.wraps[y] != Wrap::No && (changed[y] || changed[y + 1]);
            if changed[y] {
                self.paint_row(y as u16, &mut shown[y], &canvas.rows[y], &canvas.looks, rejoins);
            }
            if rejoins {
                self.join_rows(y, &mut shown[y + 1], canvas);
            }
        }
        self.shown = shown;
        self.shown_wraps.clone_from(&canvas.wraps);
        self.set_pen(&Style::default());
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

    fn paint_row(&mut self, y: u16, shown: &mut [Cell], wanted: &[Cell], looks: &Looks, wraps: bool) {
        let differs = |(shown, wanted): (&Cell, &Cell)| shown != wanted;
        let Some(mut x) = shown.iter().zip(wanted).position(differs) else { return };
        let mut last = shown.iter().zip(wanted).rposition(differs).unwrap_or(x);

        // The terminal may have drawn a character of disputed width narrower or wider than its cells, so the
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

        let end = wanted.iter().rposition(|cell| *cell != Cell::BLANK).map_or(0, |x| x + 1);
        while x <= last {
            let at = Point { x: x as u16, y };
            if shown[x] == wanted[x] || wanted[x].width == 0 {
                shown[x] = wanted[x];
                x += 1;
            } else if x >= end {
                return self.erase_from(at, shown);
            } else {
                self.bridge_to(at, wanted);
                let next = self.put_cluster(at, wanted, looks, wraps);
                let next = self.put_letters(next, &shown[..end - 1], wanted);
                shown[x..next].copy_from_slice(&wanted[x..next]);
                x = next;
            }
        }
    }

    /// Lets the terminal itself wrap from row `y` into the next, so that it selects and links the two
    /// as one line. That is left out where a glyph of disputed width could wrap elsewhere.
    fn join_rows(&mut self, y: usize, shown_below: &mut [Cell], canvas: &Canvas) {
        let (row, below) = (&canvas.rows[y], &canvas.rows[y + 1]);
        let x = row.iter().rposition(|cell| cell.width > 0).unwrap_or(0);
        let (last, start) = (Point { x: x as u16, y: y as u16 }, Point { x: 0, y: y as u16 + 1 });
        if has_disputed_width(&row[x]) || has_disputed_width(&below[0]) {
            return;
        }
        if canvas.wraps[y] == Wrap::Early && below[0].width == 2 && row[x] == Cell::BLANK {
            self.move_to(last);
        } else if self.wrap_pending != Some(last.y) {
            self.move_to(last);
            self.put_cluster(last, row, &canvas.looks, true);
        }
        let next = self.put_cluster(start, below, &canvas.looks, true);
        shown_below[..next].copy_from_slice(&below[..next]);
    }

    /// Goes to `at`. Over a short gap, writing its letters again is shorter than a jump.
    fn bridge_to(&mut self, at: Point, row: &[Cell]) {
        if let Some(from) = self.cursor.filter(|from| from.y == at.y && from.x < at.x && at.x - from.x < 6) {
            let gap = &row[from.x.into()..at.x.into()];
            let is_plain = |cell: &Cell| cell.width == 1 && cell.base.is_ascii() && !cell.has_marks;
            if gap.iter().all(|cell| is_plain(cell) && Some(cell.look) == self.pen_look) {
                self.out.extend(gap.iter().map(|cell| cell.base));
                self.cursor = Some(at);
            }
        }
        self.move_to(at);
    }

    /// Writes the cell at `at` with those that a terminal may join to it, and returns the column after them.
    fn put_cluster(&mut self, at: Point, row: &[Cell], looks: &Looks, may_wrap: bool) -> usize {
        let (mut x, mut certain) = (usize::from(at.x), true);
        let autowrap = may_wrap && !has_disputed_width(&row[x]);
        if std::mem::replace(&mut self.autowrap, autowrap) != autowrap {
            if autowrap { self.emit(EnableLineWrap) } else { self.emit(DisableLineWrap) }
        }
        loop {
            let cell = &row[x];
            if self.pen_look != Some(cell.look) {
                self.set_pen(&looks[cell.look].style);
                self.pen_look = Some(cell.look);
            }
            self.out.push(cell.base);
            if cell.has_marks {
                self.out.push_str(&looks[cell.look].marks);
            }
            certain &= !has_disputed_width(cell);
            x = (x + usize::from(cell.width.max(1))).min(row.len());
            if !row.get(x).is_some_and(|next| joins(cell, next, looks)) {
                break;
            }
        }
        self.cursor = (certain && x < row.len()).then_some(Point { x: x as u16, ..at });
        self.wrap_pending = (autowrap && x == row.len()).then_some(at.y);
        x
    }

    /// Goes on from column `x` for as long as the cells are ASCII in the pen's look, and differ from `shown`.
    /// Returns the column after them.
    fn put_letters(&mut self, x: usize, shown: &[Cell], wanted: &[Cell]) -> usize {
        let (Some(cursor), Some(look)) = (&mut self.cursor, self.pen_look) else { return x };
        let start = self.out.len();
        for (shown, cell) in shown.iter().zip(wanted).skip(x) {
            if !cell.base.is_ascii()
                || *cell != (Cell { base: cell.base, look, ..Cell::BLANK })
                || shown == cell
            {
                break;
            }
            self.out.push(cell.base);
        }
        cursor.x += (self.out.len() - start) as u16;
        cursor.x.into()
    }

    fn erase_from(&mut self, at: Point, shown: &mut [Cell]) {
        self.move_to(at);
        self.set_pen(&Style::default());
        self.emit(Clear(ClearType::UntilNewLine));
        shown[at.x.into()..].fill(Cell::BLANK);
    }

    fn move_to(&mut self, at: Point) {
        if self.cursor.replace(at) != Some(at) {
            self.emit(MoveTo(at.x, at.y));
            self.wrap_pending = None;
        }
    }

    fn set_pen(&mut self, style: &Style) {
        self.pen_look = (*style == Style::default()).then_some(LookId::PLAIN);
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
    cell.has_marks || !(cell.base.is_ascii() || has_agreed_width(cell.base))
}

/// Whether two cells may be one glyph: a flag, a joined emoji, a skin tone, a vowel sign of an Indic script.
fn joins(cell: &Cell, next: &Cell, looks: &Looks) -> bool {
    let is_flag_half = |cell: &Cell| matches!(cell.base, '\u{1f1e6}'..='\u{1f1ff}');
    let is_indic = |cell: &Cell| matches!(cell.base, '\u{900}'..='\u{dff}');
    has_disputed_width(cell)
        && has_disputed_width(next)
        && (looks[cell.look].marks.ends_with('\u{200d}')
            || matches!(next.base, '\u{1f3fb}'..='\u{1f3ff}')
            || is_flag_half(cell) && is_flag_half(next)
            || is_indic(cell) && is_indic(next))
}

#[cfg(test)]
mod tests;
