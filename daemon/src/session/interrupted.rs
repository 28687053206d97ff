//! What a session was running when it was lost, for `restore` to take up.

use std::time::Duration;

use pterm_proto::reply::State;
use pterm_proto::{Timestamp, record};
use rustix::process::Signal;

use super::{Purpose, Session, describe, program_name};
use crate::resume::{self, Interrupted};

/// On the way down, a command may be ended this long before its shell.
const SHUTDOWN_TIME: Duration = Duration::from_secs(10);

record! {
    /// The last program that was seen in the foreground.
    pub lenient struct Foreground {
        name: String,
        /// Its arguments. They may hold secrets, so they are kept only where `restore` needs them.
        arguments: Vec<String>,
        /// When the command or the session's program that it was part of began.
        began: Timestamp,
    }
}

/// Brings the stored foreground program up to date, for when it is no longer there to ask.
pub(super) fn note_foreground(session: &mut Session) {
    let Some(process) = describe::foreground(session).filter(|_| !session.is_at_prompt()) else { return };
    let Some(name) = program_name::name(process) else { return };
    let is_needed = resume::has_rule(&session.shared.config, &name) && !session.record.in_memory;
    let arguments = if is_needed { program_name::arguments(process) } else { Vec::new() };
    let began =
        session.commands().running().map_or(session.record.run.started_at, |command| command.started_at);
    let foreground = Some(Foreground { name, arguments, began });
    if foreground != session.record.foreground {
        session.record.update(|record| record.foreground = foreground);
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
    let record = &session.record;
    if record.interrupted.is_some() {
        return record.interrupted.clone();
    }
    let lost_at = record.run.end.as_ref().filter(|end| end.state == State::Lost)?.at;
    let last = session.commands().last().filter(|command| command.started_at >= record.run.started_at);
    let began = last.map_or(record.run.started_at, |command| command.started_at);
    let foreground = record.foreground.clone().filter(|seen| seen.began == began);
    let command = if record.has_shell_prompt() {
        let (command, config) = (last?, &session.shared.config);
        // An agent that is told to stop exits in good order.
        let is_resumable = foreground.as_ref().is_some_and(|seen| resume::has_rule(config, &seen.name));
        let was_cut = command.end.is_none_or(|end| {
            let is_from_signal = [Signal::HUP, Signal::KILL, Signal::TERM]
                .iter()
                .any(|by| end.status == Some(128 + by.as_raw()));
            let was_stopped = is_resumable || is_from_signal;
            end.ended_shell || (was_stopped && end.ended_by.is_none() && lost_at - end.at < SHUTDOWN_TIME)
        });
        was_cut.then_some(command.text.clone())?
    } else {
        Some(record.command())
    };
    // A wrapper script has other programs in the foreground than the one that was named.
    let named = command
        .as_deref()
        .filter(|line| !line.contains([';', '&', '|', '\n']))
        .and_then(|line| line.split_whitespace().next()?.rsplit('/').next());
    let foreground = foreground.filter(|seen| resume::has_rule(&session.shared.config, &seen.name));
    let (name, arguments) =
        foreground.map_or((named.unwrap_or_default().into(), Vec::new()), |seen| (seen.name, seen.arguments));
    Some(Interrupted::default().command(command).program(name).arguments(arguments))
}
