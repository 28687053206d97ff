//! Reading history or raw bytes, at once or as they come.

use std::ops::Range;
use std::sync::Arc;

use pterm_proto::reply::{Output, Reply};
use pterm_proto::request::Read;
use pterm_proto::text::tokens;
use pterm_proto::{ErrorCode, Line, Result, SessionId, record};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use super::grep;
use super::wait::ResumeToken;
use crate::server::ServerCall;
use crate::session::{Fingerprints, Handle, Session, ShellCommand, Stream, command_log, read_mark};
use crate::store::history::{Hint, Keep, Selection, Snapshot};
use crate::wait::{self, SettleDetector};

const RAW_CHUNK: usize = 64 << 10;

record! {
    /// A read that streams, with all that another daemon needs to go on with it.
    pub lenient struct Reading {
        session: SessionId,
        selection: Selection,
        raw: Option<RawRange>,
        follow: bool,
        moves_mark: bool,
        /// What was sent from the screen, and might yet be redrawn.
        sent: Fingerprints,
        /// The command whose output is read.
        command: Option<ShellCommand>,
    }
}

/// The offsets of a read of raw bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RawRange {
    first: u64,
    next: u64,
    end: u64,
}

pub async fn read(call: &ServerCall, request: Read) -> Result<Reply> {
    crate::wait::compile(request.grep.as_deref()).await?;
    let handle = call.session(&request.session).await?;
    handle.catch_up().await;
    let moves_mark = request.unread && request.since.is_none();
    let reading = Reading::default().session(handle.id).follow(request.follow).moves_mark(moves_mark);
    if request.raw {
        let raw = raw_range(&mut handle.get(), &request)?;
        return reading.raw(raw).run(call).await;
    }
    let from = match request.since.map(Line) {
        Some(since) => wait::check_since(since, &mut handle.get())?,
        None if request.unread => read_mark::unread_from(&mut handle.get()),
        None => Line(1),
    };
    let command = request.command.map(|number| command_log::find(&mut handle.get(), number)).transpose()?;
    let from = command.as_ref().map_or(from, |command| from.max(command.from));
    let (to, reading) =
        (command.as_ref().and_then(|command| Some(command.end?.next())), reading.command(command));
    let selection =
        Selection::default().from(from).to(to).head(request.head).tail(request.tail).grep(request.grep);
    let selection = selection
        .context(request.context)
        .numbers(request.numbers)
        .color(request.color)
        .hint(call.peer.hint());
    if request.follow || (request.stream && request.max_tokens.is_none()) {
        return reading.selection(selection).run(call).await;
    }
    let keep = if request.since.is_some() && request.tail.is_none() { Keep::Start } else { Keep::Ends };
    let snapshot = handle.get().transcript_mut().snapshot();
    let end = reading.end(&mut handle.get());
    let reading = reading.selection(selection.clone());
    let mut excerpt = wait::excerpt(snapshot, selection, wait::budget(request.max_tokens), keep).await?;
    reading.trim_last_line(&mut excerpt.text, excerpt.next);
    excerpt.text += &reading.matches_on_screen(&handle).await?;
    let output =
        reading.conclude(call, &handle, end, excerpt.from..excerpt.next).truncated(excerpt.truncated);
    Ok(Reply::Output(Box::new(output.tokens(tokens(excerpt.text.len())).output(excerpt.text))))
}

fn raw_range(session: &mut Session, request: &Read) -> Result<RawRange> {
    if request.unread
        || request.head.or(request.tail).is_some()
        || request.grep.is_some()
        || request.command.is_some()
    {
        return Err(
            ErrorCode::Invalid.because("raw bytes have no lines: narrow them with `since`, a byte offset")
        );
    }
    let journal = session.transcript_mut().journal(Stream::Output);
    let (start, end) = (journal.start(), journal.end());
    // In base64, three bytes make a token.
    let most = request.max_tokens.map_or(u64::MAX, |tokens| tokens.saturating_mul(3));
    let from = match request.since {
        Some(since) if since > end => {
            return Err(
                ErrorCode::Invalid.because(format!("offset {since} is past the end: give one up to {end}"))
            );
        }
        Some(since) => since,
        None => start.max(end.saturating_sub(most)),
    };
    let end = if request.follow { u64::MAX } else { from.max(start).saturating_add(most).min(end) };
    Ok(RawRange { first: from, next: from, end })
}

/// The end of a session's output at the time of a read.
struct OutputEnd {
    /// The first line that the program may still be writing.
    open: Line,
    seen: Fingerprints,
    amount: u64,
}

impl Reading {
    pub async fn run(self, call: &ServerCall) -> Result<Reply> {
        let handle = call.session(&self.session.to_string()).await?;
        call.send_resumable(None, &ResumeToken::Reading(self.clone())).await?;
        let output = if self.raw.is_some() {
            self.send_raw(call, &handle).await
        } else {
            self.send_lines(call, &handle).await
        };
        output.map(|output| Reply::Output(Box::new(output)))
    }

    /// Removes the LF that a command's last line did not have, if `text` is that line and ends before `next`.
    fn trim_last_line(&self, text: &mut String, next: Line) {
        let is_verbatim = self.selection.grep.is_none() && !self.selection.numbers;
        let end = self.command.as_ref().and_then(|command| command.end);
        if is_verbatim
            && end.is_some_and(|end| end.to.offset > 0 && end.next() == next)
            && text.ends_with('\n')
        {
            text.pop();
        }
    }

