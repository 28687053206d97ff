//! A session's command log as requests see it, and the removal of every trace of its commands.

use pterm_proto::{ErrorCode, Result};
use pterm_screen::Position;

use super::record::abridge;
use super::{Purpose, Session, needs};
use crate::inbox::Needs;
use crate::shell::stage::{self, HookKind};
use crate::store::command_log::{CommandEnd, LogSnapshot, ShellCommand};

/// The session's log. That of a one-shot `run` is made from its record, which has the one command.
pub fn of(session: &mut Session) -> LogSnapshot {
    if session.record.purpose != Purpose::OneShot
        || session.commands().logged > 0
        || session.record.is_cleared
    {
        return session.transcript.command_log();
    }
    let to = session.record.run.end.is_some().then(|| session.transcript_mut().position());
    let (record, run) = (&session.record, &session.record.run);
    let end = run.end.as_ref().zip(to).map(|(end, to): (_, Position)| {
        CommandEnd::default().at(end.at).to(to).status(end.status()).ended_by(run.ended_by)
    });
    let command = ShellCommand::default().log_number(record.starts).text(abridge(record.command()));
    let command = command.cwd(record.first_cwd.to_string_lossy().into_owned());
    LogSnapshot::of(command.started_at(run.started_at).from(run.from).end(end))
}

/// The command with this number in the log. A negative one counts from the end.
pub fn find(session: &mut Session, number: i64) -> Result<ShellCommand> {
    let log = of(session);
    let last = || log.clone().commands(1, None).next_back().map(|command| command.log_number);
    let wanted = u64::try_from(number).ok().or_else(|| (last()? + 1).checked_add_signed(number));
    wanted.and_then(|wanted| log.get(wanted)).ok_or_else(|| {
        let first = log.clone().commands(1, None).next().map(|command| command.log_number);
        let kept = match first.zip(last()) {
            Some((first, last)) => format!("give one from {first} to {last}, or -1 for the last"),
            None => "its log is empty".into(),
        };
        ErrorCode::NotFound.because(format!("session {:?} has no command {number}: {kept}", session.name()))
    })
}

/// Drops the session's history and log, and the text of its last command from every other file.
pub fn clear(session: &mut Session) {
    session.catch_up();
    session.transcript_mut().clear();
    let (first, last_begun) = (session.transcript.history().first(), session.commands().last_number);
    // A command that has yet to begin comes after the clearing.
    let has_begun = session.record.staged.as_ref().is_some_and(|staged| staged.number <= last_begun);
    let is_spent = has_begun || session.running().is_none_or(|program| program.staging().try_lock().is_ok());
    let has_job = session.is_live() && !session.is_at_prompt();
    needs::update(session, Needs::mark_seen);
    session.record.replace(|record| {
        // A job that still runs has to be known to `restore`.
        record.foreground.take_if(|_| !has_job);
        record.interrupted = None;
        (record.read_mark, record.is_cleared) = (record.read_mark.max(first), true);
        record.staged.iter_mut().filter(|_| is_spent).for_each(|staged| staged.text.clear());
    });
    let own = session.commands().after_exec.map(|(_, dialect)| dialect).or(session.record.run.dialect);
    if let (true, Some(dialect), Ok(dir)) = (is_spent, own, session.shared.shell_dir(&session.record)) {
        // The file is gone even where the disk has no room for the empty one.
        let _ = stage::erase(&dir, stage::HookedShell { dialect, hooks: HookKind::Local });
    }
}
