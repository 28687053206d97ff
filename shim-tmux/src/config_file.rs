//! Finding and reading config files.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{Result, file_error};

const MAX_FILE: u64 = 1 << 20;

/// The config files that tmux would read, of those that exist.
pub fn defaults() -> Vec<String> {
    let home = std::env::home_dir();
    let xdg = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
    let candidates = [
        Some("/etc/tmux.conf".into()),
        home.as_ref().map(|home| home.join(".tmux.conf")),
        xdg.map(|dir| dir.join("tmux/tmux.conf")),
        home.map(|home| home.join(".config/tmux/tmux.conf")),
    ];
    let mut files: Vec<PathBuf> =
        candidates.into_iter().flatten().filter(|file| Path::exists(file)).collect();
    files.dedup();
    files.iter().map(|file| file.to_string_lossy().into()).collect()
}

/// The files that a path or a pattern names.
pub fn matching(pattern: &str) -> Vec<String> {
    let pattern = with_home(pattern);
    if pattern == "-" || Path::new(&pattern).exists() {
        return vec![pattern];
    }
    glob::glob(&pattern).into_iter().flatten().flatten().map(|path| path.to_string_lossy().into()).collect()
}

/// Replaces a `~/` that quotes have kept from the shell or the parser.
pub fn with_home(path: &str) -> String {
    let home = path.strip_prefix("~/").zip(std::env::home_dir());
    home.map_or(path.into(), |(rest, home)| home.join(rest).to_string_lossy().into())
}

/// The text of a config file. `-` is standard input.
pub fn read(path: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let read = match path {
        "-" => std::io::stdin().take(MAX_FILE + 1).read_to_end(&mut bytes),
        _ => std::fs::File::open(path).and_then(|file| file.take(MAX_FILE + 1).read_to_end(&mut bytes)),
    };
    if read.map_err(|error| file_error(&error, path))? as u64 > MAX_FILE {
        bail!("{path} is longer than 1 MiB: is it a tmux config file?");
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}
