//! Following a shell through its marks: which command runs, and how the last ones ended.
//!
//! [`Commands`] is part of the checkpoint, and a replay of the journal brings it up to date. Each command
//! that begins or ends also goes to the command log, through a [`Recorder`].

use std::collections::VecDeque;

use pterm_proto::reply::EndedBy;
use pterm_proto::{Line, record};
use pterm_screen::Position;
use serde::{Deserialize, Serialize};

use super::record::{Record, abridge};
use super::recorder::Recorder;
use crate::shell::stage::{HookKind, HookedShell};
use crate::shell::{Dialect, HookId, Mark};
use crate::store::command_log::{CommandEnd, LogSnapshot, ShellCommand};

/// How many prompts scroll mode can jump between.
const MAX_PROMPTS: usize = 4096;
/// How many commands stay in memory, so that results do not depend on a disk that may be full.
const MAX_RECENT: usize = 8;
/// How many shells can be nested in each other.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    #[default]
    Starting,
    Prompt,
    Command,
    /// A command has ended, and the prompt is yet to come.
    Between,
}

record! {
    /// The phase, the prompts and the running command are those of the innermost shell.
    pub lenient struct Commands {
        phase: Phase,
        /// How many prompts there were, over all of the session's shells.
        prompts: u64,
        /// The last prompt's serial number and status. A redraw repeats them.
        last_prompt: Option<(u64, i32)>,
        prompt_at: Position,
        /// The line in which the prompt's text ends.
        prompt_end: Line,
        prompt_lines: VecDeque<Line>,
        finished: u64,
        /// The number of the last staged command that began.
        last_number: u64,
        /// Oldest first. Only the last can be unfinished.
        recent: VecDeque<ShellCommand>,
        /// How many marks there were.
        marks: u64,
        /// The log number of the last command that began.
        logged: u64,
        /// The commands up to this log number had begun when the session was last cleared.
        cleared: u64,
        /// The hooks that the session's own process loaded after an `exec`.
        after_exec: Option<(HookId, Dialect)>,
        /// The nested shells, outermost first.
        nested: Vec<NestedShell>,
        /// The id of the latest hooks.
        last_hook: HookId,
        /// Whether the last command of the session's own shell had a nested shell.
        had_nested: bool,
    }

    pub lenient struct NestedShell {
        id: HookId,
        dialect: Dialect,
        /// The command that the shell runs in, such as `ssh`. It goes on when the shell ends.
        host: Option<ShellCommand>,
        /// The `last_prompt` of the shell around this one.
        outer_prompt: Option<(u64, i32)>,
    }
}

/// What [`Commands::follow`] needs beside the mark.
pub struct MarkContext<'a> {
    pub record: &'a Record,
    pub recorder: &'a mut Recorder,
    /// Takes each command that ends.
    pub ended: &'a mut Vec<ShellCommand>,
}

impl Commands {
    pub fn last(&self) -> Option<&ShellCommand> {
        self.recent.back()
    }

    pub fn running(&self) -> Option<&ShellCommand> {
        self.last().filter(|command| command.end.is_none())
    }

    /// The commands in memory: the recent ones, and those that a nested shell runs in.
    pub fn in_memory(&self) -> impl DoubleEndedIterator<Item = &ShellCommand> {
        self.nested.iter().filter_map(|shell| shell.host.as_ref()).chain(&self.recent)
    }

    pub fn staged(&self, number: u64) -> Option<&ShellCommand> {
        self.in_memory().rfind(|command| command.number == Some(number))
    }

    /// The innermost shell that has hooks.
    pub fn shell(&self, record: &Record) -> Option<HookedShell> {
        let at_start = if record.run.has_current_hooks { HookKind::Local } else { HookKind::FirstRelease };
        let (dialect, hooks) = match (self.nested.last(), self.after_exec) {
            (Some(shell), _) => (shell.dialect, HookKind::Nested),
            (None, Some((_, dialect))) => (dialect, HookKind::Local),
            (None, None) => (record.run.dialect?, at_start),
        };
        Some(HookedShell { dialect, hooks })
    }

    pub fn is_nested(&self) -> bool {
        !self.nested.is_empty()
    }

