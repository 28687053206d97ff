//! The daemon's side of the keeper. It knows all that the keeper holds, so it can replace one that dies.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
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

use super::protocol::{Entry, Exec, Exit, Fate, Inbox, Order, Parcel, Report};
use crate::sys::Process;

type Descriptors = Vec<Rc<OwnedFd>>;

/// What a new daemon finds with the keeper.
pub struct Handover {
    pub held: BTreeMap<String, Held>,
    /// How the daemon before it ended, if it crashed.
    pub crash: Option<String>,
}

pub struct Held {
    pub note: Vec<u8>,
    pub descriptors: Descriptors,
    pub program: Option<Exiting>,
}

/// A program's end, yet to come.
pub struct Exiting {
    pub process: Process,
    report: oneshot::Receiver<Exit>,
}

impl Exiting {
    /// How it ended, which is unknown where the keeper that started it has died.
    pub async fn exit(self) -> Option<Exit> {
        let exit = self.report.await.ok();
        if exit.is_none() {
            self.process.ended().await;
        }
        exit
    }
}

struct Kept {
    entry: Entry,
    descriptors: Descriptors,
    spawned: Option<oneshot::Sender<io::Result<Exiting>>>,
    exited: Option<oneshot::Sender<Exit>>,
}

impl Kept {
    fn new(entry: Entry, descriptors: Descriptors) -> Self {
        Self { entry, descriptors, spawned: None, exited: None }
    }

    fn expect_exit(&mut self) -> Option<Exiting> {
        let (process, fate) = self.entry.process?;
        let (exited, report) = oneshot::channel();
        match fate {
            Fate::Child => self.exited = Some(exited),
            Fate::Exited(exit) => drop(exited.send(exit)),
            Fate::Orphan => {}
        }
        Some(Exiting { process, report })
    }
}

pub struct Link {
    home: Home,
    control: RefCell<Rc<OwnedFd>>,
    pid: Cell<u32>,
    kept: RefCell<BTreeMap<String, Kept>>,
    /// At most a few orders for each live session.
    unsent: RefCell<VecDeque<Parcel<Rc<OwnedFd>>>>,
    backlog: Notify,
    /// The keeper was asked to end everything.
    pub terminated: Notify,
}

impl Link {
    /// Takes over what the keeper holds, and goes on listening to it in a task.
    pub fn take_over(home: Home, control: UnixStream) -> io::Result<(Rc<Self>, Handover)> {
        let (mut inbox, mut kept, mut held) = (Inbox::default(), BTreeMap::new(), BTreeMap::new());
        let (pid, crash) = loop {
            match inbox.take() {
                Some((Report::Held(entry), descriptors)) => {
                    let descriptors: Descriptors = descriptors.into_iter().map(Rc::new).collect();
                    let (key, note) = (entry.key.clone(), entry.note.clone());
                    let mut one = Kept::new(entry, descriptors.clone());
                    held.insert(key.clone(), Held { note, descriptors, program: one.expect_exit() });
                    kept.insert(key, one);
                }
                Some((Report::Handed { keeper, crash }, _)) => break (keeper, crash),
                Some(_) => {}
                None => inbox.fill(&control)?,
            }
        };
        control.set_nonblocking(true)?;
        let link = Rc::new(Self {
            home,
            control: RefCell::new(Rc::new(control.into())),
            pid: Cell::new(pid),
            kept: RefCell::new(kept),
            unsent: RefCell::default(),
            backlog: Notify::new(),
            terminated: Notify::new(),
        });
        crate::task::spawn(link.clone().serve(inbox));
        Ok((link, Handover { held, crash }))
    }

    pub fn pid(&self) -> u32 {
        self.pid.get()
    }

    /// How many running programs have lost the keeper that started them.
    pub fn orphans(&self) -> usize {
        self.kept.borrow().values().filter(|one| matches!(one.entry.process, Some((_, Fate::Orphan)))).count()
    }

    pub fn hold(&self, key: &str, note: Vec<u8>, descriptors: Descriptors) {
        let entry = Entry { key: key.into(), note, process: None };
        self.order(&Order::Hold(entry.clone()), descriptors.clone());
        self.kept.borrow_mut().insert(key.into(), Kept::new(entry, descriptors));
    }

    /// Closes a program's descriptors, and still expects its exit.
    pub fn close(&self, key: &str) {
        if let Some(one) = self.kept.borrow_mut().get_mut(key) {
            one.descriptors.clear();
            self.order(&Order::Close(key.into()), Vec::new());
        }
    }

