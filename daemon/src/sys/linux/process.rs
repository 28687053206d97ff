//! One process, identified by its pid and start time.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use procfs::FromRead;
use procfs::process::Stat;
use rustix::process::{Pid, PidfdFlags, pidfd_open};
use serde::{Deserialize, Serialize};
use tokio::net::unix::pipe::Receiver;

/// The kernel cuts a process's name to this many bytes.
const MAX_NAME: usize = 15;

/// How often to look for a process's end where there are no pidfds (old kernels, sandboxes).
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A process. Its start time tells it from a later one with the same pid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// In clock ticks since boot.
    pub started: u64,
}

impl Process {
    /// The process that has this pid now, even a zombie.
    pub fn find(pid: u32) -> Option<Self> {
        stat(pid).as_ref().map(Self::from)
    }

    pub fn is_alive(self) -> bool {
        self.stat().is_some_and(|stat| is_live(&stat))
    }

    /// Returns once it has ended. It need not be a child.
    pub async fn ended(self) {
        // Opened before the check, so that the pid cannot have been reused.
        // It is never read: a pipe is just the type by which tokio watches one without `unsafe`.
        let watch = self.pidfd().and_then(|pidfd| Receiver::from_owned_fd_unchecked(pidfd).ok());
        if let Some(watch) = watch
            && (!self.is_alive() || watch.readable().await.is_ok())
        {
            return;
        }
        while self.is_alive() {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    /// The name by which a person would know the program.
    pub fn name(self) -> Option<String> {
        let name = self.stat()?.comm;
        let file_name = |path: &str| path.rsplit('/').next().map(str::to_owned);
        let better = match name.as_str() {
            // Debian's alternatives, and the name that Node gives its first thread.
            "pager" | "editor" | "MainThread" => fs::read_link(self.path("exe"))
                .ok()
                .and_then(|exe| Some(exe.file_stem()?.to_string_lossy().into_owned())),
            cut if cut.len() == MAX_NAME => {
                self.arguments().iter().filter_map(|word| file_name(word)).find(|word| word.starts_with(cut))
            }
            _ => None,
        };
        Some(better.unwrap_or(name))
    }

    pub fn cwd(self) -> Option<PathBuf> {
        let cwd = fs::read_link(self.path("cwd")).ok()?;
        self.stat().map(|_| cwd)
    }

    /// The environment that it started with.
    pub fn environment(self) -> BTreeMap<String, String> {
        let pair = |entry: &String| entry.split_once('=').map(|(name, value)| (name.into(), value.into()));
        self.strings("environ").iter().filter_map(pair).collect()
    }

    /// Its pid, then those of its ancestors.
    pub fn lineage(self) -> Vec<u32> {
        let mut pids = Vec::new();
        let mut next = self.stat();
        while let Some(process) = next.filter(|process| !pids.contains(&process.pid.cast_unsigned())) {
            pids.push(process.pid.cast_unsigned());
            next = stat(process.ppid.cast_unsigned());
        }
        pids
    }

    pub(super) fn arguments(self) -> Vec<String> {
        self.strings("cmdline")
    }

    pub(super) fn stat(self) -> Option<Stat> {
        stat(self.pid).filter(|stat| stat.starttime == self.started)
    }

    pub(super) fn signal(self, signal: Signal) -> io::Result<()> {
        let stat = self.stat().ok_or(nix::Error::ESRCH)?;
        Ok(kill(nix::unistd::Pid::from_raw(stat.pid), signal)?)
    }

    fn pidfd(self) -> Option<OwnedFd> {
        pidfd_open(Pid::from_raw(self.pid.try_into().ok()?)?, PidfdFlags::empty()).ok()
    }

    fn path(self, entry: &str) -> String {
        format!("/proc/{}/{entry}", self.pid)
    }

    fn strings(self, entry: &str) -> Vec<String> {
        let bytes = fs::read(self.path(entry)).unwrap_or_default();
        if bytes.is_empty() || self.stat().is_none() {
            return Vec::new();
        }
        let bytes = bytes.strip_suffix(b"\0").unwrap_or(&bytes);
        bytes.split(|byte| *byte == 0).map(|text| String::from_utf8_lossy(text).into_owned()).collect()
    }
}

impl From<&Stat> for Process {
    fn from(stat: &Stat) -> Self {
        Self { pid: stat.pid.cast_unsigned(), started: stat.starttime }
    }
}

pub(super) fn stat(pid: u32) -> Option<Stat> {
    Stat::from_file(format!("/proc/{pid}/stat")).ok()
}

/// A process whose first thread has left shows as a zombie while the others work on.
pub(super) fn is_live(stat: &Stat) -> bool {
    !matches!(stat.state, 'Z' | 'X') || stat.num_threads > 1
}

/// The entries of a `/proc` directory that are numbers: processes, threads or descriptors.
pub(super) fn numeric_entries(directory: &str) -> impl Iterator<Item = u32> + use<> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}
