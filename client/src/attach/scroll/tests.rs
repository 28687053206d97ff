//! Scroll mode against a history in memory, which answers as the daemon does.

use pterm_proto::view::{Frame, Span};
use pterm_proto::{Line, Size};
use regex::Regex;

use super::*;
use crate::attach::input::KeyEvent;

const RECT: Rect = Rect { x: 0, y: 0, width: 20, height: 5 };

struct Fixture {
    lines: Vec<String>,
    /// How many lines a page holds at most.
    page_limit: usize,
    scroll: Option<Scroll>,
    fetched: usize,
    copied: Option<String>,
}

fn row(text: &str) -> Row {
    Row(vec![Span { text: text.into(), ..Span::default() }])
}

impl Fixture {
    /// `older` has scrolled off a screen that shows only a prompt.
    fn new(older: impl IntoIterator<Item = impl ToString>) -> Self {
        Self::with_folded(older, Vec::new())
    }

    fn with_folded(older: impl IntoIterator<Item = impl ToString>, folded: Vec<(Line, Line)>) -> Self {
        let lines = older.into_iter().map(|line| line.to_string()).chain(["$ ".into()]).collect();
        let mut fixture = Self { lines, page_limit: usize::MAX, scroll: None, fetched: 0, copied: None };
        let mut pane = PaneScreen::default();
        pane.take_frame(Frame::default().size(Size { cols: 20, rows: 5 }).rows(vec![(0, row("$"))]));
        let page = fixture.page(&Scroll::first_page(&pane)).folded(folded);
        fixture.scroll = Some(Scroll::new(page, &pane, Point::default(), RECT, false));
        fixture.run();
        fixture
    }

    fn page(&mut self, asked: &Lines) -> Page {
        let (count, next) = ((asked.count as usize).min(self.page_limit), Line(self.lines.len() as u64 + 1));
        let from = asked.from.unwrap_or(next - count as u64);
        let lines: Vec<Row> =
            self.lines.iter().skip(from.0 as usize - 1).take(count).map(|line| row(line)).collect();
        self.fetched += lines.len();
        Page::default().from(from).lines(lines).next(next).top(next - 1)
    }

    fn run(&mut self) {
        while let Some(mut scroll) = self.scroll.take() {
            match scroll.advance() {
                ScrollEvent::Close => return,
                ScrollEvent::Idle => return self.scroll = Some(scroll),
                ScrollEvent::Copied(text) => self.copied = Some(text),
                ScrollEvent::Ask(Fetch::Lines(lines)) => {
                    scroll.take_fetched(Fetched::Page(lines.clone(), self.page(&lines)))
                }
                ScrollEvent::Ask(Fetch::Find(find)) => {
                    let regex = Regex::new(find.pattern.as_deref().unwrap_or(r"^\$ ")).unwrap();
                    let found = (1..).map(Line).zip(&self.lines).filter(|(_, text)| regex.is_match(text));
                    let mut found = found.map(|(line, _)| line);
                    let line = match find.backward {
                        true => found.take_while(|line| *line <= find.from).last(),
                        false => found.find(|line| *line >= find.from),
                    };
                    scroll.take_fetched(Fetched::Found(find, line));
                }
            }
            self.scroll = Some(scroll);
        }
    }

    fn types(&mut self, keys: &str) -> &mut Self {
        for c in keys.chars() {
            if let (KeyEvent::Press(key), Some(scroll)) =
                (KeyEvent::of(c.to_string().as_bytes()), &mut self.scroll)
            {
                scroll.press(key);
            }
            self.run();
        }
        self
    }

    fn cursor(&self) -> (u64, usize) {
        let spot = self.scroll.as_ref().unwrap().cursor.spot;
        (spot.line.0, spot.at)
    }
}

#[test]
fn only_the_lines_near_the_view_are_fetched() {
    let mut fixture = Fixture::new(1..=100_000);
    assert_eq!(fixture.cursor(), (100_001, 0));
    assert_eq!(fixture.types("g").cursor(), (1, 0));
    assert_eq!(fixture.types(":50000\r2k").cursor(), (49_998, 0));
    assert!(fixture.fetched < 2000, "{}", fixture.fetched);
}

