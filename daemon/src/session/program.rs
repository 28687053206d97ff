//! A session's program through its life.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use pterm_proto::peer::Caller;
use tokio::sync::Mutex;
use tokio::task::AbortHandle;

use super::late_hooks::LateHooks;
use super::program_io::ProgramIo;
use crate::sys::{IdleCache, ProcessId};

pub enum Lifecycle {
    /// The keeper is starting the program.
    Spawning,
    Running(RunningProgram),
    Finished,
    /// The session is deleted, though a task may still hold its handle.
    Removed,
}

pub struct RunningProgram {
    process: ProcessId,
    idle_foreground: Box<IdleCache<(Option<String>, Option<PathBuf>)>>,
    io: ProgramIo,
    /// The tasks that read the program's outputs.
    readers: Vec<AbortHandle>,
    /// Who gave the shell its running command. If that ends the shell, a new one starts as theirs.
    respawn_as: Option<Rc<Caller>>,
    /// Held by the call that is giving the shell a command.
    staging: Arc<Mutex<()>>,
    /// The connections that have fed the standard input of the last commands, oldest first.
    feeders: VecDeque<u64>,
    pub(super) late_hooks: LateHooks,
}

impl RunningProgram {
    pub(super) fn new(process: ProcessId, io: ProgramIo, readers: Vec<AbortHandle>) -> Self {
        let (respawn_as, staging, feeders, late_hooks) = Default::default();
        Self {
            process,
            idle_foreground: Box::default(),
            io,
            readers,
            respawn_as,
            staging,
            feeders,
            late_hooks,
        }
    }

    pub fn process(&self) -> ProcessId {
        self.process
    }

    /// The name and directory of the foreground program, for as long as nothing in the session runs.
    pub(super) fn idle_foreground(&self) -> &IdleCache<(Option<String>, Option<PathBuf>)> {
        &self.idle_foreground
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

    pub fn staging(&self) -> Arc<Mutex<()>> {
        self.staging.clone()
    }

    /// Notes that this connection feeds the standard input of the running command.
    pub fn note_feeder(&mut self, connection: u64) {
        const MAX_FEEDERS: usize = 64;
        self.feeders.drain(..self.feeders.len().saturating_sub(MAX_FEEDERS));
        self.feeders.push_back(connection);
    }

    /// Whether the input that this connection sends was meant for an earlier command.
    pub fn is_late_feeder(&self, connection: u64) -> bool {
        self.feeders.back() != Some(&connection) && self.feeders.contains(&connection)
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
