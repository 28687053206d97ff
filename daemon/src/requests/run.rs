//! Running a command: once in a session of its own, or in a shell that lasts.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::reply::{Reply, State};
use pterm_proto::request::{Program, Run, Start};
use pterm_proto::{Error, ErrorCode, Result, Timestamp};
use rustix::fs::{Mode, OFlags};

use crate::server::{self, Call, SessionPlan, allow};
use crate::session::{
    Handle, InputChunk, InputSource, Phase, Purpose, Record, Session, Staged, StartOptions, abridge,
    describe, exec, spell, write_input,
};
use crate::store::history::Hint;
use crate::sys::Moment;
use crate::wait::{self, Subject, Waiter};
use crate::{hooks, shell};

/// How long a new shell may take over its rc files.
const SHELL_START_TIMEOUT: Duration = Duration::from_secs(20);
/// How long a shell gets to come back to its prompt, where that seems about to happen.
const RETURN_TIMEOUT: Duration = Duration::from_secs(1);
/// How long a shell may take to begin a command that was typed at its prompt.
const COMMAND_START_TIMEOUT: Duration = Duration::from_secs(10);

pub async fn run(call: &Call, mut request: Run) -> Result<Reply> {
    wait::check(&request.wait)?;
    if request.start.program == Program::Shell {
        return Err(ErrorCode::Invalid.because("there is no command to run"));
    }
    let (began, stdin) = (Timestamp::now(), request.stdin);
    request.wait.since = None;
    let (handle, waiter) = match request.session.take() {
        Some(name) => call.server.shutdown.delay(in_shell(call, name, request)).await?,
        None => call.server.shutdown.delay(once(call, request)).await?,
    };
    let started = Reply::Session(Box::new(describe::stored_summary(&handle.get())));
    call.unless_cancelled(waiter.began(began).feeds_stdin(stdin).run(call, &handle, Some(started))).await
}

async fn once(call: &Call, Run { mut start, wait, stdin, .. }: Run) -> Result<(Handle, Waiter)> {
    allow::check_start(call, &mut start, Purpose::OneShot)?;
    let raw = (start.pipe && wait.stream).then_some([0; 2]);
    let options = StartOptions { stdin, streamed: wait.stream, ..StartOptions::default() };
    let record = Record::default().purpose(Purpose::OneShot);
    let handle = server::create(call, SessionPlan { name: None, start, options, record }).await?;
    let waiter = Waiter::new(&mut handle.get(), Subject::Program, wait)?.raw(raw);
    Ok((handle, waiter))
}

async fn in_shell(call: &Call, name: String, request: Run) -> Result<(Handle, Waiter)> {
    server::validate(&request.start)?;
    let (handle, own) = find_shell(call, name, request.start).await?;
    call.unless_cancelled(await_prompt(call, &handle)).await?;
    let number = stage(call, &mut handle.get(), &own, request.stdin)?;

    let has_begun = |session: &mut Session| session.commands().staged(number).is_some() || !session.is_live();
    handle.until(COMMAND_START_TIMEOUT, has_begun).await;
    let mut session = handle.get();
    let Some(command) = session.commands().staged(number).cloned() else {
        let name = session.name();
        return Err(ErrorCode::Failed
            .because(format!("the shell in {name:?} did not begin the command: look at its screen")));
    };
    let mut waiter = Waiter::new(&mut session, Subject::Command(number), request.wait)?;
    let unread = command.prompt - waiter.from;
    if unread > 0 && session.record().read_bytes > 0 {
        let (since, lines) =
            (wait::spell_since(call.peer.hint(), waiter.from), if unread == 1 { "line" } else { "lines" });
        waiter.notes.push(format!("{unread} unread {lines} came before this command: read {since}"));
    }
    drop(session);
    Ok((handle, waiter.starting_at(command.from)))
}

/// The session to run in, and what of `start` is left for the command itself.
async fn find_shell(call: &Call, name: String, start: Start) -> Result<(Handle, Start)> {
    if start.pipe {
        return Err(
            ErrorCode::Invalid.because("a shell needs a terminal: `pipe` is for a run without a session")
        );
    }
    let mut shell = start.clone().program(Program::Shell).kill_after(None);
    let own = Start::default().program(start.program).kill_after(start.kill_after);
    let Some(handle) = call.session_if_any(&name).await else {
        allow::check_start(call, &mut shell, Purpose::Commands)?;
        let plan = SessionPlan {
            name: Some(name),
            start: shell,
            record: Record::default().purpose(Purpose::Commands),
            ..SessionPlan::default()
        };
        return Ok((server::create(call, plan).await?, own));
    };
    let unfit =
        [(start.size.is_some(), "size"), (start.description.is_some(), "description"), (start.sudo, "sudo")];
    if let Some((_, option)) = unfit.into_iter().find(|(is_set, _)| *is_set) {
        return Err(ErrorCode::Invalid
            .because(format!("`{option}` is for a new session, and {name:?} exists: leave it out")));
    }
    if !handle.get().is_live() {
        allow::check_start(call, &mut shell, Purpose::Commands)?;
        let mut session = handle.get();
        if session.record().run.dialect.is_none() {
            let shell = session.record().clone().program(Program::Shell).argv([]).resume(None);
            session.update(|record| *record = shell.purpose(Purpose::Commands).pipe(false));
        }
    }
    server::revive(call, &handle).await?;
    allow::check_writable(call, handle.get().record())?;
    Ok((handle, own.cwd(start.cwd).env(start.env)))
}

