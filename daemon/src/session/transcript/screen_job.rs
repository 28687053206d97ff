//! Work that goes over every cell of the screen.
//!
//! With a colour in each of half a million cells, such work takes a tenth of a second. So a heavy screen
//! moves to a thread for it, and its output waits in the terminal meanwhile. Tasks wait for its return with
//! [`Handle::screen_returned`](crate::session::Handle::screen_returned). One that needs the cells sooner
//! blocks until the job is done, which is slow but never wrong.

use std::mem::{replace, take};
use std::sync::mpsc::{Receiver, sync_channel};

use pterm_proto::Size;
use pterm_screen::{Effects, Screen};
use tokio::sync::watch;

use super::Transcript;
use crate::session::screen_cache::ScreenCache;
use crate::store::history::Snapshot;

/// A screen is heavy with more cells than this, if its last snapshot and the output since then also come
/// to more bytes than this. With fewer of either it cannot hold many styles.
const HEAVY_CELLS: usize = 40_000;
const HEAVY_BYTES: u64 = 512 << 10;

/// The most history that a resize reads to fill the rows that it frees.
const MAX_RECALLED_BYTES: usize = 256 << 10;

pub(super) enum ScreenWork {
    Wake,
    /// Work out what waits and reads ask of the screen.
    FillCache,
    Checkpoint,
    Sleep {
        checkpoint: bool,
    },
    /// The history is there to fill freed rows from, unless it must stay as it is.
    Resize {
        size: Size,
        history: Option<Box<Snapshot>>,
    },
}

/// A screen that is on another thread.
pub(super) struct ScreenJob {
    result: Receiver<JobState>,
    /// Closes once the result is there.
    end: watch::Receiver<()>,
}

/// What a job takes with it, and brings back.
struct JobState {
    screen: Screen,
    effects: Effects,
    cache: ScreenCache,
    /// The screen's part of a checkpoint that is now due.
    snapshot: Option<Vec<u8>>,
}

impl ScreenWork {
    fn run(self, state: &mut JobState) {
        let JobState { screen, effects, cache, snapshot } = state;
        match self {
            Self::Wake => screen.wake(),
            Self::FillCache => cache.fill(screen),
            Self::Checkpoint => *snapshot = Some(screen.snapshot()),
            Self::Sleep { checkpoint } => {
                screen.sleep();
                *snapshot = checkpoint.then(|| screen.snapshot());
            }
            Self::Resize { size, history } => {
                let freed = screen.resize(size, effects);
                history.filter(|_| freed > 0).into_iter().for_each(|history| recall(screen, &history, freed));
                *snapshot = Some(screen.snapshot());
            }
        }
    }
}

/// Brings the last lines of the history back to a screen that has gained `rows` blank rows.
fn recall(screen: &mut Screen, history: &Snapshot, rows: u16) {
    let wanted = screen.recallable(rows);
    let (from, lines) = history.lines(wanted.start, (wanted.end - wanted.start) as usize, MAX_RECALLED_BYTES);
    // A line that could not be read must not come back as blank.
    let is_whole = from + lines.len() as u64 == wanted.end && !history.has_loss();
    let is_short = lines.iter().all(|line| line.len() <= MAX_RECALLED_BYTES);
    screen.recall(if is_whole && is_short { &lines } else { &[] }, rows);
}

impl Transcript {
    pub fn is_screen_heavy(&self) -> bool {
        let size = self.screen.size();
        usize::from(size.cols) * usize::from(size.rows) > HEAVY_CELLS
            && self.snapshot_bytes + self.unsaved() > HEAVY_BYTES
    }

    pub fn is_screen_away(&self) -> bool {
        self.job.is_some()
    }

    /// Completes when the job that has the screen is done, if there is one.
    pub fn job_end(&self) -> Option<impl Future<Output = ()> + use<>> {
        let mut end = self.job.as_ref()?.end.clone();
        Some(async move { drop(end.changed().await) })
    }

    /// Begins to wake a heavy screen, unless it is awake.
    pub fn start_waking(&mut self) {
        if self.is_screen_heavy() && self.screen.is_asleep() && !self.is_screen_away() {
            self.start_job(ScreenWork::Wake);
        }
    }

    /// Whether the screen is heavy, and its cache has yet to be filled.
    pub fn lacks_cache(&mut self) -> bool {
        self.is_screen_heavy() && !self.cache.at(self.version()).is_full()
    }

    /// Begins to fill a heavy screen's cache. Returns false if there is no need.
    pub fn start_filling_cache(&mut self) -> bool {
        let is_needed = self.lacks_cache();
        if is_needed {
            self.start_job(ScreenWork::FillCache);
        }
        is_needed
    }

    /// Takes a checkpoint, or on a heavy screen begins to.
    pub fn start_checkpoint(&mut self) {
        self.start_job(ScreenWork::Checkpoint);
    }

    /// Does `work`, or on a heavy screen begins it.
    pub(super) fn start_job(&mut self, work: ScreenWork) {
        self.finish_job();
        let (is_heavy, version) = (self.is_screen_heavy(), self.version());
        let size = if let ScreenWork::Resize { size, .. } = work { size } else { self.screen.size() };
        let placeholder = self.screen.placeholder(size);
        let mut state = JobState {
            screen: replace(&mut self.screen, placeholder),
            effects: take(&mut self.effects),
            cache: take(self.cache.at(version)),
            snapshot: None,
        };
        if !is_heavy {
            work.run(&mut state);
            return self.take_back(state);
        }
        let ((give, result), (running, end)) = (sync_channel(1), watch::channel(()));
        crate::task::start_thread(move || {
            work.run(&mut state);
            drop((give.send(state), running));
        });
        self.job = Some(ScreenJob { result, end });
    }

    /// Takes the screen back, and blocks for that if its job is still running.
    pub fn finish_job(&mut self) {
        if let Some(job) = self.job.take() {
            // Only a panic drops the sender, and a panic ends the daemon wherever it happens.
            self.take_back(job.result.recv().expect("work on the screen panicked"));
        }
    }

    /// Takes the screen back if its job is done.
    pub fn poll_job(&mut self) {
        if self.job.as_ref().is_some_and(|job| job.end.has_changed().is_err()) {
            self.finish_job();
        }
    }

    fn take_back(&mut self, JobState { screen, effects, cache, snapshot }: JobState) {
        (self.screen, self.effects, self.cache) = (screen, effects, cache);
        self.commit();
        if let Some(snapshot) = snapshot {
            // The checkpoint has the recalled lines before the history gives them up.
            self.store_checkpoint(snapshot);
            if self.screen.committed() < self.history.next() {
                self.history.rewind(self.screen.committed());
            }
        }
    }
}
