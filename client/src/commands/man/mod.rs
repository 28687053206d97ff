//! `pterm man`: the manual from inside the binary, for an install that has no pages.

use std::io::{IsTerminal, Write, stdout};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::builder::PossibleValuesParser;
use pterm_proto::{ErrorCode, Result};

use crate::context::Context;
use crate::print;

#[cfg(test)]
mod tests;

const EXAMPLES: &str = "\
Examples:
  pterm man pterm.toml
  pterm man --install   from then on, `man pterm` works";

struct Page {
    name: &'static str,
    section: u8,
    source: &'static str,
}

const PAGES: [Page; 4] = [
    Page { name: "pterm", section: 1, source: include_str!("../../../../man/pterm.1") },
    Page { name: "pterm.toml", section: 5, source: include_str!("../../../../man/pterm.toml.5") },
    Page { name: "pterm-mcp", section: 7, source: include_str!("../../../../man/pterm-mcp.7") },
    Page { name: "pterm-protocol", section: 7, source: include_str!("../../../../man/pterm-protocol.7") },
];

/// Programs that show a page from standard input. In a slim container `man` may be a stub.
const VIEWERS: [&[&str]; 2] = [&["mandoc", "-a"], &["man", "-l", "-"]];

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
        let dir =
            (dir.or_else(|| Some(std::env::home_dir()?.join(".local/share/man")))).ok_or_else(|| {
                ErrorCode::Invalid.because("this user has no home directory: give --install DIR")
            })?;
        let paths = PAGES.iter().map(|page| page.install(&dir)).collect::<Result<Vec<_>>>()?;
        context.show(&paths, |paths| paths.iter().flat_map(|path| [path, "\n"]).collect())
    }
}

impl Page {
    fn view(&self) -> Result<u8> {
        for viewer in VIEWERS {
            let Ok(mut child) = Command::new(viewer[0]).args(&viewer[1..]).stdin(Stdio::piped()).spawn()
            else {
                continue;
            };
            // The reader may quit before the end.
            let _ = child.stdin.take().map(|mut input| input.write_all(self.source.as_bytes()));
            return Ok(child.wait().map_or(1, |status| (!status.success()).into()));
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
