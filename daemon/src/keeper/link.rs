//! The daemon's side of the keeper. It knows all that the keeper holds, so it can replace one that dies.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::home::Home;
use rustix::io::Errno;
use rustix::process::{Pid, WaitOptions};
use tokio::io::Interest;
use tokio::sync::{Notify, oneshot};

use super::protocol::{
    ChildState, DAEMON_BINARY, Entry, Exec, Exit, Incoming, KeeperOrder, Outgoing, REPORTS_SIGNALS, Report,
    SIGNALLED,
};
use crate::clock::Monotonic;
use crate::sys::{KEEPER, ProcessId};

type Descriptors = Vec<Rc<OwnedFd>>;

/// What a new daemon finds with the keeper.
pub struct Handover {
    pub held: HashMap<String, HeldEntry>,
    /// How the daemon before it ended, if it crashed.
    pub crash: Option<String>,
}

pub struct HeldEntry {
    pub note: Vec<u8>,
    pub descriptors: Descriptors,
    pub program: Option<Child>,
}

/// A running program whose exit can be awaited.
pub struct Child {
    pub process: ProcessId,
    report: oneshot::Receiver<Exit>,
}

impl Child {
    /// Waits for the exit. The status is `None` if the keeper that started the program has died.
    pub async fn exit(self) -> Option<Exit> {
        let exit = self.report.await.ok();
        if exit.is_none() {
            self.process.ended().await;
        }
        exit
    }
}

struct TrackedEntry {
    entry: Entry,
    descriptors: Descriptors,
    spawned: Option<oneshot::Sender<io::Result<Child>>>,
    exited: Option<oneshot::Sender<Exit>>,
}

impl TrackedEntry {
    fn new(entry: Entry, descriptors: Descriptors) -> Self {
        Self { entry, descriptors, spawned: None, exited: None }
    }

    fn expect_exit(&mut self) -> Option<Child> {
        let (process, state) = self.entry.process?;
        let (exited, report) = oneshot::channel();
        match state {
            ChildState::Child => self.exited = Some(exited),
            ChildState::Exited(exit) => drop(exited.send(exit)),
            ChildState::Orphan => {}
        }
        Some(Child { process, report })
    }
}

pub struct KeeperLink {
    home: Home,
    control: RefCell<Rc<OwnedFd>>,
    pid: Cell<u32>,
    entries: RefCell<HashMap<String, TrackedEntry>>,
    /// Orders that the socket had no room for: at most a few for each live session.
    unsent: RefCell<VecDeque<Outgoing<Rc<OwnedFd>>>>,
    has_unsent: Notify,
    /// Notified when the keeper was asked to end everything.
    pub terminated: Notify,
    /// Notified when SIGTERM has ended a background keeper.
    pub signalled: Notify,
    /// When that happened, while it may be part of a shutdown.
    pub signalled_at: Cell<Option<Monotonic>>,
    /// Whether the present keeper says so when SIGTERM ends it.
    reports_signals: Cell<bool>,
}

impl KeeperLink {
    /// Takes over what the keeper holds, and goes on listening to it in a task.
    pub fn take_over(home: Home, control: UnixStream) -> io::Result<(Rc<Self>, Handover)> {
        let (mut incoming, mut entries, mut held) = (Incoming::default(), HashMap::new(), HashMap::new());
        let (pid, crash) = loop {
            match incoming.take() {
                Some((Report::Held(entry), descriptors)) => {
                    let descriptors: Descriptors = descriptors.into_iter().map(Rc::new).collect();
                    let (key, note) = (entry.key.clone(), entry.note.clone());
                    let mut one = TrackedEntry::new(entry, descriptors.clone());
                    held.insert(key.clone(), HeldEntry { note, descriptors, program: one.expect_exit() });
                    entries.insert(key, one);
                }
                Some((Report::Handed { keeper, crash }, _)) => break (keeper, crash),
                Some(_) => {}
                None => incoming.fill(&control)?,
            }
        };
        control.set_nonblocking(true)?;
        let link = Rc::new(Self {
            home,
            control: RefCell::new(Rc::new(control.into())),
            pid: Cell::new(pid),
            reports_signals: Cell::new(entries.remove(REPORTS_SIGNALS).is_some()),
            entries: RefCell::new(entries),
            unsent: RefCell::default(),
            has_unsent: Notify::new(),
            terminated: Notify::new(),
            signalled: Notify::new(),
            signalled_at: Cell::new(None),
        });
        if let Some(Ok(binary)) = crate::sys::running_binary().map(std::fs::File::open) {
            link.hold(DAEMON_BINARY, Vec::new(), vec![Rc::new(binary.into())]);
        }
        link.write_pid_file();
        crate::task::spawn(link.clone().serve(incoming));
        Ok((link, Handover { held, crash }))
    }

