//! Handing a command to a shell at its prompt, and taking it back if the shell does not begin it.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::request::{Program, Start};
use pterm_proto::{Error, ErrorCode, Result, Timestamp};
use rustix::fs::{Mode, OFlags};
use rustix::termios::{OutputModes, tcgetattr};

use crate::clock::Monotonic;
use crate::server::ServerCall;
use crate::session::{
    Handle, InputChunk, InputSource, Session, ShellCommand, Staged, abridge, late_hooks, spell, write_input,
};
use crate::shell::Dialect;
use crate::shell::stage::{self, HookKind, HookedShell, StagedCommand};
use crate::sys::StartCutoff;
use crate::{hooks, shell, sys};

/// How long a shell may take to begin a command after the keys that trigger it.
const COMMAND_START_TIMEOUT: Duration = Duration::from_secs(10);

/// Has the shell run the command, and returns that once it has begun.
pub async fn run(call: &ServerCall, handle: &Handle, own: &Start, stdin: bool) -> Result<ShellCommand> {
    let target = handle.get().shell().ok_or_else(|| ErrorCode::Failed.because("the shell has ended"))?;
    let cwd = match &own.cwd {
        // Only a nested shell knows its own directories.
        Some(cwd) if target.hooks == HookKind::Nested => Some(PathBuf::from(cwd)),
        cwd => call.directory(cwd.as_ref()).await?,
    };
    let number = hand_over(call, &mut handle.get(), target, own, cwd.as_deref(), stdin)?;
    let begun = |session: &Session| session.commands().staged(number).cloned();
    // A shell that ends just now, as at its TMOUT, is replaced at once.
    let starts = handle.get().record().starts;
    let has_ended = |session: &Session| !session.is_live() || session.record().starts != starts;
    handle.until(COMMAND_START_TIMEOUT, |session| begun(session).is_some() || has_ended(session)).await;
    let mut session = handle.get();
    if let Some(command) = begun(&session) {
        return Ok(command);
    }
    if has_ended(&session) {
        return Err(ErrorCode::Failed.because(format!(
            "the shell in {:?} ended before it began the command, which will not run: \
             give it again, to a new shell that lacks the old one's variables",
            session.name()
        )));
    }
    let is_withdrawn = withdraw(call, &mut session, target);
    session.catch_up();
    begun(&session).ok_or_else(|| {
        let fate = if is_withdrawn { "which will not run" } else { "which may yet run" };
        ErrorCode::Failed.because(format!(
            "the shell in {:?} did not begin the command, {fate}: look at its screen",
            session.name()
        ))
    })
}

