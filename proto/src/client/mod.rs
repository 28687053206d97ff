//! The client: calls that share a connection and outlive it.

mod dial;
mod link;
mod silence;

use std::ffi::OsString;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

pub use dial::{Dial, Dialing, LAUNCH, Local, Transport};
use link::Multiplexer;
use silence::unless_stopped;
use tokio::sync::{Mutex, mpsc};
use tokio::time::{Instant, sleep};

use crate::frame::{CallId, ToClient, ToDaemon};
use crate::home::Home;
use crate::peer::Identity;
use crate::reply::Reply;
use crate::request::{Ask, Effect, Request, Resume};
use crate::revision::Revised;
use crate::view::Feed;
use crate::{Error, ErrorCode, Result};

/// How long a call keeps trying to reach a daemon that is there but does not answer.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// A timeout this long counts as none.
const FOREVER: Duration = Duration::from_secs(10 * 365 * 86_400);

/// A boxed future is compiled once, and not again into every caller's.
type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;

/// A connection to the user's daemon. Clones share it, and their calls run side by side.
///
/// It needs a tokio runtime with I/O and time enabled.
#[derive(Clone)]
pub struct Client(Arc<ClientState>);

struct ClientState {
    dialer: Arc<dyn Dial>,
    identity: Identity,
    may_start: bool,
    link: Mutex<Option<Arc<Multiplexer>>>,
}

impl Client {
    /// Connects to the daemon that the `pterm` command would use.
    /// If none runs, the `pterm` on `PATH` starts one.
    pub async fn connect() -> Result<Self> {
        Self::connect_through("pterm").await
    }

    /// Like [`connect`](Self::connect), with the path of the `pterm` binary.
    pub async fn connect_through(binary: impl Into<OsString>) -> Result<Self> {
        let client =
            Self::new(Arc::new(Local::new(Home::locate()?, Some(binary.into()))), Identity::default());
        client.link(true).await?;
        Ok(client)
    }

    /// A client that connects at its first call.
    #[doc(hidden)]
    pub fn new(dialer: Arc<dyn Dial>, identity: Identity) -> Self {
        Self(Arc::new(ClientState { dialer, identity, may_start: true, link: Mutex::default() }))
    }

    /// Like [`new`](Self::new), but it never starts a daemon.
    #[doc(hidden)]
    pub fn without_autostart(dialer: Arc<dyn Dial>, identity: Identity) -> Self {
        Self(Arc::new(ClientState { dialer, identity, may_start: false, link: Mutex::default() }))
    }

    /// Sends a request and returns its answer, skipping any replies before that.
    ///
    /// Dropping the future cancels the call, but never a command that it started.
    pub async fn ask<R: Ask>(&self, request: R) -> Result<R::Answer> {
        self.last_reply(request.into()).await?.and_then(R::answer).ok_or_else(unexpected_reply)
    }

    fn last_reply(&self, request: Request) -> Pending<'_, Option<Reply>> {
        Box::pin(async move {
            let mut call = self.begin(request).await?;
            let mut last = None;
            while let Some(reply) = call.next().await? {
                last = Some(reply);
            }
            Ok(last)
        })
    }

    /// Sends a request whose replies are taken one by one.
    ///
    /// Take them promptly: a call that has many waiting holds up this client's other calls.
    pub async fn call(&self, request: impl Into<Request>) -> Result<Call> {
        self.begin(request.into()).await
    }

    fn begin(&self, request: Request) -> Pending<'_, Call> {
        Box::pin(async move {
            let retry = (request.effect() == Effect::Reads).then(|| request.clone());
            let deadline = request
                .timeout()
                .filter(|timeout| *timeout < FOREVER)
                .map(|timeout| Instant::now() + timeout);
            let link = unless_stopped(&*self.0.dialer, deadline, self.link(self.0.may_start)).await?;
            let (id, frames) = link.begin(request).await?;
            Ok(Call { client: self.clone(), link, id, frames, retry, deadline, state: CallState::Open })
        })
    }

    /// The revision that the daemon speaks, for a client that does without what an older one lacks.
    #[doc(hidden)]
    pub async fn daemon_revision(&self) -> Result<u32> {
        Ok(self.link(self.0.may_start).await?.revision)
    }

    /// The live connection, made anew where the last one broke.
    async fn link(&self, may_start: bool) -> Result<Arc<Multiplexer>> {
        let mut slot = self.0.link.lock().await;
        if let Some(link) = slot.as_ref().filter(|link| link.is_open()) {
            return Ok(link.clone());
        }
        let give_up = Instant::now() + CONNECT_TIMEOUT;
        let mut pause = Duration::from_millis(5);
        loop {
            match Multiplexer::open(&*self.0.dialer, &self.0.identity, may_start).await {
                Err(error) if error.code == ErrorCode::Interrupted && Instant::now() < give_up => {
                    sleep(pause).await
                }
                opened => return Ok(slot.insert(Arc::new(opened?)).clone()),
            }
            pause = (pause * 2).min(Duration::from_secs(1));
        }
    }
}

