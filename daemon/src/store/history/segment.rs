//! Finds a line in one segment file, by probing it a window at a time.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use pterm_proto::Line;

use super::block::{Header, MARK, MAX_HEADER, Readable};
use super::read_buffer::ReadBuffer;

/// How much of a file one read looks for headers in.
const WINDOW: u64 = 128 << 10;

/// A file of blocks, named for its first line.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub first: Line,
    pub length: u64,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub header: Header,
    /// Where its header is in the file.
    pub offset: u64,
    /// Where its body is in the window.
    body: Range<usize>,
}

/// An open segment, and the blocks last read from it.
pub struct SegmentWindow {
    pub segment: Segment,
    file: Option<File>,
    buffer: ReadBuffer,
    /// Every block whose header starts in `span`.
    blocks: Vec<Block>,
    span: Range<u64>,
    checked: Option<(u64, Readable)>,
    /// How many bytes have been read in all.
    pub work: usize,
}

impl SegmentWindow {
    /// A file that cannot be opened reads as one without blocks.
    pub fn open(path: &Path, segment: Segment) -> Self {
        let file = File::open(path).ok();
        Self {
            segment,
            file,
            buffer: ReadBuffer::default(),
            blocks: Vec::new(),
            span: 0..0,
            checked: None,
            work: 0,
        }
    }

    /// Goes on with the buffer and the count of work of a window that is no longer needed.
    pub fn following(self, last: Self) -> Self {
        Self { buffer: last.buffer, work: last.work, ..self }
    }

    pub fn body(&self, block: &Block) -> &[u8] {
        &self.buffer.bytes()[block.body.clone()]
    }

    /// Checks a block once, however often in a row it is asked for.
    pub fn readable(&mut self, block: &Block) -> Readable {
        match &self.checked {
            Some((offset, readable)) if *offset == block.offset => readable.clone(),
            _ => self.checked.insert((block.offset, block.header.readable(self.body(block)))).1.clone(),
        }
    }

    pub fn last_block(&mut self) -> Option<Block> {
        let mut end = self.segment.length;
        while end > 0 && self.file.is_some() {
            let start = end.saturating_sub(WINDOW);
            self.load(start..end);
            if let Some(block) = self.blocks.last() {
                return Some(block.clone());
            }
            end = start;
        }
        None
    }

    /// The block that holds `line`, or else the lines around it that no block holds.
    /// The segment's lines end before `next`.
    pub fn find(&mut self, line: Line, next: Line) -> Result<Block, Range<Line>> {
        // The block's header, if there is one, starts in `offsets`.
        let (mut offsets, mut lines) = (0..self.segment.length, self.segment.first..next);
        let mut probes = 0;
        loop {
            if let (Some(first), Some(last)) = (self.blocks.first(), self.blocks.last()) {
                let after = self.blocks.partition_point(|block| block.header.next() <= line);
                if line < first.header.first {
                    (offsets.end, lines.end) = (self.span.start, first.header.first);
                } else if let Some(block) = self.blocks.get(after) {
                    let gap_start = self.blocks[after.saturating_sub(1)].header.next();
                    let holds = (block.header.first..block.header.next()).contains(&line);
                    return if holds { Ok(block.clone()) } else { Err(gap_start..block.header.first) };
                } else {
                    (offsets.start, lines.start) = (self.span.end, last.header.next());
                }
            }
            if offsets.is_empty() || self.file.is_none() {
                return Err(lines);
            }
            // Lines are mostly of a length, so a guess in proportion is mostly right, and it reads
            // on from either edge of the last window. Halving in between bounds the worst case.
            probes += 1;
            let share = match probes > 2 && probes % 2 == 1 {
                true => 0.5,
                false => (line - lines.start) as f64 / (lines.end - lines.start).max(1) as f64,
            };
            let guess = offsets.start + ((offsets.end - offsets.start) as f64 * share.min(1.0)) as u64;
            let latest = offsets.end.saturating_sub(WINDOW);
            let start = guess.saturating_sub(WINDOW * 3 / 4).min(latest).max(offsets.start);
            if !self.load_from(start..offsets.end) {
                offsets.end = start;
            }
        }
    }

    /// Loads the first window in `offsets` that has a header.
    fn load_from(&mut self, offsets: Range<u64>) -> bool {
        let found = offsets.clone().step_by(WINDOW as usize).any(|start| {
            self.load(start..offsets.end.min(start + WINDOW));
            !self.blocks.is_empty()
        });
        self.span.start = offsets.start;
        found
    }

    fn load(&mut self, span: Range<u64>) {
        let width = (span.end - span.start) as usize;
        self.blocks.clear();
        self.checked = None;
        self.buffer.clear();
        self.fill(span.start, width + MAX_HEADER);
        let mut found = self.header_in(0..width);
        while let Some((at, header, body)) = found {
            let claimed = body + header.length;
            self.fill(span.start, claimed + MAX_HEADER);
            // Only a torn block needs searching: it ends where the next one was appended.
            let successor = self.header_in(claimed..claimed + 1).filter(|next| next.1.first == header.next());
            let following = successor.or_else(|| self.header_in(body..claimed.max(width)));
            let end = claimed.min(following.map_or(self.buffer.bytes().len(), |(at, ..)| at));
            self.blocks.push(Block { header, offset: span.start + at as u64, body: body..end });
            found = following.filter(|(at, ..)| *at < width);
        }
        let end = self.blocks.last().map_or(width, |block| block.body.end.max(width));
        self.span = span.start..span.start + end as u64;
    }

    /// The first header that starts in `range`: where it starts, what it says and where it ends.
    fn header_in(&self, range: Range<usize>) -> Option<(usize, Header, usize)> {
        let bytes = self.buffer.bytes();
        memchr::memchr_iter(MARK, bytes.get(range.start..range.end.min(bytes.len()))?).find_map(|at| {
            let at = range.start + at;
            Header::decode(&bytes[at..]).map(|(header, length)| (at, header, at + length))
        })
    }

    /// Reads on until the window, which begins at `start`, has `wanted` bytes or the file no more.
    fn fill(&mut self, start: u64, wanted: usize) {
        let wanted = wanted.min(self.segment.length.saturating_sub(start) as usize);
        if let Some(file) = &self.file {
            self.work += self.buffer.fill(file, start, wanted);
        }
    }
}
