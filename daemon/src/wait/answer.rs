//! The reply at the end of a wait.

use pterm_proto::reply::{Output, Reason, State};
use pterm_proto::text::{TOKEN_BYTES, tokens};
use pterm_proto::{ErrorCode, Line, Result};
use pterm_screen::Position;

use super::{Sink, Subject, Waiter, excerpt, spell_since};
use crate::limits;
use crate::session::{Fingerprints, Handle, Session, describe, needs, read_mark};
use crate::store::history::{Keep, Selection, Snapshot, plain};

/// How many bytes of output a reply may hold.
pub fn budget(max_tokens: Option<u64>) -> usize {
    max_tokens.map_or(u64::MAX, |tokens| tokens.saturating_mul(TOKEN_BYTES)).min(limits::REPLY_TEXT as u64)
        as usize
}

/// A reply with the session's state and no text.
pub fn empty_output(session: &Session) -> Output {
    let record = session.record();
    let output = Output::default().session(&record.name).id(record.id).state(session.state());
    let output = output.password(session.wants_password()).program(describe::program_name(session));
    let output = output.from(record.read_mark.0).next(record.read_mark.0).notes(describe::notes(session));
    let output = output.status(describe::status(session));
    match &record.run.end {
        Some(end) => output.exit_code(end.exit_code).signal(end.signal).ended_by(record.run.ended_by),
        None => output,
    }
}

/// Has the read mark move to `next` once the answer is delivered. `amount` is the output's length so far.
pub fn move_mark(sink: &impl Sink, handle: &Handle, next: Line, lines: Fingerprints, amount: u64) {
    sink.on_delivery(mark_mover(handle, next, lines, amount));
}

fn mark_mover(handle: &Handle, next: Line, mut lines: Fingerprints, amount: u64) -> impl FnOnce() + use<> {
    lines.keep(Line(1)..next + 1);
    let (handle, result) = (handle.clone(), read_mark::result_id(&handle.get()));
    move || {
        read_mark::mark_read(&mut handle.get(), next, amount, lines, result);
    }
}

/// Where the output to return ends.
#[derive(Clone, Copy)]
struct AnswerEnd {
    at: Position,
    /// The first line that may still change.
    next: Line,
}

impl Waiter {
    pub(super) async fn answer(
        &mut self,
        sink: &impl Sink,
        handle: &Handle,
        reason: Reason,
        matched: Option<Line>,
    ) -> Result<Output> {
        handle.screen_ready().await;
        let (mut output, end, snapshot, seen, amount) = {
            let mut session = handle.get();
            if matches!(self.subject, Subject::Command(_)) && self.command(&session).is_none() {
                return Err(ErrorCode::Failed.because(format!(
                    "the command's result is no longer in the log of {:?}, so its status is unknown",
                    session.name()
                )));
            }
            session.transcript_mut().release_held();
            let output = self.outcome(sink, &mut session, reason, matched);
            let end = self.extent(&mut session);
            let is_final = !session.is_live() || session.state() == State::Idle;
            let transcript = session.transcript_mut();
            self.from = self.sent.first_change(transcript).unwrap_or(self.from);
            self.first = self.first.min(self.from);
            let seen = if is_final {
                Fingerprints::default()
            } else {
                Fingerprints::of(transcript, Line(1)..end.next + 1)
            };
            (output, end, transcript.snapshot(), seen, transcript.bytes_out())
        };
        let mut next = end.next;
        // An unfinished last line comes without the newline that it does not have.
        let last = last_line(&snapshot, end.at).filter(|_| self.from <= end.at.line);
        if self.raw.is_some() {
            self.relay_raw(sink, handle).await?;
        } else if self.until.stream {
            self.send_lines(sink, snapshot, end.at.line).await?;
            output.output = last.map(|(line, length)| line[..length].into()).unwrap_or_default();
        } else {
            let to = end.at.line + u64::from(last.is_some());
            let keep = if self.until.since.is_some() { Keep::Start } else { Keep::Ends };
            let selection = Selection::default().from(self.from.min(to)).to(to).hint(sink.hint());
            let excerpt = excerpt(snapshot, selection, budget(self.until.max_tokens), keep).await?;
            output.output = excerpt.text;
            if let Some((line, length)) =
                last.filter(|(line, _)| excerpt.next == to && output.output.ends_with(line))
            {
                output.output.truncate(output.output.len() - (line.len() - length));
            }
            self.truncated |= excerpt.truncated;
            next = if excerpt.next < to { excerpt.next } else { next };
        }
        let move_mark = self.until.since.is_none().then(|| mark_mover(handle, next, seen, amount));
        let (handle, began, has_result) = (handle.clone(), self.began, output.state != State::Running);
        sink.on_delivery(move || {
            move_mark.into_iter().for_each(|move_mark| move_mark());
            if has_result {
                needs::update(&mut handle.get(), |needs| needs.take_result(began));
            }
        });
        output.tokens = tokens(output.output.len());
        Ok(output.from(self.first.min(next).0).next(next.0).truncated(self.truncated))
    }

