//! A segment is a run of blocks: a header line, then whole lines.
//!
//! The headers are the sparse index. Each starts with a byte that no stored line holds, so a reader
//! can drop in at any offset, also after damage, and learn which line it has reached.

use std::ops::Range;

use pterm_proto::Line;

use super::text;

pub const MARK: u8 = 0x1e;
/// No header is longer.
pub const MAX_HEADER: usize = 80;
/// No body is longer, whatever a header claims.
const MAX_BODY: usize = 256 << 20;

/// The lines at a body's start and at its end that can be trusted: their numbers and their bytes.
pub type Readable = [(Range<Line>, Range<usize>); 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header {
    pub first: Line,
    pub count: u64,
    pub length: usize,
    checksum: u32,
}

impl Header {
    pub fn of(first: Line, count: u64, body: &[u8]) -> Self {
        Self { first, count, length: body.len(), checksum: crc32fast::hash(body) }
    }

    pub fn next(&self) -> Line {
        self.first + self.count
    }

    pub fn encode(&self) -> String {
        let fields = format!("{} {} {} {:08x}", self.first, self.count, self.length, self.checksum);
        format!("{}{fields} {:08x}\n", char::from(MARK), crc32fast::hash(fields.as_bytes()))
    }

    /// The header that `bytes` start with, and its own length.
    pub fn decode(bytes: &[u8]) -> Option<(Self, usize)> {
        let end = memchr::memchr(b'\n', &bytes[..bytes.len().min(MAX_HEADER)])?;
        let (fields, sum) = str::from_utf8(bytes[..end].strip_prefix(&[MARK])?).ok()?.rsplit_once(' ')?;
        if u32::from_str_radix(sum, 16) != Ok(crc32fast::hash(fields.as_bytes())) {
            return None;
        }
        let mut fields = fields.split(' ');
        let header = Self {
            first: Line(fields.next()?.parse().ok()?),
            count: fields.next()?.parse().ok()?,
            length: fields.next()?.parse().ok()?,
            checksum: u32::from_str_radix(fields.next()?, 16).ok()?,
        };
        let sane = header.length <= MAX_BODY && header.count <= header.length as u64;
        (sane && header.first.0 < u64::MAX / 2).then_some((header, end + 1))
    }

    pub fn readable(&self, body: &[u8]) -> Readable {
        let (first, next) = (self.first, self.next());
        if body.len() == self.length && crc32fast::hash(body) == self.checksum {
            return [(first..next, 0..body.len()), (next..next, 0..0)];
        }
        let lines: Vec<_> = body.split_inclusive(|byte| *byte == b'\n').collect();
        let is_whole = body.len() == self.length;
        let is_bad = |line: &&[u8]| !text::is_well_formed(line);
        let is_unfinished =
            |line: &[u8]| !line.ends_with(b"\n") && (!is_whole || !is_bad(&&[line, b"\n"].concat()[..]));
        // Garbage can begin or end in a way that looks like text, so the line beside it goes too.
        let (before, after) = match (lines.iter().position(is_bad), lines.iter().rev().position(is_bad)) {
            // A body that ends in mid-line is torn, or else text was put in and nothing says where.
            (Some(bad), _) if is_unfinished(lines[bad]) => (if is_whole { 0 } else { bad }, 0),
            (Some(bad), Some(good)) => {
                (bad.saturating_sub(1), if is_whole { good.saturating_sub(1) } else { 0 })
            }
            // Text was changed into other text, and nothing says where.
            _ if is_whole => (0, 0),
            _ => (lines.len(), 0),
        };
        let before = before.min(self.count as usize);
        let after = after.min(self.count as usize - before);
        let bytes = |lines: &[&[u8]]| lines.iter().map(|line| line.len()).sum::<usize>();
        [
            (first..first + before as u64, 0..bytes(&lines[..before])),
            (next - after as u64..next, body.len() - bytes(&lines[lines.len() - after..])..body.len()),
        ]
    }
}
