//! Searching the history of several sessions.
//!
//! Results go out session by session. Meanwhile the next sessions are searched on other threads.

use std::collections::VecDeque;
use std::sync::Arc;

use pterm_proto::log::{Grep, MatchedLine, Matches};
use pterm_proto::reply::Reply;
use pterm_proto::{ErrorCode, Line, Result, SessionId, Timestamp, record};
use tokio::task::JoinHandle;

use super::log::time_ago;
use super::wait::ResumeToken;
use crate::server::ServerCall;
use crate::session::{Handle, Session, command_log, describe};
use crate::store::history::{self, Selection, Snapshot};
use crate::{offload, wait};

/// How many sessions are searched at a time.
const MAX_PARALLEL: usize = 4;
/// How much text an answer that is not streamed may hold, counting a name and a number for each line.
const MAX_UNSTREAMED_BYTES: usize = 4 << 20;

/// Stands where a line has its number, in a row of a full-screen program.
pub const ON_SCREEN: &str = "screen";

record! {
    /// A search, with all that another daemon needs to go on with it.
    pub lenient struct Searching {
        request: Grep,
        /// The sessions that are not finished with.
        sessions: VecDeque<SessionId>,
        /// How far the search of the first has come.
        selection: Option<Selection>,
        /// The session of the last line that went out.
        last_found: Option<SessionId>,
        notes: Vec<String>,
    }
}

pub async fn grep(call: &ServerCall, mut request: Grep) -> Result<Reply> {
    wait::compile(Some(&request.pattern)).await?;
    if request.ignore_case {
        request.pattern.insert_str(0, "(?i)");
    }
    let (mut sessions, since) = (call.select(&request.sessions)?, request.within.map(time_ago));
    sessions.retain(|handle| since.is_none_or(|since| handle.get().record().last_active_at >= since));
    let sessions: VecDeque<_> = sessions.iter().map(|handle| handle.id).collect();
    Searching::default().request(request.sessions([])).sessions(sessions).run(call).await
}

impl Searching {
    pub async fn run(mut self, call: &ServerCall) -> Result<Reply> {
        let (mut steps, mut answer, mut bytes) = (VecDeque::new(), Matches::default(), 0);
        while !self.sessions.is_empty() {
            while let Some(id) = self.sessions.get(steps.len()).filter(|_| steps.len() < MAX_PARALLEL) {
                let resumed = self.selection.clone().filter(|_| steps.is_empty());
                steps.push_back(PageTask::start(first_page(
                    call.by_id(*id).ok(),
                    self.request.clone(),
                    resumed,
                )));
            }
            let Some(step) = steps.pop_front() else { break };
            let Some(FoundLines { search, text, is_last }) = step.finish().await? else {
                self.sessions.pop_front();
                continue;
            };
            let (name, id) = (search.name.clone(), search.id);
            self.selection = (!is_last).then(|| search.selection.clone());
            if is_last {
                self.sessions.pop_front();
            } else {
                steps.push_front(PageTask::start(search.next_page()));
            }
            let lost = text.lines().filter_map(|line| line.strip_prefix("… ")?.strip_suffix(" …"));
            self.notes.extend(lost.take(10).map(|loss| format!("{name}: {loss}")));
            if !self.request.stream {
                for line in records(&text, &name, id) {
                    bytes += line.text.len() + name.len() + 32;
                    if bytes > MAX_UNSTREAMED_BYTES {
                        return Ok(Reply::Matches(answer.truncated(true).notes(self.notes)));
                    }
                    answer.lines.push(line);
                }
            } else if !text.is_empty() {
                let is_parted =
                    self.last_found.replace(id).is_some_and(|last| last != id) && self.request.context > 0;
                let part = match self.request.as_text {
                    true => Reply::Text(labelled(&text, &name, is_parted)),
                    false => {
                        Reply::Matches(Matches::default().lines(Vec::from_iter(records(&text, &name, id))))
                    }
                };
                call.send_resumable(Some(part), &ResumeToken::Searching(self.clone())).await?;
            }
        }
        Ok(Reply::Matches(answer.notes(self.notes)))
    }
}

/// The search of one session.
struct Search {
    name: String,
    id: SessionId,
    snapshot: Arc<Snapshot>,
    selection: Selection,
    screen: Vec<String>,
}

/// Some lines of a session, numbered as `read` numbers them.
struct FoundLines {
    search: Search,
    text: String,
    is_last: bool,
}

