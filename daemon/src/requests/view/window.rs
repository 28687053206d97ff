//! What the view of one session means for the rest of its window: its size, and synchronized input.

use std::rc::Rc;

use pterm_proto::SessionId;
use pterm_proto::view::{Feed, View};

use crate::server::{AttachedClient, Server, ServerCall, allow, workspaces};
use crate::session::{InputChunk, InputSource, write_input};

pub struct WindowLink {
    server: Rc<Server>,
    session: SessionId,
    connection: u64,
    may_type: bool,
    /// Whether synchronized input may reach other panes, which an `allow` list or a scope rules out.
    reaches_others: bool,
    /// The client that stands for a view whose size is for the whole window.
    sizer: Option<Rc<AttachedClient>>,
}

impl WindowLink {
    /// Takes the size out of `request` where it is for the whole window.
    pub fn new(call: &ServerCall, session: SessionId, request: &mut View, may_type: bool) -> Self {
        let server = call.server.clone();
        let is_for_window =
            request.whole_window && may_type && server.workspaces.get().position_of(session).is_some();
        let size = request.size.take_if(|_| is_for_window);
        let sizer = size.map(|size| server.clients.add_sizer(call.peer.clone(), size, session));
        if let Some(sizer) = &sizer {
            workspaces::update(&server, Some(&**sizer).filter(|_| !request.keep_size), |_| ());
        }
        let reaches_others = allow::is_unlimited(call);
        Self { server, session, connection: call.peer.connection, may_type, reaches_others, sizer }
    }

    /// Sees a feed before the session does, so that the program reads input at its new size. Returns the
    /// feed unless it was only for the window.
    pub fn pass(&self, feed: Feed) -> Option<Feed> {
        let server = &self.server;
        match (&feed, &self.sizer) {
            (Feed::Size(size), Some(sizer)) => {
                workspaces::note_size(server, sizer, *size);
                return None;
            }
            (Feed::Input(bytes), _) if self.may_type => {
                server.session_index.borrow_mut().note_used(self.session);
                let client = self.sizer.clone().or_else(|| server.clients.on_connection(self.connection));
                client.iter().for_each(|client| workspaces::note_typing(server, client));
                self.synchronize(bytes);
            }
            _ => {}
        }
        Some(feed)
    }

    fn synchronize(&self, bytes: &[u8]) {
        // A mouse report is about a place in this one pane.
        if !self.reaches_others || bytes.starts_with(b"\x1b[<") || bytes.starts_with(b"\x1b[M") {
            return;
        }
        let overview = self.server.publisher.overview();
        let mut windows = overview.windows.iter().filter(|window| window.synchronized);
        let window = windows.find(|window| window.panes.iter().any(|pane| pane.session == self.session));
        let others = window.into_iter().flat_map(|window| window.visible_panes());
        for pane in others.filter(|pane| pane.session != self.session) {
            if let Some(handle) = self.server.sessions.get(pane.session) {
                // A pane whose program has ended or is stuck must not hold up the others.
                let input = vec![InputChunk::bytes(bytes.to_vec())];
                let _ = write_input(&mut handle.get(), input, "", InputSource::Person);
            }
        }
    }
}

impl Drop for WindowLink {
    fn drop(&mut self) {
        self.sizer.iter().for_each(|sizer| workspaces::note_leaving(&self.server, sizer));
    }
}
