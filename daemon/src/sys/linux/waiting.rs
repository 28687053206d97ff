//! Whether a program waits for input, asked of the kernel and never guessed from silence alone.
//!
//! The order of the checks matters. With no input pending, a program that is then seen asleep has
//! dealt with all that it was sent. With no output pending after that, its answer has been seen.

use std::cell::Cell;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::rc::Rc;
use std::slice::from_ref;
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer};
use rustix::termios::{LocalModes, tcgetattr};

use super::table::threads;
use super::thread_state::ThreadState::{Awake, Hidden, MaybeWatching, Reading, Sleeping, Watching};
use super::thread_state::{InputEndpoint, OpenFile, OtherWatches, Thread, ThreadState};
use crate::sys::foreground::{foreground_group, foreground_job, has_interactive_tool};
use crate::sys::input_wait::MAX_QUIET;
use crate::sys::members::{MAX_INSPECTED, leader_and_descendants};
use crate::sys::process::TableEntry;
use crate::sys::{InputWait, ProcessId, ScreenHints, is_readable};

/// How many files in `/proc` one look at a job may read, which takes about 10 ms.
const MAX_READS: usize = 1500;

/// How long a program must have been still before it counts as waiting, by how strong the evidence is.
const AT_ONCE: Duration = Duration::ZERO;
const LIKELY: Duration = Duration::from_millis(30);

pub fn probe(leader: ProcessId, master: BorrowedFd, hints: ScreenHints) -> InputWait {
    let Ok(modes) = tcgetattr(master).map(|termios| termios.local_modes) else { return InputWait::Busy };
    let slave = open_nonblocking(master);
    if slave.as_ref().is_some_and(is_readable) {
        return InputWait::Busy;
    }

    let mut job = foreground_job(leader, foreground_group(leader, Some(master)));
    let terminal = job.first().map(|entry| entry.terminal);
    let relayed: Vec<TableEntry> = job.extract_if(.., |entry| Some(entry.terminal) != terminal).collect();
    // Behind `sudo` or `script` it is the inner program that counts. An editor's own terminal does not.
    let inner: Vec<ThreadState> = states(&relayed, InputEndpoint::Terminal);
    if !hints.alternate && !inner.is_empty() && !inner.iter().any(may_take_input) {
        return InputWait::Busy;
    }
    let inner_reads = !hints.alternate && inner.contains(&Reading);
    let inner_modes = relayed.last().filter(|_| inner_reads).and_then(terminal_modes);
    let states: Vec<ThreadState> = states(&job, InputEndpoint::Terminal);
    let raw = !modes.contains(LocalModes::ICANON);
    let evidence = WaitEvidence {
        reader: slave.map_or_else(|| states.contains(&Reading), |slave| has_reader(&slave)),
        states,
        threaded: job.iter().any(|entry| entry.threads > 1),
        raw,
        password: inner_modes.unwrap_or(modes) & (LocalModes::ECHO | LocalModes::ICANON)
            == LocalModes::ICANON,
        shows_prompt: hints.prompt.is_possible()
            || hints.alternate
            || inner_reads
            || (raw && has_interactive_tool(&job)),
        polls_for_keys: hints.alternate && job.last().is_some_and(sleeps_between_keys),
    };
    let same_modes = || tcgetattr(master).is_ok_and(|termios| termios.local_modes == modes);
    match evidence.quiet_needed() {
        Some(needed) if hints.quiet >= needed && same_modes() && !is_readable(&master) => {
            InputWait::Waiting { password: evidence.password }
        }
        _ => InputWait::Busy,
    }
}

pub fn is_being_read(master: BorrowedFd) -> Option<bool> {
    open_nonblocking(master).as_ref().map(has_reader)
}

/// Opens the program's end of the terminal so that a read does not block.
fn open_nonblocking(master: BorrowedFd) -> Option<OwnedFd> {
    let nonblocking = OpenptFlags::from_bits_retain(OFlags::NONBLOCK.bits());
    ioctl_tiocgptpeer(master, OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC | nonblocking).ok()
}

/// A blocked reader holds a lock on the terminal, so even a zero-length read fails with EAGAIN.
fn has_reader(slave: &OwnedFd) -> bool {
    rustix::io::read(slave, &mut [0; 0]) == Err(Errno::AGAIN)
}

pub fn probe_pipe(leader: ProcessId, stdin: BorrowedFd, outputs: &[Rc<OwnedFd>]) -> InputWait {
    let (Ok(0), Ok(pipe)) = (rustix::io::ioctl_fionread(stdin), rustix::fs::fstat(stdin)) else {
        return InputWait::Busy;
    };
    let all: Vec<ThreadState> =
        states(&leader_and_descendants(leader), InputEndpoint::Pipe { inode: pipe.st_ino });
    let wants_input = |state| matches!(state, Reading | Watching(OtherWatches::None | OtherWatches::Local));
    if !all.contains(&Awake) && all.into_iter().any(wants_input) && !outputs.iter().any(is_readable) {
        InputWait::Waiting { password: false }
    } else {
        InputWait::Busy
    }
}

