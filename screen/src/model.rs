//! A stretch of one row in the vt100 crate, driven by the few sequences that it gets exactly right.
//!
//! Sequences wait in a queue until cells are read, so a row that nobody sees may never get a grid.
//! vt100 knows few attributes and holds few bytes in a cell, so a cell's colour is an index into a
//! table of whole styles. What is more than one ordinary character lives in that table too, and
//! the cell holds a stand-in of the same width.

use std::mem::take;
use std::num::NonZeroU16;
use std::ops::Range;

use pterm_proto::view::{Row, Style, cells};
use unicode_width::UnicodeWidthChar;

use super::printed::append;

/// The stand-ins for one column and for two.
const STAND_INS: [&str; 2] = ["x", "漢"];
/// How many of the table's latest entries are searched for a style before it is added again.
const RECENT_ENTRIES: usize = 8;
const MAX_TABLE_TEXT: usize = 256 << 10;

#[derive(Default)]
struct CellContent {
    style: Style,
    /// What a stand-in with this entry stands for.
    text: Option<Box<str>>,
}

pub struct RowModel {
    width: u16,
    parser: Option<Box<vt100::Parser>>,
    queue: Vec<u8>,
    /// vt100's column and table index after the queue.
    col: u16,
    entry: usize,
    /// The first entry is the default style.
    table: Vec<CellContent>,
    /// The bytes of links and text in the table.
    table_text: usize,
}

impl RowModel {
    pub fn new(width: u16) -> Self {
        // There is room for a typical row, which would otherwise grow both several times.
        let (mut table, queue) = (Vec::with_capacity(RECENT_ENTRIES), Vec::with_capacity(256));
        table.push(CellContent::default());
        Self { width, parser: None, queue, col: 0, entry: 0, table, table_text: 0 }
    }

    #[cfg(test)]
    pub fn table_bytes(&self) -> usize {
        size_of_val(&self.table[..]) + self.table_text
    }

    /// Whether the table, which only grows, is mostly entries that no cell uses.
    pub fn is_bloated(&self) -> bool {
        self.table.len() > 4 * usize::from(self.width) + 64 || self.table_text > MAX_TABLE_TEXT
    }

    /// Prints whole cells that fit. Returns the column after them.
    pub fn write(&mut self, col: u16, text: &str, style: &Style) -> u16 {
        self.go_to(col);
        if text.is_ascii() && style.cluster_width().is_none() {
            self.select(style, None);
            self.queue.extend_from_slice(text.as_bytes());
            self.col += text.len() as u16;
        } else {
            for (cell, width) in cells(text, style).filter(|(_, width)| *width > 0) {
                let is_ordinary = is_ordinary(cell, width);
                self.select(style, (!is_ordinary).then_some(cell));
                let shown = if is_ordinary { cell } else { STAND_INS[usize::from(width) - 1] };
                self.queue.extend_from_slice(shown.as_bytes());
                self.col += width;
            }
        }
        self.bound_queue();
        self.col
    }

    pub fn erase(&mut self, cols: Range<u16>, blank: &Style) {
        self.go_to(cols.start);
        self.select(blank, None);
        self.send(&[cols.len()], b'X');
    }

    /// Deletes `count` cells at the column `lost`, and inserts as many at `free`.
    pub fn shift(&mut self, lost: u16, free: u16, count: u16) {
        self.go_to(lost);
        self.send(&[count.into()], b'P');
        self.go_to(free);
        self.send(&[count.into()], b'@');
    }

    /// Appends `cols` to `out`, with a blank for each half of a wide character that they cut.
    pub fn read(&mut self, cols: Range<u16>, out: &mut Row) {
        self.run_queue();
        let Some(screen) = self.parser.as_deref().map(vt100::Parser::screen) else { return };
        for (col, cell) in cols.clone().filter_map(|col| Some((col, screen.cell(0, col)?))) {
            let entry = self.table.get(index(cell.fgcolor())).unwrap_or(&self.table[0]);
            match &entry.text {
                _ if cell.is_wide_continuation() && col > cols.start => {}
                _ if cell.is_wide_continuation() || cell.is_wide() && col + 1 == cols.end => {
                    append(out, " ", &Style::default())
                }
                None => append(out, if cell.has_contents() { cell.contents() } else { " " }, &entry.style),
                Some(text) if STAND_INS.contains(&cell.contents()) => append(out, text, &entry.style),
                Some(_) => append(out, " ", &entry.style.for_text()),
            }
        }
    }

