//! A terminal's state, and how its cursor moves.

use std::mem::{replace, swap, take};
use std::ops::Range;

use pterm_proto::view::{Color, Modes, Row, Style, WindowHints, Wrap};
use pterm_proto::{Line, Size, record};
use serde::{Deserialize, Serialize};

use super::assembler::LineAssembler;
use super::charset::Charsets;
use super::colors::Colors;
use super::grid::Grid;
use super::osc::Selections;
use super::printed::split_at;
use super::prompt::ShellModes;
use super::tabs::Tabs;
use super::{Effects, ScreenEvent};

pub struct Terminal {
    /// The screen that shows.
    pub buffer: ScreenBuffer,
    /// The main screen, while the alternate one shows.
    pub hidden_main: Option<ScreenBuffer>,
    pub margins: Margins,
    pub settings: TerminalSettings,
    pub assembler: LineAssembler,
    pub selections: Selections,
    pub replies: Vec<u8>,
    pub events: Vec<ScreenEvent>,
}

/// What the main and the alternate screen each have for themselves.
pub struct ScreenBuffer {
    pub grid: Grid,
    pub cursor: CursorState,
    pub saved: CursorState,
}

#[derive(Clone, PartialEq)]
pub struct Margins {
    pub rows: Range<u16>,
    pub cols: Range<u16>,
}

/// How the cursor came to its place, where that changes what the next sequence means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum LastMove {
    #[default]
    Ordinary,
    /// CUP took the cursor to the top left. Erasing from there on is a clear, not a prompt's redraw.
    Homed,
    /// A reflow moved it after a CR. The LF that may follow must still go below the whole line.
    Reflowed,
}

record! {
    /// All that DECSC saves.
    pub lenient struct CursorState {
        row: u16,
        col: u16,
        /// The cell under the cursor is the last and was just printed, so the next character wraps.
        wrap_pending: bool,
        pen: Style,
        charsets: Charsets,
        /// Origin mode (DECOM): the cursor is addressed relative to the margins.
        origin: bool,
    }

    /// What both screens share. The default is the state after a reset.
    pub lenient struct TerminalSettings {
        mark_key: String,
        modes: Modes,
        title: String,
        /// The last character printed on this line, for REP.
        repeatable: Option<char>,
        last_move: LastMove,
        synchronizing: bool,
        /// Autowrap (DECAWM) is off.
        no_autowrap: bool,
        /// Insert mode (IRM): printing pushes the rest of the row to the right.
        insert_mode: bool,
        /// Newline mode (LNM): a line feed also returns the cursor.
        newline_mode: bool,
        /// Left and right margins may be set (DECLRMM).
        side_margins: bool,
        tabs: Tabs,
        pushed_titles: Vec<String>,
        /// The kitty keyboard flags under the current ones.
        pushed_keys: Vec<u8>,
        /// The keyboard flags of the screen that does not show, with its current flags on top.
        hidden_keys: Vec<u8>,
        /// The title and body of a kitty notification that comes in parts.
        notification: (String, String),
        colors: Colors,
        /// The alternate screen's saved cursor, while the main one shows.
        alternate_saved: CursorState,
        /// The line of the shell's prompt, until its next mark of another kind.
        prompt: Option<Line>,
        /// Mode 40, without which DECCOLM is ignored: `tput init` sends that.
        allows_deccolm: bool,
        /// Mode 2027: a grapheme cluster is one cell.
        grapheme_mode: bool,
        /// In that mode, the cell that was just printed, which the next character may extend.
        open_cluster: String,
        /// Mode 2031: the program is told when the viewer's colours change.
        reports_theme: bool,
        hints: WindowHints,
        /// The payload of the last prompt's mark, which a redraw of that prompt repeats.
        last_prompt_mark: String,
        /// The modes at the shell's first prompt, which are the shell's own and no program's.
        shell_modes: Option<ShellModes>,
        /// A screen that grows takes back no line before this one, since it was cleared there.
        recall_floor: Line,
        /// The scrollback was erased but not yet the screen, and no line has been printed since.
        scrollback_erased: bool,
        /// The screen was resized, and has not been cleared since nor had a mark.
        is_resized: bool,
        /// The line at which the program last began to print its transcript again.
        reprint_from: Line,
    }
}

impl CursorState {
    pub fn place(&self) -> (u16, u16) {
        (self.row, self.col)
    }

    /// The cursor's column, or the one past the row's end while a wrap is pending.
    pub fn end_col(&self) -> u16 {
        self.col + u16::from(self.wrap_pending)
    }

    pub fn keep_within(&mut self, size: Size) {
        self.wrap_pending &= self.col < size.cols;
        self.row = self.row.min(size.rows - 1);
        self.col = self.col.min(size.cols - 1);
    }
}

impl Margins {
    pub fn whole(size: Size) -> Self {
        Self { rows: 0..size.rows, cols: 0..size.cols }
    }
}

impl Terminal {
    pub fn new(size: Size, first: Line) -> Self {
        Self {
            buffer: ScreenBuffer {
                grid: Grid::new(size, true),
                cursor: CursorState::default(),
                saved: CursorState::default(),
            },
            hidden_main: None,
            margins: Margins::whole(size),
            settings: TerminalSettings::default(),
            assembler: LineAssembler::new(first),
            selections: Selections::default(),
            replies: Vec::new(),
            events: Vec::new(),
        }
    }

