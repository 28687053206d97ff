//! Input on its way to a program: a bounded queue in front of a terminal or a pipe.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::os::fd::OwnedFd;
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::{ErrorCode, Result};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};
use tokio::io::Interest;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use super::line::OpenLine;
use super::typewriter::Typewriter;
use crate::limits::PENDING_INPUT;

#[derive(Serialize, Deserialize)]
pub enum Stroke {
    Bytes(VecDeque<u8>),
    /// Let the program read all so far, and this long pass, so that what follows is a key press of its own.
    Gap(Duration),
    End,
}

pub enum Sink {
    Terminal(Rc<Typewriter>),
    /// `closed` lets go of the keeper's copy.
    Pipe {
        end: Rc<OwnedFd>,
        closed: Box<dyn Fn()>,
    },
}

/// Why the next stroke cannot be written now.
pub enum Obstacle {
    Full,
    /// It takes the end-of-file character, and nobody reads the terminal yet.
    NoReader,
    Gap(Duration),
    Closed,
}

/// What one daemon leaves for the next.
#[derive(Serialize, Deserialize)]
pub struct Unwritten {
    strokes: Vec<Stroke>,
    line: OpenLine,
}

pub struct Inlet {
    /// Nothing once it is closed.
    sink: RefCell<Option<Sink>>,
    queue: RefCell<VecDeque<Stroke>>,
    pending: Cell<usize>,
    progress_at: Cell<Instant>,
    progress: Notify,
}

impl Inlet {
    pub fn new(sink: Sink) -> Rc<Self> {
        Rc::new(Self {
            sink: RefCell::new(Some(sink)),
            queue: RefCell::default(),
            pending: Cell::new(0),
            progress_at: Cell::new(Instant::now()),
            progress: Notify::new(),
        })
    }

    pub fn descriptor(&self) -> Option<Rc<OwnedFd>> {
        Some(match self.sink.borrow().as_ref()? {
            Sink::Terminal(terminal) => terminal.master.clone(),
            Sink::Pipe { end, .. } => end.clone(),
        })
    }

    fn terminal(&self) -> Option<Rc<Typewriter>> {
        if let Some(Sink::Terminal(terminal)) = &*self.sink.borrow() { Some(terminal.clone()) } else { None }
    }

    pub fn pending(&self) -> usize {
        self.pending.get()
    }

    pub fn is_empty(&self) -> bool {
        self.queue.borrow().is_empty()
    }

    /// Whether the program gets its input a line at a time.
    pub fn is_by_lines(&self) -> bool {
        self.terminal().is_none_or(|terminal| terminal.is_by_lines())
    }

    pub fn echoes(&self) -> bool {
        self.terminal().is_some_and(|terminal| terminal.echoes())
    }

    /// Takes all of `strokes` or none, and writes what it can at once.
    pub fn push(self: &Rc<Self>, strokes: Vec<Stroke>) -> Result<()> {
        if self.sink.borrow().is_none() {
            return Err(ErrorCode::Finished.because("the program's input is closed"));
        }
        let pending = self.pending.get() + strokes.iter().map(Stroke::weight).sum::<usize>();
        if pending > PENDING_INPUT {
            return Err(ErrorCode::Limit.because(format!(
                "nothing was sent: {} bytes of input are still unread, and {} MiB may wait; \
                 send less at once, or let the program catch up",
                self.pending.get(),
                PENDING_INPUT >> 20
            )));
        }
        self.terminal().map_or(Ok(()), |terminal| terminal.check(&strokes))?;
        let was_idle = self.is_empty();
        self.pending.set(pending);
        self.queue.borrow_mut().extend(strokes);
        if was_idle {
            self.progress_at.set(Instant::now());
            match self.write() {
                Ok(()) => {}
                Err(Obstacle::Closed) => self.close(),
                Err(_) => drop(crate::task::spawn(self.clone().work())),
            }
        }
        Ok(())
    }

    /// Returns when all is written, or when the program has taken nothing for `patience`.
    pub async fn drained(&self, patience: Duration) {
        while !self.is_empty() && self.progress_at.get().elapsed() < patience {
            let left = patience.saturating_sub(self.progress_at.get().elapsed());
            let _ = tokio::time::timeout(left, self.progress.notified()).await;
        }
    }

