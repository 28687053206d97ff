//! The keeper: parent of every program and of the daemon, and holder of a copy of each descriptor.
//!
//! It parses no output and serves no client, so little can crash it. When the daemon ends without
//! saying stop, it starts the installed binary and hands everything back.

mod backoff;
#[cfg(test)]
mod golden;
mod link;
mod protocol;
mod spawn;

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use backoff::Backoff;
pub use link::{Exiting, Held, Link};
use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use protocol::{Entry, Fate, Inbox, Order, Parcel, Report};
pub use protocol::{Exec, Exit};
use pterm_proto::home::Home;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::process::{Pid, Resource, Rlimit, WaitOptions};
pub use spawn::{installed_binary, own_process};

use crate::socket;
use crate::sys::{Process, child};

/// The hidden commands that run the two background processes.
pub const KEEPER: &str = "__keeper";
pub const DAEMON: &str = "__daemon";

/// The variable through which they pass on the path of the installed binary.
const BINARY: &str = "PTERM_INSTALLED_BINARY";

/// Asks the keeper at the other end of `control` to hold `descriptors`.
pub fn entrust(control: &UnixStream, key: &str, descriptors: Vec<OwnedFd>) -> io::Result<()> {
    Parcel::new(&Order::Hold(Entry { key: key.into(), ..Entry::default() }), descriptors)?.send(control)
}

/// What SIGTERM and SIGINT mean to a keeper.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// It dies alone, and the daemon starts another.
    Background,
    /// It stands for the whole service, and ends everything.
    Foreground,
}

enum Daemon {
    Up { control: UnixStream, inbox: Inbox, pid: Option<Pid>, parting: Parting },
    Due(Instant),
    Stopped,
}

/// What the other end has said of its exit.
#[derive(Clone, Copy)]
enum Parting {
    Unannounced,
    Restart,
    Stop,
}

struct Keeper {
    home: Home,
    held: BTreeMap<String, (Entry, Vec<OwnedFd>)>,
    daemon: Daemon,
    /// How the last daemon ended, where that was seen before its socket closed.
    daemon_status: Option<ExitStatus>,
    backoff: Backoff,
    /// It was asked to end everything.
    /// A daemon that is about to restart does not hear of that, so the next must.
    is_terminating: bool,
}

/// Takes orders on `control`, from the launcher or a daemon, and from then on keeps a daemon running.
pub fn run(home: Home, control: UnixStream, place: Place) -> io::Result<()> {
    // Whoever started the first client has no say in how much the daemon may do.
    for resource in
        [Resource::Nofile, Resource::Nproc, Resource::Cpu, Resource::Fsize, Resource::As, Resource::Data]
    {
        let maximum = rustix::process::getrlimit(resource).maximum;
        let _ = rustix::process::setrlimit(resource, Rlimit { current: maximum, maximum });
    }
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077));
    child::adopt_orphans()?;
    let mut watched = SigSet::from_iter([Signal::SIGCHLD, Signal::SIGHUP, Signal::SIGXFSZ]);
    if place == Place::Foreground {
        watched.extend([Signal::SIGTERM, Signal::SIGINT]);
    }
    watched.thread_block()?;
    let signals = SignalFd::with_flags(&watched, SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)?;

    let daemon = Daemon::Up { control, inbox: Inbox::default(), pid: None, parting: Parting::Unannounced };
    let mut keeper = Keeper {
        home,
        held: BTreeMap::new(),
        daemon,
        daemon_status: None,
        backoff: Backoff::new(),
        is_terminating: false,
    };
    while !matches!(keeper.daemon, Daemon::Stopped) {
        keeper.turn(&signals)?;
    }
    keeper.held.clear();
    keeper.reap();
    Ok(())
}

/// Tells a keeper that the launcher's hang-up is no crash.
pub fn finish_launch(control: UnixStream) -> io::Result<()> {
    Parcel::<OwnedFd>::new(&Order::Restart, Vec::new())?.send(control)
}

