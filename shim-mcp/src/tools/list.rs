//! The `list` tool.

use std::cmp::Reverse;

use pterm_proto::reply::{Command, Info, Session};
use pterm_proto::request::{Inspect, List};
use pterm_proto::text::printable;
use pterm_proto::{Result, Timestamp};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Tool;
use crate::Server;
use crate::status::{self, duration};

/// Bounds on a reply, which a model must read whole.
const MAX_LIVE: usize = 100;
const MAX_FINISHED: usize = 10;
const MAX_PROCESSES: usize = 40;
const MAX_TEXT_BYTES: usize = 160;

/// List live sessions, the user's too, and the latest finished ones.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListArgs {
    /// Show this one's details: last command, processes, line numbers
    pub session: Option<String>,
}

impl Tool for ListArgs {
    const NAME: &str = "list";
    const READS_ONLY: bool = true;

    async fn call(self, server: &Server) -> Result<String> {
        let lines = match self.session {
            Some(session) => details(&server.client.ask(Inspect::default().session(session)).await?),
            None => overview(server.client.ask(List::default().finished(true)).await?),
        };
        Ok(if lines.is_empty() { "[no sessions]".into() } else { lines.join("\n") })
    }
}

fn overview(mut sessions: Vec<Session>) -> Vec<String> {
    sessions.sort_by_key(|session| Reverse((session.last_active_at, session.id)));
    let (finished, live): (Vec<_>, Vec<_>) = sessions.iter().partition(|session| session.state.is_finished());
    let mut lines = at_most(MAX_LIVE, "live sessions", live.into_iter().map(summary));
    lines.extend(at_most(MAX_FINISHED, "finished sessions", finished.into_iter().map(summary)));
    lines
}

fn summary(session: &Session) -> String {
    let quiet = u64::try_from((Timestamp::now() - session.last_active_at).as_millis()).unwrap_or(u64::MAX);
    let (command, cwd) = (brief(&session.command), brief(&session.cwd));
    let mut line =
        format!("{} {command} (in {cwd}, active {} ago", status::of_session(session), duration(quiet));
    if session.attached > 0 {
        line.push_str(", a person is attached");
    }
    if session.attention {
        line.push_str(", asks for attention");
    }
    line.push(')');
    line.extend(session.description.iter().map(|description| format!(" # {}", brief(description))));
    line
}

fn details(info: &Info) -> Vec<String> {
    let Info { session, first_line, next_line, read_mark, restarts, .. } = info;
    let (uptime, cpu, memory) = (duration(info.uptime_ms), duration(info.cpu_ms), info.memory_bytes >> 20);
    let (cols, rows) = (session.cols, session.rows);
    let mut lines = vec![
        summary(session),
        format!("size={cols}x{rows} up={uptime} cpu={cpu} memory={memory}MiB restarts={restarts}"),
        format!("lines: first={first_line} unread={read_mark} next={next_line}"),
    ];
    lines.extend(info.last_command.iter().map(last_command));
    let processes = info.processes.iter().map(|process| {
        let place = if process.foreground { " foreground" } else { "" };
        format!("pid={} parent={}{place}: {}", process.pid, process.parent, brief(&process.command))
    });
    lines.extend(at_most(MAX_PROCESSES, "processes", processes));
    lines.extend(info.notes.iter().map(|note| format!("[note: {note}]")));
    lines
}

fn last_command(command: &Command) -> String {
    let outcome = command.exit_code.map_or_else(|| "running".into(), |code| format!("exit={code}"));
    let (time, text) = (duration(command.duration_ms), brief(command.text.as_deref().unwrap_or("?")));
    format!("last command ({outcome} {time}, output since={}): {text}", command.from)
}

fn at_most(limit: usize, what: &str, lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let omission = (lines.len() > limit).then(|| format!("… {} more {what} …", lines.len() - limit));
    lines.take(limit).chain(omission).collect()
}

/// `text` as part of one line.
fn brief(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
    format!("{}{}", printable(kept), if kept.len() < text.len() { "…" } else { "" })
}
