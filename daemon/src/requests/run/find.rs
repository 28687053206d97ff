//! Finding the session that a command is to run in, or making it.

use pterm_proto::peer::Kind;
use pterm_proto::reply::State;
use pterm_proto::request::{Program, Start};
use pterm_proto::text::printable;
use pterm_proto::{ErrorCode, Result, revision};

use crate::server::{self, ServerCall, SessionPlan, allow};
use crate::session::{Handle, Purpose, Record, Session};

/// The session, and what of `start` is left for the command itself.
pub async fn shell(
    call: &ServerCall,
    name: String,
    start: Start,
    nested: bool,
    notes: &mut Vec<String>,
) -> Result<(Handle, Start)> {
    if start.pipe {
        return Err(
            ErrorCode::Invalid.because("a shell needs a terminal: `pipe` is for a run without a session")
        );
    }
    let mut shell = start.clone().program(Program::Shell).kill_after(None);
    let own = Start::default().program(start.program).kill_after(start.kill_after);
    // A command that is meant for a nested shell must not run in a new local one.
    let found = if nested { Some(call.session(&name).await?) } else { call.session_if_any(&name).await };
    let Some(handle) = found.filter(|handle| nested || is_reusable(&handle.get())) else {
        allow::check_start(call, &mut shell)?;
        let record = Record::default().purpose(Purpose::Commands);
        // An id stands for a finished program here, whose name the new shell takes.
        let name = call.lookup(&name).map_or(name, |finished| finished.get().name().into());
        let plan = SessionPlan { name: Some(name), start: shell.clone(), record, ..SessionPlan::default() };
        let handle = server::create(call, plan).await?;
        notes.extend(directory_note(call, &shell));
        return Ok((handle, own));
    };
    let unsupported = [(start.size.is_some(), "size"), (start.sudo, "sudo")];
    if let Some((_, option)) = unsupported.into_iter().find(|(is_set, _)| *is_set) {
        return Err(ErrorCode::Invalid
            .because(format!("`{option}` is for a new session, and {name:?} exists: leave it out")));
    }
    if !nested && !handle.get().is_live() {
        allow::check_start(call, &mut shell)?;
        allow::check_writable(call, handle.get().record())?;
        notes.push(replacement_note(&handle.get()));
        server::revive(call, &handle).await?;
    }
    let mut session = handle.get();
    allow::check_writable(call, session.record())?;
    // Models describe every command. The session keeps the first purpose that it was given.
    if start.description.is_some() && session.record().description.is_none() && !session.record().personal {
        session.update(|record| record.description = start.description);
    }
    drop(session);
    Ok((handle, own.cwd(start.cwd).env(start.env)))
}

/// Tells an agent where a shell starts, since it cannot know where its client has started the MCP server.
///
/// The shim knows this note by its first words, and shows it in the status line. That of the first release
/// would put it before the output.
pub fn directory_note(call: &ServerCall, start: &Start) -> Option<String> {
    let is_news =
        call.peer.identity.kind == Kind::Agent && call.peer.revision > revision::FIRST && start.cwd.is_none();
    is_news.then(|| format!("new shell in {}", printable(&call.peer.caller.cwd.to_string_lossy())))
}

/// A finished session is started again only if that gives a plain shell. Any other is kept as `NAME-ID`.
fn is_reusable(session: &Session) -> bool {
    let record = session.record();
    session.is_live() || (record.run.dialect.is_some() && !record.sudo && record.resume.is_none())
}

fn replacement_note(finished: &Session) -> String {
    let how = match (finished.state(), finished.record().run.end.as_ref().and_then(|end| end.status())) {
        (State::Exited, Some(status)) => format!("had exited with status {status}"),
        (State::Exited, None) => "had exited".into(),
        (state, _) => format!("was {state}"),
    };
    format!(
        "the last shell {how}, so this is a new shell: it has the old one's directory, but not its variables"
    )
}
