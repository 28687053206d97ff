//! Reading what a program writes.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::reply::{EventKind, NeedKind};
use pterm_proto::view::Notice;
use pterm_screen::{Position, ScreenEvent};
use tokio::io::Interest;
use tokio::time::Instant;

use super::backlog::Backlog;
use super::spool::ReadOutcome;
use super::{Handle, InputChunk, Lifecycle, Session, Stream, events, exit, late_hooks, needs, report};
use crate::clock::thread_cpu_time;

/// Answers to a program's queries are dropped once this much input is unread.
const MAX_UNREAD_REPLIES: usize = 64 << 10;

/// The most that is read after a program's exit.
const MAX_LAST_OUTPUT: u64 = 2 << 20;
/// The same once all of a session's processes have gone, on the portable back end. gVisor never holds a
/// writer up, so most of a program's output may still be in its terminal.
const MAX_BUFFERED_OUTPUT: u64 = 1 << 30;

/// How long one session may keep the others waiting.
const TURN: Duration = Duration::from_micros(300);
/// A read of this much is part of a fast flood, and the next is worth a short wait with the CPU kept.
const FLOOD: u64 = 2048;
const REFILL: Duration = Duration::from_micros(100);
/// That wait ends once the terminal's 4 KiB are about full. Fewer reads let the writer go faster.
const FULL: u64 = 4000;
/// A read of less than this is likely an echo, which someone is waiting to see.
const ECHO: u64 = 64;
/// While a person types in another session, turns are short, with a pause between them. That leaves CPUs
/// free for their echo.
const SHORT_TURN: Duration = Duration::from_micros(50);
const GIVE_WAY: Duration = Duration::from_millis(4);

/// How much CPU time a request may spend on pending output.
const READ_AHEAD_TURN: Duration = Duration::from_millis(8);

thread_local! {
    /// One buffer serves all sessions, so that an idle one holds none.
    static BYTES: std::cell::Cell<Vec<u8>> = const { std::cell::Cell::new(Vec::new()) };
}

/// Reads one of the program's outputs until that closes.
pub async fn read_until_closed(handle: Handle, stream: Stream, source: Rc<OwnedFd>) {
    let source = match crate::readiness::watch(source, Interest::READABLE) {
        Ok(source) => source,
        Err(error) => return tracing::error!("cannot watch the output of session {}: {error}", handle.id),
    };
    let changes = handle.get().changes.clone();
    let is_held = |session: &Session| {
        changes.is_output_paused() || session.backpressure.holds(session.transcript.bytes_out())
    };
    loop {
        // A look from another task may have left a backlog, with nothing more to read.
        let has_backlog = handle.get().transcript.has_backlog();
        let ready = tokio::select! {
            biased;
            () = std::future::ready(()), if has_backlog => None,
            Ok(ready) = source.readable() => Some(ready),
            () = changes.backlog.notified() => None,
        };
        handle.screen_woken().await;
        while is_held(&handle.get()) {
            handle.changed().await;
            handle.screen_woken().await;
        }
        let gives_way = handle.get().shared.is_typing_elsewhere(handle.id);
        let outcome =
            take_turn(&mut handle.get(), stream, source.as_fd(), if gives_way { SHORT_TURN } else { TURN });
        match outcome {
            ReadOutcome::More if gives_way => tokio::time::sleep(GIVE_WAY).await,
            ReadOutcome::More => tokio::task::yield_now().await,
            ReadOutcome::Empty => ready.into_iter().for_each(|mut ready| ready.clear_ready()),
            ReadOutcome::Closed => return,
        }
    }
}

/// Takes output for a while, a read at a time: the kernel refills the terminal while each is interpreted.
fn take_turn(session: &mut Session, stream: Stream, source: BorrowedFd<'_>, turn: Duration) -> ReadOutcome {
    let began = Instant::now();
    loop {
        let (outcome, length) = read_once(session, stream, source);
        if outcome != ReadOutcome::More
            || length < ECHO
            || session.transcript.is_screen_away()
            || began.elapsed() > turn
        {
            return outcome;
        }
        // Going to sleep and being woken takes longer than the refill.
        let give_up = Instant::now() + REFILL;
        while length >= FLOOD
            && rustix::io::ioctl_fionread(source).is_ok_and(|pending| pending < FULL)
            && Instant::now() < give_up
        {
            std::thread::yield_now();
        }
    }
}

/// Journals and interprets one read's worth of output. Also returns its length.
fn read_once(session: &mut Session, stream: Stream, source: BorrowedFd<'_>) -> (ReadOutcome, u64) {
    if let Some(Backlog { stream, bytes }) = session.transcript.take_backlog() {
        interpret(session, stream, &bytes);
        return (ReadOutcome::More, 0);
    }
    let mut bytes = BYTES.take();
    bytes.clear();
    let journal = session.transcript.journal(stream);
    let outcome = session.shared.spool.take((session.record.id, stream), source, journal, &mut bytes);
    let length = bytes.len() as u64;
    if length > 0 {
        interpret(session, stream, &bytes);
    }
    BYTES.set(bytes);
    (outcome, length)
}

/// Takes pending output, until none is left or `enough` bytes have come from each stream.
/// Returns false if its turn was over before that.
pub fn read_ahead(session: &mut Session, enough: u64) -> bool {
    let Some(program) = session.running() else { return true };
    let give_up = thread_cpu_time() + READ_AHEAD_TURN;
    for (stream, source) in Stream::BOTH.into_iter().zip(program.io().outputs().to_vec()) {
        if session.transcript.is_screen_away() {
            return false;
        }
        let goal = session.transcript.bytes_out() + enough;
        while read_once(session, stream, source.as_fd()).0 == ReadOutcome::More
            && (session.transcript.bytes_out() < goal || session.transcript.has_backlog())
        {
            if thread_cpu_time() > give_up || session.transcript.is_screen_away() {
                return false;
            }
        }
    }
    true
}

