//! Everything about a start that touches the user's file systems.
//!
//! A directory, or one on the caller's `PATH`, may lie on a mount that no longer answers. So these
//! functions run on another thread, and only the call that needs them waits.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pterm_proto::peer::Caller;
use pterm_proto::request::Program;
use pterm_proto::{ErrorCode, Result};
use rustix::fs::Access;

use super::record::{Purpose, Record};
use super::{Shared, StartOptions};
use crate::offload;

/// How long a start waits for a file system or the keeper: at least, and at most.
const MIN_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_TIMEOUT: Duration = Duration::from_secs(60);

/// The time that a call with this `timeout` allows a file system.
pub fn time_limit(timeout: Option<Duration>) -> Duration {
    timeout.unwrap_or(MAX_TIMEOUT).clamp(MIN_TIMEOUT, MAX_TIMEOUT)
}

/// What a session's next start runs, and where.
pub struct Resolved {
    pub argv: Vec<OsString>,
    pub cwd: PathBuf,
    /// Where `sudo` is, if the program is to run through it.
    pub sudo: Option<PathBuf>,
}

pub async fn resolve(
    shared: &Shared,
    record: Record,
    caller: &Caller,
    options: StartOptions,
) -> Result<Resolved> {
    let what = format!("directory {:?}, or one on PATH,", record.cwd);
    let (caller, shell) = (caller.clone(), shared.config.shell.clone());
    offload::on_user_paths(what, time_limit(options.timeout), move || {
        let again = record.starts > 0;
        let program = record.program_to_start();
        // A shell that is started again is the same shell, whoever asks.
        let argv = match again
            && program == Program::Shell
            && record.has_shell_prompt()
            && !record.argv.is_empty()
        {
            true => record.argv.clone(),
            false => argv(&program, record.purpose, shell, &caller)?,
        };
        let is_shell =
            program == Program::Shell || super::exec::dialect(&record.clone().argv(argv.clone())).is_some();
        let inherited =
            Path::new(&record.cwd).ancestors().filter(|_| options.inherits_cwd || (again && is_shell));
        let cwd = { inherited }.find(|dir| dir.is_dir()).unwrap_or(Path::new(&record.first_cwd));
        let cwd = check_directory(absolute(Some(cwd.as_os_str()), &caller)?)?;
        // The exec will make this search too. A keeper of release 0.1.0 would hang in it.
        argv.first().and_then(|program| find(program, &caller));
        let no_sudo = || ErrorCode::NotFound.because("sudo is not on PATH");
        let sudo = record.sudo.then(|| find(OsStr::new("sudo"), &caller).ok_or_else(no_sudo)).transpose()?;
        Ok(Resolved { argv, cwd, sudo })
    })
    .await
}

/// The absolute directory that `cwd` names for this caller, once it is known to be usable.
pub async fn directory(cwd: &OsStr, caller: &Caller, timeout: Option<Duration>) -> Result<PathBuf> {
    let dir = absolute(Some(cwd), caller)?;
    offload::on_user_paths(format!("directory {dir:?}"), time_limit(timeout), || check_directory(dir)).await
}

/// The absolute path that `cwd` names for this caller. This touches no file system.
pub fn absolute(cwd: Option<&OsStr>, caller: &Caller) -> Result<PathBuf> {
    let cwd = Path::new(cwd.unwrap_or_default());
    // No shell has expanded a `~` that came through MCP or HTTP.
    let dir = match (cwd.strip_prefix("~"), caller.var("HOME")) {
        (Ok(rest), Some(home)) => Path::new(home).join(rest),
        _ => Path::new(&caller.cwd).join(cwd),
    };
    let gone =
        || ErrorCode::NotFound.because("the current directory is gone: change to another, or name one");
    Some(dir.components().collect::<PathBuf>()).filter(|dir| dir.is_absolute()).ok_or_else(gone)
}

/// Each place where the caller's `PATH` would look for `program`. This touches no file system.
fn candidates<'a>(program: &'a OsStr, caller: &'a Caller) -> impl Iterator<Item = PathBuf> + 'a {
    let path = caller.var("PATH").map_or(OsStr::new("/usr/bin:/bin"), OsString::as_os_str);
    std::env::split_paths(path).map(move |dir| dir.join(program)).filter(|file| file.is_absolute())
}

fn find(program: &OsStr, caller: &Caller) -> Option<PathBuf> {
    candidates(program, caller)
        .find(|file| rustix::fs::access(file, Access::EXEC_OK).is_ok() && file.is_file())
}

fn check_directory(dir: PathBuf) -> Result<PathBuf> {
    let refusal =
        |code: ErrorCode, cause: &dyn std::fmt::Display| code.because(format!("directory {dir:?} {cause}"));
    match std::fs::metadata(&dir) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(refusal(ErrorCode::NotFound, &"does not exist"))
        }
        Ok(found) if !found.is_dir() => Err(refusal(ErrorCode::Invalid, &"is a file")),
        _ => rustix::fs::access(&dir, Access::EXEC_OK).map(|()| dir.clone()).map_err(|error| {
            refusal(ErrorCode::Denied, &format!("cannot be entered: {}", io::Error::from(error)))
        }),
    }
}

/// The arguments that `program` stands for. `shell` is the one in the config.
fn argv(
    program: &Program,
    purpose: Purpose,
    shell: Option<OsString>,
    caller: &Caller,
) -> Result<Vec<OsString>> {
    let plain_shell =
        || find(OsStr::new("bash"), caller).unwrap_or_else(|| "/bin/sh".into()).into_os_string();
    match program {
        Program::Shell if purpose != Purpose::Own => Ok(vec![plain_shell()]),
        Program::Shell => Ok(vec![users_shell(shell.as_ref(), caller)]),
        Program::Script(script) => Ok(vec![plain_shell(), "-c".into(), "--".into(), script.clone()]),
        Program::Argv(argv) if argv.first().is_some_and(|program| !program.is_empty()) => Ok(argv.clone()),
        _ => Err(ErrorCode::Invalid.because("the program's name is empty")),
    }
}

fn users_shell(configured: Option<&OsString>, caller: &Caller) -> OsString {
    let usual = caller.var("SHELL").filter(|shell| find(shell, caller).is_some());
    let chosen = caller.var("PTERM_SHELL").or(configured).or(usual);
    chosen.filter(|shell| !shell.is_empty()).cloned().unwrap_or_else(|| {
        let user = nix::unistd::User::from_uid(nix::unistd::geteuid()).ok().flatten();
        user.map(|user| user.shell).filter(|shell| shell.is_file()).unwrap_or_else(|| "/bin/sh".into()).into()
    })
}

/// Holds a program to an `allow` list. An entry without a slash allows the program of that name on `PATH`.
pub fn check_allowed(allowed: Option<&[String]>, argv: &[OsString], caller: &Caller) -> Result<()> {
    let (Some(allowed), Some(asked)) = (allowed, argv.first()) else { return Ok(()) };
    let on_path = |entry: &str| candidates(entry.as_ref(), caller).any(|path| path == *asked);
    if allowed.iter().any(|entry| **entry == *asked || on_path(entry)) {
        return Ok(());
    }
    let list = if allowed.is_empty() { "it is empty".into() } else { allowed.join(", ") };
    Err(ErrorCode::Denied.because(format!("{asked:?} is not on the config's `allow` list ({list})")))
}
