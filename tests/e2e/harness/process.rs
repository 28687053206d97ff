//! Child processes with their output collected, and a deadline on everything.

use std::fmt;
use std::io::{Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde_json::Value;

use super::{signal, wait_for};

/// The status as a shell reports it.
pub(super) fn shell_status(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap())
}

/// Kills a child that leads a process group, with that group.
pub(super) fn end(child: &mut Child) {
    if let Ok(None) = child.try_wait() {
        let _ = killpg(Pid::from_raw(child.id() as i32), Signal::SIGKILL);
        let _ = child.wait();
    }
}

/// A command that has ended.
pub struct Ran {
    command: String,
    /// Its exit status, or 128+N for a signal.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    /// Its standard output, undecoded.
    pub bytes: Vec<u8>,
}

impl Ran {
    /// Its output, given that it exited with `code`.
    #[track_caller]
    pub fn exits(self, code: i32) -> String {
        assert!(self.code == code, "expected status {code}\n{self}");
        self.stdout
    }

    /// Asserts that it exited with `code` and said `words` on stderr.
    #[track_caller]
    pub fn fails(&self, code: i32, words: &str) {
        assert!(self.code == code && self.stderr.contains(words), "expected {code} and {words:?}\n{self}");
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("no JSON: {error}\n{self}"))
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (command, code, stdout, stderr) = (&self.command, self.code, &self.stdout, &self.stderr);
        write!(f, "{command} exited {code}\n--- stdout\n{stdout:.4000}\n--- stderr\n{stderr:.4000}")
    }
}

/// A command at work on pipes, in a process group of its own. Dropping it kills the group.
pub struct Running {
    command: String,
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: Collector,
    stderr: Collector,
}

impl Running {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let words: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).collect();
        let shown = format!("{:.500}", format!("{words:?}"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {shown}: {error}"));
        Self {
            command: shown,
            stdin: child.stdin.take(),
            stdout: Collector::of(child.stdout.take().unwrap()),
            stderr: Collector::of(child.stderr.take().unwrap()),
            child,
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    #[track_caller]
    pub fn signal(&self, which: Signal) {
        signal(self.pid(), which);
    }

    #[track_caller]
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    /// What it has printed so far.
    pub fn stdout(&self) -> String {
        self.stdout.text()
    }

    pub fn stderr(&self) -> String {
        self.stderr.text()
    }

    /// All that it has printed, once that holds `text`.
    #[track_caller]
    pub fn wait_for_stdout(&self, text: &str) -> String {
        wait_for(&format!("{text:?} from {}", self.command), || {
            let stdout = self.stdout();
            if stdout.contains(text) { Ok(stdout) } else { Err(stdout + &self.stderr()) }
        })
    }

    /// Ends its input, and waits until it has exited and nothing holds its pipes.
    #[track_caller]
    pub fn finish(self) -> Ran {
        self.finish_with(Vec::new())
    }

    /// Like [`finish`](Self::finish), after this input, which it need not read.
    #[track_caller]
    pub fn finish_with(mut self, input: impl Into<Vec<u8>>) -> Ran {
        let (mut stdin, input) = (self.stdin.take().unwrap(), input.into());
        thread::spawn(move || stdin.write_all(&input));
        let status = wait_for(&format!("the end of {}", self.command), || {
            let drained = self.stdout.reader.is_finished() && self.stderr.reader.is_finished();
            match self.child.try_wait().unwrap() {
                Some(status) if drained => Ok(status),
                status => Err(format!("status {status:?}\n{}\n{}", self.stdout.tail(), self.stderr.tail())),
            }
        });
        Ran {
            command: self.command.clone(),
            code: shell_status(status),
            stdout: self.stdout(),
            stderr: self.stderr(),
            bytes: self.stdout.bytes.lock().unwrap().clone(),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        end(&mut self.child);
    }
}

struct Collector {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Collector {
    fn of(mut pipe: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let filled = bytes.clone();
        let reader = thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(count @ 1..) = pipe.read(&mut buffer) {
                filled.lock().unwrap().extend_from_slice(&buffer[..count]);
            }
        });
        Self { bytes, reader }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap()).into()
    }

    fn tail(&self) -> String {
        let bytes = self.bytes.lock().unwrap();
        String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(2000)..]).into()
    }
}
