//! Hands a command to a shell that is at its prompt: the code that runs it, and the keys that load that.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{fs, io};

use super::{Dialect, background};
use crate::store::private;

pub(super) const COMMAND_FILE: &str = "command";
/// While this file exists, the shell runs no staged command.
const WITHDRAWN_FILE: &str = "command.withdrawn";

/// A hooked shell, as far as staging depends on it.
#[derive(Clone, Copy, Debug)]
pub struct HookedShell {
    pub dialect: Dialect,
    pub hooks: HookKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HookKind {
    /// Those of release 0.1.0, in a shell that has been running since.
    FirstRelease,
    /// They load a command from its file.
    Local,
    /// They read a command from the terminal: see [`late`](super::late).
    Nested,
}

/// A command to run. Its directory, variables and input apply to it alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct StagedCommand<'a> {
    /// The shell repeats this number in the command's marks. No real command has 0.
    pub number: u64,
    pub text: &'a [u8],
    pub cwd: Option<&'a Path>,
    pub env: &'a [(OsString, OsString)],
    /// A FIFO, which the shell has opened by the time of [`Mark::Begin`](super::Mark::Begin).
    pub stdin: Option<&'a Path>,
    /// The variables to set to `cat`.
    pub pagers: &'a [&'a str],
    /// Whether an earlier command left the terminal in modes that would spoil this one's output.
    pub resets_terminal: bool,
}

impl HookedShell {
    /// The keys that make the shell load and run a staged command.
    pub fn trigger(self) -> &'static [u8] {
        match (self.dialect, self.hooks) {
            (Dialect::Bash | Dialect::Zsh, _) => b"\x1b[9900~",
            // fish redraws only between keys, so each step has its own.
            (Dialect::Fish, HookKind::FirstRelease) => b"\x1b[9900~\x1b[9901~\x1b[9902~",
            (Dialect::Fish, _) => b"\x1b[21;8~\x1b[23;8~\x1b[24;8~",
            // sh has no key bindings, and only the kernel's Ctrl-U to erase what was typed.
            (Dialect::Posix, HookKind::Nested) => b"\x15eval \"$_pt\"\n",
            (Dialect::Posix, _) => b"\x15. \"$_pt\"\n",
        }
    }

    /// The code that runs `command`.
    pub fn code(self, command: &StagedCommand) -> io::Result<Vec<u8>> {
        check(command)?;
        let dialect = self.dialect;
        let detached =
            command.stdin.is_none().then(|| background::detach_stdin(dialect, command.text)).flatten();
        let settings = [
            dialect.assignment("number", command.number.to_string()),
            dialect.assignment("text", OsStr::from_bytes(detached.as_deref().unwrap_or(command.text))),
            dialect.assignment("shown", shown(command.text)),
            dialect.assignment("cwd", command.cwd.unwrap_or(Path::new(""))),
        ]
        .concat();
        let line = line(self, command);
        Ok(match dialect {
            // Only in a sourced file can bash's error trap return, and `&` stay silent.
            Dialect::Bash | Dialect::Posix => {
                let is_sh = dialect == Dialect::Posix;
                // A nested sh has saved the last status before it ran the reader.
                let start =
                    if is_sh && self.hooks == HookKind::Nested { "{ " } else { "{ __pterm_last=$?; " };
                let end = if is_sh { "{ __pterm_end && :; } 2>/dev/null\n" } else { "" };
                [start.as_bytes(), &settings, b"} 2>/dev/null; ", &line, b"\n", end.as_bytes()].concat()
            }
            // These shells would name the file in their error messages, so they evaluate the line at the prompt.
            Dialect::Zsh | Dialect::Fish => {
                [settings, dialect.assignment("line", OsStr::from_bytes(&line))].concat()
            }
        })
    }

    /// Code that runs nothing, for a trigger whose command is no longer wanted.
    pub fn empty_code(self) -> Vec<u8> {
        self.code(&StagedCommand::default()).unwrap_or_default()
    }
}

/// Puts `code` where a local shell looks for it.
pub fn write(dir: &Path, code: &[u8]) -> io::Result<()> {
    private::write(&dir.join(COMMAND_FILE), code)?;
    // The file is nearly always missing.
    let _ = fs::remove_file(dir.join(WITHDRAWN_FILE));
    Ok(())
}

/// Replaces the last staged command with an empty one. A shell that is still reading the old file keeps it.
pub fn erase(dir: &Path, target: HookedShell) -> io::Result<()> {
    let _ = fs::remove_file(dir.join(COMMAND_FILE));
    private::write(&dir.join(COMMAND_FILE), &target.empty_code())
}

/// Makes sure that a staged command does not run, unless its `Begin` mark has already been printed.
///
/// The shell looks for the withdrawal only after it has printed that mark. So if the caller reads all
/// pending output after this call and finds no mark, the command will never run.
pub fn withdraw(dir: &Path, target: HookedShell) -> io::Result<()> {
    private::write(&dir.join(WITHDRAWN_FILE), b"")?;
    erase(dir, target)
}

fn check(command: &StagedCommand) -> io::Result<()> {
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
fn line(HookedShell { dialect, hooks }: HookedShell, command: &StagedCommand) -> Vec<u8> {
    let mut prepare = vec![String::from("__pterm_begin")];
    let mut env = command.env.to_vec();
    // sh has no hook that could undo anything after Ctrl-C, but it takes back what is assigned before `eval`.
    if dialect == Dialect::Posix {
        env.splice(..0, command.pagers.iter().map(|pager| (pager.into(), "cat".into())));
    } else if hooks != HookKind::FirstRelease && !command.pagers.is_empty() {
        prepare.push(format!("__pterm_no_pager {}", command.pagers.join(" ")));
    }
    let prepare = prepare.join(" && ");
    let reset =
        if command.resets_terminal { r#"command stty sane <"${__pterm_tty:-/dev/tty}"; "# } else { "" };
    // `&& :` hands the previous status on to the text without setting off an error trap.
    let begin = format!("{{ {{ {reset}{prepare} && __pterm_status && :; }} 2>/dev/null; ");
    let (open, evaluate) = match dialect {
        Dialect::Bash | Dialect::Zsh => (begin, r#"\eval -- "$__pterm_text"; }"#),
        // With `command`, a syntax error does not abandon the file.
        Dialect::Posix => (begin, r#"\command eval " $__pterm_text"; }"#),
        Dialect::Fish if command.stdin.is_some() => {
            (format!("begin; {prepare}; "), "eval $__pterm_text; end")
        }
        Dialect::Fish => (format!("{prepare}; "), "eval $__pterm_text"),
    };
    let mut line = open.into_bytes();
    for (name, value) in &env {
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
