//! Where a paste goes: into the text that is being asked for, else to the program.

use super::{Damage, Desk, Overlay};
use crate::attach::field::Field;
use crate::attach::input::{PASTE_END, PASTE_START};

impl Desk {
    /// Pastes as a terminal would. Without its escapes, the text cannot end the brackets early.
    pub(super) fn paste(&mut self, text: &str) {
        if text.is_empty() {
            return self.say("nothing has been copied yet");
        }
        self.start_paste();
        self.paste_on(text.replace("\r\n", "\r").replace('\n', "\r").replace('\x1b', "").as_bytes());
        self.end_paste();
    }

    /// Changes the text that is being asked for. Returns whether there is one.
    fn edit_field(&mut self, change: impl FnOnce(&mut Field)) -> bool {
        let mut edited = true;
        match &mut self.overlay {
            Some(Overlay::Chooser(chooser)) => chooser.edit(&self.roster, change),
            Some(Overlay::Rename(_, name)) => change(name),
            Some(_) => {}
            None => {
                edited = false;
                self.change_scroll(self.focus(), |scroll| edited = scroll.edit(change));
            }
        }
        self.damage = Damage::All;
        edited
    }

    pub(super) fn start_paste(&mut self) {
        self.keyboard.forget_prefix();
        self.pasting = None;
        if !self.edit_field(|_| {}) && !self.focused().is_finished() {
            self.panes[0].scroll = None;
            let (session, bracketed) = (self.focus(), self.focused().modes.bracketed_paste);
            self.pasting = Some((session, bracketed));
            if bracketed {
                self.type_in(session, PASTE_START);
            }
        }
    }

    pub(super) fn paste_on(&mut self, text: &[u8]) {
        match self.pasting {
            Some((session, _)) => self.type_in(session, text),
            None => drop(self.edit_field(|field| field.insert(&String::from_utf8_lossy(text)))),
        }
    }

    pub(super) fn end_paste(&mut self) {
        if let Some((session, true)) = self.pasting.take() {
            self.type_in(session, PASTE_END);
        }
    }
}
