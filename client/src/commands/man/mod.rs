//! `pterm man`: the manual from inside the binary, for an install that has no pages.

use std::fs::File;
use std::io::{self, IsTerminal, stdout};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::builder::PossibleValuesParser;
use pterm_proto::{ErrorCode, Result};
use rustix::io::{FdFlags, fcntl_setfd};

use crate::context::Context;
use crate::print;

#[cfg(test)]
mod tests;

const EXAMPLES: &str = "\
Examples:
  pterm man pterm.toml
  pterm man --install   puts the pages where `man` can find them";

struct ManPage {
    name: &'static str,
    section: u8,
    source: &'static str,
}

const PAGES: [ManPage; 5] = [
    ManPage { name: "pterm", section: 1, source: include_str!("../../../../man/pterm.1") },
    ManPage { name: "pterm.toml", section: 5, source: include_str!("../../../../man/pterm.toml.5") },
    ManPage { name: "pterm-mcp", section: 7, source: include_str!("../../../../man/pterm-mcp.7") },
    ManPage { name: "pterm-protocol", section: 7, source: include_str!("../../../../man/pterm-protocol.7") },
    ManPage { name: "pterm-tmux", section: 7, source: include_str!("../../../../man/pterm-tmux.7") },
];

/// Programs that show a page from a file. In a slim container `man` may be a stub.
const VIEWERS: [&[&str]; 2] = [&["mandoc", "-a"], &["man", "-l"]];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The page; a pipe gets its source
    #[arg(default_value = "pterm", value_parser = PossibleValuesParser::new(PAGES.map(|page| page.name)))]
    page: String,
    /// Write all pages under this directory [default: ~/.local/share/man]
    #[arg(long, value_name = "DIR", conflicts_with = "page", value_hint = clap::ValueHint::DirPath)]
    install: Option<Option<PathBuf>>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<u8> {
        let Some(dir) = self.install else {
            let page = PAGES.iter().find(|page| page.name == self.page).unwrap_or(&PAGES[0]);
            return if stdout().is_terminal() { page.view() } else { print::out(page.source).map(|()| 0) };
        };
        let is_default = dir.is_none();
        let dir =
            (dir.or_else(|| Some(std::env::home_dir()?.join(".local/share/man")))).ok_or_else(|| {
                ErrorCode::Invalid.because("this user has no home directory: give --install DIR")
            })?;
        let paths = PAGES.iter().map(|page| page.install(&dir)).collect::<Result<Vec<_>>>()?;
        let is_unseen = || {
            Command::new("man").args(["-w", "pterm.toml"]).output().is_ok_and(|found| !found.status.success())
        };
        if is_default && is_unseen() {
            print::note(&format!("`man` does not look there yet: add {} to MANPATH", dir.display()));
        }
        context.show(&paths, |paths| paths.iter().flat_map(|path| [path, "\n"]).collect())
    }
}

impl ManPage {
    fn view(&self) -> Result<u8> {
        // Not on standard input, where `more` looks for its keys.
        let inheritable_copy = || -> io::Result<File> {
            let file = File::from(pterm_daemon::anonymous_file()?);
            fcntl_setfd(&file, FdFlags::empty())?;
            file.write_all_at(self.source.as_bytes(), 0).map(|()| file)
        };
        let file = inheritable_copy()
            .map_err(|error| ErrorCode::Failed.because(format!("cannot show the page: {error}")))?;
        let path = format!("/dev/fd/{}", file.as_raw_fd());
        for viewer in VIEWERS {
            if let Ok(status) = Command::new(viewer[0]).args(&viewer[1..]).arg(&path).status() {
                return Ok((!status.success()).into());
            }
        }
        Err(ErrorCode::NotFound
            .because("cannot show the page: install man-db or mandoc, or use `pterm help`"))
    }

    /// Returns the file's path.
    fn install(&self, root: &Path) -> Result<String> {
        let dir = root.join(format!("man{}", self.section));
        let path = dir.join(format!("{}.{}", self.name, self.section));
        match std::fs::create_dir_all(&dir).and_then(|()| std::fs::write(&path, self.source)) {
            Ok(()) => Ok(path.display().to_string()),
            Err(error) => Err(ErrorCode::Failed.because(format!("cannot write {}: {error}", path.display()))),
        }
    }
}
