//! Turning what happens in a session into its need. `inbox/` has the rules among needs.

use std::time::Duration;

use pterm_proto::Timestamp;
use pterm_proto::reply::{BlockKind, EndedBy, Ending, EventKind, NeedKind, ProgramState, State};
use pterm_proto::text::printable;

use super::loss::SHUTDOWN_WINDOW;
use super::record::abridge;
use super::{Session, describe, emit};
use crate::ending;
use crate::inbox::{self, Needs};
use crate::store::history::plain;

/// Nobody watches work of this length, so its end is news.
const LONG_WORK: Duration = Duration::from_secs(10);

/// For this long after output, the kernel may not yet tell that a program waits.
const PROBE_DELAY: Duration = Duration::from_secs(1);

/// Changes the needs, stores them, and tells listeners if the session's need is now another.
pub fn update(session: &mut Session, change: impl FnOnce(&mut Needs)) {
    let mut needs = session.record.needs.clone();
    change(&mut needs);
    let is_other = needs.current() != session.record.needs.current();
    if needs != session.record.needs {
        session.record.update(|record| record.needs = needs);
    }
    if is_other {
        emit(session, EventKind::Need, |event| event);
    }
}

/// Adds a failure, a result or a notice, unless a person is looking.
pub(super) fn add_news(session: &mut Session, kind: NeedKind, message: &str) {
    let hold = kind != NeedKind::Notice && session.changes.has_waiters();
    if !session.viewers.is_seen() {
        update(session, |needs| needs.add_news(kind, message.into(), hold));
    }
}

/// Follows a change in what the program reports.
pub(super) fn reported(session: &mut Session) {
    assess(session);
    let Some(status) = session.transcript.status() else { return };
    let (kind, words) = match status.state {
        ProgramState::Done => (NeedKind::Done, "is done"),
        ProgramState::Error => (NeedKind::Failed, "reports an error"),
        _ => return,
    };
    add_news(
        session,
        kind,
        &status.message.unwrap_or_else(|| format!("{} {words}", name(session, status.app))),
    );
}

/// Follows the end of the session's program, once that is in the record.
pub(super) fn program_ended(session: &mut Session) {
    let record = session.record.clone();
    let Some(end) = &record.run.end else { return };
    session.record.update_later(|record| record.restore_offered = false);
    update(session, |needs| {
        needs.set_prompt(None);
        match end.state {
            // What the shutdown itself ended has not failed.
            State::Lost => {
                needs.take_result(Timestamp(end.at.0.saturating_sub(SHUTDOWN_WINDOW.as_millis() as u64)))
            }
            _ if record.run.ended_by == Some(EndedBy::Kill) => needs.mark_seen(),
            _ => {}
        }
    });
    // A shell's own status is only that of its last command.
    if !record.has_shell_prompt() || record.run.ended_by.is_some() {
        ended(
            session,
            &abridge(record.command()),
            end.status(),
            record.run.ended_by,
            describe::uptime_ms(session),
        );
    }
}

/// Follows the end of a command, or of a program that is no shell.
pub(super) fn ended(
    session: &mut Session,
    command: &str,
    status: Option<i32>,
    by: Option<EndedBy>,
    took_ms: u64,
) {
    update(session, |needs| needs.set_prompt(None));
    let is_long =
        Duration::from_millis(took_ms) >= LONG_WORK && !session.activity.had_input_within(LONG_WORK);
    let (kind, words) =
        match (ending::decide(status, by), session.activity.report().map(|report| report.state)) {
            // The program's own words are better than these.
            (_, Some(ProgramState::Error)) | (Ending::Success, Some(ProgramState::Done)) => return,
            (Ending::Failure, _) => {
                (NeedKind::Failed, format!("failed with status {}", status.unwrap_or_default()))
            }
            (Ending::Deadline, _) => (NeedKind::Failed, "was killed at its deadline".into()),
            (Ending::Success, _) if is_long => (NeedKind::Done, "has finished".into()),
            _ => return,
        };
    let command = Some(command.lines().next().unwrap_or_default()).filter(|line| !line.is_empty());
    add_news(session, kind, &printable(&format!("{} {words}", command.unwrap_or("a command"))));
}

/// Works out what the program asks, after its state or its report has changed.
pub fn assess(session: &mut Session) {
    let waits = session.state() == State::Waiting;
    let worked = if waits { session.activity.finish_work() } else { Duration::ZERO };
    if session.activity.report().is_some() {
        let blocked =
            session.transcript.status().filter(|status| waits && status.state == ProgramState::Blocked);
        let prompt = blocked.map(|status| {
            let (kind, words) = match status.kind {
                Some(BlockKind::Permission) => (NeedKind::Permission, "asks for permission"),
                Some(BlockKind::Auth) => (NeedKind::Password, "asks for a login"),
                _ => (NeedKind::Question, "asks a question"),
            };
            (kind, status.message.unwrap_or_else(|| format!("{} {words}", name(session, status.app))))
        });
        return update(session, |needs| needs.set_prompt(prompt));
    }
    if waits {
        let prompt = prompt_on_screen(session);
        update(session, |needs| needs.set_prompt(prompt));
        if worked >= LONG_WORK && !session.screen().modes().alternate {
            add_news(session, NeedKind::Done, &format!("{} waits for input", name(session, None)));
        }
    } else if let Some(asked) = session.record.needs.prompt().cloned() {
        // A prompt that blinks is still the same prompt.
        let may_stand =
            session.activity.was_active_within(PROBE_DELAY) && cursor_lines(session).contains(&asked.message);
        if !may_stand {
            update(session, |needs| needs.set_prompt(None));
        }
    }
}

fn prompt_on_screen(session: &mut Session) -> Option<(NeedKind, String)> {
    let is_full_screen = session.screen().modes().alternate;
    let [above, line] = if is_full_screen { Default::default() } else { cursor_lines(session) };
    if session.wants_password() {
        let shown = [line, above].into_iter().find(|line| !line.is_empty());
        return Some((
            NeedKind::Password,
            shown.unwrap_or_else(|| format!("{} asks for a password", name(session, None))),
        ));
    }
    let by_lines = session.keyboard().ok()?.is_by_lines();
    // In a line editor, what stands before the cursor may be the start of someone's own question.
    let is_drafting = !by_lines && session.activity.has_open_line();
    inbox::question(&above, &line, by_lines).filter(|_| !is_drafting).map(|(kind, text)| (kind, text.into()))
}

/// The line above the cursor, unless it is from before the last input, and the text before the cursor.
fn cursor_lines(session: &mut Session) -> [String; 2] {
    let cursor = session.transcript_mut().position();
    let snapshot = session.transcript_mut().snapshot();
    let input = session.record.input;
    let above = (cursor.line > input.at.line + u64::from(input.given)).then(|| (cursor.line - 1, usize::MAX));
    [above, Some((cursor.line, cursor.offset))].map(|part| {
        let text = part.and_then(|(number, length)| {
            let line = plain(snapshot.lines(number, 1, 0).1.first()?).into_owned();
            Some(
                String::from_utf8_lossy(&line[..length.min(line.len())])
                    .trim()
                    .replace(char::is_control, " "),
            )
        });
        abridge(text.unwrap_or_default())
    })
}

fn name(session: &Session, app: Option<String>) -> String {
    let name = app.or_else(|| describe::program_name(session));
    printable(name.as_deref().unwrap_or("the program")).into()
}
