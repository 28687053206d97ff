//! The keys of scroll mode: vi's, the arrows, and those of tmux's Emacs table that do not clash.

use std::sync::LazyLock;

use pterm_proto::Line;
use pterm_proto::keys::{Code, Key, Modifiers};
use regex::Regex;

use super::book::{Place, Spot};
use super::motion::Motion;
use super::search::Search;
use super::{Scroll, Shape, Step};
use crate::attach::field::{Field, cancels};
use crate::attach::geometry::Point;

const MOST_REPEATS: u64 = 9999;

#[derive(Clone, Copy)]
enum Command {
    Move(Motion),
    Down(i32),
    Roll(i32),
    /// By halves of the view.
    Page(i32),
    /// To the row that is this many halves down the view.
    Row(u16),
    /// To this line, unless a count names another.
    Line(Line),
    AskLine,
    AskCharacter {
        backward: bool,
        till: bool,
    },
    CharacterAgain {
        reverse: bool,
    },
    AskPattern {
        backward: bool,
    },
    SearchAgain {
        reverse: bool,
    },
    SearchWord {
        backward: bool,
    },
    Prompt {
        backward: bool,
    },
    Paragraph {
        backward: bool,
    },
    Select(Shape),
    OtherEnd,
    Copy,
    Cancel,
    Close,
}

