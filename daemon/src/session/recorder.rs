//! Writes commands to the log, so that a replay of the journal adds no double and changes no time.
//!
//! The log is written at once, and a checkpoint only now and then. So after a crash the replay meets marks
//! whose commands the log has already. Those commands are taken from the log, which also knows what the
//! journal does not: when they ran, and the text of a staged one.

use std::collections::BTreeMap;

use pterm_proto::Timestamp;

use super::commands::Commands;
use crate::clock::Monotonic;
use crate::store::command_log::{CommandEnd, CommandLog, ShellCommand};

pub struct Recorder {
    log: CommandLog,
    /// During a replay, the logged commands that the checkpoint lacks or has as unfinished, by their marks.
    ahead: BTreeMap<u64, ShellCommand>,
}

impl Recorder {
    pub fn new(log: CommandLog) -> Self {
        Self { log, ahead: BTreeMap::new() }
    }

    pub fn log(&self) -> &CommandLog {
        &self.log
    }

    pub fn log_mut(&mut self) -> &mut CommandLog {
        &mut self.log
    }

    /// Makes ready to replay the marks that follow the checkpoint of `commands`.
    pub fn start_replay(&mut self, commands: &mut Commands) {
        commands.import(self);
        let log = self.log.snapshot(Vec::new());
        let unfinished = commands.in_memory().filter(|command| command.end.is_none());
        let unfinished: Vec<_> = unfinished.filter_map(|command| log.get(command.log_number)).collect();
        let later = log.commands(commands.logged + 1, None);
        self.ahead = unfinished.into_iter().chain(later).map(|command| (command.marks, command)).collect();
    }

    /// Ends the replay. Where damage kept it from reaching a logged command, counting goes on after that one.
    pub fn end_replay(&mut self, commands: &mut Commands) {
        if let Some((marks, last)) = self.ahead.last_key_value() {
            (commands.marks, commands.logged) =
                (commands.marks.max(*marks), commands.logged.max(last.log_number));
        }
        // The log may have the end of a command that no mark ended.
        self.ahead.retain(|marks, _| {
            commands.in_memory().any(|command| command.marks == *marks && command.end.is_none())
        });
    }

    /// Whether the log has a command that began at this mark.
    pub fn began_at(&self, marks: u64) -> bool {
        self.ahead.contains_key(&marks)
    }

    /// Logs a command as begun, and returns it. In a replay, the mark may turn out to have begun none.
    pub fn begin(&mut self, command: ShellCommand) -> Option<ShellCommand> {
        if let Some((marks, logged)) = self.ahead.range(command.marks..).next() {
            return (*marks == command.marks).then(|| logged.clone().end(None));
        }
        let command = command.started_at(Timestamp::now()).began(Monotonic::now());
        self.log.append(&command);
        Some(command)
    }

    /// Gives `command` its end, and logs that.
    pub fn finish(&mut self, command: &mut ShellCommand, end: CommandEnd) {
        let logged = self.ahead.get(&command.marks).filter(|logged| logged.log_number == command.log_number);
        command.end = logged.and_then(|logged| logged.end);
        if command.end.is_none() {
            // A command with no status may have been lost to a reboot, which resets that clock.
            let took = end.status.and(command.began).map(Monotonic::elapsed);
            command.end = Some(end.at(Timestamp::now()).took(took));
            self.log.append(command);
        }
    }

    /// Logs a command from before there was a log, unless an earlier daemon has.
    pub fn import(&mut self, command: &ShellCommand) {
        if self.log.snapshot(Vec::new()).get(command.log_number).is_none() {
            self.log.append(command);
        }
    }
}

#[cfg(test)]
mod tests {
    use pterm_proto::Line;
    use tempfile::TempDir;

    use super::super::commands::{MarkContext, Phase};
    use super::super::record::{Record, Staged};
    use super::*;
    use crate::shell::Mark;
    use pterm_screen::Position;

    struct Shell {
        dir: TempDir,
        record: Record,
        recorder: Recorder,
        commands: Commands,
    }

    impl Shell {
        /// A shell for which `run` has staged commands up to this number.
        fn staged(number: u64) -> Self {
            let dir = TempDir::new().unwrap();
            let recorder = Recorder::new(CommandLog::open(dir.path(), u64::MAX));
            let record = Record::default().staged(Staged::default().number(number).text("ssh far"));
            Self { dir, record, recorder, commands: Commands::default() }
        }