/// One request's replies. Dropping it cancels the call, but never a command that it started.
///
/// When the daemon restarts, reads and waits go on with nothing missed or repeated. A request that
/// changes something and was cut off fails with [`ErrorCode::Interrupted`].
pub struct Call {
    client: Client,
    link: Arc<Multiplexer>,
    id: CallId,
    frames: mpsc::Receiver<ToClient>,
    /// What to send if the connection breaks now.
    retry: Option<Request>,
    /// When the answer is due, if the request has a timeout.
    deadline: Option<Instant>,
    state: CallState,
}

enum CallState {
    Open,
    /// The answer is here, and the daemon is yet to be told so.
    Confirming(Reply),
    Ended,
}

impl Call {
    /// The next reply, or `None` after the last one. Cancel-safe.
    pub async fn next(&mut self) -> Result<Option<Reply>> {
        self.next_boxed().await
    }

    fn next_boxed(&mut self) -> Pending<'_, Option<Reply>> {
        Box::pin(async move {
            let dialer = self.client.0.dialer.clone();
            unless_stopped(&*dialer, self.deadline, self.receive()).await
        })
    }

    async fn receive(&mut self) -> Result<Option<Reply>> {
        while let CallState::Open = self.state {
            match self.frames.recv().await {
                Some(ToClient::Part { reply, resume }) => {
                    if let Some(token) = resume {
                        self.retry = Some(Resume { token }.into());
                    }
                    if reply.is_some() {
                        return Ok(reply);
                    }
                }
                Some(ToClient::Answer { reply, confirm: true }) => self.state = CallState::Confirming(reply),
                Some(ToClient::Answer { reply, confirm: false }) => return self.end(Ok(reply)),
                Some(ToClient::Failure(error)) => return self.end(Err(error)),
                None => {
                    if let Err(error) = self.resume().await {
                        return self.end(Err(error));
                    }
                }
            }
        }
        if let CallState::Confirming(_) = self.state {
            // If this is lost the read mark stays, and the output comes again.
            let _ = self.link.send_and_flush(self.id, &ToDaemon::Delivered).await;
        }
        Ok(match std::mem::replace(&mut self.state, CallState::Ended) {
            CallState::Confirming(reply) => Some(reply),
            _ => None,
        })
    }

    /// A handle that sends input and acknowledgements within this call.
    #[doc(hidden)]
    pub fn feeder(&self) -> Feeder {
        Feeder { link: self.link.clone(), id: self.id }
    }

    fn end(&mut self, outcome: Result<Reply>) -> Result<Option<Reply>> {
        self.state = CallState::Ended;
        outcome.map(Some)
    }

    async fn resume(&mut self) -> Result<()> {
        let request = self.retry.clone().ok_or_else(connection_broke)?;
        // A daemon that was stopped on purpose stays stopped.
        let link = self.client.link(false).await?;
        (self.id, self.frames) = link.begin(request).await?;
        self.link = link;
        Ok(())
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if !matches!(self.state, CallState::Ended) {
            self.link.cancel(self.id);
        }
    }
}

/// Sends [`Feed`] messages within one view.
#[doc(hidden)]
#[derive(Clone)]
pub struct Feeder {
    link: Arc<Multiplexer>,
    id: CallId,
}

impl Feeder {
    /// Skips a feed that the daemon is too old to decode, since that would end the view.
    pub async fn send(&self, feed: Feed) -> Result<()> {
        if feed.revision() > self.link.revision {
            return Ok(());
        }
        self.link.send(self.id, &ToDaemon::Feed(feed)).await
    }
}

#[doc(hidden)]
pub fn unexpected_reply() -> Error {
    ErrorCode::Failed.because("the daemon's answer does not fit the request")
}

fn connection_broke() -> Error {
    ErrorCode::Interrupted
        .because("the connection to the daemon broke in mid-request: check whether it took effect before you repeat it")
}
