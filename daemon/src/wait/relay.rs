//! Passing output on while it is still being written.

use std::sync::Arc;
use std::time::Duration;

use pterm_proto::reply::Reply;
use pterm_proto::{ErrorCode, Line, Result};
use tokio::time::Instant;

use super::{Sink, Waiter};
use crate::session::{Fingerprints, Handle, Stream, Transcript, describe};
use crate::store::history::{Excerpt, Keep, Selection, Snapshot};

/// How long a line above the cursor stays unchanged before it counts as settled.
const STILL: Duration = Duration::from_millis(80);
/// The same for a program that has redrawn lines, or hides the cursor as progress displays do.
const STILL_IF_REDRAWN: Duration = Duration::from_secs(3);
const RAW_CHUNK: usize = 32 << 10;

/// Decides which lines have settled. Those that scrolled off have; those on the screen may be redrawn.
#[derive(Default)]
pub struct SettleDetector {
    sample: Option<(Fingerprints, Instant)>,
    has_redrawn: bool,
}

impl SettleDetector {
    pub fn has_redrawn(&self) -> bool {
        self.has_redrawn
    }

    /// The first of the `sent` lines that was redrawn since, and so must go out again.
    pub fn redrawn(&mut self, transcript: &mut Transcript, sent: &mut Fingerprints) -> Option<Line> {
        let line = sent.first_change(transcript);
        self.has_redrawn |= line.is_some();
        sent.keep(transcript.screen().committed()..line.unwrap_or(Line(u64::MAX)));
        line
    }

    /// The line before which all have settled, and when that may change by itself.
    /// Lines from `from` on join `sent`.
    pub fn settled(
        &mut self,
        transcript: &mut Transcript,
        from: Line,
        sent: &mut Fingerprints,
    ) -> (Line, Option<Instant>) {
        let mut to = transcript.screen().committed().max(from);
        let is_lively = self.has_redrawn || transcript.screen().modes().cursor_hidden;
        let still = if is_lively { STILL_IF_REDRAWN } else { STILL };
        if self.sample.as_ref().is_none_or(|(_, taken)| taken.elapsed() >= still) {
            let cursor = transcript.position().line;
            if let Some((sample, _)) = self.sample.take().filter(|(sample, _)| sample.start() <= Some(to)) {
                to = to.max(sample.first_change(transcript).unwrap_or(sample.end()).min(cursor));
                *sent = Fingerprints::of(transcript, sent.start().unwrap_or(from)..to);
            }
            self.sample = (to < cursor).then(|| (Fingerprints::of(transcript, to..cursor), Instant::now()));
        }
        (to, self.sample.as_ref().map(|(_, taken)| *taken + still))
    }
}

/// Reads on the daemon's thread where that is quick, and on another where it is not.
async fn read<T: Send + 'static>(
    is_cheap: bool,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    if is_cheap { work() } else { crate::offload::compute(work).await }
}

pub async fn excerpt(
    snapshot: Snapshot,
    selection: Selection,
    max_bytes: usize,
    keep: Keep,
) -> Result<Excerpt> {
    read(snapshot.is_cheap(&selection), move || snapshot.excerpt(&selection, max_bytes, keep)).await
}

pub async fn page(snapshot: &Arc<Snapshot>, selection: &mut Selection) -> Result<Option<String>> {
    let (snapshot, mut moved) = (snapshot.clone(), selection.clone());
    let text;
    (text, *selection) =
        read(snapshot.is_cheap(selection), move || Ok((snapshot.page(&mut moved)?, moved))).await?;
    Ok(text)
}

impl Waiter {
    /// Sends what has settled, and returns when more may have.
    pub(super) async fn relay(
        &mut self,
        sink: &impl Sink,
        handle: &Handle,
        settling: &mut SettleDetector,
    ) -> Result<Option<Instant>> {
        if self.raw.is_some() {
            return self.relay_raw(sink, handle).await.map(|()| None);
        }
        let (snapshot, to, again, amount) = {
            let mut session = handle.get();
            if self.own_outcome(&session).is_some() {
                return Ok(None);
            }
            let transcript = session.transcript_mut();
            self.from = settling.redrawn(transcript, &mut self.sent).unwrap_or(self.from);
            self.first = self.first.min(self.from);
            let (to, again) = settling.settled(transcript, self.from, &mut self.sent);
            ((self.from < to).then(|| transcript.snapshot_before(to)), to, again, transcript.bytes_out())
        };
        if let Some(snapshot) = snapshot {
            self.send_lines(sink, snapshot, to).await?;
        }
        handle.get().pass_output(amount);
        Ok(again)
    }

    pub(super) async fn send_lines(&mut self, sink: &impl Sink, snapshot: Snapshot, to: Line) -> Result<()> {
        let snapshot = Arc::new(snapshot);
        let mut selection = Selection::default().from(self.from).to(to).hint(sink.hint());
        while self.from < to
            && let Some(text) = page(&snapshot, &mut selection).await?
        {
            self.from = selection.position();
            self.truncated |= selection.truncated();
            sink.send_progress(Some(Reply::Text(text)), self).await?;
        }
        Ok(())
    }

    /// Sends both pipes as they were written.
    pub(super) async fn relay_raw(&mut self, sink: &impl Sink, handle: &Handle) -> Result<()> {
        let ends = handle.get().transcript().offsets();
        for stream in Stream::BOTH {
            let index = stream as usize;
            while let Some(offsets) = self.raw.as_mut().filter(|offsets| offsets[index] < ends[index]) {
                let (at, bytes) =
                    handle.get().transcript_mut().journal(stream).read(offsets[index], RAW_CHUNK);
                if at != offsets[index] || bytes.is_empty() {
                    let cause =
                        describe::notes(&handle.get()).pop().unwrap_or_else(|| "it was cleared".into());
                    return Err(ErrorCode::Failed.because(format!("some of the output is lost: {cause}")));
                }
                offsets[index] += bytes.len() as u64;
                handle.get().pass_output(offsets.iter().sum());
                let reply =
                    if stream == Stream::Output { Reply::Stdout(bytes) } else { Reply::Stderr(bytes) };
                sink.send_progress(Some(reply), self).await?;
            }
        }
        Ok(())
    }
}