        /// Follows marks, each on a line of its own, and returns the commands that they end.
        fn follow(&mut self, payloads: &[&str]) -> Vec<ShellCommand> {
            let mut ended = Vec::new();
            for payload in payloads {
                let ((mark, from), line) = (Mark::parse(payload).unwrap(), Line(self.commands.marks + 1));
                let mut context =
                    MarkContext { record: &self.record, recorder: &mut self.recorder, ended: &mut ended };
                self.commands.follow(mark, from, Position { line, offset: 0 }, &mut context);
            }
            ended
        }

        fn logged(&self) -> Vec<ShellCommand> {
            self.recorder.log().snapshot(Vec::new()).commands(1, None).collect()
        }

        fn statuses(&self) -> Vec<Option<i32>> {
            self.logged().iter().map(|command| command.end.and_then(|end| end.status)).collect()
        }
    }

    #[test]
    fn only_its_own_end_mark_ends_a_command() {
        let mut shell = Shell::staged(7);
        assert_eq!(shell.follow(&["A;0;1", "C;7", "D;0;6", "A;0;1"]), []);
        let ended = shell.follow(&["D;5;7"]).remove(0);
        assert_eq!(
            (ended.from, ended.end.unwrap().next(), ended.end.unwrap().status),
            (Line(2), Line(5), Some(5))
        );
    }

    #[test]
    fn the_marks_of_a_command_that_has_run_or_was_never_staged_count_for_nothing() {
        let mut shell = Shell::staged(2);
        shell.follow(&["C;1", "D;0;1", "C;2", "D;0;2", "C;1", "D;0;1", "C;3", "D;0;3"]);
        assert_eq!(shell.commands.finished, 2);
    }

    #[test]
    fn the_next_prompt_ends_an_interrupted_command() {
        let ended = Shell::staged(1).follow(&["A;0;1", "C;1", "A;130;2"]).remove(0);
        assert_eq!((ended.number, ended.end.unwrap().status), (Some(1), Some(130)));
    }

    #[test]
    fn a_nested_shell_runs_its_commands_inside_one_of_the_outer_shell() {
        let mut shell = Shell::staged(1);
        shell.follow(&[
            "A;0;1",
            "C;1",
            "H;zsh;1;shell=1",
            "A;0;1;shell=1",
            "T;false;shell=1",
            "A;1;2;shell=1",
        ]);
        assert_eq!((shell.statuses(), shell.commands.phase), (vec![None, Some(1)], Phase::Prompt));
        shell.follow(&["T;exit 4;shell=1", "D;4;1", "A;4;2", "T;late;shell=1"]);
        assert_eq!((shell.statuses(), shell.commands.is_nested()), (vec![Some(4), Some(1), Some(4)], false));
    }

    #[test]
    fn a_replay_from_any_checkpoint_leaves_the_log_as_it_was() {
        let marks = [
            "A;0;1",
            "T;a",
            "A;1;2",
            "T;]",
            "C;1",
            "D;2;1",
            "A;2;3",
            "C;2",
            "H;sh;1;shell=1",
            "A;0;1;shell=1",
            "T;b;shell=1",
            "A;3;2;shell=1",
            "D;0;2",
            "A;0;4",
            "T;c",
        ];
        for cut in 0..=marks.len() {
            let mut shell = Shell::staged(2);
            shell.follow(&marks[..cut]);
            let checkpoint = shell.commands.clone();
            shell.follow(&marks[cut..]);
            let (commands, bytes) =
                (std::mem::replace(&mut shell.commands, checkpoint), shell.recorder.log().bytes());
            shell.recorder = Recorder::new(CommandLog::open(shell.dir.path(), u64::MAX));
            shell.recorder.start_replay(&mut shell.commands);
            shell.follow(&marks[cut..]);
            shell.recorder.end_replay(&mut shell.commands);
            assert_eq!((&shell.commands, shell.recorder.log().bytes()), (&commands, bytes), "cut at {cut}");
            shell.follow(&["A;9;5", "T;d"]);
            assert_eq!(shell.statuses(), [Some(1), Some(2), Some(0), Some(3), Some(9), None]);
        }
    }
}
