//! A session's program through its life.

use std::rc::Rc;

use pterm_proto::peer::Caller;
use tokio::task::AbortHandle;

use super::program_io::ProgramIo;
use crate::sys::Process;

pub enum Lifecycle {
    /// The keeper is starting the program.
    Spawning,
    Running(RunningProgram),
    Finished,
    /// The session is deleted, though a task may still hold its handle.
    Removed,
}

pub struct RunningProgram {
    process: Process,
    io: ProgramIo,
    /// The tasks that read the program's outputs.
    readers: Vec<AbortHandle>,
    /// Who gave the shell its running command. If that ends the shell, a new one starts as theirs.
    respawn_as: Option<Rc<Caller>>,
}

impl RunningProgram {
    pub(super) fn new(process: Process, io: ProgramIo, readers: Vec<AbortHandle>) -> Self {
        Self { process, io, readers, respawn_as: None }
    }

    pub fn process(&self) -> Process {
        self.process
    }

    pub fn io(&self) -> &ProgramIo {
        &self.io
    }

    pub fn io_mut(&mut self) -> &mut ProgramIo {
        &mut self.io
    }

    /// Sets whose new shell replaces this one if it ends now, and returns whose it was before.
    pub fn respawn_as(&mut self, caller: Option<Rc<Caller>>) -> Option<Rc<Caller>> {
        std::mem::replace(&mut self.respawn_as, caller)
    }

    /// Closes the daemon's ends of the terminal or the pipes.
    pub(super) fn hang_up(&mut self) {
        *self = Self::new(self.process, ProgramIo::recover(Vec::new()), Vec::new());
    }
}

impl Drop for RunningProgram {
    fn drop(&mut self) {
        self.readers.iter().for_each(AbortHandle::abort);
    }
}
