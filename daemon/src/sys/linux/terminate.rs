//! Ending all of a session's processes, or those of one command.

use std::collections::HashSet;
use std::fs;
use std::time::Duration;

use nix::sys::signal::Signal;
use procfs::process::Stat;
use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

use super::members::{member_stats, with_descendants};
use super::process::Process;

/// How long programs have to save their work after they were asked to end.
const GRACE_PERIOD: Duration = Duration::from_millis(500);

/// How long the kernel has to remove what was killed. Disk I/O can hold a process longer.
const KILL_TIMEOUT: Duration = Duration::from_secs(5);

/// A point in the order in which processes start.
///
/// Start times count in steps of 10 ms, enough for several commands. Pids settle the ties.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    tick: u64,
    last_pid: i32,
}

impl Moment {
    pub fn now() -> Self {
        let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
        let last_pid = load.split_whitespace().last().and_then(|pid| pid.parse().ok()).unwrap_or_default();
        let uptime = Duration::try_from(clock_gettime(ClockId::Boottime)).unwrap_or_default();
        Self { tick: uptime.as_millis() as u64 * procfs::ticks_per_second() / 1000, last_pid }
    }

    fn precedes(self, process: &Stat) -> bool {
        (self.tick, self.last_pid) < (process.starttime, process.pid)
    }
}

/// Hangs up on the session's processes, unless `force`, then kills those that stay.
/// Returns once they are gone, with the names of any that could not be ended.
pub async fn end_session(leader: Process, force: bool) -> Vec<String> {
    let mut targets = Targets { search: || member_stats(leader), known: Vec::new() };
    if !force {
        targets.signal_and_wait(Signal::SIGHUP).await;
    }
    targets.kill().await
}

/// Ends what the shell `leader` has started `since`, and makes it drop the rest of its command.
/// Earlier background jobs live on, with whatever they have started in the meantime.
pub async fn end_job(leader: Process, since: Moment) -> Vec<String> {
    let mut targets = Targets { search: || started_since(leader, since), known: Vec::new() };
    // Found first, since the interrupt may orphan some of them.
    targets.refresh();
    // It fails only when the shell is gone.
    let _ = leader.signal(Signal::SIGINT);
    // A shell gives up a list only when its child dies of an interrupt.
    targets.signal_and_wait(Signal::SIGINT).await;
    targets.kill().await
}

fn started_since(leader: Process, since: Moment) -> Vec<Stat> {
    let shell = leader.pid.cast_signed();
    let mut members = member_stats(leader);
    members.retain(|stat| stat.pid != shell);
    let earlier = members.iter().filter(|stat| !since.precedes(stat));
    let mut spared: HashSet<i32> = earlier.flat_map(|stat| [stat.pid, stat.pgrp]).collect();
    spared.remove(&shell);
    members.retain(|stat| {
        let is_spared = [stat.pid, stat.ppid, stat.pgrp].iter().any(|id| spared.contains(id));
        if is_spared {
            spared.insert(stat.pid);
        }
        !is_spared
    });
    members
}

/// The processes to end. Once found they are remembered, since a search misses a process of
/// another Unix session after its parent has died.
struct Targets<F> {
    search: F,
    known: Vec<Process>,
}

impl<F: Fn() -> Vec<Stat>> Targets<F> {
    fn refresh(&mut self) {
        let remembered = self.known.iter().filter_map(|process| process.stat());
        let found = with_descendants((self.search)().into_iter().chain(remembered).collect());
        self.known = found.iter().map(Process::from).collect();
    }

    async fn signal_and_wait(&mut self, signal: Signal) {
        self.refresh();
        let mut reached = self.known.clone();
        // A stopped process sees a signal only once it is continued.
        reached.retain(|process| process.signal(signal).and(process.signal(Signal::SIGCONT)).is_ok());
        all_ended(&reached, Instant::now() + GRACE_PERIOD).await;
    }

    /// Kills in rounds, to catch what forks in between.
    async fn kill(&mut self) -> Vec<String> {
        let deadline = Instant::now() + KILL_TIMEOUT;
        loop {
            self.refresh();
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

async fn all_ended(processes: &[Process], deadline: Instant) {
    for process in processes {
        if timeout_at(deadline, process.ended()).await.is_err() {
            return;
        }
    }
}
