//! One multiplexer, or none, in a directory of its own.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::terminal::Terminal;

/// What a script prints when it is through, and how it then stays.
pub const DONE: char = '✓';
pub const PARK: &str = "echo ✓; exec sleep 3600";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Bare,
    Tmux,
    Pterm,
}

pub struct Subject {
    pub kind: Kind,
    /// The path of the pterm that is measured.
    pub pterm: String,
    pub home: TempDir,
}

impl Subject {
    pub fn new(kind: Kind, pterm: &str) -> Self {
        let home = TempDir::new().expect("a directory");
        fs::write(home.path().join(".tmux.conf"), "set -g status off\nset -g history-limit 100000\n")
            .expect("a config");
        Self { kind, pterm: pterm.into(), home }
    }

    /// The same multiplexer, with a fresh server.
    pub fn another(&self) -> Self {
        Self::new(self.kind, &self.pterm)
    }

    /// Any program, in this subject's environment.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).current_dir(&self.home);
        command.envs(["HOME", "PTERM_HOME", "TMUX_TMPDIR"].map(|name| (name, self.home.path())));
        command.envs([("TERM", "xterm-256color"), ("LANG", "C.UTF-8"), ("SHELL", "/bin/sh")]);
        command
    }

    fn binary(&self) -> &str {
        if self.kind == Kind::Tmux { "tmux" } else { &self.pterm }
    }

    /// Runs the multiplexer's command, which must succeed.
    pub fn call(&self, args: &[&str]) -> String {
        let output =
            self.program(self.binary()).args(args).stdin(Stdio::null()).output().expect("tmux on PATH");
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    pub fn start(&self, name: &str, script: &str) {
        match self.kind {
            Kind::Tmux => {
                self.call(&["new-session", "-d", "-s", name, "-x", "120", "-y", "40", "sh", "-c", script])
            }
            _ => self.call(&["new", name, "--size", "120x40", "--", "sh", "-c", script]),
        };
    }

    pub fn screen(&self, name: &str) -> String {
        match self.kind {
            Kind::Tmux => self.call(&["capture-pane", "-p", "-t", &format!("={name}:")]),
            _ => self.call(&["screen", name]),
        }
    }

    pub fn await_screen(&self, name: &str, glyph: char) {
        while !self.screen(name).contains(glyph) {
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    /// Starts `count` sessions one after another, each of which runs `script` and parks.
    pub fn fill(&self, prefix: &str, count: usize, script: &str) {
        for name in (0..count).map(|number| format!("{prefix}{number}")) {
            self.start(&name, &format!("{script}; {PARK}"));
            self.await_screen(&name, DONE);
        }
    }

    pub fn on_terminal(&self, argv: &[&str]) -> Terminal {
        let mut command = self.program("setsid");
        command.arg("--ctty").args(argv);
        Terminal::start(command)
    }

    /// Starts `script` as the session `main`, and returns a terminal that shows it and has settled.
    pub fn attach(&self, script: &str) -> Terminal {
        if self.kind != Kind::Bare {
            self.start("main", script);
        }
        let mut terminal = match self.kind {
            Kind::Bare => self.on_terminal(&["sh", "-c", script]),
            Kind::Tmux => self.on_terminal(&["tmux", "attach", "-t", "=main:"]),
            Kind::Pterm => self.on_terminal(&[&self.pterm, "attach", "main"]),
        };
        terminal.idle(Duration::from_millis(700));
        terminal
    }

    /// The multiplexer's background processes, the server first.
    pub fn pids(&self) -> Vec<u32> {
        match self.kind {
            Kind::Bare => Vec::new(),
            Kind::Tmux => {
                vec![self.call(&["display-message", "-p", "#{pid}"]).trim().parse().expect("a pid")]
            }
            Kind::Pterm => {
                let status: serde_json::Value =
                    self.call(&["daemon", "status", "--json"]).parse().expect("JSON");
                serde_json::from_value(status["pids"].clone()).expect("pids")
            }
        }
    }

    /// Their proportional share of memory, in MB, once they have had time to come to rest.
    pub fn memory(&self) -> f64 {
        let pids = self.pids();
        std::thread::sleep(Duration::from_secs(2));
        pids.iter().map(|pid| sum_of(&format!("/proc/{pid}/smaps_rollup"), "Pss:")).sum::<f64>() * 1024.0
            / 1e6
    }
}

impl Drop for Subject {
    fn drop(&mut self) {
        let stop: &[&str] =
            if self.kind == Kind::Tmux { &["kill-server"] } else { &["daemon", "stop", "--kill"] };
        let _ = self.program(self.binary()).args(stop).output();
    }
}

/// Adds up the numbers in the lines of a file in /proc whose label ends with `label`.
pub fn sum_of(path: &str, label: &str) -> f64 {
    let figure = |line: &str| line.split_once(label)?.1.split_whitespace().next()?.parse::<f64>().ok();
    fs::read_to_string(path)
        .unwrap_or_default()
        .lines()
        .filter(|line| !line.starts_with("Swap"))
        .filter_map(figure)
        .sum()
}

/// The files of this name for all threads of these processes.
pub fn of_threads(pids: &[u32], file: &str) -> Vec<String> {
    let threads =
        pids.iter().flat_map(|pid| fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten());
    threads.map(|thread| format!("{}/{file}", thread.path().display())).collect()
}

/// The CPU seconds that these processes have used.
pub fn cpu(pids: &[u32]) -> f64 {
    let nanoseconds = |path: String| fs::read_to_string(path).ok()?.split(' ').next()?.parse::<f64>().ok();
    of_threads(pids, "schedstat").into_iter().filter_map(nanoseconds).sum::<f64>() / 1e9
}
