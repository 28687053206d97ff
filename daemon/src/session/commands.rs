//! Following a shell through its marks: which command runs, and how the last ones ended.
//!
//! This is part of the checkpoint, and a replay of the journal brings it up to date.

use std::collections::VecDeque;

use pterm_proto::reply::EndedBy;
use pterm_proto::{Line, Timestamp, record};
use serde::{Deserialize, Serialize};

use super::record::{Record, abridge};
use crate::screen::Position;
use crate::shell::Mark;

/// How many prompts scroll mode can jump between.
const MAX_PROMPTS: usize = 4096;
/// How many results stay at hand for a caller that is slow to look.
const MAX_RESULTS: usize = 8;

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
    }

    pub lenient struct ShellCommand {
        /// The number of a command that `run` staged.
        number: Option<u64>,
        text: Option<String>,
        started_at: Timestamp,
        /// The line of the prompt that it was given at.
        prompt: Line,
        /// How many prompts there were up to that one.
        prompts: u64,
        from: Line,
        end: Option<CommandEnd>,
    }

    #[derive(Copy)]
    pub lenient struct CommandEnd {
        at: Timestamp,
        /// Where its output ends.
        to: Position,
        status: Option<i32>,
        ended_by: Option<EndedBy>,
        /// Whether the command ended the shell too.
        ended_shell: bool,
    }
}

impl Commands {
    pub fn last(&self) -> Option<&ShellCommand> {
        self.recent.back()
    }

    pub fn running(&self) -> Option<&ShellCommand> {
        self.last().filter(|command| command.end.is_none())
    }

    pub fn staged(&self, number: u64) -> Option<&ShellCommand> {
        self.recent.iter().rev().find(|command| command.number == Some(number))
    }

    /// Whether a line was entered that the shell has not answered with a prompt.
    pub fn owes_prompt(&self, record: &Record) -> bool {
        record.input.entered && record.input.prompts == self.prompts
    }

    /// Takes in a mark. Returns the command that it ends, if any.
    pub fn follow(&mut self, mark: Mark, at: Position, record: &Record) -> Option<ShellCommand> {
        let below = at.next_line();
        let staged = record.staged.as_ref();
        match mark {
            Mark::Typed { text } if self.running().is_none() => self.begin(None, text.map(abridge), below),
            // Raw output that is printed again holds real marks, but for commands that have run.
            Mark::Begin { number } if (self.last_number + 1..=staged?.number).contains(&number) => {
                // A replay goes through earlier commands too, whose text is no longer kept.
                let text = staged.filter(|staged| staged.number == number).map(|staged| staged.text.clone());
                self.last_number = number;
                self.recent.pop_back_if(|typed| typed.end.is_none());
                self.begin(Some(number), text, below);
            }
            Mark::End { number, status } if self.running()?.number == Some(number) => {
                return self.finish(CommandEnd::default().to(at).status(status), record);
            }
            Mark::Prompt { status, serial } if self.last_prompt.is_none_or(|(last, _)| last != serial) => {
                return self.prompt(status, serial, at, record);
            }
            _ => {}
        }
        None
    }

    fn prompt(&mut self, status: i32, serial: u64, at: Position, record: &Record) -> Option<ShellCommand> {
        // No mark announces a line that does not parse, nor any line in a plain sh.
        let unannounced = !record.run.dialect.is_some_and(|dialect| dialect.reports_typed())
            || self.last_prompt.is_some_and(|(_, last)| last != status);
        if self.phase == Phase::Prompt && self.owes_prompt(record) && unannounced {
            self.begin(None, None, (self.prompt_at.line + 1).min(at.line));
        }
        let ended = self.finish(CommandEnd::default().to(at).status(status), record);
        (self.phase, self.last_prompt, self.prompt_at) = (Phase::Prompt, Some((serial, status)), at);
        self.prompts += 1;
        if self.prompt_lines.len() == MAX_PROMPTS {
            self.prompt_lines.pop_front();
        }
        self.prompt_lines.push_back(at.line);
        ended
    }

    fn begin(&mut self, number: Option<u64>, text: Option<String>, from: Line) {
        if self.recent.len() == MAX_RESULTS {
            self.recent.pop_front();
        }
        let command =
            ShellCommand::default().number(number).text(text).prompt(self.prompt_at.line).from(from);
        self.recent.push_back(command.prompts(self.prompts).started_at(Timestamp::now()));
        self.phase = Phase::Command;
    }

    /// Ends the running command, and returns it.
    pub fn finish(&mut self, outcome: CommandEnd, record: &Record) -> Option<ShellCommand> {
        let command = self.recent.back_mut().filter(|command| command.end.is_none())?;
        let overdue = record
            .staged
            .as_ref()
            .is_some_and(|staged| staged.overdue && Some(staged.number) == command.number);
        let ended_by = overdue.then_some(EndedBy::Deadline).or(outcome.ended_by);
        command.end = Some(outcome.at(Timestamp::now()).ended_by(ended_by));
        self.finished += 1;
        self.phase = Phase::Between;
        Some(command.clone())
    }

    /// Forgets the prompt, because another shell starts.
    pub fn start_over(&mut self) {
        (self.phase, self.last_prompt) = (Phase::Starting, None);
    }
}

impl CommandEnd {
    /// The line after its output.
    pub fn next(&self) -> Line {
        self.to.next_line()
    }
}

impl ShellCommand {
    pub fn duration_ms(&self) -> u64 {
        (self.end.map_or_else(Timestamp::now, |end| end.at) - self.started_at).as_millis() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::super::record::Staged;
    use super::*;

    fn at(line: u64) -> Position {
        Position { line: Line(line), offset: 0 }
    }

    fn staged(number: u64) -> (Commands, Record) {
        let (mut commands, record) =
            (Commands::default(), Record::default().staged(Staged::default().number(number)));
        commands.follow(Mark::Prompt { status: 0, serial: 1 }, at(1), &record);
        commands.follow(Mark::Begin { number }, at(2), &record);
        (commands, record)
    }

    #[test]
    fn only_its_own_end_mark_ends_a_command() {
        let (mut commands, record) = staged(7);
        assert_eq!(commands.follow(Mark::End { number: 6, status: 0 }, at(3), &record), None);
        assert_eq!(commands.follow(Mark::Prompt { status: 0, serial: 1 }, at(3), &record), None);
        let ended = commands.follow(Mark::End { number: 7, status: 5 }, at(4), &record).unwrap();
        assert_eq!((ended.from, ended.end.unwrap().to, ended.end.unwrap().status), (Line(2), at(4), Some(5)));
    }

    #[test]
    fn a_replay_counts_the_commands_before_the_last_staged_one() {
        let (mut commands, record) =
            (Commands::default(), Record::default().staged(Staged::default().number(2_u64)));
        for number in [1, 2, 1, 3] {
            commands.follow(Mark::Begin { number }, at(number), &record);
            commands.follow(Mark::End { number, status: 0 }, at(number), &record);
        }
        assert_eq!(commands.finished, 2);
    }

    #[test]
    fn the_next_prompt_ends_an_interrupted_command() {
        let (mut commands, record) = staged(1);
        let ended = commands.follow(Mark::Prompt { status: 130, serial: 2 }, at(3), &record).unwrap();
        assert_eq!((ended.number, ended.end.unwrap().status), (Some(1), Some(130)));
    }
}
