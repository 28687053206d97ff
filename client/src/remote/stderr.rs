//! ssh's standard error, kept off the screen and saved to explain a failure.

use std::collections::VecDeque;

use pterm_proto::text::printable;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::ChildStderr;

use super::HEARTBEAT;

const MAX_LINES: usize = 40;
const MAX_LINE_BYTES: usize = 400;

pub struct SshStderr {
    pipe: BufReader<ChildStderr>,
    partial: Vec<u8>,
    lines: VecDeque<String>,
}

pub enum StderrLine {
    Heartbeat,
    Text,
}

impl SshStderr {
    pub fn new(stderr: ChildStderr) -> Self {
        Self { pipe: BufReader::new(stderr), partial: Vec::new(), lines: VecDeque::new() }
    }

    /// Reads and saves one more line. Returns `None` at the end of the stream. Cancel-safe.
    pub async fn read_line(&mut self) -> Option<StderrLine> {
        let room = MAX_LINE_BYTES.saturating_sub(self.partial.len()).max(1) as u64;
        (&mut self.pipe).take(room).read_until(b'\n', &mut self.partial).await.ok()?;
        let line = Some(std::mem::take(&mut self.partial)).filter(|line| !line.is_empty())?;
        match String::from_utf8_lossy(&line).trim() {
            HEARTBEAT => return Some(StderrLine::Heartbeat),
            "" => {}
            line => self.lines.push_back(printable(line).into()),
        }
        self.lines.drain(..self.lines.len().saturating_sub(MAX_LINES));
        Some(StderrLine::Text)
    }

    /// Removes and returns the saved lines.
    pub fn take(&mut self) -> impl Iterator<Item = String> {
        self.lines.drain(..)
    }

    /// The last line, which is where ssh gives its reason.
    pub fn last(&self) -> Option<&str> {
        self.lines.back().map(|line| line.trim_end_matches('.'))
    }

    /// Whether the login or the host's key was refused. Retrying then risks locking the account.
    pub fn reports_refusal(&self) -> bool {
        let refusals = ["Permission denied (", "Host key verification failed", "Too many authentication"];
        self.lines.iter().any(|line| refusals.iter().any(|refusal| line.contains(refusal)))
    }
}
