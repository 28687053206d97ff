//! Calls to the daemon. Each runs as a task and reports back, so that none can hold up a key or a frame.

mod attachment;
mod dialer;
mod legacy;
mod view;

pub use dialer::StartsOnce;
pub use legacy::LegacyHandle;

use nix::sys::signal::Signal;
use pterm_proto::compact;
use pterm_proto::intent::{Edit, Location, Operation, Place, Spawn, Target};
use pterm_proto::log::Matches;
use pterm_proto::overview::{Destination, Order, Switch, Update};
use pterm_proto::view::{Frame, LoanEnd, Notice, Page};
use pterm_proto::{Client, Error, Result, SessionId};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
pub use view::{ViewId, ViewStream};

use super::scroll::{Fetch, Fetched};

pub enum AppEvent {
    Frame(ViewId, Box<Frame>),
    Notice(ViewId, Notice),
    LoanEnded(ViewId, LoanEnd),
    /// A view ended. Without an error, its session was removed.
    ViewEnded(ViewId, Option<Error>),
    /// The client is attached, for the first time or again. A 0.1.0 daemon is reached through the handle.
    Connected(Option<LegacyHandle>),
    Disconnected,
    /// The client runs inside pterm, and the enclosing client has switched in its place.
    Switched,
    /// The daemon was stopped on purpose, or there is no use in trying to reach it.
    Gone(Error),
    Update(Box<Update>),
    Order(Order),
    /// A session of a 0.1.0 daemon rang the bell, or sent a notification with this text.
    Attention(SessionId, Option<String>),
    /// The daemon answered a session's scroll mode.
    Fetched(SessionId, Result<Fetched>),
    /// The daemon answered a search of all sessions.
    Matches(Result<Matches>),
    /// The lines around a match in this session.
    Excerpt(SessionId, Result<Page>),
    /// The branch that is checked out in this directory.
    Branch(String, Option<String>),
    /// Something that ran in the background has failed.
    Warning(String),
    Signal(Signal),
}

impl AppEvent {
    pub fn view(&self) -> Option<ViewId> {
        let (Self::Frame(view, _) | Self::Notice(view, _) | Self::ViewEnded(view, _)) = self else {
            return None;
        };
        Some(*view)
    }
}

/// What the person wants of the workspaces. The daemon works out what follows from it.
#[derive(Clone)]
pub enum Intent {
    Switch(Destination),
    /// Starts a shell in a new pane, and goes there.
    Spawn(Place),
    Edit(Target, Operation),
}

impl Intent {
    pub fn go_to(target: impl Into<Target>) -> Self {
        Self::Switch(Destination::Target(target.into()))
    }

    pub async fn send(self, client: Client, legacy: Option<LegacyHandle>) -> Result<Location> {
        match (self, legacy) {
            (intent, Some(legacy)) => legacy.send(intent).await,
            (Self::Switch(to), None) => client.ask(Switch::default().to(to)).await,
            (Self::Spawn(place), None) => client.ask(Spawn::default().place(place).focus(true)).await,
            (Self::Edit(target, operation), None) => {
                client.ask(Edit::default().target(target).operation(operation).focus(true)).await
            }
        }
    }
}

/// A running call, which dropping cancels.
pub struct Task(JoinHandle<()>);

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

#[derive(Clone)]
pub struct Backend {
    pub client: Client,
    events: mpsc::Sender<AppEvent>,
}

impl Backend {
    pub fn new(client: Client) -> (Self, mpsc::Receiver<AppEvent>) {
        let (events, receiver) = mpsc::channel(64);
        (Self { client, events }, receiver)
    }

    /// Runs `work` in the background, and emits the event that it ends with.
    pub fn spawn(&self, work: impl Future<Output = AppEvent> + Send + 'static) -> Task {
        let calls = self.clone();
        Task(compact::spawn(async move { calls.emit(work.await).await }))
    }

    pub fn fetch(&self, session: SessionId, fetch: Fetch) -> Task {
        let client = self.client.clone();
        self.spawn(async move {
            let fetched = match fetch {
                Fetch::Lines(asked) => {
                    client.ask(asked.clone().session(session)).await.map(|it| Fetched::Page(asked, it))
                }
                Fetch::Find(asked) => {
                    client.ask(asked.clone().session(session)).await.map(|it| Fetched::Found(asked, it))
                }
            };
            AppEvent::Fetched(session, fetched)
        })
    }

    pub async fn emit(&self, event: AppEvent) {
        // Nobody listens once the client is leaving.
        let _ = self.events.send(event).await;
    }
}