/// Commands that belong together, each with its keys. Help shows the first key of each, where there is a text.
type Group = (&'static str, &'static [(&'static str, Command)]);

const KEYS: &[Group] = {
    use Command::*;
    use Motion::{Indentation, Left, LineEnd, LineStart, NextWord, PreviousWord, Right, WordEnd};
    &[
        (
            "move, as do the arrows",
            &[
                ("h Left Backspace", Move(Left)),
                ("j Down C-n", Down(1)),
                ("k Up C-p", Down(-1)),
                ("l Right", Move(Right)),
            ],
        ),
        (
            "move by words",
            &[
                ("w M-f C-Right", Move(NextWord { big: false })),
                ("b M-b C-Left", Move(PreviousWord { big: false })),
                ("e", Move(WordEnd { big: false })),
            ],
        ),
        (
            "",
            &[
                ("W", Move(NextWord { big: true })),
                ("B", Move(PreviousWord { big: true })),
                ("E", Move(WordEnd { big: true })),
            ],
        ),
        ("", &[("0 Home C-a", Move(LineStart)), ("^ M-m", Move(Indentation)), ("$ End", Move(LineEnd))]),
        (
            "",
            &[
                ("f", AskCharacter { backward: false, till: false }),
                ("F", AskCharacter { backward: true, till: false }),
            ],
        ),
        (
            "",
            &[
                ("t", AskCharacter { backward: false, till: true }),
                ("T", AskCharacter { backward: true, till: true }),
            ],
        ),
        ("", &[(";", CharacterAgain { reverse: false }), (",", CharacterAgain { reverse: true })]),
        (
            "",
            &[
                ("C-y K C-Up", Roll(-1)),
                ("C-e J C-Down", Roll(1)),
                ("PageUp C-b M-v", Page(-2)),
                ("PageDown C-f", Page(2)),
            ],
        ),
        (
            "",
            &[
                ("H", Row(0)),
                ("M", Row(1)),
                ("L", Row(2)),
                ("{", Paragraph { backward: true }),
                ("}", Paragraph { backward: false }),
            ],
        ),
        ("half a page up, down", &[("C-u M-Up", Page(-1)), ("C-d M-Down", Page(1))]),
        (
            "first, last, any line",
            &[
                ("g M-<", Line(pterm_proto::Line(1))),
                ("G M->", Line(pterm_proto::Line(u64::MAX))),
                (":", AskLine),
            ],
        ),
        ("previous, next command", &[("[", Prompt { backward: true }), ("]", Prompt { backward: false })]),
        (
            "search down, up",
            &[("/ C-s", AskPattern { backward: false }), ("? C-r", AskPattern { backward: true })],
        ),
        (
            "next, previous match",
            &[("n", SearchAgain { reverse: false }), ("N", SearchAgain { reverse: true })],
        ),
        (
            "",
            &[
                ("*", SearchWord { backward: false }),
                ("#", SearchWord { backward: true }),
                ("o", OtherEnd),
                ("Esc C-g", Cancel),
            ],
        ),
        (
            "select text, lines, block",
            &[
                ("v Space C-Space", Select(Shape::Characters)),
                ("V", Select(Shape::Lines)),
                ("C-v R", Select(Shape::Block)),
            ],
        ),
        ("copy and leave", &[("y Enter C-j M-w C-w", Copy)]),
        ("leave", &[("q C-c", Close)]),
    ]
};

/// The main keys, and what they do.
pub fn help() -> impl Iterator<Item = (String, &'static str)> {
    KEYS.iter().filter(|(help, _)| !help.is_empty()).map(|(help, commands)| {
        (commands.iter().filter_map(|(keys, _)| keys.split(' ').next()).collect::<Vec<_>>().join(" "), *help)
    })
}

fn command_of(key: Key) -> Option<Command> {
    static BOUND: LazyLock<Vec<(Key, Command)>> = LazyLock::new(|| {
        let commands = KEYS.iter().flat_map(|(_, commands)| *commands);
        commands
            .flat_map(|(keys, command)| keys.split(' ').filter_map(|key| Some((key.parse().ok()?, *command))))
            .collect()
    });
    BOUND.iter().find(|(bound, _)| *bound == key).map(|(_, command)| *command)
}

#[derive(Default)]
pub struct Keyboard {
    expects: Expects,
    count: Option<u64>,
    last_character: Option<Motion>,
}

#[derive(Default)]
enum Expects {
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
        from: (Place, Spot),
        before: Option<Search>,
    },
}

impl Keyboard {
    pub fn question(&self) -> Option<(&'static str, &Field)> {
        match &self.expects {
            Expects::Line(field) => Some(("go to line", field)),
            Expects::Pattern { field, backward, .. } => {
                Some((if *backward { "search up" } else { "search down" }, field))
            }
            Expects::Command | Expects::Character { .. } => None,
        }
    }
}

impl Scroll {
    pub fn press(&mut self, key: Key) {
        let typed = match key {
            Key { code: Code::Char(c), modifiers: Modifiers::NONE } => Some(c),
            _ => None,
        };
        match std::mem::take(&mut self.keyboard.expects) {
            Expects::Command => match (typed.and_then(|c| c.to_digit(10)), self.keyboard.count) {
                (Some(digit @ 1..), count) | (Some(digit), count @ Some(_)) => {
                    self.keyboard.count =
                        Some(count.unwrap_or(0).saturating_mul(10).saturating_add(digit.into()));
                }
                _ => command_of(key).into_iter().for_each(|command| self.obey(command)),
            },
            Expects::Character { backward, till } => {
                if let Some(wanted) = typed {
                    self.keyboard.last_character = Some(Motion::Character { wanted, backward, till });
                    self.obey(Command::CharacterAgain { reverse: false });
                }
            }
            Expects::Line(field) if key.code == Code::Enter => match field.text().trim().parse() {
                Ok(line) => self.queue([Step::Move(Motion::Line(Line(line)))]),
                Err(_) => self.abandon(format!("{:?} is no line number", field.text())),
            },
            Expects::Line(_) if cancels(key) => {}
            Expects::Pattern { from, before, .. } if cancels(key) => {
                ((self.top, self.cursor.spot), self.search) = (from, before);
                self.steps.clear();
                self.queue([Step::Reveal]);
            }
            Expects::Pattern { field, from, backward, before } if key.code == Code::Enter => {
                // With nothing typed, the last search goes on.
                if field.text().is_empty() {
                    self.search = before.map(|search| Search { backward, ..search });
                    self.queue([Step::Search { from, backward }]);
                }
            }
            expects => {
                self.keyboard.expects = expects;
                self.edit(|field| field.press(key));
            }
        }
    }

    /// Changes the text that is being asked for. Returns whether there is one.
    pub fn edit(&mut self, change: impl FnOnce(&mut Field)) -> bool {
        match &mut self.keyboard.expects {
            Expects::Line(field) => change(field),
            Expects::Pattern { field, backward, from, .. } => {
                change(field);
                self.search = Search::new(field.text(), *backward);
                self.steps = [Step::Search { from: *from, backward: *backward }].into();
            }
            Expects::Command | Expects::Character { .. } => return false,
        }
        true
    }

    fn obey(&mut self, command: Command) {
        let (height, from) = (self.height, (self.top, self.cursor.spot));
        let count = self.keyboard.count.take();
        let times = count.unwrap_or(1).min(MOST_REPEATS) as usize;
        let repeat = |step: &dyn Fn() -> Step| (0..times).map(|_| step()).collect();
        let steps: Vec<Step> = match command {
            Command::Move(motion) => repeat(&|| Step::Move(motion)),
            Command::Down(rows) => repeat(&|| Step::Down(rows)),
            Command::Roll(rows) => repeat(&|| Step::Roll(rows)),
            Command::Page(halves) => repeat(&|| Step::Page(halves * i32::from(((height - 1) / 2).max(1)))),
            Command::Row(halves) => vec![Step::Point(Point { x: 0, y: (height - 1) * halves / 2 })],
            Command::Line(line) => vec![Step::Move(Motion::Line(count.map_or(line, Line)))],
            Command::CharacterAgain { reverse } => match self.keyboard.last_character {
                Some(Motion::Character { wanted, backward, till }) => {
                    repeat(&|| Step::Move(Motion::Character { wanted, backward: backward != reverse, till }))
                }
                _ => Vec::new(),
            },
            Command::SearchAgain { reverse } => self
                .search
                .iter()
                .map(|search| Step::Search { from, backward: search.backward != reverse })
                .collect(),
            Command::SearchWord { backward } => self.search_word(backward).into_iter().collect(),
            Command::Prompt { backward } => repeat(&|| Step::Jump { to: None, backward }),
            Command::Paragraph { backward } => {
                let blank = Regex::new(r"^\s*$").ok();
                repeat(&|| Step::Jump { to: blank.clone(), backward })
            }
            Command::Copy => vec![Step::Copy, Step::Close],
            Command::Close => vec![Step::Close],
            Command::Cancel if self.anchor.is_none() => vec![Step::Close],
            Command::Cancel => vec![Step::Select(None)],
            Command::Select(shape) => match &mut self.anchor {
                Some((present, _)) if *present != shape => {
                    *present = shape;
                    Vec::new()
                }
                _ => vec![Step::Select(Some(shape))],
            },
            Command::OtherEnd => {
                if let Some((_, anchor)) = &mut self.anchor {
                    std::mem::swap(anchor, &mut self.cursor);
                }
                vec![Step::Reveal]
            }
            Command::AskLine => return self.ask(Expects::Line(Field::default()), None),
            Command::AskCharacter { backward, till } => {
                return self.ask(Expects::Character { backward, till }, count);
            }
            Command::AskPattern { backward } => {
                let before = self.search.take();
                return self.ask(Expects::Pattern { field: Field::default(), backward, from, before }, None);
            }
        };
        self.queue(steps);
    }

    fn ask(&mut self, expects: Expects, count: Option<u64>) {
        (self.keyboard.expects, self.keyboard.count, self.note) = (expects, count, None);
    }

    fn search_word(&mut self, backward: bool) -> Option<Step> {
        let spot = self.cursor.spot;
        let text = self.book.text(spot.line).ok()?;
        let word = text.words(false).find(|word| word.end > spot.at)?;
        self.search = Search::new(&regex::escape(&text.text[word.clone()]), backward);
        Some(Step::Search { from: (self.top, Spot { at: word.start, ..spot }), backward })
    }
}

#[cfg(test)]
#[test]
fn every_key_of_the_table_is_known_and_bound_once() {
    let names = KEYS.iter().flat_map(|(_, commands)| *commands).flat_map(|(keys, _)| keys.split(' '));
    let mut keys = std::collections::HashSet::new();
    for name in names {
        assert!(keys.insert(name.parse::<Key>().unwrap()), "{name}");
    }
}
