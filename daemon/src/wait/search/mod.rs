//! Looking for a pattern in all output since the last input, without that input's echo or the text that
//! a program has only drawn again.

mod echo;
mod redraw;

use std::ops::ControlFlow;
use std::sync::Arc;

use echo::Echo;
use pterm_proto::{Line, Result};
use redraw::{FullScreen, MainScreen, OldLines};
use regex::bytes::Regex;

use super::{Subject, Waiter};
use crate::offload;
use crate::session::{Handle, Session, describe};
use crate::store::history::{self, Snapshot, plain};

/// How much of the text before is searched again, so that a pattern can span lines.
const OVERLAP: usize = 4096;
const BATCH_BYTES: usize = 64 << 10;
const BATCH_LINES: u64 = 8192;

/// Programs that pass a terminal through to one with its own echo and its own shell.
const RELAYS: [&str; 8] = ["ssh", "mosh-client", "docker", "podman", "kubectl", "su", "sudo", "script"];

/// Compiles a user's pattern. Anything but a short and plain one may take long, and goes to another thread.
pub async fn compile(pattern: Option<&str>) -> Result<Option<Regex>> {
    let Some(pattern) = pattern.map(String::from) else { return Ok(None) };
    let is_plain = pattern.len() <= 256 && !pattern.contains(['\\', '[', '{']) && !pattern.contains("(?");
    let compile = move || history::pattern(&pattern).map(Some);
    if is_plain { compile() } else { offload::compute(compile).await }
}

pub struct PatternSearch {
    pattern: Regex,
    /// The first line that has not been searched in its final form.
    next: Line,
    /// The line in which the input was typed.
    input_line: Line,
    echo: Echo,
    main_screen: Option<MainScreen>,
    full_screen: FullScreen,
    /// Whole lines that end at `next`.
    overlap: Vec<u8>,
    /// The version of the transcript at the last look.
    searched: Option<u64>,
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
    screen: Option<Arc<[String]>>,
    /// Whether the program has erased its screen since the input.
    has_erased: bool,
}

impl SearchInput {
    fn of(session: &mut Session, waiter: &Waiter, has_erased: bool) -> Self {
        let has_drawn = session.activity().has_output_since_input();
        let screen =
            (session.screen().modes().alternate && has_drawn).then(|| session.transcript_mut().screen_text());
        let is_editing =
            session.record().is_shell() || session.keyboard().is_ok_and(|keyboard| !keyboard.is_by_lines());
        let lines = session.transcript_mut().snapshot();
        let end = waiter.own_outcome(session).map_or(lines.next(), |end| end.next().min(lines.next()));
        let (committed, cursor) =
            (session.screen_mut().committed(), session.transcript_mut().position().line);
        Self { lines, committed, end, cursor, is_editing, screen, has_erased }
    }
}

impl PatternSearch {
    pub fn new(pattern: Regex, waiter: &Waiter, session: &Session) -> Self {
        let (input_line, offset) = (waiter.search_from.line, waiter.search_from.offset);
        let follows_input =
            matches!(waiter.subject, Subject::Session | Subject::Input) && waiter.until.since.is_none();
        let typed = session.last_input().filter(|_| follows_input);
        let is_relayed =
            typed.and_then(|_| describe::program_name(session)).is_some_and(|name| RELAYS.contains(&&*name));
        let echo = match typed {
            Some(typed) => Echo::of(offset, typed, is_relayed),
            None => Echo::unknown(offset, follows_input && session.record().input.has_text),
        };
        let (mut next, mut main_screen, mut full_screen) = (input_line, None, FullScreen::default());
        match typed.and_then(|typed| typed.shown_before()) {
            Some(shown) if shown.is_alternate => full_screen = FullScreen::new(OldLines::new(shown.lines())),
            // A shell behind a relay repeats its output after `clear`, and means it.
            Some(shown) if !is_relayed => {
                let (old, prompt) = (OldLines::new(shown.lines()), shown.prompt().into());
                main_screen = Some(MainScreen { old, prompt, offset: shown.offset });
                // A program that draws may put its answer above the line that took the input.
                next = shown.top.min(input_line);
            }
            _ => {}
        }
        Self {
            pattern,
            next,
            input_line,
            echo,
            main_screen,
            full_screen,
            overlap: Vec::new(),
            searched: None,
        }
    }

