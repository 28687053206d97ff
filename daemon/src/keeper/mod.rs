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
use protocol::{ChildState, Entry, Incoming, Order, Outgoing, Report};
pub use protocol::{Exec, Exit};
use pterm_proto::home::Home;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::process::{Pid, Resource, Rlimit, WaitOptions};
pub use spawn::{installed_binary, spawn_role};

use crate::socket;
use crate::sys::{DAEMON, Process, child};

/// The variable through which they pass on the path of the installed binary.
const BINARY_VAR: &str = "PTERM_INSTALLED_BINARY";

/// Asks the keeper at the other end of `control` to hold `descriptors`.
pub fn hold(control: &UnixStream, key: &str, descriptors: Vec<OwnedFd>) -> io::Result<()> {
    Outgoing::new(&Order::Hold(Entry { key: key.into(), ..Entry::default() }), descriptors)?.send(control)
}

/// What SIGTERM and SIGINT mean to a keeper.
#[derive(Clone, Copy, PartialEq)]
pub enum KeeperMode {
    /// The keeper dies alone, and the daemon starts another.
    Background,
    /// The keeper stands for the whole service, and ends everything.
    Foreground,
}

enum DaemonSlot {
    Up { control: UnixStream, incoming: Incoming, pid: Option<Pid>, intent: ExitIntent },
    Due(Instant),
    Stopped,
}

impl DaemonSlot {
    fn up(control: UnixStream, pid: Option<Pid>) -> Self {
        Self::Up { control, incoming: Incoming::default(), pid, intent: ExitIntent::Unannounced }
    }
}

/// What the daemon has said should follow its exit.
#[derive(Clone, Copy)]
enum ExitIntent {
    Unannounced,
    Restart,
    Stop,
}

struct Keeper {
    home: Home,
    held: BTreeMap<String, (Entry, Vec<OwnedFd>)>,
    daemon: DaemonSlot,
    /// How the last daemon ended, where that was seen before its socket closed.
    daemon_status: Option<ExitStatus>,
    backoff: Backoff,
    /// The keeper was asked to end everything. A restarting daemon misses that, so the next one is told too.
    is_terminating: bool,
}

/// Takes orders on `control`, from the launcher or a daemon, and from then on keeps a daemon running.
pub fn run(home: Home, control: UnixStream, mode: KeeperMode) -> io::Result<()> {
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
    if mode == KeeperMode::Foreground {
        watched.extend([Signal::SIGTERM, Signal::SIGINT]);
    }
    watched.thread_block()?;
    let signals = SignalFd::with_flags(&watched, SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)?;

    let daemon = DaemonSlot::up(control, None);
    let mut keeper = Keeper {
        home,
        held: BTreeMap::new(),
        daemon,
        daemon_status: None,
        backoff: Backoff::new(),
        is_terminating: false,
    };
    while !matches!(keeper.daemon, DaemonSlot::Stopped) {
        keeper.poll_once(&signals)?;
    }
    keeper.held.clear();
    keeper.reap();
    Ok(())
}

/// Tells a keeper that the launcher's hang-up is no crash.
pub fn finish_launch(control: UnixStream) -> io::Result<()> {
    Outgoing::<OwnedFd>::new(&Order::Restart, Vec::new())?.send(control)
}

