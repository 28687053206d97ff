//! The daemon's two ways out: a restart, which ends nothing, and a stop.

use std::cell::Cell;
use std::time::Duration;

use pterm_proto::reply::EndedBy;
use pterm_proto::view::Notice;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::Server;

/// How long requests that are changing something get to finish, and queued hooks to start.
const GRACE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq)]
pub enum Course {
    Serving,
    Restarting,
    Stopping,
}

impl Server {
    /// Keeps the daemon from leaving while `change` runs, within reason.
    pub async fn changing<T>(&self, change: impl Future<Output = T>) -> T {
        struct Count<'a>(&'a Cell<usize>);
        impl Drop for Count<'_> {
            fn drop(&mut self) {
                self.0.set(self.0.get() - 1);
            }
        }
        self.changing.set(self.changing.get() + 1);
        let _count = Count(&self.changing);
        change.await
    }

    pub fn restart(&self) {
        if self.course.get() == Course::Serving {
            self.course.set(Course::Restarting);
        }
        self.leave.notify_one();
    }

    /// Ends every session, takes the socket away, and has the daemon stop.
    pub async fn end_everything(&self) {
        self.course.set(Course::Stopping);
        let mut kills = JoinSet::new();
        for handle in self.all() {
            handle.get().viewers.tell(&Notice::Detach("the daemon was stopped".into()));
            handle.get().wake();
            kills.spawn_local(handle.kill(EndedBy::Kill, false));
        }
        for error in kills.join_all().await.into_iter().filter_map(Result::err) {
            tracing::warn!("{error}");
        }
        let _ = std::fs::remove_file(self.host.home.socket());
        self.leave.notify_one();
    }

    pub(super) async fn exit(&self) -> ! {
        let give_up = Instant::now() + GRACE;
        while (self.changing.get() > 0 || self.host.hooks.has_queue()) && Instant::now() < give_up {
            sleep(Duration::from_millis(1)).await;
        }
        // Their answers are yet to be written.
        sleep(Duration::from_millis(1)).await;
        tokio::task::yield_now().await;
        let restart = self.course.get() == Course::Restarting;
        for handle in self.all() {
            let mut session = handle.get();
            session.rest();
            session.hand_over_input();
            if !restart {
                let _ = std::fs::remove_file(self.host.agent_link(handle.id));
            }
        }
        if !restart {
            let _ = std::fs::remove_dir_all(self.host.memory_dir());
        }
        tracing::info!("the daemon {}", if restart { "restarts" } else { "stops" });
        self.host.keeper.part(restart);
        // Dropping the sessions would have the keeper close their pipes too.
        std::process::exit(0)
    }
}
