//! Queues the terminal's input, and picks out the prefix and the keys that are bound after it.

use std::collections::VecDeque;
use std::time::Duration;

use pterm_config::{Action, Config};
use pterm_proto::keys::{Code, Key, Modifiers};
use tokio::time::Instant;

use super::field::cancels;
use super::input::{InputEvent, KeyEvent, character_length};

/// For how long a resize key works again without the prefix, as with tmux's `repeat-time`.
const REPEAT_TIME: Duration = Duration::from_millis(500);
/// For how long the detach key waits its turn behind input that waits for the daemon.
const DETACH_TIMEOUT: Duration = Duration::from_secs(2);
/// With this many inputs waiting, the terminal is not read.
const MAX_QUEUED: usize = 16 << 10;

pub enum Routed {
    /// Characters for the focused program.
    Text(Vec<u8>),
    /// A release or an unknown sequence, for the focused program.
    Raw(Vec<u8>),
    /// A key for whatever has the focus, with the bytes that it came as.
    Press(Key, Vec<u8>),
    Action(Action),
    /// The prefix, or a key that cancels it.
    Consumed,
    /// A key that means nothing after the prefix.
    Unbound,
    /// A paste, or a mouse or focus report.
    Other(InputEvent),
}

pub struct Keyboard {
    prefix_key: Key,
    bindings: Vec<(Key, Action)>,
    prefix: Prefix,
    changed: bool,
    queue: VecDeque<InputEvent>,
    /// When a detach key that is still in the queue takes effect regardless.
    detach_at: Option<Instant>,
    /// The keys whose press pterm took, so that the program must not hear of their release.
    swallowed: Vec<Code>,
    last_input: Option<Instant>,
}

#[derive(Default)]
enum Prefix {
    #[default]
    Idle,
    /// The prefix was the last key, and came as these bytes.
    Pressed(Vec<u8>),
    RepeatsUntil(Instant),
}

impl Keyboard {
    pub fn new(config: &Config) -> Self {
        let (prefix, changed, queue, detach_at, swallowed, last_input) = Default::default();
        let (prefix_key, bindings) = (config.prefix, config.bindings());
        Self { prefix_key, bindings, prefix, changed, queue, detach_at, swallowed, last_input }
    }

    pub fn is_prefixed(&self) -> bool {
        matches!(self.prefix, Prefix::Pressed(_))
    }

    /// Whether the prefix was pressed or used since the last call.
    pub fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.changed)
    }

    pub fn is_full(&self) -> bool {
        self.queue.len() >= MAX_QUEUED
    }

    /// When the client must detach, though the key for it is still in the queue.
    pub fn deadline(&self) -> Option<Instant> {
        self.detach_at.filter(|_| !self.queue.is_empty())
    }

    /// Whether something that was typed may still be on its way.
    pub fn typed_lately(&self) -> bool {
        self.last_input.is_some_and(|moment| moment.elapsed() < Duration::from_secs(10))
    }

    /// The keys that run `action`, as in `C-b d`.
    pub fn chord(&self, action: Action) -> Option<String> {
        self.bindings
            .iter()
            .find(|(_, bound)| *bound == action)
            .map(|(key, _)| format!("{} {key}", self.prefix_key))
    }

    pub fn push(&mut self, input: InputEvent) {
        self.detach_at = self.deadline();
        if pressed(&input).and_then(|key| self.action_of(key)) == Some(Action::Detach) {
            let before = self.queue.iter().rev().take(8).find_map(pressed);
            if before.map_or(self.is_prefixed(), |before| before == self.prefix_key) {
                self.detach_at.get_or_insert(Instant::now() + DETACH_TIMEOUT);
            }
        }
        self.queue.push_back(input);
    }

    /// The next input. `typing` says that keys go to a program, which takes text in runs.
    pub fn next(&mut self, typing: bool) -> Option<Routed> {
        loop {
            let input = self.queue.pop_front()?;
            self.last_input = Some(Instant::now());
            let may_hold_prefix = self.prefix_key.modifiers == Modifiers::NONE;
            let bytes = match input {
                InputEvent::Text(text)
                    if typing && matches!(self.prefix, Prefix::Idle) && !may_hold_prefix =>
                {
                    return Some(Routed::Text(text));
                }
                InputEvent::Text(mut text) => {
                    let rest = text.split_off(character_length(&text).unwrap_or(text.len()));
                    if !rest.is_empty() {
                        self.queue.push_front(InputEvent::Text(rest));
                    }
                    text
                }
                InputEvent::Key(bytes) => bytes,
                other => {
                    if other == InputEvent::PasteStart {
                        self.prefix = Prefix::Idle;
                    }
                    return Some(Routed::Other(other));
                }
            };
            match KeyEvent::of(&bytes) {
                // Esc and then the prefix, typed so quickly that they look like one key with Alt.
                KeyEvent::Press(_) if matches!(bytes[..], [0x1b, key] if KeyEvent::of(&[key]) == KeyEvent::Press(self.prefix_key)) => {
                    bytes.iter().rev().for_each(|byte| self.queue.push_front(InputEvent::Key(vec![*byte])))
                }
                KeyEvent::Press(key) => return Some(self.press(key, bytes)),
                KeyEvent::Release(key) if self.swallowed.contains(&key.code) => {
                    self.swallowed.retain(|code| *code != key.code)
                }
                KeyEvent::Unknown if self.is_prefixed() => return Some(self.press(Code::F(0).into(), bytes)),
                _ if typing => return Some(Routed::Raw(bytes)),
                _ => {}
            }
        }
    }

    fn action_of(&self, key: Key) -> Option<Action> {
        self.bindings.iter().find(|(bound, _)| *bound == key).map(|(_, action)| *action)
    }

    fn press(&mut self, key: Key, bytes: Vec<u8>) -> Routed {
        self.changed |= self.is_prefixed();
        self.swallowed.retain(|code| *code != key.code);
        let event = match (std::mem::take(&mut self.prefix), self.action_of(key)) {
            (Prefix::Pressed(first), _) if key == self.prefix_key => return Routed::Press(key, first),
            (Prefix::Pressed(_), Some(action)) => Routed::Action(action),
            (Prefix::Pressed(_), None) if cancels(key) => Routed::Consumed,
            (Prefix::Pressed(_), None) => Routed::Unbound,
            (Prefix::RepeatsUntil(until), Some(action)) if Instant::now() < until && repeats(action) => {
                Routed::Action(action)
            }
            _ if key == self.prefix_key => {
                self.prefix = Prefix::Pressed(bytes.clone());
                Routed::Consumed
            }
            _ => return Routed::Press(key, bytes),
        };
        match event {
            Routed::Action(action) if repeats(action) => {
                self.prefix = Prefix::RepeatsUntil(Instant::now() + REPEAT_TIME)
            }
            // As in tmux, the key goes on to turn the first page.
            Routed::Action(Action::Scroll) if key.code == Code::PageUp => {
                self.queue.push_front(InputEvent::Key(bytes))
            }
            _ => {}
        }
        self.swallowed.push(key.code);
        self.changed = true;
        event
    }
}

/// The first key of an input.
pub fn pressed(input: &InputEvent) -> Option<Key> {
    let stroke = match input {
        InputEvent::Key(bytes) => KeyEvent::of(bytes),
        InputEvent::Text(text) => KeyEvent::of(&text[..character_length(text)?]),
        _ => return None,
    };
    if let KeyEvent::Press(key) = stroke { Some(key) } else { None }
}

fn repeats(action: Action) -> bool {
    matches!(action, Action::ResizeLeft | Action::ResizeRight | Action::ResizeUp | Action::ResizeDown)
}
