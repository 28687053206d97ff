//! Waiting on a session, and reporting what it printed meanwhile.

mod answer;
mod relay;
mod search;
mod several;

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::time::Duration;

pub use answer::{budget, empty_output, move_mark};
use pterm_proto::reply::{Reason, Reply, State};
use pterm_proto::request::Until;
use pterm_proto::{ErrorCode, Line, Result, SessionId, Timestamp, record};
use pterm_screen::Position;
pub use relay::{SettleDetector, excerpt, page};
use search::PatternSearch;
pub use search::compile;
use serde::{Deserialize, Serialize};
pub use several::first_of;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::clock::Monotonic;
use crate::session::{
    CommandEnd, Fingerprints, Handle, InputChunk, InputQueue, Phase, Session, ShellCommand, describe,
    read_mark,
};
use crate::store::history::Hint;

/// How long a finished command's result waits for a slow prompt.
const PROMPT_TIMEOUT: Duration = Duration::from_secs(1);
/// The least pause that ends a wait while the cursor stands behind text, as at the prompt of `ssh`.
const PROMPT_PAUSE: Duration = Duration::from_millis(500);
/// A search may outlast the wait's timeout by this much, so that a match in the last output counts.
const LAST_SEARCH: Duration = Duration::from_millis(100);
/// However short the timeout, the output that is there at the start is searched for this long.
const FIRST_SEARCH: Duration = Duration::from_secs(1);
/// The pause between looks at a flood.
pub const PACE: Duration = Duration::from_millis(5);

/// Where a wait's results go.
pub trait Sink {
    /// Sends a reply that is not the last, with the state from which another daemon can go on.
    async fn send_progress(&self, reply: Option<Reply>, waiter: &Waiter) -> Result<()>;

    /// Has `action` run once the answer has arrived, unless the receiver may change nothing.
    fn on_delivery(&self, action: impl FnOnce() + 'static);

    /// How the receiver spells the way to read on.
    fn hint(&self) -> Hint;
}

/// How a client asks for the output from `line` on.
pub fn spell_since(hint: Hint, line: Line) -> String {
    if hint == Hint::Cli { format!("--since {line}") } else { format!("since={line}") }
}

/// What a wait is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    /// Whatever the session is doing.
    #[default]
    Session,
    /// The effect of the last input.
    Input,
    /// The program of a one-shot run.
    Program,
    /// A command that `run` staged.
    Command(u64),
}

record! {
    /// A wait, with all that another daemon needs to go on with it.
    pub lenient struct Waiter {
        session: SessionId,
        subject: Subject,
        until: Until,
        /// The start by the wall clock, which is all that an older daemon knows. The answer takes results
        /// since then out of the inbox, so a call that starts a program dates this back to that start.
        began: Timestamp,
        /// Which start of the session's program the wait is about.
        starts: u64,
        /// How many prompts the shell had shown at the last input.
        prompts: u64,
        /// Where the output began.
        first: Line,
        /// The first line that the client has not had.
        from: Line,
        search_from: Position,
        /// What was read or streamed from the screen, and might yet be redrawn.
        sent: Fingerprints,
        /// Where pipes are passed on untouched, how much of each the client has had.
        raw: Option<[u64; 2]>,
        /// Whether the client feeds the command's standard input, which then ends with the wait.
        feeds_stdin: bool,
        truncated: bool,
        notes: Vec<String>,
        /// The place in the log of the command that `run` staged.
        log_number: Option<u64>,
        started: Option<Monotonic>,
    }
}

/// Refuses a wait that could never work, before anything is started or typed for it.
pub async fn check(until: Option<&Until>) -> Result<()> {
    compile(until.and_then(|until| until.pattern.as_deref())).await.map(drop)
}

/// The line that `since` means, unless no reply could have given it. People and models write 0 for the start.
pub fn check_since(since: Line, session: &mut Session) -> Result<Line> {
    let end = session.transcript_mut().snapshot().next().max(session.record().read_mark);
    if since <= end {
        return Ok(since.max(Line(1)));
    }
    let name = session.name();
    Err(ErrorCode::Invalid
        .because(format!("line {since} is past the end of session {name:?}: give one from 1 to {end}")))
}

/// Returns at `change`, or at `due` if that comes first.
pub async fn wake_at(change: impl Future<Output = ()>, due: Option<Instant>) {
    match due {
        Some(due) => tokio::select! { biased; () = change => {}, () = sleep_until(due) => {} },
        None => change.await,
    }
}

