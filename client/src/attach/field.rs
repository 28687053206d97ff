//! One line of text that a person edits, with a shell's keys.

use pterm_proto::keys::{Code, Key, Modifiers};
use pterm_proto::view::{Style, char_width, text_width};

use super::terminal::RowWriter;

const MAX_BYTES: usize = 1024;

#[derive(Default)]
pub struct Field {
    text: String,
    /// A byte offset.
    cursor: usize,
}

impl Field {
    pub fn new(text: String) -> Self {
        Self { cursor: text.len(), text }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn before_cursor(&self) -> &str {
        &self.text[..self.cursor]
    }

    /// Replaces what lies between the last blank and the cursor.
    pub fn replace_word(&mut self, word: &str) {
        self.erase_back(self.before_cursor().rfind(' ').map_or(0, |at| at + 1));
        self.insert(word);
    }

    pub fn insert(&mut self, text: &str) {
        for c in text.chars().filter(|c| !c.is_control()).take(MAX_BYTES.saturating_sub(self.text.len())) {
            self.text.insert(self.cursor, c);
            self.cursor += c.len_utf8();
        }
    }

    pub fn press(&mut self, key: Key) {
        let (before, after) = self.text.split_at(self.cursor);
        let left = before.char_indices().next_back().map_or(0, |(at, _)| at);
        let right = self.cursor + after.chars().next().map_or(0, char::len_utf8);
        let word =
            before.trim_end_matches(|c: char| !c.is_alphanumeric()).trim_end_matches(char::is_alphanumeric);
        match (key.modifiers, key.code) {
            (Modifiers::NONE, Code::Char(c)) => self.insert(c.encode_utf8(&mut [0; 4])),
            (_, Code::Left) | (Modifiers::CTRL, Code::Char('b')) => self.cursor = left,
            (_, Code::Right) | (Modifiers::CTRL, Code::Char('f')) => self.cursor = right,
            (_, Code::Home) | (Modifiers::CTRL, Code::Char('a')) => self.cursor = 0,
            (_, Code::End) | (Modifiers::CTRL, Code::Char('e')) => self.cursor = self.text.len(),
            (Modifiers::ALT, Code::Backspace) | (Modifiers::CTRL, Code::Char('w')) => {
                self.erase_back(word.len())
            }
            (_, Code::Backspace) | (Modifiers::CTRL, Code::Char('h')) => self.erase_back(left),
            (Modifiers::CTRL, Code::Char('u')) => self.erase_back(0),
            (_, Code::Delete) | (Modifiers::CTRL, Code::Char('d')) => {
                self.text.replace_range(self.cursor..right, "")
            }
            (Modifiers::CTRL, Code::Char('k')) => self.text.truncate(self.cursor),
            _ => {}
        }
    }

    fn erase_back(&mut self, to: usize) {
        self.text.replace_range(to..self.cursor, "");
        self.cursor = to;
    }

    /// Draws as much as keeps the cursor in sight, and returns the cursor's column.
    pub fn draw(&self, writer: &mut RowWriter<'_>, style: &Style) -> u16 {
        let (mut before, after) = self.text.split_at(self.cursor);
        let mut width = text_width(before);
        while width >= writer.room()
            && let Some(c) = before.chars().next()
        {
            (before, width) = (&before[c.len_utf8()..], width - char_width(c));
        }
        let column = writer.text(before, style).x();
        writer.text(after, style);
        column
    }
}

/// Whether `key` is one of those that back out of anything.
pub fn cancels(key: Key) -> bool {
    matches!((key.modifiers, key.code), (_, Code::Esc) | (Modifiers::CTRL, Code::Char('c' | 'g')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_edits_by_characters_and_words() {
        let mut field = Field::new("größe zwei".into());
        for (key, text) in [
            ("C-w", "größe "),
            ("BSpace", "größe"),
            ("Left", "größe"),
            ("BSpace", "gröe"),
            ("漢", "grö漢e"),
            ("C-k", "grö漢"),
            ("C-u", ""),
        ] {
            field.press(key.parse().unwrap());
            assert_eq!(field.text(), text, "{key}");
        }
    }
}
