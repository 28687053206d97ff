//! Telling listeners and hooks what happens to a session.

use std::rc::Rc;

use pterm_proto::reply::{Event, EventKind};
use pterm_proto::{Line, Timestamp};

use super::Session;
use super::record::abridge;
use crate::store::history::{Keep, Selection};

/// How much of the output's end a hook gets.
const HOOK_LINES: u64 = 100;
const HOOK_BYTES: usize = 16 << 10;

impl Session {
    /// `detail` adds what only this kind of event has.
    pub fn emit(&mut self, kind: EventKind, detail: impl FnOnce(Event) -> Event) {
        let host = self.host.clone();
        if host.events.receiver_count() == 0 && host.hooks.is_empty() {
            return;
        }
        let running = self.transcript.commands.running().filter(|_| kind != EventKind::Ended);
        let command = running
            .and_then(|command| command.text.clone())
            .unwrap_or_else(|| abridge(self.record.command()));
        let event =
            Event::default().event(kind).at(Timestamp::now()).session(&self.record.name).id(self.record.id);
        let event = event.state(self.state()).command(command).password(self.wants_password());
        let event = detail(event.cwd(self.record.cwd.to_string_lossy()));
        let needless = self.record.hookless || (kind == EventKind::State && self.activity.person_typing);
        if !needless && host.hooks.wants(&event) {
            host.hooks.fire(&event, self.tail(kind));
        }
        let _ = host.events.send(Rc::new(event));
    }

    /// The end of the output of what an event is about.
    fn tail(&mut self, kind: EventKind) -> String {
        if self.transcript.screen.modes().alternate {
            return self.screen(false).lines.join("\n");
        }
        let command = self.transcript.commands.last().filter(|_| kind != EventKind::Ended);
        let from = command.map_or(self.record.run.from, |command| command.from);
        let end = command.and_then(|command| command.end).filter(|_| kind == EventKind::CommandDone);
        let to: Option<Line> = end.map(|end| end.next());
        let selection = Selection::default().from(from).to(to).tail(HOOK_LINES);
        self.transcript
            .snapshot()
            .excerpt(&selection, HOOK_BYTES, Keep::Ends)
            .map(|excerpt| excerpt.text)
            .unwrap_or_default()
    }
}
