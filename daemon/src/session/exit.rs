//! The end of a session's program: seeing it, recording it, and bringing it about.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::peer::Caller;
use pterm_proto::reply::{EndedBy, EventKind, State};
use pterm_proto::{ErrorCode, Result, Timestamp};
use tokio::time::Instant;

use super::output::drain;
use super::record::{ProgramEnd, Purpose};
use super::{
    CommandEnd, Handle, KeeperKey, Lifecycle, Session, ShellCommand, StartOptions, describe, emit, needs,
    rest,
};
use crate::keeper::{Child, Exit};
use crate::sys::{self, ProcessId};

/// How long a kill waits for a start that is under way, before it calls that off.
const START_TIMEOUT: Duration = Duration::from_secs(1);

/// How long processes have to leave once their terminal has closed.
const HANG_UP_TIMEOUT: Duration = Duration::from_secs(1);

/// A program's end comes from `wait`, never from its terminal: a background job can hold that open.
pub async fn await_exit(handle: Handle, program: Child) {
    let process = program.process;
    let exit = program.exit().await;
    // Boxed, or each idle session would hold the kilobytes that this step needs.
    Box::pin(follow_exit(handle, process, exit)).await;
}

async fn follow_exit(handle: Handle, process: ProcessId, exit: Option<Exit>) {
    let mut ended_jobs = false;
    if handle.get().record.purpose == Purpose::OneShot {
        drain(&handle).await;
        let left = !sys::members(process).is_empty();
        ended_jobs = left || exit.is_some_and(|exit| exit.left_others);
        if left {
            sys::end_session(process, false).await;
        }
    }
    drain(&handle).await;
    let respawn_as = record_exit(&mut handle.get(), exit, ended_jobs);
    if let Some(caller) = respawn_as
        && super::start(&handle, &caller, StartOptions::default()).await.is_ok()
    {
        return;
    }
    let mut session = handle.get();
    let (run, duration) = (session.record.run.clone(), describe::uptime_ms(&session));
    let Some(end) = run.end.filter(|end| end.state != State::Lost) else { return };
    emit(&mut session, EventKind::Ended, |event| {
        event.exit_code(end.exit_code).signal(end.signal).ended_by(run.ended_by).duration_ms(duration)
    });
    session.shared.janitor.notify_one();
}

/// Ends all of the session's processes, and returns when they are gone.
pub async fn kill(handle: Handle, by: EndedBy, force: bool) -> Result<()> {
    while !handle.until(START_TIMEOUT, |session| !session.is_spawning()).await {
        handle.get().changes.abort_start.notify_waiters();
    }
    let (process, starts) = {
        let mut session = handle.get();
        let Some(process) = session.running().map(|program| program.process()) else { return Ok(()) };
        rest::note_directory(&mut session);
        session.record.update(|record| record.run.ended_by = record.run.ended_by.or(Some(by)));
        (process, session.record.starts)
    };
    let mut survivors = sys::end_session(process, force).await;
    // A process of another user, under sudo say, takes no signal from pterm, but does from its terminal.
    if !survivors.is_empty() {
        drain(&handle).await;
        hang_up(&mut handle.get(), process);
        let give_up = Instant::now() + HANG_UP_TIMEOUT;
        while !sys::members(process).is_empty() && Instant::now() < give_up {
            tokio::time::sleep(HANG_UP_TIMEOUT / 50).await;
        }
        survivors = sys::end_session(process, true).await;
    }
    if !process.is_alive() {
        let is_recorded = |session: &mut Session| !session.is_live() || session.record.starts != starts;
        handle.until(Duration::from_secs(10), is_recorded).await;
    }
    if survivors.is_empty() {
        return Ok(());
    }
    let name = &handle.get().record.name;
    Err(ErrorCode::Failed.because(format!("could not end {} in session {name:?}", survivors.join(", "))))
}

/// Closes the terminal or the pipes of `process`, if that is still the session's program.
fn hang_up(session: &mut Session, process: sys::ProcessId) {
    if let Some(program) = session.program().ok().filter(|program| program.process() == process) {
        program.hang_up();
        session.shared.keeper.close(&KeeperKey::Program.of(session.record.id));
    }
}

/// Records the program's end. Returns whose new shell to start, if a command of `run` ended this one.
fn record_exit(session: &mut Session, exit: Option<Exit>, ended_jobs: bool) -> Option<Rc<Caller>> {
    session.transcript.release_held();
    let status = exit.map(|exit| ExitStatus::from_raw(exit.status));
    let ended_by = session.record.run.ended_by;
    let end = ProgramEnd::default()
        .at(Timestamp::now())
        .state(if ended_by.is_some() { State::Killed } else { State::Exited })
        .exit_code(status.and_then(|status| status.code()))
        .signal(status.and_then(|status| status.signal()))
        .uptime(session.record.run.started.map(|started| started.elapsed()))
        .ended_jobs(ended_jobs);
    let end = super::loss::classify(session, end);
    let respawn_as = session.program().ok()?.respawn_as(None).filter(|_| end.state == State::Exited);
    let command_end = CommandEnd::default().status(end.status()).ended_by(ended_by);
    if let Some(command) = session.transcript.end_with_shell(command_end, &session.record) {
        command_ended(session, &command);
    }
    session.ended_program = session.running().map(|program| program.process());
    session.lifecycle = Lifecycle::Finished;
    // The end is stored before the keeper forgets it.
    session.record.update(|record| record.run.end = Some(end));
    needs::program_ended(session);
    session.shared.keeper.release(&KeeperKey::Program.of(session.record.id));
    respawn_as
}

pub fn command_ended(session: &mut Session, command: &ShellCommand) {
    if let Ok(program) = session.program() {
        program.respawn_as(None);
        program.io_mut().close_stdin();
    }
    rest::note_directory(session);
    let (text, end) = (command.text.clone().unwrap_or_default(), command.end.unwrap_or_default());
    super::interrupted::note_command_end(session, command);
    needs::ended(session, &text, end.status, end.ended_by, command.duration_ms());
    emit(session, EventKind::CommandDone, |event| {
        event.command(text).exit_code(end.status).ended_by(end.ended_by).duration_ms(command.duration_ms())
    });
}
