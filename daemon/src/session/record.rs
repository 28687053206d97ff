//! What is stored of a session, apart from its output.
//!
//! No process id is among it, so none can be stale; nor is the inherited environment, or anything typed.

use std::ffi::OsString;
use std::time::Duration;

use pterm_proto::reply::{EndedBy, State};
use pterm_proto::request::Program;
use pterm_proto::{Line, SessionId, Size, Timestamp, exit, record};
use pterm_screen::Position;
use serde::{Deserialize, Serialize};

use super::interrupted::Foreground;
use crate::clock::Monotonic;
use crate::inbox::Needs;
use crate::resume::Interrupted;
use crate::shell::Dialect;
use crate::sys::StartCutoff;

/// What a session was made for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    /// A session that runs the program it was given, as it is.
    #[default]
    Own,
    /// A shell for the commands of `run`. It is bash, and its pagers are off.
    Commands,
    /// A single `run`. The session ends with its program, and so do background jobs.
    OneShot,
}

record! {
    pub lenient struct Record {
        id: SessionId,
        name: String,
        created_at: Timestamp,
        description: Option<String>,
        /// The program as the client asked for it.
        program: Program,
        /// The arguments that `program` resolved to, without `sudo` and without shell integration.
        argv: Vec<OsString>,
        /// The command line that a restart runs in place of `program`.
        resume: Option<OsString>,
        /// The last directory known.
        cwd: OsString,
        /// Where a restart runs the program, unless it is a shell.
        first_cwd: OsString,
        env: Vec<(OsString, OsString)>,
        size: Size,
        sudo: bool,
        pipe: bool,
        purpose: Purpose,
        personal: bool,
        /// Whether the output stays off the disk.
        in_memory: bool,
        /// The nonce in its shell's marks.
        mark_key: String,
        /// Whether a hook started the session or typed last. It then fires no hook, which prevents loops.
        hookless: bool,
        /// How many programs it has started.
        starts: u64,
        run: ProgramRun,
        staged: Option<Staged>,
        input: InputMark,
        read_mark: Line,
        /// How many bytes of output there were when the read mark last moved.
        read_bytes: u64,
        bytes_in: u64,
        last_active_at: Timestamp,
        attention: bool,
        /// Whether recovery had to make this record up, or go back to an old one.
        damaged: bool,
        /// Whether the shell's private files are in memory: with the output, or because the disk refused them.
        shell_in_memory: bool,
        /// Whether the user's shell starts without its login files, which would replace the caller's `PATH`.
        skips_login: bool,
        /// Whether `clear` has ever been used on the session.
        is_cleared: bool,
        needs: Needs,
        foreground: Option<Foreground>,
        /// What was cut short when the session was lost, until `restore` takes it up or someone types.
        interrupted: Option<Interrupted>,
        /// Whether a person has been offered a `restore` since the session was lost.
        restore_offered: bool,
        /// What `restore` has the next start run, in place of `program` and `resume`.
        next_program: Option<Program>,
    }

    /// The current or the last start of its program.
    pub lenient struct ProgramRun {
        started_at: Timestamp,
        /// Where its output begins.
        from: Line,
        /// The integration of a shell.
        dialect: Option<Dialect>,
        deadline: Option<Timestamp>,
        /// Set when pterm begins to end it.
        ended_by: Option<EndedBy>,
        end: Option<ProgramEnd>,
        /// Whether a client streams all the output, so that the program is held back for it.
        streamed: bool,
        /// Whether a shell was started with this release's hooks, and not with those of 0.1.0.
        has_current_hooks: bool,
        /// What this start ran, where that may be other than the session's program: a resume command, or a
        /// shell that stands in for the program.
        program: Option<Program>,
        /// The start by the monotonic clock, from which the uptime and the deadline count.
        started: Option<Monotonic>,
    }

    pub lenient struct ProgramEnd {
        at: Timestamp,
        state: State,
        exit_code: Option<i32>,
        signal: Option<i32>,
        /// Whether background jobs were ended with the program.
        ended_jobs: bool,
        /// The service clock's reading from which `keep_finished` counts.
        service_time: Duration,
        /// Whether a signal from outside seems to have just ended the program. If pterm goes down too
        /// before this is cleared, that was a shutdown and the session is lost.
        may_be_shutdown: bool,
        /// Whether a person has been shown that the session is lost.
        loss_shown: bool,
        /// How long the program ran, by the monotonic clock.
        uptime: Option<Duration>,
    }

