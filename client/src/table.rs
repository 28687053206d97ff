//! Lists in columns. A terminal gets headings and lines that fit, and a pipe gets each row whole.

use std::io::stdout;

use pterm_proto::text::printable;
use pterm_proto::view::{shorten, text_width};

use crate::{display, print};

/// No column is narrowed to less than this.
const MIN_WIDTH: u16 = 11;
const GAP: u16 = 2;

pub struct TextTable<const N: usize> {
    pub headings: [&'static str; N],
    /// The column that takes a row's colour.
    pub colored: usize,
    /// The columns from this one on may be cut.
    pub free_text: usize,
}

impl<const N: usize> TextTable<N> {
    /// Each row is its cells and an SGR parameter. Controls in a cell are shown as text.
    /// A last column that is empty in every row is left out.
    pub fn render(&self, rows: impl Iterator<Item = ([String; N], Option<u8>)>) -> String {
        let terminal = rustix::termios::tcgetwinsize(stdout()).ok().filter(|_| print::is_terminal());
        let mut rows = Vec::from_iter(
            rows.map(|(cells, color)| (cells.map(|cell| printable(&cell).into_owned()), color)),
        );
        let columns = N - usize::from(rows.iter().all(|(cells, _)| cells[N - 1].is_empty()));
        rows.splice(..0, terminal.map(|_| (self.headings.map(String::from), None)));

        let widest =
            |column: usize| rows.iter().map(|(cells, _)| text_width(&cells[column])).max().unwrap_or(0);
        let mut widths: Vec<_> = (0..columns).map(widest).collect();
        if let Some(size) = terminal.filter(|size| size.ws_col > 0) {
            self.fit(&mut widths, size.ws_col);
        }
        let in_color = display::in_color();
        let mut text = String::new();
        for (cells, color) in &rows {
            let mut line = String::new();
            for (column, (cell, width)) in cells.iter().zip(&widths).enumerate() {
                let cell = shorten(cell, *width);
                let padding =
                    " ".repeat(usize::from(width.saturating_sub(text_width(&cell))) + usize::from(GAP));
                line += &match color.filter(|_| in_color && column == self.colored) {
                    Some(color) => format!("\x1b[{color}m{cell}\x1b[m{padding}"),
                    None => cell + &padding,
                };
            }
            text += line.trim_end();
            text.push('\n');
        }
        text
    }

    /// Narrows the widest of the free-text columns until all fit.
    fn fit(&self, widths: &mut [u16], max_width: u16) {
        widths[self.free_text..].iter_mut().for_each(|width| *width = max_width.max(MIN_WIDTH).min(*width));
        while widths.iter().map(|width| u32::from(*width) + u32::from(GAP)).sum::<u32>()
            > u32::from(max_width) + u32::from(GAP)
        {
            match widths[self.free_text..].iter_mut().max() {
                Some(width) if *width > MIN_WIDTH => *width -= 1,
                _ => return,
            }
        }
    }
}
