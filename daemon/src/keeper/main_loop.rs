//! The keeper's loop: it obeys the daemon's orders and signals, and keeps a daemon running.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use nix::sys::signal::SigSet;
use pterm_proto::compact::Sort;
use pterm_proto::home::Home;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Resource, Rlimit, WaitOptions};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;

use super::backoff::Backoff;
use super::binary::spawn_daemon;
use super::programs::HeldEntries;
use super::protocol::{
    DAEMON_BINARY, Entry, Incoming, KeeperOrder, Outgoing, REPORTS_SIGNALS, Report, SIGNALLED,
};
use super::stops;
use crate::{socket, sys};

type Signals = SignalDelivery<UnixStream, SignalOnly>;

/// What SIGTERM and SIGINT mean to a keeper.
#[derive(Clone, Copy, PartialEq)]
pub enum KeeperMode {
    /// The keeper ends. The daemon starts another, unless it gets a signal too.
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
    mode: KeeperMode,
    held: HeldEntries,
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
    sys::adopt_orphans();
    let (read, write) = UnixStream::pair()?;
    // With a handler for SIGXFSZ, a limit on file size fails a write and does not end the process.
    let mut signals =
        Signals::with_pipe(read, write, SignalOnly, [SIGCHLD, SIGHUP, SIGINT, SIGTERM, SIGXFSZ])?;
    SigSet::empty().thread_set_mask()?;

    let daemon = DaemonSlot::up(control, None);
    let mut keeper = Keeper {
        home,
        mode,
        held: HeldEntries::default(),
        daemon,
        daemon_status: None,
        backoff: Backoff::new(),
        is_terminating: false,
    };
    while !matches!(keeper.daemon, DaemonSlot::Stopped) {
        keeper.poll_once(&mut signals)?;
    }
    keeper.held = HeldEntries::default();
    keeper.reap();
    Ok(())
}

impl Keeper {
    fn poll_once(&mut self, signals: &mut Signals) -> io::Result<()> {
        let (control, timeout) = match &self.daemon {
            DaemonSlot::Up { control, .. } => (Some(control.as_fd()), None),
            DaemonSlot::Due(at) => {
                (None, Timespec::try_from(at.saturating_duration_since(Instant::now())).ok())
            }
            DaemonSlot::Stopped => return Ok(()),
        };
        let execs = self.held.pending().map(|(_, pipe)| pipe);
        let sources = execs.chain(control).chain([signals.get_read().as_fd()]);
        let mut sources: Vec<_> =
            sources.map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN)).collect();
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut sources, timeout.as_ref()))?;
        let mut is_ready = sources.iter().map(|source| !source.revents().is_empty());
        let execs = self.held.pending().zip(&mut is_ready).filter(|(_, is_ready)| *is_ready);
        let finished: Vec<String> = execs.map(|((key, _), _)| key.clone()).collect();
        let has_orders = control.is_some() && is_ready.next() == Some(true);

        for key in finished {
            self.held.finish_spawn(&key).inspect(|report| self.report(report, &[]));
        }
        // Exits are reported before SIGTERM ends the keeper, and a SIGHUP that came with that reloads nothing.
        let mut signals: Vec<i32> = signals.pending().collect();
        signals.order_by_key(|signal| (*signal != SIGCHLD, *signal == SIGHUP));
        signals.into_iter().for_each(|signal| self.handle_signal(signal));
        match self.daemon {
            DaemonSlot::Up { .. } if has_orders => self.take_orders(),
            DaemonSlot::Due(at) if at <= Instant::now() => self.start_daemon(),
            _ => {}
        }
        Ok(())
    }

    fn handle_signal(&mut self, signal: i32) {
        match (signal, &self.daemon) {
            (SIGCHLD, _) => self.reap(),
            (SIGHUP, DaemonSlot::Up { pid: Some(pid), .. })
                if self.daemon_status.is_none() && !self.is_terminating =>
            {
                let _ = rustix::process::kill_process(*pid, rustix::process::Signal::TERM);
            }
            (SIGTERM | SIGINT, _) if self.mode == KeeperMode::Background => {
                self.report(&Report::Held(Entry::named(SIGNALLED)), &[]);
                self.daemon = DaemonSlot::Stopped;
            }
            (SIGTERM | SIGINT, DaemonSlot::Up { pid: Some(_), .. }) => {
                self.is_terminating = true;
                self.report(&Report::Terminate, &[])
            }
            // The daemon that is about to start ends the programs properly.
            (SIGTERM | SIGINT, DaemonSlot::Due(at)) if *at <= Instant::now() => self.is_terminating = true,
            (SIGTERM | SIGINT, _) => self.daemon = DaemonSlot::Stopped,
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
                KeeperOrder::Hold(entry) => self.held.hold(entry, descriptors),
                KeeperOrder::Spawn(entry, exec) => {
                    self.held.spawn(entry, exec, descriptors).inspect(|report| self.report(report, &[]));
                }
                KeeperOrder::Close(key) => self.held.close(&key),
                KeeperOrder::Release(key) => self.held.release(&key),
                KeeperOrder::Restart => *intent = ExitIntent::Restart,
                KeeperOrder::Stop => *intent = ExitIntent::Stop,
            }
        }
    }

    fn reap(&mut self) {
        while let Ok(Some((pid, status))) = rustix::process::wait(WaitOptions::NOHANG | WaitOptions::UNTRACED)
        {
            let is_program = self.held.key_of(pid).is_some();
            match status.stopping_signal() {
                Some(signal) if is_program => stops::continue_stopped(&self.home, pid, signal),
                None if is_program => _ = stops::take_marker(&self.home, pid.as_raw_pid() as u32),
                _ => {}
            }
            if status.stopped() {
                continue;
            }
            if matches!(self.daemon, DaemonSlot::Up { pid: Some(daemon), .. } if daemon == pid) {
                self.daemon_status = Some(ExitStatus::from_raw(status.as_raw()));
            }
            self.held.exited(pid, status.as_raw()).iter().for_each(|report| self.report(report, &[]));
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
        self.held.forget_pending();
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
            socket::refuse_clients(&self.home, self.held.first_descriptor(socket::KEY), description);
        }
        DaemonSlot::Due(Instant::now() + pause)
    }

    fn start_daemon(&mut self) {
        let mut crash = self.backoff.starting();
        self.daemon = match spawn_daemon(&self.home, self.held.first_descriptor(DAEMON_BINARY)) {
            Ok((pid, control, problem)) => {
                let problem = problem.map(|problem| format!("{problem}, so the one before it serves"));
                problem.iter().for_each(|problem| tracing::warn!("{problem}"));
                crash =
                    crash.into_iter().chain(problem).reduce(|crash, problem| format!("{crash}; {problem}"));
                DaemonSlot::up(control, Pid::from_raw(pid as i32))
            }
            Err(error) => self.after_crash(Err(error.to_string())),
        };
        for (entry, descriptors) in self.held.all() {
            self.report(&Report::Held(entry.clone()), descriptors);
        }
        self.report(&Report::Held(Entry::named(REPORTS_SIGNALS)), &[]);
        self.report(&Report::Handed { keeper: std::process::id(), crash }, &[]);
        if self.is_terminating {
            self.report(&Report::Terminate, &[]);
        }
    }
}
