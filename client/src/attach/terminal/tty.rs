//! The person's terminal as a device: taken over, read and written without blocking, and given back.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::{Mutex, Once, PoisonError};

use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use pterm_proto::view::{Loan, device_identity};
use pterm_proto::{ErrorCode, Result, Size};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags, fcntl_getfl, fcntl_setfl, open};
use rustix::io::Errno;
use rustix::stdio::{stdin, stdout};
use rustix::termios::{tcgetwinsize, ttyname};
use tokio::io::AsyncReadExt;
// These are the types by which tokio watches any descriptor in one direction.
use tokio::net::unix::pipe::{Receiver, Sender};

/// Saves the title, then: the alternate screen, a level of kitty key flags of our own, and
/// reports of a change of theme.
const ENTER: &str = "\x1b[22;0t\x1b[?1049h\x1b[>0u\x1b[?2031h";

/// Undoes every mode that may have been set, since a panic cannot tell which were. The terminator at
/// its start ends a string that was only partly written.
const LEAVE: &str = concat!(
    "\x1b\\\x1b[?2026l\x1b[0m\x1b]8;;\x1b\\",
    "\x1b[?9l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[?2031l",
    "\x1b[?1l\x1b>\x1b[>4;0m\x1b[<u\x1b[?25h\x1b[?7h",
    "\x1b[H\x1b[2J\x1b[?1049l\x1b[23;0t",
);

/// How long a terminal that takes no output may hold up the exit.
const EXIT_TIMEOUT: Timespec = Timespec { tv_sec: 2, tv_nsec: 0 };

/// The terminal while it is ours, with the flags that it had and what to write beside [`LEAVE`].
/// The panic hook has no other way to it.
static TAKEN: Mutex<Option<(OwnedFd, OFlags, String)>> = Mutex::new(None);

/// Fails unless a person's terminal is at standard input and output.
pub fn require_terminal() -> Result<()> {
    if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
        return Err(ErrorCode::Invalid.because(
            "attach needs a terminal: from a script use `pterm send` and `pterm read`, and give ssh `-t`",
        ));
    }
    if std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        return Err(ErrorCode::Invalid.because(
            "attach needs a terminal that can move its cursor, and TERM is \"dumb\": try `pterm read --follow`",
        ));
    }
    Ok(())
}

/// The terminal's size. A serial line has none, and counts as 80x24.
pub fn size() -> Size {
    match tcgetwinsize(stdout()) {
        Ok(size) if size.ws_col > 0 && size.ws_row > 0 => {
            Size { cols: size.ws_col.min(Size::MAX.cols), rows: size.ws_row.min(Size::MAX.rows) }
        }
        _ => Size { cols: 80, rows: 24 },
    }
}

/// What input means to this process. It reads none while the terminal is lent.
#[derive(Clone, Copy, PartialEq)]
pub enum Listening {
    Yes,
    /// The next input wakes it, stays unread, and changes this to `No`.
    UntilInput,
    No,
}

/// The terminal in raw mode. Dropping it gives the terminal back as it was.
pub struct Tty {
    device: OwnedFd,
    listening: Listening,
    /// Registered only while input is to wake this process.
    reader: Option<Receiver>,
    /// Registered only while the terminal is behind: otherwise each of its reads would wake us.
    writer: Option<Sender>,
    unwritten: VecDeque<u8>,
}