    /// An id that no hooks in this session have had.
    pub fn next_hook_id(&self) -> HookId {
        self.last_hook + 1
    }

    /// Whether a line was entered that the shell has not answered with a prompt.
    pub fn owes_prompt(&self, record: &Record) -> bool {
        record.input.entered && record.input.prompts == self.prompts
    }

    /// The log, with the commands in memory that `clear` has not removed from it.
    pub fn log(&self, recorder: &Recorder) -> LogSnapshot {
        let is_listed = |command: &&ShellCommand| command.log_number > self.cleared || command.end.is_none();
        recorder.log().snapshot(self.in_memory().filter(is_listed).cloned().collect())
    }

    /// Takes in a mark of the session's own shell, or of the nested shell `from`.
    pub fn follow(&mut self, mark: Mark, from: Option<HookId>, at: Position, context: &mut MarkContext) {
        self.marks += 1;
        let status = match mark {
            Mark::Hooked { dialect, id } => return self.hooked(dialect, id, from.is_some(), at, context),
            Mark::Prompt { status, .. } | Mark::End { status, .. } => Some(status),
            _ => None,
        };
        let depth =
            from.map_or(Some(0), |id| self.nested.iter().position(|shell| shell.id == id).map(|at| at + 1));
        let Some(depth) = depth else { return };
        // A shell speaks again only once the shells inside it have ended.
        while self.nested.len() > depth {
            let host = self.nested.last().and_then(|shell| shell.host.as_ref());
            // `ssh` and its like exit as their shell did, but a longer line may end with another status.
            let is_simple = host
                .and_then(|host| host.text.as_ref())
                .is_some_and(|text| crate::shell::is_simple_command(text));
            self.leave_nested(CommandEnd::default().to(at).status(status.filter(|_| is_simple)), context);
        }
        let staged = context.record.staged.as_ref();
        let command = ShellCommand::default().from(at.next_line());
        match mark {
            Mark::Typed { text, cwd } if self.running().is_none() => {
                self.begin(command.text(text.map(abridge)).cwd(cwd), context);
            }
            // Raw output that is printed again holds real marks, but for commands that have run.
            Mark::Begin { number, cwd }
                if number > self.last_number && staged.is_some_and(|staged| number <= staged.number) =>
            {
                self.last_number = number;
                // A shell may have announced the line that loads the command as a typed one.
                self.logged -= u64::from(self.recent.pop_back_if(|typed| typed.end.is_none()).is_some());
                let staged = staged.filter(|staged| staged.number == number && !staged.text.is_empty());
                self.begin(
                    command.number(number).text(staged.map(|staged| staged.text.clone())).cwd(cwd),
                    context,
                );
            }
            Mark::End { number, status }
                if self.running().is_some_and(|command| command.number == Some(number)) =>
            {
                self.finish(CommandEnd::default().to(at).status(status), context);
            }
            Mark::Prompt { status, serial } if self.last_prompt.is_none_or(|(last, _)| last != serial) => {
                self.prompt(status, serial, at, context);
            }
            _ => {}
        }
    }

    fn prompt(&mut self, status: i32, serial: u64, at: Position, context: &mut MarkContext) {
        // No mark announces a line that does not parse, nor any line in a plain sh.
        let unannounced = !self.shell(context.record).is_some_and(|shell| shell.dialect.reports_typed())
            || self.last_prompt.is_some_and(|(_, last)| last != status);
        // A replay has only the latest input to go by, and so needs the log to tell of earlier lines.
        let was_entered = self.owes_prompt(context.record) || context.recorder.began_at(self.marks);
        if self.phase == Phase::Prompt && was_entered && unannounced {
            self.begin(ShellCommand::default().from((self.prompt_at.line + 1).min(at.line)), context);
        }
        self.finish(CommandEnd::default().to(at).status(status), context);
        (self.phase, self.last_prompt, self.prompt_at) = (Phase::Prompt, Some((serial, status)), at);
        self.prompts += 1;
        if self.prompt_lines.len() == MAX_PROMPTS {
            self.prompt_lines.pop_front();
        }
        self.prompt_lines.push_back(at.line);
    }

