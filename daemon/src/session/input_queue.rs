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

use super::canonical_line::CanonicalLine;
use super::pty_writer::PtyWriter;
use crate::limits::PENDING_INPUT;

const ECHO_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
pub enum InputChunk {
    Bytes(VecDeque<u8>),
    /// Wait for the program to read, and then this long, so that the next chunk is a key press of its own.
    Gap(Duration),
    End,
    /// Wait for the program to print something, which shows that it has taken in the text before.
    Echo,
}

pub enum InputTarget {
    Terminal(Rc<PtyWriter>),
    /// `closed` lets go of the keeper's copy.
    Pipe {
        end: Rc<OwnedFd>,
        closed: Box<dyn Fn()>,
    },
}

/// Why the next chunk cannot be written now.
pub enum WriteStall {
    Full,
    /// The chunk needs the end-of-file character, and nobody reads the terminal yet.
    NoReader,
    Gap(Duration),
    NoEcho,
    Closed,
}

/// The unwritten input that a restarting daemon leaves for the next one.
#[derive(Serialize, Deserialize)]
pub struct PendingInput {
    chunks: Vec<InputChunk>,
    line: CanonicalLine,
}

pub struct InputQueue {
    /// `None` once the input is closed.
    target: RefCell<Option<InputTarget>>,
    queue: RefCell<VecDeque<InputChunk>>,
    pending: Cell<usize>,
    progress_at: Cell<Instant>,
    progress: Notify,
    output: Notify,
}

impl InputQueue {
    pub fn new(target: InputTarget) -> Rc<Self> {
        Rc::new(Self {
            target: RefCell::new(Some(target)),
            queue: RefCell::default(),
            pending: Cell::new(0),
            progress_at: Cell::new(Instant::now()),
            progress: Notify::new(),
            output: Notify::new(),
        })
    }

    pub fn descriptor(&self) -> Option<Rc<OwnedFd>> {
        Some(match self.target.borrow().as_ref()? {
            InputTarget::Terminal(terminal) => terminal.master().clone(),
            InputTarget::Pipe { end, .. } => end.clone(),
        })
    }

    fn terminal(&self) -> Option<Rc<PtyWriter>> {
        if let Some(InputTarget::Terminal(terminal)) = &*self.target.borrow() {
            Some(terminal.clone())
        } else {
            None
        }
    }

    pub fn pending(&self) -> usize {
        self.pending.get()
    }

    pub fn note_output(&self) {
        self.output.notify_waiters();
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

    /// Takes all of `chunks` or none, and writes what it can at once.
    pub fn push(self: &Rc<Self>, chunks: Vec<InputChunk>) -> Result<()> {
        if self.target.borrow().is_none() {
            return Err(ErrorCode::Finished.because("the program's input is closed"));
        }
        let pending = self.pending.get() + chunks.iter().map(InputChunk::weight).sum::<usize>();
        if pending > PENDING_INPUT {
            return Err(ErrorCode::Limit.because(format!(
                "nothing was sent: {} bytes of input are still unread, and {} MiB may wait; \
                 send less at once, or let the program catch up",
                self.pending.get(),
                PENDING_INPUT >> 20
            )));
        }
        self.terminal().map_or(Ok(()), |terminal| terminal.check(&chunks))?;
        let was_idle = self.is_empty();
        self.pending.set(pending);
        self.queue.borrow_mut().extend(chunks);
        if was_idle {
            self.progress_at.set(Instant::now());
            match self.write() {
                Ok(()) => {}
                Err(WriteStall::Closed) => self.close(),
                Err(_) => drop(crate::task::spawn(self.clone().work())),
            }
        }
        Ok(())
    }

    /// Returns when all is written, or when the program has taken nothing for `timeout`.
    pub async fn drained(&self, timeout: Duration) {
        while !self.is_empty() && self.progress_at.get().elapsed() < timeout {
            let left = timeout.saturating_sub(self.progress_at.get().elapsed());
            let _ = tokio::time::timeout(left, self.progress.notified()).await;
        }
    }

    /// Empties the queue, and returns what the next daemon must know, if anything.
    pub fn hand_over(&self) -> Option<PendingInput> {
        self.pending.set(0);
        let line = self
            .terminal()
            .map(|terminal| terminal.replace_line(CanonicalLine::default()))
            .unwrap_or_default();
        Some(PendingInput { chunks: self.queue.take().into(), line })
            .filter(|left| !left.chunks.is_empty() || !left.line.is_empty())
    }

    pub fn take_over(self: &Rc<Self>, PendingInput { chunks, line }: PendingInput) {
        if let Some(terminal) = self.terminal() {
            terminal.replace_line(line);
        }
        // They were within the limits before.
        let _ = self.push(chunks);
    }

    pub fn close(&self) {
        if let Some(InputTarget::Pipe { closed, .. }) = self.target.take() {
            closed();
        }
        self.hand_over();
        self.progress.notify_waiters();
    }

    async fn work(self: Rc<Self>) {
        while let Err(stall) = self.write() {
            match stall {
                WriteStall::Closed => self.close(),
                WriteStall::Full => self.writable().await,
                WriteStall::NoReader => {
                    if let Some(terminal) = self.terminal() {
                        self.unless_closed(terminal.await_reader()).await;
                    }
                }
                WriteStall::NoEcho => {
                    let _ = tokio::time::timeout(ECHO_TIMEOUT, self.output.notified()).await;
                    self.pop();
                }
                WriteStall::Gap(gap) => {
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

    /// Only a full target is watched: a terminal would otherwise wake the daemon at each key that its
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
    fn write(&self) -> Result<(), WriteStall> {
        loop {
            let mut queue = self.queue.borrow_mut();
            let is_whole = match (queue.front_mut(), &*self.target.borrow()) {
                (None, _) | (_, None) => return Ok(()),
                (Some(InputChunk::Echo), _) => return Err(WriteStall::NoEcho),
                (Some(InputChunk::Gap(gap)), _) => return Err(WriteStall::Gap(*gap)),
                (Some(InputChunk::Bytes(bytes)), _) if bytes.is_empty() => true,
                (Some(InputChunk::Bytes(bytes)), Some(target)) => {
                    let length = match target {
                        InputTarget::Terminal(terminal) => terminal.write(bytes.as_slices().0)?,
                        InputTarget::Pipe { end, .. } => rustix::io::write(end, bytes.as_slices().0)?,
                    };
                    bytes.drain(..length);
                    self.pending.set(self.pending.get() - length);
                    bytes.is_empty()
                }
                (Some(InputChunk::End), Some(InputTarget::Terminal(terminal))) => terminal.end()?,
                (Some(InputChunk::End), Some(InputTarget::Pipe { .. })) => return Err(WriteStall::Closed),
            };
            drop(queue);
            if is_whole { self.pop() } else { self.progress_at.set(Instant::now()) }
        }
    }

    fn pop(&self) {
        if let Some(chunk) = self.queue.borrow_mut().pop_front() {
            self.pending.set(self.pending.get() - chunk.weight());
        }
        self.progress_at.set(Instant::now());
        self.progress.notify_waiters();
    }
}

impl From<Errno> for WriteStall {
    fn from(error: Errno) -> Self {
        if error == Errno::AGAIN { Self::Full } else { Self::Closed }
    }
}

impl InputChunk {
    pub fn bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self::Bytes(bytes.into().into())
    }

    /// The chunk's size for the queue's limit. Chunks without bytes count too, so their number is bounded.
    fn weight(&self) -> usize {
        size_of::<Self>() + if let Self::Bytes(bytes) = self { bytes.len() } else { 0 }
    }
}
