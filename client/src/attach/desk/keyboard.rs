//! Where each key goes: to the program, unless the prefix or an overlay takes it.

use std::collections::VecDeque;
use std::time::Duration;

use pterm_config::{Action, Config};
use pterm_proto::SessionId;
use pterm_proto::keys::{Code, Key, Modifiers};
use tokio::time::Instant;

use super::{Damage, Desk, Overlay};
use crate::attach::field::cancels;
use crate::attach::input::{Input, Stroke, character_length};

/// For how long a resize key works again without the prefix, as with tmux's `repeat-time`.
const REPEAT_TIME: Duration = Duration::from_millis(500);
/// For how long the detach key waits its turn behind input that waits for the daemon.
const DETACH_PATIENCE: Duration = Duration::from_secs(2);
/// With this many inputs waiting, the terminal is not read.
const MOST_QUEUED: usize = 16 << 10;

pub struct Keyboard {
    pub bindings: Vec<(Key, Action)>,
    prefix: Prefix,
    queue: VecDeque<Input>,
    /// When a detach key that is still in the queue takes effect regardless.
    detach_at: Option<Instant>,
    /// The keys whose press pterm took, so that the program must not hear of their release.
    swallowed: Vec<Code>,
    last_input: Option<Instant>,
}

enum Prefix {
    Idle,
    /// With the bytes that it came as.
    Pressed(Vec<u8>),
    RepeatsUntil(Instant),
}

impl Keyboard {
    pub fn new(config: &Config) -> Self {
        Self {
            bindings: config.bindings(),
            prefix: Prefix::Idle,
            queue: VecDeque::new(),
            detach_at: None,
            swallowed: Vec::new(),
            last_input: None,
        }
    }

    pub fn is_prefixed(&self) -> bool {
        matches!(self.prefix, Prefix::Pressed(_))
    }

    pub fn forget_prefix(&mut self) {
        self.prefix = Prefix::Idle;
    }

    pub fn alarm(&self) -> Option<Instant> {
        self.detach_at
    }

    /// Whether something that was typed may still be on its way.
    pub fn typed_lately(&self) -> bool {
        self.last_input.is_some_and(|moment| moment.elapsed() < Duration::from_secs(10))
    }

    pub fn key_for(&self, action: Action) -> Option<Key> {
        self.bindings.iter().find(|(_, bound)| *bound == action).map(|(key, _)| *key)
    }

    fn action_of(&self, key: Key) -> Option<Action> {
        self.bindings.iter().find(|(bound, _)| *bound == key).map(|(_, action)| *action)
    }
}

/// The first key of an input.
fn pressed(input: &Input) -> Option<Key> {
    let stroke = match input {
        Input::Key(bytes) => Stroke::of(bytes),
        Input::Text(text) => Stroke::of(&text[..character_length(text)?]),
        _ => return None,
    };
    if let Stroke::Press(key) = stroke { Some(key) } else { None }
}

fn is_resize(action: Action) -> bool {
    matches!(action, Action::ResizeLeft | Action::ResizeRight | Action::ResizeUp | Action::ResizeDown)
}

impl Desk {
    pub fn takes_input(&self) -> bool {
        self.keyboard.queue.len() < MOST_QUEUED
    }

    pub fn queue(&mut self, input: Input) {
        let (key, keyboard) = (pressed(&input), &mut self.keyboard);
        if key.and_then(|key| keyboard.action_of(key)) == Some(Action::Detach) {
            let before = keyboard.queue.iter().rev().take(8).find_map(pressed);
            if before.map_or(keyboard.is_prefixed(), |before| before == self.config.prefix) {
                keyboard.detach_at.get_or_insert(Instant::now() + DETACH_PATIENCE);
            }
        }
        if key == Some(Key::new(Code::Char('c'), Modifiers::CTRL)) && self.cancel_scroll_step() {
            return;
        }
        self.keyboard.queue.push_back(input);
    }

    /// What follows `C-b c` is meant for the new session, so input waits for whatever decides where it goes.
    fn must_wait(&self) -> bool {
        let pane = self.focused();
        let is_unready = pane.rows.is_empty() || pane.scroll.as_ref().is_some_and(|scroll| scroll.is_busy());
        let needs_list = self.keyboard.is_prefixed() && !self.roster.is_listed;
        self.exit.is_some() || (self.online && (self.awaited > 0 || is_unready || needs_list))
    }

    pub(super) fn take_queued(&mut self) {
        while !self.must_wait()
            && let Some(input) = self.keyboard.queue.pop_front()
        {
            self.keyboard.last_input = Some(Instant::now());
            match input {
                Input::Text(text) => self.take_text(text),
                Input::Key(bytes) => self.take_key(bytes),
                Input::PasteStart => self.start_paste(),
                Input::Pasted(text) => self.paste_on(&text),
                Input::PasteEnd => self.end_paste(),
                Input::Mouse(report) => self.take_mouse(report),
                Input::Focus(focused) => self.panes[0].tell_focus(focused),
                Input::Reply(_) => {}
            }
        }
        if self.keyboard.queue.is_empty() {
            self.keyboard.detach_at = None;
        }
    }

    /// Whether keys go to the focused program.
    pub(super) fn is_typing(&self) -> bool {
        self.overlay.is_none() && self.focused().scroll.is_none() && !self.focused().is_finished()
    }

    /// Whether modifyOtherKeys must tell the keys apart for a program that was promised kitty's protocol.
    pub(super) fn stands_in_for_kitty_keys(&self) -> bool {
        self.lacks_kitty_keys && self.is_typing() && self.focused().modes.kitty_keys != 0
    }

