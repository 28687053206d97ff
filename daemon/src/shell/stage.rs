//! Hands a command to a shell that is at its prompt.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::Dialect;
use crate::store::private;

pub(super) const COMMAND_FILE: &str = "command";

/// A command to run. Its directory, variables and input apply to it alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Command<'a> {
    /// The shell repeats this number in the command's marks.
    pub number: u64,
    pub text: &'a [u8],
    pub cwd: Option<&'a Path>,
    pub env: &'a [(OsString, OsString)],
    /// A FIFO, which the shell has opened by the time of [`Mark::Begin`](super::Mark::Begin).
    pub stdin: Option<&'a Path>,
}

/// Writes `command` where the shell looks for it, and returns the keys that make it run.
pub fn stage(dialect: Dialect, dir: &Path, key: &str, command: &Command) -> io::Result<Vec<u8>> {
    check(command)?;
    let settings = [
        dialect.assignment("key", key),
        dialect.assignment("number", command.number.to_string()),
        dialect.assignment("text", OsStr::from_bytes(command.text)),
        dialect.assignment("shown", shown(command.text)),
        dialect.assignment("cwd", command.cwd.unwrap_or(Path::new(""))),
    ]
    .concat();
    let line = line(dialect, command);
    let file = match dialect {
        // Only in a sourced file can bash's error trap return, and `&` stay silent.
        Dialect::Bash | Dialect::Posix => {
            let end = if dialect == Dialect::Posix { "{ __pterm_end && :; } 2>/dev/null\n" } else { "" };
            [b"{ __pterm_last=$?; ", &*settings, b"} 2>/dev/null; ", &line, b"\n", end.as_bytes()].concat()
        }
        // These shells would name the file in their error messages, so they evaluate the line at the prompt.
        Dialect::Zsh | Dialect::Fish => {
            [settings, dialect.assignment("line", OsStr::from_bytes(&line))].concat()
        }
    };
    private::write(&dir.join(COMMAND_FILE), &file)?;
    // The scripts bind these sequences, which no keyboard sends. `sh` has only the kernel's Ctrl-U.
    let keys: &[u8] = match dialect {
        Dialect::Bash | Dialect::Zsh => b"\x1b[9900~",
        // fish redraws only between keys, so each step has its own.
        Dialect::Fish => b"\x1b[9900~\x1b[9901~\x1b[9902~",
        Dialect::Posix => b"\x15. \"$_pt\"\n",
    };
    Ok(keys.into())
}

fn check(command: &Command) -> io::Result<()> {
    let refuse = |why: String| Err(io::Error::new(io::ErrorKind::InvalidInput, why));
    if command.text.contains(&0) || command.env.iter().any(|(_, value)| value.as_bytes().contains(&0)) {
        return refuse("a shell cannot take a NUL byte in a command or a variable: pass it as input".into());
    }
    let is_name = |name: &[u8]| {
        name.first().is_some_and(|first| !first.is_ascii_digit())
            && name.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
    };
    match command.env.iter().find(|(name, _)| !is_name(name.as_bytes())) {
        Some((name, _)) => {
            refuse(format!("a shell cannot set the variable {name:?}: use letters, digits and _"))
        }
        None => Ok(()),
    }
}

/// The code that runs the text. It stands outside any function, where `declare` would be local.
fn line(dialect: Dialect, command: &Command) -> Vec<u8> {
    // `&& :` hands the previous status on to the text without setting off an error trap.
    let begin = "{ { __pterm_begin && __pterm_status && :; } 2>/dev/null; ";
    let (open, evaluate) = match dialect {
        Dialect::Bash | Dialect::Zsh => (begin, r#"\eval -- "$__pterm_text"; }"#),
        // With `command`, a syntax error does not abandon the file.
        Dialect::Posix => (begin, r#"\command eval " $__pterm_text"; }"#),
        Dialect::Fish if command.stdin.is_some() => ("begin; __pterm_begin; ", "eval $__pterm_text; end"),
        Dialect::Fish => ("__pterm_begin; ", "eval $__pterm_text"),
    };
    let mut line = Vec::from(open);
    for (name, value) in command.env {
        let assignment = [name.as_bytes(), b"=", &dialect.word(value)].concat();
        match dialect {
            // zsh's `eval` does not export what is assigned before it.
            Dialect::Zsh => line.extend([b"__pterm_lend ", &*assignment, b"; "].concat()),
            _ => line.extend([&*assignment, b" "].concat()),
        }
    }
    line.extend(evaluate.bytes());
    if let Some(fifo) = command.stdin {
        line.extend([b" <", &*dialect.word(fifo)].concat());
    }
    line
}

/// The text as a watcher sees it after the prompt, with nothing in it that a terminal would obey.
fn shown(text: &[u8]) -> String {
    let mut shown = String::new();
    for c in String::from_utf8_lossy(text).trim_end().chars() {
        if c.is_control() && !matches!(c, '\n' | '\t') {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
    }
    shown
}
