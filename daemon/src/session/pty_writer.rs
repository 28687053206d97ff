//! Typing into a terminal so that the kernel neither cuts a line nor mistakes the end of input.

use std::cell::{Cell, RefCell};
use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::{ErrorCode, Result};
use rustix::termios::{LocalModes, SpecialCodeIndex, Termios, tcgetattr};
use tokio::time::{Instant, sleep};

use super::canonical_line::{CanonicalLine, is_canonical, special};
use super::input_queue::{InputChunk, WriteStall};

/// How long the end-of-file character waits for someone to read the terminal. Until then the
/// program may yet leave canonical mode, and would get that character as a NUL.
const READER_TIMEOUT: Duration = Duration::from_secs(3);

/// Whether a process is known to read the terminal.
#[derive(Clone, Copy)]
enum ReaderState {
    Unknown,
    /// A reader was there for the current line.
    Seen,
    /// No reader came, as with a program that waits in `poll`. The writer does not wait again while
    /// it keeps needing the character.
    GivenUp(Instant),
}

pub struct PtyWriter {
    master: Rc<OwnedFd>,
    /// `None` where the program has locked others out of its terminal.
    slave: Option<Rc<OwnedFd>>,
    line: RefCell<CanonicalLine>,
    reader: Cell<ReaderState>,
}

impl PtyWriter {
    pub fn new(master: Rc<OwnedFd>, slave: Option<Rc<OwnedFd>>) -> Self {
        Self { master, slave, line: RefCell::default(), reader: Cell::new(ReaderState::Unknown) }
    }

    pub fn master(&self) -> &Rc<OwnedFd> {
        &self.master
    }

    /// Replaces the unfinished line, to carry it from one daemon to the next.
    pub fn replace_line(&self, line: CanonicalLine) -> CanonicalLine {
        self.line.replace(line)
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

    /// Refuses chunks that need the end-of-file character, where the terminal has none.
    pub fn check(&self, chunks: &[InputChunk]) -> Result<()> {
        if matches!(chunks, [InputChunk::Bytes(key)] if key.len() < self.line.borrow().capacity_left()) {
            return Ok(());
        }
        let lacks_it = |modes: &Termios| special(modes, SpecialCodeIndex::VEOF).is_none();
        let Some(modes) = tcgetattr(&self.master).ok().filter(lacks_it) else { return Ok(()) };
        let mut line = self.line.borrow().clone();
        let needs_it = chunks.iter().any(|chunk| match chunk {
            InputChunk::Bytes(bytes) => {
                bytes.iter().any(|byte| !line.follow(&[*byte], &modes) && line.capacity_left() == 0)
            }
            InputChunk::Gap(_) | InputChunk::Echo => false,
            InputChunk::End => true,
        });
        let refusal = "nothing was sent: the terminal has no end-of-file character, which an end of input \
                       and a line of 4,000 bytes or more need; `stty eof ^D` gives it one";
        if needs_it { Err(ErrorCode::Invalid.because(refusal)) } else { Ok(()) }
    }

    /// Types some of `bytes`, or else hands over the line that they go on with. Returns how many.
    pub fn write(&self, bytes: &[u8]) -> Result<usize, WriteStall> {
        let modes = tcgetattr(&self.master)?;
        let room = if is_canonical(&modes) { self.line.borrow().capacity_left() } else { usize::MAX };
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
    pub fn end(&self) -> Result<bool, WriteStall> {
        let modes = tcgetattr(&self.master)?;
        let is_last = self.line.borrow().is_empty() || !is_canonical(&modes);
        self.type_end_of_file(&modes)?;
        if is_last {
            self.end_line();
        }
        Ok(is_last)
    }

    /// Clears [`WriteStall::NoReader`].
    pub async fn await_reader(&self) {
        let (give_up, mut pause) = (Instant::now() + READER_TIMEOUT, Duration::from_millis(1));
        while self.lacks_reader() {
            if Instant::now() >= give_up {
                return self.reader.set(ReaderState::GivenUp(Instant::now()));
            }
            sleep(pause).await;
            pause = (pause * 2).min(Duration::from_millis(50));
        }
        self.reader.set(ReaderState::Seen);
    }

    fn lacks_reader(&self) -> bool {
        // Whoever is still reading an earlier line may not come back for this one.
        self.is_by_lines()
            && (self.is_unread() || crate::sys::is_being_read(self.master.as_fd()) == Some(false))
    }

    fn type_end_of_file(&self, modes: &Termios) -> Result<(), WriteStall> {
        self.reader.set(match self.reader.get() {
            ReaderState::GivenUp(at) if at.elapsed() < READER_TIMEOUT => ReaderState::GivenUp(Instant::now()),
            ReaderState::Unknown | ReaderState::GivenUp(_) if self.lacks_reader() => {
                return Err(WriteStall::NoReader);
            }
            _ => ReaderState::Seen,
        });
        // The reader may be a program that has gone raw since `modes` were read, and would take it as text.
        if is_canonical(modes) && !self.is_by_lines() {
            return Err(WriteStall::NoReader);
        }
        if let Some(character) = special(modes, SpecialCodeIndex::VEOF) {
            rustix::io::write(&self.master, &[character])?;
        }
        self.line.take();
        Ok(())
    }

    fn end_line(&self) {
        if let ReaderState::Seen = self.reader.get() {
            self.reader.set(ReaderState::Unknown);
        }
    }
}

#[cfg(test)]
mod tests {
    use rustix::termios::{OptionalActions, tcsetattr};

    use super::*;

    #[test]
    fn no_end_of_file_character_reaches_a_program_that_has_just_gone_raw() {
        let (master, slave) = crate::sys::open_terminal().unwrap();
        let before = tcgetattr(&master).unwrap();
        let mut raw = before.clone();
        raw.make_raw();
        tcsetattr(&slave, OptionalActions::Now, &raw).unwrap();
        let writer = PtyWriter::new(Rc::new(master), Some(Rc::new(slave)));
        assert!(matches!(writer.type_end_of_file(&before), Err(WriteStall::NoReader)));
        assert!(!writer.is_unread());
    }
}