/// Stages the command and types its trigger. Returns the command's number.
fn hand_over(
    call: &ServerCall,
    session: &mut Session,
    target: HookedShell,
    own: &Start,
    cwd: Option<&Path>,
    stdin: bool,
) -> Result<u64> {
    let (shared, is_nested) = (&call.server.shared, target.hooks == HookKind::Nested);
    if stdin && is_nested {
        return Err(ErrorCode::Invalid.because(
            "a nested shell has no pipe for standard input: use a here-document, or send the input",
        ));
    }
    let (text, shown) = match &own.program {
        Program::Argv(argv) => (shell::quote(target.dialect, argv), spell(argv)),
        Program::Script(script) => (script.as_bytes().to_vec(), script.to_string_lossy().into()),
        _ => Default::default(),
    };
    let record = session.record();
    let (id, staged) = (record.id, record.staged.as_ref().map_or(0, |staged| staged.number));
    let number = staged.max(session.commands().last_number) + 1;
    let dir = shared.shell_dir(record)?;
    let fifo = stdin.then(|| dir.join("stdin"));
    // A pager that the session was started with is what its creator wants.
    let pagers = Vec::from_iter(
        shell::PAGERS.into_iter().filter(|pager| record.env.iter().all(|(name, _)| name != pager)),
    );
    let resets_terminal = !is_nested && spoils_line_ends(session, target);
    let command = StagedCommand {
        number,
        text: &text,
        cwd,
        env: &own.env,
        stdin: fifo.as_deref(),
        pagers: &pagers,
        resets_terminal,
    };
    let refusal = |error| refusal(error, &dir);
    let code = target.code(&command).map_err(refusal)?;
    if is_nested {
        late_hooks::set_answer(session, code);
    } else {
        stage::write(&dir, &code).map_err(refusal)?;
        session.program()?.respawn_as(Some(call.peer.caller.clone()));
    }
    if let Some(fifo) = &fifo {
        let (end, program) = (open_fifo(fifo).map_err(refusal)?, session.program()?);
        program.io_mut().set_stdin(Rc::new(end), id, &shared.keeper).map_err(refusal)?;
        program.note_feeder(call.peer.connection);
    }
    let kill_at = own.kill_after.map(|time| Monotonic::now() + time);
    let deadline = own.kill_after.map(|time| (Timestamp::now() + time, StartCutoff::now()));
    session.update_before_input(|record| {
        record.staged =
            Some(Staged::default().number(number).text(abridge(shown)).deadline(deadline).kill_at(kill_at))
    });
    session.note_writer(Some(call.peer.identity.kind), hooks::is_hook(&call.peer.caller));
    // After `stty raw`, or where the kernel does not act on it, dash would take Ctrl-U for text.
    let keys = target.trigger();
    let keys =
        keys.strip_prefix(b"\x15").filter(|_| resets_terminal || !sys::has_full_terminals()).unwrap_or(keys);
    write_input(session, vec![InputChunk::bytes(keys)], "", InputSource::Run)?;
    call.audit_with("run", session, Some(text.len() as u64), None);
    Ok(number)
}

/// Keeps the staged command from running, and returns whether that is certain.
fn withdraw(call: &ServerCall, session: &mut Session, target: HookedShell) -> bool {
    // The trigger is still on its way, and must not find another command. So the shell is busy till its next prompt.
    session.update(|record| record.input.entered = true);
    if let Ok(program) = session.program() {
        program.respawn_as(None);
        program.io_mut().close_stdin();
    }
    if target.hooks == HookKind::Nested {
        return late_hooks::set_answer(session, target.empty_code());
    }
    let dir = call.server.shared.shell_dir(session.record());
    dir.is_ok_and(|dir| stage::withdraw(&dir, target).is_ok()) && target.hooks == HookKind::Local
}

/// Whether an earlier `stty` has stopped the terminal from turning LF into CRLF.
fn spoils_line_ends(session: &Session, target: HookedShell) -> bool {
    // Of the line editors, only zsh's sets its own output modes while it runs, so there the last command has to tell.
    if target.dialect == Dialect::Zsh {
        let last = session.commands().last().and_then(|command| command.text.as_deref()).unwrap_or_default();
        return last.contains("stty ") && [" raw", "-opost", "-onlcr"].iter().any(|mode| last.contains(mode));
    }
    let modes = session.running().and_then(|program| tcgetattr(program.io().master()?).ok());
    modes.is_some_and(|modes| !modes.output_modes.contains(OutputModes::OPOST | OutputModes::ONLCR))
}

fn refusal(error: io::Error, dir: &Path) -> Error {
    match error.kind() {
        io::ErrorKind::InvalidInput => ErrorCode::Invalid.because(error.to_string()),
        _ => ErrorCode::Failed.because(format!("cannot write the command to {}: {error}", dir.display())),
    }
}

/// Opened both ways, so that neither the daemon nor the shell waits for the other.
fn open_fifo(path: &Path) -> io::Result<OwnedFd> {
    let _ = std::fs::remove_file(path);
    rustix::fs::mkfifoat(rustix::fs::CWD, path, Mode::RUSR | Mode::WUSR)?;
    Ok(rustix::fs::open(path, OFlags::RDWR | OFlags::CLOEXEC, Mode::empty())?)
}
