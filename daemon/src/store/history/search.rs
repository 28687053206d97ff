//! Regular expressions over many lines at once.

use memchr::memrchr;
use pterm_proto::text::printable;
use pterm_proto::{ErrorCode, Result};
use regex::bytes::{Regex, RegexBuilder};

use super::text;

/// Compiles a user's pattern. `^` and `$` match at each line's ends.
pub fn pattern(text: &str) -> Result<Regex> {
    const MAX_PATTERN: usize = 64 << 10;
    let too_big =
        || ErrorCode::Limit.because("the regular expression is too big: shorten it, or repeat less");
    if text.len() > MAX_PATTERN {
        return Err(too_big());
    }
    RegexBuilder::new(text).multi_line(true).size_limit(10 << 20).build().map_err(|error| {
        let regex::Error::Syntax(report) = error else { return too_big() };
        // The report quotes the pattern over several lines, and ends with the cause.
        let cause = printable(report.lines().last().unwrap_or_default().trim_start_matches("error: "));
        let shown = printable(&text[..text.floor_char_boundary(200)]);
        ErrorCode::Invalid.because(format!(
            "invalid regular expression \"{shown}\" ({cause}): \
             put \\ before any of ( ) [ ] {{ }} . * + ? | ^ $ \\ that stands for itself"
        ))
    })
}

/// The lines of a plain text that match, each as its index and its length with the LF.
pub struct MatchingLines<'a> {
    regex: &'a Regex,
    rest: &'a [u8],
    index: u64,
    /// Searching the whole text at once is many times faster, but wrong for a pattern that anchors to
    /// the text's ends, and slow for one that keeps matching across lines.
    line_by_line: bool,
}

impl<'a> MatchingLines<'a> {
    pub fn new(regex: &'a Regex, plain: &'a [u8]) -> Self {
        let source = regex.as_str();
        let clears_flags = source
            .split("(?")
            .skip(1)
            .any(|group| group.trim_start_matches(|c: char| c.is_ascii_alphabetic()).starts_with('-'));
        let line_by_line = clears_flags || source.contains(r"\A") || source.contains(r"\z");
        Self { regex, rest: plain, index: 0, line_by_line }
    }
}

impl Iterator for MatchingLines<'_> {
    type Item = (u64, usize);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let lines = self.rest.strip_suffix(b"\n")?;
            let mut match_end = None;
            if !self.line_by_line {
                let Some(found) = self.regex.find(lines) else {
                    self.rest = &[];
                    return None;
                };
                let start = memrchr(b'\n', &lines[..found.start()]).map_or(0, |end| end + 1);
                self.index += text::count(&lines[..start]);
                self.rest = &self.rest[start..];
                match_end = Some(found.end() - start);
            }
            let (line, rest) = self.rest.split_at(text::through(self.rest, 0));
            self.rest = rest;
            self.index += 1;
            self.line_by_line = match_end.is_none_or(|end| end >= line.len());
            if !self.line_by_line || self.regex.is_match(&line[..line.len() - 1]) {
                return Some((self.index - 1, line.len()));
            }
        }
    }
}
