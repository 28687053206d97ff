//! Making a session, and starting a finished one again.

use std::ffi::OsString;
use std::path::Path;

use pterm_proto::request::{Program, Start};
use pterm_proto::{ErrorCode, Result, SessionId, Timestamp};

use super::workspaces::{Placement, caller_for};
use super::{ServerCall, tmux};
use crate::limits;
use crate::session::{self, Handle, Purpose, Record, Session, StartOptions, Transcript, name, paths};
use crate::workspace::SessionFacts;

/// A session to be made.
#[derive(Default)]
pub struct SessionPlan {
    /// Without a name, the session is named after its program.
    pub name: Option<String>,
    pub start: Start,
    pub options: StartOptions,
    /// The fields of the record that [`Start`] does not decide.
    pub record: Record,
}

/// Makes a session and starts its program. A finished session of that name is kept as `NAME-ID`.
pub async fn create(call: &ServerCall, plan: SessionPlan) -> Result<Handle> {
    create_in(call, plan, None).await
}

/// Like [`create`], for a session that may be placed in a window.
pub async fn create_in(call: &ServerCall, plan: SessionPlan, placement: Option<Placement>) -> Result<Handle> {
    let SessionPlan { name, mut start, options, record } = plan;
    let (server, caller) = (&call.server, &call.peer.caller);
    let shared = &server.shared;
    validate(&start)?;
    server.sessions.check_room(&server.shared.config)?;
    let cwd = paths::absolute(start.cwd.as_deref(), caller)?.into_os_string();
    let id = server.session_index.borrow().next_id();
    let name = name.unwrap_or_else(|| make_up_name(call, &start.program, record.purpose, id));
    call.peer.check_new_name(&name)?;
    let namesake = server.sessions.named(&name);
    if namesake.as_ref().is_some_and(|namesake| namesake.get().is_live()) {
        return Err(ErrorCode::Exists
            .because(format!("session {name:?} exists: use it, kill it, or choose another name")));
    }
    let placement = tmux::place(server, &mut start, &name, placement);
    let size = start.size.unwrap_or_default();
    let facts = SessionFacts { name: name.clone(), cwd: cwd.to_string_lossy().into(), size, ended_run: 0 };
    let size = placement.as_ref().map_or(Ok(size), |placement| placement.size(call, id, &facts))?;
    let key = getrandom::u64()
        .map_err(|error| ErrorCode::Failed.because(format!("cannot get random bytes: {error}")))?;
    let record = (record.id(id).name(&name).created_at(Timestamp::now()).description(start.description))
        .program(start.program)
        .cwd(cwd.clone())
        .first_cwd(cwd)
        .env(start.env)
        .size(size)
        .sudo(start.sudo)
        .pipe(start.pipe)
        .in_memory(shared.config.history_limit == 0)
        .mark_key(format!("{key:016x}"));
    server.session_index.borrow_mut().take_id(id);
    // Others can write beside this directory, so it is claimed before any look into it. The start makes the rest.
    if record.in_memory {
        shared.make_dirs(id, true)?;
    }
    let dir = shared.output_dir(id, record.in_memory);
    let transcript = Transcript::new(&dir, shared.history_limit(record.in_memory), &record);
    let handle = Handle::new(Session::new(shared.clone(), record, shared.record_file(id), transcript));

    namesake.iter().for_each(|namesake| server.sessions.retire_name(namesake));
    server.sessions.insert(handle.clone());
    let started = async {
        let (placed, remainder) =
            placement.map(|placement| placement.apply(call, id, &facts)).transpose()?.unzip();
        tmux::apply_defaults(server, &handle);
        let is_limited = super::allow::list(call).is_some();
        let options =
            StartOptions { kill_after: start.kill_after, timeout: call.timeout, is_limited, ..options };
        let started =
            session::start_beside(&handle, &caller_for(call, id), options, || drop(remainder)).await;
        placed.into_iter().for_each(|placed| placed.settle(server, started.is_ok()));
        started
    };
    if let Err(error) = started.await {
        server.discard(&handle);
        namesake.iter().for_each(|namesake| namesake.get().rename(name.clone()));
        return Err(error);
    }
    call.audit("start", &handle.get());
    Ok(handle)
}

/// Starts a finished session's program again, in the same history.
pub async fn revive(call: &ServerCall, handle: &Handle) -> Result<()> {
    if handle.get().is_live() || handle.get().is_removed() {
        return Ok(());
    }
    call.server.sessions.check_room(&call.server.shared.config)?;
    session::start(
        handle,
        &caller_for(call, handle.id),
        StartOptions { timeout: call.timeout, ..Default::default() },
    )
    .await?;
    call.audit("restart", &handle.get());
    Ok(())
}

fn make_up_name(call: &ServerCall, program: &Program, purpose: Purpose, id: SessionId) -> String {
    let own = match program {
        Program::Argv(argv) => argv.first().and_then(|first| Path::new(first).file_name()?.to_str()),
        _ => None,
    };
    let stem = match purpose {
        Purpose::OneShot => "run",
        _ => own.filter(|own| name::check(own).is_ok()).unwrap_or("shell"),
    };
    call.server.sessions.unused_name(&call.peer.name_in_scope(name::with_suffix(stem, &format!("-{}", id.0))))
}

/// Refuses what no program could be started with.
pub fn validate(start: &Start) -> Result<()> {
    start.size.unwrap_or_default().checked()?;
    if start.description.as_ref().is_some_and(|text| text.len() > limits::DESCRIPTION) {
        return Err(ErrorCode::Limit
            .because(format!("a description may have {} bytes: shorten it", limits::DESCRIPTION)));
    }
    let is_bad = |name: &&OsString| name.is_empty() || name.as_encoded_bytes().contains(&b'=');
    if let Some(name) = start.env.iter().map(|(name, _)| name).find(is_bad) {
        return Err(ErrorCode::Invalid.because(format!("invalid variable name {name:?}: give NAME=VALUE")));
    }
    if postcard::to_stdvec(start).is_ok_and(|bytes| bytes.len() > limits::COMMAND) {
        let limit = limits::COMMAND >> 20;
        return Err(ErrorCode::Limit.because(format!("a command may have {limit} MiB: put it in a file")));
    }
    Ok(())
}
