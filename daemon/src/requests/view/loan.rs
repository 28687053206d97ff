//! A terminal that an attached client has lent, so that a key and its echo need not pass through it.
//!
//! The daemon never waits for such a terminal, changes none of its modes, and has a descriptor of its
//! own for it. So a stalled terminal stalls nobody, and the client has it back when either side dies.

use std::cell::{Cell, RefCell};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;

use pterm_paint::geometry::{Point, Rect};
use pterm_paint::{ColorDepth, paint_echo};
use pterm_proto::view::{Frame, Loan, LoanEnd, Row, device_identity};
use rustix::fs::{Mode, OFlags, open};
use rustix::io::Errno;
use rustix::termios::{InputModes, LocalModes, OutputModes, tcgetattr};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

const ESC: u8 = 0x1b;
const READ: usize = 1024;

/// A view's loan: the terminal while it is lent, and then why it no longer is.
#[derive(Default)]
pub struct LoanSlot {
    terminal: RefCell<Option<Rc<LentTerminal>>>,
    unreported: Cell<Option<LoanEnd>>,
}

impl LoanSlot {
    /// Takes `loan`, or refuses it where that is `None`.
    pub fn begin(&self, loan: Option<Loan>) {
        let terminal = loan.and_then(|loan| LentTerminal::open(loan).ok());
        self.unreported.set(terminal.is_none().then_some(LoanEnd::Refused));
        self.terminal.replace(terminal.map(Rc::new));
    }

    pub fn end(&self, why: LoanEnd) {
        if self.terminal.take().is_some() {
            self.unreported.set(Some(why));
        }
    }

    pub fn take_end(&self) -> Option<LoanEnd> {
        self.unreported.take()
    }

    pub fn terminal(&self) -> Option<Rc<LentTerminal>> {
        self.terminal.borrow().clone()
    }

    /// Waits for keys that are plainly for the program. Any other input ends the loan, and gives `None`.
    /// So does any key once the session has lost the focus, and that key is left unread.
    pub async fn read_keys(&self, has_focus: impl Fn() -> bool) -> Option<Vec<u8>> {
        let Some(terminal) = self.terminal() else { return std::future::pending().await };
        terminal.read_keys(has_focus).await.map_err(|why| self.end(why)).ok()
    }
}

pub struct LentTerminal {
    device: AsyncFd<Rc<OwnedFd>>,
    loan: Loan,
    /// The client's raw modes. A shell that takes the terminal from a stopped client sets others.
    modes: (InputModes, OutputModes, LocalModes),
}

impl LentTerminal {
    fn open(loan: Loan) -> io::Result<Self> {
        // Only this folder is sure to answer at once. A path on a hung mount would stall the daemon.
        let name = loan.path.strip_prefix("/dev/pts/").or(loan.path.strip_prefix("/dev/tty"));
        if !name.is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric())) {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC | OFlags::NONBLOCK;
        let device = open(&loan.path, flags, Mode::empty())?;
        let modes = modes_of(&device)?;
        if device_identity(device.as_fd())? != loan.identity || modes.2.contains(LocalModes::ICANON) {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(Self { device: crate::readiness::watch(Rc::new(device), Interest::READABLE)?, loan, modes })
    }

    async fn read_keys(&self, has_focus: impl Fn() -> bool) -> Result<Vec<u8>, LoanEnd> {
        loop {
            let mut ready = self.device.readable().await.map_err(|_| LoanEnd::Refused)?;
            if !has_focus() {
                return Err(LoanEnd::Refused);
            }
            self.check()?;
            let mut buffer = [0; READ];
            let read = rustix::io::read(self.device.get_ref(), &mut buffer);
            if read != Ok(READ) {
                ready.clear_ready();
            }
            let keys = match read {
                Err(Errno::AGAIN) => continue,
                Ok(0) | Err(_) => return Err(LoanEnd::Refused),
                Ok(length) => buffer[..length].to_vec(),
            };
            let is_plain = !keys.iter().any(|byte| *byte == ESC || self.loan.reserved.contains(byte));
            return if is_plain { Ok(keys) } else { Err(LoanEnd::Input(keys)) };
        }
    }

    /// Draws the change from `before` to `after` in `row`, and the frame's cursor. Returns that row on the
    /// terminal, or `None` if the change is left to the client.
    pub fn echo(&self, frame: &Frame, row: u16, before: &Row, after: &Row) -> Result<Option<u16>, LoanEnd> {
        let (Loan { origin: (x, top), size, true_color, .. }, cursor) = (&self.loan, frame.cursor);
        let fits = |start: u16, length: u16| start.saturating_add(length) < u16::MAX;
        if frame.size != *size || !fits(*x, size.cols) || !fits(*top, size.rows) {
            return Ok(None);
        }
        let area = Rect { x: *x, y: top + row, width: size.cols, height: 1 };
        let cursor = Point { x: x + cursor.col, y: top + cursor.row };
        let depth = if *true_color { ColorDepth::True } else { ColorDepth::Indexed };
        let Some(bytes) = paint_echo(before, after, area, cursor, depth) else { return Ok(None) };
        self.check()?;
        match rustix::io::write(self.device.get_ref(), bytes.as_bytes()) {
            Ok(length) if length == bytes.len() => Ok(Some(area.y)),
            Ok(0) | Err(_) => Ok(None),
            Ok(_) => Err(LoanEnd::Torn),
        }
    }

    /// Job control does not hold the daemon back, so it must see for itself that the terminal is
    /// still the client's.
    fn check(&self) -> Result<(), LoanEnd> {
        if modes_of(self.device.get_ref()).ok() == Some(self.modes) { Ok(()) } else { Err(LoanEnd::Refused) }
    }
}

fn modes_of(device: &OwnedFd) -> io::Result<(InputModes, OutputModes, LocalModes)> {
    let modes = tcgetattr(device)?;
    Ok((modes.input_modes, modes.output_modes, modes.local_modes))
}
