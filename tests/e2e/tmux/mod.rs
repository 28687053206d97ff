//! The tmux front end: beside the real tmux, under real tools, and where it is meant to differ.

mod attached;
mod background;
mod config;
mod control;
mod differential;
mod panes;
mod random;

use std::path::PathBuf;
use std::process::Command;

use crate::harness::{Pterm, Ran, Running, tool, wait_for};

/// A `tmux` with a home of its own: pterm under that name, or the real one.
struct Tmux {
    pterm: Pterm,
    /// The program, and the flags that every call has.
    argv: Vec<PathBuf>,
}

impl Tmux {
    fn new() -> Self {
        Self::on(Pterm::new())
    }

    fn on(pterm: Pterm) -> Self {
        let link = pterm.write("bin/tmux", "");
        std::fs::remove_file(&link).unwrap();
        std::os::unix::fs::symlink(&pterm.binary, &link).unwrap();
        Self { pterm, argv: vec![link] }
    }

    /// tmux 3.6a, on a socket of its own.
    fn real() -> Self {
        let pterm = Pterm::new();
        let argv = vec![tool("tmux"), "-S".into(), pterm.home.join("socket")];
        Self { pterm, argv }
    }

    /// `line` is split as a shell would split it.
    fn command(&self, line: &str) -> Command {
        let mut command = self.pterm.program(&self.argv[0]);
        command.args(&self.argv[1..]).args(shlex::split(line).unwrap());
        command
    }

    #[track_caller]
    fn spawn(&self, line: &str) -> Running {
        Running::start(&mut self.command(line))
    }

    #[track_caller]
    fn run(&self, line: &str) -> Ran {
        self.spawn(line).finish()
    }

    #[track_caller]
    fn ok(&self, line: &str) -> String {
        self.run(line).exits(0)
    }

    /// Runs `line` again and again, until it prints `text`.
    #[track_caller]
    fn wait_for(&self, line: &str, text: &str) -> String {
        wait_for(&format!("{text:?}"), || {
            let ran = self.run(line);
            if ran.stdout.contains(text) { Ok(ran.stdout) } else { Err(ran) }
        })
    }
}