    fn hooked(
        &mut self,
        dialect: Dialect,
        id: HookId,
        is_nested: bool,
        at: Position,
        context: &mut MarkContext,
    ) {
        if id <= self.last_hook || self.nested.len() == MAX_DEPTH {
            return;
        }
        if is_nested {
            let host = self.recent.pop_back_if(|command| command.end.is_none());
            self.nested.push(NestedShell { id, dialect, host, outer_prompt: self.last_prompt });
        } else {
            // The running command was the `exec`, which has evidently succeeded.
            self.finish(CommandEnd::default().to(at).status(0).ended_shell(true), context);
            self.after_exec = Some((id, dialect));
        }
        (self.phase, self.last_prompt, self.last_hook, self.had_nested) =
            (Phase::Starting, None, id, is_nested);
    }

    fn leave_nested(&mut self, end: CommandEnd, context: &mut MarkContext) {
        self.finish(end.ended_shell(true), context);
        let Some(shell) = self.nested.pop() else { return };
        self.last_prompt = shell.outer_prompt;
        self.phase = if shell.host.is_some() { Phase::Command } else { Phase::Between };
        self.recent.extend(shell.host);
    }

    fn begin(&mut self, command: ShellCommand, context: &mut MarkContext) {
        let nested = self.is_nested();
        // The session's directory says nothing of a nested shell's, nor of one that `run` has lent.
        let last_known =
            || (!nested && command.number.is_none()).then(|| context.record.cwd.to_string_lossy().into());
        let cwd = command.cwd.clone().or_else(last_known);
        let command = command.cwd(cwd).nested(nested).prompt(self.prompt_at.line).prompts(self.prompts);
        let Some(command) = context.recorder.begin(command.log_number(self.logged + 1).marks(self.marks))
        else {
            return;
        };
        (self.phase, self.logged, self.had_nested) = (Phase::Command, command.log_number, nested);
        self.recent.drain(..self.recent.len().saturating_sub(MAX_RECENT - 1));
        self.recent.push_back(command);
    }

    fn finish(&mut self, end: CommandEnd, context: &mut MarkContext) {
        let Some(command) = self.recent.back_mut().filter(|command| command.end.is_none()) else { return };
        let staged = context.record.staged.as_ref();
        let overdue = staged.is_some_and(|staged| staged.overdue && Some(staged.number) == command.number);
        context.recorder.finish(command, end.ended_by(overdue.then_some(EndedBy::Deadline).or(end.ended_by)));
        context.ended.push(command.clone());
        self.finished += 1;
        self.phase = Phase::Between;
    }

    /// Ends all unfinished commands, because the session's program has ended.
    pub fn end_all(&mut self, end: CommandEnd, context: &mut MarkContext) {
        while let Some(shell) = self.nested.last() {
            // With no command around the shell, the program is the `ssh`, which exits as its shell did.
            self.leave_nested(end.status(end.status.filter(|_| shell.host.is_none())), context);
        }
        self.finish(end.ended_shell(true), context);
    }

    /// Forgets the prompt and the hooks, because another program starts.
    pub fn start_over(&mut self) {
        (self.phase, self.last_prompt, self.after_exec, self.had_nested) =
            (Phase::Starting, None, None, false);
        self.nested.clear();
    }

    /// Forgets what was run. The results stay in memory without their text, for the waits that want them.
    pub fn clear(&mut self) {
        self.prompt_lines.clear();
        self.cleared = self.logged;
        let hosts = self.nested.iter_mut().filter_map(|shell| shell.host.as_mut());
        hosts.chain(&mut self.recent).for_each(|command| (command.text, command.cwd) = (None, None));
    }

    /// Numbers and logs the few commands in a checkpoint of release 0.1.0, which had no log.
    pub fn import(&mut self, recorder: &mut Recorder) {
        if self.logged == 0 {
            let begun = self.finished + u64::from(self.running().is_some());
            self.logged = begun.saturating_sub(self.recent.len() as u64);
            for command in &mut self.recent {
                self.logged += 1;
                command.log_number = self.logged;
                recorder.import(command);
            }
        }
    }
}
