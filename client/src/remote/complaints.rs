//! ssh's standard error, kept off the screen and saved to explain a failure.

use std::collections::VecDeque;

use pterm_proto::text::printable;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::ChildStderr;

use super::HEARTBEAT;

const MOST_LINES: usize = 40;
const LONGEST_LINE: usize = 400;

pub struct Complaints {
    stderr: BufReader<ChildStderr>,
    partial: Vec<u8>,
    lines: VecDeque<String>,
}

pub enum Heard {
    Heartbeat,
    Text,
}

impl Complaints {
    pub fn new(stderr: ChildStderr) -> Self {
        Self { stderr: BufReader::new(stderr), partial: Vec::new(), lines: VecDeque::new() }
    }

    /// Takes in one more line, unless the stream has ended. Cancel-safe.
    pub async fn hear(&mut self) -> Option<Heard> {
        let room = LONGEST_LINE.saturating_sub(self.partial.len()).max(1) as u64;
        (&mut self.stderr).take(room).read_until(b'\n', &mut self.partial).await.ok()?;
        let line = Some(std::mem::take(&mut self.partial)).filter(|line| !line.is_empty())?;
        match String::from_utf8_lossy(&line).trim() {
            HEARTBEAT => return Some(Heard::Heartbeat),
            "" => {}
            line => self.lines.push_back(printable(line).into()),
        }
        self.lines.drain(..self.lines.len().saturating_sub(MOST_LINES));
        Some(Heard::Text)
    }

    /// Hands over the lines so far.
    pub fn take(&mut self) -> impl Iterator<Item = String> {
        self.lines.drain(..)
    }

    /// The last thing said, which is where ssh gives its reason.
    pub fn last(&self) -> Option<&str> {
        self.lines.back().map(|line| line.trim_end_matches('.'))
    }

    /// Whether ssh was turned away or distrusts the host, so that trying again can only do harm.
    pub fn show_refusal(&self) -> bool {
        let refusals = ["Permission denied (", "Host key verification failed", "Too many authentication"];
        self.lines.iter().any(|line| refusals.iter().any(|refusal| line.contains(refusal)))
    }
}
