//! Starting a session's program, and passing one from a daemon to the next.

use std::io;
use std::os::fd::OwnedFd;
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::peer::Caller;
use pterm_proto::reply::{EventKind, State};
use pterm_proto::{Error, ErrorCode, Result, Timestamp};

use tokio::time::timeout;

use super::paths::{self, Resolved};
use super::program_io::ProgramIo;
use super::record::{InputMark, ProgramRun, Record};
use super::{
    Activity, Backpressure, Handle, KeeperKey, LastInput, Lifecycle, RunningProgram, Session, Stream, emit,
    environment, exec, exit, output,
};
use crate::clock::Monotonic;
use crate::hooks;
use crate::keeper::{Child, Exec, HeldEntry};

/// What differs from one start of a session's program to the next.
#[derive(Clone, Copy, Default)]
pub struct StartOptions {
    pub kill_after: Option<Duration>,
    /// Whether standard input is a pipe, though the outputs are a terminal.
    pub stdin: bool,
    /// Whether a client is about to stream all the output.
    pub streamed: bool,
    /// The timeout of the call that asks for the start.
    pub timeout: Option<Duration>,
    /// Whether the directory is another session's. If it is gone, its nearest parent will do.
    pub inherits_cwd: bool,
    /// Whether the config's `allow` list holds for whoever asks.
    pub is_limited: bool,
}

