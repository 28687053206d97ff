//! The flags that come before the command: which set, which config file, which mode.

use std::ffi::OsString;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use pterm_proto::home::Home;
use pterm_proto::tmux::set_at;

use crate::error::Result;
use crate::syntax::{Args, Statement, Usage, Word, split_words};

pub const USAGE: Usage =
    Usage("[-28ChlNuVv] [-f file] [-L socket-name] [-S socket-path] [-T features] [command ...]");

pub struct CommandLine {
    pub flags: Args,
    pub statements: Vec<Statement>,
}

impl CommandLine {
    pub fn parse(argv: Vec<OsString>) -> Result<Self> {
        let word =
            |arg: OsString| arg.into_string().map(Word::Text).map_err(|arg| error!("{arg:?} is not UTF-8"));
        let words = argv.into_iter().map(word).collect::<Result<Vec<_>>>()?;
        let flags = Args::parse(USAGE, "cD", &words).map_err(|error| {
            error!(
                "tmux: {}\nusage: tmux {}",
                error.0.replace("unknown flag -", "unknown option -- "),
                USAGE.0
            )
        })?;
        Ok(Self { statements: split_words(flags.words.iter().cloned()), flags })
    }

    /// The set that `-S` or `-L` names.
    pub fn named_set(&self, home: &Home) -> Option<String> {
        let at = |path: &str| set_at(home, &std::path::absolute(path).unwrap_or(path.into()));
        let named = |name: &str| if name == "default" { String::new() } else { name.into() };
        self.flags.value('S').map(at).or(self.flags.value('L').map(named))
    }
}

/// The set that `$TMUX` names. A socket that exists is a real tmux's, which is none of pterm's business.
pub fn inherited_set(home: &Home) -> Option<String> {
    let path = socket_in(&std::env::var("TMUX").ok()?);
    let is_real = std::fs::metadata(&path).is_ok_and(|file| file.file_type().is_socket());
    (path.is_absolute() && !is_real).then(|| set_at(home, &path))
}

/// The first field of `$TMUX`.
pub fn socket_in(variable: &str) -> PathBuf {
    Path::new(variable.rsplitn(3, ',').last().unwrap_or_default()).into()
}
