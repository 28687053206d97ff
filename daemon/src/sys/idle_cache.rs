//! Remembers what the kernel said about a session for as long as none of its processes has run.
//!
//! A process cannot change its directory, name, children or what it waits for without using the CPU.
//! Reading its CPU time takes one system call, where reading those facts again takes dozens.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::input_wait::MAX_QUIET;
use super::{ProcessId, exact_cpu_time, table};

/// A session with more processes than this is not cached.
const MAX_PROCESSES: usize = 256;

pub struct IdleCache<T>(RefCell<Option<Cached<T>>>);

struct Cached<T> {
    value: T,
    at: Instant,
    cpu_times: Vec<(u32, u128)>,
}

impl<T> Default for IdleCache<T> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

impl<T: Clone> IdleCache<T> {
    /// The result of `inspect`, or its last result if `leader` and its descendants have not run since.
    /// `quiet` is the time since the session's last input or output.
    pub fn get(&self, leader: ProcessId, quiet: Duration, inspect: impl FnOnce() -> T) -> T {
        let mut cached = self.0.borrow_mut();
        if let Some(Cached { value, at, cpu_times }) = &*cached
            && at.elapsed() < quiet
            && cpu_times.iter().all(|&(pid, time)| exact_cpu_time(pid) == Some(time))
        {
            return value.clone();
        }
        // The times are read first, so that whatever runs during `inspect` shows as a change.
        let cpu_times = (quiet > MAX_QUIET).then(|| cpu_times(leader)).flatten();
        let value = inspect();
        *cached = cpu_times.map(|cpu_times| Cached { value: value.clone(), at: Instant::now(), cpu_times });
        value
    }
}

/// Each process's time is read before its children are listed, so that no fork goes unnoticed.
fn cpu_times(leader: ProcessId) -> Option<Vec<(u32, u128)>> {
    let (mut times, mut pending) = (Vec::new(), vec![leader.pid]);
    while let Some(pid) = pending.pop() {
        times.push((pid, exact_cpu_time(pid)?));
        pending.extend(table::children(&table::entry(pid)?));
        if times.len() + pending.len() > MAX_PROCESSES {
            return None;
        }
    }
    Some(times)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::{Read, Write};
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_value_stands_until_a_descendant_runs() {
        let mut command = Command::new("sh");
        command.args(["-c", "cat; :"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (leader, cache) = (ProcessId::find(child.id()).unwrap(), IdleCache::default());
        let is_reused = |quiet| {
            std::thread::sleep(Duration::from_millis(1));
            let mut is_reused = true;
            cache.get(leader, quiet, || is_reused = false);
            is_reused
        };
        for _ in 0..2 {
            assert!((0..30_000).any(|_| is_reused(Duration::MAX)));
            child.stdin.as_ref().unwrap().write_all(b"x").unwrap();
            child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
            assert!((0..30_000).any(|_| !is_reused(Duration::MAX)));
        }
        assert!(!is_reused(Duration::ZERO), "input or output voids the value");
        drop(child.stdin.take());
        child.wait().unwrap();
    }
}