/// Starts the program of a session that has none running.
pub async fn start(handle: &Handle, caller: &Caller, options: StartOptions) -> Result<()> {
    let (before, interrupted, shared, changes) = {
        let mut session = handle.get();
        let interrupted = super::interrupted(&session).filter(|_| session.state() == State::Lost);
        // From here on the session is live, so that no other call starts it or takes its name.
        session.lifecycle = Lifecycle::Spawning;
        (session.record.clone(), interrupted, session.shared.clone(), session.changes.clone())
    };
    let started = async {
        // The daemon has time for these while another thread looks at the paths.
        let make_ready =
            async { (shared.make_dirs(before.id, before.in_memory), open_outputs(&before).ok()) };
        let (resolved, (made, outputs)) =
            tokio::join!(biased; paths::resolve(&shared, before.clone(), caller, options), make_ready);
        let resolved = made.and(resolved)?;
        let allowed = shared.config.allow.as_deref().filter(|_| options.is_limited);
        paths::check_allowed(allowed, &resolved.argv, caller)?;
        handle.get().record.update_later(|record| record.interrupted = interrupted);
        prepare(&mut handle.get(), caller, options, &resolved);
        if let Some(sudo) = &resolved.sudo {
            exec::check_sudo(sudo, &resolved.argv, caller).await?;
        }
        let has_size = handle.get().record.size == before.size;
        spawn(handle, caller, options, outputs.filter(|_| has_size)).await
    };
    let killed = || ErrorCode::Failed.because("the session was killed before its program had started");
    let started =
        tokio::select! { started = started => started, () = changes.abort_start.notified() => Err(killed()) };
    match started {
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

/// Like [`start`], and calls `meanwhile` once the keeper has its order, or else after a moment.
pub async fn start_beside(
    handle: &Handle,
    caller: &Caller,
    options: StartOptions,
    meanwhile: impl FnOnce(),
) -> Result<()> {
    const MAX_DELAY: Duration = Duration::from_millis(2);
    let (changes, mut starting) = (handle.get().changes.clone(), pin!(start(handle, caller, options)));
    let early = tokio::select! {
        biased;
        started = &mut starting => Some(started),
        _ = timeout(MAX_DELAY, changes.spawn_ordered.notified()) => None,
    };
    meanwhile();
    match early {
        Some(started) => started,
        None => starting.await,
    }
}

fn prepare(session: &mut Session, caller: &Caller, options: StartOptions, resolved: &Resolved) {
    let (program, again) = (session.record.program_to_start(), session.record.starts > 0);
    let mut record = session.record.clone().argv(resolved.argv.clone()).next_program(None);
    record.cwd = resolved.cwd.clone().into();
    record.first_cwd = if again { record.first_cwd } else { record.cwd.clone() };
    let dialect = exec::dialect(&record);
    if again {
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
    record.run.started = Some(Monotonic::now());
    record.starts += 1;
    let record = record.input(InputMark::default().at(from)).last_active_at(now).attention(false);
    session.record.update(|stored| *stored = record.hookless(hooks::is_hook(caller)));
    session.last_input = Some(LastInput::default());
    session.backpressure = Backpressure::Off;
}

/// The daemon's ends of a terminal or of pipes, and the program's standard output and error.
type Outputs = (ProgramIo, [Rc<OwnedFd>; 2]);

fn open_outputs(record: &Record) -> io::Result<Outputs> {
    match record.pipe {
        true => ProgramIo::pipes(),
        false => ProgramIo::terminal(record.size).map(|(io, slave)| (io, [slave.clone(), slave])),
    }
}

async fn spawn(
    handle: &Handle,
    caller: &Caller,
    options: StartOptions,
    mut opened: Option<Outputs>,
) -> Result<(ProgramIo, Child)> {
    let shared = handle.get().shared.clone();
    let mut record = handle.get().record.clone();
    // A full disk is just when someone needs a shell, to make room.
    let mut first = exec::exec(&shared, &record, caller);
    if first.is_err() && !std::mem::replace(&mut record.shell_in_memory, true) {
        handle.get().record.update(|record| record.shell_in_memory = true);
        first = exec::exec(&shared, &record, caller);
    }
    let exec = first?;
    let attempt = async |mut exec: Exec, opened: Option<Outputs>| -> io::Result<(ProgramIo, Child)> {
        let (mut io, [stdout, stderr]) = opened.map_or_else(|| open_outputs(&record), Ok)?;
        environment::name_terminal(&mut exec.env, io.master());
        let is_piped = record.pipe || options.stdin;
        let stdin = if is_piped { io.open_stdin(handle.id, &shared.keeper)? } else { stdout.clone() };
        let note = postcard::to_stdvec(&record).map_err(io::Error::other)?;
        let (key, outputs) = (KeeperKey::Program.of(handle.id), io.outputs().to_vec());
        handle.get().changes.spawn_ordered.notify_waiters();
        Ok((io, shared.keeper.spawn(&key, note, exec, [stdin, stdout, stderr], outputs).await?))
    };
    let mut pause = Duration::from_millis(10);
    loop {
        let attempt = timeout(paths::time_limit(options.timeout), attempt(exec.clone(), opened.take()));
        match attempt.await.map_err(|_| no_answer(&shared))? {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock && pause < Duration::from_secs(2) => {
                tokio::time::sleep(pause).await;
                pause *= 2;
            }
            outcome => return outcome.map_err(|error| exec::start_error(&exec.program, &error)),
        }
    }
}

fn no_answer(shared: &super::Shared) -> Error {
    let hung =
        || "the program's directory or its file did not answer: if a mount hangs, mend or unmount it".into();
    ErrorCode::Failed.because(shared.keeper.stopped_note().unwrap_or_else(hung))
}

fn go_live(handle: &Handle, io: ProgramIo, program: Child) {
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
pub fn take_over(handle: &Handle, outputs: HeldEntry, stdin: Option<HeldEntry>, pending: Option<HeldEntry>) {
    let Some(program) = outputs.program else { return };
    let keeper = handle.get().shared.keeper.clone();
    let mut io = ProgramIo::recover(outputs.descriptors);
    if let Some(end) = stdin.and_then(|mut stdin| stdin.descriptors.pop()) {
        let _ = io.set_stdin(end, handle.id, &keeper);
    }
    keeper.release(&KeeperKey::PendingInput.of(handle.id));
    pending.iter().for_each(|held| io.take_over(&held.note));
    handle.get().record.update_later(Record::adopt_monotonic_times);
    go_live(handle, io, program);
    if let Some(by) = handle.get().record.run.ended_by {
        crate::task::spawn(exit::kill(handle.clone(), by, false));
    }
}
