//! Working out what to execute, and checking what can be checked before anything starts.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use pterm_proto::peer::Caller;
use pterm_proto::request::Program;
use pterm_proto::{Error, ErrorCode, Result};

use super::record::{Purpose, Record};
use super::{Shared, environment};
use crate::keeper::Exec;
use crate::shell::{self, Dialect};

/// What the keeper needs to start the program of `record`.
pub fn exec(shared: &Shared, record: &Record, caller: &Caller) -> Result<Exec> {
    let mut env = environment::build(shared, record, caller);
    let mut added = record.env.clone();
    let login =
        record.current_program() == Program::Shell && record.purpose == Purpose::Own && !record.skips_login;
    let (mut program, rest) =
        record.argv.split_first().map_or((OsString::new(), &[][..]), |(a, b)| (a.clone(), b));
    let (mut arg0, mut args) = (program.clone(), rest.to_vec());
    if let Some(dialect) = record.run.dialect {
        let dir = shared.shell_dir(record)?;
        let launch =
            shell::launch(dialect, &record.argv, login, &dir, &record.mark_key, &env).map_err(|error| {
                ErrorCode::Failed.because(format!("cannot write to {}: {error}", dir.display()))
            })?;
        (arg0, args) = (launch.arg0, launch.args);
        added.extend(launch.env.iter().cloned());
        env.extend(launch.env);
    } else if login {
        arg0 = OsString::from_iter([OsStr::new("-"), Path::new(&program).file_name().unwrap_or_default()]);
    }
    if record.sudo {
        // sudo clears the environment, so what was asked for goes as arguments.
        let assignments = added
            .iter()
            .map(|(name, value)| OsString::from_vec([name.as_bytes(), value.as_bytes()].join(&b'=')));
        let through_env = (!added.is_empty()).then(|| OsString::from("env")).into_iter().chain(assignments);
        args =
            ["-n".into(), "--".into()].into_iter().chain(through_env).chain([program]).chain(args).collect();
        (program, arg0) = ("sudo".into(), "sudo".into());
    }
    let Caller { umask, limits, .. } = caller.clone();
    Ok(Exec { program, arg0, args, env, cwd: record.cwd.clone(), umask, limits, terminal: !record.pipe })
}

pub fn dialect(record: &Record) -> Option<Dialect> {
    Dialect::of(&record.argv).filter(|_| !record.pipe && record.purpose != Purpose::OneShot)
}

/// Fails where `sudo -n` would want a password, or refuse.
pub async fn check_sudo(sudo: &Path, argv: &[OsString], caller: &Caller) -> Result<()> {
    let mut said = String::new();
    // The second form is for rules that allow only some commands.
    for (flags, command) in [("-n", &["true".into()][..]), ("-nl", argv)] {
        let mut check = tokio::process::Command::new(sudo);
        check.arg(flags).args(command).env_clear().envs(caller.env.iter().cloned()).stdin(Stdio::null());
        match tokio::time::timeout(Duration::from_secs(10), check.kill_on_drop(true).output()).await {
            Ok(Ok(output)) if output.status.success() => return Ok(()),
            Ok(Ok(output)) if said.is_empty() => {
                said = String::from_utf8_lossy(&output.stderr).trim().replace('\n', " ")
            }
            _ => {}
        }
    }
    Err(ErrorCode::Denied.because(format!(
        "sudo would ask for a password, or refuses ({said}): allow the command with NOPASSWD, \
         or run sudo in a session and let a person attach to type the password"
    )))
}

/// Why `program` did not start.
pub fn start_error(program: &OsStr, error: &io::Error) -> Error {
    let (code, cause) = match error.kind() {
        io::ErrorKind::NotFound if Path::new(program).is_file() => {
            (ErrorCode::NotFound, "its interpreter is missing".into())
        }
        io::ErrorKind::NotFound if program.as_bytes().contains(&b'/') => {
            (ErrorCode::NotFound, "no such file".into())
        }
        io::ErrorKind::NotFound if program.as_bytes().contains(&b' ') => {
            (ErrorCode::NotFound, "not found on PATH; give a program and each of its arguments apart".into())
        }
        io::ErrorKind::NotFound => (ErrorCode::NotFound, "not found on PATH".into()),
        io::ErrorKind::PermissionDenied => {
            (ErrorCode::Denied, "permission denied; is it an executable file?".into())
        }
        io::ErrorKind::InvalidInput => {
            (ErrorCode::Invalid, "an argument or a variable holds a NUL byte".into())
        }
        io::ErrorKind::ArgumentListTooLong => {
            (ErrorCode::Limit, "the command is too long; put it in a file".into())
        }
        io::ErrorKind::WouldBlock => (ErrorCode::Limit, "too many processes are running".into()),
        io::ErrorKind::StorageFull => {
            (ErrorCode::Limit, "the system is out of terminals (kernel.pty.max)".into())
        }
        _ => (ErrorCode::Failed, error.to_string()),
    };
    code.because(format!("cannot start {program:?}: {cause}"))
}
