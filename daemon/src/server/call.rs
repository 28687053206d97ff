//! One request being served: who made it, and the way back to them.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::frame::{self, CallId, ToClient};
use pterm_proto::reply::Reply;
use pterm_proto::text::did_you_mean;
use pterm_proto::view::Feed;
use pterm_proto::{Error, ErrorCode, Result, SessionId};
use tokio::sync::{Notify, mpsc};

use super::{Peer, Server};
use crate::session::{Handle, Session, name};
use crate::store::audit::AuditEntry;

type FeedHandler = Box<dyn FnMut(Feed)>;

pub struct ServerCall {
    pub server: Rc<Server>,
    pub peer: Rc<Peer>,
    /// How long the client is willing to wait, if its request says so.
    pub timeout: Option<Duration>,
    id: CallId,
    outgoing: mpsc::Sender<Vec<u8>>,
    is_cancelled: Cell<bool>,
    cancelled: Notify,
    on_feed: RefCell<Option<FeedHandler>>,
    on_delivery: RefCell<Option<Box<dyn FnOnce()>>>,
}

impl ServerCall {
    pub(super) fn new(
        server: Rc<Server>,
        peer: Rc<Peer>,
        id: CallId,
        timeout: Option<Duration>,
        outgoing: mpsc::Sender<Vec<u8>>,
    ) -> Self {
        let (is_cancelled, cancelled, on_feed, on_delivery) = Default::default();
        Self { server, peer, timeout, id, outgoing, is_cancelled, cancelled, on_feed, on_delivery }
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

    /// Runs `work` until the client loses interest. `work` must be safe to drop at any `await`.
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

    pub fn feed(&self, feed: Feed) {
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

    /// The sessions within this client's scope, oldest first.
    pub fn sessions(&self) -> Vec<Handle> {
        let mut sessions = self.server.sessions.all();
        sessions.retain(|handle| self.peer.sees(handle.get().name()));
        sessions
    }

    /// The sessions that these names, ids and globs stand for, each once. No item stands for all.
    pub fn select(&self, items: &[String]) -> Result<Vec<Handle>> {
        let mut selected = if items.is_empty() { self.sessions() } else { Vec::new() };
        let mut seen = HashSet::new();
        for item in items {
            let mut found = if name::is_glob(item) { self.sessions() } else { vec![self.lookup(item)?] };
            let glob = wildmatch::WildMatch::new(item);
            found.retain(|handle| !name::is_glob(item) || glob.matches(handle.get().name()));
            if found.is_empty() {
                return Err(ErrorCode::NotFound.because(format!("no session's name matches {item:.80?}")));
            }
            selected.extend(found.into_iter().filter(|handle| seen.insert(handle.id)));
        }
        Ok(selected)
    }

    fn find(&self, name: &str) -> Option<Handle> {
        match id_in(name) {
            Some(id) => self.by_id(id).ok(),
            None => self.server.sessions.named(name).filter(|_| self.peer.sees(name)),
        }
    }

    pub fn by_id(&self, id: SessionId) -> Result<Handle> {
        let gone =
            || ErrorCode::NotFound.because(format!("there is no session {id}: it may have been removed"));
        self.server.sessions.get(id).filter(|handle| self.peer.sees(handle.get().name())).ok_or_else(gone)
    }

    /// The session that a name or `@ID` stands for, even while its program is being started.
    pub fn lookup(&self, name: &str) -> Result<Handle> {
        if let Some(id) = id_in(name) {
            return self.by_id(id);
        }
        if let Some(handle) = self.find(name) {
            return Ok(handle);
        }
        name::check(name)?;
        let names: Vec<String> =
            self.sessions().iter().map(|handle| handle.get().name().to_owned()).collect();
        let hint = did_you_mean(name, names.iter().map(String::as_str));
        Err(ErrorCode::NotFound.because(format!("no session named {name:?}{hint}")))
    }

    /// Like [`lookup`](Self::lookup), once a program that is being started has started or failed to.
    pub async fn session(&self, name: &str) -> Result<Handle> {
        self.session_if_any(name).await.map_or_else(|| self.lookup(name), Ok)
    }

    /// Like [`session`](Self::session), for a name that may be created.
    pub async fn session_if_any(&self, name: &str) -> Option<Handle> {
        loop {
            let handle = self.find(name)?;
            if !handle.get().is_spawning() {
                return Some(handle);
            }
            handle.until(Duration::MAX, |session| !session.is_spawning()).await;
        }
    }

    /// The directory that `cwd` names for this client, once it is known to be usable.
    pub async fn directory(&self, cwd: Option<&std::ffi::OsString>) -> Result<Option<std::path::PathBuf>> {
        let Some(cwd) = cwd else { return Ok(None) };
        self.unless_cancelled(crate::session::paths::directory(cwd, &self.peer.caller, self.timeout))
            .await
            .map(Some)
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
        let (client, pid, record) = (self.peer.identity.kind, self.peer.pid, session.record());
        self.server.audit.record(AuditEntry {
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

fn id_in(name: &str) -> Option<SessionId> {
    name.strip_prefix('@')?.parse().ok().map(SessionId)
}
