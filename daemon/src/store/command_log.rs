//! Every command of a session's shells, in files of 256 commands each.
//!
//! A command's number says which file holds it, so finding one takes the same time in a log of any length.
//! A command is appended when it begins and again when it ends, and its last entry counts.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use pterm_proto::compact;
use pterm_proto::reply::EndedBy;
use pterm_proto::{Line, Timestamp, record};
use pterm_screen::Position;

use super::segment_files::SegmentFiles;
use super::{private, state_file};
use crate::clock::Monotonic;

const COMMANDS_PER_FILE: u64 = 256;
/// The log may take a quarter as much as the history, and at most this.
const MAX_BYTES: u64 = 64 << 20;

record! {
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
        /// Its place in the log, from 1.
        log_number: u64,
        /// How many marks there were up to the one that began it. A replay of the journal knows it by this.
        marks: u64,
        cwd: Option<String>,
        /// Whether it ran in a nested shell.
        nested: bool,
        /// When it began, on a clock that is not set. A command from release 0.1.0 has only `started_at`.
        began: Option<Monotonic>,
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
        /// How long it ran, where the same boot saw it begin and end.
        took: Option<Duration>,
    }
}

impl ShellCommand {
    pub fn duration_ms(&self) -> u64 {
        let measured = self.end.map_or_else(|| self.began.map(Monotonic::elapsed), |end| end.took);
        let by_wall_clock = || self.end.map_or_else(Timestamp::now, |end| end.at) - self.started_at;
        measured.unwrap_or_else(by_wall_clock).as_millis() as u64
    }
}

impl CommandEnd {
    /// The line after its output.
    pub fn next(&self) -> Line {
        self.to.next_line()
    }
}

pub struct CommandLog {
    files: SegmentFiles,
    /// The length of each file, by the first number that belongs in it.
    lengths: BTreeMap<u64, u64>,
    bytes: u64,
    limit: u64,
    /// The file that was last written, until the session rests.
    open: Option<(u64, File)>,
    /// Why a command could not be written.
    refusal: Option<String>,
}

impl CommandLog {
    pub fn open(dir: &Path, history_limit: u64) -> Self {
        let files = SegmentFiles::new(dir, "commands");
        let [listing] = SegmentFiles::list([&files]);
        let lengths: BTreeMap<u64, u64> = compact::collect(listing.files);
        let (bytes, limit) = (lengths.values().sum(), MAX_BYTES.min(history_limit / 4));
        Self { files, lengths, bytes, limit, open: None, refusal: None }
    }

    /// Adds a command, or a later state of one. The oldest files go when the log is over its limit.
    pub fn append(&mut self, command: &ShellCommand) {
        if let Err(error) = self.write(command) {
            (self.open, self.refusal) = (None, Some(error.to_string()));
        }
        while self.bytes > self.limit && self.lengths.len() > 1 {
            self.drop_oldest();
        }
    }

    fn write(&mut self, command: &ShellCommand) -> io::Result<()> {
        let (first, entry) = (file_of(command.log_number), state_file::encode(command)?);
        let mut file = match self.open.take() {
            Some((open, file)) if open == first => file,
            _ => private::append(&self.files.path(first))?,
        };
        *self.lengths.entry(first).or_default() += entry.len() as u64;
        self.bytes += entry.len() as u64;
        file.write_all(&entry)?;
        self.open = Some((first, file));
        Ok(())
    }

    /// Deletes the oldest file.
    fn drop_oldest(&mut self) {
        let Some((first, length)) = self.lengths.pop_first() else { return };
        self.open.take_if(|(open, _)| *open == first);
        self.files.remove(first);
        self.bytes -= length;
    }

    pub fn clear(&mut self) {
        while !self.lengths.is_empty() {
            self.drop_oldest();
        }
        self.refusal = None;
    }

    /// Closes the open file.
    pub fn rest(&mut self) {
        self.open = None;
    }

    /// What the log takes on disk.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn loss(&self) -> Option<String> {
        self.refusal.as_ref().map(|error| format!("The command log has lost some commands: {error}."))
    }

    /// The log as any thread can read it. `latest` are commands in memory, which the disk may have refused.
    pub fn snapshot(&self, latest: Vec<ShellCommand>) -> LogSnapshot {
        let stored =
            [self.lengths.keys().next(), self.lengths.keys().next_back()].into_iter().flatten().copied();
        let firsts = stored.chain(latest.iter().map(|command| file_of(command.log_number)));
        let span = firsts.clone().min().unwrap_or(1)..=firsts.max().unwrap_or(0);
        LogSnapshot { files: self.files.clone(), span, latest }
    }
}

/// The first number of the file that holds command `number`.
fn file_of(number: u64) -> u64 {
    number.saturating_sub(1) / COMMANDS_PER_FILE * COMMANDS_PER_FILE + 1
}

