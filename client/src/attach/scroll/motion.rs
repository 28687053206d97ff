//! Where each of vi's motions takes the cursor.

use pterm_proto::Line;

use super::cache::{CharPos, Fetch, LineCache};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Left,
    Right,
    LineStart,
    Indentation,
    LineEnd,
    NextWord {
        big: bool,
    },
    PreviousWord {
        big: bool,
    },
    WordEnd {
        big: bool,
    },
    /// To a character in the line, or with `till` to just short of it.
    Character {
        wanted: char,
        backward: bool,
        till: bool,
    },
    /// Any number will do: it stops at the ends of the history.
    Line(Line),
}

impl Motion {
    pub fn apply(self, cache: &LineCache, from: CharPos) -> Result<CharPos, Fetch> {
        let CharPos { line, at } = from;
        let text = cache.text(line)?;
        let here = |at| Ok(CharPos { line, at });
        // What runs off the line goes on in the next, where a blank one counts as a word.
        let elsewhere = |line: Line, pick: &dyn Fn(&super::text::WrappedLine) -> Option<usize>| {
            if line == from.line || line < cache.first || line > cache.last {
                return Ok(from);
            }
            Ok(CharPos { line, at: pick(cache.text(line)?).unwrap_or(0) })
        };
        match self {
            Self::Left if at == 0 => elsewhere(cache.before(line), &|text| Some(text.text.len())),
            Self::Left => here(text.before(at)),
            Self::Right if at >= text.text.len() => elsewhere(cache.after(line), &|_| None),
            Self::Right => here(text.after(at)),
            Self::LineStart => here(0),
            Self::Indentation => here(text.words(true).next().map_or(0, |word| word.start)),
            Self::LineEnd => here(text.before(text.text.trim_end().len())),
            Self::NextWord { big } => match text.words(big).find(|word| word.start > at) {
                Some(word) => here(word.start),
                None => elsewhere(cache.after(line), &|text| Some(text.words(big).next()?.start)),
            },
            Self::PreviousWord { big } => match text.words(big).take_while(|word| word.start < at).last() {
                Some(word) => here(word.start),
                None => elsewhere(cache.before(line), &|text| Some(text.words(big).last()?.start)),
            },
            Self::WordEnd { big } => {
                match text.words(big).map(|word| text.before(word.end)).find(|end| *end > at) {
                    Some(end) => here(end),
                    None => {
                        elsewhere(cache.after(line), &|text| Some(text.before(text.words(big).next()?.end)))
                    }
                }
            }
            Self::Character { wanted, backward, till } => {
                let stops = text.text.match_indices(wanted).map(|(found, _)| match (till, backward) {
                    (false, _) => found,
                    (true, false) => text.before(found),
                    (true, true) => text.after(found),
                });
                let stop = if backward {
                    stops.filter(|stop| *stop < at).max()
                } else {
                    stops.filter(|stop| *stop > at).min()
                };
                here(stop.unwrap_or(at))
            }
            Self::Line(line) => {
                Ok(CharPos { line: cache.at_or_after(line.clamp(cache.first, cache.last)), at: 0 })
            }
        }
    }
}
