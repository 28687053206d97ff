//! A shell's script, with the variables that the daemon puts above it.

use std::ffi::OsStr;
use std::path::Path;

use super::Dialect;

/// Tells one installation of the hooks in a session from another. Those that a shell starts with have 0.
pub type HookId = u64;

/// The hooks export their id in this variable. A process that has it in its initial environment was
/// therefore executed by the hooked shell, which is how the daemon notices an `exec`.
pub const HOOKS_VARIABLE: &str = "__PTERM_HOOKS";

/// The variables that name a pager. A command of `run` sees `cat` in all of them. init.bash repeats the list.
pub const PAGERS: [&str; 7] =
    ["PAGER", "GIT_PAGER", "MANPAGER", "SYSTEMD_PAGER", "GH_PAGER", "AWS_PAGER", "PSQL_PAGER"];

/// Each field becomes the variable `__pterm_FIELD`.
#[derive(Default)]
pub(super) struct ScriptVariables<'a> {
    pub id: HookId,
    /// The fields that end each mark: see [`mark::suffix`](super::mark::suffix).
    pub suffix: &'a str,
    /// The file from which the shell loads a staged command.
    pub file: Option<&'a Path>,
    /// For a shell that cannot reach that file, a script that reads the command from the terminal.
    pub reader: &'a str,
    /// Whether the shell is running already, and has read its start-up files.
    pub late: bool,
    /// Whether to read the login files.
    pub profile: bool,
    /// Whether to read the rc file.
    pub rc: bool,
    /// The rc file, if it is not the usual one.
    pub rcfile: Option<&'a OsStr>,
}

impl ScriptVariables<'_> {
    /// Whether the shell can open `/dev/tty`. Older releases of gVisor have none, so on the portable
    /// back end a shell on this machine finds out its terminal's own name.
    pub fn has_dev_tty(&self) -> bool {
        !crate::sys::is_portable() || !self.reader.is_empty()
    }

    pub fn script(&self, dialect: Dialect) -> Vec<u8> {
        let flag = |on: bool| OsStr::new(if on { "1" } else { "" });
        let id = self.id.to_string();
        // With ESC and BEL in variables, sh need not start two subshells to print them.
        let control = |text| OsStr::new(if dialect == Dialect::Posix && !self.late { text } else { "" });
        let variables = [
            ("osc", control("\x1b]133;")),
            ("bell", control("\x07")),
            ("id", OsStr::new(&id)),
            ("suffix", OsStr::new(self.suffix)),
            ("file", self.file.map(Path::as_os_str).unwrap_or_default()),
            ("reader", OsStr::new(self.reader)),
            ("tty", OsStr::new(if self.has_dev_tty() { "/dev/tty" } else { "" })),
            ("late", flag(self.late)),
            ("profile", flag(self.profile)),
            ("rc", flag(self.rc)),
            ("rcfile", self.rcfile.unwrap_or_default()),
        ];
        let header = variables.map(|(name, value)| dialect.assignment(name, value)).concat();
        let body = match dialect {
            Dialect::Bash => include_str!("init.bash"),
            Dialect::Zsh => include_str!("init.zsh"),
            Dialect::Fish => include_str!("init.fish"),
            Dialect::Posix => include_str!("init.sh"),
        };
        [&header, b"\n".as_slice(), body.as_bytes()].concat()
    }
}