async fn await_prompt(call: &Call, handle: &Handle) -> Result<()> {
    if handle.get().record().run.dialect.is_some() {
        handle.until(SHELL_START_TIMEOUT, |session| session.state() != State::Starting).await;
        let is_settled = |session: &mut Session| {
            let is_returning = session.commands().phase == Phase::Between || session.state() == State::Idle;
            let was_nudged = session.activity().was_nudged_within(RETURN_TIMEOUT / 2);
            session.is_ready() || !(is_returning || was_nudged)
        };
        handle.until(RETURN_TIMEOUT, is_settled).await;
    }
    let mut session = handle.get();
    session.program()?;
    if session.state() == State::Idle { Ok(()) } else { Err(busy(call, &session)) }
}

fn busy(call: &Call, session: &Session) -> Error {
    let (name, commands) = (session.name(), session.commands());
    let program = describe::program_name(session).unwrap_or_default();
    let send = if call.peer.hint() == Hint::Cli { format!("`pterm send {name}`") } else { "send".into() };
    let holder = match (commands.running().and_then(|command| command.text.as_ref()), commands.phase) {
        (None, _) if session.record().program == Program::Shell && session.record().run.dialect.is_none() => {
            return ErrorCode::Invalid.because(format!(
                "session {name:?} runs {program}, in which pterm cannot tell where a command ends: \
                 use {send}, or a session with bash, zsh, fish or sh"
            ));
        }
        (Some(text), _) => {
            let first: String = text.lines().next().unwrap_or_default().chars().take(80).collect();
            let first = pterm_proto::text::printable(&first);
            if first.contains(&program) {
                format!("`{first}`")
            } else {
                format!("{program} (from `{first}`)")
            }
        }
        (None, Phase::Prompt) => format!("{program}, after a line that was typed and may be unfinished"),
        (None, _) => program,
    };
    ErrorCode::Busy.because(format!(
        "session {name:?} is busy with {holder}: use {send} to type to it, wait for it, or run in another session"
    ))
}

/// Has the shell run the command, and returns its number.
fn stage(call: &Call, session: &mut Session, own: &Start, stdin: bool) -> Result<u64> {
    let (shared, id) = (&call.server.shared, session.record().id);
    let dialect = session.record().run.dialect.unwrap_or(shell::Dialect::Posix);
    let (text, shown) = match &own.program {
        Program::Argv(argv) => (shell::quote(dialect, argv), spell(argv)),
        Program::Script(script) => (script.as_bytes().to_vec(), script.to_string_lossy().into()),
        _ => Default::default(),
    };
    let cwd = own.cwd.as_ref().map(|cwd| exec::directory(Some(cwd), &call.peer.caller)).transpose()?;
    let staged = session.record().staged.as_ref().map_or(0, |staged| staged.number);
    let number = staged.max(session.commands().last_number) + 1;
    let dir = shared.shell_dir(session.record())?;
    let fifo = stdin.then(|| dir.join("stdin"));
    let command =
        shell::Command { number, text: &text, cwd: cwd.as_deref(), env: &own.env, stdin: fifo.as_deref() };
    let refusal = |error: io::Error| match error.kind() {
        io::ErrorKind::InvalidInput => ErrorCode::Invalid.because(error.to_string()),
        _ => ErrorCode::Failed.because(format!("cannot write the command to {}: {error}", dir.display())),
    };
    let keys = shell::stage(dialect, &dir, &session.record().mark_key, &command).map_err(refusal)?;
    if let Some(fifo) = &fifo {
        let end = open_fifo(fifo).map_err(refusal)?;
        session.program()?.io_mut().set_stdin(Rc::new(end), id, &shared.keeper).map_err(refusal)?;
    }
    let deadline = own.kill_after.map(|time| (Timestamp::now() + time, Moment::now()));
    session.update(|record| {
        record.staged = Some(Staged::default().number(number).text(abridge(shown)).deadline(deadline))
    });
    session.note_writer(Some(call.peer.identity.kind), hooks::is_hook(&call.peer.caller));
    write_input(session, vec![InputChunk::bytes(keys)], "", InputSource::Run)?;
    session.program()?.respawn_as(Some(call.peer.caller.clone()));
    call.audit_with("run", session, Some(text.len() as u64), None);
    Ok(number)
}

/// Opened both ways, so that neither the daemon nor the shell waits for the other.
fn open_fifo(path: &Path) -> io::Result<OwnedFd> {
    let _ = std::fs::remove_file(path);
    rustix::fs::mkfifoat(rustix::fs::CWD, path, Mode::RUSR | Mode::WUSR)?;
    Ok(rustix::fs::open(path, OFlags::RDWR | OFlags::CLOEXEC, Mode::empty())?)
}