impl Keeper {
    fn poll_once(&mut self, signals: &SignalFd) -> io::Result<()> {
        let mut sources = vec![PollFd::new(signals, PollFlags::IN)];
        let mut timeout = None;
        match &self.daemon {
            DaemonSlot::Up { control, .. } => sources.push(PollFd::new(control, PollFlags::IN)),
            DaemonSlot::Due(at) => {
                timeout = Timespec::try_from(at.saturating_duration_since(Instant::now())).ok()
            }
            DaemonSlot::Stopped => return Ok(()),
        }
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut sources, timeout.as_ref()))?;
        let [signalled, ordered] =
            [0, 1].map(|index| sources.get(index).is_some_and(|s| !s.revents().is_empty()));
        if signalled && let Some(signal) = signals.read_signal()? {
            self.handle_signal(Signal::try_from(signal.ssi_signo as i32)?);
        }
        match self.daemon {
            DaemonSlot::Up { .. } if ordered => self.take_orders(),
            DaemonSlot::Due(at) if at <= Instant::now() => self.start_daemon(),
            _ => {}
        }
        Ok(())
    }

    fn handle_signal(&mut self, signal: Signal) {
        match (signal, &self.daemon) {
            (Signal::SIGCHLD, _) => self.reap(),
            (Signal::SIGHUP, DaemonSlot::Up { pid: Some(pid), .. }) if self.daemon_status.is_none() => {
                let _ = rustix::process::kill_process(*pid, rustix::process::Signal::TERM);
            }
            (Signal::SIGTERM | Signal::SIGINT, DaemonSlot::Up { pid: Some(_), .. }) => {
                self.is_terminating = true;
                self.report(&Report::Terminate, &[])
            }
            // The daemon that is about to start ends the programs properly.
            (Signal::SIGTERM | Signal::SIGINT, DaemonSlot::Due(at)) if *at <= Instant::now() => {
                self.is_terminating = true
            }
            (Signal::SIGTERM | Signal::SIGINT, _) => self.daemon = DaemonSlot::Stopped,
            _ => {}
        }
    }

    fn take_orders(&mut self) {
        let DaemonSlot::Up { control, incoming, .. } = &mut self.daemon else { return };
        if incoming.fill(control).is_err() {
            return self.on_daemon_exit();
        }
        while let DaemonSlot::Up { incoming, intent, .. } = &mut self.daemon
            && let Some((order, descriptors)) = incoming.take()
        {
            match order {
                Order::Hold(entry) => drop(self.held.insert(entry.key.clone(), (entry, descriptors))),
                Order::Spawn(entry, exec) => self.spawn(entry, exec, descriptors),
                Order::Close(key) => self.held.get_mut(&key).into_iter().for_each(|(_, held)| held.clear()),
                Order::Release(key) => drop(self.held.remove(&key)),
                Order::Restart => *intent = ExitIntent::Restart,
                Order::Stop => *intent = ExitIntent::Stop,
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
            entry.process = Some((process, ChildState::Child));
            self.held.insert(entry.key.clone(), (entry, kept));
        }
    }

    fn reap(&mut self) {
        while let Ok(Some((pid, status))) = rustix::process::wait(WaitOptions::NOHANG) {
            if matches!(self.daemon, DaemonSlot::Up { pid: Some(daemon), .. } if daemon == pid) {
                self.daemon_status = Some(ExitStatus::from_raw(status.as_raw()));
            }
            let ended = self.held.values_mut().find_map(|(entry, _)| match &mut entry.process {
                Some((process, state @ ChildState::Child)) if process.pid as i32 == pid.as_raw_pid() => {
                    // A leader is reaped before the orphans that its exit hung up on, so they still count here.
                    let left_others = rustix::process::test_kill_process_group(pid) != Err(Errno::SRCH);
                    let exit = Exit { status: status.as_raw(), left_others };
                    *state = ChildState::Exited(exit);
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
        if let DaemonSlot::Up { control, .. } = &self.daemon {
            let descriptors: Vec<BorrowedFd<'_>> = descriptors.iter().map(AsFd::as_fd).collect();
            let _ = Outgoing::new(report, descriptors).and_then(|mut message| message.send(control));
        }
    }

    fn on_daemon_exit(&mut self) {
        let DaemonSlot::Up { pid, intent, .. } = self.daemon else { return };
        let status = self.daemon_status.take().or_else(|| {
            let (_, status) = rustix::process::waitpid(Some(pid?), WaitOptions::empty()).ok()??;
            Some(ExitStatus::from_raw(status.as_raw()))
        });
        self.daemon = match intent {
            ExitIntent::Stop => DaemonSlot::Stopped,
            ExitIntent::Restart => DaemonSlot::Due(Instant::now()),
            ExitIntent::Unannounced => self.after_crash(status.ok_or_else(|| "cause unknown".into())),
        };
    }

    fn after_crash(&mut self, cause: Result<ExitStatus, String>) -> DaemonSlot {
        let (pause, description) = self.backoff.crashed(cause);
        tracing::warn!("{description}; it starts again in {pause:?}");
        if pause >= Duration::from_secs(1) {
            let listener = self.held.get(socket::KEY).and_then(|(_, descriptors)| descriptors.first());
            socket::refuse_clients(&self.home, listener, description);
        }
        DaemonSlot::Due(Instant::now() + pause)
    }

    fn start_daemon(&mut self) {
        let crash = self.backoff.starting();
        self.daemon = match spawn_role(DAEMON, &self.home, |_| {}) {
            Ok((pid, control)) => DaemonSlot::up(control, Pid::from_raw(pid as i32)),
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
