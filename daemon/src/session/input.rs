//! Giving a program input, and noting where things stood when it came.

use memchr::{memchr2_iter, memmem};
use pterm_proto::keys::{PASTE_END, PASTE_START};
use pterm_proto::reply::EventKind;
use pterm_proto::{Line, Result};
use pterm_screen::Position;

use super::record::InputMark;
use super::{InputChunk, Phase, Session, describe, events, needs};
use crate::store::history::plain;

#[derive(Clone, Copy, PartialEq)]
pub enum InputSource {
    /// Someone attached, a key at a time.
    Person,
    /// A request, all at once.
    Request,
    /// `run`, whose keys start a command and never show.
    Run,
}

/// The last input, for telling its echo from output. It is never stored, so a new daemon lacks it.
#[derive(Default)]
pub struct LastInput {
    /// The lines that its echo would show.
    lines: Vec<String>,
    /// Whether the kernel echoed it, so that a line editor that starts later shows it again.
    early: bool,
    /// Whether it ends inside the brackets of a paste.
    in_paste: bool,
    shown_before: Option<ShownBefore>,
}

/// What a program that draws its own screen was showing when it got a line.
pub struct ShownBefore {
    pub is_alternate: bool,
    /// The number of the first line on the main screen.
    pub top: Line,
    /// How many bytes of output there had been.
    pub offset: u64,
    text: Vec<u8>,
    cursor: Position,
}

impl ShownBefore {
    fn of(session: &mut Session) -> Self {
        let (is_alternate, offset) = (session.screen().modes().alternate, session.transcript.bytes_out());
        let text = match is_alternate {
            true => describe::screen(session, false).lines.join("\n").into(),
            false => plain(&session.screen_mut().open_lines()).into(),
        };
        let screen = session.screen_mut();
        Self { is_alternate, top: screen.committed(), offset, text, cursor: screen.position() }
    }

    /// The lines, but on the main screen not the one with the prompt, whose return is news.
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        let lines = self.text.split(|byte| *byte == b'\n').zip(self.top.0..);
        lines.filter(|(_, number)| self.is_alternate || *number != self.cursor.line.0).map(|(line, _)| line)
    }

    /// The text before the cursor on the main screen.
    pub fn prompt(&self) -> &[u8] {
        let line = self
            .text
            .split(|byte| *byte == b'\n')
            .nth((self.cursor.line - self.top) as usize)
            .unwrap_or_default();
        line.get(..self.cursor.offset).unwrap_or(line).trim_ascii_end()
    }
}

impl LastInput {
    pub fn shown_before(&self) -> Option<&ShownBefore> {
        self.shown_before.as_ref()
    }

    pub fn echo(&self) -> &[String] {
        &self.lines
    }

    /// The line that a line editor may show a second time.
    pub fn repeat(&self) -> Option<&String> {
        self.lines.first().filter(|line| self.early && !line.is_empty())
    }
}

/// Queues `chunks` for the program. `text` is what their echo would show.
pub fn write_input(
    session: &mut Session,
    chunks: Vec<InputChunk>,
    text: &str,
    source: InputSource,
) -> Result<()> {
    let keyboard = session.keyboard()?;
    let was_in_paste = session.last_input.as_ref().is_some_and(|input| input.in_paste);
    let (mut length, mut enters, mut in_paste) =
        (0, 0, was_in_paste && session.screen().modes().bracketed_paste);
    for chunk in &chunks {
        if let InputChunk::Bytes(bytes) = chunk {
            length += bytes.len() as u64;
            enters += count_enters(bytes.as_slices().0, &mut in_paste);
        }
    }
    let (echoes, commands) = (!text.is_empty() && keyboard.echoes(), session.commands());
    let (before, had_attention) = (session.record.input, session.record.attention);
    let was_at_prompt = session.is_at_prompt();
    let ahead = enters > usize::from(was_at_prompt) || (before.ahead && commands.phase != Phase::Prompt);
    let mark = InputMark::default()
        .given(true)
        .has_text(echoes)
        .prompts(commands.prompts)
        .entered(enters > 0 || commands.owes_prompt(&session.record))
        .ahead(ahead && source != InputSource::Run)
        .at(session.transcript_mut().position());
    let early = echoes && keyboard.is_by_lines();
    session.record.update_later(|record| (record.input, record.attention) = (mark, false));
    // Stored first, so that after a crash no wait takes an old prompt for the answer.
    if source != InputSource::Person || enters > 0 || had_attention {
        session.record.flush();
    }
    let sent = match super::signals::left_to_pterm(session, &chunks) {
        Some(signal) => super::signal_job(session, signal),
        None => keyboard.push(chunks),
    };
    if let Err(refusal) = sent {
        session.record.update(|record| (record.input, record.attention) = (before, had_attention));
        return Err(refusal);
    }
    let lines = text.lines().filter(|_| echoes).take(10_000).map(String::from).collect();
    // A copy of the screen is too dear for each key of a person's.
    let is_line = source == InputSource::Request || (source == InputSource::Person && enters > 0);
    let draws = is_line && !was_at_prompt && !keyboard.is_by_lines();
    let shown_before = draws.then(|| ShownBefore::of(session));
    session.last_input = Some(LastInput { lines, early, in_paste, shown_before });
    session.record.note_activity(length);
    session.activity.note_input(source, enters > 0);
    needs::update(session, |needs| needs.set_prompt(None));
    if session.record.interrupted.is_some() {
        session.record.update(|record| record.interrupted = None);
    }
    if source == InputSource::Person {
        session.shared.last_key.set(Some((session.record.id, std::time::Instant::now())));
    }
    if !events::announce_state(session) && had_attention {
        events::emit(session, EventKind::State, |event| event);
    }
    Ok(())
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
