//! Hooking a shell that pterm did not start, and handing commands to a nested one. See [`late`].
//!
//! Unasked, pterm types only to the session's own process, once an `exec` has made that another shell.
//! It cannot tell a remote shell from a remote `psql`, so for a nested shell the caller has to vouch.

use std::ffi::OsString;

use pterm_proto::Result;
use pterm_proto::keys::{PASTE_END, PASTE_START};

use super::{InputChunk, InputSource, Session, write_input};
use crate::shell::{Dialect, HOOKS_VARIABLE, HookId, late};

#[derive(Default)]
pub struct LateHooks {
    /// What to type when a reader reports. Without it, a report is taken for old output and ignored.
    answer: Option<Answer>,
    /// The id that was last offered to a shell after an `exec`. One that did not take it is not asked again.
    offered: Option<HookId>,
}

enum Answer {
    /// Hooks with this id. `rows` is how many rows of the screen the typed line takes.
    Hooks {
        id: HookId,
        rows: usize,
    },
    Code(Vec<u8>),
}

/// The program that the session's own shell has replaced itself with, if it has.
pub fn program_after_exec(session: &Session) -> Option<Vec<OsString>> {
    let commands = session.commands();
    let shell = session.shell().filter(|_| !session.is_at_prompt() && !commands.is_nested())?;
    let process = session.running()?.process();
    let argv: Vec<OsString> = process.arguments().into_iter().map(Into::into).collect();
    let id = commands.after_exec.map_or(0, |(id, _)| id).to_string();
    // A start-up file that runs before pterm's script leaves no variable to go by.
    let is_other_shell = Dialect::of(&argv).is_some_and(|dialect| dialect != shell.dialect);
    (is_other_shell || process.environment().get(HOOKS_VARIABLE) == Some(&id)).then_some(argv)
}

/// Hooks the session's own process if it has become another shell. The caller knows that it waits for input.
pub(super) fn hook_after_exec(session: &mut Session) -> Option<()> {
    let (id, modes) = (session.commands().next_hook_id(), session.screen().modes());
    if modes.alternate || session.running()?.late_hooks.offered == Some(id) || has_open_line(session) {
        return None;
    }
    let dialect = Dialect::of(&program_after_exec(session)?)?;
    // The new shell's start-up files may be asking a question, which must not get pterm's line for an answer.
    let is_editing = match dialect {
        Dialect::Zsh | Dialect::Fish => modes.bracketed_paste,
        Dialect::Bash => !session.keyboard().ok()?.is_by_lines(),
        Dialect::Posix => true,
    };
    if !is_editing || super::describe::foreground(session)? != session.running()?.process() {
        return None;
    }
    session.program().ok()?.late_hooks.offered = Some(id);
    let dir = session.shared.shell_dir(&session.record).ok()?;
    let line = late::source_line(dialect, &dir);
    let rows = rows_of(session, &line);
    late::write_hooks(dialect, &dir, &session.record.mark_key, id, rows).ok()?;
    type_line(session, &line).ok()
}

/// Whether someone has typed text that is not entered yet.
fn has_open_line(session: &mut Session) -> bool {
    let sent =
        !session.record.input.entered && session.last_input().is_some_and(|input| !input.echo().is_empty());
    // A key that answered a question has left its line behind.
    (sent || session.activity.is_person_typing())
        && session.transcript_mut().position().line == session.record.input.at.line
}

/// Types the line that hooks the shell whose prompt shows, and returns the id that its hooks will have.
pub fn hook_nested(session: &mut Session) -> Result<HookId> {
    let (line, id) = (late::probe_line(&session.record.mark_key), session.commands().next_hook_id());
    let rows = rows_of(session, &line);
    type_line(session, &line)?;
    session.program()?.late_hooks.answer = Some(Answer::Hooks { id, rows });
    Ok(id)
}

/// Has the next reader get `code`. Returns whether that takes the place of an answer that was never sent.
pub fn set_answer(session: &mut Session, code: Vec<u8>) -> bool {
    session.program().is_ok_and(|program| program.late_hooks.answer.replace(Answer::Code(code)).is_some())
}

/// Types the answer for a reader that has reported. It is data, so it does not count as the session's input.
pub(super) fn answer_reader(session: &mut Session, dialect: Dialect) -> Option<()> {
    let text = match session.program().ok()?.late_hooks.answer.take()? {
        Answer::Hooks { id, rows } => late::nested_hooks(dialect, &session.record.mark_key, id, rows),
        Answer::Code(code) => late::encode(&code),
    };
    session.keyboard().ok()?.push(vec![InputChunk::bytes(text)]).ok()
}

/// How many rows `line` reaches over when it is typed at the cursor.
fn rows_of(session: &mut Session, line: &[u8]) -> usize {
    let screen = session.screen_mut();
    (usize::from(screen.cursor().col) + line.len()).div_ceil(screen.size().cols.into())
}

/// Ctrl-U first erases what is half typed, which would otherwise become part of the line.
/// A paste keeps the line from an editor's abbreviations, and from plug-ins that close quotes.
fn type_line(session: &mut Session, line: &[u8]) -> Result<()> {
    let [start, end] =
        if session.screen().modes().bracketed_paste { [PASTE_START, PASTE_END] } else { [""; 2] };
    let is_erasable = crate::sys::has_full_terminals() || !session.keyboard()?.is_by_lines();
    let erase: &[u8] = if is_erasable { b"\x15" } else { b"" };
    let keys = [erase, start.as_bytes(), line, end.as_bytes(), b"\r"].concat();
    write_input(session, vec![InputChunk::bytes(keys)], "", InputSource::Run)
}