    /// The first column of the character that covers `col`.
    pub fn start_of_cell(&mut self, col: u16) -> u16 {
        self.run_queue();
        let cell = self.parser.as_ref().and_then(|parser| parser.screen().cell(0, col));
        col - u16::from(cell.is_some_and(vt100::Cell::is_wide_continuation))
    }

    fn run_queue(&mut self) {
        let parser = self.parser.get_or_insert_with(|| {
            let width = NonZeroU16::new(self.width).unwrap_or(NonZeroU16::MIN);
            Box::new(vt100::Parser::new(NonZeroU16::MIN, width, 0))
        });
        // Taken out, so that a sequence that makes vt100 panic is not tried again.
        let mut queue = take(&mut self.queue);
        parser.process(&queue);
        queue.clear();
        self.queue = queue;
    }

    fn go_to(&mut self, col: u16) {
        if std::mem::replace(&mut self.col, col) != col {
            self.send(&[usize::from(col) + 1], b'G');
        }
    }

    /// Makes the next cells refer to an entry with this style and text.
    fn select(&mut self, style: &Style, text: Option<&str>) {
        let is_same = |entry: &usize| {
            let entry = &self.table[*entry];
            // Most styles differ in their colour, which is quick to see.
            entry.style.foreground == style.foreground
                && entry.style == *style
                && entry.text.as_deref() == text
        };
        if is_same(&self.entry) {
            return;
        }
        let known = [0].into_iter().chain((1..self.table.len()).rev().take(RECENT_ENTRIES)).find(is_same);
        self.entry = known.unwrap_or(self.table.len());
        if known.is_none() {
            self.table_text += style.link.as_deref().map_or(0, str::len) + text.map_or(0, str::len);
            self.table.push(CellContent { style: style.clone(), text: text.map(Box::from) });
        }
        match self.entry {
            0 => self.send(&[], b'm'),
            // The short forms of the first 16 colours keep the queue short.
            entry @ 1..8 => self.send(&[30 + entry], b'm'),
            entry @ 8..16 => self.send(&[90 + entry - 8], b'm'),
            entry @ 16..256 => self.send(&[38, 5, entry], b'm'),
            entry => self.send(&[38, 2, entry >> 16, entry >> 8 & 255, entry & 255], b'm'),
        }
    }

    /// Queues a control sequence. No parameter has more than four digits.
    // Inlined, so that the digits of constant parameters are worked out at compile time.
    #[inline(always)]
    fn send(&mut self, params: &[usize], action: u8) {
        self.queue.extend_from_slice(b"\x1b[");
        for (index, &param) in params.iter().enumerate() {
            if index > 0 {
                self.queue.push(b';');
            }
            for unit in [1000, 100, 10] {
                if param >= unit {
                    self.queue.push(b'0' + (param / unit % 10) as u8);
                }
            }
            self.queue.push(b'0' + (param % 10) as u8);
        }
        self.queue.push(action);
        self.bound_queue();
    }

    fn bound_queue(&mut self) {
        // There is room for a few redraws, so that a row that is soon erased costs vt100 nothing.
        if self.queue.len() > 256 + 8 * usize::from(self.width) {
            self.run_queue();
        }
    }
}

/// Whether `cell` is one character that vt100 gives the same width. It drops U+FFFD.
fn is_ordinary(cell: &str, width: u16) -> bool {
    let mut chars = cell.chars();
    chars.next().is_some_and(|c| c != '\u{fffd}' && c.width() == Some(width.into())) && chars.next().is_none()
}

fn index(color: vt100::Color) -> usize {
    match color {
        vt100::Color::Default => 0,
        vt100::Color::Idx(index) => index.into(),
        vt100::Color::Rgb(high, middle, low) => u32::from_be_bytes([0, high, middle, low]) as usize,
    }
}
