//! The `:` prompt, with its history and its menu of completions.

use std::sync::{Arc, Mutex, PoisonError};

use pterm_config::KeyCommand;
use pterm_proto::keys::{Code, Key, Modifiers};
use pterm_proto::overview::Overview;
use pterm_proto::view::text_width;

use super::completion::{Candidate, candidates};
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
            let mut writer = surface.canvas.writer(Rect { y, ..surface.line });
            writer.column(&format!("    {}", candidate.word), width + 6, &word);
            writer.column(&format!(" {}", candidate.help), u16::MAX, &theme.shaded(&theme.muted));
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