impl Waiter {
    /// A wait for what follows the read mark, or `since`.
    pub fn new(session: &mut Session, subject: Subject, mut until: Until) -> Result<Self> {
        until.since = until.since.map(|since| check_since(since, session)).transpose()?;
        let from = until.since.unwrap_or_else(|| read_mark::unread_from(session));
        let search_from = until.since.map_or(session.record().input.at, |line| Position { line, offset: 0 });
        // An agent CLI prints its answer where its prompt box stood, above the read mark.
        let is_from_mark = until.since.is_none() && matches!(subject, Subject::Session | Subject::Input);
        let sent =
            if is_from_mark { read_mark::lines_read_before(session, from) } else { Fingerprints::default() };
        let record = session.record();
        let waiter = Self::default().session(record.id).subject(subject).until(until).began(Timestamp::now());
        let waiter = waiter.started(Monotonic::now());
        Ok(waiter
            .starts(record.starts)
            .prompts(record.input.prompts)
            .first(from)
            .from(from)
            .sent(sent)
            .search_from(search_from))
    }

    /// Narrows the wait to the output from `line` on.
    pub fn starting_at(self, line: Line) -> Self {
        self.first(line).from(line).search_from(Position { line, offset: 0 })
    }

    /// How long the wait has taken.
    fn elapsed(&self) -> Duration {
        self.started.unwrap_or_else(|| Monotonic::from_wall(self.began)).elapsed()
    }

    fn time_left(&self) -> Option<Duration> {
        self.until.timeout.map(|timeout| timeout.saturating_sub(self.elapsed()))
    }

