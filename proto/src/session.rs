//! A session and its details.

use std::collections::BTreeMap;

use crate::inbox::{Ending, Need, ProgramStatus};
use crate::{Line, SessionId, Timestamp};

words! {
    /// What a session is doing.
    State {
        /// A shell has not shown its first prompt.
        #[default]
        Starting = "starting",
        /// A shell is at its prompt.
        Idle = "idle",
        /// A program is at work.
        Running = "running",
        /// A program waits for input.
        Waiting = "waiting",
        /// It ended by itself.
        Exited = "exited",
        /// pterm ended it.
        Killed = "killed",
        /// The machine went down under it.
        Lost = "lost",
    }

    /// Why pterm ended a session or a command.
    EndedBy {
        /// A client asked.
        #[default]
        Kill = "kill",
        /// `kill_after` passed.
        Deadline = "deadline",
        /// `idle_timeout` passed.
        Idle = "idle",
    }
}

impl State {
    /// Whether the session's program has ended.
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Exited | Self::Killed | Self::Lost)
    }
}

record! {
    /// A session, as a list shows it.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Session {
        /// Its stable number.
        id: SessionId,
        /// Its name.
        name: String,
        /// What it is doing.
        state: State,
        /// Whether a bell or a notification came since the last input.
        attention: bool,
        /// Its program's process id, while it is live.
        pid: Option<u32>,
        /// Its program and arguments, as a shell would take them.
        command: String,
        /// The current directory of its foreground program, or the last one known.
        cwd: String,
        /// What it is for.
        description: Option<String>,
        /// Its width.
        cols: u16,
        /// Its height.
        rows: u16,
        /// How many people are attached.
        attached: u32,
        /// Its program's exit status.
        exit_code: Option<i32>,
        /// The number of the signal that ended its program.
        signal: Option<i32>,
        /// Why pterm ended it.
        ended_by: Option<EndedBy>,
        /// When it was created.
        created_at: Timestamp,
        /// When it last had input or output.
        last_active_at: Timestamp,
        /// Whether a waiting program hides what is typed.
        password: bool,
        /// The name of the program in the foreground.
        program: Option<String>,
        /// Whether its own program is a shell.
        shell: bool,
        /// Whether a person created it or has attached to it.
        personal: bool,
        /// Whether its program, or its shell's last command, ended by itself with a failure.
        failed: bool,
        /// The title that its program set.
        title: String,
        /// The name of its workspace, if it is in a window.
        workspace: Option<String>,
        /// The number of that window.
        window: Option<u32>,
        /// What its program reports of itself.
        status: Option<ProgramStatus>,
        /// Why it needs a person.
        need: Option<Need>,
        /// Whether it is muted, and so has no needs.
        muted: bool,
        /// How its finished program ended, or the last command of a shell at its prompt.
        ending: Option<Ending>,
        /// How many times its program has been started.
        run: u64,
        /// Whether `restore` would bring it back, and nobody has marked it as seen since it was lost.
        restorable: bool,
    }

    /// A session's details. In JSON the fields of `session` stand beside the others.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Info {
        /// What a list shows.
        session: Session,
        /// The running or the last command of a shell.
        last_command: Option<Command>,
        /// Its processes, each parent before its children.
        processes: Vec<Process>,
        /// The CPU time of all of them.
        cpu_ms: u64,
        /// The resident memory of all of them.
        memory_bytes: u64,
        /// How long its program has run, or ran.
        uptime_ms: u64,
        /// When it finished.
        ended_at: Option<Timestamp>,
        /// How much input it has had.
        bytes_in: u64,
        /// How much output it has had.
        bytes_out: u64,
        /// How many commands its shell has run.
        commands: u64,
        /// How often it was restarted.
        restarts: u64,
        /// The oldest line that can still be read.
        first_line: Line,
        /// The line after the last one.
        next_line: Line,
        /// The read mark.
        read_mark: Line,
        /// What its history takes on disk.
        history_bytes: u64,
        /// What was lost or cannot be known, and why.
        notes: Vec<String>,
        /// Its program's environment, where asked for.
        env: Option<BTreeMap<String, String>>,
    }

    /// A command in a shell.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Command {
        /// Its text, where known.
        text: Option<String>,
        /// Its exit status, once it has ended.
        exit_code: Option<i32>,
        /// When it began.
        started_at: Timestamp,
        /// How long it has run, or ran.
        duration_ms: u64,
        /// The first line of its output.
        from: Line,
        /// The line after its output, once it has ended.
        next: Option<Line>,
    }

    /// One process of a session.
    #[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
    pub lenient struct Process {
        /// Its id.
        pid: u32,
        /// Its parent's id.
        parent: u32,
        /// Its program and arguments.
        command: String,
        /// Its CPU time.
        cpu_ms: u64,
        /// Its resident memory.
        memory_bytes: u64,
        /// Whether it is in the terminal's foreground job.
        foreground: bool,
    }
}

#[cfg(feature = "internal")]
impl Info {
    /// This as JSON shows it to users: one flat object.
    #[doc(hidden)]
    pub fn flat(&self) -> serde_json::Value {
        let mut flat = serde_json::json!(self.session);
        if let (Some(flat), serde_json::Value::Object(rest)) = (flat.as_object_mut(), serde_json::json!(self))
        {
            flat.extend(rest.into_iter().filter(|(key, _)| key != "session"));
        }
        flat
    }
}