#[derive(Clone)]
pub struct LogSnapshot {
    files: SegmentFiles,
    /// The first numbers of the oldest and the newest file.
    span: RangeInclusive<u64>,
    latest: Vec<ShellCommand>,
}

impl LogSnapshot {
    /// A log that holds only `command`, and no file.
    pub fn of(command: ShellCommand) -> Self {
        let first = file_of(command.log_number);
        Self {
            files: SegmentFiles::new(Path::new("/dev/null"), ""),
            span: first..=first,
            latest: vec![command],
        }
    }

    pub fn get(&self, number: u64) -> Option<ShellCommand> {
        let is_it = |command: &&ShellCommand| command.log_number == number;
        self.latest.iter().find(is_it).cloned().or_else(|| self.read(file_of(number), None).remove(&number))
    }

    /// The commands from number `from` on, oldest first. Files are read as the iterator reaches them.
    ///
    /// With `since`, files that have not changed since then are skipped, as all their commands ended before.
    pub fn commands(
        self,
        from: u64,
        since: Option<Timestamp>,
    ) -> impl DoubleEndedIterator<Item = ShellCommand> + Send {
        let index = |first: u64| first.div_ceil(COMMANDS_PER_FILE);
        let indexes = index(file_of(from).max(*self.span.start()))..=index(*self.span.end());
        let commands = indexes
            .flat_map(move |index| self.read((index - 1) * COMMANDS_PER_FILE + 1, since).into_values());
        commands.filter(move |command| command.log_number >= from)
    }

    fn read(&self, first: u64, since: Option<Timestamp>) -> BTreeMap<u64, ShellCommand> {
        let path = self.files.path(first);
        // File times come from a coarse clock.
        let since = since.map(|since| UNIX_EPOCH + Duration::from_millis(since.0.saturating_sub(2000)));
        let is_old = since.is_some_and(|since| {
            fs::metadata(&path).and_then(|file| file.modified()).is_ok_and(|at| at < since)
        });
        let content = if is_old { Vec::new() } else { fs::read(&path).unwrap_or_default() };
        let stored =
            state_file::payloads(&content).filter_map(|(payload, _)| postcard::from_bytes(payload).ok());
        let mut commands = BTreeMap::new();
        for command in stored.chain(self.latest.iter().cloned()) {
            if file_of(command.log_number) == first {
                commands.insert(command.log_number, command);
            }
        }
        commands
    }
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    fn command(number: u64) -> ShellCommand {
        ShellCommand::default().log_number(number).text(format!("echo {number}"))
    }

    fn numbers(log: &CommandLog) -> Vec<u64> {
        log.snapshot(Vec::new()).commands(1, None).map(|command| command.log_number).collect()
    }

    #[test]
    fn the_last_entry_of_a_command_counts_also_after_a_reopening() {
        let dir = TempDir::new().unwrap();
        let mut log = CommandLog::open(dir.path(), u64::MAX);
        assert_eq!(numbers(&log), [0; 0]);
        (1..=600).for_each(|number| log.append(&command(number)));
        let ended = command(2).end(CommandEnd::default().status(3));
        log.append(&ended);
        let log = CommandLog::open(dir.path(), u64::MAX);
        assert_eq!(numbers(&log), Vec::from_iter(1..=600));
        let snapshot = log.snapshot(Vec::new());
        assert_eq!([2, 257, 601].map(|number| snapshot.get(number)), [Some(ended), Some(command(257)), None]);
        assert_eq!(snapshot.commands(599, None).rev().collect::<Vec<_>>(), [command(600), command(599)]);
    }

    #[test]
    fn the_oldest_commands_go_at_the_limit() {
        let dir = TempDir::new().unwrap();
        let mut log = CommandLog::open(dir.path(), 4 * 20_000);
        (1..=5000).for_each(|number| log.append(&command(number)));
        let on_disk: u64 =
            dir.path().read_dir().unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
        assert!(on_disk == log.bytes() && on_disk <= 20_000, "{on_disk}");
        let kept = numbers(&log);
        assert!(kept.len() > 256 && kept == Vec::from_iter(kept[0]..=5000));
    }

    #[test]
    fn a_torn_entry_costs_only_itself() {
        let dir = TempDir::new().unwrap();
        let mut log = CommandLog::open(dir.path(), u64::MAX);
        (1..=2).for_each(|number| log.append(&command(number)));
        File::options().write(true).open(log.files.path(1)).unwrap().set_len(log.bytes() - 3).unwrap();
        let mut log = CommandLog::open(dir.path(), u64::MAX);
        log.append(&command(3));
        assert_eq!(numbers(&log), [1, 3]);
    }
}
