//! Whether a program waits for input, where the kernel does not show what a thread is blocked on.
//!
//! The evidence is the terminal's modes, the screen, and which programs are asleep. None of it is proof, so
//! whatever is in doubt counts as busy.

use std::ffi::OsStr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;

use rustix::termios::{LocalModes, tcgetattr, tcgetsid};

use crate::sys::foreground::{
    foreground_group, foreground_job, has_interactive_tool, hides_foreground, is_among,
};
use crate::sys::input_wait::MAX_QUIET;
use crate::sys::members::leader_and_descendants;
use crate::sys::process::{SchedulerState, TableEntry};
use crate::sys::{InputWait, ProcessId, PromptHint, ScreenHints, is_readable, table};

/// Programs that have no timers and no network. Unless they are given a file, they read their input.
const FILTERS: &str = "cat head tail wc sort uniq base64 od md5sum sha256sum bc";
/// Programs that ask before they overwrite or delete, and have nothing else to sleep for.
const FILE_TOOLS: &str = "rm cp mv ln";
/// With no child, pipe or socket, these sleep in `read`, or else while they open a named pipe. The Korn
/// shells are not among them, since they have `sleep` built in.
const SHELLS: [&str; 4] = ["sh", "bash", "dash", "zsh"];

pub fn probe(leader: ProcessId, master: BorrowedFd, hints: ScreenHints) -> InputWait {
    if hints.quiet < MAX_QUIET {
        return InputWait::Busy;
    }
    let Ok(modes) = tcgetattr(master).map(|termios| termios.local_modes) else { return InputWait::Busy };
    let raw = !modes.contains(LocalModes::ICANON);
    let password = !raw && !modes.contains(LocalModes::ECHO);
    let job = job_on(master, leader);

    let modes_ask = ((raw || password) && hints.prompt.is_possible())
        || (raw && (hints.alternate || has_interactive_tool(&job)));
    let asks = password || hints.prompt == PromptHint::Likely;
    let reads = |process: &TableEntry| {
        (is_bare_filter(process) || (asks && sleeps_only_for_answers(process)))
            && has_as_input(process, master)
    };
    let expects_input =
        (modes_ask && job.iter().all(|process| process.name != "sleep")) || job.iter().any(reads);

    // In this order: a job that is asleep with no input pending has dealt with all that it was sent.
    let is_at_rest = || {
        !super::open_slave(master).is_ok_and(|slave| is_readable(&slave.as_fd()))
            && stays_asleep(&job, master, leader)
            && !is_readable(&master)
    };
    if expects_input && !job.is_empty() && is_at_rest() {
        InputWait::Waiting { password }
    } else {
        InputWait::Busy
    }
}

/// A job that is at work is not blocked in a read. Of one that sleeps, nothing is known.
pub fn is_being_read(master: BorrowedFd) -> Option<bool> {
    let leader = ProcessId::find(tcgetsid(master).ok()?.as_raw_nonzero().get().cast_unsigned())?;
    (!stays_asleep(&job_on(master, leader), master, leader)).then_some(false)
}

/// The processes that might read the terminal.
fn job_on(master: BorrowedFd, leader: ProcessId) -> Vec<TableEntry> {
    // A guess at the foreground could miss the job that is at work.
    match hides_foreground(master) {
        true => leader_and_descendants(leader),
        false => foreground_job(leader, foreground_group(leader, Some(master))),
    }
}

/// Whether `job` was asleep, and a second look finds the same processes asleep. One look can catch a
/// shell between two of its children.
fn stays_asleep(job: &[TableEntry], master: BorrowedFd, leader: ProcessId) -> bool {
    job.iter().all(|process| process.state == SchedulerState::Sleeping) && {
        let now = job_on(master, leader);
        now.iter().map(ProcessId::from).eq(job.iter().map(ProcessId::from))
            && now.iter().all(table::is_asleep)
    }
}

/// Whether the process is a filter that was given no file. A number is the value of an option.
fn is_bare_filter(process: &TableEntry) -> bool {
    let is_option = |word: &String| word.starts_with('-') || word.parse::<u64>().is_ok();
    is_among(FILTERS, process) && ProcessId::from(process).arguments().iter().skip(1).all(is_option)
}

fn sleeps_only_for_answers(process: &TableEntry) -> bool {
    // A script goes by its own name, so a shell is known by its executable.
    let is_shell = |path: &Path| SHELLS.iter().any(|shell| path.ends_with(shell));
    is_among(FILE_TOOLS, process)
        || (table::executable(process.pid).is_some_and(|path| is_shell(&path))
            && table::children(process).is_empty()
            && !table::has_pipe_or_socket(process.pid))
}

fn has_as_input(process: &TableEntry, master: BorrowedFd) -> bool {
    let Ok(terminal) = rustix::pty::ptsname(master, Vec::new()) else { return false };
    table::standard_input(process.pid).is_some_and(|input| {
        input == Path::new(OsStr::from_bytes(terminal.as_bytes())) || input == Path::new("/dev/tty")
    })
}

/// A pipe has no modes that would show that a program wants input.
pub fn probe_pipe(_: ProcessId, _: BorrowedFd, _: &[Rc<OwnedFd>]) -> InputWait {
    InputWait::Busy
}