impl Keeper {
    fn turn(&mut self, signals: &SignalFd) -> io::Result<()> {
        let mut sources = vec![PollFd::new(signals, PollFlags::IN)];
        let mut timeout = None;
        match &self.daemon {
            Daemon::Up { control, .. } => sources.push(PollFd::new(control, PollFlags::IN)),
            Daemon::Due(at) => {
                timeout = Timespec::try_from(at.saturating_duration_since(Instant::now())).ok()
            }
            Daemon::Stopped => return Ok(()),
        }
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut sources, timeout.as_ref()))?;
        let [signalled, ordered] =
            [0, 1].map(|index| sources.get(index).is_some_and(|s| !s.revents().is_empty()));
        if signalled && let Some(signal) = signals.read_signal()? {
            self.obey_signal(Signal::try_from(signal.ssi_signo as i32)?);
        }
        match self.daemon {
            Daemon::Up { .. } if ordered => self.take_orders(),
            Daemon::Due(at) if at <= Instant::now() => self.start_daemon(),
            _ => {}
        }
        Ok(())
    }

    fn obey_signal(&mut self, signal: Signal) {
        match (signal, &self.daemon) {
            (Signal::SIGCHLD, _) => self.reap(),
            (Signal::SIGHUP, Daemon::Up { pid: Some(pid), .. }) if self.daemon_status.is_none() => {
                let _ = rustix::process::kill_process(*pid, rustix::process::Signal::TERM);
            }
            (Signal::SIGTERM | Signal::SIGINT, Daemon::Up { pid: Some(_), .. }) => {
                self.is_terminating = true;
                self.report(&Report::Terminate, &[])
            }
            // The daemon that is about to start ends the programs properly.
            (Signal::SIGTERM | Signal::SIGINT, Daemon::Due(at)) if *at <= Instant::now() => {
                self.is_terminating = true
            }
            (Signal::SIGTERM | Signal::SIGINT, _) => self.daemon = Daemon::Stopped,
            _ => {}
        }
    }

    fn take_orders(&mut self) {
        let Daemon::Up { control, inbox, .. } = &mut self.daemon else { return };
        if inbox.fill(control).is_err() {
            return self.lose_daemon();
        }
        while let Daemon::Up { inbox, parting, .. } = &mut self.daemon
            && let Some((order, descriptors)) = inbox.take()
        {
            match order {
                Order::Hold(entry) => drop(self.held.insert(entry.key.clone(), (entry, descriptors))),
                Order::Spawn(entry, exec) => self.spawn(entry, exec, descriptors),
                Order::Close(key) => self.held.get_mut(&key).into_iter().for_each(|(_, held)| held.clear()),
                Order::Release(key) => drop(self.held.remove(&key)),
                Order::Restart => *parting = Parting::Restart,
                Order::Stop => *parting = Parting::Stop,
            }
        }
    }

    fn spawn(&mut self, mut entry: Entry, exec: Exec, mut descriptors: Vec<OwnedFd>) {
        let kept = descriptors.split_off(descriptors.len().min(3));
        let spawned = match descriptors.try_into() {
            Ok(streams) if !kept.is_empty() => spawn::program(exec, streams),
            _ => Err(Errno::MFILE.into()),
        };
        let outcome = spawned
            .map(|pid| Process::find(pid).unwrap_or(Process { pid, started: 0 }))
            .map_err(|error| error.raw_os_error().unwrap_or(Errno::INVAL.raw_os_error()));
        self.report(&Report::Spawned(entry.key.clone(), outcome), &[]);
        if let Ok(process) = outcome {
            entry.process = Some((process, Fate::Child));
            self.held.insert(entry.key.clone(), (entry, kept));
        }
    }

    fn reap(&mut self) {
        while let Ok(Some((pid, status))) = rustix::process::wait(WaitOptions::NOHANG) {
            if matches!(self.daemon, Daemon::Up { pid: Some(daemon), .. } if daemon == pid) {
                self.daemon_status = Some(ExitStatus::from_raw(status.as_raw()));
            }
            let ended = self.held.values_mut().find_map(|(entry, _)| match &mut entry.process {
                Some((process, fate @ Fate::Child)) if process.pid as i32 == pid.as_raw_pid() => {
                    // A leader is reaped before the orphans that its exit hung up on, so they still count here.
                    let left_others = rustix::process::test_kill_process_group(pid) != Err(Errno::SRCH);
                    let exit = Exit { status: status.as_raw(), left_others };
                    *fate = Fate::Exited(exit);
                    Some(Report::Exited(entry.key.clone(), exit))
                }
                _ => None,
            });
            if let Some(report) = ended {
                self.report(&report, &[]);
            }
        }
    }

    /// A failure means that the daemon is gone, which the next read shows.
    fn report(&self, report: &Report, descriptors: &[OwnedFd]) {
        if let Daemon::Up { control, .. } = &self.daemon {
            let descriptors: Vec<BorrowedFd<'_>> = descriptors.iter().map(AsFd::as_fd).collect();
            let _ = Parcel::new(report, descriptors).and_then(|mut parcel| parcel.send(control));
        }
    }

    fn lose_daemon(&mut self) {
        let Daemon::Up { pid, parting, .. } = self.daemon else { return };
        let status = self.daemon_status.take().or_else(|| {
            let (_, status) = rustix::process::waitpid(Some(pid?), WaitOptions::empty()).ok()??;
            Some(ExitStatus::from_raw(status.as_raw()))
        });
        self.daemon = match parting {
            Parting::Stop => Daemon::Stopped,
            Parting::Restart => Daemon::Due(Instant::now()),
            Parting::Unannounced => self.after_crash(status.ok_or_else(|| "cause unknown".into())),
        };
    }

    fn after_crash(&mut self, cause: Result<ExitStatus, String>) -> Daemon {
        let (pause, story) = self.backoff.crashed(cause);
        tracing::warn!("{story}; it starts again in {pause:?}");
        if pause >= Duration::from_secs(1) {
            let listener = self.held.get(socket::KEY).and_then(|(_, descriptors)| descriptors.first());
            socket::turn_away(&self.home, listener, story);
        }
        Daemon::Due(Instant::now() + pause)
    }

    fn start_daemon(&mut self) {
        let crash = self.backoff.starting();
        self.daemon = match own_process(DAEMON, &self.home, |_| {}) {
            Ok((pid, control)) => {
                let pid = Pid::from_raw(pid as i32);
                Daemon::Up { control, inbox: Inbox::default(), pid, parting: Parting::Unannounced }
            }
            Err(error) => self.after_crash(Err(error.to_string())),
        };
        for (entry, descriptors) in self.held.values() {
            self.report(&Report::Held(entry.clone()), descriptors);
        }
        self.report(&Report::Handed { keeper: std::process::id(), crash }, &[]);
        if self.is_terminating {
            self.report(&Report::Terminate, &[]);
        }
    }
}
