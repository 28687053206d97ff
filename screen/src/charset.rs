//! The character sets G0 to G3, of which only DEC's line drawing differs from ASCII.

use serde::{Deserialize, Serialize};

/// What `_` to `~` stand for.
const LINE_DRAWING: [char; 32] = [
    ' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺', '⎻', '─', '⎼', '⎽',
    '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Charsets {
    draws_lines: [bool; 4],
    active: u8,
}

impl Charsets {
    /// `ESC ( name` and its like, where `slot` is one of `()*+`.
    pub fn designate(&mut self, slot: u8, name: u8) {
        self.draws_lines[usize::from(slot % 4)] = name == b'0';
    }

    pub fn shift_to(&mut self, slot: u8) {
        self.active = slot;
    }

    pub fn is_ascii(self) -> bool {
        !self.draws_lines[usize::from(self.active % 4)]
    }
}

pub fn draw_line(c: char) -> char {
    (c as usize).checked_sub('_' as usize).and_then(|index| LINE_DRAWING.get(index)).map_or(c, |drawn| *drawn)
}
