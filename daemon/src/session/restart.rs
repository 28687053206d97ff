//! Ending a program only to start it again, also if the daemon dies in between.
//!
//! The new program needs its caller's environment, which is never written to disk. So the keeper holds
//! it while the restart is under way, and a daemon that finds it there finishes the job.

use pterm_proto::peer::Caller;
use pterm_proto::reply::{EndedBy, State};
use pterm_proto::{Result, SessionId};

use super::{Handle, StartOptions};

pub fn restart_key(id: SessionId) -> String {
    format!("restart/{}", id.0)
}

/// Runs `steps`, which end the program and start it for `caller`. Meanwhile the session does not count as over.
pub async fn restart(
    handle: &Handle,
    caller: &Caller,
    steps: impl Future<Output = Result<()>>,
) -> Result<()> {
    let keeper = handle.get().shared.keeper.clone();
    let note = postcard::to_stdvec(&(handle.get().record.starts, caller)).unwrap_or_default();
    keeper.hold(&restart_key(handle.id), note, Vec::new());
    handle.get().restarting = true;
    let outcome = steps.await;
    keeper.release(&restart_key(handle.id));
    let mut session = handle.get();
    session.restarting = false;
    session.changes.wake();
    outcome
}

/// Finishes the restart that the last daemon left with the keeper as `note`.
pub async fn resume_restart(handle: Handle, note: Vec<u8>) {
    let has_started = |starts| handle.get().record.starts > starts && handle.get().state() != State::Lost;
    let Some((_, caller)) =
        postcard::from_bytes(&note).ok().filter(|(starts, _): &(u64, Caller)| !has_started(*starts))
    else {
        return handle.get().shared.keeper.release(&restart_key(handle.id));
    };
    let steps = async {
        super::kill(handle.clone(), EndedBy::Kill, false).await?;
        let is_wanted = !handle.get().is_live() && !handle.get().is_removed();
        if is_wanted { super::start(&handle, &caller, StartOptions::default()).await } else { Ok(()) }
    };
    if let Err(error) = restart(&handle, &caller, steps).await {
        tracing::warn!("cannot finish the restart of session {}: {error}", handle.id);
    }
}
