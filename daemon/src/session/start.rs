//! Starting a session's program, and passing one from a daemon to the next.

use std::io;
use std::time::Duration;

use pterm_proto::peer::Caller;
use pterm_proto::reply::{EventKind, State};
use pterm_proto::request::Program;
use pterm_proto::{Result, Timestamp};

use super::program_io::ProgramIo;
use super::record::{InputMark, ProgramRun};
use super::{
    Activity, Backpressure, Handle, KeeperKey, LastInput, Lifecycle, RunningProgram, Session, Stream, emit,
    environment, exec, exit, output,
};
use crate::hooks;
use crate::keeper::{Exec, Exiting, Held};

/// What differs from one start of a session's program to the next.
#[derive(Clone, Copy, Default)]
pub struct StartOptions {
    pub kill_after: Option<Duration>,
    /// Whether standard input is a pipe, though the outputs are a terminal.
    pub stdin: bool,
    /// Whether a client is about to stream all the output.
    pub streamed: bool,
}

/// Starts the program of a session that has none running.
pub async fn start(handle: &Handle, caller: &Caller, options: StartOptions) -> Result<()> {
    let before = handle.get().record.clone();
    let started = async {
        prepare(&mut handle.get(), caller, options)?;
        spawn(handle, caller, options).await
    };
    match started.await {
        Ok((io, program)) => {
            go_live(handle, io, program);
            emit(&mut handle.get(), EventKind::Started, |event| event);
            Ok(())
        }
        Err(error) => {
            let mut session = handle.get();
            (session.lifecycle, session.backpressure) = (Lifecycle::Finished, Backpressure::Off);
            session.shared.keeper.release(&KeeperKey::Program.of(handle.id));
            session.record.update(|record| *record = before);
            Err(error)
        }
    }
}

/// Runs `steps`, which end the program and start it again. Meanwhile the session does not count as over.
pub async fn restart(handle: &Handle, steps: impl Future<Output = Result<()>>) -> Result<()> {
    handle.get().restarting = true;
    let outcome = steps.await;
    let mut session = handle.get();
    session.restarting = false;
    session.changes.wake();
    outcome
}

fn prepare(session: &mut Session, caller: &Caller, options: StartOptions) -> Result<()> {
    let (mut record, again) = (session.record.clone(), session.record.starts > 0);
    let was_lost = record.run.end.as_ref().is_some_and(|end| end.state == State::Lost);
    record.interrupted = super::interrupted(session).filter(|_| was_lost);
    // Attaching starts a lost shell again, and that must not run the program that the shell stood in for.
    let stand_in = record
        .run
        .program
        .clone()
        .filter(|last| was_lost && *last == Program::Shell && record.resume.is_none());
    let resume = record.resume.clone().filter(|_| again).map(Program::Script);
    let program = record.next_program.take().or(stand_in).or(resume).unwrap_or(record.program.clone());
    // A shell that is started again is the same shell, whoever asks.
    if !(again && program == Program::Shell && record.has_shell_prompt() && !record.argv.is_empty()) {
        record.argv = exec::argv(&session.shared, &program, record.purpose, caller)?;
    }
    let dialect = exec::dialect(&record);
    if again {
        let last = (dialect.is_some() || program == Program::Shell).then_some(&record.cwd);
        let dir = last.and_then(|dir| exec::nearest_directory(dir)).unwrap_or(record.first_cwd.clone());
        record.cwd = exec::directory(Some(&dir), caller)?.into();
        session.shared.make_dirs(record.id, record.in_memory)?;
        session.transcript.start_over(record.pipe);
    }
    let (now, from) =
        (Timestamp::now(), if again { session.screen_mut().position() } else { Default::default() });
    let run =
        ProgramRun::default().started_at(now).from(from.line).dialect(dialect).streamed(options.streamed);
    let program = Some(program).filter(|program| *program != record.program || record.resume.is_some());
    record.shell_in_memory |= record.in_memory;
    record.run =
        run.program(program).has_current_hooks(true).deadline(options.kill_after.map(|time| now + time));
    record.starts += 1;
    let record = record.input(InputMark::default().at(from)).last_active_at(now).attention(false);
    session.record.update(|stored| *stored = record.hookless(hooks::is_hook(caller)));
    (session.lifecycle, session.last_input) = (Lifecycle::Spawning, Some(LastInput::default()));
    session.backpressure = Backpressure::Off;
    Ok(())
}

