//! alacritty's emulator and pterm's screen, each reduced to cells that can be compared.

use std::ops::Range;

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::{self, Flags};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term};
use alacritty_terminal::vte::ansi::{self, Processor};
use pterm_proto::Size;
use pterm_proto::view::{Color, Style, Underline};
use pterm_screen::{Effects, Screen};
use unicode_width::UnicodeWidthChar;

/// A cell's text and style. The second column of a wide character has neither.
type Cell = (String, Style);

#[derive(PartialEq)]
pub struct Picture {
    pub rows: Vec<Vec<Cell>>,
    pub cursor: (usize, usize),
}

impl Picture {
    /// Some rows of a terminal. Those of its scrollback count down from -1.
    pub fn of_term<T>(term: &Term<T>, rows: Range<i32>) -> Self {
        let row = |row| term.grid()[Line(row)].into_iter().map(cell).collect();
        let cursor = term.grid().cursor.point;
        Self {
            cursor: ((cursor.line.0 - rows.start) as usize, cursor.column.0),
            rows: rows.map(row).collect(),
        }
    }

    pub fn of_screen(screen: &mut Screen) -> Self {
        let mut rows = Vec::new();
        for row in screen.rows() {
            let (mut cells, mut last) = (Vec::<Cell>::new(), 0);
            for (c, style) in row.0.iter().flat_map(|span| span.text.chars().map(|c| (c, &span.style))) {
                if c.width() == Some(0) {
                    cells[last].0.push(c);
                    continue;
                }
                last = cells.len();
                // alacritty has neither of these.
                let flags = style.flags & !(Style::BLINK | Style::OVERLINE);
                cells.push((c.into(), Style { flags, ..style.clone() }));
                cells.extend((c.width() == Some(2)).then(Cell::default));
            }
            cells.resize(cells.len().max(screen.size().cols.into()), (" ".into(), Style::default()));
            rows.push(cells);
        }
        let cursor = screen.cursor();
        Self { rows, cursor: (cursor.row.into(), cursor.col.into()) }
    }

    pub fn text(&self) -> String {
        let row = |row: &Vec<Cell>| row.iter().map(|cell| cell.0.as_str()).collect::<String>() + "|\n";
        self.rows.iter().map(row).collect()
    }

    /// Describes the first difference, if there is one.
    pub fn difference(&self, expected: &Self) -> Option<String> {
        let cells = self.rows.iter().flatten().zip(expected.rows.iter().flatten());
        let cell = cells.enumerate().find(|(_, (got, expected))| got != expected);
        let cell = cell.map(|(at, cells)| (at / self.rows[0].len(), at % self.rows[0].len(), cells));
        let cursors = (self.cursor, expected.cursor);
        (self != expected).then(|| {
            format!("cursors {cursors:?}, cell {cell:?}\ngot\n{}expected\n{}", self.text(), expected.text())
        })
    }
}

fn cell(cell: &cell::Cell) -> Cell {
    const FLAGS: [(Flags, u16); 6] = [
        (Flags::BOLD, Style::BOLD),
        (Flags::DIM, Style::DIM),
        (Flags::ITALIC, Style::ITALIC),
        (Flags::INVERSE, Style::INVERSE),
        (Flags::HIDDEN, Style::HIDDEN),
        (Flags::STRIKEOUT, Style::STRIKE),
    ];
    const UNDERLINES: [(Flags, Underline); 5] = [
        (Flags::UNDERLINE, Underline::Single),
        (Flags::DOUBLE_UNDERLINE, Underline::Double),
        (Flags::UNDERCURL, Underline::Curly),
        (Flags::DOTTED_UNDERLINE, Underline::Dotted),
        (Flags::DASHED_UNDERLINE, Underline::Dashed),
    ];
    if cell.flags.contains(Flags::WIDE_CHAR_SPACER) {
        return Cell::default();
    }
    let base = if cell.c == '\t' { ' ' } else { cell.c };
    let style = Style {
        foreground: color(cell.fg),
        background: color(cell.bg),
        flags: FLAGS.iter().filter(|pair| cell.flags.contains(pair.0)).map(|pair| pair.1).sum(),
        underline: UNDERLINES
            .iter()
            .find(|pair| cell.flags.contains(pair.0))
            .map_or(Underline::None, |pair| pair.1),
        underline_color: cell.underline_color().map_or(Color::Default, color),
        link: cell.hyperlink().map(|link| link.uri().into()),
    };
    ([base].iter().chain(cell.zerowidth().unwrap_or_default()).collect(), style)
}

fn color(color: ansi::Color) -> Color {
    match color {
        ansi::Color::Named(name) => u8::try_from(name as usize).map_or(Color::Default, Color::Indexed),
        ansi::Color::Indexed(index) => Color::Indexed(index),
        ansi::Color::Spec(rgb) => Color::Rgb(rgb.r, rgb.g, rgb.b),
    }
}

/// Both emulators, given the same output.
pub struct Pair {
    pub term: Term<VoidListener>,
    parser: Processor,
    pub screen: Screen,
    pub out: Effects,
}

impl Pair {
    pub fn new(size: Size) -> Self {
        let term =
            Term::new(Config::default(), &TermSize::new(size.cols.into(), size.rows.into()), VoidListener);
        let screen = Screen::new(size, pterm_proto::Line(1));
        Self { term, parser: Processor::new(), screen, out: Effects::default() }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.parser.advance(&mut self.term, bytes);
        self.parser.stop_sync(&mut self.term);
        self.screen.feed(bytes, &mut self.out);
    }

    pub fn resize(&mut self, size: Size) {
        self.term.resize(TermSize::new(size.cols.into(), size.rows.into()));
        self.screen.resize(size, &mut self.out);
    }

    pub fn expected(&self) -> Picture {
        Picture::of_term(&self.term, 0..self.term.screen_lines() as i32)
    }

    pub fn difference(&mut self) -> Option<String> {
        Picture::of_screen(&mut self.screen).difference(&self.expected())
    }
}
