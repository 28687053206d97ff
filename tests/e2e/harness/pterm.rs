//! A pterm of a test's own: its `PTERM_HOME`, its `HOME`, and nothing of the environment around it.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{SigHandler, Signal};
use nix::unistd::{User, getuid};
use pterm_proto::home::Home;
use serde_json::Value;
use tempfile::TempDir;

use super::pids::kill_together;
use super::{Ran, Running, Terminal, pids, wait_for};

/// Dropping it ends every process that was started through it, and deletes its files.
pub struct Pterm {
    /// `HOME`, and the directory in which commands start. bash's prompt there is `$ `.
    pub home: PathBuf,
    /// `PTERM_HOME`.
    pub dir: PathBuf,
    /// The binary that commands run.
    pub binary: PathBuf,
    /// The whole environment of commands. Later entries win.
    pub env: Vec<(OsString, OsString)>,
    root: TempDir,
}

impl Pterm {
    /// No daemon runs until a command starts one.
    pub fn new() -> Self {
        let root = tempfile::Builder::new().prefix("pterm-test-").tempdir().unwrap();
        let [home, dir, runtime, temporary] =
            ["home", "pterm", "run", "tmp"].map(|name| root.path().join(name));
        fs::create_dir(&home).unwrap();
        fs::create_dir(&dir).unwrap();
        fs::create_dir(&temporary).unwrap();
        fs::DirBuilder::new().mode(0o700).create(&runtime).unwrap();
        let binary = PathBuf::from(env!("CARGO_BIN_EXE_pterm"));
        let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
        let user = User::from_uid(getuid()).unwrap().map_or("nobody".into(), |user| user.name);
        let env = [
            ("PATH", path.as_ref()),
            ("HOME", home.as_os_str()),
            ("USER", user.as_ref()),
            // Without it, fish leaves a directory in /tmp.
            ("XDG_RUNTIME_DIR", runtime.as_os_str()),
            ("TMPDIR", temporary.as_os_str()),
            ("SHELL", "/bin/bash".as_ref()),
            ("LANG", "C.UTF-8".as_ref()),
            ("TERM", "xterm-256color".as_ref()),
        ];
        let env = env.map(|(name, value)| (name.into(), value.into())).to_vec();
        let pterm = Self { home, dir, binary, env, root };
        // /etc/profile sets a login shell's PATH anew.
        let path = shlex::try_quote(&path).unwrap();
        pterm.write(".profile", format!("export PATH={path}\n[ -z \"$BASH\" ] || . ~/.bashrc\n"));
        pterm.write(".bashrc", "PS1='$ '\n");
        // Without one, zsh greets a new user with a menu.
        pterm.write(".zshrc", "PS1='$ '\n");
        // Without these, fish's first start parses every manual page in the background.
        pterm.write(".local/share/fish/generated_completions/none", "");
        pterm.write(".cache/fish/generated_completions/none", "");
        pterm
    }

