//! Output that is in the journal and waits for its turn on the screen.
//!
//! One escape sequence can touch every cell, so a single read can be seconds of work on a large screen.
//! A read is therefore emulated in slices, and what is left when the time is up waits here.

use pterm_proto::Size;

use super::Stream;

/// About how many cells the escape sequences of a slice may touch.
const CELLS_FOR_ESCAPES: usize = 1 << 20;
/// The same for its other bytes, of which a line feed costs the most.
const CELLS_FOR_BYTES: usize = 32 << 20;
/// Escape sequences are counted in blocks of this many bytes.
const BLOCK: usize = 128;

/// At most the rest of one read.
pub struct Backlog {
    pub stream: Stream,
    pub bytes: Vec<u8>,
}

/// How many of `bytes` a screen of `size` can take in one step, whatever they do.
pub fn slice_length(bytes: &[u8], size: Size) -> usize {
    let cells = (usize::from(size.cols) * usize::from(size.rows)).max(4096);
    let bytes = &bytes[..bytes.len().min(CELLS_FOR_BYTES / cells)];
    let mut allowed = CELLS_FOR_ESCAPES / cells;
    // Counting is many times quicker than finding each.
    for (index, block) in bytes.chunks(BLOCK).enumerate() {
        let escapes = || memchr::memchr_iter(0x1b, block);
        match allowed.checked_sub(escapes().count()) {
            Some(left) => allowed = left,
            None => return index * BLOCK + escapes().nth(allowed).unwrap_or(block.len()),
        }
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_screen_takes_few_sequences_at_a_time_and_an_ordinary_one_a_whole_read() {
        assert_eq!(slice_length(&b"\x1b[2J".repeat(1024), Size::MAX), 8);
        assert_eq!(slice_length(&b"\x1b[2J!".repeat(1024), Size { cols: 64, rows: 64 }), 256 * 5);
        assert_eq!(slice_length(&[b'\n'; 4096], Size::MAX), 67);
        assert_eq!(slice_length(&[b'x'; 4096], Size::default()), 4096);
    }
}
