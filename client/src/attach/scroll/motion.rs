//! Where each of vi's motions takes the cursor.

use pterm_proto::Line;

use super::book::{Book, Spot, Want};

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
    pub fn apply(self, book: &Book, from: Spot) -> Result<Spot, Want> {
        let Spot { line, at } = from;
        let text = book.text(line)?;
        let here = |at| Ok(Spot { line, at });
        // What runs off the line goes on in the next, where a blank one counts as a word.
        let elsewhere = |line: Line, pick: &dyn Fn(&super::text::Text) -> Option<usize>| {
            if line == from.line || line < book.first || line > book.last {
                return Ok(from);
            }
            Ok(Spot { line, at: pick(book.text(line)?).unwrap_or(0) })
        };
        match self {
            Self::Left if at == 0 => elsewhere(line - 1, &|text| Some(text.text.len())),
            Self::Left => here(text.before(at)),
            Self::Right if at >= text.text.len() => elsewhere(line + 1, &|_| None),
            Self::Right => here(text.after(at)),
            Self::LineStart => here(0),
            Self::Indentation => here(text.words(true).next().map_or(0, |word| word.start)),
            Self::LineEnd => here(text.before(text.text.trim_end().len())),
            Self::NextWord { big } => match text.words(big).find(|word| word.start > at) {
                Some(word) => here(word.start),
                None => elsewhere(line + 1, &|text| Some(text.words(big).next()?.start)),
            },
            Self::PreviousWord { big } => match text.words(big).take_while(|word| word.start < at).last() {
                Some(word) => here(word.start),
                None => elsewhere(line - 1, &|text| Some(text.words(big).last()?.start)),
            },
            Self::WordEnd { big } => {
                match text.words(big).map(|word| text.before(word.end)).find(|end| *end > at) {
                    Some(end) => here(end),
                    None => elsewhere(line + 1, &|text| Some(text.before(text.words(big).next()?.end))),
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
            Self::Line(line) => Ok(Spot { line: line.clamp(book.first, book.last), at: 0 }),
        }
    }
}
