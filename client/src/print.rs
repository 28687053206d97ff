//! Results go to standard output. Errors, warnings and notes go to standard error, a line each.

use std::io::{IsTerminal, stderr, stdout};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use pterm_proto::text::{escape_json, printable};
use pterm_proto::{Error, ErrorCode, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::pipe::PIPE_BUF;
use serde::Serialize;
use tokio::task::JoinSet;

/// The status of a process that SIGPIPE ended.
const READER_GONE: i32 = 141;

/// Whether the output so far ends in mid-line, as a prompt does.
static LINE_IS_OPEN: AtomicBool = AtomicBool::new(false);

/// Whether the output so far ends inside a JSON string, which even an error must close first.
static OUTPUT_IS_OPEN: AtomicBool = AtomicBool::new(false);

/// How much of a command's output an attached client keeps, from the end.
const MAX_CAPTURED: usize = 1 << 20;

tokio::task_local! {
    /// Takes both streams while an attached client runs a command, since the terminal shows its panes.
    static CAPTURED: Captured;
}

#[derive(Clone, Default)]
pub struct Captured(Arc<Mutex<Vec<u8>>>);

impl Captured {
    fn push(&self, bytes: &[u8]) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(bytes);
        let excess = kept.len().saturating_sub(MAX_CAPTURED);
        kept.drain(..excess);
    }

    pub fn take(&self) -> String {
        String::from_utf8_lossy(&std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner)))
            .into()
    }
}

/// Runs `work` with all that it prints going to `output`.
pub fn capture<T>(output: Captured, work: impl Future<Output = T>) -> impl Future<Output = T> {
    CAPTURED.scope(output, work)
}

pub fn is_captured() -> bool {
    CAPTURED.try_with(|_| ()).is_ok()
}

/// Whether results go to a terminal.
pub fn is_terminal() -> bool {
    !is_captured() && stdout().is_terminal()
}

/// Writes unbuffered. When the reader has gone, this process ends quietly, as `cat` would.
pub fn out(bytes: impl AsRef<[u8]>) -> Result<()> {
    let bytes = bytes.as_ref();
    if let Some(last) = bytes.last() {
        LINE_IS_OPEN.store(*last != b'\n', Ordering::Relaxed);
    }
    match write_all(stdout().as_fd(), bytes) {
        Err(Errno::PIPE) => std::process::exit(READER_GONE),
        written => {
            written.map_err(|error| ErrorCode::Failed.because(format!("cannot write output: {error}")))
        }
    }
}

/// Like [`out`], but a write that may block becomes a task in `writer`.
pub fn out_in_background(bytes: Vec<u8>, writer: &mut JoinSet<Result<()>>) -> Result<()> {
    let has_room =
        || poll(&mut [PollFd::new(&stdout(), PollFlags::OUT)], Some(&Timespec::default())) == Ok(1);
    if is_captured() || (bytes.len() <= PIPE_BUF && has_room()) {
        return out(bytes);
    }
    writer.spawn_blocking(|| out(bytes));
    Ok(())
}

/// Prints a line of JSON. After [`json_output`], `value` is an object that completes the open one.
pub fn json(value: &impl Serialize) -> Result<()> {
    let text = to_json(value)?;
    if OUTPUT_IS_OPEN.swap(false, Ordering::Relaxed) {
        return out(format!("\",{}\n", text.strip_prefix('{').unwrap_or(&text)));
    }
    out(text + "\n")
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map(escape_json)
        .map_err(|error| ErrorCode::Failed.because(error.to_string()))
}

/// Opens an object and its `output` string unless they are open, and adds `text` to that string.
pub fn json_output(text: &str) -> Result<()> {
    let quoted = escape_json(serde_json::Value::from(text).to_string());
    let opening = if OUTPUT_IS_OPEN.swap(true, Ordering::Relaxed) { "" } else { "{\"output\":\"" };
    out(format!("{opening}{}", &quoted[1..quoted.len() - 1]))
}

/// Writes to standard error. A failure is ignored, since there is nowhere to report it.
pub fn err(bytes: impl AsRef<[u8]>) {
    let _ = write_all(stderr().as_fd(), bytes.as_ref());
}

pub fn note(text: &str) {
    let interrupts = LINE_IS_OPEN.swap(false, Ordering::Relaxed) && streams_are_joined();
    err(format!("{}pterm: {}\n", if interrupts { "\n" } else { "" }, printable(text)));
}

/// Whether both streams go to one terminal, pipe or file.
fn streams_are_joined() -> bool {
    let identity = |fd: BorrowedFd<'_>| rustix::fs::fstat(fd).map(|file| (file.st_dev, file.st_ino));
    identity(stdout().as_fd()) == identity(stderr().as_fd())
}

pub fn warning(text: &str) {
    note(&format!("warning: {text}"));
}

pub fn error(error: &Error, as_json: bool) {
    if as_json {
        let _ = json(&serde_json::json!({ "error": error }));
    }
    note(&error.message);
}

/// Writes everything, also where another program has left the shared descriptor non-blocking.
fn write_all(fd: BorrowedFd<'_>, mut bytes: &[u8]) -> rustix::io::Result<()> {
    if CAPTURED.try_with(|captured| captured.push(bytes)).is_ok() {
        return Ok(());
    }
    while !bytes.is_empty() {
        match rustix::io::write(fd, bytes) {
            Ok(count) => bytes = &bytes[count..],
            Err(Errno::AGAIN | Errno::INTR) => drop(poll(&mut [PollFd::new(&fd, PollFlags::OUT)], None)),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
