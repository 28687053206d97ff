//! Looking for a pattern in all output since the last input, without that input's echo.

use std::collections::VecDeque;

use pterm_proto::{Line, Result};
use regex::bytes::Regex;

use super::{Subject, Waiter};
use crate::session::{Handle, Session, describe};
use crate::store::history::{self, Snapshot, plain};

/// How much of the text before is searched again, so that a pattern can span lines.
const OVERLAP: usize = 4096;
const BATCH_BYTES: usize = 128 << 10;
const BATCH_LINES: u64 = 8192;

pub struct PatternSearch {
    pattern: Regex,
    /// The first line that has not been searched in its final form.
    next: Line,
    echo: Echo,
    /// Whole lines that end at `next`.
    overlap: Vec<u8>,
    /// The version of the transcript at the last look.
    searched: Option<u64>,
}

/// What is left to strip of the input's echo.
#[derive(Clone, Default)]
struct Echo {
    /// Where in the first line the output starts. `None` once that line is stripped.
    offset: Option<usize>,
    typed: VecDeque<String>,
    /// The typed text is unknown, so the rest of the first line is taken for it.
    unknown: bool,
    /// Text that was typed before a line editor was up, which will show it once more.
    again: Option<String>,
}

impl Echo {
    /// `is_open` is for the cursor's line, and `is_editing` where a line editor reads the input.
    fn strip<'a>(&mut self, line: &'a [u8], is_open: bool, is_editing: bool) -> &'a [u8] {
        if let Some(offset) = self.offset.take() {
            let rest = line.get(offset..).unwrap_or_default();
            let typed = self.typed.pop_front().unwrap_or_default();
            return match rest.strip_prefix(typed.as_bytes()) {
                _ if self.unknown => b"",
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
        let is_repeat =
            |typed: &mut String| is_editing && text.len() > typed.len() && text.ends_with(typed.as_bytes());
        if self.again.take_if(is_repeat).is_some() { b"" } else { line }
    }
}

/// A session's output at one moment.
struct SearchInput {
    lines: Snapshot,
    /// The lines before this one are final.
    committed: Line,
    end: Line,
    cursor: Line,
    is_editing: bool,
    /// What a full-screen program shows, if it has drawn since the input.
    screen: Option<String>,
}

impl SearchInput {
    fn of(session: &mut Session, waiter: &Waiter) -> Self {
        let has_drawn = session.activity().has_output_since_input();
        let screen = (session.screen().modes().alternate && has_drawn)
            .then(|| describe::screen(session, false).lines.join("\n"));
        let is_editing =
            session.record().is_shell() || session.keyboard().is_ok_and(|keyboard| !keyboard.is_by_lines());
        let lines = session.transcript_mut().snapshot();
        let end = waiter.own_outcome(session).map_or(lines.next(), |end| end.next().min(lines.next()));
        let (committed, cursor) = (session.screen_mut().committed(), session.screen_mut().position().line);
        Self { lines, committed, end, cursor, is_editing, screen }
    }
}

impl PatternSearch {
    pub fn new(waiter: &Waiter, session: &Session) -> Result<Option<Self>> {
        let Some(pattern) = &waiter.until.pattern else { return Ok(None) };
        let mut echo = Echo { offset: Some(waiter.search_from.offset), ..Echo::default() };
        if matches!(waiter.subject, Subject::Session | Subject::Input) && waiter.until.since.is_none() {
            match session.last_input() {
                Some(typed) => {
                    echo.typed = typed.echo().iter().cloned().collect();
                    echo.again = typed.repeat().cloned();
                }
                None => echo.unknown = session.record().input.has_text,
            }
        }
        let (pattern, next) = (history::pattern(pattern)?, waiter.search_from.line);
        Ok(Some(Self { pattern, next, echo, overlap: Vec::new(), searched: None }))
    }

    /// Searches what is new, and returns the line of a match. A match on the alternate screen is `u64::MAX`.
    pub async fn advance(&mut self, handle: &Handle, waiter: &Waiter) -> Option<Line> {
        let version = Some(handle.get().transcript().version());
        if std::mem::replace(&mut self.searched, version) == version {
            return None;
        }
        let input = SearchInput::of(&mut handle.get(), waiter);
        while self.next < input.end {
            let is_final = self.next < input.committed;
            let (end, most) = if is_final {
                (input.committed.min(input.end), BATCH_BYTES)
            } else {
                (input.end, usize::MAX)
            };
            let (from, lines) =
                input.lines.lines(self.next, (end - self.next).min(BATCH_LINES) as usize, most);
            let mut echo = if from == self.next { self.echo.clone() } else { Echo::default() };
            let mut text = self.overlap.clone();
            for (line, number) in lines.iter().zip(from.0..) {
                let (line, is_open) = (plain(line), !is_final && Line(number) == input.cursor);
                text.extend_from_slice(echo.strip(
                    line.strip_suffix(b"\n").unwrap_or(&line),
                    is_open,
                    input.is_editing,
                ));
                text.extend((!is_open).then_some(b'\n'));
            }
            if let Some(found) = self.pattern.find(&text) {
                return Some(from + count_lines(&text[..found.start()]) - count_lines(&self.overlap));
            }
            if !is_final || lines.is_empty() {
                break;
            }
            let kept = text
                .len()
                .checked_sub(OVERLAP)
                .map_or(0, |cut| memchr::memchr(b'\n', &text[cut..]).map_or(text.len(), |end| cut + end + 1));
            (self.overlap, self.echo, self.next) = (text.split_off(kept), echo, from + lines.len() as u64);
            if self.next < end {
                tokio::task::yield_now().await;
            }
        }
        input.screen.filter(|screen| self.pattern.is_match(screen.as_bytes())).map(|_| Line(u64::MAX))
    }
}

fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stripped(offset: usize, typed: &[&str], lines: &[&str]) -> Vec<String> {
        let typed = typed.iter().map(|line| line.to_string()).collect();
        let mut echo = Echo { offset: Some(offset), typed, ..Echo::default() };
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
    fn output_stays_where_nothing_was_echoed() {
        assert_eq!(stripped(0, &["q"], &["bye", ""]), ["bye", ""]);
    }
}
