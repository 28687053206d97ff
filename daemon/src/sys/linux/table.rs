//! The process table, read from `/proc`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use procfs_core::FromRead;
use procfs_core::process::Stat;
use rustix::fs::{AtFlags, CWD, FileType, StatxFlags, statx};
use rustix::param::{clock_ticks_per_second, page_size};
use rustix::time::{ClockId, clock_gettime};

use crate::sys::process::{MAX_DESCRIPTORS, SchedulerState, TableEntry};

/// Only so many of a process's threads are looked at.
const MAX_THREADS: usize = 512;

pub fn entry(pid: u32) -> Option<TableEntry> {
    let stat = Stat::from_file(format!("/proc/{pid}/stat")).ok()?;
    let ticks = stat.utime + stat.stime + (stat.cutime + stat.cstime).unsigned_abs();
    Some(TableEntry {
        pid,
        parent: stat.ppid.cast_unsigned(),
        group: stat.pgrp.cast_unsigned(),
        terminal: stat.tty_nr.cast_unsigned().into(),
        terminal_group: stat.tpgid.cast_unsigned(),
        state: run_state(&stat),
        threads: stat.num_threads.unsigned_abs() as usize,
        started: stat.starttime,
        cpu_ms: ticks * 1000 / clock_ticks_per_second(),
        memory_bytes: stat.rss * page_size() as u64,
        name: stat.comm,
    })
}

pub(super) fn run_state(stat: &Stat) -> SchedulerState {
    match stat.state {
        'S' => SchedulerState::Sleeping,
        'T' | 't' => SchedulerState::Stopped,
        'Z' | 'X' => SchedulerState::Zombie,
        _ => SchedulerState::Running,
    }
}

/// Whether all of a process's threads sleep.
pub fn is_asleep(process: &TableEntry) -> bool {
    let state = |thread| Stat::from_file(format!("/proc/{}/task/{thread}/stat", process.pid));
    process.threads <= MAX_THREADS
        && threads(process)
            .all(|thread| state(thread).is_ok_and(|stat| run_state(&stat) == SchedulerState::Sleeping))
}

pub fn pids() -> impl Iterator<Item = u32> {
    numeric_entries("/proc")
}

pub fn children(parent: &TableEntry) -> Vec<u32> {
    static KERNEL_LISTS_CHILDREN: LazyLock<bool> =
        LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    if !*KERNEL_LISTS_CHILDREN {
        return pids().filter(|pid| entry(*pid).is_some_and(|entry| entry.parent == parent.pid)).collect();
    }
    let of_thread = |thread| {
        let list = read_short(&format!("/proc/{}/task/{thread}/children", parent.pid)).unwrap_or_default();
        list.split_whitespace().filter_map(|pid| pid.parse().ok()).collect::<Vec<u32>>()
    };
    threads(parent).take(MAX_THREADS).flat_map(of_thread).collect()
}

pub(super) fn threads(process: &TableEntry) -> Box<dyn Iterator<Item = u32>> {
    match process.threads {
        1 => Box::new(std::iter::once(process.pid)),
        _ => Box::new(numeric_entries(&format!("/proc/{}/task", process.pid))),
    }
}

/// The arguments of a process, each ended by NUL.
pub fn arguments(pid: u32) -> Vec<u8> {
    fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default()
}

/// The variables of a process, each ended by NUL.
pub fn environment(pid: u32) -> Vec<u8> {
    fs::read(format!("/proc/{pid}/environ")).unwrap_or_default()
}

/// Reading a link in `/proc` never touches the file system that it points into.
pub fn cwd(pid: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

pub fn executable(pid: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/exe")).ok()
}

/// The file that a process has as its standard input.
pub fn standard_input(pid: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/fd/0")).ok()
}

/// Whether the process has a pipe, named or not, or a socket open.
pub fn has_pipe_or_socket(pid: u32) -> bool {
    numeric_entries(&format!("/proc/{pid}/fd")).take(MAX_DESCRIPTORS).any(|descriptor| {
        // The flag keeps the question from going to a file server, which may hang.
        let file =
            statx(CWD, format!("/proc/{pid}/fd/{descriptor}"), AtFlags::STATX_DONT_SYNC, StatxFlags::TYPE);
        let kind = file.map(|file| FileType::from_raw_mode(file.stx_mode.into()));
        matches!(kind, Ok(FileType::Fifo | FileType::Socket))
    })
}

/// The start time that a process would get now, and the last pid that was given out.
pub fn present() -> (u64, i32) {
    let load = read_short("/proc/loadavg").unwrap_or_default();
    let last_pid = load.split_whitespace().last().and_then(|pid| pid.parse().ok()).unwrap_or_default();
    let uptime = Duration::try_from(clock_gettime(ClockId::Boottime)).unwrap_or_default();
    (uptime.as_millis() as u64 * clock_ticks_per_second() / 1000, last_pid)
}

/// Reads a file in `/proc`. `fs::read_to_string` would first ask for its size, which `/proc` does not know.
pub(super) fn read_short(path: &str) -> Option<String> {
    std::io::read_to_string(std::io::Read::take(fs::File::open(path).ok()?, u64::MAX)).ok()
}

/// The entries of a `/proc` directory that are numbers: processes, threads or descriptors.
pub(super) fn numeric_entries(directory: &str) -> impl Iterator<Item = u32> + use<> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}
