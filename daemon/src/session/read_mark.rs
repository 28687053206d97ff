//! How much of a session its clients have had: the read mark, and the last result.

use pterm_proto::Line;
use pterm_proto::reply::State;

use super::{Fingerprints, Session};

/// What goes with the stored read mark. A new daemon lacks it, and so may give a line or a result again.
#[derive(Default)]
pub(super) struct ReadState {
    /// The lines up to the mark that were on the screen when they were read.
    lines: Fingerprints,
    result: Option<ResultId>,
}

/// Changes whenever a program, a command or a reporting program's turn ends.
pub type ResultId = (u64, u64, bool, Option<tokio::time::Instant>);

/// How many lines follow the read mark. A prompt that nothing has followed is no output.
pub fn unread_lines(session: &mut Session) -> u64 {
    if session.record.read_bytes == session.transcript.bytes_out() {
        return 0;
    }
    let end: Line = match session.is_at_prompt() {
        true => session.commands().prompt_at.line,
        false => session.transcript_mut().position().next_line(),
    };
    end - session.record.read_mark.max(session.transcript.history().first())
}

/// The first line up to the read mark that was redrawn after it was read, and the end of those lines.
pub fn redrawn_since_read(session: &mut Session) -> (Option<Line>, Line) {
    session.changes.schedule_rest();
    (session.read.lines.first_change(&mut session.transcript), session.read.lines.end())
}

/// The read mark, or an earlier line that was redrawn after it was read.
pub fn unread_from(session: &mut Session) -> Line {
    redrawn_since_read(session).0.unwrap_or(Line(u64::MAX)).min(session.record.read_mark)
}

/// The lines before `end` that were on the screen when they were read, as they read then.
pub fn lines_read_before(session: &Session, end: Line) -> Fingerprints {
    let mut lines = session.read.lines.clone();
    lines.keep(Line(1)..end);
    lines
}

pub fn result_id(session: &Session) -> ResultId {
    (session.record.starts, session.commands().finished, session.is_live(), session.activity.turn())
}

/// Whether the session is at rest, and a client has been told how it came to that.
pub fn is_reported(session: &Session) -> bool {
    session.read.result == Some(result_id(session))
        && match session.state() {
            State::Waiting => {
                session.activity.report().is_some()
                    || session.record.read_bytes == session.transcript.bytes_out()
            }
            state => state == State::Idle || state.is_finished(),
        }
}

/// Moves the read mark to `next`, unless a later read has moved it. `bytes` is the output at the read.
pub fn mark_read(session: &mut Session, next: Line, bytes: u64, lines: Fingerprints, result: ResultId) {
    session.read.result = Some(result);
    if bytes >= session.record.read_bytes {
        session.read.lines = lines;
        session.record.update(|record| (record.read_mark, record.read_bytes) = (next, bytes));
    }
}
