//! The screen's tests, and a screen that keeps all that it hands out.

mod clusters;
mod history;
mod limits;
mod marks;
mod properties;
mod queries;
mod resize;
mod sequences;
mod snapshots;

use std::mem::take;

use pterm_proto::view::{Row, Style};
use pterm_proto::{Line, Size};

use super::{Effects, Screen, ScreenEvent, parse_line};

struct Bench {
    screen: Screen,
    out: Effects,
}

/// A screen of 10 by 4 after `output`.
fn small(output: &str) -> Bench {
    let mut bench = Bench::new(10, 4);
    bench.feed(output);
    bench
}

impl Bench {
    fn new(cols: u16, rows: u16) -> Self {
        let mut screen = Screen::new(Size { cols, rows }, Line(1));
        screen.set_mark_key("key");
        Self { screen, out: Effects::default() }
    }

    fn feed(&mut self, output: impl AsRef<[u8]>) -> &mut Self {
        self.screen.feed(output.as_ref(), &mut self.out);
        self
    }

    fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.screen.resize(Size { cols, rows }, &mut self.out);
        self
    }

    /// Resizes as a session does, which takes lines back from history for the rows that are freed.
    fn resize_and_recall(&mut self, cols: u16, rows: u16) -> &mut Self {
        let freed = self.screen.resize(Size { cols, rows }, &mut self.out);
        let lines: Vec<Vec<u8>> =
            self.out.lines.split_inclusive(|byte| *byte == b'\n').map(Vec::from).collect();
        let first = self.screen.recallable(freed).start - Line(1);
        self.screen.recall(&lines[first as usize..], freed);
        self.out.lines = lines[..(self.screen.committed() - Line(1)) as usize].concat();
        self
    }

    fn restore(&mut self) -> &mut Self {
        self.screen = Screen::restore(&self.screen.snapshot()).unwrap();
        self
    }

    /// The rows, joined by `|`, less the blank ones at the end.
    fn shown(&mut self) -> String {
        let rows: Vec<_> = self.screen.rows().iter().map(Row::text).collect();
        rows.join("|").trim_end_matches('|').into()
    }

    fn cursor(&mut self) -> (u16, u16) {
        let cursor = self.screen.cursor();
        (cursor.row, cursor.col)
    }

    /// The style of the `nth` character of a row.
    fn style(&mut self, row: usize, nth: usize) -> Style {
        let row = self.screen.rows().swap_remove(row);
        let mut styles = row.0.iter().flat_map(|span| span.text.chars().map(|_| &span.style));
        styles.nth(nth).cloned().unwrap_or_default()
    }

    /// All of history, with its open end.
    fn lines(&mut self) -> Vec<Row> {
        let count = self.out.lines.iter().filter(|byte| **byte == b'\n').count();
        assert_eq!(self.screen.committed(), Line(1) + count as u64);
        let stored = String::from_utf8([&self.out.lines[..], &self.screen.open_lines()].concat()).unwrap();
        assert!(stored.is_empty() || stored.ends_with('\n'));
        let parse = |line: &str| {
            let mut row = parse_line(format!("{line}$").as_bytes());
            let last = row.0.last_mut().unwrap();
            assert_eq!((last.text.pop(), &last.style), (Some('$'), &Style::default()), "{line:?}");
            assert!(!line.contains(|c: char| c.is_control() && !"\t\x1b".contains(c)), "{line:?}");
            row.0.retain(|span| !span.text.is_empty());
            row
        };
        stored.split_terminator('\n').map(parse).collect()
    }

    fn history(&mut self) -> Vec<String> {
        self.lines().iter().map(Row::text).collect()
    }

    fn replies(&mut self) -> String {
        String::from_utf8(take(&mut self.out.replies)).unwrap()
    }

    /// The events so far, less the signals of a program's status.
    fn events(&mut self) -> Vec<ScreenEvent> {
        self.out.events.drain(..).filter(|event| !matches!(event, ScreenEvent::Status(_))).collect()
    }
}