    /// Empties the queue, and returns what the next daemon must know, if anything.
    pub fn hand_over(&self) -> Option<Unwritten> {
        self.pending.set(0);
        let line = self.terminal().map(|terminal| terminal.line.take()).unwrap_or_default();
        Some(Unwritten { strokes: self.queue.take().into(), line })
            .filter(|left| !left.strokes.is_empty() || !left.line.is_empty())
    }

    pub fn take_over(self: &Rc<Self>, Unwritten { strokes, line }: Unwritten) {
        if let Some(terminal) = self.terminal() {
            terminal.line.replace(line);
        }
        // They were within the limits before.
        let _ = self.push(strokes);
    }

    pub fn close(&self) {
        if let Some(Sink::Pipe { closed, .. }) = self.sink.take() {
            closed();
        }
        self.hand_over();
        self.progress.notify_waiters();
    }

    async fn work(self: Rc<Self>) {
        while let Err(obstacle) = self.write() {
            match obstacle {
                Obstacle::Closed => self.close(),
                Obstacle::Full => self.writable().await,
                Obstacle::NoReader => {
                    if let Some(terminal) = self.terminal() {
                        self.unless_closed(terminal.await_reader()).await;
                    }
                }
                Obstacle::Gap(gap) => {
                    let give_up = Instant::now() + Duration::from_millis(500);
                    while self.terminal().is_some_and(|terminal| terminal.is_unread())
                        && Instant::now() < give_up
                    {
                        sleep(Duration::from_millis(1)).await;
                    }
                    sleep(gap).await;
                    self.pop();
                }
            }
        }
    }

    /// Only a full sink is watched: a terminal would otherwise wake the daemon at each key that its
    /// program reads.
    async fn writable(&self) {
        let copy = self.descriptor().and_then(|end| end.try_clone().ok());
        match copy.and_then(|copy| crate::readiness::watch(Rc::new(copy), Interest::WRITABLE).ok()) {
            Some(copy) => self.unless_closed(copy.writable()).await,
            None => sleep(Duration::from_millis(10)).await,
        }
    }

    /// A wait holds a descriptor, which must not keep a closed terminal from hanging up.
    async fn unless_closed(&self, wait: impl Future) {
        tokio::select! { _ = wait => {}, () = self.progress.notified() => {} }
    }

    /// Writes until the queue is empty or something is in the way.
    fn write(&self) -> Result<(), Obstacle> {
        loop {
            let mut queue = self.queue.borrow_mut();
            let is_whole = match (queue.front_mut(), &*self.sink.borrow()) {
                (None, _) | (_, None) => return Ok(()),
                (Some(Stroke::Gap(gap)), _) => return Err(Obstacle::Gap(*gap)),
                (Some(Stroke::Bytes(bytes)), _) if bytes.is_empty() => true,
                (Some(Stroke::Bytes(bytes)), Some(sink)) => {
                    let length = match sink {
                        Sink::Terminal(terminal) => terminal.write(bytes.as_slices().0)?,
                        Sink::Pipe { end, .. } => rustix::io::write(end, bytes.as_slices().0)?,
                    };
                    bytes.drain(..length);
                    self.pending.set(self.pending.get() - length);
                    bytes.is_empty()
                }
                (Some(Stroke::End), Some(Sink::Terminal(terminal))) => terminal.end()?,
                (Some(Stroke::End), Some(Sink::Pipe { .. })) => return Err(Obstacle::Closed),
            };
            drop(queue);
            if is_whole { self.pop() } else { self.progress_at.set(Instant::now()) }
        }
    }

    fn pop(&self) {
        if let Some(stroke) = self.queue.borrow_mut().pop_front() {
            self.pending.set(self.pending.get() - stroke.weight());
        }
        self.progress_at.set(Instant::now());
        self.progress.notify_waiters();
    }
}

impl From<Errno> for Obstacle {
    fn from(error: Errno) -> Self {
        if error == Errno::AGAIN { Self::Full } else { Self::Closed }
    }
}

impl Stroke {
    pub fn bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self::Bytes(bytes.into().into())
    }

    /// What it counts towards the limit, which bounds strokes without bytes too.
    fn weight(&self) -> usize {
        size_of::<Self>() + if let Self::Bytes(bytes) = self { bytes.len() } else { 0 }
    }
}
