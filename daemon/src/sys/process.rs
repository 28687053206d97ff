//! One process, identified by its pid and start time.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use pterm_proto::compact;
use serde::{Deserialize, Serialize};
use tokio::net::unix::pipe::Receiver;

use super::table;

/// The kernel cuts a process's name to this many bytes.
const MAX_NAME: usize = 15;

/// Only so many of a process's descriptors are looked at.
pub(super) const MAX_DESCRIPTORS: usize = 1024;

/// How often to look for a process's end where the kernel sends no event for it.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A process. Its start time tells it from a later one with the same pid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProcessId {
    pub pid: u32,
    /// In the process table's own unit.
    pub started: u64,
}

/// A row of the process table.
#[derive(Clone, Debug)]
pub(super) struct TableEntry {
    pub pid: u32,
    pub parent: u32,
    pub group: u32,
    /// The device number of its controlling terminal, or 0.
    pub terminal: u64,
    /// The group that is in the foreground of that terminal.
    pub terminal_group: u32,
    /// The state of its first thread.
    pub state: SchedulerState,
    pub threads: usize,
    pub started: u64,
    pub name: String,
    /// Its own CPU time and that of the children that it has waited for.
    pub cpu_ms: u64,
    pub memory_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SchedulerState {
    /// On a CPU, ready for one, or waiting for the disk.
    Running,
    Sleeping,
    Stopped,
    Zombie,
}

impl TableEntry {
    /// A process whose first thread has left shows as a zombie while the others work on.
    pub fn is_live(&self) -> bool {
        self.state != SchedulerState::Zombie || self.threads > 1
    }
}

impl ProcessId {
    /// The process that has this pid now, even a zombie.
    pub fn find(pid: u32) -> Option<Self> {
        table::entry(pid).as_ref().map(Self::from)
    }

    pub fn is_alive(self) -> bool {
        self.entry().is_some_and(|entry| entry.is_live())
    }

    /// Whether a signal or a debugger has stopped it.
    pub fn is_stopped(self) -> bool {
        self.entry().is_some_and(|entry| entry.state == SchedulerState::Stopped)
    }

    /// Returns once it has ended. It need not be a child.
    pub async fn ended(self) {
        // Opened before the check, so that the pid cannot have been reused.
        // It is never read: a pipe is just the type by which tokio watches one without `unsafe`.
        let watch = super::exit_watch(self.pid).and_then(|end| Receiver::from_owned_fd_unchecked(end).ok());
        if let Some(watch) = watch
            && (!self.is_alive() || watch.readable().await.is_ok())
        {
            return;
        }
        let mut pause = Duration::from_millis(1);
        while self.is_alive() {
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(POLL_INTERVAL);
        }
    }

    /// The name by which a person would know the program.
    pub fn name(self) -> Option<String> {
        let name = self.entry()?.name;
        let file_name = |path: &str| path.rsplit('/').next().map(str::to_owned);
        let better = match name.as_str() {
            // Debian's alternatives, and the name that Node gives its first thread.
            "pager" | "editor" | "MainThread" => {
                table::executable(self.pid).and_then(|exe| Some(exe.file_stem()?.to_string_lossy().into()))
            }
            cut if cut.len() == MAX_NAME => {
                self.arguments().iter().filter_map(|word| file_name(word)).find(|word| word.starts_with(cut))
            }
            _ => None,
        };
        Some(better.unwrap_or(name))
    }

    pub fn cwd(self) -> Option<PathBuf> {
        table::cwd(self.pid).filter(|_| self.entry().is_some())
    }

    /// The environment that it started with.
    pub fn environment(self) -> BTreeMap<String, String> {
        let pair = |entry: &String| entry.split_once('=').map(|(name, value)| (name.into(), value.into()));
        compact::collect(self.strings(table::environment(self.pid)).iter().filter_map(pair))
    }

    /// Its pid, then those of its ancestors.
    pub fn lineage(self) -> Vec<u32> {
        let mut pids = Vec::new();
        let mut next = self.entry();
        while let Some(process) = next.filter(|process| !pids.contains(&process.pid)) {
            pids.push(process.pid);
            next = table::entry(process.parent);
        }
        pids
    }

    /// Its program and arguments.
    pub fn arguments(self) -> Vec<String> {
        self.strings(table::arguments(self.pid))
    }

    pub fn signal(self, signal: Signal) -> io::Result<()> {
        self.entry().ok_or(nix::Error::ESRCH)?;
        Ok(kill(Pid::from_raw(self.pid.cast_signed()), signal)?)
    }

    pub(super) fn entry(self) -> Option<TableEntry> {
        table::entry(self.pid).filter(|entry| entry.started == self.started)
    }

    /// Splits NUL-ended strings that were just read from this pid, if that still is this process.
    fn strings(self, bytes: Vec<u8>) -> Vec<String> {
        if bytes.is_empty() || self.entry().is_none() {
            return Vec::new();
        }
        let bytes = bytes.strip_suffix(b"\0").unwrap_or(&bytes);
        bytes.split(|byte| *byte == 0).map(|text| String::from_utf8_lossy(text).into_owned()).collect()
    }
}

impl From<&TableEntry> for ProcessId {
    fn from(entry: &TableEntry) -> Self {
        Self { pid: entry.pid, started: entry.started }
    }
}
