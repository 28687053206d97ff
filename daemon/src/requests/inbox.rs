//! Requests about what needs a person.

use pterm_proto::compact::Sort;
use pterm_proto::reply::Reply;
use pterm_proto::request::{Set, Start};
use pterm_proto::{ErrorCode, Result};

use crate::server::{self, ServerCall, allow};
use crate::session::{describe, loss, needs};

pub async fn inbox(call: &ServerCall) -> Reply {
    let mut needy = Vec::new();
    for handle in call.sessions() {
        // A prompt is noticed only by asking the kernel, which costs some reads of /proc.
        handle.get().probe();
        if handle.get().record().needs.current().is_some() {
            needy.push(describe::summary(&handle.get()));
        }
        tokio::task::coop::consume_budget().await;
    }
    needy.order_by_key(|session| session.need.as_ref().map(|need| (need.kind, need.since)));
    Reply::Sessions(needy)
}

pub async fn set(
    call: &ServerCall,
    Set { session, mute, seen, description, resume, .. }: Set,
) -> Result<Reply> {
    let script = resume.clone().map(pterm_proto::request::Program::Script).unwrap_or_default();
    server::validate(&Start::default().description(description.clone()).program(script))?;
    if resume.is_some() && allow::list(call).is_some() {
        return Err(
            ErrorCode::Denied.because("the config has an `allow` list, so a resume command cannot be set")
        );
    }
    let handle = call.session(&session).await?;
    let mut session = handle.get();
    session.update(|record| {
        record.description = description.or(record.description.take()).filter(|text| !text.is_empty());
        record.run.program = Some(record.current_program());
        record.resume = resume.or(record.resume.take()).filter(|script| !script.is_empty());
    });
    // What has happened so far is what `seen` is about.
    session.catch_up();
    session.probe();
    if seen {
        needs::update(&mut session, |needs| needs.mark_seen());
        loss::note_shown(&mut session);
        session.update(|record| record.restore_offered = true);
    }
    if let Some(muted) = mute {
        needs::update(&mut session, |needs| needs.mute(muted));
        needs::assess(&mut session);
    }
    call.audit("set", &session);
    Ok(Reply::Session(Box::new(describe::summary(&session))))
}
