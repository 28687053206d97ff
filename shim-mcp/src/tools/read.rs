//! The `read` tool.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pterm_proto::reply::{Output, Reply, State};
use pterm_proto::request::{Inspect, Look, Read, Wait};
use pterm_proto::{Client, Line, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Tool;
use super::grep::grep_all;
use crate::arguments::{DEFAULT_MAX_TOKENS, invalid, until};
use crate::{McpServer, status};

/// A read returns when output pauses this long: enough to gather a burst, and short enough to follow a job.
const PAUSE: Duration = Duration::from_millis(250);

/// Get a session's unread output, waiting until the command ends, asks for input or has printed more. Never
/// sleep first. With command, head, tail, grep, screen or raw it answers at once, from the whole history.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadArgs {
    /// Several, as a,b or job-*, to wait for the first that ends or asks, or to grep them all
    pub session: String,
    /// Only this command's output, by its number in list; -1 is the last
    pub command: Option<i64>,
    /// Start at this line number, paging forward
    pub since: Option<u64>,
    /// Return once this regex matches output since the last input
    pub until: Option<String>,
    /// Return after this many seconds with no output
    pub quiet: Option<f64>,
    /// Seconds to wait: default 30, max 50
    pub timeout: Option<f64>,
    pub max_tokens: Option<u64>,
    /// The first N lines
    pub head: Option<u64>,
    /// The last N lines
    pub tail: Option<u64>,
    /// Numbered lines that match this regex
    pub grep: Option<String>,
    /// Lines around each match
    pub context: Option<u64>,
    /// The screen as a person sees it
    #[serde(default)]
    pub screen: bool,
    /// The latest bytes as base64; since is then a byte offset
    #[serde(default)]
    pub raw: bool,
}

impl ReadArgs {
    /// The wait for new output that these arguments describe.
    pub fn wait(self) -> Result<Wait> {
        // Whoever waits on several jobs wants the first result, and not each burst of their output.
        let (pause, mut sessions) = ((!self.names_several()).then_some(PAUSE), self.sessions().into_iter());
        let until = until(self.until, self.quiet, self.timeout, self.max_tokens)?;
        let wait =
            Wait::default().session(sessions.next().unwrap_or_default()).others(Vec::from_iter(sessions));
        Ok(wait.wait(until.since(self.since.map(Line)).pause(pause)))
    }

    /// The read of history that these arguments describe.
    pub fn read(self) -> Read {
        Read::default()
            .session(self.session)
            .command(self.command)
            .since(self.since)
            .head(self.head)
            .tail(self.tail)
            .numbers(self.grep.is_some())
            .grep(self.grep)
            .context(u32::try_from(self.context.unwrap_or(0)).unwrap_or(u32::MAX))
            .max_tokens(self.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS))
            .raw(self.raw)
    }

    fn names_several(&self) -> bool {
        self.session.contains([',', '*', '?'])
    }

    pub(super) fn sessions(&self) -> Vec<String> {
        self.session.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect()
    }

    fn picks_lines(&self) -> bool {
        self.command.is_some() || self.head.is_some() || self.tail.is_some() || self.grep.is_some()
    }

    fn has_condition(&self) -> bool {
        self.until.is_some() || self.quiet.is_some()
    }

    fn check(&self) -> Result<()> {
        let kinds = [self.picks_lines(), self.screen, self.raw].into_iter().filter(|asked| *asked).count();
        Err(invalid(match kinds {
            2.. => "choose one of: lines (command, head, tail, grep), screen, raw",
            1 if self.has_condition() => {
                "command, head, tail, grep, screen and raw answer at once: wait with until or quiet in a read of its own"
            }
            1 if self.names_several()
                && (self.grep.is_none() || self.head.is_some() || self.command.is_some()) =>
            {
                "several sessions can be waited for, or searched with grep: for anything else name one"
            }
            _ if self.names_several() && self.since.is_some() => {
                "since is a line of one session: name only that"
            }
            _ if self.screen && self.since.is_some() => "the screen has no line numbers: leave out since",
            _ if self.context.is_some_and(|lines| lines > 0) && self.grep.is_none() => "context needs grep",
            _ => return Ok(()),
        }))
    }

    async fn follow(self, client: &Client) -> Result<Output> {
        // A full page need not wait for a running command to pause.
        if self.since.is_some() && !self.has_condition() {
            let page = client.ask(self.clone().read()).await?;
            if page.truncated {
                return Ok(page);
            }
        }
        let wants_lines = self.since.is_some();
        let mut output = client.ask(self.wait()?).await?;
        if wants_lines && !output.output.trim().is_empty() {
            output.screen = None;
        }
        Ok(output)
    }
}

impl Tool for ReadArgs {
    const NAME: &str = "read";
    const READS_ONLY: bool = true;

    async fn call(mut self, server: &McpServer) -> Result<String> {
        // A model that fills in every argument gives 0 also where there are no lines to count.
        self.since = self.since.filter(|since| *since > 0 || !(self.screen || self.names_several()));
        self.check()?;
        let (client, max_tokens) = (&server.client, self.max_tokens);
        if self.names_several() && self.grep.is_some() {
            return grep_all(client, self).await;
        }
        if self.screen {
            return Ok(status::of_output(&screen(client, self.session).await?, "", max_tokens));
        }
        if self.raw {
            return raw(client, self.read()).await;
        }
        let (searches, is_of_command) = (self.grep.is_some(), self.command.is_some());
        // The read mark does not move for these callers, so they keep their own place.
        let tracks_position = self.since.is_some() || server.read_only;
        let mut output =
            if self.picks_lines() { client.ask(self.read()).await? } else { self.follow(client).await? };
        if is_of_command && output.exit_code.is_some() {
            // The status line is about that command, whatever the session is doing now.
            output.state = State::Idle;
        }
        let no_match = if searches && output.output.is_empty() { " no match" } else { "" };
        let place = if tracks_position { format!(" next={}", output.next) } else { String::new() };
        Ok(status::of_output(&output, &format!("{no_match}{place}"), max_tokens))
    }
}

async fn screen(client: &Client, session: String) -> Result<Output> {
    let session = client.ask(Inspect::default().session(session)).await?.session;
    let screen = client.ask(Look::default().session(session.id)).await?;
    Ok(status::empty_output(&session).screen(screen))
}

async fn raw(client: &Client, request: Read) -> Result<String> {
    let mut call = client.call(request).await?;
    let (mut bytes, mut output) = (Vec::new(), Output::default());
    while let Some(reply) = call.next().await? {
        match reply {
            Reply::Stdout(more) => bytes.extend(more),
            Reply::Output(last) => output = *last,
            _ => {}
        }
    }
    let place = format!(" base64 from={} next={}", output.from, output.next);
    Ok(status::of_output(&output.output(BASE64_STANDARD.encode(bytes)), &place, None))
}