/// Takes all pending output, in turns with other sessions. A background job could write for ever, so
/// this stops after [`MAX_LAST_OUTPUT`]. It leaves no backlog.
pub async fn drain(handle: &Handle) {
    let leader = handle.get().running().map(|program| program.process());
    if drain_up_to(handle, MAX_LAST_OUTPUT).await
        && crate::sys::is_portable()
        && leader.is_some_and(|leader| crate::sys::members(leader).is_empty())
    {
        drain_up_to(handle, MAX_BUFFERED_OUTPUT).await;
    }
}

/// Returns whether the limit was reached.
async fn drain_up_to(handle: &Handle, limit: u64) -> bool {
    let goal = handle.get().transcript.bytes_out() + limit;
    let take_turn =
        |session: &mut Session| read_ahead(session, goal.saturating_sub(session.transcript.bytes_out()));
    handle.screen_woken().await;
    while !take_turn(&mut handle.get()) {
        tokio::task::yield_now().await;
        handle.screen_woken().await;
    }
    handle.get().transcript.bytes_out() >= goal
}

/// Takes the output that was in the spool when the last daemon died.
pub fn read_stranded(session: &mut Session, stream: Stream, length: usize) {
    let mut bytes = Vec::new();
    session.transcript.journal(stream).take(session.shared.spool.pipe(), length, &mut bytes);
    interpret(session, stream, &bytes);
    // The session may have no program, and then nothing else would come for the rest.
    while let Some(Backlog { stream, bytes }) = session.transcript.take_backlog() {
        interpret(session, stream, &bytes);
    }
}

fn interpret(session: &mut Session, stream: Stream, bytes: &[u8]) {
    let effects = session.transcript.show(stream, bytes, &session.record);
    // The input of `run` is its command, whose text is no output.
    if let Some(command) = session.transcript.commands().last().filter(|command| command.number.is_some())
        && session.record.input.at.line < command.from
    {
        session.record.update_later(|record| record.input.at = Position { line: command.from, offset: 0 });
    }
    if let Some(terminal) = session.running().and_then(|program| program.io().terminal_input())
        && !effects.replies.is_empty()
        && terminal.pending() < MAX_UNREAD_REPLIES
    {
        let _ = terminal.push(vec![InputChunk::bytes(effects.replies)]);
    }
    if let Some(dialect) = effects.reader {
        late_hooks::answer_reader(session, dialect);
    }
    if session.transcript.has_backlog() {
        session.changes.backlog.notify_one();
    }
    session
        .running()
        .and_then(|program| program.io().terminal_input())
        .into_iter()
        .for_each(|queue| queue.note_output());
    session.activity.note_output();
    session.record.note_activity(0);
    if effects.status.reported {
        note_report(session);
        needs::reported(session);
    }
    for event in effects.events {
        match event {
            ScreenEvent::Bell => call_attention(session, Notice::Bell, None),
            ScreenEvent::Notification { title, body } => {
                let parts = Vec::from_iter([&*title, &*body].into_iter().filter(|part| !part.is_empty()));
                let message = parts.join(": ");
                call_attention(session, Notice::Notification { title, body }, Some(message));
            }
            ScreenEvent::Copy(text) => session.viewers.tell(&Notice::Copy(text)),
            ScreenEvent::Primary(text) => session.viewers.tell(&Notice::Primary(text)),
            ScreenEvent::Status(_) | ScreenEvent::Mark { .. } | ScreenEvent::ScrollbackErased { .. } => {}
        }
    }
    for command in &effects.ended {
        exit::command_ended(session, command);
    }
    if effects.status.prompted || session.is_at_prompt() {
        session.activity.note_report(None, None);
    }
    if effects.status.changed {
        events::emit(session, EventKind::Status, |event| event);
    }
    if session.transcript.needs_checkpoint() {
        session.transcript.start_checkpoint();
        session.shared.janitor.notify_one();
    }
    events::announce_state(session);
}

/// Has the program's latest report decide the session's state.
pub fn note_report(session: &mut Session) {
    let Lifecycle::Running(program) = &session.lifecycle else { return };
    let (state, before) = (
        session.transcript.status().map(|status| status.state),
        session.activity.report().map(|report| report.state),
    );
    // What a hooked shell reports itself speaks for the jobs of its command, until its prompt ends that.
    let shell = session.shell().map(|_| program.process().pid as i32);
    let group = report::foreground_group(program.io().master());
    let group = group.filter(|group| Some(group.as_raw_pid()) != shell);
    session.activity.note_report(state, group);
    // A program that animates its screen never rests, which is when this is noted otherwise.
    if state != before {
        super::interrupted::note_foreground(session, true);
    }
}

fn call_attention(session: &mut Session, notice: Notice, message: Option<String>) {
    session.viewers.tell(&notice);
    // A flood of bells is one event, and a flood of notifications a few.
    let is_event = !session.record.attention || (message.is_some() && session.activity.may_notify());
    if is_event {
        session.record.update(|record| record.attention = true);
        events::emit(session, EventKind::Attention, |event| event.message(message.clone()));
    }
    if is_event || session.record.needs.current().is_none() {
        needs::add_news(session, NeedKind::Notice, message.as_deref().unwrap_or("the bell rang"));
    }
}
