//! Sends each line of a program's output down the lazy path or the full one.

use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};

use memchr::memchr;
use pterm_proto::{Line, Size};

use super::Position;
use super::lazy::LazyLines;
use super::parser::OutputParser;
use super::terminal::Terminal;

pub struct Emulator {
    pub parser: OutputParser,
    /// Output that `terminal` has yet to see. Modes, title and settings never depend on it.
    pub lazy: Option<LazyLines>,
    pub terminal: Terminal,
}

impl Emulator {
    pub fn new(size: Size, first: Line) -> Self {
        Self { parser: OutputParser::default(), lazy: None, terminal: Terminal::new(size, first) }
    }

    pub fn feed(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            if self.lazy.is_none() && self.parser.is_idle() && self.terminal.allows_lazy_lines() {
                self.lazy = Some(LazyLines::new(take(&mut self.terminal.buffer.cursor.pen)));
            }
            if let Some(lazy) = &mut self.lazy {
                bytes = lazy.hold(bytes);
                let fits = lazy.commit_old_lines(&mut self.terminal);
                if !fits || !bytes.is_empty() {
                    self.current();
                }
            }
            let (line, rest) = bytes.split_at(memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1));
            self.parser.advance(line, &mut self.terminal);
            bytes = rest;
        }
    }

    /// The terminal, once it has seen all output.
    pub fn current(&mut self) -> &mut Terminal {
        if let Some(lazy) = self.lazy.take() {
            lazy.replay(&mut self.parser, &mut self.terminal);
        }
        &mut self.terminal
    }

    pub fn open_lines(&mut self) -> Vec<u8> {
        let mut lines = self.terminal.open_lines();
        if let Some(lazy) = &self.lazy {
            lazy.write_lines(&mut lines);
        }
        lines
    }

    pub fn position(&mut self) -> Position {
        match self.lazy.as_ref().and_then(LazyLines::whole_lines) {
            Some(count) => Position { line: self.terminal.position().line + count, offset: 0 },
            None => self.current().position(),
        }
    }

    pub fn start_over(&mut self) {
        self.current().start_over();
        self.parser = OutputParser::default();
    }

    /// After a panic: commits the text that can still be read, and goes on with a blank screen.
    pub fn recover_from_panic(&mut self) {
        let size = self.terminal.size();
        self.terminal.buffer.cursor.keep_within(size);
        let lines = catch_unwind(AssertUnwindSafe(|| self.open_lines()));
        let lines = lines.unwrap_or_else(|_| self.terminal.assembler.clone().into_lines());
        let mut fresh = Self::new(size, self.terminal.assembler.committed());
        fresh.terminal.assembler.add_lines(&lines);
        fresh.terminal.settings = take(&mut self.terminal.settings);
        fresh.terminal.settings.modes.alternate = false;
        fresh.terminal.replies = take(&mut self.terminal.replies);
        fresh.terminal.events = take(&mut self.terminal.events);
        *self = fresh;
    }
}
