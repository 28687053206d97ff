//! Requests that change one session.

use pterm_proto::reply::{EndedBy, Reply};
use pterm_proto::request::{Clear, Kill, Remove, Rename, Resize, Restart};
use pterm_proto::{ErrorCode, Result};

use crate::server::Call;
use crate::session::{Handle, Life};
use crate::store::history::Hint;
use crate::sys;

pub async fn kill(call: &Call, request: Kill) -> Result<Reply> {
    let signal = request.signal.as_deref().map(sys::parse_signal).transpose()?;
    let handle = call.session(&request.session).await?;
    if let Some(signal) = signal {
        let mut session = handle.get();
        let live = session.live()?;
        sys::signal_foreground(live.process, live.wiring.master(), signal)
            .map_err(|error| ErrorCode::Failed.because(format!("cannot send {signal}: {error}")))?;
        session.note_signal();
        call.audit_with("signal", &session, None, Some(signal as i32));
    } else {
        end(call, &handle, request.force).await?;
    }
    let summary = handle.get().summary();
    Ok(Reply::Session(Box::new(summary)))
}

async fn end(call: &Call, handle: &Handle, force: bool) -> Result<()> {
    if handle.get().is_live() {
        call.audit("kill", &handle.get());
    }
    handle.clone().kill(EndedBy::Kill, force).await
}

pub async fn remove(call: &Call, request: Remove) -> Result<Reply> {
    let handle = call.session(&request.session).await?;
    if request.force {
        end(call, &handle, false).await?;
    }
    if handle.get().is_live() {
        let name = &handle.get().record.name;
        let or_force = if call.hint() == Hint::Cli { ", or add --force" } else { "" };
        return Err(ErrorCode::Busy.because(format!("session {name:?} is live: kill it first{or_force}")));
    }
    if !matches!(handle.get().life, Life::Removed) {
        call.audit("remove", &handle.get());
        call.server.remove(&handle);
    }
    Ok(Reply::Done)
}

pub async fn restart(call: &Call, request: Restart) -> Result<Reply> {
    let handle = call.session(&request.session).await?;
    call.check_writable(&handle.get().record)?;
    handle.get().restarting = true;
    let restarted = async {
        end(call, &handle, false).await?;
        call.revive(&handle).await
    };
    let restarted = restarted.await;
    let mut session = handle.get();
    session.restarting = false;
    session.wake();
    restarted.map(|()| Reply::Session(Box::new(session.summary())))
}

pub async fn clear(call: &Call, request: Clear) -> Result<Reply> {
    let handle = call.session(&request.session).await?;
    let mut session = handle.get();
    session.catch_up();
    session.transcript.clear();
    session.record.read_mark = session.record.read_mark.max(session.transcript.history.first());
    session.save();
    session.stir();
    call.audit("clear", &session);
    Ok(Reply::Done)
}

pub async fn rename(call: &Call, request: Rename) -> Result<Reply> {
    let handle = call.session(&request.session).await?;
    call.check_new_name(&request.name)?;
    match call.server.named(&request.name) {
        Some(same) if same.id == handle.id => return Ok(Reply::Done),
        Some(other) if other.get().is_live() => {
            return Err(
                ErrorCode::Exists.because(format!("session {:?} exists: choose another name", request.name))
            );
        }
        Some(finished) => call.server.retire_name(&finished),
        None => {}
    }
    call.server.rename(&handle, request.name);
    call.audit("rename", &handle.get());
    Ok(Reply::Done)
}

pub async fn resize(call: &Call, request: Resize) -> Result<Reply> {
    let size = request.size.checked()?;
    let handle = call.session(&request.session).await?;
    handle.get().resize(size);
    call.audit("resize", &handle.get());
    Ok(Reply::Done)
}
