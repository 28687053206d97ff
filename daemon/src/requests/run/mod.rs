//! Running a command: once in a session of its own, or in a shell that lasts.
//!
//! For a shell there are three steps: [`find`] gets the session, [`prompt`] waits until its shell can take
//! a command, and [`stage`] hands that over.

mod find;
mod prompt;
mod stage;

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

pub use find::directory_note;
use pterm_proto::reply::Reply;
use pterm_proto::request::{Program, Run};
use pterm_proto::{ErrorCode, Result};

use crate::clock::Monotonic;
use crate::server::{self, ServerCall, SessionPlan, allow};
use crate::session::{Handle, Purpose, Record, StartOptions, describe};
use crate::wait::{self, Subject, Waiter};

pub async fn run(call: &ServerCall, mut request: Run) -> Result<Reply> {
    wait::check(Some(&request.wait)).await?;
    let mut notes = Vec::new();
    match &mut request.start.program {
        Program::Shell => return Err(ErrorCode::Invalid.because("there is no command to run")),
        Program::Script(script) => notes.extend(normalize_line_ends(script).map(String::from)),
        _ => {}
    }
    let (began, stdin) = (Monotonic::now(), request.stdin);
    request.wait.since = None;
    let (handle, mut waiter) = match request.session.take() {
        Some(name) => call.server.shutdown.delay(in_shell(call, name, request)).await?,
        None => call.server.shutdown.delay(once(call, request)).await?,
    };
    waiter.notes.extend(notes);
    let started = Reply::Session(Box::new(describe::stored_summary(&handle.get())));
    call.unless_cancelled(waiter.started(began).feeds_stdin(stdin).run(call, &handle, Some(started))).await
}

async fn once(
    call: &ServerCall,
    Run { mut start, wait, stdin, nested, .. }: Run,
) -> Result<(Handle, Waiter)> {
    if nested {
        return Err(
            ErrorCode::Invalid.because("`nested` needs the session in which the shell's prompt shows")
        );
    }
    allow::check_start(call, &mut start)?;
    let raw = (start.pipe && wait.stream).then_some([0; 2]);
    let options = StartOptions { stdin, streamed: wait.stream, ..StartOptions::default() };
    let record = Record::default().purpose(Purpose::OneShot);
    // Of the many one-shot runs, only those outside any project are worth the words.
    let caller = &call.peer.caller;
    let note =
        directory_note(call, &start).filter(|_| caller.cwd == "/" || caller.var("HOME") == Some(&caller.cwd));
    let handle = server::create(call, SessionPlan { name: None, start, options, record }).await?;
    let began = handle.get().record().run.started_at;
    let waiter = Waiter::new(&mut handle.get(), Subject::Program, wait)?.began(began);
    Ok((handle, waiter.raw(raw).notes(Vec::from_iter(note))))
}

async fn in_shell(call: &ServerCall, name: String, request: Run) -> Result<(Handle, Waiter)> {
    server::validate(&request.start)?;
    let mut notes = Vec::new();
    let (handle, own) = find::shell(call, name, request.start, request.nested, &mut notes).await?;
    let turn = call.unless_cancelled(prompt::take_turn(call, &handle, request.nested, &mut notes)).await?;
    let command = stage::run(call, &handle, &own, request.stdin).await?;
    drop(turn);

    let subject = Subject::Command(command.number.unwrap_or_default());
    let waiter = Waiter::new(&mut handle.get(), subject, request.wait)?.began(command.started_at);
    let unread = command.prompt - waiter.from;
    if unread > 0 && handle.get().record().read_bytes > 0 {
        let (since, lines) =
            (wait::spell_since(call.peer.hint(), waiter.from), if unread == 1 { "line" } else { "lines" });
        notes.push(format!("{unread} unread {lines} came before this command: read {since}"));
    }
    Ok((handle, waiter.notes(notes).log_number(command.log_number).starting_at(command.from)))
}

/// Turns CRLF into LF, since a shell would take the CR for part of each line's last word. Returns a note.
fn normalize_line_ends(script: &mut OsString) -> Option<&'static str> {
    let mut lines: Vec<&[u8]> = script.as_bytes().split(|byte| *byte == b'\n').collect();
    let with_cr = lines[..lines.len() - 1].iter().filter(|line| line.ends_with(b"\r")).count();
    if with_cr < lines.len() - 1 {
        // A here-document may need its CRs.
        return (with_cr > 0)
            .then_some("some of the command's lines end in CRLF, and the shell takes that CR for text");
    }
    // The last line has a bare CR where `$(cat FILE)` has removed its LF.
    lines.iter_mut().for_each(|line| *line = line.strip_suffix(b"\r").unwrap_or(line));
    *script = OsString::from_vec(lines.join(&b'\n'));
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crlf_is_read_as_lf_unless_the_line_ends_are_mixed() {
        for (given, run, is_noted) in [
            ("a\r\nb\r\n", "a\nb\n", false),
            ("a\r", "a", false),
            ("a\rb\n", "a\rb\n", false),
            ("a\r\nb\n", "a\r\nb\n", true),
        ] {
            let mut script = OsString::from(given);
            assert_eq!((normalize_line_ends(&mut script).is_some(), script), (is_noted, run.into()));
        }
    }
}
