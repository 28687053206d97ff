//! What can befall a pterm: a crash, a power cut, and a new binary.

use std::path::Path;

use super::{Pterm, Signal, end_together, is_alive, signal, wait_until};

/// Kills the daemon, and waits for the next one.
#[track_caller]
pub fn crash(pterm: &Pterm) {
    let daemon = pterm.daemon_pid();
    signal(daemon, Signal::SIGKILL);
    wait_until("the daemon to end", || !is_alive(daemon));
    pterm.daemon_pid();
}

/// Kills every process at once.
pub fn power_cut(pterm: &Pterm) {
    while let pids @ [_, ..] = &pterm.processes()[..] {
        end_together(pids);
    }
}

/// Installs a copy of `source` as the binary that `pterm` runs, in the way that a package manager does.
#[track_caller]
pub fn install(pterm: &mut Pterm, source: impl AsRef<Path>) {
    pterm.binary = pterm.home.join("pterm");
    // Written by another process, since a fork in this one could hold the file open for writing.
    let source = source.as_ref().display();
    pterm.script(&format!("install '{source}' pterm.new && mv pterm.new pterm")).exits(0);
}
