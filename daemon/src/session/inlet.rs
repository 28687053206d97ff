//! Input on its way to a program: a bounded queue in front of a terminal or a pipe.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::{ErrorCode, Result};
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::termios::{LocalModes, SpecialCodeIndex, Termios};
use serde::{Deserialize, Serialize};
use tokio::io::Interest;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use super::line::{self, OpenLine};
use crate::limits::PENDING_INPUT;

/// How long the end-of-file character waits for someone to read the terminal. Until then the
/// program may yet leave canonical mode, and would get that character as a NUL. A program that
/// waits in `poll` is never seen reading.
const AWAIT_READER: Duration = Duration::from_secs(3);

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
        /// Nothing where the program has locked others out of its terminal.
        slave: Option<Rc<OwnedFd>>,
    },
    /// `closed` lets go of the keeper's copy.
    Pipe { end: Rc<OwnedFd>, closed: Box<dyn Fn()> },
}

/// What one daemon leaves for the next.
#[derive(Default, Serialize, Deserialize)]
pub struct Unwritten {
    strokes: Vec<Stroke>,
    line: OpenLine,
}

pub struct Inlet {
    /// Nothing once it is closed.
    sink: RefCell<Option<Sink>>,
    queue: RefCell<VecDeque<Stroke>>,
    pending: Cell<usize>,
    line: RefCell<OpenLine>,
    /// Whether the open line has had its wait for a reader.
    has_waited: Cell<bool>,
    progress_at: Cell<Instant>,
    progress: Notify,
}

impl Inlet {
    pub fn new(sink: Sink) -> Rc<Self> {
        Rc::new(Self {
            sink: RefCell::new(Some(sink)),
            queue: RefCell::default(),
            pending: Cell::new(0),
            line: RefCell::default(),
            has_waited: Cell::new(false),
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
        self.modes().as_ref().is_none_or(line::is_canonical)
    }

    /// Whether input may show: the kernel echoes it, or a line editor might.
    pub fn echoes(&self) -> bool {
        self.modes()
            .is_some_and(|modes| modes.local_modes.contains(LocalModes::ECHO) || !line::is_canonical(&modes))
    }

    fn modes(&self) -> Option<Termios> {
        let Some(Sink::Terminal { master, .. }) = &*self.sink.borrow() else { return None };
        rustix::termios::tcgetattr(master).ok()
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
        self.check_end_of_file(&strokes)?;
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

    /// Refuses strokes that need the end-of-file character, where the terminal has none.
    fn check_end_of_file(&self, strokes: &[Stroke]) -> Result<()> {
        let lacks_it = |modes: &Termios| line::special(modes, SpecialCodeIndex::VEOF).is_none();
        let Some(modes) = self.modes().filter(lacks_it) else { return Ok(()) };
        let mut line = self.line.borrow().clone();
        let needs_it = strokes.iter().any(|stroke| match stroke {
            Stroke::Bytes(bytes) => {
                bytes.iter().any(|byte| !line.follow(&[*byte], &modes) && line.room() == 0)
            }
            Stroke::Gap(_) => false,
            Stroke::End => true,
        });
        let refusal = "nothing was sent: the terminal has no end-of-file character, which an end of input \
                       and a line of 4,000 bytes or more need; `stty eof ^D` gives it one";
        if needs_it { Err(ErrorCode::Invalid.because(refusal)) } else { Ok(()) }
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
        Some(Unwritten { strokes: self.queue.take().into(), line: self.line.take() })
            .filter(|left| !left.strokes.is_empty() || !left.line.is_empty())
    }

    pub fn take_over(self: &Rc<Self>, Unwritten { strokes, line }: Unwritten) {
        self.line.replace(line);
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
        while let Some(obstacle) = self.write() {
            match obstacle {
                Obstacle::Full => self.writable().await,
                Obstacle::NoReader => {
                    let (give_up, mut pause) = (Instant::now() + AWAIT_READER, Duration::from_millis(1));
                    while self.lacks_reader() && Instant::now() < give_up {
                        sleep(pause).await;
                        pause = (pause * 2).min(Duration::from_millis(50));
                    }
                    self.has_waited.set(true);
                }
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
        let Some(Sink::Terminal { slave: Some(slave), .. }) = &*self.sink.borrow() else { return false };
        rustix::event::poll(&mut [PollFd::new(slave, PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
    }

    fn lacks_reader(&self) -> bool {
        let Some(Sink::Terminal { master, .. }) = &*self.sink.borrow() else { return false };
        // Whoever is still reading an earlier line may not come back for this one.
        self.is_by_lines() && (self.is_unread() || crate::linux::is_being_read(master.as_fd()) == Some(false))
    }

    /// Writes until the queue is empty or something is in the way.
    fn write(&self) -> Option<Obstacle> {
        loop {
            let end = self.descriptor()?;
            let mut queue = self.queue.borrow_mut();
            let step = match queue.front_mut()? {
                Stroke::Gap(gap) => return Some(Obstacle::Gap(*gap)),
                Stroke::Bytes(bytes) if bytes.is_empty() => Ok(true),
                Stroke::Bytes(bytes) => {
                    let (front, modes) = (bytes.as_slices().0, self.modes());
                    let written = match &modes {
                        None => rustix::io::write(&end, front),
                        Some(modes) if !line::is_canonical(modes) => self.type_some(&end, front, modes),
                        Some(modes) => match self.room() {
                            0 if !self.has_waited.get() && self.lacks_reader() => {
                                return Some(Obstacle::NoReader);
                            }
                            0 => self.type_end_of_file(&end, modes).map(|()| 0),
                            room => self.type_some(&end, &front[..front.len().min(room)], modes),
                        },
                    };
                    written.map(|length| {
                        bytes.drain(..length);
                        self.pending.set(self.pending.get() - length);
                        false
                    })
                }
                Stroke::End if !self.has_waited.get() && self.lacks_reader() => {
                    return Some(Obstacle::NoReader);
                }
                Stroke::End => self.modes().map_or(Err(Errno::PIPE), |modes| {
                    // The first one only hands over a partial line.
                    let is_last = self.line.borrow().is_empty() || !line::is_canonical(&modes);
                    self.type_end_of_file(&end, &modes)?;
                    self.has_waited.set(!is_last);
                    Ok(is_last)
                }),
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

    fn room(&self) -> usize {
        self.line.borrow().room()
    }

    fn type_some(&self, master: &OwnedFd, bytes: &[u8], modes: &Termios) -> rustix::io::Result<usize> {
        let length = rustix::io::write(master, bytes)?;
        if self.line.borrow_mut().follow(&bytes[..length], modes) {
            self.has_waited.set(false);
        }
        Ok(length)
    }

    fn type_end_of_file(&self, master: &OwnedFd, modes: &Termios) -> rustix::io::Result<()> {
        if let Some(character) = line::special(modes, SpecialCodeIndex::VEOF) {
            rustix::io::write(master, &[character])?;
        }
        self.line.take();
        self.has_waited.set(true);
        Ok(())
    }
}

enum Obstacle {
    Full,
    /// The end-of-file character is next.
    NoReader,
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