    pub fn pid(&self) -> u32 {
        self.pid.get()
    }

    fn write_pid_file(&self) {
        let pids = format!("{} {}\n", std::process::id(), self.pid());
        // Without the file, a client only cannot say why it gets no answer.
        let _ = crate::store::private::write(&self.home.pid_file(), pids.as_bytes());
    }

    /// Says so if the keeper is stopped, as by SIGSTOP.
    pub fn stopped_note(&self) -> Option<String> {
        let pid = ProcessId::find(self.pid()).filter(|keeper| keeper.is_stopped())?.pid;
        Some(format!(
            "the keeper is stopped, so no program can start or be seen to end: `kill -CONT {pid}` continues it"
        ))
    }

    fn note_signalled(&self) {
        self.signalled_at.set(Some(Monotonic::now()));
        self.signalled.notify_one();
    }

    /// How many running programs have lost the keeper that started them.
    pub fn orphans(&self) -> usize {
        let is_orphan = |one: &&TrackedEntry| matches!(one.entry.process, Some((_, ChildState::Orphan)));
        self.entries.borrow().values().filter(is_orphan).count()
    }

    pub fn hold(&self, key: &str, note: Vec<u8>, descriptors: Descriptors) {
        let entry = Entry { key: key.into(), note, process: None };
        self.order(&KeeperOrder::Hold(entry.clone()), descriptors.clone());
        self.entries.borrow_mut().insert(key.into(), TrackedEntry::new(entry, descriptors));
    }

    /// Closes a program's descriptors, and still expects its exit.
    pub fn close(&self, key: &str) {
        if let Some(one) = self.entries.borrow_mut().get_mut(key) {
            one.descriptors.clear();
            self.order(&KeeperOrder::Close(key.into()), Vec::new());
        }
    }

    pub fn release(&self, key: &str) {
        if self.entries.borrow_mut().remove(key).is_some() {
            self.order(&KeeperOrder::Release(key.into()), Vec::new());
        }
    }

    /// Starts a program on `streams`, and has `descriptors` held for as long as it is not released.
    pub async fn spawn(
        &self,
        key: &str,
        note: Vec<u8>,
        exec: Exec,
        streams: [Rc<OwnedFd>; 3],
        descriptors: Descriptors,
    ) -> io::Result<Child> {
        let entry = Entry { key: key.into(), note, process: None };
        let (spawned, outcome) = oneshot::channel();
        let message =
            Outgoing::new(&KeeperOrder::Spawn(entry.clone(), exec), [&streams[..], &descriptors].concat())?;
        self.entries.borrow_mut().insert(
            key.into(),
            TrackedEntry { spawned: Some(spawned), ..TrackedEntry::new(entry, descriptors) },
        );
        self.send(message);
        outcome.await.unwrap_or_else(|_| Err(io::Error::other("the keeper died meanwhile")))
    }