    /// The rows of a full-screen program that match the read's pattern.
    async fn matches_on_screen(&self, handle: &Handle) -> Result<String> {
        let pattern = self
            .selection
            .grep
            .clone()
            .filter(|_| self.selection.to.is_none() && self.selection.head.is_none());
        let rows = if pattern.is_some() { grep::full_screen(&mut handle.get()) } else { Vec::new() };
        grep::matching_rows(rows, pattern, self.selection.numbers).await
    }

    /// Ends a read that follows a running command where that command has ended.
    fn note_command_end(&mut self, session: &mut Session) {
        if let Some(command) = self.command.as_mut().filter(|command| command.end.is_none()) {
            command.end = command_log::of(session).get(command.log_number).and_then(|command| command.end);
            self.selection.to = command.end.map(|end| end.next());
        }
    }

    fn is_following(&self, session: &Session) -> bool {
        self.follow && !session.is_over() && self.selection.to.is_none()
    }

    fn end(&self, session: &mut Session) -> OutputEnd {
        let open = session.is_live().then(|| session.transcript_mut().position().line);
        let seen = open
            .filter(|_| self.moves_mark)
            .map(|open| Fingerprints::of(session.transcript_mut(), Line(1)..open + 1));
        OutputEnd {
            open: open.unwrap_or(Line(u64::MAX)),
            seen: seen.unwrap_or_default(),
            amount: session.transcript().bytes_out(),
        }
    }

    /// The lines that may go out now, and when more may.
    fn due(&mut self, session: &mut Session, settling: &mut SettleDetector) -> (Snapshot, Option<Instant>) {
        let (is_following, transcript) = (self.is_following(session), session.transcript_mut());
        let redrawn = settling.redrawn(transcript, &mut self.sent);
        if let Some(line) =
            redrawn.filter(|line| *line < self.selection.position() && self.selection.head.is_none())
        {
            self.selection = self.selection.clone().from(line).tail(None).progress(None);
        }
        if !is_following {
            return (transcript.snapshot(), None);
        }
        // What is there at the start goes out at once.
        if self.selection.progress.is_none() && !settling.has_redrawn() {
            let cursor = transcript.position().line;
            self.sent = Fingerprints::of(transcript, self.selection.from..cursor);
            return (transcript.snapshot_before(cursor), None);
        }
        let (to, again) = settling.settled(transcript, self.selection.position(), &mut self.sent);
        (transcript.snapshot_before(to), again)
    }

    async fn send_lines(mut self, call: &ServerCall, handle: &Handle) -> Result<Output> {
        let mut settling = SettleDetector::default();
        loop {
            let changed = handle.changed();
            self.note_command_end(&mut handle.get());
            let (snapshot, again) = self.due(&mut handle.get(), &mut settling);
            let is_last = !self.is_following(&handle.get());
            let end = is_last.then(|| self.end(&mut handle.get()));
            let snapshot = Arc::new(snapshot);
            while let Some(mut text) = wait::page(&snapshot, &mut self.selection).await? {
                self.trim_last_line(&mut text, self.selection.position());
                let text = Some(text).filter(|text| !text.is_empty()).map(Reply::Text);
                call.send_resumable(text, &ResumeToken::Reading(self.clone())).await?;
            }
            if let Some(end) =
                end.or_else(|| self.selection.is_complete().then(|| self.end(&mut handle.get())))
            {
                let output =
                    self.conclude(call, handle, end, self.selection.start()..self.selection.position());
                return Ok(output
                    .truncated(self.selection.truncated())
                    .output(self.matches_on_screen(handle).await?));
            }
            wait::wake_at(changed, again).await;
            sleep(wait::PACE).await;
        }
    }

    async fn send_raw(mut self, call: &ServerCall, handle: &Handle) -> Result<Output> {
        let RawRange { mut first, mut next, end } = self.raw.unwrap_or_default();
        let mut truncated = false;
        while next < end && !handle.get().is_removed() {
            let most = (end - next).min(RAW_CHUNK as u64) as usize;
            let (at, bytes) = handle.get().transcript_mut().journal(Stream::Output).read(next, most);
            if bytes.is_empty() {
                if !self.is_following(&handle.get()) {
                    break;
                }
                handle.changed().await;
                continue;
            }
            truncated |= at > next;
            first = if first == next { at } else { first };
            next = at + bytes.len() as u64;
            self.raw = Some(RawRange { first, next, end });
            call.send_resumable(Some(Reply::Stdout(bytes)), &ResumeToken::Reading(self.clone())).await?;
        }
        let mut output = wait::empty_output(&handle.get()).from(first).next(next).truncated(truncated);
        output
            .notes
            .extend(truncated.then(|| "some raw bytes are no longer kept: only the latest are".into()));
        Ok(output)
    }

    /// The answer to a read of `lines`, without their text.
    fn conclude(&self, call: &ServerCall, handle: &Handle, end: OutputEnd, lines: Range<Line>) -> Output {
        let next = lines.end.min(end.open).max(lines.start);
        if self.moves_mark {
            wait::move_mark(call, handle, next, end.seen, end.amount);
        }
        let mut session = handle.get();
        session.probe();
        let mut output = wait::empty_output(&session).from(lines.start.0).next(next.0);
        if let Some(command) = &self.command {
            let end = command.end.unwrap_or_default();
            output = output
                .exit_code(end.status)
                .signal(None)
                .ended_by(end.ended_by)
                .duration_ms(command.duration_ms());
        }
        if session.screen().modes().alternate && self.selection.to.is_none() && self.selection.grep.is_none()
        {
            let way = match self.selection.hint {
                Hint::Cli => format!("`pterm screen {}`", session.name()),
                Hint::Mcp => "read(screen=true)".into(),
                Hint::Http => "the session's /screen".into(),
            };
            output.notes.push(format!("what a full-screen program shows is not in the history: see {way}"));
        }
        output
    }
}
