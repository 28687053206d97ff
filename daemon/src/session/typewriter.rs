//! Typing into a terminal so that the kernel neither cuts a line nor mistakes the end of input.

use std::cell::{Cell, RefCell};
use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::{ErrorCode, Result};
use rustix::termios::{LocalModes, SpecialCodeIndex, Termios, tcgetattr};
use tokio::time::{Instant, sleep};

use super::inlet::{Obstacle, Stroke};
use super::line::{OpenLine, is_canonical, special};

/// How long the end-of-file character waits for someone to read the terminal. Until then the
/// program may yet leave canonical mode, and would get that character as a NUL.
const AWAIT_READER: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
enum Reader {
    Unknown,
    /// One was there for the open line.
    Seen,
    /// None came, as with a program that waits in `poll`. That holds while the character keeps being needed.
    GivenUp(Instant),
}

pub struct Typewriter {
    pub master: Rc<OwnedFd>,
    /// Nothing where the program has locked others out of its terminal.
    slave: Option<Rc<OwnedFd>>,
    pub line: RefCell<OpenLine>,
    reader: Cell<Reader>,
}

impl Typewriter {
    pub fn new(master: Rc<OwnedFd>, slave: Option<Rc<OwnedFd>>) -> Self {
        Self { master, slave, line: RefCell::default(), reader: Cell::new(Reader::Unknown) }
    }

    pub fn is_by_lines(&self) -> bool {
        tcgetattr(&self.master).is_ok_and(|modes| is_canonical(&modes))
    }

    /// Whether input may show: the kernel echoes it, or a line editor might.
    pub fn echoes(&self) -> bool {
        tcgetattr(&self.master)
            .is_ok_and(|modes| modes.local_modes.contains(LocalModes::ECHO) || !is_canonical(&modes))
    }

    /// Whether the program has yet to read something that it could.
    pub fn is_unread(&self) -> bool {
        self.slave.as_ref().is_some_and(crate::sys::is_readable)
    }

    /// Refuses strokes that need the end-of-file character, where the terminal has none.
    pub fn check(&self, strokes: &[Stroke]) -> Result<()> {
        if matches!(strokes, [Stroke::Bytes(key)] if key.len() < self.line.borrow().room()) {
            return Ok(());
        }
        let lacks_it = |modes: &Termios| special(modes, SpecialCodeIndex::VEOF).is_none();
        let Some(modes) = tcgetattr(&self.master).ok().filter(lacks_it) else { return Ok(()) };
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

    /// Types some of `bytes`, or else hands over the line that they go on with. Returns how many.
    pub fn write(&self, bytes: &[u8]) -> Result<usize, Obstacle> {
        let modes = tcgetattr(&self.master)?;
        let room = if is_canonical(&modes) { self.line.borrow().room() } else { usize::MAX };
        if room == 0 {
            return self.type_end_of_file(&modes).map(|()| 0);
        }
        let length = rustix::io::write(&self.master, &bytes[..bytes.len().min(room)])?;
        if self.line.borrow_mut().follow(&bytes[..length], &modes) {
            self.end_line();
        }
        Ok(length)
    }

    /// Types the end-of-file character. Returns whether that ended the input, and not just a partial line.
    pub fn end(&self) -> Result<bool, Obstacle> {
        let modes = tcgetattr(&self.master)?;
        let is_last = self.line.borrow().is_empty() || !is_canonical(&modes);
        self.type_end_of_file(&modes)?;
        if is_last {
            self.end_line();
        }
        Ok(is_last)
    }

    /// Clears [`Obstacle::NoReader`].
    pub async fn await_reader(&self) {
        let (give_up, mut pause) = (Instant::now() + AWAIT_READER, Duration::from_millis(1));
        while self.lacks_reader() {
            if Instant::now() >= give_up {
                return self.reader.set(Reader::GivenUp(Instant::now()));
            }
            sleep(pause).await;
            pause = (pause * 2).min(Duration::from_millis(50));
        }
        self.reader.set(Reader::Seen);
    }

    fn lacks_reader(&self) -> bool {
        // Whoever is still reading an earlier line may not come back for this one.
        self.is_by_lines()
            && (self.is_unread() || crate::sys::is_being_read(self.master.as_fd()) == Some(false))
    }

    fn type_end_of_file(&self, modes: &Termios) -> Result<(), Obstacle> {
        self.reader.set(match self.reader.get() {
            Reader::GivenUp(at) if at.elapsed() < AWAIT_READER => Reader::GivenUp(Instant::now()),
            Reader::Unknown | Reader::GivenUp(_) if self.lacks_reader() => return Err(Obstacle::NoReader),
            _ => Reader::Seen,
        });
        if let Some(character) = special(modes, SpecialCodeIndex::VEOF) {
            rustix::io::write(&self.master, &[character])?;
        }
        self.line.take();
        Ok(())
    }

    fn end_line(&self) {
        if let Reader::Seen = self.reader.get() {
            self.reader.set(Reader::Unknown);
        }
    }
}
