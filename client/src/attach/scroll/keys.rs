//! Turns keys into steps, keeping track of counts and of what is being asked for.

use pterm_proto::Line;
use pterm_proto::keys::{Code, Key, Modifiers};
use regex::Regex;

use super::cache::{CharPos, RowPos};
use super::commands::{ViCommand, command_of};
use super::motion::Motion;
use super::search::SearchTerm;
use super::{Scroll, ScrollStep};
use crate::attach::field::{Field, cancels};
use crate::attach::geometry::Point;

const MAX_REPEATS: u64 = 9999;

#[derive(Default)]
pub struct KeyState {
    expects: PendingArgument,
    count: Option<u64>,
    last_character: Option<Motion>,
}

#[derive(Default)]
enum PendingArgument {
    #[default]
    Command,
    Character {
        backward: bool,
        till: bool,
    },
    Line(Field),
    Pattern {
        field: Field,
        backward: bool,
        from: (RowPos, CharPos),
        before: Option<SearchTerm>,
    },
}

impl KeyState {
    pub fn question(&self) -> Option<(&'static str, &Field)> {
        match &self.expects {
            PendingArgument::Line(field) => Some(("go to line", field)),
            PendingArgument::Pattern { field, backward, .. } => {
                Some((if *backward { "search up" } else { "search down" }, field))
            }
            PendingArgument::Command | PendingArgument::Character { .. } => None,
        }
    }
}

impl Scroll {
    pub fn press(&mut self, key: Key) {
        let typed = match key {
            Key { code: Code::Char(c), modifiers: Modifiers::NONE } => Some(c),
            _ => None,
        };
        match std::mem::take(&mut self.keys.expects) {
            PendingArgument::Command => match (typed.and_then(|c| c.to_digit(10)), self.keys.count) {
                (Some(digit @ 1..), count) | (Some(digit), count @ Some(_)) => {
                    self.keys.count =
                        Some(count.unwrap_or(0).saturating_mul(10).saturating_add(digit.into()));
                }
                _ => command_of(key).into_iter().for_each(|command| self.run(command)),
            },
            PendingArgument::Character { backward, till } => {
                if let Some(wanted) = typed {
                    self.keys.last_character = Some(Motion::Character { wanted, backward, till });
                    self.run(ViCommand::CharacterAgain(false));
                }
            }
            PendingArgument::Line(field) if key.code == Code::Enter => match field.text().trim().parse() {
                Ok(line) => self.queue([ScrollStep::Move(Motion::Line(Line(line)))]),
                Err(_) => self.abandon(format!("{:?} is no line number", field.text())),
            },
            PendingArgument::Line(_) if cancels(key) => {}
            PendingArgument::Pattern { from, before, .. } if cancels(key) => {
                ((self.top, self.cursor.spot), self.search) = (from, before);
                self.steps.clear();
                self.queue([ScrollStep::Reveal]);
            }
            PendingArgument::Pattern { field, from, backward, before } if key.code == Code::Enter => {
                // With nothing typed, the last search goes on.
                if field.text().is_empty() {
                    self.search = before.map(|search| SearchTerm { backward, ..search });
                    self.queue([ScrollStep::Search { from, backward }]);
                }
            }
            expects => {
                self.keys.expects = expects;
                self.edit(|field| field.press(key));
            }
        }
    }

    /// Changes the text that is being asked for. If none is, nothing happens.
    pub fn edit(&mut self, change: impl FnOnce(&mut Field)) {
        match &mut self.keys.expects {
            PendingArgument::Line(field) => change(field),
            PendingArgument::Pattern { field, backward, from, .. } => {
                change(field);
                self.search = SearchTerm::new(field.text(), *backward);
                self.steps = [ScrollStep::Search { from: *from, backward: *backward }].into();
            }
            PendingArgument::Command | PendingArgument::Character { .. } => {}
        }
    }

    fn run(&mut self, command: ViCommand) {
        let (height, from) = (self.height, (self.top, self.cursor.spot));
        let count = self.keys.count.take();
        let times = count.unwrap_or(1).min(MAX_REPEATS) as usize;
        let repeat = |step: &dyn Fn() -> ScrollStep| (0..times).map(|_| step()).collect();
        let steps: Vec<ScrollStep> = match command {
            ViCommand::Move(motion) => repeat(&|| ScrollStep::Move(motion)),
            ViCommand::Down(rows) => repeat(&|| ScrollStep::Down(rows)),
            ViCommand::Roll(rows) => repeat(&|| ScrollStep::Roll(rows)),
            ViCommand::Page(halves) => {
                repeat(&|| ScrollStep::Page(halves * i32::from(((height - 1) / 2).max(1))))
            }
            ViCommand::Row(halves) => vec![ScrollStep::Point(Point { x: 0, y: (height - 1) * halves / 2 })],
            ViCommand::GoTo(line) => vec![ScrollStep::Move(Motion::Line(count.map_or(line, Line)))],
            ViCommand::CharacterAgain(reverse) => match self.keys.last_character {
                Some(Motion::Character { wanted, backward, till }) => repeat(&|| {
                    ScrollStep::Move(Motion::Character { wanted, backward: backward != reverse, till })
                }),
                _ => Vec::new(),
            },
            ViCommand::SearchAgain(reverse) => self
                .search
                .iter()
                .map(|search| ScrollStep::Search { from, backward: search.backward != reverse })
                .collect(),
            ViCommand::SearchWord(backward) => self.search_word(backward).into_iter().collect(),
            ViCommand::Prompt(backward) => repeat(&|| ScrollStep::Jump { to: None, backward }),
            ViCommand::Paragraph(backward) => {
                let blank = Regex::new(r"^\s*$").ok();
                repeat(&|| ScrollStep::Jump { to: blank.clone(), backward })
            }
            ViCommand::Copy => vec![ScrollStep::Copy, ScrollStep::Close],
            ViCommand::Close => vec![ScrollStep::Close],
            ViCommand::Cancel if self.anchor.is_none() => vec![ScrollStep::Close],
            ViCommand::Cancel => vec![ScrollStep::Select(None)],
            ViCommand::Select(shape) => match &mut self.anchor {
                Some((present, _)) if *present != shape => {
                    *present = shape;
                    Vec::new()
                }
                _ => vec![ScrollStep::Select(Some(shape))],
            },
            ViCommand::OtherEnd => {
                if let Some((_, anchor)) = &mut self.anchor {
                    std::mem::swap(anchor, &mut self.cursor);
                }
                vec![ScrollStep::Reveal]
            }
            ViCommand::AskLine => return self.ask(PendingArgument::Line(Field::default()), None),
            ViCommand::AskCharacter(backward, till) => {
                return self.ask(PendingArgument::Character { backward, till }, count);
            }
            ViCommand::AskPattern(backward) => {
                let before = self.search.take();
                return self
                    .ask(PendingArgument::Pattern { field: Field::default(), backward, from, before }, None);
            }
        };
        self.queue(steps);
    }

    fn ask(&mut self, expects: PendingArgument, count: Option<u64>) {
        (self.keys.expects, self.keys.count, self.note) = (expects, count, None);
    }

    fn search_word(&mut self, backward: bool) -> Option<ScrollStep> {
        let spot = self.cursor.spot;
        let text = self.cache.text(spot.line).ok()?;
        let word = text.words(false).find(|word| word.end > spot.at)?;
        self.search = SearchTerm::new(&regex::escape(&text.text[word.clone()]), backward);
        Some(ScrollStep::Search { from: (self.top, CharPos { at: word.start, ..spot }), backward })
    }
}