struct WaitEvidence {
    /// The state of every thread in the foreground job.
    states: Vec<ThreadState>,
    threaded: bool,
    /// Something is blocked in `read` on the terminal.
    reader: bool,
    /// The terminal hands over each key, not each line.
    raw: bool,
    password: bool,
    /// The screen looks as if the program expects an answer.
    shows_prompt: bool,
    polls_for_keys: bool,
}

impl WaitEvidence {
    /// How long the job must have been still to count as waiting; `None` if it is not.
    fn quiet_needed(&self) -> Option<Duration> {
        let any = |state| self.states.contains(&state);
        let shows_prompt = self.shows_prompt;
        if any(Awake) {
            // One thread may ask a question while another works.
            let asks = self.reader && shows_prompt && (any(Reading) || any(Hidden));
            return asks.then_some(MAX_QUIET);
        }
        if self.reader {
            // A thread of its own may read all the time, whatever the others are up to.
            return Some(match self.threaded {
                false => AT_ONCE,
                true if self.password || (shows_prompt && !self.raw) => LIKELY,
                true => MAX_QUIET,
            });
        }
        let others = self.states.iter().filter_map(|state| match state {
            Watching(others) => Some(*others),
            // Only a program that wants keys puts the terminal in raw mode and then waits for events.
            MaybeWatching(others) if self.raw || self.password => Some(OtherWatches::Local.max(*others)),
            _ => None,
        });
        match others.max() {
            Some(OtherWatches::None) if !self.threaded && shows_prompt => Some(AT_ONCE),
            Some(OtherWatches::None) if !self.threaded => Some(LIKELY),
            Some(OtherWatches::None | OtherWatches::Local) if shows_prompt => Some(LIKELY),
            // Node's REPL keeps the terminal raw and watched while it awaits something.
            Some(OtherWatches::None | OtherWatches::Local) => (!self.raw).then_some(MAX_QUIET),
            Some(OtherWatches::Remote) => shows_prompt.then_some(MAX_QUIET),
            None if any(Hidden) && shows_prompt && (self.raw || self.password) => Some(MAX_QUIET),
            None => (self.polls_for_keys && self.raw).then_some(MAX_QUIET),
        }
    }
}

/// The state of each thread. Threads that the budget does not reach count as awake.
fn states(processes: &[TableEntry], input: InputEndpoint) -> Vec<ThreadState> {
    let (budget, mut states) = (&Cell::new(MAX_READS), Vec::new());
    for (process, id) in processes.iter().flat_map(|process| threads(process).map(move |id| (process, id))) {
        states.push(Thread { process, id, input, budget }.state());
        if budget.get() == 0 {
            break;
        }
    }
    states.extend((budget.get() == 0 || processes.len() == MAX_INSPECTED).then_some(Awake));
    states
}

/// Some full-screen programs never block on the terminal, and look for keys now and then.
fn sleeps_between_keys(process: &TableEntry) -> bool {
    process.name != "sleep" && states(from_ref(process), InputEndpoint::Terminal).contains(&Sleeping)
}

/// The modes of the process's own terminal, if that is its standard input.
fn terminal_modes(process: &TableEntry) -> Option<LocalModes> {
    let path = format!("/proc/{}/fd/0", process.pid);
    // Opening any other kind of file might do something.
    OpenFile::at(&path).filter(|file| file.device == process.terminal)?;
    let terminal = rustix::fs::open(path, OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty());
    Some(tcgetattr(terminal.ok()?).ok()?.local_modes)
}

fn may_take_input(state: &ThreadState) -> bool {
    matches!(state, Reading | Watching(_) | MaybeWatching(_) | Hidden)
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::os::fd::AsFd;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_piped_program_does_not_wait_until_its_answer_has_been_taken() {
        let mut command = Command::new("sh");
        command.args(["-c", "echo answer; read line"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (stdin, mut stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let outputs = [Rc::new(stdout.as_fd().try_clone_to_owned().unwrap())];
        let probe = |outputs| probe_pipe(ProcessId::find(child.id()).unwrap(), stdin.as_fd(), outputs);
        assert!((0..30_000).any(|_| {
            std::thread::sleep(Duration::from_millis(1));
            probe(&[]) != InputWait::Busy
        }));
        assert_eq!(probe(&outputs), InputWait::Busy);
        stdout.read_exact(&mut [0; 7]).unwrap();
        assert_eq!(probe(&outputs), InputWait::Waiting { password: false });
        drop(stdin);
        child.wait().unwrap();
    }
}
