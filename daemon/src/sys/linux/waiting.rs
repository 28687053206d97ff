//! Whether a program waits for input, asked of the kernel and never guessed from silence alone.
//!
//! The order of the checks matters. With no input pending, a program that is then seen asleep has
//! dealt with all that it was sent. With no output pending after that, its answer has been seen.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::slice::from_ref;
use std::time::Duration;

use procfs::process::Stat;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer};
use rustix::termios::{LocalModes, tcgetattr};

use super::foreground::{foreground_group, foreground_job};
use super::members::{leader_and_descendants, threads};
use super::process::Process;
use super::thread_state::ThreadState::{Awake, Hidden, MaybeWatching, Reading, Sleeping, Watching};
use super::thread_state::{InputSource, Others, Thread, ThreadState};

/// How long a program must have been still before it counts as waiting, by how strong the evidence is.
const AT_ONCE: Duration = Duration::ZERO;
const LIKELY: Duration = Duration::from_millis(30);
const PLAUSIBLE: Duration = Duration::from_millis(400);

/// What the screen says about the program.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sight {
    /// The alternate screen is on.
    pub alternate: bool,
    /// There is text before the cursor, or the cursor is hidden.
    pub prompt: bool,
    /// The time since the last output or input.
    pub quiet: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is at work, or it is too early to tell.
    Busy,
    Waiting {
        password: bool,
    },
}

/// Judges the foreground job of the terminal behind `master`.
pub fn judge(leader: Process, master: BorrowedFd, sight: Sight) -> Verdict {
    let Ok(modes) = tcgetattr(master).map(|termios| termios.local_modes) else { return Verdict::Busy };
    let slave = open_slave(master);
    if slave.as_ref().is_some_and(is_readable) {
        return Verdict::Busy;
    }

    let mut job = foreground_job(leader, foreground_group(leader, Some(master)));
    let terminal = job.first().map(|stat| stat.tty_nr);
    let relayed: Vec<Stat> = job.extract_if(.., |stat| Some(stat.tty_nr) != terminal).collect();
    // Behind `sudo` or `script` it is the inner program that counts. An editor's own terminal does not.
    let inner: Vec<ThreadState> = states(&relayed, InputSource::Terminal).collect();
    if !sight.alternate && !inner.is_empty() && !inner.iter().any(may_take_input) {
        return Verdict::Busy;
    }
    let inner_reads = !sight.alternate && inner.contains(&Reading);
    let inner_modes = relayed.last().filter(|_| inner_reads).and_then(terminal_modes);
    let states: Vec<ThreadState> = states(&job, InputSource::Terminal).collect();
    let evidence = WaitEvidence {
        reader: slave.map_or_else(|| states.contains(&Reading), |slave| has_reader(&slave)),
        states,
        threaded: job.iter().any(|stat| stat.num_threads > 1),
        raw: !modes.contains(LocalModes::ICANON),
        password: inner_modes.unwrap_or(modes) & (LocalModes::ECHO | LocalModes::ICANON)
            == LocalModes::ICANON,
        shows_prompt: sight.prompt || sight.alternate || inner_reads,
        polls_for_keys: sight.alternate && job.last().is_some_and(sleeps_between_keys),
    };
    let same_modes = || tcgetattr(master).is_ok_and(|termios| termios.local_modes == modes);
    match evidence.quiet_needed() {
        Some(needed) if sight.quiet >= needed && same_modes() && !is_readable(&master) => {
            Verdict::Waiting { password: evidence.password }
        }
        _ => Verdict::Busy,
    }
}

/// Whether a process is blocked reading the terminal behind `master`, where that can be known.
pub fn is_being_read(master: BorrowedFd) -> Option<bool> {
    open_slave(master).as_ref().map(has_reader)
}

/// Opens the program's end of the terminal. That fails if the program has locked others out.
fn open_slave(master: BorrowedFd) -> Option<OwnedFd> {
    let nonblocking = OpenptFlags::from_bits_retain(OFlags::NONBLOCK.bits());
    ioctl_tiocgptpeer(master, OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC | nonblocking).ok()
}

/// A blocked reader holds a lock on the terminal, so even a zero-length read fails with EAGAIN.
fn has_reader(slave: &OwnedFd) -> bool {
    rustix::io::read(slave, &mut [0; 0]) == Err(Errno::AGAIN)
}

