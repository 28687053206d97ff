//! Acting as a user with no privileges.

use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::*;
use crate::harness::{Ran, Running};

pub const NOBODY: u32 = 65534;

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

/// Lets another user get as far as `PTERM_HOME`, and run the binary.
pub fn open_up(pterm: &mut Pterm) {
    install(pterm, env!("CARGO_BIN_EXE_pterm"));
    [pterm.home.parent().unwrap(), &pterm.home, &pterm.dir].iter().for_each(|dir| set_mode(dir, 0o755));
}

/// Makes `PTERM_HOME` that user's own.
pub fn hand_over(pterm: &mut Pterm) {
    open_up(pterm);
    if is_root() {
        chown(&pterm.dir, Some(NOBODY), None).unwrap();
    }
}

/// Root is above permissions and process limits, so it acts as `nobody`.
pub fn unprivileged(mut command: Command) -> Running {
    if is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    Running::start(&mut command)
}

pub fn shell(pterm: &Pterm, script: &str) -> Ran {
    let mut command = pterm.program("sh");
    command.args(["-c", script]);
    unprivileged(command).finish()
}