#[test]
fn a_search_goes_round_and_escape_undoes_it() {
    let mut fixture = Fixture::new(["one Needle", "two", "needle needle"]);
    assert_eq!(fixture.types("?needle\r").cursor(), (3, 7));
    assert_eq!(fixture.types("nn").cursor(), (1, 4));
    assert_eq!(fixture.types("n").cursor(), (3, 7));
    assert_eq!(fixture.types("/tw").cursor(), (2, 0));
    assert_eq!(fixture.types("\x1b").cursor(), (3, 7));
    assert_eq!(fixture.types("/Needle\rn").cursor(), (1, 4));
    assert_eq!(fixture.types("/(\r").scroll.as_ref().unwrap().note(), Some("no match for ("));
}

#[test]
fn a_copy_is_the_text_as_printed() {
    let lines = ["all:\ta long line that wraps twice on this screen", "\t漢字 e\u{301}  ", "", "end"];
    let copy = |keys| Fixture::new(lines).types(keys).copied.clone().unwrap();
    assert_eq!(copy("gV4Gy"), lines.join("\n") + "\n");
    assert_eq!(copy("gWvey"), "a long");
    assert_eq!(copy("2G^v$y"), "漢字 e\u{301}");
    assert_eq!(copy("4Gvlohy"), "\nen");
    assert_eq!(Fixture::new(["abcd", "e", "ijkl"]).types("gl\x16jjly").copied.as_deref(), Some("bc\n\njk"));
}

#[test]
fn a_copy_may_span_more_pages_than_are_kept() {
    let mut fixture = Fixture::new(1..=5000);
    fixture.page_limit = 7;
    let expected: String = (1..=5000).map(|n| format!("{n}\n")).collect();
    assert_eq!(fixture.types("kVgy").copied, Some(expected));
}

#[test]
fn brackets_jump_between_prompts() {
    let mut fixture = Fixture::new(["$ a", "1", "$ b", "2", "3"]);
    assert_eq!(fixture.types("[").cursor(), (3, 0));
    assert_eq!(fixture.types("[[").cursor(), (1, 0));
    assert_eq!(fixture.types("]]").cursor(), (6, 0));
}

#[test]
fn the_cursor_stays_in_view_whatever_is_pressed() {
    const KEYS: &[u8] = b"hjklwbeWBE0^$gGHML{}[]nN*#vVo\x16\x15\x04\x02\x06\x19\x05fa;,3/?\r";
    let mut random = fastrand::Rng::with_seed(1);
    let words = ["a", "\t", "漢", " ", "e\u{301}", "b.c", "$ "];
    let line = |_| (0..random.usize(..30)).map(|_| words[random.usize(..words.len())]).collect::<String>();
    let mut fixture = Fixture::new((0..700).map(line).collect::<Vec<_>>());
    for _ in 0..4000 {
        fixture.types(&char::from(KEYS[random.usize(..KEYS.len())]).to_string());
        if fixture.scroll.is_none() {
            fixture = Fixture::new(&fixture.lines[..700]);
        }
        if random.u8(..50) == 0 {
            fixture.scroll.as_mut().unwrap().resize(random.u16(..30), random.u16(..9));
            fixture.run();
        }
        let scroll = fixture.scroll.as_ref().unwrap();
        let view = scroll.cache.window(scroll.top, scroll.height).unwrap();
        assert!(view.contains(&scroll.cache.place_of(scroll.cursor.spot).unwrap()));
    }
}

#[test]
fn folded_lines_are_neither_walked_over_nor_copied() {
    let mut fixture = Fixture::with_folded(["a", "old", "old", "b"], vec![(Line(2), Line(4))]);
    assert_eq!(fixture.types("gj").cursor(), (4, 0));
    assert_eq!(fixture.types("Vky").copied.as_deref(), Some("a\nb\n"));
}

#[test]
fn a_selection_takes_whole_clusters() {
    let mut fixture = Fixture::new(["a👨‍👩‍👧👍🏽b"]);
    assert_eq!(fixture.types("glvly").copied.as_deref(), Some("👨‍👩‍👧👍🏽"));
}