    pub fn with_env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.into(), value.as_ref().into()));
        self
    }

    pub fn with_config(self, toml: impl AsRef<[u8]>) -> Self {
        self.configure(toml);
        self
    }

    /// Replaces the config file.
    pub fn configure(&self, toml: impl AsRef<[u8]>) {
        fs::write(self.dir.join("pterm.toml"), toml).unwrap();
    }

    /// Writes a file under `home`, and returns its path.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// A file under `home`, or nothing where it is missing.
    pub fn file(&self, name: impl AsRef<Path>) -> String {
        String::from_utf8_lossy(&fs::read(self.home.join(name)).unwrap_or_default()).into()
    }

    /// The daemon's log, or nothing where it is missing.
    pub fn log(&self) -> String {
        self.file(self.dir.join("state/daemon.log"))
    }

    /// Where the daemon keeps what must not or cannot go to disk.
    pub fn memory_dir(&self) -> PathBuf {
        Path::new("/dev/shm").join(Home::at(&self.dir).tag())
    }

    /// Any program, in this environment.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PTERM_HOME", &self.dir).envs(self.env.clone()).current_dir(&self.home);
        // The whole suite can run on the back end for other kernels.
        command.envs(std::env::var_os("PTERM_PORTABLE").map(|value| ("PTERM_PORTABLE", value)));
        // A suite that runs as a background job or under `nohup` ignores these, and so would its programs.
        let reset = || {
            for which in [Signal::SIGINT, Signal::SIGQUIT, Signal::SIGHUP] {
                // SAFETY: the default action runs none of our code.
                #[allow(unsafe_code)]
                unsafe { nix::sys::signal::signal(which, SigHandler::SigDfl) }?;
            }
            Ok(())
        };
        // SAFETY: between fork and exec this makes three system calls and allocates nothing.
        #[allow(unsafe_code)]
        unsafe {
            command.pre_exec(reset);
        }
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(&self.binary);
        command.args(args);
        command
    }

    /// Starts pterm and lets it work.
    #[track_caller]
    pub fn spawn(&self, args: &[&str]) -> Running {
        Running::start(&mut self.command(args))
    }

    /// Starts pterm on a terminal.
    #[track_caller]
    pub fn terminal(&self, args: &[&str], cols: u16, rows: u16) -> Terminal {
        Terminal::start(self.command(args), cols, rows)
    }

    /// Runs pterm to its end, whatever its status.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Ran {
        self.spawn(args).finish()
    }

    /// Runs a bash script, which finds `pterm` on its `PATH`.
    #[track_caller]
    pub fn script(&self, script: &str) -> Ran {
        Running::start(self.program("bash").args(["-c", script])).finish()
    }

    /// Runs pterm, which must succeed, and returns its output.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        self.run(args).exits(0)
    }

    /// Runs pterm with `--json` added, and returns what it printed, whatever its status.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        let (own, program) = args.split_at(args.iter().position(|arg| *arg == "--").unwrap_or(args.len()));
        self.run(&[own, &["--json"], program].concat()).json()
    }

    /// A session's entry in `ls -a`, or null.
    #[track_caller]
    pub fn session(&self, name: &str) -> Value {
        let list = self.json(&["ls", "-a"]);
        let sessions = list.as_array().unwrap_or_else(|| panic!("ls gave {list}"));
        sessions.iter().find(|session| session["name"] == name).cloned().unwrap_or_default()
    }

    /// The session's entry in `ls -a`, once it has this state.
    #[track_caller]
    pub fn wait_for_state(&self, name: &str, state: &str) -> Value {
        wait_for(&format!("{name} to be {state}"), || {
            let session = self.session(name);
            if session["state"] == state { Ok(session) } else { Err(session) }
        })
    }

    /// The session's screen, once it shows `text`.
    #[track_caller]
    pub fn wait_for_screen(&self, name: &str, text: &str) -> String {
        self.wait_for_output(&["screen", name], text)
    }

    /// The session's history, once it holds `text`.
    #[track_caller]
    pub fn wait_for_history(&self, name: &str, text: &str) -> String {
        self.wait_for_output(&["read", name], text)
    }

    /// Runs pterm again and again, until it prints `text`.
    #[track_caller]
    pub fn wait_for_output(&self, args: &[&str], text: &str) -> String {
        wait_for(&format!("{text:?}"), || {
            let ran = self.run(args);
            if ran.stdout.contains(text) { Ok(ran.stdout) } else { Err(ran) }
        })
    }

    /// Waits for a daemon to answer.
    #[track_caller]
    pub fn daemon_pid(&self) -> u32 {
        self.daemon_pids().0
    }

    #[track_caller]
    pub fn keeper_pid(&self) -> u32 {
        self.daemon_pids().1
    }

    #[track_caller]
    fn daemon_pids(&self) -> (u32, u32) {
        wait_for("a daemon and its keeper", || {
            let status = self.json(&["daemon", "status"]);
            let keeper =
                status["pids"].as_array().and_then(|pids| pids.iter().find(|pid| **pid != status["pid"]));
            let pids = status["pid"].as_u64().zip(keeper.and_then(Value::as_u64));
            pids.map(|(daemon, keeper)| (daemon as u32, keeper as u32)).ok_or(status)
        })
    }

    /// Every live process that was started through this, known by the `HOME` or `PTERM_HOME` that it got.
    pub fn processes(&self) -> Vec<u32> {
        let root = self.root.path().as_os_str().as_bytes();
        let marks = [&b"HOME="[..], b"PTERM_HOME="].map(|name| [name, root, b"/"].concat());
        let is_ours = |pid: &u32| {
            let env = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
            env.split(|byte| *byte == 0).any(|entry| marks.iter().any(|mark| entry.starts_with(mark)))
        };
        pids().filter(is_ours).collect()
    }

    /// The daemon knows processes that have changed their environment. It may be stopped or broken, though.
    fn ask_to_stop(&self) {
        let mut command = self.program(env!("CARGO_BIN_EXE_pterm"));
        command.args(["daemon", "stop", "--kill"]).current_dir("/");
        let Ok(mut stop) = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
        else {
            return;
        };
        let give_up = Instant::now() + Duration::from_secs(10);
        while matches!(stop.try_wait(), Ok(None)) && Instant::now() < give_up {
            std::thread::sleep(Duration::from_millis(2));
        }
        let _ = stop.kill();
        let _ = stop.wait();
    }
}

impl Drop for Pterm {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- the daemon's log\n{:.8000}", self.log());
        }
        self.ask_to_stop();
        for _ in 0..1000 {
            let left = self.processes();
            if left.is_empty() {
                break;
            }
            kill_together(&left);
            std::thread::sleep(Duration::from_millis(5));
        }
        let _ = fs::remove_dir_all(self.memory_dir());
    }
}
