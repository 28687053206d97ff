//! A session: one program, its screen and its history.
//!
//! All of the daemon is one thread. A session's state is borrowed only between `await`s, so a task
//! that checks it and then awaits [`Handle::changed`] misses nothing.

mod commands;
mod describe;
mod end;
mod environment;
mod events;
mod host;
mod inlet;
mod input;
mod intake;
mod line;
pub mod name;
mod output;
pub mod program;
mod record;
mod seen;
mod start;
mod state;
mod tap;
mod tend;
mod transcript;
mod typewriter;
mod viewers;
mod weave;
mod wiring;

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

pub use commands::{Command, Outcome, Phase};
pub use environment::refresh_agent;
pub use host::Host;
pub use inlet::Stroke;
pub use input::{Typed, Typist};
pub use intake::Intake;
use pterm_proto::peer::Caller;
use pterm_proto::{ErrorCode, Result, SessionId};
pub use record::{Purpose, Record, Staged, abridge, spell};
pub use seen::Seen;
use serde::{Deserialize, Serialize};
pub use start::Begin;
use state::Activity;
pub use tap::Tap;
use tokio::sync::Notify;
use tokio::task::AbortHandle;
use tokio::time::Instant;
pub use transcript::Transcript;
pub use viewers::Viewer;
pub use wiring::Key;
use wiring::Wiring;

use crate::store::state_file::StateFile;
use crate::sys::Process;

/// A terminal has only the first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stream {
    Output,
    Errors,
}

impl Stream {
    pub const BOTH: [Self; 2] = [Self::Output, Self::Errors];

    fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

pub struct Session {
    pub host: Rc<Host>,
    pub record: Record,
    pub transcript: Transcript,
    pub life: Life,
    pub activity: Activity,
    pub viewers: viewers::Viewers,
    /// The lines up to the read mark that were on the screen when they were read.
    pub seen: Seen,
    /// The last input, for telling its echo from output. It is never stored, so a new daemon lacks it.
    pub typed: Option<Typed>,
    /// Whether the input so far ends inside the brackets of a paste.
    in_paste: bool,
    /// Its program has ended or is about to, only to be started again.
    pub restarting: bool,
    pub tap: Option<Tap>,
    /// How many waits watch it.
    pub waiters: usize,
    state_file: StateFile,
    /// Whether the record has changed since it was stored.
    unsaved: bool,
    /// When to give up memory and descriptors, unless something happens first.
    rest_at: Option<Instant>,
    changed: Rc<Notify>,
}

pub enum Life {
    /// The keeper is starting its program.
    Spawning,
    Live(Live),
    Over,
    Removed,
}

pub struct Live {
    pub process: Process,
    pub wiring: Wiring,
    /// Who gave the shell its running command, and so supplies a new shell if that ends this one.
    pub heir: Option<Rc<Caller>>,
    pumps: Vec<AbortHandle>,
}

impl Drop for Live {
    fn drop(&mut self) {
        self.pumps.iter().for_each(AbortHandle::abort);
    }
}

#[derive(Clone)]
pub struct Handle {
    pub id: SessionId,
    session: Rc<RefCell<Session>>,
    changed: Rc<Notify>,
}

impl Handle {
    /// A session with no program, as yet or any more.
    pub fn new(host: Rc<Host>, record: Record, state_file: StateFile, transcript: Transcript) -> Self {
        let (id, changed) = (record.id, Rc::new(Notify::new()));
        let session = Session {
            host,
            activity: Activity::new(),
            record,
            transcript,
            life: Life::Over,
            viewers: viewers::Viewers::default(),
            seen: Seen::default(),
            typed: None,
            in_paste: false,
            restarting: false,
            tap: None,
            waiters: 0,
            state_file,
            unsaved: false,
            rest_at: None,
            changed: changed.clone(),
        };
        let handle = Self { id, session: Rc::new(RefCell::new(session)), changed };
        crate::task::spawn(handle.clone().tend());
        handle
    }

    pub fn get(&self) -> RefMut<'_, Session> {
        self.session.borrow_mut()
    }

    /// Completes at the first change after this call, also one that comes before the `await`.
    pub fn changed(&self) -> tokio::sync::futures::Notified<'_> {
        self.changed.notified()
    }

    /// Returns once `done` holds, and says whether it came to that within `patience`.
    pub async fn until(
        &self,
        patience: std::time::Duration,
        mut done: impl FnMut(&mut Session) -> bool,
    ) -> bool {
        if done(&mut self.get()) {
            return true;
        }
        let _watching = self.watch();
        let wait = async {
            while !done(&mut self.get()) {
                self.changed().await;
            }
        };
        tokio::time::timeout(patience, wait).await.is_ok()
    }

    /// Keeps the session's state fresh for as long as the guard lives.
    pub fn watch(&self) -> Watching {
        self.get().waiters += 1;
        self.changed.notify_waiters();
        Watching(self.clone())
    }
}

pub struct Watching(Handle);

impl Drop for Watching {
    fn drop(&mut self) {
        self.0.get().waiters -= 1;
        self.0.changed.notify_waiters();
    }
}

impl Session {
    pub fn is_live(&self) -> bool {
        matches!(self.life, Life::Spawning | Life::Live(_))
    }

    /// Its running program, or the error that says what to do about there being none.
    pub fn live(&mut self) -> Result<&mut Live> {
        let (name, state) = (&self.record.name, self.state());
        match &mut self.life {
            Life::Live(live) => Ok(live),
            _ => Err(ErrorCode::Finished
                .because(format!("session {name:?} has finished ({state}): read its output, or restart it"))),
        }
    }

    /// Wakes those who watch it. Call it after any change, and after a look that woke the screen.
    pub fn stir(&mut self) {
        self.rest_at.get_or_insert_with(|| Instant::now() + tend::REST_AFTER);
        self.changed.notify_waiters();
    }

    /// Wakes those who watch it, for a change that leaves nothing to put to rest.
    pub fn wake(&self) {
        self.changed.notify_waiters();
    }

    /// The read mark, or an earlier line that was redrawn after it was read.
    pub fn unread_from(&mut self) -> pterm_proto::Line {
        self.seen
            .first_change(&mut self.transcript)
            .unwrap_or(self.record.read_mark)
            .min(self.record.read_mark)
    }

    /// Stores the record now.
    pub fn save(&mut self) {
        if matches!(self.life, Life::Removed) {
            return;
        }
        let stored = self.state_file.store(&self.record);
        if let Err(error) = &stored {
            tracing::debug!("cannot store the record of {:?}: {error}", self.record.name);
        }
        self.unsaved = stored.is_err();
    }

    /// Stores the record when the session next comes to rest.
    pub fn save_later(&mut self) {
        self.unsaved = true;
        self.stir();
    }

    /// Stores everything, and gives up what an idle session does not need.
    pub fn rest(&mut self) {
        self.rest_at = None;
        if matches!(self.life, Life::Removed) {
            return;
        }
        self.note_directory();
        self.transcript.rest();
        if self.unsaved {
            self.save();
        }
        if self.viewers.is_empty() {
            self.transcript.screen.sleep();
        }
        self.host.tidy.notify_one();
    }
}
