//! What takes the keys in place of the focused pane: lists, prompts and questions.

mod chooser;
mod command_prompt;
mod completion;
mod confirm;
mod finder;
mod help;
mod numbers;
mod pager;
mod picker;
mod prompt;
mod tree;

pub use chooser::Chooser;
pub use command_prompt::{CommandPrompt, PromptHistory};
pub use confirm::Confirm;
pub use finder::Finder;
pub use help::Help;
pub use numbers::PaneNumbers;
pub use pager::Pager;
pub use prompt::TextPrompt;
use pterm_proto::keys::Key;
use pterm_proto::overview::Overview;

use super::calls::{AppEvent, Backend};
use super::geometry::{Point, Rect};
use super::input::MouseReport;
use super::navigator::{Continuation, Navigator};
use super::terminal::Canvas;
use super::theme::Theme;

/// What an overlay makes of an input.
pub enum Reaction {
    Stay,
    /// The key is to come again once the overlay is no longer busy.
    Again,
    Close,
    /// Closes the overlay, and leaves the key to what lies beneath.
    Pass,
    /// Closes the overlay, and does this.
    Done(Continuation),
    /// Opens another overlay above this one.
    Open(Box<dyn Overlay>),
}

impl Reaction {
    fn done(then: impl FnOnce(&mut Navigator) + Send + 'static) -> Self {
        Self::Done(Box::new(then))
    }
}

/// Where and with what an overlay draws.
pub struct Surface<'a> {
    pub canvas: &'a mut Canvas,
    /// The part of the terminal that the panes have.
    pub area: Rect,
    /// The row of the status line.
    pub line: Rect,
    pub theme: &'a Theme,
    pub overview: &'a Overview,
}

pub trait Overlay: Send {
    fn press(&mut self, key: Key, overview: &Overview) -> Reaction;

    /// Returns where the cursor is, unless it is hidden.
    fn draw(&self, surface: &mut Surface<'_>) -> Option<Point>;

    fn point(&mut self, _report: MouseReport, _overview: &Overview) -> Reaction {
        Reaction::Stay
    }

    fn paste(&mut self, _text: &str, _overview: &Overview) {}

    /// Whether the person cannot see the panes behind it.
    fn hides_panes(&self) -> bool {
        false
    }

    /// Whether keys must wait until the daemon has answered.
    fn is_busy(&self) -> bool {
        false
    }

    /// Starts the calls that the last input has made necessary.
    fn settle(&mut self, _overview: &Overview, _calls: Option<&Backend>) {}

    /// Takes an event of its own calls, and hands any other back.
    fn take_event(&mut self, event: AppEvent) -> Option<AppEvent> {
        Some(event)
    }

    /// Notes that the terminal has what was last drawn.
    fn acknowledge(&mut self) {}
}
