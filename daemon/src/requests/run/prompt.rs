//! Waiting until a shell can take a command, and saying why where it cannot.

use std::time::Duration;

use pterm_proto::reply::State;
use pterm_proto::request::Program;
use pterm_proto::text::printable;
use pterm_proto::{Error, ErrorCode, Result};
use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

use crate::server::ServerCall;
use crate::session::{Handle, Phase, Session, describe, late_hooks, spell};
use crate::shell::Dialect;
use crate::store::history::Hint;

/// How long a new shell may take over its rc files.
const SHELL_START_TIMEOUT: Duration = Duration::from_secs(20);
/// How long a shell gets to come back to its prompt, where that seems about to happen.
const RETURN_TIMEOUT: Duration = Duration::from_secs(1);
/// How long a nested shell gets to show its prompt, and then again to load its hooks.
const NESTED_TIMEOUT: Duration = Duration::from_secs(5);

/// Returns when the shell is at its prompt. Until the guard is dropped, no other call stages a command in it.
pub async fn take_turn(
    call: &ServerCall,
    handle: &Handle,
    nested: bool,
    notes: &mut Vec<String>,
) -> Result<OwnedMutexGuard<()>> {
    let staging = handle.get().program()?.staging();
    let turn = staging.lock_owned().await;
    if handle.get().shell().is_some() {
        await_start(handle, nested).await?;
        let is_settled = |session: &mut Session| {
            let is_returning = session.commands().phase == Phase::Between || session.state() == State::Idle;
            let was_nudged = session.activity().was_nudged_within(RETURN_TIMEOUT / 2);
            session.is_ready() || !(is_returning || was_nudged)
        };
        handle.until(RETURN_TIMEOUT, is_settled).await;
    }
    if nested {
        hook_nested(call, handle).await?;
    }
    let mut session = handle.get();
    session.program()?;
    let (name, commands, flag) = (session.name(), session.commands(), nested_flag(call));
    match (session.state() == State::Idle, commands.is_nested(), nested) {
        (false, ..) => return Err(busy(call, &session)),
        (true, true, false) => {
            return Err(ErrorCode::Busy.because(format!(
                "session {name:?} shows a nested shell: add {flag} to run the command there, or exit that shell first"
            )));
        }
        (true, false, true) if commands.had_nested => {
            return Err(ErrorCode::Finished.because(format!(
                "the nested shell in {name:?} has ended, so the command was not run: \
                 start that shell again, or leave out {flag} to use the session's own"
            )));
        }
        (true, false, true) => notes.push("no shell is nested, so this ran in the session's own".into()),
        _ => {}
    }
    Ok(turn)
}

/// Waits for a new shell's first prompt, and fails early where its start-up files have ruled that out.
async fn await_start(handle: &Handle, nested: bool) -> Result<()> {
    let give_up = Instant::now() + SHELL_START_TIMEOUT;
    // A start-up file may reach another shell by way of a program such as `env`, so one look is not enough.
    let mut last_program = None;
    while Instant::now() < give_up {
        let has_started = handle.until(RETURN_TIMEOUT, |session| session.state() != State::Starting).await;
        let session = handle.get();
        let (name, is_starting) = (session.name(), session.commands().phase == Phase::Starting);
        if is_starting && !session.is_live() {
            return Err(ErrorCode::Finished.because(format!(
                "the shell in {name:?} ended before its first prompt: read its output, and check its start-up files"
            )));
        }
        let program = late_hooks::program_after_exec(&session)
            .filter(|argv| is_starting && !nested && Dialect::of(argv).is_none());
        if let Some(argv) = program.as_ref().filter(|_| has_started || program == last_program) {
            return Err(ErrorCode::Invalid.because(format!(
                "a start-up file of the shell in {name:?} has replaced it with `{}`, which is no shell that pterm \
                 knows: have that file skip its `exec` where PTERM_SESSION is set, or use send",
                printable(&spell(argv))
            )));
        }
        if has_started {
            break;
        }
        last_program = program;
    }
    Ok(())
}

/// Gives hooks to the shell whose prompt shows, unless it has them.
async fn hook_nested(call: &ServerCall, handle: &Handle) -> Result<()> {
    handle
        .until(NESTED_TIMEOUT, |session| !matches!(session.state(), State::Running | State::Starting))
        .await;
    let id = {
        let mut session = handle.get();
        if session.state() != State::Waiting || session.wants_password() || session.screen().modes().alternate
        {
            return Ok(());
        }
        session.note_writer(Some(call.peer.identity.kind), crate::hooks::is_hook(&call.peer.caller));
        late_hooks::hook_nested(&mut session)?
    };
    let is_hooked =
        |session: &mut Session| session.commands().last_hook >= id && session.state() == State::Idle;
    let withdrawal = StageGuard(handle);
    if handle.until(NESTED_TIMEOUT, |session| is_hooked(session) || !session.is_live()).await {
        std::mem::forget(withdrawal);
        return Ok(());
    }
    Err(ErrorCode::Failed.because(format!(
        "no shell answered in {:?}, so the command was not run: look at its screen, which must show the prompt \
         of bash, zsh, fish 3.4 or later, or sh",
        handle.get().name()
    )))
}

/// Lets a reader that starts after its call has given up end at once, so that it swallows no input.
struct StageGuard<'a>(&'a Handle);

impl Drop for StageGuard<'_> {
    fn drop(&mut self) {
        late_hooks::set_answer(&mut self.0.get(), Vec::new());
    }
}

fn nested_flag(call: &ServerCall) -> &'static str {
    if call.peer.hint() == Hint::Cli { "--nested" } else { "nested=true" }
}

fn busy(call: &ServerCall, session: &Session) -> Error {
    let (name, commands) = (session.name(), session.commands());
    let program = describe::program_name(session).unwrap_or_default();
    let send = if call.peer.hint() == Hint::Cli { format!("`pterm send {name}`") } else { "send".into() };
    let holder = match (commands.running().and_then(|command| command.text.as_ref()), commands.phase) {
        (None, _) if session.record().program == Program::Shell && session.shell().is_none() => {
            return ErrorCode::Invalid.because(format!(
                "session {name:?} runs {program}, in which pterm cannot tell where a command ends: \
                 use {send}, or a session with bash, zsh, fish or sh"
            ));
        }
        (Some(text), _) => {
            let first: String = text.lines().next().unwrap_or_default().chars().take(80).collect();
            let first = printable(&first);
            if first.contains(&program) {
                format!("`{first}`")
            } else {
                format!("{program} (from `{first}`)")
            }
        }
        (None, Phase::Prompt) => format!("{program}, after a line that was typed and may be unfinished"),
        (None, Phase::Starting) if session.shell().is_some() => {
            format!("{program}, in its shell's start-up files")
        }
        (None, _) => program,
    };
    let may_be_shell =
        session.state() == State::Waiting && !session.wants_password() && !session.screen().modes().alternate;
    let nested = if may_be_shell {
        format!("; if a shell's prompt shows, add {}", nested_flag(call))
    } else {
        "".into()
    };
    ErrorCode::Busy.because(format!(
        "session {name:?} is busy with {holder}: use {send} to type to it, wait for it, or run in another session{nested}"
    ))
}
