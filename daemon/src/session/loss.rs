//! Telling a program that the machine took down from one that ended by itself.
//!
//! A shutdown signals processes in no fixed order, so a program can die before pterm hears anything.
//! Such an end is stored as usual, but marked. The mark is cleared if the daemon is still serving a few
//! seconds later. A daemon that starts from nothing and finds the mark knows that it was a shutdown.

use std::time::Duration;

use nix::libc::{SIGHUP, SIGKILL, SIGTERM};
use pterm_proto::Timestamp;
use pterm_proto::reply::State;
use tokio::time::Instant;

use super::record::ProgramEnd;
use super::{CommandEnd, Session};

/// How far apart the signals of one shutdown may arrive.
pub const SHUTDOWN_WINDOW: Duration = Duration::from_secs(5);

/// A shell that exits this soon after input was told to.
const TYPED_SHELL_EXIT: Duration = Duration::from_secs(1);

/// Completes the record of a program's end with what a shutdown has to do with it.
pub(super) fn classify(session: &Session, end: ProgramEnd) -> ProgramEnd {
    let end = end.service_time(session.shared.service_clock.now());
    // zsh answers SIGHUP with an ordinary exit, but no shell fails of its own accord.
    let shell_gave_up = session.record.is_shell() && !session.activity.was_nudged_within(TYPED_SHELL_EXIT);
    let from_outside =
        end.status().is_none_or(|status| is_shutdown_signal(status) || (shell_gave_up && status != 0));
    match end.state {
        State::Exited if session.shared.going_down.get() => lost(end),
        State::Exited if !session.activity.was_signalled_within(SHUTDOWN_WINDOW) => {
            end.may_be_shutdown(from_outside)
        }
        _ => end,
    }
}

/// Whether `status`, as a shell gives it, tells of a signal that a shutdown sends.
pub(super) fn is_shutdown_signal(status: i32) -> bool {
    [SIGHUP, SIGKILL, SIGTERM].contains(&(status - 128))
}

fn lost(end: ProgramEnd) -> ProgramEnd {
    end.state(State::Lost).exit_code(None).signal(None).ended_jobs(false).may_be_shutdown(false)
}

/// Whether the session's end may yet turn out to be part of a shutdown. Its pane must stay until then.
pub fn may_be_shutdown(session: &Session) -> bool {
    session.record.run.end.as_ref().is_some_and(|end| end.may_be_shutdown)
}

/// When to call [`confirm_end`], if at all.
pub(super) fn confirmation_due(session: &Session) -> Option<Instant> {
    let end = session.record.run.end.as_ref().filter(|end| end.may_be_shutdown)?;
    let age = session.shared.service_clock.now().saturating_sub(end.service_time);
    Some(Instant::now() + SHUTDOWN_WINDOW.saturating_sub(age)).filter(|_| !session.shared.going_down.get())
}

/// Records that no shutdown came with the program's end.
pub fn confirm_end(session: &mut Session) {
    if may_be_shutdown(session) {
        session.record.update(|record| record.run.end.iter_mut().for_each(|end| end.may_be_shutdown = false));
        session.shared.janitor.notify_one();
    }
}

/// Records that the program went down with the machine, or that nobody saw it end.
pub fn declare_lost(session: &mut Session) {
    session.transcript.end_with_shell(CommandEnd::default(), &session.record);
    let end = session.record.run.end.clone().unwrap_or_else(|| ProgramEnd::default().at(Timestamp::now()));
    let end = lost(end).service_time(session.shared.service_clock.now());
    session.record.update(|record| record.run.end = Some(end));
    super::needs::program_ended(session);
}

/// Whether the session is a person's, and is lost without that person having been shown so.
pub fn is_unshown_loss(session: &Session) -> bool {
    let is_unshown = |end: &ProgramEnd| end.state == State::Lost && !end.loss_shown;
    session.record.personal && session.record.run.end.as_ref().is_some_and(is_unshown)
}

/// Notes that a person is being shown the session. If it is lost, `keep_finished` counts from now.
pub fn note_shown(session: &mut Session) {
    if is_unshown_loss(session) {
        let now = session.shared.service_clock.now();
        let show = |end: ProgramEnd| end.loss_shown(true).service_time(now);
        session.record.update(|record| record.run.end = record.run.end.take().map(show));
        session.shared.janitor.notify_one();
    }
}
