//! Bringing lost sessions back: shells in their directories, and programs resumed or typed at a prompt.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use pterm_proto::compact::Sort;
use pterm_proto::keys::{PASTE_END, PASTE_START};
use pterm_proto::reply::{Reply, RestoreAction, Restored, State};
use pterm_proto::request::{Program, Restore};
use pterm_proto::text::did_you_mean;
use pterm_proto::{ErrorCode, Result};
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::server::{self, ServerCall, allow};
use crate::session::{self, Handle, InputChunk, InputSource, Session, describe, write_input};
use crate::{offload, resume};

const DIRECTORY_TIMEOUT: Duration = Duration::from_secs(5);

/// How long the shells together may take over their rc files.
const PROMPT_TIMEOUT: Duration = Duration::from_secs(20);

/// The agents whose latest conversation in a directory is taken, since one runs there.
type Conversations = HashSet<(String, String)>;

pub async fn restore(call: &ServerCall, request: Restore) -> Result<Reply> {
    // A second request finds nothing left to do, even one that comes in the midst of the first.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());
    let _turn = ONE_AT_A_TIME.lock().await;
    let (mut lost, live) = candidates(call, request.workspace)?;
    let running = live.iter().map(|handle| describe::summary(&handle.get()));
    let mut taken: Conversations =
        running.filter_map(|session| Some((session.program?, session.cwd))).collect();
    // The latest conversation in a directory is likely that of the agent that worked last, or else began
    // last. Output counts least, since a shutdown makes programs print in no fixed order.
    lost.order_by_key(|handle| {
        let session = handle.get();
        let record = session.record();
        Reverse((record.foreground.as_ref().map(|seen| (seen.worked_at, seen.began)), record.last_active_at))
    });
    let mut results = Vec::new();
    for handle in lost {
        let mut result = Restored::default().session(handle.get().name()).id(handle.id);
        match start(call, &handle, &mut taken, &mut result).await {
            Ok(types) => results.push((result, types.then_some(handle))),
            Err(error) => {
                result.notes.push(error.message);
                results.push((result.action(RestoreAction::Failed).command(None), None));
            }
        }
    }
    let give_up = Instant::now() + PROMPT_TIMEOUT;
    for (result, handle) in &mut results {
        let Some(handle) = handle else { continue };
        let is_up = |session: &mut Session| !matches!(session.state(), State::Starting | State::Running);
        handle.until(give_up.saturating_duration_since(Instant::now()), is_up).await;
        if let Err(error) = type_command(&mut handle.get(), result) {
            let command = result.command.take().unwrap_or_default();
            result.notes.push(format!("{error}, so this was not typed: {command}"));
            result.action = RestoreAction::Shell;
        }
    }
    results.order_by_key(|(result, _)| result.id);
    Ok(Reply::Restored(results.into_iter().map(|(result, _)| result).collect()))
}

/// The sessions to restore, and all others.
fn candidates(call: &ServerCall, workspace: Option<String>) -> Result<(Vec<Handle>, Vec<Handle>)> {
    let workspace_of = |handle: &Handle| describe::stored_summary(&handle.get()).workspace;
    let names: Vec<String> = call.sessions().iter().filter_map(workspace_of).collect();
    if let Some(name) = workspace.as_ref().filter(|name| !names.contains(name)) {
        let hint = did_you_mean(name, names.iter().map(String::as_str));
        return Err(ErrorCode::NotFound.because(format!("no workspace named {name:?}{hint}")));
    }
    Ok(call.sessions().into_iter().partition(|handle| {
        let is_chosen = workspace.is_none() || workspace_of(handle) == workspace;
        is_chosen && session::is_restorable(&handle.get())
    }))
}

