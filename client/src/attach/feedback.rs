//! What the client has to tell the person: a passing message, bells and copies, and why it exits.

use std::collections::VecDeque;
use std::time::Duration;

use pterm_proto::Error;
use tokio::time::Instant;

use super::terminal::Passthrough;

const MESSAGE_TIME: Duration = Duration::from_secs(4);
/// How many bells, notifications and copies may wait for a terminal that is behind.
const MAX_EFFECTS: usize = 16;

pub enum ExitReason {
    /// The client left in good order, and prints this.
    Left(String),
    HungUp,
    Failed(Error),
}

#[derive(Default)]
pub struct Feedback {
    /// The message in the status line, and when it expires.
    message: Option<(String, Instant)>,
    changed: bool,
    repaint: bool,
    effects: VecDeque<Passthrough>,
    exit: Option<ExitReason>,
}

impl Feedback {
    pub fn say(&mut self, message: impl Into<String>) {
        (self.message, self.changed) = (Some((message.into(), Instant::now() + MESSAGE_TIME)), true);
    }

    pub fn message(&self) -> Option<&str> {
        self.message.as_ref().map(|(text, _)| text.as_str())
    }

    pub fn clear(&mut self) {
        self.changed |= self.message.take().is_some();
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.message.as_ref().map(|(_, until)| *until)
    }

    pub fn expire(&mut self, now: Instant) {
        self.changed |= self.message.take_if(|(_, until)| *until <= now).is_some();
    }

    /// Whether a message came or went since the last call.
    pub fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.changed)
    }

    pub fn ask_for_repaint(&mut self) {
        self.repaint = true;
    }

    /// Whether the terminal is to be painted from scratch.
    pub fn take_repaint(&mut self) -> bool {
        std::mem::take(&mut self.repaint)
    }

    pub fn pass_on(&mut self, effect: Passthrough) {
        if self.effects.len() == MAX_EFFECTS {
            self.effects.pop_front();
        }
        self.effects.push_back(effect);
    }

    pub fn next_effect(&mut self) -> Option<Passthrough> {
        self.effects.pop_front()
    }

    /// Makes the client exit. The first reason counts.
    pub fn leave(&mut self, reason: ExitReason) {
        self.exit.get_or_insert(reason);
    }

    pub fn is_leaving(&self) -> bool {
        self.exit.is_some()
    }

    pub fn take_exit(&mut self) -> Option<ExitReason> {
        self.exit.take()
    }
}