    /// All of the answer but its text.
    fn outcome(
        &mut self,
        sink: &impl Sink,
        session: &mut Session,
        reason: Reason,
        matched: Option<Line>,
    ) -> Output {
        if !matches!(reason, Reason::Done | Reason::Input) {
            session.probe();
        }
        let mut output = empty_output(session).reason(reason).duration_ms(self.elapsed().as_millis() as u64);
        let is_live = session.is_live();
        match self.command(session).map(|command| (command.end, command)) {
            Some((None, command)) => output.duration_ms = command.duration_ms(),
            // The status of a command before is not that of a line that is still being worked on.
            Some((Some(end), command))
                if output.state == State::Idle || matches!(self.subject, Subject::Command(_)) =>
            {
                output =
                    output.duration_ms(command.duration_ms()).exit_code(end.status).ended_by(end.ended_by);
                output.shell_replaced = end.ended_shell && is_live && end.status.is_some() && !command.nested;
                output.notes.extend((end.ended_shell && command.nested).then(|| {
                    let status =
                        if end.status.is_some() { "that of the program it was behind" } else { "unknown" };
                    format!("the nested shell ended during the command, whose status is {status}")
                }));
            }
            _ if !is_live || self.subject == Subject::Program => {
                output.duration_ms = describe::uptime_ms(session)
            }
            _ => {}
        }
        output.notes.append(&mut self.notes);
        let is_run = matches!(self.subject, Subject::Command(_) | Subject::Program);
        if is_run && session.activity().has_person_typed_within(self.elapsed()) {
            output
                .notes
                .push("a person typed in the session meanwhile, so the output may show their keys".into());
        }
        if session.record().run.end.as_ref().is_some_and(|end| end.ended_jobs) {
            output
                .notes
                .push("its background jobs were ended with it; in a named session they live on".into());
        }
        if session.record().starts != self.starts && !output.shell_replaced {
            output.notes.push("the session was restarted meanwhile".into());
        }
        let mark = session.record().read_mark;
        if let Some(line) = matched.filter(|line| *line < mark && self.until.since.is_none()) {
            let since = spell_since(sink.hint(), mark);
            output.notes.push(format!(
                "the match is in line {line}, which was read before; {since} waits for a new one"
            ));
        }
        if session.screen().modes().alternate && is_live && output.state != State::Idle {
            output.screen = Some(describe::screen(session, false));
        }
        output
    }

    fn extent(&self, session: &mut Session) -> AnswerEnd {
        if let Some(end) = self.own_outcome(session) {
            return AnswerEnd { at: end.to, next: end.next() };
        }
        let (cursor, end) = (session.transcript_mut().position(), session.transcript_mut().snapshot().next());
        let (commands, input) = (session.commands(), session.record().input);
        // A fresh prompt is no output. One that was typed at, or that a background job wrote after, is.
        let is_fresh =
            (input.prompts < commands.prompts || !input.given) && commands.prompt_end == cursor.line;
        if session.state() == State::Idle && is_fresh {
            return AnswerEnd { at: commands.prompt_at, next: commands.prompt_at.line };
        }
        let is_live = session.is_live();
        let at = match cursor.line + 1 == end && (is_live || cursor.offset > 0) {
            true => Position { line: cursor.line, offset: usize::MAX },
            false => Position { line: end, offset: 0 },
        };
        AnswerEnd { at, next: if is_live { cursor.line.min(end) } else { end } }
    }
}

/// The line that `end` is in the midst of, with its newline, and how much of it comes before `end`.
fn last_line(snapshot: &Snapshot, end: Position) -> Option<(String, usize)> {
    let (from, lines) = (end.offset > 0).then(|| snapshot.lines(end.line, 1, 0))?;
    let line = String::from_utf8_lossy(&plain(lines.first().filter(|_| from == end.line)?)).into_owned();
    let length = line.floor_char_boundary(end.offset.min(line.len().saturating_sub(1)));
    Some((line, length))
}
