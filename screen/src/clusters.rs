//! Printing in mode 2027, where a grapheme cluster is one cell however many code points it has.
//!
//! A cluster may come in any number of reads, so its first character prints at once, and each one
//! that extends it prints the whole cell again.

use std::mem::take;

use pterm_proto::view::{char_width, text_width};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::strip::MAX_CELL_BYTES;
use super::terminal::Terminal;

impl Terminal {
    pub fn print_clusters(&mut self, mut text: &str) {
        while let Some(next) = text.chars().next() {
            // No ASCII character extends a cluster, so a run of them prints at once.
            let ascii = text.bytes().take_while(u8::is_ascii).count();
            let (piece, rest) = text.split_at(ascii.max(next.len_utf8()));
            let mut cluster = take(&mut self.settings.open_cluster);
            let before = cluster.len();
            if ascii == 0 && (1..MAX_CELL_BYTES).contains(&before) {
                cluster.push(next);
            }
            if cluster.len() > before && cluster.graphemes(true).nth(1).is_none() {
                if !self.extend_cluster(&cluster, before) {
                    cluster.clear();
                }
            } else {
                cluster.clear();
                if ascii > 0 || char_width(next) > 0 && self.make_room(char_width(next)) {
                    cluster.push_str(&piece[ascii.saturating_sub(1)..]);
                }
                self.print_as_is(piece);
            }
            (self.settings.open_cluster, text) = (cluster, rest);
        }
    }

    /// Shows `cluster` in place of its first `printed` bytes. Returns whether it fitted.
    fn extend_cluster(&mut self, cluster: &str, printed: usize) -> bool {
        let (old, added) = cluster.split_at(printed);
        let (old_width, width) = (cluster_width(old), cluster_width(cluster));
        let (row, end) = (self.buffer.cursor.row, self.buffer.cursor.end_col());
        let Some(col) = end.checked_sub(old_width) else { return false };
        if text_width(added) == 0 && width == old_width && text_width(old) == old_width && is_simple(old) {
            self.print_as_is(added);
            return true;
        }
        if col + width > self.right_edge() && self.settings.no_autowrap {
            return false;
        }
        self.buffer.grid.unprint(row, col..end, old);
        if self.settings.insert_mode {
            self.buffer.grid.shift(row, col..self.right_edge(), old_width, true, &self.blank());
        } else if col + width > self.right_edge() {
            self.buffer.grid.erase_cells(row, col..end, &self.blank());
        }
        (self.buffer.cursor.col, self.buffer.cursor.wrap_pending) = (col, false);
        let fits = self.make_room(width);
        if fits {
            self.put(cluster, width, Some(&self.buffer.cursor.pen.for_cluster(width)));
        }
        fits
    }
}

/// Whether `cluster` is one character and its marks, which needs no span of its own.
fn is_simple(cluster: &str) -> bool {
    cluster.chars().skip(1).all(|c| char_width(c) == 0)
}

/// As Neovim counts it: the width of the first character, or 2 where what follows makes that an
/// emoji, as U+FE0F, a skin tone and the second half of a flag do.
fn cluster_width(cluster: &str) -> u16 {
    let mut chars = cluster.chars();
    match (chars.next(), chars.next()) {
        (Some(first), Some('\u{fe0f}')) if cluster[..first.len_utf8() + 3].width() == 2 => 2,
        (Some('\u{1f1e6}'..='\u{1f1ff}'), Some('\u{1f1e6}'..='\u{1f1ff}')) => 2,
        (Some('\u{2600}'..), Some('\u{1f3fb}'..='\u{1f3ff}')) => 2,
        (first, _) => first.map_or(0, char_width),
    }
}
