//! What a person's input to one session means for the rest of its window.

use pterm_proto::SessionId;

use crate::server::{Call, Server, allow, workspaces};
use crate::session::{InputChunk, InputSource, write_input};

/// Someone who types into the view of one session.
pub struct Typist {
    session: SessionId,
    connection: u64,
    /// Whether synchronized input may reach other panes, which an `allow` list or a scope rules out.
    reaches_others: bool,
}

impl Typist {
    pub fn new(call: &Call, session: SessionId) -> Self {
        let reaches_others = allow::check_unlimited(call, "").is_ok();
        Self { session, connection: call.peer.connection, reaches_others }
    }

    /// Call it before the session gets `bytes`, so that the program reads them at its new size.
    pub fn typed(&self, server: &Server, bytes: &[u8]) {
        server.roster.borrow_mut().note_used(self.session);
        if let Some(client) = server.clients.on_connection(self.connection) {
            workspaces::note_typing(server, &client);
        }
        // A mouse report is about a place in this one pane.
        if !self.reaches_others || bytes.starts_with(b"\x1b[<") || bytes.starts_with(b"\x1b[M") {
            return;
        }
        let overview = server.publisher.overview();
        let mut windows = overview.windows.iter().filter(|window| window.synchronized);
        let window = windows.find(|window| window.panes.iter().any(|pane| pane.session == self.session));
        let others = window.into_iter().flat_map(|window| window.visible_panes());
        for pane in others.filter(|pane| pane.session != self.session) {
            if let Some(handle) = server.sessions.get(pane.session) {
                // A pane whose program has ended or is stuck must not hold up the others.
                let _ = write_input(
                    &mut handle.get(),
                    vec![InputChunk::bytes(bytes.to_vec())],
                    "",
                    InputSource::Person,
                );
            }
        }
    }
}
