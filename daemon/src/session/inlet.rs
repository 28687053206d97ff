//! Input on its way to a program: a bounded queue in front of a terminal or a pipe.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::os::fd::OwnedFd;
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::{ErrorCode, Result};
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::termios::{LocalModes, SpecialCodeIndex};
use serde::{Deserialize, Serialize};
use tokio::io::Interest;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use crate::limits::PENDING_INPUT;

/// In canonical mode the kernel drops what a line has beyond 4,095 bytes. Its end-of-file character
/// hands over a partial line without ending the input, so longer lines go in pieces of this size.
const LINE_PIECE: usize = 4000;

#[derive(Serialize, Deserialize)]
pub enum Stroke {
    Bytes(VecDeque<u8>),
    /// Let the program read all so far, and this long pass, so that what follows is a key press of its own.
    Gap(Duration),
    End,
}

pub enum Sink {
    Terminal {
        master: Rc<OwnedFd>,
        slave: Rc<OwnedFd>,
    },
    /// `closed` lets go of the keeper's copy.
    Pipe {
        end: Rc<OwnedFd>,
        closed: Box<dyn Fn()>,
    },
}

pub struct Inlet {
    /// Nothing once it is closed.
    sink: RefCell<Option<Sink>>,
    queue: RefCell<VecDeque<Stroke>>,
    pending: Cell<usize>,
    /// Bytes written since the last end of a line.
    line: Cell<usize>,
    progress_at: Cell<Instant>,
    progress: Notify,
}

impl Inlet {
    pub fn new(sink: Sink) -> Rc<Self> {
        Rc::new(Self {
            sink: RefCell::new(Some(sink)),
            queue: RefCell::default(),
            pending: Cell::new(0),
            line: Cell::new(0),
            progress_at: Cell::new(Instant::now()),
            progress: Notify::new(),
        })
    }

    pub fn descriptor(&self) -> Option<Rc<OwnedFd>> {
        self.sink
            .borrow()
            .as_ref()
            .map(|(Sink::Terminal { master: end, .. } | Sink::Pipe { end, .. })| end.clone())
    }

    pub fn pending(&self) -> usize {
        self.pending.get()
    }

    pub fn is_empty(&self) -> bool {
        self.queue.borrow().is_empty()
    }

    /// Whether the program gets its input a line at a time.
    pub fn is_by_lines(&self) -> bool {
        self.local_modes().is_none_or(|modes| modes.contains(LocalModes::ICANON))
    }

    /// Whether input may show: the kernel echoes it, or a line editor might.
    pub fn echoes(&self) -> bool {
        self.local_modes()
            .is_some_and(|modes| modes.contains(LocalModes::ECHO) || !modes.contains(LocalModes::ICANON))
    }

    fn local_modes(&self) -> Option<LocalModes> {
        let Some(Sink::Terminal { master, .. }) = &*self.sink.borrow() else { return None };
        rustix::termios::tcgetattr(master).ok().map(|mode| mode.local_modes)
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
        let was_idle = self.is_empty();
        self.pending.set(pending);
        self.queue.borrow_mut().extend(strokes);
        if was_idle {
            self.progress_at.set(Instant::now());
            if self.write().is_some() {
                crate::task::spawn(self.clone().work());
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

    /// Empties the queue, for the next daemon to write.
    pub fn hand_over(&self) -> Vec<Stroke> {
        self.pending.set(0);
        self.queue.take().into()
    }

    pub fn close(&self) {
        if let Some(Sink::Pipe { closed, .. }) = self.sink.take() {
            closed();
        }
        self.hand_over();
        self.progress.notify_waiters();
    }

    async fn work(self: Rc<Self>) {
        while let Some(obstacle) = self.write() {
            match obstacle {
                Obstacle::Full => self.writable().await,
                Obstacle::Gap(gap) => {
                    let give_up = Instant::now() + Duration::from_millis(500);
                    while self.is_unread() && Instant::now() < give_up {
                        sleep(Duration::from_millis(1)).await;
                    }
                    sleep(gap).await;
                    self.pop();
                    if self.is_empty() {
                        return;
                    }
                }
            }
        }
    }

    /// Only a full sink is watched: a terminal would otherwise wake the daemon at each key that its program reads.
    async fn writable(&self) {
        let copy = self.descriptor().and_then(|end| end.try_clone().ok());
        match copy.and_then(|copy| crate::readiness::watch(Rc::new(copy), Interest::WRITABLE).ok()) {
            Some(copy) => tokio::select! { _ = copy.writable() => {}, () = self.progress.notified() => {} },
            None => sleep(Duration::from_millis(10)).await,
        }
    }

    fn is_unread(&self) -> bool {
        let Some(Sink::Terminal { slave, .. }) = &*self.sink.borrow() else { return false };
        rustix::event::poll(&mut [PollFd::new(slave, PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
    }

    /// Writes until the queue is empty or something is in the way.
    fn write(&self) -> Option<Obstacle> {
        loop {
            let end = self.descriptor()?;
            let is_pipe = matches!(*self.sink.borrow(), Some(Sink::Pipe { .. }));
            let mut queue = self.queue.borrow_mut();
            let step = match queue.front_mut()? {
                Stroke::Gap(gap) => return Some(Obstacle::Gap(*gap)),
                Stroke::Bytes(bytes) if bytes.is_empty() => Ok(true),
                Stroke::Bytes(bytes) => {
                    let front = bytes.as_slices().0;
                    let written =
                        if is_pipe { rustix::io::write(&end, front) } else { self.type_some(&end, front) };
                    written.map(|length| {
                        bytes.drain(..length);
                        self.pending.set(self.pending.get() - length);
                        false
                    })
                }
                Stroke::End if is_pipe => Err(Errno::PIPE),
                // The first one only hands over a partial line.
                Stroke::End => {
                    let partial = self.line.get() > 0 && self.is_by_lines();
                    self.type_end_of_file(&end).map(|()| !partial)
                }
            };
            drop(queue);
            match step {
                Ok(true) => self.pop(),
                Ok(false) => self.progress_at.set(Instant::now()),
                Err(Errno::AGAIN) => return Some(Obstacle::Full),
                Err(_) => self.close(),
            }
        }
    }

    fn pop(&self) {
        if let Some(stroke) = self.queue.borrow_mut().pop_front() {
            self.pending.set(self.pending.get() - stroke.weight());
        }
        self.progress_at.set(Instant::now());
        self.progress.notify_waiters();
    }

    fn type_some(&self, master: &OwnedFd, bytes: &[u8]) -> rustix::io::Result<usize> {
        if self.line.get() >= LINE_PIECE {
            if self.is_by_lines() { self.type_end_of_file(master)? } else { self.line.set(0) }
        }
        let length = rustix::io::write(master, &bytes[..bytes.len().min(LINE_PIECE - self.line.get())])?;
        // Ctrl-C, Ctrl-D and Ctrl-U leave an empty line too.
        let line_end = bytes[..length].iter().rposition(|byte| b"\n\r\x03\x04\x15".contains(byte));
        self.line.set(line_end.map_or(self.line.get() + length, |end| length - end - 1));
        Ok(length)
    }

    fn type_end_of_file(&self, master: &OwnedFd) -> rustix::io::Result<()> {
        let character = rustix::termios::tcgetattr(master)?.special_codes[SpecialCodeIndex::VEOF];
        rustix::io::write(master, &[character])?;
        self.line.set(0);
        Ok(())
    }
}

enum Obstacle {
    Full,
    Gap(Duration),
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
