//! A session as clients see it: in a list, and in detail.

use std::ffi::OsString;

use pterm_proto::reply::{self, Info, State};
use pterm_proto::{Timestamp, exit};

use super::program::nearest_directory;
use super::record::abridge;
use super::{Life, Session};
use crate::sys::{self, Process};

impl Session {
    pub fn foreground(&self) -> Option<Process> {
        let Life::Live(live) = &self.life else { return None };
        Some(if self.is_at_prompt() {
            live.process
        } else {
            sys::foreground(live.process, live.wiring.master())
        })
    }

    /// Brings the stored directory up to date, for when the program is no longer there to ask.
    pub fn note_directory(&mut self) {
        if let Life::Live(live) = &self.life
            && let Some(cwd) = live.process.cwd()
            && cwd != self.record.cwd
        {
            self.record.cwd = cwd.into();
            self.save();
        }
    }

    /// Where a session that is made from this one starts.
    pub fn directory_for_sibling(&self) -> OsString {
        nearest_directory(&self.directory(self.foreground())).unwrap_or_else(|| "/".into())
    }

    fn directory(&self, foreground: Option<Process>) -> OsString {
        foreground.and_then(Process::cwd).map_or_else(|| self.record.cwd.clone(), Into::into)
    }

    pub fn program_name(&self) -> Option<String> {
        self.foreground().and_then(Process::name)
    }

    pub fn summary(&self) -> reply::Session {
        let foreground = self.foreground();
        self.stored_summary()
            .cwd(self.directory(foreground).to_string_lossy())
            .program(foreground.and_then(Process::name))
    }

    /// The summary without what only the kernel can tell, which takes far longer than the rest.
    pub fn stored_summary(&self) -> reply::Session {
        let (record, size) = (&self.record, self.transcript.screen.size());
        let end = record.run.end.as_ref();
        reply::Session::default()
            .id(record.id)
            .name(&record.name)
            .state(self.state())
            .attention(record.attention)
            .pid(if let Life::Live(live) = &self.life { Some(live.process.pid) } else { None })
            .command(abridge(record.command()))
            .cwd(record.cwd.to_string_lossy())
            .description(record.description.clone())
            .cols(size.cols)
            .rows(size.rows)
            .attached(self.viewers.attached())
            .exit_code(end.and_then(|end| end.exit_code))
            .signal(end.and_then(|end| end.signal))
            .ended_by(end.and(record.run.ended_by))
            .created_at(record.created_at)
            .last_active_at(record.last_active_at)
            .password(self.wants_password())
            .shell(record.is_shell())
            .personal(record.personal)
            .failed(self.has_failed())
            .title(abridge(self.transcript.screen.title().into()))
    }

    pub fn has_failed(&self) -> bool {
        let status = match self.state() {
            State::Exited if !self.record.is_shell() => {
                self.record.run.end.as_ref().and_then(|end| end.status())
            }
            State::Idle => self.transcript.commands.last().and_then(|command| command.end?.status),
            _ => None,
        };
        status.is_some_and(exit::is_failure)
    }

    pub fn info(&mut self, env: bool) -> Info {
        let live = if let Life::Live(live) = &self.life { Some(live) } else { None };
        let processes = live.map(|live| sys::tree(live.process, live.wiring.master())).unwrap_or_default();
        let env = env.then(|| live.map(|live| live.process.environment()).unwrap_or_default());
        let last_command = self.transcript.commands.last().map(|command| {
            reply::Command::default()
                .text(command.text.clone())
                .exit_code(command.end.and_then(|end| end.status))
                .started_at(command.started_at)
                .duration_ms(command.duration_ms())
                .from(command.from)
                .next(command.end.map(|end| end.next()))
        });
        let lines = self.transcript.snapshot();
        self.stir();
        Info::default()
            .session(self.summary())
            .last_command(last_command)
            .cpu_ms(processes.iter().map(|process| process.cpu_ms).sum::<u64>())
            .memory_bytes(processes.iter().map(|process| process.memory_bytes).sum::<u64>())
            .processes(processes)
            .uptime_ms(self.uptime_ms())
            .ended_at(self.record.run.end.as_ref().map(|end| end.at))
            .bytes_in(self.record.bytes_in)
            .bytes_out(self.transcript.bytes_out())
            .commands(self.transcript.commands.finished)
            .restarts(self.record.starts.saturating_sub(1))
            .first_line(lines.first())
            .next_line(lines.next())
            .read_mark(self.record.read_mark)
            .history_bytes(self.transcript.history.bytes())
            .notes(self.notes())
            .env(env)
    }

    pub fn uptime_ms(&self) -> u64 {
        let run = &self.record.run;
        (run.end.as_ref().map_or_else(Timestamp::now, |end| end.at) - run.started_at).as_millis() as u64
    }

    /// What was lost or cannot be known.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.transcript.losses();
        if self.record.damaged {
            notes.push(
                "its stored record was damaged or deleted, so details and history may be missing".into(),
            );
        }
        if self.record.run.end.as_ref().is_some_and(|end| end.state != State::Lost && end.status().is_none())
        {
            notes.push("its exit status is unknown, since the keeper that started it was killed".into());
        }
        notes
    }

    pub fn screen(&mut self, color: bool) -> reply::Screen {
        self.stir();
        let screen = &mut self.transcript.screen;
        let line = |row: &pterm_proto::view::Row| {
            let mut text = String::new();
            if color {
                row.write_styled(&mut text)
            } else {
                text = row.text()
            }
            text.trim_end_matches(' ').to_owned()
        };
        reply::Screen::default()
            .lines(screen.rows().iter().map(line).collect::<Vec<_>>())
            .cols(screen.size().cols)
            .rows(screen.size().rows)
            .cursor(screen.cursor())
            .alternate(screen.modes().alternate)
            .title(screen.title())
    }
}