impl Tty {
    pub fn take() -> io::Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                let was_taken = restore_terminal();
                report(panic);
                if was_taken {
                    // The panic may be another task's, and the rest must not go on drawing.
                    std::process::exit(101);
                }
            }));
        });
        let (device, listening) = (reopen()?, Listening::No);
        let mut tty = Self { device, listening, reader: None, writer: None, unwritten: VecDeque::new() };
        tty.listen(Listening::Yes)?;
        tty.retake()?;
        Ok(tty)
    }

    /// Takes the terminal again, which a shell has had while this process was stopped.
    pub fn retake(&mut self) -> io::Result<()> {
        restore_terminal();
        let device = self.device.as_fd();
        let flags = fcntl_getfl(device)?;
        let kept = device.try_clone_to_owned()?;
        enable_raw_mode()?;
        *TAKEN.lock().unwrap_or_else(PoisonError::into_inner) = Some((kept, flags, String::new()));
        fcntl_setfl(device, flags | OFlags::NONBLOCK)?;
        self.unwritten.clear();
        self.write(ENTER)
    }

    /// Gives the terminal back and stops this process. Once continued, it must [`retake`](Self::retake) it.
    pub fn suspend(&mut self) -> io::Result<()> {
        restore_terminal();
        Ok(rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::STOP)?)
    }

    pub fn undo_on_leaving(&self, sequences: String) {
        if let Some((.., extra)) = &mut *TAKEN.lock().unwrap_or_else(PoisonError::into_inner) {
            *extra = sequences;
        }
    }

    pub fn listening(&self) -> Listening {
        self.listening
    }

    pub fn listen(&mut self, listening: Listening) -> io::Result<()> {
        if std::mem::replace(&mut self.listening, listening) != listening {
            self.reader = None;
            if listening != Listening::No {
                self.reader = Some(Receiver::from_owned_fd_unchecked(self.device.try_clone()?)?);
            }
        }
        Ok(())
    }

    /// Whether input waits, or the terminal is gone, which a read will show.
    pub fn has_input(&self) -> bool {
        rustix::io::ioctl_fionread(&self.device) != Ok(0)
    }

    /// A loan that names this terminal.
    pub fn loan(&self) -> Option<Loan> {
        let path = ttyname(&self.device, Vec::new()).ok()?.into_string().ok()?;
        Some(Loan::default().path(path).identity(device_identity(self.device.as_fd()).ok()?))
    }

    /// The input that is there now, which may be none.
    pub fn read_now<'a>(&self, buffer: &'a mut [u8]) -> &'a [u8] {
        let count = rustix::io::read(self.device.as_fd(), &mut *buffer).unwrap_or(0);
        &buffer[..count]
    }

    /// Waits for input, or for a terminal that was behind to catch up, which reads as no bytes.
    pub async fn ready<'a>(&mut self, buffer: &'a mut [u8], wants_input: bool) -> io::Result<&'a [u8]> {
        loop {
            let room = async {
                match &self.writer {
                    Some(writer) => writer.writable().await,
                    None => std::future::pending().await,
                }
            };
            let input = async {
                match (&mut self.reader, self.listening) {
                    (Some(reader), Listening::Yes) => reader.read(&mut *buffer).await.map(Some),
                    (Some(reader), _) => reader.readable().await.map(|()| None),
                    (None, _) => std::future::pending().await,
                }
            };
            tokio::select! {
                biased;
                count = input, if wants_input => {
                    return match count? {
                        Some(0) => Err(io::ErrorKind::UnexpectedEof.into()),
                        Some(count) => Ok(&buffer[..count]),
                        None => self.listen(Listening::No).map(|()| &[][..]),
                    };
                }
                room = room => {
                    room?;
                    self.writer = None;
                    self.write("")?;
                    if !self.is_behind() {
                        return Ok(&[]);
                    }
                }
            }
        }
    }

    /// Writes what the terminal takes now, and keeps the rest for [`ready`](Self::ready).
    pub fn write(&mut self, text: &str) -> io::Result<()> {
        self.unwritten.extend(text.as_bytes());
        let written = write_some(self.device.as_fd(), self.unwritten.make_contiguous())?;
        self.unwritten.drain(..written);
        if self.unwritten.is_empty() {
            self.writer = None;
        } else if self.writer.is_none() {
            self.writer = Some(Sender::from_owned_fd_unchecked(self.device.as_fd().try_clone_to_owned()?)?);
        }
        Ok(())
    }

    pub fn is_behind(&self) -> bool {
        !self.unwritten.is_empty()
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        restore_terminal();
    }
}

/// Opens the terminal anew, so that the shell's own descriptor does not turn non-blocking.
/// After `su` that is not allowed, and the descriptor is shared until [`restore_terminal`].
fn reopen() -> io::Result<OwnedFd> {
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC | OFlags::NONBLOCK;
    ttyname(stdin(), Vec::new())
        .and_then(|path| open(path, flags, Mode::empty()))
        .or_else(|_| stdin().try_clone_to_owned())
}

fn write_some(device: BorrowedFd<'_>, bytes: &[u8]) -> io::Result<usize> {
    let mut written = 0;
    while written < bytes.len() {
        match rustix::io::write(device, &bytes[written..]) {
            Ok(0) | Err(Errno::AGAIN) => break,
            Ok(count) => written += count,
            Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(written)
}

/// Returns whether the terminal was ours. Errors mean that it is gone, and then nothing is owed.
fn restore_terminal() -> bool {
    let Some((device, flags, extra)) = TAKEN.lock().unwrap_or_else(PoisonError::into_inner).take() else {
        return false;
    };
    let leave = format!("{LEAVE}{extra}");
    let mut rest = leave.as_bytes();
    while let Ok(written) = write_some(device.as_fd(), rest) {
        rest = &rest[written..];
        if rest.is_empty() || poll(&mut [PollFd::new(&device, PollFlags::OUT)], Some(&EXIT_TIMEOUT)) == Ok(0)
        {
            break;
        }
    }
    let _ = fcntl_setfl(&device, flags);
    let _ = disable_raw_mode();
    true
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::process::Command;

    use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
    use rustix::termios::tcgetattr;

    use super::*;

    /// The test runs itself a second time, on a terminal of its own, to panic there.
    #[tokio::test]
    async fn a_panic_gives_the_terminal_back_before_it_is_reported() {
        const INNER: &str = "PTERM_TEST_PANICS";
        if std::env::var_os(INNER).is_some() {
            let _tty = Tty::take().unwrap();
            let _ = tokio::spawn(async { panic!("on purpose") }).await;
            return;
        }
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = openpt(flags).unwrap();
        unlockpt(&master).unwrap();
        let before = tcgetattr(&master).unwrap().local_modes;
        let side = || ioctl_tiocgptpeer(&master, flags).unwrap();
        let status = Command::new(std::env::current_exe().unwrap())
            .args(["--nocapture", "a_panic_gives_the_terminal_back"])
            .env(INNER, "1")
            .env("RUST_BACKTRACE", "0")
            .stdin(side())
            .stdout(side())
            .stderr(side())
            .status()
            .unwrap();
        assert_eq!(status.code(), Some(101));
        assert_eq!(tcgetattr(&master).unwrap().local_modes, before);
        let mut output = Vec::new();
        let _ = std::fs::File::from(master).read_to_end(&mut output);
        let output = String::from_utf8_lossy(&output);
        assert!(
            output.split_once(LEAVE).is_some_and(|(_, after)| after.contains("on purpose")),
            "{output:?}"
        );
    }
}
