//! A part of a file in memory.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

/// Bytes lie at the same place in a cache line as they do in the file. Some processors copy six times slower
/// where the two are a little apart.
const CACHE_LINE: usize = 64;

#[derive(Default)]
pub struct ReadBuffer {
    /// It never shrinks.
    room: Vec<u8>,
    filled: Range<usize>,
}

impl ReadBuffer {
    pub fn bytes(&self) -> &[u8] {
        &self.room[self.filled.clone()]
    }

    pub fn clear(&mut self) {
        self.filled = 0..0;
    }

    /// Reads on until it has `wanted` bytes from the offset `start`, or the file has no more. Returns how many
    /// it read.
    pub fn fill(&mut self, file: &File, start: u64, wanted: usize) -> usize {
        let place = |room: &[u8]| (start as usize).wrapping_sub(room.as_ptr().addr()) % CACHE_LINE;
        let had = self.filled.len();
        if self.room.len() < CACHE_LINE + wanted {
            // Twice the size spares a search the growing.
            let mut larger = vec![0; CACHE_LINE + 2 * wanted];
            let at = place(&larger);
            larger[at..][..had].copy_from_slice(self.bytes());
            self.room = larger;
        }
        let at = place(&self.room);
        self.filled = at..at + had;
        while self.filled.len() < wanted
            && let Ok(read @ 1..) =
                file.read_at(&mut self.room[self.filled.end..at + wanted], start + self.filled.len() as u64)
        {
            self.filled.end += read;
        }
        self.filled.len() - had
    }
}
