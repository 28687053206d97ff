//! What a session was running when it was lost, for `restore` to take up.

use std::time::Duration;

use pterm_proto::reply::{ProgramState, State};
use pterm_proto::{Timestamp, record};

use super::loss::{SHUTDOWN_WINDOW, is_shutdown_signal};
use super::{Purpose, Session, ShellCommand, describe, program_name};
use crate::resume::{self, Interrupted};
use crate::shell::is_simple_command;

/// A program that exits this soon after input was told to, and not by a shutdown.
const TYPED_PROGRAM_EXIT: Duration = Duration::from_secs(2);

record! {
    /// The last program that was seen in the foreground.
    pub lenient struct Foreground {
        name: String,
        /// Its arguments. They may hold secrets, so they are kept only where `restore` needs them.
        arguments: Vec<String>,
        /// When the shell's last command began, or else the session's program. A later one makes this stale.
        began: Timestamp,
        /// When it last reported that it began to work.
        worked_at: Timestamp,
    }
}

/// Brings the stored foreground program up to date, for when it is no longer there to ask.
pub(super) fn note_foreground(session: &mut Session, is_new_report: bool) {
    let Some(process) = describe::foreground(session).filter(|_| !session.is_at_prompt()) else { return };
    let Some(name) = program_name::name(process) else { return };
    let is_needed = resume::has_rule(&session.shared.config, &name) && !session.record.in_memory;
    let arguments = if is_needed { program_name::arguments(process) } else { Vec::new() };
    let is_working = session.activity.report().is_some_and(|report| report.state == ProgramState::Working);
    let before = session.record.foreground.as_ref().map(|seen| seen.worked_at).unwrap_or_default();
    let worked_at = if is_working && is_new_report { Timestamp::now() } else { before };
    let foreground = Some(Foreground { name, arguments, began: began(session), worked_at });
    if foreground != session.record.foreground {
        session.record.update(|record| record.foreground = foreground);
    }
}

/// Forgets the foreground program of a command that has just ended, if someone quit it.
pub(super) fn note_command_end(session: &mut Session, command: &ShellCommand) {
    // Input from above the command's output is only the line that started it.
    let was_quit = session.activity.was_nudged_within(TYPED_PROGRAM_EXIT)
        && session.record.input.at.line >= command.from;
    if session.record.foreground.is_some() && was_quit {
        session.record.update(|record| record.foreground = None);
    }
}

/// Whether `restore` has something to do. Attaching starts a lost shell again, but leaves its command.
pub fn is_restorable(session: &Session) -> bool {
    let is_lost =
        session.state() == State::Lost || (session.is_live() && session.record.interrupted.is_some());
    // Whoever wanted the output of a single run has gone.
    is_lost && (session.record.purpose != Purpose::OneShot || session.window.is_some())
}

/// What was cut short in a session that is lost, or whose shell nobody has typed in since it was.
pub fn interrupted(session: &Session) -> Option<Interrupted> {
    let (record, config) = (&session.record, &session.shared.config);
    if record.interrupted.is_some() {
        return record.interrupted.clone();
    }
    let lost_at = record.run.end.as_ref().filter(|end| end.state == State::Lost)?.at;
    let resumable = record
        .foreground
        .clone()
        .filter(|seen| seen.began == began(session) && resume::has_rule(config, &seen.name));
    let was_cut = |command: &&ShellCommand| {
        let Some(end) = command.end.filter(|end| !end.ended_shell) else { return true };
        let by_signal = end.status.is_some_and(is_shutdown_signal);
        // Gemini CLI answers SIGTERM with an ordinary exit.
        (by_signal || resumable.is_some()) && end.ended_by.is_none() && lost_at - end.at < SHUTDOWN_WINDOW
    };
    let command = match last_command(session).filter(was_cut) {
        _ if !record.has_shell_prompt() => Some(record.command()),
        Some(command) => command.text.clone(),
        // dash, and a shell with no hooks, do not announce their commands.
        None if session.shell().is_none() || session.commands().owes_prompt(record) => None,
        None => return None,
    };
    let interrupted = Interrupted::default().command(command.clone());
    // A wrapper script has other programs in the foreground than the one that was named.
    let named = || command.as_deref().filter(|line| is_simple_command(line))?.split_whitespace().next();
    Some(match resumable {
        Some(seen) => interrupted.program(seen.name).arguments(seen.arguments),
        None => interrupted.program(named().map(resume::file_name).unwrap_or_default()),
    })
}

/// The last command of the session's own shell since its start. Those of a nested shell ran elsewhere.
fn last_command(session: &Session) -> Option<&ShellCommand> {
    let is_own =
        |command: &&ShellCommand| !command.nested && command.started_at >= session.record.run.started_at;
    session.commands().in_memory().filter(is_own).max_by_key(|command| command.log_number)
}

fn began(session: &Session) -> Timestamp {
    last_command(session).map_or(session.record.run.started_at, |command| command.started_at)
}
