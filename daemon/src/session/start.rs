//! Starting a session's program, and taking one over from an earlier daemon.

use std::io;
use std::time::Duration;

use pterm_proto::peer::Caller;
use pterm_proto::reply::EventKind;
use pterm_proto::request::Program;
use pterm_proto::{Result, Timestamp};

use super::inlet::Unwritten;
use super::record::{Input, Run};
use super::wiring::{Key, Wiring};
use super::{Handle, Life, Live, Session, Stream, Tap, Typed, program};
use crate::hooks;
use crate::keeper::{Exec, Exiting, Held};

/// What differs from one start of a session's program to the next.
#[derive(Clone, Copy, Default)]
pub struct Begin {
    pub kill_after: Option<Duration>,
    /// Whether standard input is a pipe, though the outputs are a terminal.
    pub stdin: bool,
    /// Whether a client is about to pass all output on.
    pub tapped: bool,
}

impl Handle {
    /// Starts the program of a session that has none running.
    pub async fn start(&self, caller: &Caller, begin: Begin) -> Result<()> {
        let before = self.get().record.clone();
        let prepared = self.get().prepare(caller, begin);
        let started = match prepared {
            Ok(()) => self.spawn(caller, begin).await,
            Err(error) => Err(error),
        };
        match started {
            Ok((wiring, program)) => {
                self.go_live(wiring, program);
                self.get().emit(EventKind::Started, |event| event);
                Ok(())
            }
            Err(error) => {
                let mut session = self.get();
                (session.life, session.record, session.tap) = (Life::Over, before, None);
                session.host.keeper.release(&Key::Program.of(self.id));
                session.save();
                session.stir();
                Err(error)
            }
        }
    }

    async fn spawn(&self, caller: &Caller, begin: Begin) -> Result<(Wiring, Exiting)> {
        let (host, mut record) = {
            let session = self.get();
            (session.host.clone(), session.record.clone())
        };
        if record.sudo {
            program::check_sudo(&record.argv, caller).await?;
        }
        // A full disk is just when someone needs a shell, to make room.
        let mut first = program::exec(&host, &record, caller);
        if first.is_err() && !std::mem::replace(&mut record.shell_in_memory, true) {
            self.get().record.shell_in_memory = true;
            self.get().save();
            first = program::exec(&host, &record, caller);
        }
        let exec = first?;
        let attempt = async |exec: Exec| -> io::Result<(Wiring, Exiting)> {
            let (mut wiring, [stdout, stderr]) = match record.pipe {
                true => Wiring::pipes()?,
                false => {
                    Wiring::terminal(record.size).map(|(wiring, slave)| (wiring, [slave.clone(), slave]))?
                }
            };
            let stdin = if record.pipe || begin.stdin {
                wiring.open_stdin(self.id, &host.keeper)?
            } else {
                stdout.clone()
            };
            let note = postcard::to_stdvec(&record).map_err(io::Error::other)?;
            let (key, outputs) = (Key::Program.of(self.id), wiring.outputs.clone());
            Ok((wiring, host.keeper.spawn(&key, note, exec, [stdin, stdout, stderr], outputs).await?))
        };
        let mut pause = Duration::from_millis(10);
        loop {
            match attempt(exec.clone()).await {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock && pause < Duration::from_secs(2) => {
                    tokio::time::sleep(pause).await;
                    pause *= 2;
                }
                outcome => return outcome.map_err(|error| program::refusal(&exec.program, &error)),
            }
        }
    }

    /// Goes on with a program that an earlier daemon left with the keeper.
    pub fn take_over(&self, outputs: Held, stdin: Option<Held>, unwritten: Option<Held>) {
        let Some(program) = outputs.program else { return };
        let keeper = self.get().host.keeper.clone();
        let mut wiring = Wiring::recover(outputs.descriptors);
        if let Some(end) = stdin.and_then(|mut stdin| stdin.descriptors.pop()) {
            let _ = wiring.set_stdin(end, self.id, &keeper);
        }
        keeper.release(&Key::Unwritten.of(self.id));
        let left: [Option<Unwritten>; 2] =
            unwritten.and_then(|held| postcard::from_bytes(&held.note).ok()).unwrap_or_default();
        for (inlet, left) in [&wiring.terminal, &wiring.stdin].into_iter().zip(left) {
            if let (Some(inlet), Some(left)) = (inlet, left) {
                inlet.take_over(left);
            }
        }
        // The last daemon may have died between the two halves of a resize.
        wiring.resize(self.get().transcript.screen.size());
        self.go_live(wiring, program);
        let mut session = self.get();
        session.tap = session.record.run.tapped.then(|| Tap::at(session.transcript.bytes_out()));
        if let Some(by) = session.record.run.ended_by {
            crate::task::spawn(self.clone().kill(by, false));
        }
    }

    fn go_live(&self, wiring: Wiring, program: Exiting) {
        let pumps = (Stream::BOTH.into_iter().zip(wiring.outputs.clone()))
            .map(|(stream, source)| crate::task::spawn(self.clone().pump(stream, source)).abort_handle())
            .collect();
        let mut session = self.get();
        session.life = Life::Live(Live { process: program.process, wiring, heir: None, pumps });
        session.begin_activity();
        session.stir();
        crate::task::spawn(self.clone().see_out(program));
    }
}

impl Session {
    fn prepare(&mut self, caller: &Caller, begin: Begin) -> Result<()> {
        let again = self.record.starts > 0;
        let program = match &self.record.resume {
            Some(script) if again => Program::Script(script.clone()),
            _ => self.record.program.clone(),
        };
        // A shell that is started again is the same shell, whoever asks.
        if !(again && program == Program::Shell && self.record.is_shell() && !self.record.argv.is_empty()) {
            self.record.argv = program::argv(&self.host, &program, self.record.purpose, caller)?;
        }
        let dialect = program::dialect(&self.record);
        if again {
            let last = (dialect.is_some() || program == Program::Shell).then_some(&self.record.cwd);
            let dir = last.and_then(|dir| program::nearest_directory(dir));
            let dir = dir.unwrap_or_else(|| self.record.first_cwd.clone());
            self.record.cwd = program::directory(Some(&dir), caller)?.into();
            self.host.make_dirs(self.record.id, self.record.in_memory)?;
            self.transcript.start_over(self.record.pipe);
        }
        let (now, from) =
            (Timestamp::now(), if again { self.transcript.screen.position() } else { Default::default() });
        let run = Run::default().started_at(now).from(from.line).dialect(dialect).tapped(begin.tapped);
        self.record.run = run.deadline(begin.kill_after.map(|time| now + time));
        self.record.input = Input::default().at(from);
        self.record.hookless = hooks::is_hook(caller);
        (self.record.last_active_at, self.record.attention) = (now, false);
        self.record.starts += 1;
        self.tap = begin.tapped.then(|| Tap::at(self.transcript.bytes_out()));
        (self.life, self.typed, self.in_paste) = (Life::Spawning, Some(Typed::default()), false);
        self.save();
        Ok(())
    }

    /// Leaves input that is not written yet with the keeper, for the next daemon.
    pub fn hand_over_input(&mut self) {
        let Life::Live(Live { wiring, .. }) = &self.life else { return };
        let left = [&wiring.terminal, &wiring.stdin].map(|inlet| inlet.as_ref()?.hand_over());
        if left.iter().any(Option::is_some)
            && let Ok(note) = postcard::to_stdvec(&left)
        {
            self.host.keeper.hold(&Key::Unwritten.of(self.record.id), note, Vec::new());
        }
    }
}
