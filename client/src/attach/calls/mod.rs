//! Calls to the daemon. Each runs as a task and reports back, so that none can hold up a key or a frame.

mod view;
mod watch;

use nix::sys::signal::Signal;
use pterm_proto::layout::Layout;
use pterm_proto::reply::Session;
use pterm_proto::request::Ask;
use pterm_proto::view::{Frame, Notice};
use pterm_proto::{Client, Error, Result, SessionId};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
pub use view::{ViewId, Viewer};

use super::desk::Desk;

pub enum News {
    Frame(ViewId, Box<Frame>),
    Notice(ViewId, Notice),
    /// With no error, its session was removed.
    ViewEnded(ViewId, Option<Error>),
    /// The daemon answers, for the first time or again.
    Connected,
    /// The daemon was stopped on purpose, or there is no use in trying to reach it.
    Gone(Error),
    Sessions(Vec<Session>, Vec<Layout>),
    /// Any session rang the bell, or sent a notification with this text.
    Attention(SessionId, Option<String>),
    /// What to do with the answer to a request.
    Answer(Box<dyn FnOnce(&mut Desk) + Send>),
    Signal(Signal),
}

/// A running call, which dropping cancels.
pub struct Task(JoinHandle<()>);

impl Task {
    pub fn is_running(&self) -> bool {
        !self.0.is_finished()
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

#[derive(Clone)]
pub struct Calls {
    pub client: Client,
    news: mpsc::Sender<News>,
}

impl Calls {
    pub fn new(client: Client) -> (Self, mpsc::Receiver<News>) {
        let (news, inbox) = mpsc::channel(64);
        (Self { client, news }, inbox)
    }

    pub fn ask<R>(&self, request: R, then: impl FnOnce(&mut Desk, Result<R::Answer>) + Send + 'static) -> Task
    where
        R: Ask<Answer: Send> + Send + 'static,
    {
        let calls = self.clone();
        Task(tokio::spawn(async move {
            let answer = calls.client.ask(request).await;
            calls.tell(News::Answer(Box::new(move |desk| then(desk, answer)))).await;
        }))
    }

    pub async fn tell(&self, news: News) {
        // Nobody listens once the client is leaving.
        let _ = self.news.send(news).await;
    }
}
