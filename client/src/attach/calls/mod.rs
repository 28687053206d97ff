//! Backend to the daemon. Each runs as a task and reports back, so that none can hold up a key or a frame.

mod view;
mod watch;

use nix::sys::signal::Signal;
use pterm_proto::layout::Layout;
use pterm_proto::reply::Session;
use pterm_proto::view::{Frame, Notice};
use pterm_proto::{Client, Error, Result, SessionId};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
pub use view::{ViewId, ViewStream};

use super::scroll::{Fetch, Fetched};

pub enum AppEvent {
    Frame(ViewId, Box<Frame>),
    Notice(ViewId, Notice),
    /// A view ended. Without an error, its session was removed.
    ViewEnded(ViewId, Option<Error>),
    /// The daemon answers, for the first time or again.
    Connected,
    /// The daemon was stopped on purpose, or there is no use in trying to reach it.
    Gone(Error),
    Sessions(Vec<Session>, Vec<Layout>),
    /// Any session rang the bell, or sent a notification with this text.
    Attention(SessionId, Option<String>),
    /// The daemon answered a session's scroll mode.
    Fetched(SessionId, Result<Fetched>),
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

    pub fn fetch(&self, session: SessionId, fetch: Fetch) -> Task {
        let (calls, client) = (self.clone(), self.client.clone());
        Task(tokio::spawn(async move {
            let fetched = match fetch {
                Fetch::Lines(asked) => {
                    client.ask(asked.clone().session(session)).await.map(|it| Fetched::Page(asked, it))
                }
                Fetch::Find(asked) => {
                    client.ask(asked.clone().session(session)).await.map(|it| Fetched::Found(asked, it))
                }
            };
            calls.emit(AppEvent::Fetched(session, fetched)).await;
        }))
    }

    pub async fn emit(&self, event: AppEvent) {
        // Nobody listens once the client is leaving.
        let _ = self.events.send(event).await;
    }
}
