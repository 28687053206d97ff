//! What the keeper holds: descriptors by key, and the programs that they belong to.

use std::collections::{BTreeMap, HashMap};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use nix::sys::signal::Signal;
use rustix::io::Errno;
use rustix::process::Pid;

use super::protocol::{ChildState, Entry, Exec, Exit, Report};
use super::spawn::{self, PendingExec, errno_of};
use crate::sys::ProcessId;

/// The methods that return reports return those that the daemon must get.
#[derive(Default)]
pub struct HeldEntries {
    held: BTreeMap<String, (Entry, Vec<OwnedFd>)>,
    /// The programs in `held` whose spawn is not answered yet.
    pending: HashMap<String, PendingExec>,
}

impl HeldEntries {
    pub fn all(&self) -> impl Iterator<Item = &(Entry, Vec<OwnedFd>)> {
        self.held.values()
    }

    pub fn first_descriptor(&self, key: &str) -> Option<&OwnedFd> {
        self.held.get(key)?.1.first()
    }

    pub fn hold(&mut self, entry: Entry, descriptors: Vec<OwnedFd>) {
        self.held.insert(entry.key.clone(), (entry, descriptors));
    }

    pub fn close(&mut self, key: &str) {
        self.held.get_mut(key).into_iter().for_each(|(_, descriptors)| descriptors.clear());
    }

    /// Forgets an entry. A program that still hangs before its exec is killed, since nobody wants it.
    pub fn release(&mut self, key: &str) {
        let process = self.held.remove(key).and_then(|(entry, _)| entry.process);
        if let (Some(_), Some((process, _))) = (self.pending.remove(key), process) {
            let _ = process.signal(Signal::SIGKILL);
        }
    }

    pub fn spawn(&mut self, mut entry: Entry, exec: Exec, mut descriptors: Vec<OwnedFd>) -> Option<Report> {
        let kept = descriptors.split_off(descriptors.len().min(3));
        let forked = match descriptors.try_into() {
            Ok(streams) if !kept.is_empty() => spawn::program(exec, streams),
            _ => Err(Errno::MFILE.into()),
        };
        let (pid, pending) = match forked {
            Ok(forked) => forked,
            Err(error) => return Some(Report::Spawned(entry.key, Err(errno_of(&error)))),
        };
        entry.process =
            Some((ProcessId::find(pid).unwrap_or(ProcessId { pid, started: 0 }), ChildState::Child));
        self.pending.insert(entry.key.clone(), pending);
        self.hold(entry, kept);
        None
    }

    /// The keys of the unanswered spawns, each with a descriptor that is readable once it can be answered.
    pub fn pending(&self) -> impl Iterator<Item = (&String, BorrowedFd<'_>)> {
        self.pending.iter().map(|(key, pending)| (key, pending.as_fd()))
    }

    /// Answers a spawn whose exec has worked or failed.
    pub fn finish_spawn(&mut self, key: &str) -> Option<Report> {
        let outcome = match self.pending.remove(key)?.error() {
            Some(errno) => self.held.remove(key).map(|_| Err(errno))?,
            None => Ok(self.held.get(key)?.0.process?.0),
        };
        Some(Report::Spawned(key.into(), outcome))
    }

    /// The next daemon expects no answers. It takes these programs over as running.
    pub fn forget_pending(&mut self) {
        self.pending.clear();
    }

    /// The key of the running program `pid`.
    pub fn key_of(&self, pid: Pid) -> Option<String> {
        let is_it = |entry: &&Entry| matches!(entry.process, Some((process, ChildState::Child)) if process.pid as i32 == pid.as_raw_pid());
        self.all().map(|(entry, _)| entry).find(is_it).map(|entry| entry.key.clone())
    }

    /// Notes that the child `pid` was reaped.
    pub fn exited(&mut self, pid: Pid, status: i32) -> Vec<Report> {
        let Some(key) = self.key_of(pid) else { return Vec::new() };
        let mut reports = Vec::from_iter(self.finish_spawn(&key));
        if let Some((Entry { process: Some((_, state)), .. }, _)) = self.held.get_mut(&key) {
            // A leader is reaped before the orphans that its exit hung up on, so they still count here.
            let left_others = rustix::process::test_kill_process_group(pid) != Err(Errno::SRCH);
            *state = ChildState::Exited(Exit { status, left_others });
            reports.push(Report::Exited(key, Exit { status, left_others }));
        }
        reports
    }
}
