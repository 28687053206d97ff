//! The programs that a shutdown may have ended before pterm heard of it.
//!
//! systemd signals all processes of a login at once. A shell then often ends first, and leaves a job that
//! ignores the signal. Unless pterm ends that job too, the machine waits 90 s for it.

use std::collections::HashMap;

use pterm_proto::SessionId;
use pterm_proto::reply::State;

use super::{Handle, Session, loss};
use crate::keeper::{HeldEntry, KeeperLink};
use crate::sys::ProcessId;

/// The keeper holds these programs under this key, since a shutdown's first signal can restart the daemon.
pub const KEY: &str = "early-ends";

/// The session's program, if it has ended and a shutdown may be the cause.
pub fn program(session: &Session) -> Option<ProcessId> {
    session.ended_program.filter(|_| loss::may_be_shutdown(session) || session.state() == State::Lost)
}

pub fn hand_over(sessions: &[Handle], keeper: &KeeperLink) {
    let programs: HashMap<SessionId, ProcessId> =
        sessions.iter().filter_map(|handle| Some((handle.id, program(&handle.get())?))).collect();
    keeper.hold(KEY, postcard::to_stdvec(&programs).unwrap_or_default(), Vec::new());
}

pub fn take_over(sessions: &[Handle], held: Option<HeldEntry>) {
    let programs: HashMap<SessionId, ProcessId> =
        held.and_then(|held| postcard::from_bytes(&held.note).ok()).unwrap_or_default();
    for handle in sessions {
        handle.get().ended_program = programs.get(&handle.id).copied();
    }
}
