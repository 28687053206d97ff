//! Signals to the job that has a session's terminal.

use nix::sys::signal::Signal;
use pterm_proto::{ErrorCode, Result};
use rustix::termios::{LocalModes, tcgetattr};

use super::{InputChunk, Session};
use crate::sys;

/// The keys that a terminal turns into signals.
const SIGNAL_KEYS: [(Signal, &[u8]); 3] =
    [(Signal::SIGINT, b"\x03"), (Signal::SIGQUIT, b"\x1c"), (Signal::SIGTSTP, b"\x1a")];

pub fn signal_job(session: &mut Session, signal: Signal) -> Result<()> {
    let is_nested = session.commands().is_nested();
    // The job in a nested shell may be on another machine, and a signal would reach `ssh` in its place.
    if let Some((_, key)) = SIGNAL_KEYS.into_iter().find(|(sent, _)| *sent == signal && is_nested) {
        return session.keyboard()?.push(vec![InputChunk::bytes(key)]);
    }
    // At its prompt the shell has the terminal, which not every kernel would say.
    let is_for_shell = sys::is_portable() && session.is_ready() && !is_nested;
    let shared = session.shared.clone();
    let program = session.program()?;
    let (process, master) = (program.process(), program.io().master().filter(|_| !is_for_shell));
    crate::keeper::note_signal(&shared.home, process, master, signal);
    sys::signal_foreground(process, master, signal)
        .map_err(|error| ErrorCode::Failed.because(format!("cannot send {signal}: {error}")))
}

/// The signal that this input should raise, if it is a signal key and the kernel would not raise it.
pub(super) fn left_to_pterm(session: &Session, input: &[InputChunk]) -> Option<Signal> {
    let [InputChunk::Bytes(typed)] = input else { return None };
    let (signal, _) = SIGNAL_KEYS.into_iter().find(|(_, key)| typed == key && !sys::has_full_terminals())?;
    let modes = tcgetattr(session.running()?.io().master()?).ok()?;
    modes.local_modes.contains(LocalModes::ISIG).then_some(signal)
}

/// Tells the program of its terminal's new size, where the kernel does not.
pub(super) fn announce_size(session: &Session) {
    if let Some(program) = session.running().filter(|_| !sys::has_full_terminals())
        && let Some(master) = program.io().master()
    {
        let _ = sys::signal_foreground(program.process(), Some(master), Signal::SIGWINCH);
    }
}
