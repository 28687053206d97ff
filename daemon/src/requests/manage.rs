//! Requests that change one session.

use pterm_proto::reply::{EndedBy, Reply};
use pterm_proto::request::{Clear, Kill, Remove, Rename, Resize, Restart};
use pterm_proto::{ErrorCode, Result};

use super::write::check_run;
use crate::server::{self, ServerCall, allow, workspaces};
use crate::session::{self, Handle, Record, command_log, describe};
use crate::store::history::Hint;
use crate::sys;

pub async fn kill(call: &ServerCall, request: Kill) -> Result<Reply> {
    let signal = request.signal.as_deref().map(sys::parse_signal).transpose()?;
    // A start that hangs must not make its own kill wait.
    let handle =
        if signal.is_some() { call.session(&request.session).await? } else { call.lookup(&request.session)? };
    check_run(&handle.get(), request.run)?;
    if let Some(signal) = signal {
        let mut session = handle.get();
        session::signal_job(&mut session, signal)?;
        session.note_signal();
        call.audit_with("signal", &session, None, Some(signal as i32));
    } else {
        let was_over = handle.get().is_over();
        end(call, &handle, request.force).await?;
        // Killing what has ended already is the way to close the pane that it has kept.
        match was_over {
            true => workspaces::close_pane(&call.server, handle.id),
            false => workspaces::close_ended_panes(&call.server),
        }
    }
    let summary = describe::summary(&handle.get());
    Ok(Reply::Session(Box::new(summary)))
}

pub fn end(call: &ServerCall, handle: &Handle, force: bool) -> impl Future<Output = Result<()>> + use<> {
    if handle.get().is_live() {
        call.audit("kill", &handle.get());
    }
    session::kill(handle.clone(), EndedBy::Kill, force)
}

pub async fn remove(call: &ServerCall, request: Remove) -> Result<Reply> {
    let handle =
        if request.force { call.lookup(&request.session)? } else { call.session(&request.session).await? };
    check_run(&handle.get(), request.run)?;
    if request.force {
        end(call, &handle, false).await?;
    }
    if handle.get().is_live() {
        let name = handle.get().name().to_owned();
        let or_force = if call.peer.hint() == Hint::Cli { ", or add --force" } else { "" };
        return Err(ErrorCode::Busy.because(format!("session {name:?} is live: kill it first{or_force}")));
    }
    if !handle.get().is_removed() {
        call.audit("remove", &handle.get());
        call.server.remove(&handle);
    }
    Ok(Reply::Done)
}

pub async fn restart(call: &ServerCall, request: Restart) -> Result<Reply> {
    let handle = call.session(&request.session).await?;
    check_run(&handle.get(), request.run)?;
    allow::check_writable(call, handle.get().record())?;
    start_again(call, &handle, |_| ()).await?;
    let summary = describe::summary(&handle.get());
    Ok(Reply::Session(Box::new(summary)))
}

/// Ends the session's program, applies `change` to its record, and starts it again.
pub async fn start_again(call: &ServerCall, handle: &Handle, change: impl FnOnce(&mut Record)) -> Result<()> {
    let steps = async {
        end(call, handle, false).await?;
        handle.get().update(change);
        server::revive(call, handle).await.inspect_err(|_| workspaces::keep_pane(&call.server, handle))
    };
    session::restart(handle, &call.peer.caller, steps).await
}

pub async fn clear(call: &ServerCall, request: Clear) -> Result<Reply> {
    let handle = call.session(&request.session).await?;
    let mut session = handle.get();
    command_log::clear(&mut session);
    call.audit("clear", &session);
    Ok(Reply::Done)
}

pub async fn rename(call: &ServerCall, request: Rename) -> Result<Reply> {
    let handle = call.session(&request.session).await?;
    call.peer.check_new_name(&request.name)?;
    match call.server.sessions.named(&request.name) {
        Some(same) if same.id == handle.id => return Ok(Reply::Done),
        Some(other) if other.get().is_live() => {
            return Err(
                ErrorCode::Exists.because(format!("session {:?} exists: choose another name", request.name))
            );
        }
        Some(finished) => call.server.sessions.retire_name(&finished),
        None => {}
    }
    handle.get().rename(request.name);
    call.audit("rename", &handle.get());
    Ok(Reply::Done)
}

pub async fn resize(call: &ServerCall, request: Resize) -> Result<Reply> {
    let size = request.size.checked()?;
    let handle = call.session(&request.session).await?;
    let at = call.server.workspaces.get().position_of(handle.id);
    if let Some(at) = at.filter(|at| call.server.workspaces.get().panes_of(at.window).count() == 1) {
        workspaces::update(&call.server, None, |editor| editor.resize(at.window, size));
    }
    handle.get().resize(size);
    handle.screen_returned().await;
    call.audit("resize", &handle.get());
    Ok(Reply::Done)
}
