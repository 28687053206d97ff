//! Lines in their stored form: UTF-8 ended by LF, with no controls but tabs, SGR and OSC 8.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memmem, memrchr};

const ESC: u8 = 0x1b;
/// How many bytes lose their styles in one go, before the search for the next sequence takes over again.
const BATCH: usize = 1024;

/// Stored lines without their escape sequences.
pub fn plain(stored: &[u8]) -> Cow<'_, [u8]> {
    if !is_styled(stored) {
        return stored.into();
    }
    let (mut text, mut rest) = (Vec::with_capacity(stored.len()), stored);
    let has_links = memmem::find(stored, b"\x1b]").is_some();
    while let Some(at) = memchr(ESC, rest) {
        text.extend_from_slice(&rest[..at]);
        rest = &rest[at..];
        let length = if has_links { 0 } else { strip_styles(rest, &mut text) };
        rest = &rest[if length > 0 { length } else { sequence_length(rest).unwrap_or(1) }..];
    }
    text.extend_from_slice(rest);
    text.into()
}

/// Appends the text of the first [`BATCH`] bytes, which hold no link. Returns how many it took, which stops
/// short of a sequence that goes on after them, and is 0 near the end of `stored`.
///
/// Where each word has a colour, a branch for each sequence is mispredicted. So this finds the sequences in
/// 64 bytes at once, with a bit for each byte.
fn strip_styles(stored: &[u8], text: &mut Vec<u8>) -> usize {
    let Some(stored) = stored.first_chunk::<{ BATCH + 64 }>() else { return 0 };
    let (mut kept, mut count, mut in_sequence) = ([0; BATCH + 64], 0, false);
    for (index, chunk) in stored[..BATCH].as_chunks().0.iter().enumerate() {
        // The carry from each ESC runs up to the next `m`, and so flips the bits of one sequence.
        let not_m = !positions(chunk, b'm');
        let sum;
        (sum, in_sequence) = not_m.carrying_add(positions(chunk, ESC), in_sequence);
        let is_text = !(sum ^ not_m);
        let (mut firsts, mut lasts) = (is_text & !(is_text << 1), is_text & !(is_text >> 1));
        while firsts != 0 {
            let (first, last) = (firsts.trailing_zeros() as usize, lasts.trailing_zeros() as usize);
            // A copy of a fixed length needs no branch. The next one overwrites what was too much.
            kept[count..][..64].copy_from_slice(&stored[index * 64 + first..][..64]);
            count += last + 1 - first;
            (firsts, lasts) = (firsts & (firsts - 1), lasts & (lasts - 1));
        }
    }
    text.extend_from_slice(&kept[..count]);
    if in_sequence { memrchr(ESC, &stored[..BATCH]).unwrap_or(0) } else { BATCH }
}

/// A bit for each byte of `chunk`, set where that is `byte`.
fn positions(chunk: &[u8; 64], byte: u8) -> u64 {
    const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
    /// Multiplying by this moves the top bit of each byte into the highest byte.
    const GATHER: u64 = 0x0002_0408_1020_4081;
    chunk.as_chunks().0.iter().fold(0, |bits, word| {
        let difference = u64::from_le_bytes(*word) ^ u64::from_le_bytes([byte; 8]);
        let is_equal = !(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
        bits >> 8 | is_equal.wrapping_mul(GATHER) & 0xff << 56
    })
}

/// One line, with its styles spelled as pterm spells them.
///
/// A line that nobody looked at is stored with its program's own sequences, and that must not show.
pub fn restyled(line: &[u8]) -> Cow<'_, [u8]> {
    if !is_styled(line) {
        return line.into();
    }
    let mut text = String::new();
    pterm_screen::parse_line(line).write_styled(&mut text);
    text.push('\n');
    text.into_bytes().into()
}

/// A checksum of a line's text, whatever its styles and trailing blanks.
pub fn fingerprint(line: &[u8]) -> u32 {
    crc32fast::hash(plain(line).trim_ascii_end())
}

pub fn is_styled(stored: &[u8]) -> bool {
    memchr(ESC, stored).is_some()
}

/// The length of the style or link sequence that `bytes` start with.
fn sequence_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [ESC, b'[', rest @ ..] => {
            let end = rest.iter().position(|byte| !matches!(byte, b'0'..=b';'))?;
            (rest[end] == b'm').then_some(end + 3)
        }
        [ESC, b']', b'8', b';', rest @ ..] => {
            let end = rest.iter().position(u8::is_ascii_control)?;
            rest[end..].starts_with(b"\x1b\\").then_some(end + 6)
        }
        _ => None,
    }
}

/// Whether `line`, with its LF, has the stored form.
pub fn is_well_formed(line: &[u8]) -> bool {
    let Some(Ok(line)) = line.strip_suffix(b"\n").map(str::from_utf8) else { return false };
    let mut sequence_end = 0;
    line.char_indices().all(|(at, c)| match c {
        '\x1b' if at < sequence_end => true,
        '\x1b' => sequence_length(&line.as_bytes()[at..]).map(|length| sequence_end = at + length).is_some(),
        _ => c == '\t' || !c.is_control(),
    })
}

pub fn count(lines: &[u8]) -> u64 {
    memchr_iter(b'\n', lines).count() as u64
}

/// Each line with its LF.
pub fn split(mut lines: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || lines.split_off(..=memchr(b'\n', lines)?))
}

/// How many bytes the first `wanted` lines take.
pub fn length_of(lines: &[u8], mut wanted: u64) -> usize {
    // Counting line ends is many times faster than visiting them.
    const STRIDE: usize = 1024;
    let mut at = 0;
    while wanted > 16
        && let Some(stride) = lines.get(at..at + STRIDE)
        && let passed = count(stride)
        && passed < wanted
    {
        wanted -= passed;
        at += STRIDE;
    }
    let Some(last) = wanted.checked_sub(1) else { return 0 };
    memchr_iter(b'\n', &lines[at..]).nth(last as usize).map_or(lines.len(), |end| at + end + 1)
}

/// How many bytes reach to the end of the line that byte `at` is in.
pub fn through(lines: &[u8], at: usize) -> usize {
    lines.get(at..).and_then(|rest| memchr(b'\n', rest)).map_or(lines.len(), |end| at + end + 1)
}
