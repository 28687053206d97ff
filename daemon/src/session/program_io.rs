//! The descriptors between the daemon and a running program.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::rc::Rc;

use pterm_proto::{SessionId, Size};
use rustix::fs::OFlags;
use rustix::termios::{InputModes, OptionalActions, Winsize};

use super::input_queue::{InputQueue, InputTarget, PendingInput};
use super::pty_writer::PtyWriter;
use crate::keeper::KeeperLink;
use crate::sys;

/// The keeper's keys for what belongs to a session.
#[derive(Clone, Copy)]
pub enum KeeperKey {
    /// The program, with its outputs. The note is its record at the start.
    Program,
    /// The pipe that is its standard input.
    Stdin,
    /// Input that a restarting daemon had not written yet, as a note.
    PendingInput,
}

impl KeeperKey {
    pub const ALL: [Self; 3] = [Self::Program, Self::Stdin, Self::PendingInput];

    pub fn of(self, id: SessionId) -> String {
        format!("{}/{}", ["program", "stdin", "unwritten"][self as usize], id.0)
    }
}

pub struct ProgramIo {
    /// A terminal's master, or the pipes of standard output and standard error.
    outputs: Vec<Rc<OwnedFd>>,
    terminal: Option<Rc<InputQueue>>,
    stdin: Option<Rc<InputQueue>>,
}

impl ProgramIo {
    /// A new terminal, and the program's end of it.
    ///
    /// The daemon keeps that end open too. A program may close its terminal and open it again, and
    /// meanwhile the master would read as hung up.
    pub fn terminal(size: Size) -> io::Result<(Self, Rc<OwnedFd>)> {
        let (master, slave) = sys::open_terminal()?;
        let mut mode = rustix::termios::tcgetattr(&master)?;
        mode.input_modes |= InputModes::IUTF8;
        rustix::termios::tcsetattr(&master, OptionalActions::Now, &mode)?;
        let slave = Rc::new(slave);
        let io = Self::on_master(Rc::new(master), Some(slave.clone()));
        io.resize(size);
        Ok((io, slave))
    }

    fn on_master(master: Rc<OwnedFd>, slave: Option<Rc<OwnedFd>>) -> Self {
        let terminal = InputQueue::new(InputTarget::Terminal(Rc::new(PtyWriter::new(master.clone(), slave))));
        Self { outputs: vec![master], terminal: Some(terminal), stdin: None }
    }

    /// Two new pipes, and the program's ends of them.
    pub fn pipes() -> io::Result<(Self, [Rc<OwnedFd>; 2])> {
        let [(output, stdout), (errors, stderr)] = [pipe()?, pipe()?];
        for end in [&output, &errors] {
            rustix::fs::fcntl_setfl(end, OFlags::NONBLOCK)?;
        }
        Ok((Self { outputs: vec![output, errors], terminal: None, stdin: None }, [stdout, stderr]))
    }

    /// Rebuilds this from the descriptors that the keeper held.
    pub fn recover(outputs: Vec<Rc<OwnedFd>>) -> Self {
        match outputs.as_slice() {
            [master] => Self::on_master(master.clone(), sys::open_slave(master.as_fd()).ok().map(Rc::new)),
            _ => Self { outputs, terminal: None, stdin: None },
        }
    }

    /// Makes a pipe for standard input, and returns the program's end.
    pub fn open_stdin(&mut self, id: SessionId, keeper: &Rc<KeeperLink>) -> io::Result<Rc<OwnedFd>> {
        let (theirs, ours) = pipe()?;
        self.set_stdin(ours, id, keeper)?;
        Ok(theirs)
    }

    pub fn set_stdin(&mut self, end: Rc<OwnedFd>, id: SessionId, keeper: &Rc<KeeperLink>) -> io::Result<()> {
        rustix::fs::fcntl_setfl(&end, OFlags::NONBLOCK)?;
        self.close_stdin();
        let (keeper, key) = (keeper.clone(), KeeperKey::Stdin.of(id));
        keeper.hold(&key, Vec::new(), vec![end.clone()]);
        self.stdin =
            Some(InputQueue::new(InputTarget::Pipe { end, closed: Box::new(move || keeper.release(&key)) }));
        Ok(())
    }

    pub fn close_stdin(&mut self) {
        if let Some(stdin) = self.stdin.take() {
            stdin.close();
        }
    }

    /// Takes the input that is not written yet, as a note for the next daemon.
    pub fn hand_over(&self) -> Option<Vec<u8>> {
        let pending = [&self.terminal, &self.stdin].map(|queue| queue.as_ref()?.hand_over());
        postcard::to_stdvec(&pending).ok().filter(|_| pending.iter().any(Option::is_some))
    }

    /// Queues the input in a note from [`hand_over`](Self::hand_over).
    pub fn take_over(&self, note: &[u8]) {
        let pending: [Option<PendingInput>; 2] = postcard::from_bytes(note).unwrap_or_default();
        for pair in [&self.terminal, &self.stdin].into_iter().zip(pending) {
            if let (Some(queue), Some(pending)) = pair {
                queue.take_over(pending);
            }
        }
    }

    pub fn outputs(&self) -> &[Rc<OwnedFd>] {
        &self.outputs
    }

    pub fn terminal_input(&self) -> Option<&Rc<InputQueue>> {
        self.terminal.as_ref()
    }

    pub fn stdin(&self) -> Option<&Rc<InputQueue>> {
        self.stdin.as_ref()
    }

    /// Where typed input goes.
    pub fn keyboard(&self) -> Option<&Rc<InputQueue>> {
        self.terminal.as_ref().or(self.stdin.as_ref())
    }

    pub fn master(&self) -> Option<BorrowedFd<'_>> {
        self.terminal.as_ref().and(self.outputs.first()).map(AsFd::as_fd)
    }

    pub fn resize(&self, size: Size) {
        if let Some(master) = self.master() {
            let size = Winsize { ws_row: size.rows, ws_col: size.cols, ws_xpixel: 0, ws_ypixel: 0 };
            let _ = rustix::termios::tcsetwinsize(master, size);
        }
    }
}

impl Drop for ProgramIo {
    fn drop(&mut self) {
        self.terminal.iter().chain(&self.stdin).for_each(|queue| queue.close());
    }
}

fn pipe() -> io::Result<(Rc<OwnedFd>, Rc<OwnedFd>)> {
    let (read, write) = io::pipe()?;
    Ok((Rc::new(read.into()), Rc::new(write.into())))
}
