//! Any process, known only by its id.

use std::fs;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::wait_until;

/// Every process on the machine.
pub fn pids() -> impl Iterator<Item = u32> {
    fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// A number from `/proc/PID/status`, unless the process is gone. Sizes are in KiB.
pub fn status_field(pid: u32, name: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let value = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
    value.split_whitespace().next()?.parse().ok()
}

/// A field of `/proc/PID/stat`, counted from the state, unless the process is gone.
fn stat_field(pid: u32, index: usize) -> Option<String> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.split(' ').nth(index).map(String::from)
}

/// Whether the process exists and is no zombie.
pub fn is_alive(pid: u32) -> bool {
    stat_field(pid, 0).is_some_and(|state| !state.starts_with(['Z', 'X']))
}

pub fn is_stopped(pid: u32) -> bool {
    stat_field(pid, 0).is_some_and(|state| state == "T")
}

#[track_caller]
pub fn signal(pid: u32, signal: Signal) {
    kill(Pid::from_raw(pid as i32), signal).unwrap();
}

/// Kills these processes so that none sees another go: the keeper and the daemon bring each other back.
pub(super) fn kill_together(pids: &[u32]) {
    // The oldest first, or a shell would see its job stop. Process ids wrap around, so they do not tell.
    let mut pids = pids.to_vec();
    pids.sort_by_cached_key(|pid| stat_field(*pid, 19)?.parse::<u64>().ok());
    for how in [Signal::SIGSTOP, Signal::SIGKILL] {
        for pid in &pids {
            // Some end by themselves meanwhile.
            let _ = kill(Pid::from_raw(*pid as i32), how);
        }
    }
}

/// [Kills](kill_together) these processes, and waits until they are gone.
#[track_caller]
pub fn end_together(pids: &[u32]) {
    kill_together(pids);
    wait_until("the processes to end", || !pids.iter().any(|pid| is_alive(*pid)));
}
