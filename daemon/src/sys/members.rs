//! Which processes belong to a session.

use std::collections::HashSet;
use std::os::fd::BorrowedFd;

use nix::unistd::{Pid, getsid};
use pterm_proto::reply;

use super::foreground::foreground_group;
use super::process::{ProcessId, TableEntry};
use super::{DAEMON, KEEPER, table};

/// The most processes that a look on the daemon's thread goes through.
pub(super) const MAX_INSPECTED: usize = 256;

/// The live processes of `leader`'s Unix session, and their descendants. The leader may be gone.
///
/// What left both the session and its parent has daemonised itself, and is not among them.
pub fn members(leader: ProcessId) -> Vec<ProcessId> {
    member_entries(leader).iter().map(ProcessId::from).collect()
}

/// The members as `info` shows them, each parent before its children.
pub fn tree(leader: ProcessId, master: Option<BorrowedFd>) -> Vec<reply::Process> {
    let group = foreground_group(leader, master);
    let describe = |entry: &TableEntry| {
        reply::Process::default()
            .pid(entry.pid)
            .parent(entry.parent)
            .command(command_line(entry.into()).unwrap_or_else(|| entry.name.clone()))
            .cpu_ms(entry.cpu_ms)
            .memory_bytes(entry.memory_bytes)
            .foreground(entry.group == group)
    };
    member_entries(leader).iter().map(describe).collect()
}

fn command_line(process: ProcessId) -> Option<String> {
    let mut words = process.arguments();
    // A program that renames itself leaves one word, padded with empty ones.
    if words.iter().skip(1).all(String::is_empty) {
        return words.drain(..).next();
    }
    shlex::try_join(words.iter().map(String::as_str)).ok()
}

pub(super) fn member_entries(leader: ProcessId) -> Vec<TableEntry> {
    // A pid is not given out again while a session bears it, so its reuse means that ours is empty.
    if leader.pid == 0 || ProcessId::find(leader.pid).is_some_and(|found| found != leader) {
        return Vec::new();
    }
    let session = Ok(Pid::from_raw(leader.pid.cast_signed()));
    let inside: Vec<TableEntry> = table::pids()
        .filter(|pid| getsid(Some(Pid::from_raw(pid.cast_signed()))) == session)
        .filter_map(table::entry)
        .filter(|entry| entry.started >= leader.started)
        .collect();
    let pids: HashSet<u32> = inside.iter().map(|entry| entry.pid).collect();
    let (roots, others): (Vec<_>, Vec<_>) = inside.iter().partition(|entry| !pids.contains(&entry.parent));
    // The others come again as descendants, unless their parent ends in the meantime.
    with_descendants(roots.into_iter().chain(others).map(ProcessId::from).collect()).collect()
}

/// The leader and what descends from it, up to [`MAX_INSPECTED`]. That is all members but the orphans,
/// at a cost that does not grow with the number of processes on the machine.
pub(super) fn leader_and_descendants(leader: ProcessId) -> Vec<TableEntry> {
    with_descendants(vec![leader]).take(MAX_INSPECTED).collect()
}

/// Those of `roots` and their descendants that live, depth first, each once.
pub(super) fn with_descendants(roots: Vec<ProcessId>) -> impl Iterator<Item = TableEntry> {
    let mut pending: Vec<_> = roots.iter().rev().map(|root| (root.pid, Some(root.started))).collect();
    let mut seen = HashSet::new();
    std::iter::from_fn(move || {
        while let Some((pid, started)) = pending.pop() {
            if !seen.contains(&pid)
                && let Some(entry) = table::entry(pid)
                && started.is_none_or(|started| started == entry.started)
                && entry.is_live()
                && !is_pterm_itself(&entry)
            {
                seen.insert(pid);
                pending.extend(table::children(&entry).into_iter().rev().map(|child| (child, None)));
                return Some(entry);
            }
        }
        None
    })
}

/// A client inside a session can start a daemon, whose own sessions must outlive that one.
fn is_pterm_itself(entry: &TableEntry) -> bool {
    let role = || ProcessId::from(entry).arguments().into_iter().nth(1);
    entry.terminal == 0 && matches!(role().as_deref(), Some(KEEPER | DAEMON))
}
