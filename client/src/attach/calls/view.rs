//! One view of a session: frames come in as events, and what is fed to it goes out in order.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use pterm_proto::compact;
use pterm_proto::reply::Reply;
use pterm_proto::view::{Feed, View};
use pterm_proto::{Feeder, Result};
use tokio::sync::{Notify, mpsc};

use super::{AppEvent, Backend, Task};

/// Tells a view's events from those of an earlier view of the same session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ViewId(u64);

pub struct ViewStream {
    pub id: ViewId,
    feeds: mpsc::UnboundedSender<Feed>,
    flow: Arc<FlowControl>,
    task: Option<Task>,
}

#[derive(Default)]
struct FlowControl {
    /// Acknowledgements bypass the queue, so that frames keep coming during a long paste.
    took: Notify,
    /// About how many bytes are queued, by which the sender bounds the queue.
    queued: AtomicUsize,
}

impl Backend {
    pub fn view(&self, view: View) -> ViewStream {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let id = ViewId(LAST_ID.fetch_add(1, Ordering::Relaxed));
        let (feeds, queue) = mpsc::unbounded_channel();
        let (calls, flow) = (self.clone(), Arc::new(FlowControl::default()));
        let state = flow.clone();
        let task = compact::spawn(async move {
            let outcome = calls.follow(id, view, queue, &state).await;
            calls.emit(AppEvent::ViewEnded(id, outcome.err())).await;
        });
        ViewStream { id, feeds, flow, task: Some(Task(task)) }
    }

    async fn follow(
        &self,
        id: ViewId,
        view: View,
        queue: mpsc::UnboundedReceiver<Feed>,
        flow: &FlowControl,
    ) -> Result<()> {
        let mut call = self.client.call(view).await?;
        let sending = send_feeds(call.feeder(), queue, flow);
        let receiving = async {
            while let Some(reply) = call.next().await? {
                match reply {
                    Reply::Frame(frame) => self.emit(AppEvent::Frame(id, frame)).await,
                    Reply::Notice(notice) => self.emit(AppEvent::Notice(id, notice)).await,
                    Reply::LoanEnded(end) => self.emit(AppEvent::LoanEnded(id, end)).await,
                    _ => {}
                }
            }
            Ok(())
        };
        tokio::select! {
            biased;
            outcome = receiving => outcome,
            outcome = sending => outcome,
        }
    }
}

async fn send_feeds(
    feeder: Feeder,
    mut queue: mpsc::UnboundedReceiver<Feed>,
    flow: &FlowControl,
) -> Result<()> {
    loop {
        let feed = tokio::select! {
            biased;
            () = flow.took.notified() => Feed::Took,
            feed = queue.recv() => {
                let Some(feed) = feed else { return Ok(()) };
                flow.queued.fetch_sub(weight(&feed), Ordering::Relaxed);
                feed
            }
        };
        feeder.send(feed).await?;
    }
}

fn weight(feed: &Feed) -> usize {
    size_of::<Feed>()
        + match feed {
            Feed::Input(bytes) | Feed::Report(bytes) => bytes.len(),
            _ => 0,
        }
}

impl ViewStream {
    pub fn send(&self, feed: Feed) {
        self.flow.queued.fetch_add(weight(&feed), Ordering::Relaxed);
        // A view that has ended says so itself.
        let _ = self.feeds.send(feed);
    }

    pub fn acknowledge(&self) {
        self.flow.took.notify_one();
    }

    /// About how many bytes wait to be sent.
    pub fn queued(&self) -> usize {
        self.flow.queued.load(Ordering::Relaxed)
    }

    /// Ends the view once all that was fed to it is on its way. Dropping it does not wait for that.
    pub async fn close(mut self) {
        let task = self.task.take();
        drop(self);
        if let Some(mut task) = task {
            let _ = (&mut task.0).await;
        }
    }
}
