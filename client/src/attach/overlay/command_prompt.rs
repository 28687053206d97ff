//! The `:` prompt, with its history and completion from the command table.

use std::sync::{Arc, Mutex, PoisonError};

use pterm_config::{ACTIONS, KeyCommand};
use pterm_proto::compact::Sort;
use pterm_proto::keys::{Code, Key, Modifiers};
use pterm_proto::overview::Overview;
use pterm_proto::view::text_width;

use super::{Overlay, Reaction, Surface};
use crate::attach::field::{Field, cancels};
use crate::attach::geometry::{Point, Rect};
use crate::attach::navigator::FollowUp;
use crate::attach::status::Banner;

const MAX_HISTORY: usize = 200;
const MAX_MENU_ROWS: u16 = 10;

/// The lines that were run, oldest first. It outlives each prompt.
#[derive(Clone, Default)]
pub struct PromptHistory(Arc<Mutex<Vec<String>>>);

impl PromptHistory {
    fn with<T>(&self, action: impl FnOnce(&mut Vec<String>) -> T) -> T {
        action(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[derive(Debug, PartialEq)]
struct Candidate {
    word: String,
    help: String,
}

pub struct CommandPrompt {
    commands: clap::Command,
    history: PromptHistory,
    field: Field,
    /// While Up and Down go through the history: what was typed before, and how far back the line is.
    recall: Option<(String, usize)>,
    /// What Tab offered, and which of that is in the line.
    menu: Vec<Candidate>,
    chosen: Option<usize>,
}

impl CommandPrompt {
    pub fn new(mut commands: clap::Command, history: PromptHistory) -> Self {
        commands.build();
        Self { commands, history, field: Field::default(), recall: None, menu: Vec::new(), chosen: None }
    }

    /// The first Tab completes as far as all candidates agree. Later ones go through them.
    fn complete(&mut self, forward: bool, overview: &Overview) {
        let count = self.menu.len();
        if count > 0 {
            let next = self.chosen.map_or(if forward { 0 } else { count - 1 }, |at| {
                (at + if forward { 1 } else { count - 1 }) % count
            });
            self.chosen = Some(next);
            return self.field.replace_word(&self.menu[next].word);
        }
        self.menu = candidates(&self.commands, self.field.before_cursor(), overview);
        let Some(first) = self.menu.first().map(|candidate| candidate.word.clone()) else { return };
        if self.menu.len() == 1 {
            self.menu.clear();
            return self.field.replace_word(&(first + " "));
        }
        let is_shared = |end: &usize| {
            first.get(..*end).is_some_and(|start| self.menu.iter().all(|it| it.word.starts_with(start)))
        };
        self.field.replace_word(&first[..(0..=first.len()).rfind(is_shared).unwrap_or(0)]);
    }

    /// Goes through the earlier lines that begin with what was typed.
    fn recall(&mut self, step: isize) {
        let (typed, back) = self.recall.get_or_insert_with(|| (self.field.text().into(), 0));
        let earlier = |lines: &mut Vec<String>| {
            Vec::from_iter(lines.iter().rev().filter(|line| line.starts_with(&**typed)).cloned())
        };
        let lines = [vec![typed.clone()], self.history.with(earlier)].concat();
        *back = back.saturating_add_signed(step).min(lines.len() - 1);
        self.field = Field::new(lines[*back].clone());
    }

    fn submit(&self) -> Reaction {
        let line = self.field.text().trim();
        if line.is_empty() {
            return Reaction::Close;
        }
        self.history.with(|lines| {
            lines.retain(|known| known != line);
            lines.push(line.into());
            lines.drain(..lines.len().saturating_sub(MAX_HISTORY));
        });
        let command = KeyCommand::parse(line);
        Reaction::done(|nav| nav.follow_up(FollowUp::Run(command)))
    }

    fn draw_menu(&self, surface: &mut Surface<'_>) {
        let (area, theme) = (surface.area, surface.theme);
        let height = (self.menu.len().min(MAX_MENU_ROWS.into()) as u16).min(area.height.saturating_sub(1));
        let y = if surface.line.y == 0 { 1 } else { surface.line.y.saturating_sub(height) };
        let first = self.chosen.map_or(0, |at| (at + 1).saturating_sub(height.into()));
        let width = self.menu.iter().map(|candidate| text_width(&candidate.word)).max().unwrap_or(0);
        for ((index, candidate), y) in self.menu.iter().enumerate().skip(first).zip(y..y + height) {
            let is_chosen = self.chosen == Some(index);
            let word = if is_chosen { theme.badge(&theme.accent) } else { theme.shaded(&theme.plain) };
            let mut pen = surface.canvas.pen(Rect { y, ..surface.line });
            pen.column(&format!("    {}", candidate.word), width + 6, &word);
            pen.column(&format!(" {}", candidate.help), u16::MAX, &theme.shaded(&theme.muted));
        }
    }
}

impl Overlay for CommandPrompt {
    fn press(&mut self, key: Key, overview: &Overview) -> Reaction {
        if key.code != Code::Tab {
            (self.menu, self.chosen) = (Vec::new(), None);
        }
        match (key.modifiers, key.code) {
            _ if cancels(key) => return Reaction::Close,
            (_, Code::Enter) => return self.submit(),
            (modifiers, Code::Tab) => self.complete(modifiers == Modifiers::NONE, overview),
            (_, Code::Up) | (Modifiers::CTRL, Code::Char('p')) => self.recall(1),
            (_, Code::Down) | (Modifiers::CTRL, Code::Char('n')) => self.recall(-1),
            _ => {
                self.recall = None;
                self.field.press(key);
            }
        }
        Reaction::Stay
    }

    fn paste(&mut self, text: &str, _: &Overview) {
        self.field.insert(text);
    }

    fn draw(&self, surface: &mut Surface<'_>) -> Option<Point> {
        self.draw_menu(surface);
        let hint = match self.menu.len() {
            0 if self.field.text().is_empty() => "Tab completes, Up recalls".into(),
            more if more > usize::from(MAX_MENU_ROWS) => format!("{more} choices"),
            _ => String::new(),
        };
        Banner::new(":", &surface.theme.warning, hint).with_field(&self.field).draw(
            surface.canvas,
            surface.line,
            surface.theme,
        )
    }
}

/// What the last word of `line` can become.
fn candidates(root: &clap::Command, line: &str, overview: &Overview) -> Vec<Candidate> {
    let (before, partial) = line.rsplit_once(' ').unwrap_or(("", line));
    let words: Vec<&str> = before.split_whitespace().collect();
    let command = words.iter().fold(root, |command, word| command.find_subcommand(word).unwrap_or(command));
    let candidate =
        |word: &str, help: Option<String>| Candidate { word: word.into(), help: help.unwrap_or_default() };
    let shown_arguments = || command.get_arguments().filter(|arg| !arg.is_hide_set() && !arg.is_global_set());
    let flag = words.last().and_then(|word| word.strip_prefix("--"));
    let flag = shown_arguments()
        .find(|arg| flag.is_some() && arg.get_long() == flag && arg.get_action().takes_values());

    let mut all = Vec::new();
    if words.is_empty() {
        all.extend(ACTIONS.iter().map(|info| candidate(info.name, Some(info.help.into()))));
        all.push(candidate("exec", Some("run a script in the background".into())));
    }
    if words.contains(&"--") || (!words.is_empty() && std::ptr::eq(command, root)) {
        // A program's arguments follow, or the command is unknown.
    } else if command.has_subcommands() {
        let shown = command.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help");
        all.extend(shown.map(|it| candidate(it.get_name(), it.get_about().map(ToString::to_string))));
    } else if partial.starts_with('-') {
        let flags =
            shown_arguments().filter_map(|arg| Some((format!("--{}", arg.get_long()?), arg.get_help())));
        all.extend(flags.map(|(flag, help)| candidate(&flag, help.map(ToString::to_string))));
    } else {
        let arguments = flag.map_or_else(|| command.get_positionals().collect(), |flag| vec![flag]);
        let values = arguments.iter().flat_map(|arg| arg.get_possible_values());
        all.extend(
            values.map(|value| candidate(value.get_name(), value.get_help().map(ToString::to_string))),
        );
        match flag.and_then(clap::Arg::get_long).or(words.first().copied()) {
            Some("workspace") => all.extend(overview.workspaces.iter().map(|it| candidate(&it.name, None))),
            name if flag.is_some() && name != Some("to") => {}
            _ => {
                all.extend(overview.sessions.iter().map(|it| candidate(&it.name, Some(it.state.to_string()))))
            }
        }
    }
    all.retain(|candidate| candidate.word.starts_with(partial));
    all.order_by(|a, b| a.word.cmp(&b.word));
    all.dedup_by(|a, b| a.word == b.word);
    all
}