    /// The last command that `run` gave its shell.
    pub lenient struct Staged {
        number: u64,
        /// The start of the command's text.
        text: String,
        /// When to end the command, and the moment from which new processes belong to it.
        deadline: Option<(Timestamp, StartCutoff)>,
        overdue: bool,
        /// The deadline by the monotonic clock.
        kill_at: Option<Monotonic>,
    }

    /// Where the cursor and the shell stood at the last input. A wait measures from here.
    #[derive(Copy)]
    pub lenient struct InputMark {
        at: Position,
        /// How many prompts the shell had shown.
        prompts: u64,
        /// Whether Enter was pressed since that prompt.
        entered: bool,
        /// Whether there has been any input.
        given: bool,
        /// Whether it had text that would be echoed.
        has_text: bool,
        /// Whether some of the input may still be unread at the shell's next prompt.
        ahead: bool,
    }
}

impl Record {
    /// The program and its arguments, as a shell would take them.
    pub fn command(&self) -> String {
        match self.current_program() {
            Program::Script(script) => script.to_string_lossy().into(),
            _ => spell(&self.argv),
        }
    }

    /// What the next start runs.
    pub fn program_to_start(&self) -> Program {
        let was_lost = self.run.end.as_ref().is_some_and(|end| end.state == State::Lost);
        // Attaching starts a lost shell again, and that must not run the program that the shell stood in for.
        let stand_in = self
            .run
            .program
            .clone()
            .filter(|last| was_lost && *last == Program::Shell && self.resume.is_none());
        let resume = self.resume.clone().filter(|_| self.starts > 0).map(Program::Script);
        self.next_program.clone().or(stand_in).or(resume).unwrap_or(self.program.clone())
    }

    /// Gives a live session that an older release started the times that it stored only by the wall clock.
    pub fn adopt_monotonic_times(&mut self) {
        self.run.started.get_or_insert(Monotonic::from_wall(self.run.started_at));
        if let Some(staged) = self.staged.as_mut().filter(|staged| staged.kill_at.is_none()) {
            staged.kill_at = staged.deadline.map(|(time, _)| Monotonic::from_wall(time));
        }
    }

    /// Like [`Self::has_shell_prompt`], and also true of a shell that release 0.1.0 restarted with its
    /// resume command.
    pub fn is_shell(&self) -> bool {
        *self.run.program.as_ref().unwrap_or(&self.program) == Program::Shell || self.run.dialect.is_some()
    }

    /// Whether the current or the last start ran a shell at which commands are typed.
    pub fn has_shell_prompt(&self) -> bool {
        self.current_program() == Program::Shell || self.run.dialect.is_some()
    }

    /// A copy for the disk, where output stays off it: with no text of a shell's command, and none from
    /// the screen.
    pub fn without_typed_text(&self) -> Self {
        let mut record = self.clone();
        record.staged.iter_mut().for_each(|staged| staged.text.clear());
        record.interrupted.take_if(|_| self.has_shell_prompt());
        record.needs.forget_messages();
        record
    }

    /// What the current or the last start ran.
    pub fn current_program(&self) -> Program {
        // Release 0.1.0 did not note that a restart ran the resume command.
        let resume = self.resume.clone().filter(|_| self.starts > 1).map(Program::Script);
        self.run.program.clone().or(resume).unwrap_or_else(|| self.program.clone())
    }
}

/// Words as a shell would take them.
pub fn spell(argv: &[OsString]) -> String {
    let words: Vec<_> = argv.iter().map(|word| word.to_string_lossy()).collect();
    shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_else(|_| words.join(" "))
}

const MAX_LENGTH: usize = 1000;

/// The start of a text that may be too long for a list.
pub fn abridge(mut text: String) -> String {
    if text.len() > MAX_LENGTH {
        text.truncate(text.floor_char_boundary(MAX_LENGTH));
        text.push('…');
    }
    text
}

pub fn is_abridged(text: &str) -> bool {
    text.len() >= MAX_LENGTH && text.ends_with('…')
}

impl ProgramRun {
    /// When to end the program.
    pub fn kill_at(&self) -> Option<Monotonic> {
        Some(self.started? + (self.deadline? - self.started_at))
    }

    /// How long the program has run, or ran.
    pub fn uptime(&self) -> Duration {
        match &self.end {
            Some(end) => end.uptime.unwrap_or(end.at - self.started_at),
            None => self.started.map(Monotonic::elapsed).unwrap_or_default(),
        }
    }
}

impl ProgramEnd {
    pub fn status(&self) -> Option<i32> {
        exit::status(self.exit_code, self.signal)
    }
}
