//! Continuing a program that has stopped with no shell above it to do that.
//!
//! The keeper cannot tell who sent a stop signal. So before the daemon sends one for `pterm kill`, it
//! leaves a file that the keeper looks for. A message would race with the signal.

use std::os::fd::BorrowedFd;
use std::path::PathBuf;

use nix::sys::signal::Signal;
use pterm_proto::home::Home;
use rustix::process::{Pid, kill_process_group};

use crate::store::private;
use crate::sys::{ProcessId, foreground_group};

/// Notes that a client is about to send `signal` to the foreground job of `program`.
pub fn note_signal(home: &Home, program: ProcessId, master: Option<BorrowedFd<'_>>, signal: Signal) {
    let pid = program.pid;
    match signal {
        // A shell's job is the shell's to continue.
        _ if foreground_group(program, master) != pid => {}
        // Without the file the program only goes on at once.
        Signal::SIGSTOP | Signal::SIGTSTP => drop(private::create(&marker(home, pid))),
        Signal::SIGCONT => _ = take_marker(home, pid),
        _ => {}
    }
}

/// Continues a program that `signal` has stopped, unless a client asked for that. One that was stopped
/// for using its terminal from the background would only stop again.
pub(super) fn continue_stopped(home: &Home, pid: Pid, signal: i32) {
    let is_for_terminal = [Signal::SIGTTIN, Signal::SIGTTOU].iter().any(|stop| *stop as i32 == signal);
    if !take_marker(home, pid.as_raw_pid() as u32) && !is_for_terminal {
        let _ = kill_process_group(pid, rustix::process::Signal::CONT);
    }
}

pub(super) fn take_marker(home: &Home, pid: u32) -> bool {
    std::fs::remove_file(marker(home, pid)).is_ok()
}

fn marker(home: &Home, pid: u32) -> PathBuf {
    home.runtime.join(format!("stopped.{pid}"))
}
