//! The vt100 crate, driven by the few sequences that it gets exactly right.
//!
//! Sequences wait in a queue until cells are read, so a screen that nobody sees may never get a
//! grid. vt100 knows few attributes, so a cell's colour holds an index into a table of whole styles.

use std::collections::HashMap;
use std::mem::take;
use std::num::NonZeroU16;
use std::ops::Range;

use pterm_proto::Size;
use pterm_proto::view::{Row, Span, Style};
use unicode_width::UnicodeWidthChar;

use super::printed::trim_end;

const MAX_QUEUE: usize = 32 << 10;
/// Every span carries its own copy of its link, so a row shows only this much of them.
const MAX_ROW_LINKS: usize = 16 << 10;

/// Characters that vt100 mishandles, each with a stand-in of the same width. It widens the cell
/// before U+FE0F, and panics if that is the last; it drops U+FFFD.
const STAND_INS: [(char, char); 2] = [('\u{fe0f}', '\u{e01ef}'), ('\u{fffd}', '\u{fdd0}')];

pub struct Cells {
    size: Size,
    model: Option<Box<vt100::Parser>>,
    queue: Vec<u8>,
    /// vt100's cursor, colour and bottom margin after the queue, where known.
    cursor: Option<(u16, u16)>,
    style_index: Option<usize>,
    bottom: Option<u16>,
    /// The first is the default style.
    styles: Vec<Style>,
    style_indices: HashMap<Style, usize>,
    style_bytes: usize,
}

impl Cells {
    pub fn new(size: Size) -> Self {
        let (queue, styles, style_indices) = (Vec::new(), vec![Style::default()], HashMap::new());
        Self {
            size,
            model: None,
            queue,
            cursor: None,
            style_index: None,
            bottom: None,
            styles,
            style_indices,
            style_bytes: 0,
        }
    }

    /// The size of the style table, which only grows.
    pub fn style_bytes(&self) -> usize {
        self.style_bytes
    }

    /// Prints text that is `width` wide and fits in the row.
    pub fn write(&mut self, row: u16, col: u16, text: &str, width: u16, style: &Style) {
        self.go_to(row, col);
        self.use_style(style);
        self.send_text(text);
        self.cursor = Some((row, col + width));
    }

    /// Adds a character of no width to the cell before `col`.
    pub fn combine(&mut self, row: u16, col: u16, mark: &str) {
        if col == self.size.cols && self.cursor != Some((row, col)) {
            // Only printing takes vt100's cursor past the last column.
            let is_wide = self.screen().cell(row, col - 1).is_some_and(vt100::Cell::is_wide_continuation);
            let width = 1 + u16::from(is_wide);
            let last = self.read(row, col - width..col).0.pop();
            let last = last.unwrap_or(Span { text: " ".into(), style: Style::default() });
            self.write(row, col - width, &last.text, width, &last.style);
        }
        self.go_to(row, col);
        self.send_text(mark);
    }

    pub fn erase(&mut self, row: u16, cols: Range<u16>, blank: &Style) {
        self.go_to(row, cols.start);
        self.use_style(blank);
        if cols == (0..self.size.cols) { self.send(&[2], b'K') } else { self.send(&[cols.len()], b'X') }
    }

    pub fn erase_all(&mut self, blank: &Style) {
        // Nothing in the queue would outlast this.
        self.queue.clear();
        (self.cursor, self.style_index, self.bottom) = (None, None, None);
        if self.model.is_some() || *blank != Style::default() {
            self.use_style(blank);
            self.send(&[2], b'J');
        }
    }

    pub fn insert(&mut self, row: u16, col: u16, count: u16) {
        self.go_to(row, col);
        self.send(&[count.into()], b'@');
    }

    pub fn delete(&mut self, row: u16, col: u16, count: u16) {
        self.go_to(row, col);
        self.send(&[count.into()], b'P');
    }

    /// Moves the contents of two or more rows up, or down. The rows that come in are plain.
    pub fn scroll(&mut self, rows: Range<u16>, count: u16, up: bool) {
        if self.bottom.replace(rows.end) != Some(rows.end) {
            self.send(&[1, rows.end.into()], b'r');
            self.cursor = None;
        }
        if rows.start == 0 {
            self.send(&[count.into()], if up { b'S' } else { b'T' });
        } else {
            self.go_to(rows.start, 0);
            self.send(&[count.into()], if up { b'M' } else { b'L' });
        }
    }

