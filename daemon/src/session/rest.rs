//! What a session does once it has been quiet for a moment.

use std::time::Duration;

use super::{Session, interrupted, late_hooks};

/// For this long after it was set to work, a program is looked at whatever its screen shows.
const STARTUP_TIME: Duration = Duration::from_secs(10);
/// The largest screen that stays awake out of sight.
const MAX_KEPT_CELLS: usize = 20_000;

/// With nobody waiting, this is the only look that finds a question, a shell after an `exec`, or another
/// program in the foreground. A log that trickles on in whole lines is spared its cost.
pub(super) fn look(session: &mut Session) {
    let may_be_new = session.activity.has_begun_within(STARTUP_TIME)
        || session.screen().modes().alternate
        || late_hooks::program_after_exec(session).is_some();
    if session.running().is_some()
        && !session.is_ready()
        && (may_be_new || session.screen_mut().char_before_cursor().is_some())
    {
        session.probe();
        interrupted::note_foreground(session, false);
    }
}

/// Brings the stored directory up to date, for when the program is no longer there to ask.
pub(super) fn note_directory(session: &mut Session) {
    if let Some(cwd) = session.running().and_then(|program| program.process().cwd())
        && cwd != session.record.cwd
    {
        session.record.update(|record| record.cwd = cwd.into());
    }
}

/// Like [`rest`], with nothing put off, for a daemon that is about to exit.
pub fn store_all(session: &mut Session) {
    if !session.is_removed() {
        session.transcript.checkpoint_if_unsaved();
        session.record.flush();
    }
    rest(session);
}

/// Stores what is worth storing, and gives up what an idle session does not need.
pub fn rest(session: &mut Session) {
    if !session.is_removed() {
        note_directory(session);
        session.transcript.rest(!keeps_screen_awake(session), !session.is_live());
        session.record.flush_unless_trickling();
        session.shared.janitor.notify_one();
    }
    session.changes.cancel_rest();
}

/// A person is likely to come back to a window, and waking its screens would be a fifth of that switch.
fn keeps_screen_awake(session: &Session) -> bool {
    let size = session.screen().size();
    let is_small = usize::from(size.cols) * usize::from(size.rows) <= MAX_KEPT_CELLS;
    !session.viewers.is_empty()
        || session.viewers.was_shown && session.window.is_some() && session.is_live() && is_small
}
