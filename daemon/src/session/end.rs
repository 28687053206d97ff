//! The end of a session's program: seeing it, recording it, and bringing it about.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::peer::Caller;
use pterm_proto::reply::{EndedBy, EventKind, State};
use pterm_proto::{ErrorCode, Result, Timestamp};
use tokio::time::Instant;

use super::commands::{Command, Outcome};
use super::record::{End, Purpose, Run};
use super::wiring::{Key, Wiring};
use super::{Begin, Handle, Life, Session};
use crate::keeper::{Exit, Exiting};
use crate::sys;

/// The most that is read after a program's exit. A background job could write for ever.
const LAST_OUTPUT: u64 = 2 << 20;

/// How long processes have to leave once their terminal has closed.
const HANG_UP: Duration = Duration::from_secs(1);

impl Handle {
    /// A program's end comes from `wait`, never from its terminal: a background job can hold that open.
    pub(super) async fn see_out(self, program: Exiting) {
        let process = program.process;
        let exit = program.exit().await;
        let mut ended_jobs = false;
        if self.get().record.purpose == Purpose::OneShot {
            self.get().read_ahead(LAST_OUTPUT);
            let left = !sys::members(process).is_empty();
            ended_jobs = left || exit.is_some_and(|exit| exit.left_others);
            if left {
                sys::end_session(process, false).await;
            }
        }
        let heir = self.get().close(exit, ended_jobs);
        if let Some(caller) = heir
            && self.start(&caller, Begin::default()).await.is_ok()
        {
            return;
        }
        self.get().announce_end();
    }

    /// Ends all of the session's processes, and returns when they are gone.
    pub async fn kill(self, by: EndedBy, force: bool) -> Result<()> {
        self.until(Duration::MAX, |session| !matches!(session.life, Life::Spawning)).await;
        let (process, starts) = {
            let mut session = self.get();
            let Life::Live(live) = &session.life else { return Ok(()) };
            let process = live.process;
            session.note_directory();
            session.record.run.ended_by.get_or_insert(by);
            session.save();
            (process, session.record.starts)
        };
        let mut survivors = sys::end_session(process, force).await;
        // What runs as another user, under sudo say, takes no signal from us. It does from its terminal.
        if !survivors.is_empty() {
            self.get().hang_up(process);
            let give_up = Instant::now() + HANG_UP;
            while !sys::members(process).is_empty() && Instant::now() < give_up {
                tokio::time::sleep(HANG_UP / 50).await;
            }
            survivors = sys::end_session(process, true).await;
        }
        if !process.is_alive() {
            self.until(Duration::from_secs(10), |session| {
                !session.is_live() || session.record.starts != starts
            })
            .await;
        }
        if survivors.is_empty() {
            return Ok(());
        }
        let name = &self.get().record.name;
        Err(ErrorCode::Failed.because(format!("could not end {} in session {name:?}", survivors.join(", "))))
    }
}

impl Session {
    /// Closes the terminal or the pipes of `process`, if that is still the session's program.
    fn hang_up(&mut self, process: sys::Process) {
        self.read_ahead(LAST_OUTPUT);
        if let Life::Live(live) = &mut self.life
            && live.process == process
        {
            live.pumps.drain(..).for_each(|pump| pump.abort());
            live.wiring = Wiring::recover(Vec::new());
            self.host.keeper.close(&Key::Program.of(self.record.id));
        }
    }

    /// Records the program's end. Returns who supplies a new shell, where a command of `run` ended this one.
    fn close(&mut self, exit: Option<Exit>, ended_jobs: bool) -> Option<Rc<Caller>> {
        self.read_ahead(LAST_OUTPUT);
        self.transcript.release_held();
        let status = exit.map(|exit| ExitStatus::from_raw(exit.status));
        let ended_by = self.record.run.ended_by;
        let end = End::default()
            .at(Timestamp::now())
            .state(if ended_by.is_some() { State::Killed } else { State::Exited })
            .exit_code(status.and_then(|status| status.code()))
            .signal(status.and_then(|status| status.signal()))
            .ended_jobs(ended_jobs);
        let Life::Live(live) = &mut self.life else { return None };
        let heir = live.heir.take().filter(|_| ended_by.is_none());
        if self.transcript.commands.running().is_some() {
            let to = self.transcript.screen.position();
            let outcome = Outcome::default().to(to).status(end.status()).ended_by(ended_by).ended_shell(true);
            if let Some(command) = self.transcript.commands.finish(outcome, &self.record) {
                self.command_ended(&command);
            }
            self.transcript.checkpoint();
        }
        (self.life, self.record.run.end) = (Life::Over, Some(end));
        // Stored before the keeper forgets it.
        self.save();
        self.host.keeper.release(&Key::Program.of(self.record.id));
        self.stir();
        heir
    }

    pub(super) fn command_ended(&mut self, command: &Command) {
        if let Life::Live(live) = &mut self.life {
            live.heir = None;
            live.wiring.close_stdin();
        }
        self.note_directory();
        let end = command.end.unwrap_or_default();
        self.emit(EventKind::CommandDone, |event| {
            let text = command.text.clone().unwrap_or_default();
            event
                .command(text)
                .exit_code(end.status)
                .ended_by(end.ended_by)
                .duration_ms(command.duration_ms())
        });
    }

    fn announce_end(&mut self) {
        let Run { started_at, ended_by, end: Some(end), .. } = self.record.run.clone() else { return };
        let duration = (end.at - started_at).as_millis() as u64;
        self.emit(EventKind::Ended, |event| {
            event.exit_code(end.exit_code).signal(end.signal).ended_by(ended_by).duration_ms(duration)
        });
        self.host.tidy.notify_one();
    }

    /// Records that the program is gone, and that nobody saw it end.
    pub fn declare_lost(&mut self) {
        let to = self.transcript.screen.position();
        if self
            .transcript
            .commands
            .finish(Outcome::default().to(to).ended_shell(true), &self.record)
            .is_some()
        {
            self.transcript.checkpoint();
        }
        self.record.run.end = Some(End::default().at(Timestamp::now()).state(State::Lost));
        self.save();
    }
}
