//! Telling the echo of the last input from the output that it caused.

use std::collections::VecDeque;

use crate::session::LastInput;

/// The characters with which prompts end.
const PROMPT_ENDS: [char; 7] = ['$', '#', '%', '>', '❯', '›', '»'];

/// What is left to strip of the input's echo.
#[derive(Clone, Default)]
pub struct Echo {
    /// Where in the first line the output starts. `None` once that line is stripped.
    offset: Option<usize>,
    typed: VecDeque<String>,
    /// The typed text is unknown, so the rest of the first line is taken for it.
    unknown: bool,
    /// Text that was typed before a line editor was up, which will show it once more.
    again: Option<String>,
    /// The first typed line, which counts as echo behind any prompt. pterm cannot see when the far side of
    /// `ssh` takes a line that was typed ahead, or when an agent CLI moves one into its transcript.
    first: String,
    /// Whether `again` may also come with no prompt, from the terminal at the far side of `ssh`.
    is_relayed: bool,
}

impl Echo {
    /// For output that starts `offset` bytes into its first line, and holds no echo.
    pub fn none(offset: usize) -> Self {
        Self { offset: Some(offset), ..Self::default() }
    }

    /// For input that an earlier daemon wrote. `has_text` is whether it had any that would be echoed.
    pub fn unknown(offset: usize, has_text: bool) -> Self {
        Self { unknown: has_text, ..Self::none(offset) }
    }

    pub fn of(offset: usize, input: &LastInput, is_relayed: bool) -> Self {
        let first = input.echo().first().map_or("", |line| line.trim()).into();
        let (typed, again) = (input.echo().iter().cloned().collect(), input.repeat().cloned());
        Self { typed, again, first, is_relayed, ..Self::none(offset) }
    }

    /// Notes that the program has drawn something else over the line in which the input was typed.
    pub fn forget_first_line(&mut self) {
        self.offset = None;
        self.typed.pop_front();
    }

    /// Whether `line` is a prompt and the first typed line, or as much of that as has arrived in an open one.
    pub fn follows_prompt(&self, line: &[u8], is_open: bool) -> bool {
        let Some(start) = self.first.chars().next() else { return false };
        let line = String::from_utf8_lossy(line);
        // Agent CLIs draw a frame around their input.
        let line = line.trim_end_matches([' ', '│']);
        let earliest = line.ceil_char_boundary(line.len().saturating_sub(self.first.len()));
        line[earliest..].match_indices(start).map(|(at, _)| line.split_at(earliest + at)).any(
            |(prompt, text)| {
                let is_typed = text == self.first || (is_open && self.first.starts_with(text));
                is_typed && prompt.ends_with(char::is_whitespace) && prompt.trim_end().ends_with(PROMPT_ENDS)
            },
        )
    }

    /// `is_open` is for the cursor's line, and `is_editing` where a line editor reads the input.
    pub fn strip<'a>(&mut self, line: &'a [u8], is_open: bool, is_editing: bool) -> &'a [u8] {
        if let Some(offset) = self.offset.take() {
            let rest = line.get(offset..).unwrap_or_default();
            let typed = self.typed.pop_front().unwrap_or_default();
            return match rest.strip_prefix(typed.as_bytes()) {
                _ if self.unknown => b"",
                Some(after) if self.follows_prompt(after, is_open) => b"",
                Some(after) => after,
                None if typed.as_bytes().starts_with(rest.trim_ascii_end()) => b"",
                // A line editor may have drawn its prompt only now.
                None => rest.trim_ascii_end().strip_suffix(typed.trim_end().as_bytes()).unwrap_or(rest),
            };
        }
        let text = line.trim_ascii_end();
        if let Some(typed) = self.typed.front() {
            if text.ends_with(typed.trim().as_bytes()) {
                self.typed.pop_front();
                return b"";
            }
            // The echo may still be arriving.
            return if is_open { b"" } else { line };
        }
        if is_editing && self.follows_prompt(line, is_open) {
            self.again = None;
            return b"";
        }
        if self.is_relayed && self.again.as_ref().is_some_and(|typed| text == typed.as_bytes()) {
            self.is_relayed = false;
            return b"";
        }
        let is_repeat =
            |typed: &mut String| is_editing && text.len() > typed.len() && text.ends_with(typed.as_bytes());
        if self.again.take_if(is_repeat).is_some() { b"" } else { line }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stripped(offset: usize, typed: &[&str], lines: &[&str]) -> Vec<String> {
        let first = typed[0].into();
        let typed = typed.iter().map(|line| line.to_string()).collect();
        let mut echo = Echo { typed, first, ..Echo::none(offset) };
        let strip = |(line, number): (&&str, usize)| {
            String::from_utf8_lossy(echo.strip(line.as_bytes(), number == lines.len(), true)).into()
        };
        lines.iter().zip(1..).map(strip).collect()
    }

    #[test]
    fn the_prompt_and_the_echo_are_not_output() {
        assert_eq!(stripped(2, &["echo hi"], &["$ echo hi", "hi", "$ "]), ["", "hi", "$ "]);
        assert_eq!(stripped(2, &["echo hi"], &["$ echo h"]), [""]);
        assert_eq!(stripped(0, &["hi"], &["hi", "hi", ""]), ["", "hi", ""]);
    }

    #[test]
    fn each_line_of_a_longer_input_is_stripped_once() {
        let lines = [">>> a = 1", ">>> print('ok')", "ok", ">>> "];
        assert_eq!(stripped(4, &["a = 1", "print('ok')"], &lines), ["", "", "ok", ">>> "]);
    }

    #[test]
    fn a_line_that_was_typed_ahead_is_echo_again_behind_the_next_prompt() {
        let lines = ["echo hi", "got echo hi", "me@far:~$ echo hi", "hi", "$ echo h"];
        assert_eq!(stripped(0, &["echo hi"], &lines), ["", "got echo hi", "", "hi", ""]);
    }

    #[test]
    fn output_stays_where_nothing_was_echoed() {
        assert_eq!(stripped(0, &["q"], &["bye", ""]), ["bye", ""]);
    }
}