/// Judges a program that reads the pipe whose writing end is `stdin`, and writes to `outputs`.
pub fn judge_pipe(leader: Process, stdin: BorrowedFd, outputs: &[impl AsFd]) -> Verdict {
    let (Ok(0), Ok(pipe)) = (rustix::io::ioctl_fionread(stdin), rustix::fs::fstat(stdin)) else {
        return Verdict::Busy;
    };
    let all: Vec<ThreadState> =
        states(&leader_and_descendants(leader), InputSource::Pipe { inode: pipe.st_ino }).collect();
    let wants_input = |state| matches!(state, Reading | Watching(Others::None | Others::Local));
    if !all.contains(&Awake) && all.into_iter().any(wants_input) && !outputs.iter().any(is_readable) {
        Verdict::Waiting { password: false }
    } else {
        Verdict::Busy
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
            return asks.then_some(PLAUSIBLE);
        }
        if self.reader {
            // A thread of its own may read all the time, whatever the others are up to.
            return Some(match self.threaded {
                false => AT_ONCE,
                true if self.password || (shows_prompt && !self.raw) => LIKELY,
                true => PLAUSIBLE,
            });
        }
        let others = self.states.iter().filter_map(|state| match state {
            Watching(others) => Some(*others),
            // Only a program that wants keys puts the terminal in raw mode and then waits for events.
            MaybeWatching(others) if self.raw || self.password => Some(Others::Local.max(*others)),
            _ => None,
        });
        match others.max() {
            Some(Others::None) if !self.threaded && shows_prompt => Some(AT_ONCE),
            Some(Others::None) if !self.threaded => Some(LIKELY),
            Some(Others::None | Others::Local) if shows_prompt => Some(LIKELY),
            // Node's REPL keeps the terminal raw and watched while it awaits something.
            Some(Others::None | Others::Local) => (!self.raw).then_some(PLAUSIBLE),
            Some(Others::Remote) => shows_prompt.then_some(PLAUSIBLE),
            None if any(Hidden) && shows_prompt && (self.raw || self.password) => Some(PLAUSIBLE),
            None => (self.polls_for_keys && self.raw).then_some(PLAUSIBLE),
        }
    }
}

fn states(processes: &[Stat], input: InputSource) -> impl Iterator<Item = ThreadState> {
    processes.iter().flat_map(move |process| {
        threads(process).into_iter().map(move |id| Thread { process, id, input }.state())
    })
}

/// Some full-screen programs never block on the terminal, and look for keys now and then.
fn sleeps_between_keys(process: &Stat) -> bool {
    process.comm != "sleep" && states(from_ref(process), InputSource::Terminal).any(|is| is == Sleeping)
}

/// The modes of the process's own terminal, if that is its standard input.
fn terminal_modes(process: &Stat) -> Option<LocalModes> {
    let path = format!("/proc/{}/fd/0", process.pid);
    // Opening any other kind of file might do something.
    rustix::fs::stat(&path).ok().filter(|file| file.st_rdev == u64::from(process.tty_nr.cast_unsigned()))?;
    let terminal = rustix::fs::open(path, OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty());
    Some(tcgetattr(terminal.ok()?).ok()?.local_modes)
}

fn may_take_input(state: &ThreadState) -> bool {
    matches!(state, Reading | Watching(_) | MaybeWatching(_) | Hidden)
}

/// Unlike `FIONREAD`, `poll` first lets the kernel deliver what is still on its way.
pub fn is_readable(source: &impl AsFd) -> bool {
    let mut watch = [PollFd::new(source, PollFlags::IN)];
    poll(&mut watch, Some(&Timespec::default())).is_err() || watch[0].revents().contains(PollFlags::IN)
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_piped_program_does_not_wait_until_its_answer_has_been_taken() {
        let mut command = Command::new("sh");
        command.args(["-c", "echo answer; read line"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (stdin, mut stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let outputs = [stdout.as_fd().try_clone_to_owned().unwrap()];
        let judge = |outputs| judge_pipe(Process::find(child.id()).unwrap(), stdin.as_fd(), outputs);
        assert!((0..30_000).any(|_| {
            std::thread::sleep(Duration::from_millis(1));
            judge(&[]) != Verdict::Busy
        }));
        assert_eq!(judge(&outputs), Verdict::Busy);
        stdout.read_exact(&mut [0; 7]).unwrap();
        assert_eq!(judge(&outputs), Verdict::Waiting { password: false });
        drop(stdin);
        child.wait().unwrap();
    }
}