    /// Says whether the keeper should start another daemon, after everything else that is unsent.
    ///
    /// It blocks, so that no task runs between this order and the daemon's exit.
    pub fn part(&self, restart: bool) {
        self.order(if restart { &KeeperOrder::Restart } else { &KeeperOrder::Stop }, Vec::new());
        let control = self.control.borrow().clone();
        let mut discarded = Incoming::default();
        for _ in 0..5000 {
            if !self.flush().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock) {
                return;
            }
            // The keeper may itself be blocked on a report, which it repeats to the next daemon.
            let _ = discarded.fill(&control);
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn order(&self, order: &KeeperOrder, descriptors: Descriptors) {
        match Outgoing::new(order, descriptors) {
            Ok(message) => self.send(message),
            Err(error) => tracing::warn!("cannot address the keeper: {error}"),
        }
    }

    fn send(&self, message: Outgoing<Rc<OwnedFd>>) {
        self.unsent.borrow_mut().push_back(message);
        if self.flush().is_err() {
            self.has_unsent.notify_one();
        }
    }

    fn flush(&self) -> io::Result<()> {
        let mut unsent = self.unsent.borrow_mut();
        while let Some(message) = unsent.front_mut() {
            message.send(&**self.control.borrow())?;
            unsent.pop_front();
        }
        Ok(())
    }

    async fn serve(self: Rc<Self>, mut incoming: Incoming) {
        loop {
            let Err(error) = self.exchange(&mut incoming).await;
            tracing::warn!("the keeper is gone ({error}): the exit status of its programs will be unknown");
            // An old keeper cannot say what ended it, and a shutdown is the likeliest cause.
            if !self.reports_signals.replace(true) {
                self.note_signalled();
            }
            incoming = Incoming::default();
            let mut pause = Duration::from_millis(10);
            while let Err(error) = self.replace_keeper() {
                tracing::warn!("cannot start a keeper: {error}");
                tokio::time::sleep(pause).await;
                pause = (pause * 2).min(Duration::from_secs(10));
            }
            tokio::time::sleep(pause).await;
        }
    }

    async fn exchange(&self, incoming: &mut Incoming) -> io::Result<std::convert::Infallible> {
        let control = crate::readiness::watch(self.control.borrow().clone(), Interest::READABLE)?;
        let mut is_blocked = false;
        loop {
            while let Some((report, _)) = incoming.take() {
                self.handle_report(report);
            }
            tokio::select! {
                read = control.async_io(Interest::READABLE, |control| incoming.fill(control)) => read?,
                () = self.has_unsent.notified() => {}
                // A full socket is rare, and the kernel's cap on descriptors in flight has no event
                // to wait for.
                () = tokio::time::sleep(Duration::from_millis(1)), if is_blocked => {}
            }
            is_blocked = self.flush().is_err();
        }
    }

    fn handle_report(&self, report: Report) {
        let mut entries = self.entries.borrow_mut();
        match report {
            Report::Spawned(key, outcome) => {
                let Some(one) = entries.get_mut(&key) else { return };
                one.entry.process = outcome.ok().map(|process| (process, ChildState::Child));
                let errno = Errno::from_raw_os_error(outcome.err().unwrap_or(1));
                if let Some(spawned) = one.spawned.take() {
                    let _ = spawned.send(one.expect_exit().ok_or_else(|| errno.into()));
                }
            }
            Report::Exited(key, exit) => {
                let Some(one) = entries.get_mut(&key) else { return };
                one.entry.process = one.entry.process.map(|(process, _)| (process, ChildState::Exited(exit)));
                if let Some(exited) = one.exited.take() {
                    let _ = exited.send(exit);
                }
            }
            Report::Terminate => self.terminated.notify_one(),
            Report::Held(entry) if entry.key == SIGNALLED => self.note_signalled(),
            Report::Held(_) | Report::Handed { .. } => {}
        }
    }

    fn replace_keeper(&self) -> io::Result<()> {
        self.unsent.borrow_mut().clear();
        self.entries.borrow_mut().retain(|_, one| {
            if let Some((_, state @ ChildState::Child)) = &mut one.entry.process {
                *state = ChildState::Orphan;
            }
            one.exited = None;
            one.spawned.is_none()
        });
        // A keeper that this daemon started is its child.
        if let Some(pid) = Pid::from_raw(self.pid.replace(0) as i32) {
            let _ = rustix::process::waitpid(Some(pid), WaitOptions::empty());
        }
        let (pid, control) = super::spawn_role(KEEPER, &self.home, |_| {})?;
        control.set_nonblocking(true)?;
        self.pid.set(pid);
        self.write_pid_file();
        self.control.replace(Rc::new(control.into()));
        for one in self.entries.borrow().values() {
            self.order(&KeeperOrder::Hold(one.entry.clone()), one.descriptors.clone());
        }
        Ok(())
    }
}
