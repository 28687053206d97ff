//! Queues the terminal's input, and picks out the prefix and the keys that are bound.

use std::collections::VecDeque;
use std::time::Duration;

use pterm_config::{Action, KeyBinding, KeyCommand};
use pterm_proto::keys::{ALL_KEYS, Code, Key, Modifiers};
use pterm_proto::view::Modes;
use tokio::time::Instant;

use super::field::cancels;
use super::input::{InputEvent, KeyEvent, character_length};
use super::settings::Keymap;

/// For how long a repeating key works again without the prefix, as with tmux's `repeat-time`.
const REPEAT_TIME: Duration = Duration::from_millis(500);
/// For how long the detach key waits its turn behind input that waits for the daemon.
const DETACH_TIMEOUT: Duration = Duration::from_secs(2);
/// For how long after the prefix a slow terminal may still report all keys in kitty's form.
const LATE_KEYS: Duration = Duration::from_secs(2);
/// With this many inputs waiting, the terminal is not read.
const MAX_QUEUED: usize = 16 << 10;

pub enum Routed {
    /// Characters for the focused program.
    Text(Vec<u8>),
    /// A release or an unknown sequence, for the focused program.
    Raw(Vec<u8>),
    /// A key for whatever has the focus, with the bytes that it came as.
    Press(Key, Vec<u8>),
    /// A bound key, with the bytes that it came as.
    Bound(KeyBinding, Vec<u8>),
    /// The prefix, or a key that cancels it.
    Consumed,
    /// A key that means nothing after this prefix.
    Unbound(Key),
    /// A paste, or a mouse or focus report.
    Other(InputEvent),
}

/// Where keys go that are not bound.
#[derive(Clone, Copy)]
pub struct KeyFocus {
    /// The modes of the program that gets them, unless pterm itself does.
    pub program: Option<Modes>,
    /// Whether it gets the keys that are bound without the prefix too.
    pub takes_root_keys: bool,
}

pub struct Keyboard {
    keymap: Keymap,
    prefix: Prefix,
    changed: bool,
    queue: VecDeque<InputEvent>,
    /// When a detach key that is still in the queue takes effect regardless.
    detach_at: Option<Instant>,
    /// The keys whose press pterm took, so that the program must not hear of their release.
    swallowed: Vec<Code>,
    last_input: Option<Instant>,
    /// When the prefix was last used.
    prefixed_at: Option<Instant>,
}

#[derive(Default)]
enum Prefix {
    #[default]
    Idle,
    /// This prefix was the last key, and came as these bytes.
    Pressed(Key, Vec<u8>),
    RepeatsUntil(Instant),
}

impl Keyboard {
    pub fn new(keymap: Keymap) -> Self {
        let (prefix, changed, queue, detach_at, swallowed, last_input, prefixed_at) = Default::default();
        Self { keymap, prefix, changed, queue, detach_at, swallowed, last_input, prefixed_at }
    }

    pub fn keymap(&self) -> &Keymap {
        &self.keymap
    }

    pub fn set_keymap(&mut self, keymap: Keymap) {
        self.keymap = keymap;
    }

