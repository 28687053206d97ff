//! Keeps the list of sessions fresh, and finds out when the daemon is back or gone for good.

use std::pin::pin;
use std::time::Duration;

use pterm_proto::layout::Layouts;
use pterm_proto::reply::{EventKind, Reply};
use pterm_proto::request::{Events, List};
use pterm_proto::{ErrorCode, Result};
use tokio::sync::Notify;
use tokio::time::sleep;

use super::{AppEvent, Backend, Task};

/// The least time between two lists, however many events busy agents cause.
const LIST_INTERVAL: Duration = Duration::from_millis(100);
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

impl Backend {
    pub fn watch(&self) -> Task {
        let calls = self.clone();
        Task(tokio::spawn(async move {
            loop {
                match calls.follow_events().await {
                    Err(error) if error.code != ErrorCode::Interrupted => {
                        return calls.emit(AppEvent::Gone(error)).await;
                    }
                    _ => sleep(RETRY_INTERVAL).await,
                }
            }
        }))
    }

    async fn follow_events(&self) -> Result<()> {
        let mut events = self.client.call(Events::default()).await?;
        let stale = Notify::new();
        let mut listing = pin!(self.list_when(&stale));
        loop {
            // Events go first: they learn that the daemon was stopped before a list could start another.
            let reply = tokio::select! {
                biased;
                reply = events.next() => reply?,
                () = &mut listing => continue,
            };
            match reply {
                Some(Reply::Ready) => self.emit(AppEvent::Connected).await,
                Some(Reply::Event(event)) if event.event == EventKind::Attention => {
                    self.emit(AppEvent::Attention(event.id, event.message)).await
                }
                Some(_) => {}
                None => return Ok(()),
            }
            stale.notify_one();
        }
    }

    async fn list_when(&self, stale: &Notify) {
        loop {
            stale.notified().await;
            let (sessions, layouts) = (List::default().finished(true), Layouts::default());
            // After a failure the connection is made anew, and that asks for a list too.
            if let Ok((sessions, layouts)) =
                tokio::try_join!(self.client.ask(sessions), self.client.ask(layouts))
            {
                self.emit(AppEvent::Sessions(sessions, layouts)).await;
            }
            sleep(LIST_INTERVAL).await;
        }
    }
}
