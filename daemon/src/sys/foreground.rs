//! The job that has the terminal: naming it and signalling it.

use std::io;
use std::os::fd::BorrowedFd;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::{Pid, getsid};
use pterm_proto::ErrorCode;
use pterm_proto::text::did_you_mean;
use rustix::io::Errno;
use rustix::termios::tcgetpgrp;

use super::members::leader_and_descendants;
use super::process::{ProcessId, TableEntry};

/// Programs that only wrap the one that a person would name.
const WRAPPERS: &str = "sh bash dash ash ksh mksh zsh fish sudo doas su runuser env time timeout flock script \
                        setsid rlwrap sensible-editor sensible-pager";

/// Programs that take the terminal over from whatever started them, as `less` does from `git log`.
const INTERACTIVE_TOOLS: &str =
    "less more most pager editor vi vim vim.basic vim.tiny nvim nano emacs hx micro fzf dialog whiptail";

/// The process that a person would name as running in the session, else its leader.
pub fn foreground(leader: ProcessId, master: Option<BorrowedFd>) -> ProcessId {
    let job = foreground_job(leader, foreground_group(leader, master));
    let tool = job.iter().rev().find(|entry| is_among(INTERACTIVE_TOOLS, entry));
    let worker = || job.iter().find(|entry| !is_among(WRAPPERS, entry));
    tool.or_else(worker).or(job.last()).map_or(leader, ProcessId::from)
}

pub(super) fn is_among(names: &str, entry: &TableEntry) -> bool {
    names.split(' ').any(|name| name == entry.name)
}

/// Whether `job` has an editor or a pager, which asks for input even if its screen goes into a pipe.
pub(super) fn has_interactive_tool(job: &[TableEntry]) -> bool {
    job.iter().any(|entry| is_among(INTERACTIVE_TOOLS, entry))
}

/// The processes of the foreground `group`, parents first. Where one of them has opened a terminal
/// of its own, as `sudo` does, that terminal's foreground job follows it.
pub(super) fn foreground_job(leader: ProcessId, group: u32) -> Vec<TableEntry> {
    let mut below = Vec::new();
    let mut job = leader_and_descendants(leader);
    job.retain(|entry| {
        let is_below = below.contains(&entry.parent);
        if entry.group == group || is_below {
            below.push(entry.pid);
        }
        entry.group == group || (is_below && entry.group == entry.terminal_group)
    });
    job
}

/// Without a terminal, or with one that was given up, the leader's own group stands in.
pub fn foreground_group(leader: ProcessId, master: Option<BorrowedFd>) -> u32 {
    match master.map(tcgetpgrp) {
        Some(Ok(group)) => group.as_raw_nonzero().get().cast_unsigned(),
        Some(Err(Errno::NOTTY)) => newest_job(leader).unwrap_or(leader.pid),
        _ => leader.pid,
    }
}

/// Whether the kernel names a terminal's foreground group only to the processes on it, as gVisor does.
pub(super) fn hides_foreground(master: BorrowedFd) -> bool {
    tcgetpgrp(master) == Err(Errno::NOTTY)
}

/// The best guess where the kernel [hides the foreground](hides_foreground).
fn newest_job(leader: ProcessId) -> Option<u32> {
    let pid = |entry: &TableEntry| Pid::from_raw(entry.pid.cast_signed());
    let session = Ok(Pid::from_raw(leader.pid.cast_signed()));
    let jobs = leader_and_descendants(leader).into_iter().filter(|entry| getsid(Some(pid(entry))) == session);
    let groups = jobs.filter(|entry| entry.pid == entry.group);
    groups.max_by_key(|entry| (entry.started, entry.pid)).map(|entry| entry.group)
}

/// Signals every process of the foreground job, as a key like Ctrl-C does.
pub fn signal_foreground(leader: ProcessId, master: Option<BorrowedFd>, signal: Signal) -> io::Result<()> {
    leader.entry().ok_or(nix::Error::ESRCH)?;
    Ok(killpg(Pid::from_raw(foreground_group(leader, master).cast_signed()), signal)?)
}

/// Reads `INT`, `sigint` or `2`.
pub fn parse_signal(text: &str) -> pterm_proto::Result<Signal> {
    let upper = text.to_uppercase();
    let word = upper.strip_prefix("SIG").unwrap_or(&upper);
    let short = |signal: Signal| signal.as_str().trim_start_matches("SIG");
    Signal::iterator().find(|signal| short(*signal) == word || text.parse() == Ok(*signal as i32)).ok_or_else(
        || {
            let hint = did_you_mean(word, Signal::iterator().map(short));
            ErrorCode::Invalid.because(format!(
                "unknown signal {text:?}{hint}: give a name like INT or TERM, or its number"
            ))
        },
    )
}
