//! Finding the lines of an old copy of a transcript in a new one, which may wrap differently.

use memchr::memmem;
use pterm_proto::Line;

use super::text;

/// How far into the new copy a line is looked for, past text that the old copy lacks.
const MAX_SKIPPED: usize = 8 << 10;
/// A line with fewer bytes is too common to be recognised as a mere part of another.
const DISTINCTIVE: usize = 12;

/// A line's words, with nothing between them.
pub struct Words {
    pub number: Line,
    pub text: Vec<u8>,
    ends: Vec<usize>,
}

impl Words {
    pub fn of(number: Line, stored: &[u8]) -> Self {
        let is_gap = |c: char| c.is_whitespace() || ('\u{2500}'..='\u{259f}').contains(&c);
        let mut line = Self { number, text: Vec::new(), ends: Vec::new() };
        for word in
            String::from_utf8_lossy(&text::plain(stored)).split(is_gap).filter(|word| !word.is_empty())
        {
            line.text.extend(word.bytes());
            line.ends.push(line.text.len());
        }
        line
    }

    pub fn is_distinctive(&self) -> bool {
        self.text.len() >= DISTINCTIVE
    }
}

/// The words of the new copy with nothing between them, and how many of them are matched.
#[derive(Default)]
pub struct NewCopy {
    text: Vec<u8>,
    word_ends: Vec<usize>,
    line_ends: Vec<usize>,
    used: usize,
    /// An old line, and where it stands in `text`. The old lines before it can only match before that.
    anchor: (Line, usize),
}

impl NewCopy {
    pub fn new(lines: &[Words]) -> Self {
        let mut copy = Self::default();
        for line in lines {
            copy.word_ends.extend(line.ends.iter().map(|end| copy.text.len() + end));
            copy.text.extend(&line.text);
            copy.line_ends.push(copy.text.len());
        }
        copy
    }

    /// Makes an old line the anchor, if this copy has it.
    pub fn anchor_at(&mut self, line: &Words) -> bool {
        memmem::find(&self.text, &line.text).map(|at| self.anchor = (line.number, at)).is_some()
    }

    /// Where this copy starts in the middle of `old`, drops the lines before that. One of them could match a
    /// like line further on, and so use up all that lies between.
    pub fn drop_left_out(&self, old: &mut Vec<Words>) {
        let mut lines = [0].iter().chain(&self.line_ends).zip(&self.line_ends);
        let Some((&start, _)) = lines.find(|(start, end)| *end - *start >= DISTINCTIVE) else { return };
        let first =
            old.iter().position(|line| line.is_distinctive() && self.text[start..].starts_with(&line.text));
        let last_left_out = old[..first.unwrap_or(0)].iter().rposition(Words::is_distinctive);
        old.drain(..last_left_out.map_or(0, |last| last + 1));
    }

    /// Finds an old line's words, and uses them up. `following` is the next old line.
    pub fn take(&mut self, line: &Words, following: Option<&Words>) -> bool {
        let (anchor, anchor_at) = self.anchor;
        let reach = match line.number < anchor {
            true => anchor_at.min(self.used + MAX_SKIPPED + line.text.len()),
            false => self.text.len().min(self.used.max(anchor_at) + MAX_SKIPPED + line.text.len()),
        };
        let rest = self.text.get(self.used..reach).unwrap_or_default();
        let found = memmem::find_iter(rest, &line.text).map(|at| self.used + at).find(|&start| {
            let end = start + line.text.len();
            let is_edge = |ends: &[usize], at: usize| at == 0 || ends.binary_search(&at).is_ok();
            // A program may wrap a long word in its middle.
            let ends_word = is_edge(&self.word_ends, end)
                || line.is_distinctive()
                    && following.is_some_and(|next| {
                        !next.text.is_empty() && self.text[end..].starts_with(&next.text)
                    });
            is_edge(&self.line_ends, start) && is_edge(&self.line_ends, end)
                || ends_word
                    && (start == self.used || line.is_distinctive() && is_edge(&self.word_ends, start))
        });
        found.inspect(|start| self.used = start + line.text.len()).is_some()
    }

    /// How many lines are used up, unless the last match ended within one.
    pub fn lines_used(&self) -> Option<u64> {
        let index = self.line_ends.partition_point(|end| *end < self.used);
        (self.line_ends.get(index) == Some(&self.used)).then_some(index as u64 + 1)
    }
}