    pub fn release(&self, key: &str) {
        if self.kept.borrow_mut().remove(key).is_some() {
            self.order(&Order::Release(key.into()), Vec::new());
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
    ) -> io::Result<Exiting> {
        let entry = Entry { key: key.into(), note, process: None };
        let (spawned, outcome) = oneshot::channel();
        let parcel = Parcel::new(&Order::Spawn(entry.clone(), exec), [&streams[..], &descriptors].concat())?;
        self.kept
            .borrow_mut()
            .insert(key.into(), Kept { spawned: Some(spawned), ..Kept::new(entry, descriptors) });
        self.send(parcel);
        outcome.await.unwrap_or_else(|_| Err(io::Error::other("the keeper died meanwhile")))
    }

    /// Says whether the keeper should start another daemon, after everything else that is unsent.
    ///
    /// It blocks, so that nothing happens between these words and the daemon's exit.
    pub fn part(&self, restart: bool) {
        self.order(if restart { &Order::Restart } else { &Order::Stop }, Vec::new());
        let control = self.control.borrow().clone();
        let mut unheard = Inbox::default();
        for _ in 0..5000 {
            if !self.flush().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock) {
                return;
            }
            // The keeper may itself be stuck on a report. The next daemon gets that anew.
            let _ = unheard.fill(&control);
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn order(&self, order: &Order, descriptors: Descriptors) {
        match Parcel::new(order, descriptors) {
            Ok(parcel) => self.send(parcel),
            Err(error) => tracing::warn!("cannot address the keeper: {error}"),
        }
    }

    fn send(&self, parcel: Parcel<Rc<OwnedFd>>) {
        self.unsent.borrow_mut().push_back(parcel);
        if self.flush().is_err() {
            self.backlog.notify_one();
        }
    }

    fn flush(&self) -> io::Result<()> {
        let mut unsent = self.unsent.borrow_mut();
        while let Some(parcel) = unsent.front_mut() {
            parcel.send(&**self.control.borrow())?;
            unsent.pop_front();
        }
        Ok(())
    }

    async fn serve(self: Rc<Self>, mut inbox: Inbox) {
        loop {
            let Err(error) = self.converse(&mut inbox).await;
            tracing::warn!("the keeper is gone ({error}): the exit status of its programs will be unknown");
            inbox = Inbox::default();
            let mut pause = Duration::from_millis(10);
            while let Err(error) = self.replace_keeper() {
                tracing::warn!("cannot start a keeper: {error}");
                tokio::time::sleep(pause).await;
                pause = (pause * 2).min(Duration::from_secs(10));
            }
            tokio::time::sleep(pause).await;
        }
    }

    async fn converse(&self, inbox: &mut Inbox) -> io::Result<std::convert::Infallible> {
        let control = crate::readiness::watch(self.control.borrow().clone(), Interest::READABLE)?;
        let mut stuck = false;
        loop {
            while let Some((report, _)) = inbox.take() {
                self.hear(report);
            }
            tokio::select! {
                read = control.async_io(Interest::READABLE, |control| inbox.fill(control)) => read?,
                () = self.backlog.notified() => {}
                // A full socket is rare, and the kernel's cap on descriptors in flight has no event
                // to wait for.
                () = tokio::time::sleep(Duration::from_millis(1)), if stuck => {}
            }
            stuck = self.flush().is_err();
        }
    }

    fn hear(&self, report: Report) {
        let mut kept = self.kept.borrow_mut();
        match report {
            Report::Spawned(key, outcome) => {
                let Some(one) = kept.get_mut(&key) else { return };
                one.entry.process = outcome.ok().map(|process| (process, Fate::Child));
                let errno = Errno::from_raw_os_error(outcome.err().unwrap_or(1));
                if let Some(spawned) = one.spawned.take() {
                    let _ = spawned.send(one.expect_exit().ok_or_else(|| errno.into()));
                }
            }
            Report::Exited(key, exit) => {
                let Some(one) = kept.get_mut(&key) else { return };
                one.entry.process = one.entry.process.map(|(process, _)| (process, Fate::Exited(exit)));
                if let Some(exited) = one.exited.take() {
                    let _ = exited.send(exit);
                }
            }
            Report::Terminate => self.terminated.notify_one(),
            Report::Held(_) | Report::Handed { .. } => {}
        }
    }

    fn replace_keeper(&self) -> io::Result<()> {
        self.unsent.borrow_mut().clear();
        self.kept.borrow_mut().retain(|_, one| {
            if let Some((_, fate @ Fate::Child)) = &mut one.entry.process {
                *fate = Fate::Orphan;
            }
            one.exited = None;
            one.spawned.is_none()
        });
        // A keeper that this daemon started is its child.
        if let Some(pid) = Pid::from_raw(self.pid.replace(0) as i32) {
            let _ = rustix::process::waitpid(Some(pid), WaitOptions::empty());
        }
        let (pid, control) = super::own_process(super::KEEPER, &self.home, |_| {})?;
        control.set_nonblocking(true)?;
        self.pid.set(pid);
        self.control.replace(Rc::new(control.into()));
        for one in self.kept.borrow().values() {
            self.order(&Order::Hold(one.entry.clone()), one.descriptors.clone());
        }
        Ok(())
    }
}
