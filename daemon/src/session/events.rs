//! Telling listeners and hooks what happens to a session.

use std::rc::Rc;

use pterm_proto::Timestamp;
use pterm_proto::reply::{Event, EventKind};

use super::record::abridge;
use super::{Session, describe};
use crate::store::history::{Keep, Selection};

/// How much of the output's end a hook gets.
const HOOK_LINES: u64 = 100;
const HOOK_BYTES: usize = 16 << 10;

/// `detail` adds what only this kind of event has.
pub fn emit(session: &mut Session, kind: EventKind, detail: impl FnOnce(Event) -> Event) {
    if session.shared.events.receiver_count() > 0 || !session.shared.hooks.is_empty() {
        emit_to_listeners(session, kind, Box::new(detail));
    }
}

fn emit_to_listeners(session: &mut Session, kind: EventKind, detail: Box<dyn FnOnce(Event) -> Event + '_>) {
    let (shared, record) = (session.shared.clone(), &session.record);
    let running = session.commands().running().filter(|_| kind != EventKind::Ended);
    let command =
        running.and_then(|command| command.text.clone()).unwrap_or_else(|| abridge(record.command()));
    let event = Event::default().event(kind).at(Timestamp::now()).session(&record.name).id(record.id);
    let event = event.state(session.state()).command(command).password(session.wants_password());
    let event = event.status(describe::status(session)).need(record.needs.current().cloned());
    let event = detail(event.cwd(record.cwd.to_string_lossy()));
    // A person in the midst of typing knows that the program waits, and what it asks.
    let is_known = session.activity.is_person_typing()
        && (kind == EventKind::State || (kind == EventKind::Need && session.viewers.is_seen()));
    let needless = record.hookless || is_known;
    if !needless && shared.hooks.wants(&event) {
        shared.hooks.fire(&event, tail(session, kind));
    }
    let _ = shared.events.send(Rc::new(event));
}

/// Tells listeners of a live session's state if that is new, and returns whether it was.
pub fn announce_state(session: &mut Session) -> bool {
    let is_new = session.activity.announce(session.state());
    if is_new {
        emit(session, EventKind::State, |event| event);
    }
    is_new
}

/// The last output of the command or program that an event is about.
fn tail(session: &mut Session, kind: EventKind) -> String {
    if session.screen().modes().alternate {
        return describe::screen(session, false).lines.join("\n");
    }
    let command = session.commands().last().filter(|_| kind != EventKind::Ended);
    let from = command.map_or(session.record.run.from, |command| command.from);
    let end = command.and_then(|command| command.end).filter(|_| kind == EventKind::CommandDone);
    let selection = Selection::default().from(from).to(end.map(|end| end.next())).tail(HOOK_LINES);
    let excerpt = session.transcript_mut().snapshot().excerpt(&selection, HOOK_BYTES, Keep::Ends);
    excerpt.map(|excerpt| excerpt.text).unwrap_or_default()
}