    /// Searches what is new, and breaks with the line of a match. A match on the alternate screen is `u64::MAX`.
    pub async fn advance(mut self, handle: &Handle, waiter: &Waiter) -> ControlFlow<Line, Self> {
        let version = Some(handle.get().transcript().version());
        if std::mem::replace(&mut self.searched, version) == version {
            return ControlFlow::Continue(self);
        }
        let has_erased = self
            .main_screen
            .as_ref()
            .is_some_and(|shown| redraw::has_erased_since(&mut handle.get(), shown.offset));
        let mut input = SearchInput::of(&mut handle.get(), waiter, has_erased);
        // One batch at a time, so that many waits take turns and a cancelled one soon stops.
        loop {
            let step;
            (step, self, input) = offload::compute(move || (self.search_batch(&input), self, input)).await;
            if let ControlFlow::Break(found) = step {
                return found.map_or(ControlFlow::Continue(self), ControlFlow::Break);
            }
        }
    }

    /// Searches the next final lines, or else all that may still change, which ends this look.
    fn search_batch(&mut self, input: &SearchInput) -> ControlFlow<Option<Line>> {
        if self.next >= input.end {
            return ControlFlow::Break(self.search_screen(input));
        }
        let is_final = self.next < input.committed;
        let (end, most) =
            if is_final { (input.committed.min(input.end), BATCH_BYTES) } else { (input.end, usize::MAX) };
        let (from, lines) = input.lines.lines(self.next, (end - self.next).min(BATCH_LINES) as usize, most);
        let mut echo =
            if from <= self.input_line.max(self.next) { self.echo.clone() } else { Echo::default() };
        let (mut shown, mut text) = (self.main_screen.clone(), self.overlap.clone());
        for (line, number) in lines.iter().zip((from.0..).map(Line)) {
            let (line, is_open) = (plain(line), !is_final && number == input.cursor);
            let line = line.strip_suffix(b"\n").unwrap_or(&line);
            let is_old = shown.as_mut().is_some_and(|MainScreen { old, prompt, .. }| {
                if number == self.input_line && !line.starts_with(prompt) {
                    echo.forget_first_line();
                }
                if is_final && input.has_erased { old.contains(line) } else { old.take(line) }
            });
            let fresh = match number < self.input_line {
                true => {
                    if echo.follows_prompt(line, false) {
                        b""
                    } else {
                        line
                    }
                }
                false => echo.strip(line, is_open, input.is_editing),
            };
            text.extend_from_slice(if is_old { b"" } else { fresh });
            text.extend((!is_open).then_some(b'\n'));
        }
        if let Some(found) = self.pattern.find(&text) {
            let line = from + count_lines(&text[..found.start()]) - count_lines(&self.overlap);
            return ControlFlow::Break(Some(line));
        }
        if !is_final || lines.is_empty() {
            return ControlFlow::Break(self.search_screen(input));
        }
        let kept = text
            .len()
            .checked_sub(OVERLAP)
            .map_or(0, |cut| memchr::memchr(b'\n', &text[cut..]).map_or(text.len(), |end| cut + end + 1));
        (self.overlap, self.echo, self.next) = (text.split_off(kept), echo, from + lines.len() as u64);
        self.main_screen = shown;
        ControlFlow::Continue(())
    }

    fn search_screen(&mut self, input: &SearchInput) -> Option<Line> {
        let mut rows = input.screen.as_ref()?.to_vec();
        self.full_screen.blank_old(&mut rows);
        rows.iter_mut().filter(|row| self.echo.follows_prompt(row.as_bytes(), false)).for_each(String::clear);
        self.pattern.is_match(rows.join("\n").as_bytes()).then_some(Line(u64::MAX))
    }
}

fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}