    pub fn is_prefixed(&self) -> bool {
        matches!(self.prefix, Prefix::Pressed(..))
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

    pub fn push(&mut self, input: InputEvent) {
        self.detach_at = self.deadline();
        let detaches = |root| {
            let binding = pressed(&input).and_then(|key| self.keymap.get(key, root));
            binding.is_some_and(|binding| {
                binding.run == KeyCommand::Action(Action::Detach) && binding.unless.is_empty()
            })
        };
        let follows_prefix = || {
            let before = self.queue.iter().rev().take(8).find_map(pressed);
            before.map_or(self.is_prefixed(), |before| self.keymap.prefixes.contains(&before))
        };
        if detaches(true) || (detaches(false) && follows_prefix()) {
            self.detach_at.get_or_insert(Instant::now() + DETACH_TIMEOUT);
        }
        self.queue.push_back(input);
    }

    pub fn put_back(&mut self, input: InputEvent) {
        self.queue.push_front(input);
    }

    pub fn next(&mut self, focus: KeyFocus) -> Option<Routed> {
        loop {
            let input = self.queue.pop_front()?;
            self.last_input = Some(Instant::now());
            let bytes = match input {
                // A program takes text in runs, unless a key in it could be pterm's own.
                InputEvent::Text(text)
                    if focus.program.is_some()
                        && matches!(self.prefix, Prefix::Idle)
                        && !self.binds_text() =>
                {
                    return Some(Routed::Text(text));
                }
                InputEvent::Text(mut text) => {
                    let rest = text.split_off(character_length(&text).unwrap_or(text.len()));
                    if !rest.is_empty() {
                        self.put_back(InputEvent::Text(rest));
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
            let is_prefix = |byte| matches!(KeyEvent::of(&[byte]), KeyEvent::Press(key) if self.keymap.prefixes.contains(&key));
            match KeyEvent::of(&bytes) {
                // Esc and then the prefix, typed so quickly that they look like one key with Alt.
                KeyEvent::Press(_) if matches!(bytes[..], [0x1b, key] if is_prefix(key)) => {
                    bytes.iter().rev().for_each(|byte| self.put_back(InputEvent::Key(vec![*byte])))
                }
                KeyEvent::Press(key) => return Some(self.press(key, bytes, focus)),
                KeyEvent::Release(key) if self.swallowed.contains(&key.code) => {
                    self.swallowed.retain(|code| *code != key.code)
                }
                KeyEvent::Unknown if self.is_prefixed() => {
                    // No key is F0, so this ends the prefix as an unbound key does.
                    return Some(self.press(Code::F(0).into(), bytes, focus));
                }
                KeyEvent::Modifier if self.is_late(&bytes, focus) => {}
                _ if focus.program.is_some() => return Some(Routed::Raw(bytes)),
                _ => {}
            }
        }
    }

    /// Whether the next key stands alone: none waits before it, and no prefix bears on it.
    pub fn is_at_rest(&self) -> bool {
        let is_repeating = matches!(self.prefix, Prefix::RepeatsUntil(until) if Instant::now() < until);
        self.queue.is_empty() && !self.is_prefixed() && !is_repeating
    }

    /// The prefixes, and the keys that are bound without one.
    pub fn own_keys(&self) -> impl Iterator<Item = &Key> {
        let root = self.keymap.bindings.iter().filter(|binding| binding.root).map(|binding| &binding.key);
        root.chain(&self.keymap.prefixes)
    }

    fn binds_text(&self) -> bool {
        self.own_keys().any(|key| matches!((key.modifiers, key.code), (Modifiers::NONE, Code::Char(_))))
    }

    /// Whether a key is in the form that was asked for while the prefix was down, and not by the program.
    fn is_late(&self, bytes: &[u8], focus: KeyFocus) -> bool {
        let is_recent =
            self.is_prefixed() || self.prefixed_at.is_some_and(|moment| moment.elapsed() < LATE_KEYS);
        is_recent
            && bytes.starts_with(b"\x1b[")
            && bytes.ends_with(b"u")
            && focus.program.is_none_or(|modes| modes.kitty_keys & ALL_KEYS == 0)
    }

    /// A key for whatever has the focus. A late one is turned back into what it would have been.
    fn pass(&self, key: Key, bytes: Vec<u8>, focus: KeyFocus) -> Routed {
        match (self.is_late(&bytes, focus), KeyEvent::text(&bytes)) {
            (false, _) => Routed::Press(key, bytes),
            (true, Some(text)) => {
                Routed::Press(text.chars().next().map_or(key, |c| Code::Char(c).into()), text.into())
            }
            (true, None) => Routed::Press(key, focus.program.map_or(bytes, |modes| key.encode(&modes))),
        }
    }

    fn press(&mut self, key: Key, bytes: Vec<u8>, focus: KeyFocus) -> Routed {
        if self.is_prefixed() {
            (self.changed, self.prefixed_at) = (true, Some(Instant::now()));
        }
        self.swallowed.retain(|code| *code != key.code);
        let root = self.keymap.get(key, true).filter(|_| !focus.takes_root_keys);
        let binding = match (std::mem::take(&mut self.prefix), self.keymap.get(key, false), root) {
            (Prefix::Pressed(prefix, first), ..) if key == prefix => return Routed::Press(key, first),
            (Prefix::Pressed(..), Some(binding), _) => Ok(binding),
            (Prefix::Pressed(..), ..) if cancels(key) => Err(Routed::Consumed),
            // The prefix gives a key that is bound without it to the program.
            (Prefix::Pressed(..), None, Some(_)) => return self.pass(key, bytes, focus),
            (Prefix::Pressed(prefix, _), None, None) => Err(Routed::Unbound(prefix)),
            (Prefix::RepeatsUntil(until), Some(binding), _) if Instant::now() < until && binding.repeat => {
                Ok(binding)
            }
            _ if self.keymap.prefixes.contains(&key) => {
                self.prefix = Prefix::Pressed(key, bytes.clone());
                Err(Routed::Consumed)
            }
            (.., Some(binding)) => Ok(binding),
            _ => return self.pass(key, bytes, focus),
        };
        let binding = binding.cloned();
        self.changed = true;
        self.swallowed.push(key.code);
        let binding = match binding {
            Ok(binding) => binding,
            Err(routed) => return routed,
        };
        if binding.repeat && !binding.root {
            self.prefix = Prefix::RepeatsUntil(Instant::now() + REPEAT_TIME);
        }
        if binding.run == KeyCommand::Action(Action::Scroll) && key == Code::PageUp.into() && !binding.root {
            // As in tmux, the key goes on to turn the first page.
            self.put_back(InputEvent::Key(bytes.clone()));
        }
        Routed::Bound(binding, bytes)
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
