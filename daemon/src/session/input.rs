//! Giving a program input, and noting where things stood when it came.

use std::rc::Rc;

use memchr::{memchr2_iter, memmem};
use pterm_proto::keys::{PASTE_END, PASTE_START};
use pterm_proto::peer::{Caller, Kind};
use pterm_proto::reply::EventKind;
use pterm_proto::{ErrorCode, Result};

use super::inlet::Inlet;
use super::record::Input;
use super::{Phase, Session, Stroke};

#[derive(Clone, Copy, PartialEq)]
pub enum Typist {
    /// Someone attached, a key at a time.
    Person,
    /// A request, all at once.
    Request,
    /// `run`, whose keys start a command and never show.
    Run,
}

#[derive(Default)]
pub struct Typed {
    /// What its echo would show.
    pub lines: Vec<String>,
    /// Whether the kernel echoed it, so that a line editor that starts later shows it again.
    pub early: bool,
}

impl Session {
    /// Where typed input goes.
    pub fn keyboard(&mut self) -> Result<Rc<Inlet>> {
        let keyboard = self.live()?.wiring.keyboard().cloned();
        keyboard.ok_or_else(|| ErrorCode::Finished.because("the program's input is closed"))
    }

    /// Closes a command's standard input, after what is queued for it.
    pub fn end_stdin(&mut self) {
        if let Some(stdin) = self.live().ok().and_then(|live| live.wiring.stdin.as_ref()) {
            let _ = stdin.push(vec![Stroke::End]);
        }
    }

    /// Notes that a client that is not attached is about to type.
    pub fn note_writer(&mut self, kind: Kind, caller: &Caller) {
        self.record.hookless = crate::hooks::is_hook(caller);
        self.viewers.note_writer(kind);
    }

    /// Queues `strokes`. `text` is what their echo would show.
    pub fn type_in(&mut self, strokes: Vec<Stroke>, text: &str, typist: Typist) -> Result<()> {
        let keyboard = self.keyboard()?;
        let (mut length, mut enters, takes_pastes) = (0, 0, self.transcript.screen.modes().bracketed_paste);
        let mut in_paste = self.in_paste && takes_pastes;
        for stroke in &strokes {
            if let Stroke::Bytes(bytes) = stroke {
                length += bytes.len() as u64;
                enters += count_enters(bytes.as_slices().0, &mut in_paste);
            }
        }
        let (echoes, at_prompt) = (!text.is_empty() && keyboard.echoes(), self.is_at_prompt());
        let commands = &self.transcript.commands;
        let before = self.record.input;
        let input = Input::default()
            .given(true)
            .has_text(echoes)
            .prompts(commands.prompts)
            .entered(enters > 0 || commands.owes_prompt(&self.record))
            .ahead(
                typist != Typist::Run
                    && (enters > usize::from(at_prompt) || (before.ahead && commands.phase != Phase::Prompt)),
            );
        self.record.input = input.at(self.transcript.screen.position());
        let (had_attention, early) =
            (std::mem::take(&mut self.record.attention), echoes && keyboard.is_by_lines());
        // Stored first, so that after a crash no wait takes an old prompt for the answer.
        if typist != Typist::Person || enters > 0 || had_attention {
            self.save();
        }
        if let Err(refusal) = keyboard.push(strokes) {
            (self.record.input, self.record.attention) = (before, had_attention);
            self.save();
            return Err(refusal);
        }
        let lines = text.lines().filter(|_| echoes).take(10_000).map(String::from).collect();
        self.typed = Some(Typed { lines, early });
        self.record.bytes_in += length;
        self.in_paste = in_paste;
        self.note_input(typist, enters > 0);
        if had_attention && self.state() == self.activity.announced() {
            self.emit(EventKind::State, |event| event);
        }
        self.announce_state();
        Ok(())
    }
}

/// Counts line ends, and Enter as the kitty keyboard protocol spells it, but for those in a paste.
fn count_enters(mut bytes: &[u8], in_paste: &mut bool) -> usize {
    let mut count = 0;
    loop {
        let bracket = memmem::find(bytes, if *in_paste { PASTE_END } else { PASTE_START }.as_bytes());
        let (before, rest) = bytes.split_at(bracket.unwrap_or(bytes.len()));
        if !*in_paste {
            count +=
                memchr2_iter(b'\r', b'\n', before).count() + memmem::find_iter(before, b"\x1b[13u").count();
        }
        if bracket.is_none() {
            return count;
        }
        (bytes, *in_paste) = (rest, !*in_paste);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_end_in_a_paste_is_no_enter_however_the_paste_is_cut() {
        let mut in_paste = false;
        let pieces = ["a\r\x1b[200~b\r", "c\n", "\x1b[201~\x1b[13u\x1b[200~\r\x1b[201~\r"];
        assert_eq!(pieces.map(|piece| count_enters(piece.as_bytes(), &mut in_paste)), [1, 0, 2]);
    }
}
