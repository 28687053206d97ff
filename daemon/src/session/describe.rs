//! A session as clients see it: in a list, and in detail.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::fd::AsFd;
use std::path::PathBuf;

use pterm_proto::reply::{self, Ending, Info, ProgramState, ProgramStatus, State};

use super::record::abridge;
use super::{Session, is_restorable, program_name};
use crate::ending::decide;
use crate::sys::{self, ProcessId};

pub fn foreground(session: &Session) -> Option<ProcessId> {
    let (process, io) = session.running().map(|program| (program.process(), program.io()))?;
    let is_own_prompt = session.is_at_prompt() && !session.commands().is_nested();
    Some(if is_own_prompt { process } else { sys::foreground(process, io.master()) })
}

/// The name and the directory of the program in the foreground.
fn foreground_facts(session: &Session) -> (Option<String>, Option<PathBuf>) {
    let inspect = || {
        foreground(session).map(|process| (program_name::name(process), process.cwd())).unwrap_or_default()
    };
    let quiet = session.activity.last().elapsed();
    session
        .running()
        .map(|program| program.idle_foreground().get(program.process(), quiet, inspect))
        .unwrap_or_default()
}

/// Where a session that is made from this one starts. The directory may be gone.
pub fn directory_for_sibling(session: &Session) -> OsString {
    foreground_facts(session).1.map_or_else(|| session.record.cwd.clone(), Into::into)
}

pub fn program_name(session: &Session) -> Option<String> {
    foreground_facts(session).0
}

pub fn summary(session: &Session) -> reply::Session {
    let ((name, cwd), summary) = (foreground_facts(session), stored_summary(session));
    let cwd = cwd.map_or_else(|| summary.cwd.clone(), |cwd| cwd.to_string_lossy().into());
    summary.cwd(cwd).program(name)
}

/// The summary without what only the kernel can tell, which takes far longer than the rest.
pub fn stored_summary(session: &Session) -> reply::Session {
    let (record, size) = (&session.record, session.screen().size());
    let end = record.run.end.as_ref();
    reply::Session::default()
        .id(record.id)
        .name(&record.name)
        .state(session.state())
        .attention(record.attention)
        .pid(session.running().map(|program| program.process().pid))
        .command(abridge(record.command()))
        .cwd(record.cwd.to_string_lossy())
        .description(record.description.clone())
        .cols(size.cols)
        .rows(size.rows)
        .attached(session.viewers.attached())
        .exit_code(end.and_then(|end| end.exit_code))
        .signal(end.and_then(|end| end.signal))
        .ended_by(end.and(record.run.ended_by))
        .created_at(record.created_at)
        .last_active_at(record.last_active_at)
        .password(session.wants_password())
        .shell(record.is_shell())
        .personal(record.personal)
        .failed(has_failed(session))
        .ending(ending(session))
        .run(record.starts)
        .status(status(session))
        .need(record.needs.current().cloned())
        .muted(record.needs.is_muted())
        .restorable(!record.restore_offered && is_restorable(session))
        .title(abridge(session.screen().title().into()))
        .workspace(session.window.as_ref().map(|(workspace, _)| workspace.clone()))
        .window(session.window.as_ref().map(|(_, number)| *number))
}

/// What the program reports of itself. Only a result outlasts it.
pub fn status(session: &Session) -> Option<ProgramStatus> {
    let is_result = |status: &ProgramStatus| matches!(status.state, ProgramState::Done | ProgramState::Error);
    session.transcript.status().filter(|status| session.is_live() || is_result(status))
}

/// How the finished program ended, or the last command of a shell at its prompt.
pub fn ending(session: &Session) -> Option<Ending> {
    let run = &session.record.run;
    match session.state() {
        State::Idle => session.commands().last()?.end.map(|end| decide(end.status, end.ended_by)),
        _ => run.end.as_ref().map(|end| decide(end.status(), run.ended_by)),
    }
}

/// A shell exits with the status of its last command, which is no failure of the shell.
pub fn has_failed(session: &Session) -> bool {
    ending(session) == Some(Ending::Failure) && (session.is_live() || !session.record.is_shell())
}

/// The session's processes, and with `env` its program's environment.
///
/// There may be thousands of processes, and a look into one can block, so this runs on another thread.
pub async fn process_details(
    handle: &super::Handle,
    env: bool,
) -> (Vec<reply::Process>, Option<BTreeMap<String, String>>) {
    let program = handle.get().running().map(|program| {
        (program.process(), program.io().master().and_then(|master| master.try_clone_to_owned().ok()))
    });
    let Some((process, master)) = program else { return (Vec::new(), env.then(BTreeMap::new)) };
    let inspect =
        move || (sys::tree(process, master.as_ref().map(AsFd::as_fd)), env.then(|| process.environment()));
    crate::offload::compute(inspect).await
}

pub fn info(session: &mut Session, processes: Vec<reply::Process>) -> Info {
    let lines = session.transcript_mut().snapshot();
    let record = &session.record;
    let last_command = session.commands().last().map(|command| {
        reply::Command::default()
            .text(command.text.clone())
            .exit_code(command.end.and_then(|end| end.status))
            .started_at(command.started_at)
            .duration_ms(command.duration_ms())
            .from(command.from)
            .next(command.end.map(|end| end.next()))
    });
    Info::default()
        .session(summary(session))
        .last_command(last_command)
        .cpu_ms(processes.iter().map(|process| process.cpu_ms).sum::<u64>())
        .memory_bytes(processes.iter().map(|process| process.memory_bytes).sum::<u64>())
        .processes(processes)
        .uptime_ms(uptime_ms(session))
        .ended_at(record.run.end.as_ref().map(|end| end.at))
        .bytes_in(record.bytes_in)
        .bytes_out(session.transcript.bytes_out())
        .commands(session.commands().finished)
        .restarts(record.starts.saturating_sub(1))
        .first_line(lines.first())
        .next_line(lines.next())
        .read_mark(record.read_mark)
        .history_bytes(session.transcript.history().bytes())
        .notes(notes(session))
}

pub fn uptime_ms(session: &Session) -> u64 {
    session.record.run.uptime().as_millis() as u64
}

/// What was lost or cannot be known, a sentence each.
pub fn notes(session: &Session) -> Vec<String> {
    let (mut notes, end) = (session.transcript.losses(), session.record.run.end.as_ref());
    if session.record.damaged {
        notes.push("its stored record was damaged or deleted, so details and history may be missing".into());
    }
    if end.is_some_and(|end| end.state != State::Lost && end.status().is_none()) {
        notes.push("its exit status is unknown, since the keeper that started it was killed".into());
    }
    notes
}

pub fn screen(session: &mut Session, color: bool) -> reply::Screen {
    let screen = session.screen_mut();
    let line = |row: &pterm_proto::view::Row| {
        let mut text = String::new();
        if color {
            row.write_styled(&mut text)
        } else {
            text = row.text()
        }
        text.trim_end_matches(' ').to_owned()
    };
    let mut lines = Vec::new();
    screen.visit_rows(|_, row| lines.push(line(row)));
    reply::Screen::default()
        .lines(lines)
        .cols(screen.size().cols)
        .rows(screen.size().rows)
        .cursor(screen.cursor())
        .alternate(screen.modes().alternate)
        .title(screen.title())
}