    /// The command whose status the wait reports.
    fn command<'a>(&self, session: &'a Session) -> Option<Cow<'a, ShellCommand>> {
        let commands = session.commands();
        let in_memory = match self.subject {
            Subject::Command(number) => commands.staged(number),
            _ if !session.is_live() || session.shell().is_none() => None,
            Subject::Input => commands.last().filter(|command| command.prompts >= self.prompts),
            _ => commands.last(),
        };
        // Many commands may have followed while the client was slow to read.
        let logged = || session.transcript().command_log().get(self.log_number?).map(Cow::Owned);
        in_memory.map(Cow::Borrowed).or_else(|| self.log_number.and_then(|_| logged()))
    }

    /// The command of a `run`, once it has ended.
    fn own_outcome(&self, session: &Session) -> Option<CommandEnd> {
        self.command(session).filter(|_| matches!(self.subject, Subject::Command(_)))?.end
    }

    /// `Ok` if the subject has ended. The error holds when to look again even if nothing changes.
    fn has_ended(&self, session: &Session) -> Result<(), Option<Instant>> {
        let ended = match self.subject {
            _ if !session.is_live() => true,
            Subject::Command(_) => match self.command(session).map(|command| command.end) {
                // The shell should be ready for the next command by the time this one's result arrives.
                Some(Some(end)) if session.state() != State::Idle => {
                    let left = (end.at + PROMPT_TIMEOUT) - Timestamp::now();
                    let overtaken = session.commands().running().is_some();
                    return if left.is_zero() || overtaken {
                        Ok(())
                    } else {
                        Err(Some(Instant::now() + left))
                    };
                }
                Some(end) => end.is_some(),
                None => true,
            },
            _ if session.record().starts != self.starts => true,
            _ => self.until.pattern.is_none() && session.is_ready(),
        };
        if ended { Ok(()) } else { Err(None) }
    }

    /// Why the wait ends now. The error holds when it would end if nothing changed.
    fn reason(&self, session: &mut Session, began: Instant) -> Result<Reason, Option<Instant>> {
        let Err(mut next) = self.has_ended(session) else { return Ok(Reason::Done) };
        let until = &self.until;
        let unconditional = until.pattern.is_none() && until.quiet.is_none() && !until.exit;
        let report = session.activity().report().copied();
        // A command that reads what the client feeds it is not asking anyone.
        if unconditional && !self.feeds_stdin && next.is_none() && session.state() == State::Waiting {
            let is_urgent = until.timeout.is_some_and(|timeout| timeout < PROMPT_TIMEOUT);
            let deadline = self.time_left().and_then(|left| Instant::now().checked_add(left));
            let drawn_at = report.map(|report| report.drawn_at().min(deadline.unwrap_or(report.drawn_at())));
            let drawn_at = drawn_at.filter(|at| *at > Instant::now() && !is_urgent);
            return drawn_at.map_or(Ok(Reason::Input), |at| Err(Some(at)));
        }
        // A pause in the output of a program that reports its turns is not the end of one.
        let has_turns =
            report.is_some() && describe::status(session).is_some_and(|status| status.progress.is_none());
        let unconditional = unconditional && !has_turns;
        let is_prompt_due = session.commands().phase == Phase::Between;
        let pause = until.pause.filter(|_| unconditional && !is_prompt_due && self.has_unread(session));
        // What looks like a prompt gets the time that a probe needs to tell whether it is one.
        let is_at_text = pause.is_some() && session.screen_mut().char_before_cursor().is_some();
        let pause = pause.map(|pause| if is_at_text { pause.max(PROMPT_PAUSE) } else { pause });
        let quiet = [until.quiet, until.settle.filter(|_| unconditional), pause].into_iter().flatten().min();
        let quiet_from = session.activity().output_at().map_or(began, |at| at.max(began));
        let limits =
            [(quiet_from, quiet, Reason::Quiet), (Instant::now(), self.time_left(), Reason::Timeout)];
        for (due, reason) in
            limits.into_iter().filter_map(|(from, time, reason)| Some((from.checked_add(time?)?, reason)))
        {
            if due <= Instant::now() {
                return Ok(if self.own_outcome(session).is_some() { Reason::Done } else { reason });
            }
            next = Some(next.map_or(due, |next| next.min(due)));
        }
        Err(next)
    }

    /// Whether there is text to return. A mark or a title is output too, but not that.
    fn has_unread(&self, session: &mut Session) -> bool {
        let cursor = session.transcript_mut().position();
        let grown =
            self.until.since.is_none() && session.transcript().bytes_out() > session.record().read_bytes;
        let is_new = |session: &mut Session| {
            let (redrawn, read_end) = read_mark::redrawn_since_read(session);
            (cursor.offset > 0 && read_end <= cursor.line)
                || session.screen().modes().alternate
                || redrawn.is_some()
        };
        self.from < cursor.line || (grown && is_new(session))
    }

    /// Waits, and returns the answer. `first` goes out at once, with the token that resumes the wait.
    ///
    /// The hold on the session begins with this call, so it also ends if the future is never polled.
    pub fn run(
        mut self,
        sink: &impl Sink,
        handle: &Handle,
        first: Option<Reply>,
    ) -> impl Future<Output = Result<Reply>> {
        let guards = (RelayGuard::new(handle, &self), handle.watch());
        async move {
            let _guards = guards;
            sink.send_progress(first, &self).await?;
            let (reason, matched) = self.wait(sink, handle).await?;
            self.answer(sink, handle, reason, matched).await.map(|output| Reply::Output(Box::new(output)))
        }
    }

    /// Returns why the wait ended, and the line of a match.
    async fn wait(&mut self, sink: &impl Sink, handle: &Handle) -> Result<(Reason, Option<Line>)> {
        let began = Instant::now();
        let pattern = compile(self.until.pattern.as_deref()).await?;
        let mut search = pattern.map(|pattern| PatternSearch::new(pattern, self, &handle.get()));
        let mut settling = SettleDetector::default();
        if matches!(self.subject, Subject::Session) {
            handle.catch_up().await;
            handle.get().probe();
        }
        loop {
            handle.screen_ready().await;
            let changed = handle.changed();
            let before = handle.get().transcript().bytes_out();
            let reason = self.reason(&mut handle.get(), began);
            if let Some(current) = search.take() {
                let least = FIRST_SEARCH.saturating_sub(began.elapsed()).max(LAST_SEARCH);
                match timeout(
                    self.time_left().unwrap_or(Duration::MAX).max(least),
                    current.advance(handle, self),
                )
                .await
                {
                    Ok(ControlFlow::Break(line)) => return Ok((Reason::Matched, Some(line))),
                    Ok(ControlFlow::Continue(current)) => search = Some(current),
                    Err(_) => return Ok((Reason::Timeout, None)),
                }
            }
            let mut next = match reason {
                Ok(reason) => return Ok((reason, None)),
                Err(next) => next,
            };
            if self.until.stream {
                handle.screen_ready().await;
                next = [next, self.relay(sink, handle, &mut settling).await?].into_iter().flatten().min();
            }
            wake_at(changed, next).await;
            let is_flood = handle.get().transcript().bytes_out() > before + 2048;
            if is_flood && self.raw.is_none() && (self.until.stream || search.is_some()) {
                sleep(PACE).await;
            }
        }
    }
}

/// A `run`'s hold on its command's output and input, which ends with the wait, however that ends.
struct RelayGuard<'a> {
    handle: &'a Handle,
    holds_output: bool,
    /// The input of this command. By the end of the wait, the session may have another command's.
    stdin: Option<Rc<InputQueue>>,
}

impl<'a> RelayGuard<'a> {
    fn new(handle: &'a Handle, waiter: &Waiter) -> Self {
        let holds_output =
            waiter.until.stream && matches!(waiter.subject, Subject::Program | Subject::Command(_));
        if holds_output {
            handle.get().hold_output();
        }
        let session = handle.get();
        let feeds_stdin = waiter.feeds_stdin && waiter.own_outcome(&session).is_none();
        let stdin = session.running().and_then(|program| program.io().stdin()).filter(|_| feeds_stdin);
        Self { handle, holds_output, stdin: stdin.cloned() }
    }
}

impl Drop for RelayGuard<'_> {
    fn drop(&mut self) {
        let mut session = self.handle.get();
        if self.holds_output {
            session.release_output();
        }
        if let Some(stdin) = &self.stdin {
            let _ = stdin.push(vec![InputChunk::End]);
        }
    }
}
