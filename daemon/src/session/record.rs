//! What is stored of a session, apart from its output.
//!
//! No process id is among it, so none can be stale; nor is the inherited environment, or anything typed.

use std::ffi::OsString;

use pterm_proto::reply::{EndedBy, State};
use pterm_proto::request::Program;
use pterm_proto::{Line, SessionId, Size, Timestamp, exit, record};
use serde::{Deserialize, Serialize};

use crate::screen::Position;
use crate::shell::Dialect;
use crate::sys::Moment;

/// What a session was made for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    /// Whatever its program does.
    #[default]
    Own,
    /// The commands of `run`, so pagers are off and its shell is bash.
    Commands,
    /// One such command. It ends with its program, background jobs included.
    OneShot,
}

record! {
    pub lenient struct Record {
        id: SessionId,
        name: String,
        created_at: Timestamp,
        description: Option<String>,
        /// What was asked for.
        program: Program,
        /// What that came to, without `sudo` and without integration.
        argv: Vec<OsString>,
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
        /// Its output stays off the disk.
        in_memory: bool,
        /// The nonce in its shell's marks.
        mark_key: String,
        /// A hook started it or gave it its last input, so it fires none.
        hookless: bool,
        /// How many programs it has started.
        starts: u64,
        run: Run,
        staged: Option<Staged>,
        input: Input,
        read_mark: Line,
        /// How many bytes of output there were when the read mark last moved.
        read_bytes: u64,
        bytes_in: u64,
        last_active_at: Timestamp,
        attention: bool,
        /// Recovery had to make this record up, or go back to an old one.
        damaged: bool,
        /// The disk refused its shell's private files, so those are kept off it.
        shell_in_memory: bool,
    }

    /// The current or the last start of its program.
    pub lenient struct Run {
        started_at: Timestamp,
        /// Where its output begins.
        from: Line,
        /// The integration of a shell.
        dialect: Option<Dialect>,
        deadline: Option<Timestamp>,
        /// Set when pterm begins to end it.
        ended_by: Option<EndedBy>,
        end: Option<End>,
        /// A client passes its output on, and must not be outrun.
        tapped: bool,
    }

    pub lenient struct End {
        at: Timestamp,
        state: State,
        exit_code: Option<i32>,
        signal: Option<i32>,
        /// Background jobs were ended with it.
        ended_jobs: bool,
    }

    /// The last command that `run` gave its shell.
    pub lenient struct Staged {
        number: u64,
        /// Its first few hundred bytes.
        text: String,
        /// When to end it, and the moment from which processes are its own.
        deadline: Option<(Timestamp, Moment)>,
        overdue: bool,
    }

    /// Where things stood at the last input.
    #[derive(Copy)]
    pub lenient struct Input {
        at: Position,
        /// How many prompts the shell had shown.
        prompts: u64,
        /// Whether Enter was pressed since that prompt.
        entered: bool,
        /// Whether there has been any input.
        given: bool,
        /// Whether it had text that would be echoed.
        has_text: bool,
        /// Whether the shell's next prompt may find some of it still unread.
        ahead: bool,
    }
}

impl Record {
    /// The program and its arguments, as a shell would take them.
    pub fn command(&self) -> String {
        match (&self.program, self.resume.as_ref().filter(|_| self.starts > 1)) {
            (_, Some(script)) | (Program::Script(script), None) => script.to_string_lossy().into(),
            _ => spell(&self.argv),
        }
    }

    pub fn is_shell(&self) -> bool {
        self.program == Program::Shell || self.run.dialect.is_some()
    }
}

/// Words as a shell would take them.
pub fn spell(argv: &[OsString]) -> String {
    let words: Vec<_> = argv.iter().map(|word| word.to_string_lossy()).collect();
    shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_else(|_| words.join(" "))
}

/// The start of a text that may be too long for a list.
pub fn abridge(mut text: String) -> String {
    const LONGEST: usize = 1000;
    if text.len() > LONGEST {
        text.truncate(text.floor_char_boundary(LONGEST));
        text.push('…');
    }
    text
}

impl End {
    pub fn status(&self) -> Option<i32> {
        exit::status(self.exit_code, self.signal)
    }
}