    pub fn size(&self) -> Size {
        self.buffer.grid.size()
    }

    pub fn drain_into(&mut self, out: &mut Effects) {
        self.assembler.drain_into(&mut out.lines);
        out.replies.append(&mut self.replies);
        out.events.append(&mut self.events);
    }

    pub fn visit_rows(&mut self, mut visit: impl FnMut(u16, &Row)) {
        for row in 0..self.size().rows {
            visit(row, &self.settings.colors.recolor(self.buffer.grid.shown(row)));
        }
    }

    pub fn wraps(&self) -> Vec<(u16, Wrap)> {
        let rows = (0..self.size().rows - 1).map(|row| (row, self.buffer.grid.row(row).wrap));
        rows.filter(|(_, wrap)| *wrap != Wrap::No).collect()
    }

    pub fn char_before_cursor(&mut self) -> Option<char> {
        let (cols, ScreenBuffer { grid, cursor, .. }) = (self.size().cols, &mut self.buffer);
        let (before, ..) = split_at(&grid.text(cursor.row, 0), cursor.end_col(), cols);
        before.text().trim_end().chars().next_back()
    }

    /// Whether simple lines would now just add to history: the cursor starts a line of the main
    /// screen, nothing lies under it, and no mode changes how text prints.
    pub fn allows_lazy_lines(&self) -> bool {
        let (ScreenBuffer { grid, cursor, .. }, settings) = (&self.buffer, &self.settings);
        cursor.end_col() == 0
            && grid.has_history()
            && cursor.pen.background == Color::Default
            && cursor.pen.link.is_none()
            && cursor.charsets.is_ascii()
            && !(settings.no_autowrap || settings.insert_mode)
            && settings.tabs.are_standard()
            && self.margins == Margins::whole(self.size())
            && !self.continues_line(cursor.row)
            && (cursor.row..self.size().rows).all(|row| grid.row(row).is_untouched())
    }

    /// Runs `work` with the main screen in the place of the one that shows, and no margins.
    pub fn on_main<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let whole = Margins::whole(self.hidden_main.as_ref().unwrap_or(&self.buffer).grid.size());
        let margins = replace(&mut self.margins, whole);
        let alternate = self.hidden_main.take().map(|main| replace(&mut self.buffer, main));
        let result = work(self);
        self.hidden_main = alternate.map(|alternate| replace(&mut self.buffer, alternate));
        self.margins = margins;
        result
    }

    pub fn show_alternate(&mut self) {
        if self.hidden_main.is_none() {
            let mut grid = Grid::new(self.size(), false);
            grid.erase_rows(0..self.size().rows, &self.blank());
            let mut saved = take(&mut self.settings.alternate_saved);
            saved.keep_within(self.size());
            let alternate = ScreenBuffer { grid, cursor: self.buffer.cursor.clone(), saved };
            self.hidden_main = Some(replace(&mut self.buffer, alternate));
            self.swap_key_stacks();
        }
    }

    /// The main screen comes back with the cursor that it had. Returns the alternate one's.
    pub fn show_main(&mut self) -> Option<CursorState> {
        let alternate = replace(&mut self.buffer, self.hidden_main.take()?);
        self.settings.alternate_saved = alternate.saved;
        self.swap_key_stacks();
        Some(alternate.cursor)
    }

    fn swap_key_stacks(&mut self) {
        let settings = &mut self.settings;
        settings.modes.alternate = self.hidden_main.is_some();
        settings.pushed_keys.push(take(&mut settings.modes.kitty_keys));
        swap(&mut settings.pushed_keys, &mut settings.hidden_keys);
        settings.modes.kitty_keys = settings.pushed_keys.pop().unwrap_or(0);
    }

    /// What erased cells look like.
    pub fn blank(&self) -> Style {
        Style { background: self.buffer.cursor.pen.background, ..Style::default() }
    }

    /// Where the cursor can be addressed.
    pub fn area(&self) -> Margins {
        if self.buffer.cursor.origin { self.margins.clone() } else { Margins::whole(self.size()) }
    }

    /// Moves to a place on the screen, or the nearest in the cursor's area.
    pub fn go_to(&mut self, row: u16, col: u16) {
        let (area, cursor) = (self.area(), &mut self.buffer.cursor);
        cursor.row = row.clamp(area.rows.start, area.rows.end - 1);
        cursor.col = col.clamp(area.cols.start, area.cols.end - 1);
        cursor.wrap_pending = false;
        self.settings.last_move = LastMove::Ordinary;
    }

    /// Moves by rows and columns. A margin stops a cursor that meets it from inside.
    pub fn go_by(&mut self, rows: i32, cols: i32) {
        let step = |from: u16, by: i32, margins: &Range<u16>| {
            let least = if from >= margins.start { margins.start } else { 0 };
            let most = if from < margins.end { margins.end - 1 } else { u16::MAX };
            (i32::from(from) + by).clamp(least.into(), most.into()) as u16
        };
        let cursor = &self.buffer.cursor;
        self.go_to(step(cursor.row, rows, &self.margins.rows), step(cursor.col, cols, &self.margins.cols));
    }

    pub fn carriage_return(&mut self) {
        let (cursor, left) = (&mut self.buffer.cursor, self.margins.cols.start);
        cursor.col = if cursor.col >= left { left } else { 0 };
        cursor.wrap_pending = false;
    }
}