/// There is no page for a session that was removed meanwhile.
async fn first_page(
    handle: Option<Handle>,
    request: Grep,
    resumed: Option<Selection>,
) -> Result<Option<FoundLines>> {
    let Some(handle) = handle else { return Ok(None) };
    let from = match request.within {
        Some(within) => first_line_since(&handle, time_ago(within)).await?,
        None => Line(1),
    };
    handle.catch_up().await;
    let search = {
        let mut session = handle.get();
        let snapshot = Arc::new(session.transcript_mut().snapshot());
        let selection = Selection::default().from(from.max(snapshot.first())).grep(request.pattern);
        let selection =
            resumed.unwrap_or(selection.context(request.context).tail(request.tail).numbers(true));
        Search {
            name: session.name().into(),
            id: handle.id,
            snapshot,
            selection,
            screen: full_screen(&mut session),
        }
    };
    search.next_page().await
}

/// Lines carry no times. But what precedes the end of a command that ended before `since` is older.
async fn first_line_since(handle: &Handle, since: Timestamp) -> Result<Line> {
    let log = command_log::of(&mut handle.get());
    let mut ends = log.commands(1, None).rev().filter_map(|command| command.end);
    offload::compute(move || Ok(ends.find(|end| end.at < since).map_or(Line(1), |end| end.next()))).await
}

impl Search {
    async fn next_page(mut self) -> Result<Option<FoundLines>> {
        let text = wait::page(&self.snapshot, &mut self.selection).await?;
        let is_last = text.is_none();
        let text = match text {
            Some(text) => text,
            None => {
                matching_rows(std::mem::take(&mut self.screen), self.selection.grep.clone(), true).await?
            }
        };
        Ok(Some(FoundLines { search: self, text, is_last }))
    }
}

/// The rows of a full-screen program, which are in no history.
pub fn full_screen(session: &mut Session) -> Vec<String> {
    if session.screen().modes().alternate { describe::screen(session, false).lines } else { Vec::new() }
}

/// The rows that match `pattern`, as lines of text.
pub async fn matching_rows(rows: Vec<String>, pattern: Option<String>, numbers: bool) -> Result<String> {
    let Some(pattern) = pattern.filter(|_| !rows.is_empty()) else { return Ok(String::new()) };
    let label = if numbers { format!("{ON_SCREEN}:") } else { String::new() };
    offload::compute(move || {
        let pattern = history::pattern(&pattern)?;
        Ok(rows
            .iter()
            .filter(|row| pattern.is_match(row.as_bytes()))
            .flat_map(|row| [&label, row, "\n"])
            .collect())
    })
    .await
}

/// A page's line as its number, the sign after that, and its text. Separators and notes have none of these.
fn split(line: &str) -> Option<(&str, char, &str)> {
    let (number, rest) =
        line.split_at(line.bytes().position(|byte| !byte.is_ascii_alphanumeric()).filter(|at| *at > 0)?);
    Some((number, rest.chars().next()?, rest.get(1..)?))
}

fn records<'a>(text: &'a str, name: &'a str, id: SessionId) -> impl Iterator<Item = MatchedLine> + 'a {
    text.lines().filter_map(split).map(move |(number, sign, text)| {
        let line = MatchedLine::default().session(name).id(id).line(number.parse().ok().map(Line));
        line.text(text).context(sign == '-')
    })
}

/// The page with the session's name before each line. With `is_parted`, a `--` comes first.
fn labelled(text: &str, name: &str, is_parted: bool) -> String {
    let mut labelled = String::with_capacity(text.len() * 2);
    labelled.extend(is_parted.then_some("--\n"));
    for line in text.split_inclusive('\n') {
        match split(line) {
            Some((_, sign, _)) => labelled.extend([name, if sign == '-' { "-" } else { ":" }, line]),
            None => labelled.extend((line == "--\n").then_some(line)),
        }
    }
    labelled
}

/// The reading of one page, which goes on in the background until it is finished or dropped.
struct PageTask(JoinHandle<Result<Option<FoundLines>>>);

impl PageTask {
    fn start(work: impl Future<Output = Result<Option<FoundLines>>> + 'static) -> Self {
        Self(crate::task::spawn(work))
    }

    async fn finish(mut self) -> Result<Option<FoundLines>> {
        (&mut self.0).await.map_err(|error| ErrorCode::Failed.because(format!("a search failed: {error}")))?
    }
}

impl Drop for PageTask {
    fn drop(&mut self) {
        self.0.abort();
    }
}