    fn take_text(&mut self, mut text: Vec<u8>) {
        let may_hold_prefix = self.config.prefix.modifiers == Modifiers::NONE;
        if self.is_typing() && matches!(self.keyboard.prefix, Prefix::Idle) && !may_hold_prefix {
            self.clear_message();
            return self.type_in(self.focus(), &text);
        }
        let rest = text.split_off(character_length(&text).unwrap_or(text.len()));
        if !rest.is_empty() {
            self.keyboard.queue.push_front(Input::Text(rest));
        }
        self.take_key(text);
    }

    fn take_key(&mut self, bytes: Vec<u8>) {
        let prefix = self.config.prefix;
        let is_prefix = |bytes: &[u8]| Stroke::of(bytes) == Stroke::Press(prefix);
        let key = match Stroke::of(&bytes) {
            // Esc and then the prefix, typed so quickly that they look like one key with Alt.
            Stroke::Press(_) if bytes.len() == 2 && bytes[0] == 0x1b && is_prefix(&bytes[1..]) => {
                self.keyboard.queue.push_front(Input::Key(bytes[1..].into()));
                return self.take_key(bytes[..1].into());
            }
            Stroke::Press(key) => key,
            Stroke::Release(key) if self.keyboard.swallowed.contains(&key.code) => {
                return self.keyboard.swallowed.retain(|code| *code != key.code);
            }
            Stroke::Unknown if self.keyboard.is_prefixed() => Key::from(Code::F(0)),
            _ if self.is_typing() => return self.type_in(self.focus(), &bytes),
            _ => return,
        };
        self.clear_message();
        let action = self.keyboard.action_of(key);
        match std::mem::replace(&mut self.keyboard.prefix, Prefix::Idle) {
            Prefix::Pressed(first) if key == prefix => {
                self.damage = Damage::All;
                return self.deliver(key, &first);
            }
            Prefix::Pressed(_) if action.is_none() && !cancels(key) => {
                let help = self.chord(Action::Help).map(|chord| format!("; {chord} lists the keys"));
                self.say(format!("that key does nothing after {prefix}{}", help.unwrap_or_default()));
            }
            Prefix::Pressed(_) => {}
            Prefix::RepeatsUntil(until) if Instant::now() < until && action.is_some_and(is_resize) => {}
            _ if key == prefix => self.keyboard.prefix = Prefix::Pressed(bytes.clone()),
            _ => return self.deliver(key, &bytes),
        }
        self.damage = Damage::All;
        if !self.keyboard.swallowed.contains(&key.code) {
            self.keyboard.swallowed.push(key.code);
        }
        if let Some(action) = action.filter(|_| key != prefix) {
            if is_resize(action) {
                self.keyboard.prefix = Prefix::RepeatsUntil(Instant::now() + REPEAT_TIME);
            }
            if (action, key.code) == (Action::Scroll, Code::PageUp) {
                // As in tmux, the key goes on to turn the first page.
                self.keyboard.queue.push_front(Input::Key(bytes));
            }
            self.act(action);
        }
    }

    fn clear_message(&mut self) {
        if self.message.take().is_some() {
            self.damage = Damage::All;
        }
    }

    fn deliver(&mut self, key: Key, bytes: &[u8]) {
        if self.is_typing() {
            self.keyboard.swallowed.retain(|code| *code != key.code);
            let translated = (self.stands_in_for_kitty_keys() && bytes.starts_with(b"\x1b[27;"))
                .then(|| key.encode(&self.focused().modes));
            return self.type_in(self.focus(), translated.as_deref().unwrap_or(bytes));
        }
        self.damage = Damage::All;
        let says = |letter: char| matches!(key.code, Code::Char(c) if c.eq_ignore_ascii_case(&letter));
        match self.overlay.take() {
            Some(Overlay::Chooser(mut chooser)) => {
                let choice = chooser.press(key, &self.roster);
                self.take_choice(chooser, choice);
            }
            Some(Overlay::Help(offset)) => {
                self.overlay = match key.code {
                    Code::Down | Code::Char('j') => Some(offset.saturating_add(1)),
                    Code::Up | Code::Char('k') => Some(offset.saturating_sub(1)),
                    Code::PageDown => Some(offset.saturating_add(self.size.rows / 2)),
                    Code::PageUp => Some(offset.saturating_sub(self.size.rows / 2)),
                    _ => None,
                }
                .map(Overlay::Help);
            }
            Some(Overlay::Rename(..)) if cancels(key) => {}
            Some(Overlay::Rename(session, name)) if key.code == Code::Enter => {
                self.rename(session, name.text())
            }
            Some(Overlay::Rename(session, mut name)) => {
                name.press(key);
                self.overlay = Some(Overlay::Rename(session, name));
            }
            Some(Overlay::Kill(session, chooser)) => {
                self.overlay = chooser.map(Overlay::Chooser);
                if says('y') {
                    self.kill(session);
                }
            }
            None if self.focused().scroll.is_some() => {
                self.change_scroll(self.focus(), |scroll| scroll.press(key))
            }
            None if says('y') => self.run_again(),
            None if says('n') || says('q') || cancels(key) => self.close_finished(),
            None => {}
        }
    }

    pub(super) fn type_in(&mut self, session: SessionId, bytes: &[u8]) {
        if self.may_change() && self.pane_mut(session).is_some_and(|pane| !pane.type_in(bytes)) {
            self.say("input was dropped: too much of it waits for the daemon");
        }
    }
}
