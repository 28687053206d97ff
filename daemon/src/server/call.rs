//! One request being served: who made it, and the way back to them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use pterm_proto::frame::{self, CallId, ToClient};
use pterm_proto::peer::{Caller, Identity, Kind};
use pterm_proto::reply::Reply;
use pterm_proto::view::Feed;
use pterm_proto::{Error, ErrorCode, Result};
use tokio::sync::{Notify, mpsc};

use super::Server;
use crate::session::Session;
use crate::store::audit::Entry;
use crate::store::history::Hint;

#[derive(Clone)]
pub struct Peer {
    pub pid: u32,
    pub connection: u64,
    /// The revision in the client's hello.
    pub revision: u32,
    pub identity: Identity,
    pub caller: Rc<Caller>,
}

type Feeder = Box<dyn FnMut(Feed)>;

pub struct Call {
    pub server: Rc<Server>,
    pub peer: Rc<Peer>,
    id: CallId,
    outgoing: mpsc::Sender<Vec<u8>>,
    is_cancelled: Cell<bool>,
    cancelled: Notify,
    on_feed: RefCell<Option<Feeder>>,
    on_delivery: RefCell<Option<Box<dyn FnOnce()>>>,
}

impl Call {
    pub(super) fn new(
        server: Rc<Server>,
        peer: Rc<Peer>,
        id: CallId,
        outgoing: mpsc::Sender<Vec<u8>>,
    ) -> Self {
        let (is_cancelled, cancelled, on_feed, on_delivery) = Default::default();
        Self { server, peer, id, outgoing, is_cancelled, cancelled, on_feed, on_delivery }
    }

    /// Sends a reply that is not the last. It waits while the client is behind.
    pub async fn send(&self, reply: Reply) -> Result<()> {
        self.put(ToClient::Part { reply: Some(reply), resume: None }).await
    }

    /// Like [`send`](Self::send), with the token that takes the call up from here.
    pub async fn send_resumable(&self, reply: Option<Reply>, token: &impl serde::Serialize) -> Result<()> {
        self.put(ToClient::Part { reply, resume: postcard::to_stdvec(token).ok() }).await
    }

    /// Every reply leaves through here, so this is where one that the client cannot decode is held back.
    async fn put(&self, message: ToClient) -> Result<()> {
        let Some(message) = message.for_revision(self.peer.revision) else { return Ok(()) };
        self.outgoing.send(frame::encode(&(self.id, message))?).await.map_err(|_| gone())
    }

    /// Ends the call. Returns whether the client is yet to confirm the answer.
    pub(super) async fn answer(&self, outcome: Result<Reply>) -> bool {
        self.on_feed.take();
        let confirm = outcome.is_ok() && self.on_delivery.borrow().is_some();
        let message = outcome.map_or_else(ToClient::Failure, |reply| ToClient::Answer { reply, confirm });
        let sent = self.unless_cancelled(async {
            match self.put(message).await {
                Err(error) if error.code == ErrorCode::Limit => {
                    self.put(ToClient::Failure(error)).await.map(|()| false)
                }
                sent => sent.map(|()| confirm),
            }
        });
        sent.await.unwrap_or(false)
    }

    /// Runs `work` until the client loses interest. Nothing in it may mind being dropped at an `await`.
    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        if self.is_cancelled.get() {
            return Err(gone());
        }
        tokio::select! {
            biased;
            () = self.cancelled.notified() => Err(gone()),
            outcome = work => outcome,
        }
    }

    pub(super) fn cancel(&self) {
        self.is_cancelled.set(true);
        self.cancelled.notify_waiters();
    }

    /// Has `action` run on each feed as it is read, so that none is queued, and none is lost to a cancel.
    pub fn on_feed(&self, action: impl FnMut(Feed) + 'static) {
        self.on_feed.replace(Some(Box::new(action)));
    }

    pub(super) fn feed(&self, feed: Feed) {
        if let Some(action) = self.on_feed.borrow_mut().as_mut() {
            action(feed);
        }
    }

    /// Has `action` run once the answer has reached whoever asked.
    pub fn on_delivery(&self, action: impl FnOnce() + 'static) {
        self.on_delivery.replace(Some(Box::new(action)));
    }

    pub(super) fn delivered(&self) {
        if let Some(action) = self.on_delivery.take() {
            action();
        }
    }

    /// How this client spells the way to read on.
    pub fn hint(&self) -> Hint {
        match self.peer.identity.kind {
            Kind::Agent => Hint::Mcp,
            Kind::Web => Hint::Http,
            Kind::Script | Kind::Person => Hint::Cli,
        }
    }

    /// How this client asks for what comes from `line` on.
    pub fn spell_since(&self, line: impl std::fmt::Display) -> String {
        if self.hint() == Hint::Cli { format!("--since {line}") } else { format!("since={line}") }
    }

    pub fn audit(&self, action: &'static str, session: &Session) {
        self.audit_with(action, session, None, None);
    }

    pub fn audit_with(
        &self,
        action: &'static str,
        session: &Session,
        bytes: Option<u64>,
        signal: Option<i32>,
    ) {
        let (client, pid, record) = (self.peer.identity.kind, self.peer.pid, &session.record);
        self.server.audit.record(Entry {
            client,
            pid,
            action,
            session: &record.name,
            id: record.id,
            bytes,
            signal,
        });
    }
}

fn gone() -> Error {
    ErrorCode::Interrupted.because("the client has gone")
}
