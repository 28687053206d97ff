//! Ending all of a session's processes, or those of one command.

use std::collections::HashSet;
use std::time::Duration;

use nix::sys::signal::Signal;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

use super::members::{member_entries, with_descendants};
use super::process::{ProcessId, TableEntry};
use super::table;

/// How long programs have to save their work after they were asked to end.
const GRACE_PERIOD: Duration = Duration::from_millis(500);

/// How long the kernel has to remove what was killed. Disk I/O can hold a process longer.
const KILL_TIMEOUT: Duration = Duration::from_secs(5);

/// A point in the order in which processes start.
///
/// Start times count in steps of 10 ms, enough for several commands. Pids settle the ties.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StartCutoff {
    tick: u64,
    last_pid: i32,
}

impl StartCutoff {
    pub fn now() -> Self {
        let (tick, last_pid) = table::present();
        Self { tick, last_pid }
    }

    fn precedes(self, process: &TableEntry) -> bool {
        (self.tick, self.last_pid) < (process.started, process.pid.cast_signed())
    }
}

/// Hangs up on the session's processes, unless `force`, then kills those that stay.
/// Returns once they are gone, with the names of any that could not be ended.
pub async fn end_session(leader: ProcessId, force: bool) -> Vec<String> {
    let mut targets = Targets { leader, since: None, known: Vec::new() };
    if !force {
        targets.signal_and_wait(Signal::SIGHUP, GRACE_PERIOD).await;
    }
    targets.kill().await
}

/// Like [`end_session`], with as long as `grace` for the processes to save their work.
pub async fn hang_up_session(leader: ProcessId, grace: Duration) {
    let mut targets = Targets { leader, since: None, known: Vec::new() };
    targets.signal_and_wait(Signal::SIGHUP, grace).await;
    targets.kill().await;
}

/// Ends what the shell `leader` has started `since`, and makes it drop the rest of its command.
/// Earlier background jobs live on, with whatever they have started in the meantime.
pub async fn end_job(leader: ProcessId, since: StartCutoff) {
    let mut targets = Targets { leader, since: Some(since), known: Vec::new() };
    // Found first, since the interrupt may orphan some of them.
    targets.refresh().await;
    // It fails only when the shell is gone.
    let _ = leader.signal(Signal::SIGINT);
    // A shell gives up a list only when its child dies of an interrupt.
    targets.signal_and_wait(Signal::SIGINT, GRACE_PERIOD).await;
    targets.kill().await;
}

fn started_since(leader: ProcessId, since: StartCutoff) -> Vec<TableEntry> {
    let shell = leader.pid;
    let mut members = member_entries(leader);
    members.retain(|entry| entry.pid != shell);
    let earlier = members.iter().filter(|entry| !since.precedes(entry));
    let mut spared: HashSet<u32> = earlier.flat_map(|entry| [entry.pid, entry.group]).collect();
    spared.remove(&shell);
    members.retain(|entry| {
        let is_spared = [entry.pid, entry.parent, entry.group].iter().any(|id| spared.contains(id));
        if is_spared {
            spared.insert(entry.pid);
        }
        !is_spared
    });
    members
}

/// The processes to end. Once found they are remembered, since a search misses a process of
/// another Unix session after its parent has died.
struct Targets {
    leader: ProcessId,
    /// Narrows the search to the shell's command that began then.
    since: Option<StartCutoff>,
    known: Vec<ProcessId>,
}

impl Targets {
    /// Searches on another thread, since a session can have any number of processes.
    async fn refresh(&mut self) {
        let (leader, since, known) = (self.leader, self.since, self.known.clone());
        let search = move || {
            let found = since.map_or_else(|| member_entries(leader), |since| started_since(leader, since));
            let roots = found.iter().map(ProcessId::from).chain(known).collect();
            with_descendants(roots).map(|entry| ProcessId::from(&entry)).collect()
        };
        self.known = crate::task::on_thread(search).await;
    }

    async fn signal_and_wait(&mut self, signal: Signal, grace: Duration) {
        self.refresh().await;
        let mut reached = self.known.clone();
        // A stopped process sees a signal only once it is continued.
        reached.retain(|process| process.signal(signal).and(process.signal(Signal::SIGCONT)).is_ok());
        all_ended(&reached, Instant::now() + grace).await;
    }

    /// Kills in rounds, to catch what forks in between.
    async fn kill(&mut self) -> Vec<String> {
        let deadline = Instant::now() + KILL_TIMEOUT;
        loop {
            self.refresh().await;
            let mut reached = self.known.clone();
            reached.retain(|process| process.signal(Signal::SIGKILL).is_ok() || !process.is_alive());
            if reached.is_empty() || Instant::now() >= deadline {
                break;
            }
            all_ended(&reached, deadline).await;
        }
        // Another user's processes, as under `sudo`, may yet follow their parents.
        all_ended(&self.known, Instant::now() + GRACE_PERIOD).await;
        let survivors = self.known.iter().filter(|process| process.is_alive());
        survivors.filter_map(|process| Some(format!("{} (pid {})", process.name()?, process.pid))).collect()
    }
}

async fn all_ended(processes: &[ProcessId], deadline: Instant) {
    for process in processes {
        if timeout_at(deadline, process.ended()).await.is_err() {
            return;
        }
    }
}