    pub fn read(&mut self, row: u16, cols: Range<u16>) -> Row {
        self.screen();
        let mut read = Row::default();
        let Some(screen) = self.model.as_deref().map(vt100::Parser::screen) else { return read };
        let (mut style_index, mut link_bytes) = (None, 0);
        for (col, cell) in cols.clone().filter_map(|col| Some((col, screen.cell(row, col)?))) {
            if cell.is_wide_continuation() && col > cols.start {
                continue;
            }
            if style_index.replace(cell.fgcolor()) != Some(cell.fgcolor()) {
                let mut style = self.styles.get(index(cell.fgcolor())).cloned().unwrap_or_default();
                link_bytes += style.link.as_deref().map_or(0, str::len);
                style.link.take_if(|_| link_bytes > MAX_ROW_LINKS);
                read.0.push(Span { text: String::new(), style });
            }
            let Some(Span { text, .. }) = read.0.last_mut() else { continue };
            if cell.has_contents() {
                let original = |c| STAND_INS.iter().find(|pair| pair.1 == c).map_or(c, |pair| pair.0);
                text.extend(cell.contents().chars().map(original));
            } else {
                text.push(' ');
            }
        }
        trim_end(&mut read, |style| *style == Style::default());
        read
    }

    fn screen(&mut self) -> &vt100::Screen {
        let model = self.model.get_or_insert_with(|| {
            let nonzero = |count| NonZeroU16::new(count).unwrap_or(NonZeroU16::MIN);
            Box::new(vt100::Parser::new(nonzero(self.size.rows), nonzero(self.size.cols), 0))
        });
        // Taken out, so that a sequence that makes vt100 panic is not tried again.
        let mut queue = take(&mut self.queue);
        model.process(&queue);
        queue.clear();
        self.queue = queue;
        model.screen()
    }

    fn go_to(&mut self, row: u16, col: u16) {
        match self.cursor.replace((row, col)) {
            Some(cursor) if cursor == (row, col) => {}
            Some((same, _)) if same == row && col == 0 => self.queue.push(b'\r'),
            _ => self.send(&[usize::from(row) + 1, usize::from(col) + 1], b'H'),
        }
    }

    fn use_style(&mut self, style: &Style) {
        if self.style_index.is_some_and(|style_index| self.styles[style_index] == *style) {
            return;
        }
        let style_index = self.intern(style);
        self.style_index = Some(style_index);
        match style_index {
            0 => self.send(&[], b'm'),
            1..256 => self.send(&[38, 5, style_index], b'm'),
            _ => self.send(&[38, 2, style_index >> 16, style_index >> 8 & 255, style_index & 255], b'm'),
        }
    }

    fn intern(&mut self, style: &Style) -> usize {
        if *style == Style::default() {
            return 0;
        }
        if let Some(style_index) = self.style_indices.get(style) {
            return *style_index;
        }
        self.style_bytes += size_of::<Style>() + style.link.as_deref().map_or(0, str::len);
        self.style_indices.insert(style.clone(), self.styles.len());
        self.styles.push(style.clone());
        self.styles.len() - 1
    }

    fn send_text(&mut self, text: &str) {
        if text.is_ascii() {
            self.queue.extend_from_slice(text.as_bytes());
        } else {
            for c in text.chars() {
                let c = if c.width() > Some(2) { char::REPLACEMENT_CHARACTER } else { c };
                let c = STAND_INS.iter().find(|pair| pair.0 == c).map_or(c, |pair| pair.1);
                self.queue.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
            }
        }
        self.bound_queue();
    }

    /// Queues a control sequence. No parameter has more than four digits.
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
        // Room for a screenful, so that one that is erased at once costs vt100 nothing.
        if self.queue.len() > MAX_QUEUE + usize::from(self.size.rows) * usize::from(self.size.cols) {
            self.screen();
        }
    }
}

fn index(color: vt100::Color) -> usize {
    match color {
        vt100::Color::Default => 0,
        vt100::Color::Idx(index) => index.into(),
        vt100::Color::Rgb(high, middle, low) => u32::from_be_bytes([0, high, middle, low]) as usize,
    }
}