/// Starts the session's shell or its resume command. Returns whether `result` has a command to be typed.
async fn start(
    call: &ServerCall,
    handle: &Handle,
    taken: &mut Conversations,
    result: &mut Restored,
) -> Result<bool> {
    let (record, interrupted) = {
        let session = handle.get();
        (session.record().clone(), session::interrupted(&session))
    };
    allow::check_writable(call, &record)?;
    let has_shell = record.has_shell_prompt();
    let dir = PathBuf::from(if has_shell { &record.cwd } else { &record.first_cwd });
    result.cwd = dir.to_string_lossy().into();
    let looked_at = dir.clone();
    let dir_exists = offload::on_user_paths(format!("directory {dir:?}"), DIRECTORY_TIMEOUT, move || {
        Ok(looked_at.is_dir())
    })
    .await?;

    let own = record.resume.as_ref().map(|script| script.to_string_lossy().into_owned());
    let mut resumed = own.or_else(|| resume::command(&call.server.shared.config, interrupted.as_ref()?));
    if let Some((agent, chooser)) = resumed.as_deref().and_then(resume::with_chooser)
        && !taken.insert((agent.into(), result.cwd.clone()))
    {
        result.notes.push(format!("another {agent} has the latest conversation in this directory: choose this one's with its /resume list"));
        resumed = Some(chooser);
    }
    let runs = resumed.is_some() && dir_exists;
    result.command = resumed.or(interrupted.and_then(|interrupted| interrupted.command));
    result.action = match &result.command {
        Some(_) if runs => RestoreAction::Resumed,
        Some(_) => RestoreAction::Typed,
        None => RestoreAction::Shell,
    };

    let program = match &result.command {
        _ if has_shell => record.current_program(),
        Some(command) if runs => Program::Script(command.into()),
        _ if record.pipe || record.sudo => {
            let advice = format!(
                "a shell cannot stand in for a piped or sudo program: `pterm restart {}` runs it",
                record.name
            );
            return Err(ErrorCode::Invalid.because(advice));
        }
        _ => Program::Shell,
    };
    if !handle.get().is_live() {
        handle.get().update(|record| (record.next_program, record.cwd) = (Some(program), dir.clone().into()));
    }
    let revived = server::revive(call, handle).await;
    let types = result.command.is_some() && (has_shell || !runs);
    let mut session = handle.get();
    // A command that is yet to be typed stays stored, in case the daemon ends before then.
    session.update(|record| {
        record.next_program = None;
        record.interrupted.take_if(|_| revived.is_ok() && !types);
    });
    if !dir_exists {
        result.cwd = session.record().cwd.to_string_lossy().into();
        result.notes.push(format!("directory {dir:?} is gone, so the shell is in {:?}", result.cwd));
    }
    revived.map(|()| types)
}

/// Types the command at the shell's prompt, and presses Enter if it is to run.
fn type_command(session: &mut Session, result: &Restored) -> Result<()> {
    let command = result.command.as_deref().unwrap_or_default();
    let refusal = |cause: &str| Err(ErrorCode::Failed.because(cause));
    let is_at_prompt = session.state() == State::Idle
        || (session.state() == State::Waiting && session.record().run.dialect.is_none());
    if !is_at_prompt {
        return refusal("the shell has shown no prompt");
    }
    let was_typed_in = session.record().input.given;
    session.update(|record| record.interrupted = None);
    let is_pasteable = !command.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'));
    let mut keys = match command {
        _ if was_typed_in => return refusal("someone has begun to type"),
        _ if session::is_abridged(command) && result.action == RestoreAction::Typed => {
            return refusal("only the start of the command was kept");
        }
        _ if !command.contains(char::is_control) => command.to_owned(),
        _ if is_pasteable && session.screen().modes().bracketed_paste => {
            [PASTE_START, command, PASTE_END].concat()
        }
        _ => return refusal("the shell would act on a line end or a control character"),
    };
    keys.extend((result.action == RestoreAction::Resumed).then_some('\r'));
    write_input(session, vec![InputChunk::bytes(keys)], command, InputSource::Request)
}
