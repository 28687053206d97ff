//! Which processes belong to a session.

use std::collections::HashSet;
use std::fs;
use std::os::fd::BorrowedFd;
use std::path::Path;
use std::sync::LazyLock;

use nix::unistd::{Pid, getsid};
use procfs::process::Stat;
use pterm_proto::reply;

use super::foreground::foreground_group;
use super::process::{Process, is_live, numeric_entries, stat};
use crate::sys::{DAEMON, KEEPER};

/// The live processes of `leader`'s Unix session, and their descendants. The leader may be gone.
///
/// What left both the session and its parent has daemonised itself, and is not among them.
pub fn members(leader: Process) -> Vec<Process> {
    member_stats(leader).iter().map(Process::from).collect()
}

/// The members as `info` shows them, each parent before its children.
pub fn tree(leader: Process, master: Option<BorrowedFd>) -> Vec<reply::Process> {
    let group = foreground_group(leader, master);
    let describe = |stat: &Stat| {
        let process = Process::from(stat);
        let ticks = stat.utime + stat.stime + (stat.cutime + stat.cstime).unsigned_abs();
        reply::Process::default()
            .pid(process.pid)
            .parent(stat.ppid.cast_unsigned())
            .command(command_line(process).unwrap_or_else(|| stat.comm.clone()))
            .cpu_ms(ticks * 1000 / procfs::ticks_per_second())
            .memory_bytes(stat.rss * procfs::page_size())
            .foreground(stat.pgrp == group)
    };
    member_stats(leader).iter().map(describe).collect()
}

fn command_line(process: Process) -> Option<String> {
    let mut words = process.arguments();
    // A program that renames itself leaves one word, padded with empty ones.
    if words.iter().skip(1).all(String::is_empty) {
        return words.drain(..).next();
    }
    shlex::try_join(words.iter().map(String::as_str)).ok()
}

pub(super) fn member_stats(leader: Process) -> Vec<Stat> {
    // A pid is not given out again while a session bears it, so its reuse means that ours is empty.
    if leader.pid == 0 || Process::find(leader.pid).is_some_and(|found| found != leader) {
        return Vec::new();
    }
    let session = Ok(Pid::from_raw(leader.pid.cast_signed()));
    let inside: Vec<Stat> = numeric_entries("/proc")
        .filter(|pid| getsid(Some(Pid::from_raw(pid.cast_signed()))) == session)
        .filter_map(stat)
        .filter(|stat| stat.starttime >= leader.started)
        .collect();
    let pids: HashSet<i32> = inside.iter().map(|stat| stat.pid).collect();
    let (roots, others): (Vec<_>, Vec<_>) = inside.into_iter().partition(|stat| !pids.contains(&stat.ppid));
    // The others come again as descendants, unless their parent ends in the meantime.
    with_descendants(roots.into_iter().chain(others).collect())
}

/// The leader and what descends from it: all members but the orphans, at a cost that does not
/// grow with the number of processes on the machine.
pub(super) fn leader_and_descendants(leader: Process) -> Vec<Stat> {
    with_descendants(leader.stat().into_iter().collect())
}

/// Those of `roots` and their descendants that live, depth first, each once.
pub(super) fn with_descendants(mut roots: Vec<Stat>) -> Vec<Stat> {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    roots.reverse();
    while let Some(next) = roots.pop() {
        if seen.insert(next.pid) && is_live(&next) && !is_pterm_itself(&next) {
            roots.extend(children(&next).into_iter().rev());
            found.push(next);
        }
    }
    found
}

fn children(parent: &Stat) -> Vec<Stat> {
    static KERNEL_LISTS_CHILDREN: LazyLock<bool> =
        LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    if !*KERNEL_LISTS_CHILDREN {
        return numeric_entries("/proc").filter_map(stat).filter(|stat| stat.ppid == parent.pid).collect();
    }
    let of_thread = |thread| {
        let list = fs::read_to_string(format!("/proc/{}/task/{thread}/children", parent.pid));
        let pids = list.as_deref().unwrap_or_default().split_whitespace();
        pids.filter_map(|pid| stat(pid.parse().ok()?)).collect::<Vec<_>>()
    };
    threads(parent).into_iter().flat_map(of_thread).collect()
}

pub(super) fn threads(process: &Stat) -> Vec<u32> {
    match process.num_threads {
        1 => vec![process.pid.cast_unsigned()],
        _ => numeric_entries(&format!("/proc/{}/task", process.pid)).collect(),
    }
}

/// A client inside a session can start a daemon, whose own sessions must outlive that one.
fn is_pterm_itself(stat: &Stat) -> bool {
    let role = || Process::from(stat).arguments().into_iter().nth(1);
    stat.tty_nr == 0 && matches!(role().as_deref(), Some(KEEPER | DAEMON))
}