async fn spawn(handle: &Handle, caller: &Caller, options: StartOptions) -> Result<(ProgramIo, Exiting)> {
    let shared = handle.get().shared.clone();
    let mut record = handle.get().record.clone();
    if record.sudo {
        exec::check_sudo(&record.argv, caller).await?;
    }
    // A full disk is just when someone needs a shell, to make room.
    let mut first = exec::exec(&shared, &record, caller);
    if first.is_err() && !std::mem::replace(&mut record.shell_in_memory, true) {
        handle.get().record.update(|record| record.shell_in_memory = true);
        first = exec::exec(&shared, &record, caller);
    }
    let exec = first?;
    let attempt = async |mut exec: Exec| -> io::Result<(ProgramIo, Exiting)> {
        let (mut io, [stdout, stderr]) = match record.pipe {
            true => ProgramIo::pipes()?,
            false => ProgramIo::terminal(record.size).map(|(io, slave)| (io, [slave.clone(), slave]))?,
        };
        environment::name_terminal(&mut exec.env, io.master());
        let is_piped = record.pipe || options.stdin;
        let stdin = if is_piped { io.open_stdin(handle.id, &shared.keeper)? } else { stdout.clone() };
        let note = postcard::to_stdvec(&record).map_err(io::Error::other)?;
        let (key, outputs) = (KeeperKey::Program.of(handle.id), io.outputs().to_vec());
        Ok((io, shared.keeper.spawn(&key, note, exec, [stdin, stdout, stderr], outputs).await?))
    };
    let mut pause = Duration::from_millis(10);
    loop {
        match attempt(exec.clone()).await {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock && pause < Duration::from_secs(2) => {
                tokio::time::sleep(pause).await;
                pause *= 2;
            }
            outcome => return outcome.map_err(|error| exec::start_error(&exec.program, &error)),
        }
    }
}

fn go_live(handle: &Handle, io: ProgramIo, program: Exiting) {
    let read =
        |(stream, source)| crate::task::spawn(output::read_until_closed(handle.clone(), stream, source));
    let readers =
        Stream::BOTH.into_iter().zip(io.outputs().to_vec()).map(read).map(|task| task.abort_handle());
    let session = &mut *handle.get();
    // The pane may have changed while the program started, or the last daemon have died in mid-resize.
    io.resize(session.screen().size());
    session.lifecycle = Lifecycle::Running(RunningProgram::new(program.process, io, readers.collect()));
    if session.record.run.streamed {
        session.hold_output();
    }
    // The first state is no news, since `started` tells of it.
    session.activity = Activity::new();
    if !session.is_at_prompt() {
        output::note_report(session);
    }
    session.activity.announce(session.state());
    session.changes.wake();
    crate::task::spawn(exit::await_exit(handle.clone(), program));
}

/// Leaves input that is not written yet with the keeper, for the next daemon.
pub fn hand_over(session: &Session) {
    if let Some(note) = session.running().and_then(|program| program.io().hand_over()) {
        session.shared.keeper.hold(&KeeperKey::PendingInput.of(session.record.id), note, Vec::new());
    }
}

/// Goes on with a program that an earlier daemon left with the keeper.
pub fn take_over(handle: &Handle, outputs: Held, stdin: Option<Held>, pending: Option<Held>) {
    let Some(program) = outputs.program else { return };
    let keeper = handle.get().shared.keeper.clone();
    let mut io = ProgramIo::recover(outputs.descriptors);
    if let Some(end) = stdin.and_then(|mut stdin| stdin.descriptors.pop()) {
        let _ = io.set_stdin(end, handle.id, &keeper);
    }
    keeper.release(&KeeperKey::PendingInput.of(handle.id));
    pending.iter().for_each(|held| io.take_over(&held.note));
    go_live(handle, io, program);
    if let Some(by) = handle.get().record.run.ended_by {
        crate::task::spawn(exit::kill(handle.clone(), by, false));
    }
}
