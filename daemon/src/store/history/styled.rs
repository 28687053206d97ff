//! Ruling out a match in styled lines without taking their styles off, which costs far more than a search.

use std::fmt::Write;
use std::sync::{Mutex, PoisonError};

use regex::bytes::Regex;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::literal::{ExtractKind, Extractor};

use super::text;

/// Any number of the sequences that a stored line can hold: styles and links.
const SEQUENCES: &str = r"(?:\x1b(?:\[[0-;]*m|\][^\x1b]*\x1b\\))*";
/// Fewer bytes than this occur in nearly every block, and more than that rule out hardly any more.
const LENGTHS: std::ops::RangeInclusive<usize> = 3..=12;

/// Matches stored lines wherever a pattern matches their plain text, and seldom otherwise.
#[derive(Clone)]
pub struct Prefilter {
    /// The text with which each match must start or end, with room for sequences between all bytes.
    text: Regex,
    /// Runs of bytes, one of which stands unbroken wherever `text` matches. Unlike the start of `text`, one
    /// letter and a sequence, they are rare, and so quicker to search for.
    pieces: Option<Regex>,
}

impl Prefilter {
    pub fn is_match(&self, mut lines: &[u8]) -> bool {
        let Some(pieces) = &self.pieces else { return self.text.is_match(lines) };
        let mut from = 0;
        while let Some(piece) = pieces.find_at(lines, from) {
            // Most often the `m` is a letter, and ends no sequence.
            if piece.as_bytes().ends_with(b"\x1b")
                && !matches!(lines[..piece.start()].last(), Some(b'0'..=b';' | b'['))
            {
                from = piece.start() + 1;
                continue;
            }
            let start = memchr::memrchr(b'\n', &lines[..piece.start()]).map_or(0, |end| end + 1);
            let (line, rest) = lines[start..].split_at(text::through(lines, piece.end()) - start);
            if self.text.is_match(line) {
                return true;
            }
            (lines, from) = (rest, 0);
        }
        false
    }
}

/// There is none for a `regex` that starts and ends with no fixed text.
pub fn prefilter(regex: &Regex) -> Option<Prefilter> {
    // Each page of each session asks for the same one on two threads, and making it is slow.
    static LAST: Mutex<(String, Option<Prefilter>)> = Mutex::new((String::new(), None));
    let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if let (pattern, prefilter) = &*last()
        && pattern == regex.as_str()
    {
        return prefilter.clone();
    }
    let prefilter = compile(regex);
    *last() = (regex.as_str().into(), prefilter.clone());
    prefilter
}

fn compile(regex: &Regex) -> Option<Prefilter> {
    let parsed = ParserBuilder::new().multi_line(true).utf8(false).build().parse(regex.as_str()).ok()?;
    [ExtractKind::Prefix, ExtractKind::Suffix].into_iter().find_map(|kind| {
        let is_suffix = kind.is_suffix();
        let texts = Extractor::new().kind(kind).extract(&parsed);
        let length = texts.min_literal_len().filter(|length| length >= LENGTHS.start())?.min(*LENGTHS.end());
        let mut classes = vec![String::new(); length];
        for text in texts.literals()? {
            let start = if is_suffix { text.len() - length } else { 0 };
            for (class, byte) in classes.iter_mut().zip(&text.as_bytes()[start..]) {
                let _ = write!(class, r"\x{byte:02x}");
            }
        }
        let text = Regex::new(&format!("(?-u)[{}]", classes.join(&format!("]{SEQUENCES}[")))).ok()?;
        // Of five bytes, the first or the last three stand together, or the third lies between sequences.
        // For a word that makes eight runs, the most that `regex` tells apart in its fastest search.
        let pieces = classes.first_chunk().and_then(|[a, b, c, d, e]| {
            let (after_style, after_link) = (format!(r"m[{b}]?[{c}][{d}]?\x1b"), format!(r"\x1b\\[{b}{c}]"));
            Regex::new(&format!("(?-u)[{a}][{b}][{c}]|[{c}][{d}][{e}]|{after_style}|{after_link}")).ok()
        });
        Some(Prefilter {
            text,
            pieces: pieces.filter(|_| !classes.iter().any(|class| class.contains(r"\x0a"))),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::super::{pattern, plain};
    use super::*;

    #[test]
    fn no_match_is_ruled_out_wherever_the_sequences_stand() {
        let mut rng = fastrand::Rng::with_seed(1);
        let pieces = ["a", "b", "c", "B", "é", " ", "m", "\x1b[1;31m", "\x1b[m", "\x1b]8;;abc\x1b\\"];
        for text in ["abc", "(?i)abé", r"^a[bc]a\b", r"\w+bca$", "abc|c aa", "é{2}", "éaé", "(?i)ébé"] {
            let regex = pattern(text).unwrap();
            let (prefilter, mut counts) = (prefilter(&regex).unwrap(), [0; 2]);
            for _ in 0..20_000 {
                let line: String = (0..12).map(|_| pieces[rng.usize(..pieces.len())]).collect();
                let (matches, may_match) =
                    (regex.is_match(&plain(line.as_bytes())), prefilter.is_match(line.as_bytes()));
                assert!(may_match || !matches, "{text} in {line:?}");
                counts[0] += usize::from(matches);
                counts[1] += usize::from(!may_match);
            }
            assert!(counts[0] > 0 && counts[1] > 300, "{text}: {counts:?}");
        }
    }

    #[test]
    fn a_pattern_without_fixed_text_has_none() {
        for text in ["", r"\w+", "abc|.", "(abc)?", "a.c"] {
            assert!(prefilter(&pattern(text).unwrap()).is_none(), "{text}");
        }
    }
}
