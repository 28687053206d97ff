//! The `list` tool.

use std::cmp::Reverse;

use pterm_proto::compact::Sort;
use pterm_proto::log::{Log, LoggedCommand, Recap, SessionRecap};
use pterm_proto::reply::{Info, Session};
use pterm_proto::request::{Inspect, List};
use pterm_proto::text::printable;
use pterm_proto::{ErrorCode, Result, Timestamp};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Tool;
use crate::McpServer;
use crate::status::{self, duration};

/// Bounds on a reply, which a model must read whole.
const MAX_LIVE: usize = 100;
const MAX_FINISHED: usize = 10;
const MAX_COMMANDS: u64 = 10;
const MAX_PROCESSES: usize = 40;
const MAX_TEXT_BYTES: usize = 160;

/// List live sessions, the user's too, and the latest finished ones: what runs where, and how each last
/// command ended.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListArgs {
    /// Show this one's details: last ten commands, processes, line numbers
    pub session: Option<String>,
}

impl Tool for ListArgs {
    const NAME: &str = "list";
    const READS_ONLY: bool = true;

    async fn call(self, server: &McpServer) -> Result<String> {
        let client = &server.client;
        let lines = match self.session {
            Some(session) => {
                let info = client.ask(Inspect::default().session(session)).await?;
                let log = Log::default().sessions([info.session.id.into()]).tail(MAX_COMMANDS);
                details(&info, &if_supported(client.ask(log).await)?.unwrap_or_else(|| last_command(&info)))
            }
            None => {
                let sessions = client.ask(List::default().finished(true)).await?;
                overview(sessions, &if_supported(client.ask(Recap::default()).await)?.unwrap_or_default())
            }
        };
        Ok(if lines.is_empty() { "[no sessions]".into() } else { lines.join("\n") })
    }
}

/// A daemon of release 0.1.0 has no command log, and the list then does without.
fn if_supported<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if error.code == ErrorCode::Unsupported => Ok(None),
        answer => answer.map(Some),
    }
}

/// The one command that such a daemon tells of.
fn last_command(info: &Info) -> Vec<LoggedCommand> {
    Vec::from_iter(info.last_command.clone().map(|last| {
        let command = LoggedCommand::default().number(info.commands + u64::from(last.next.is_none()));
        command
            .command(last.text)
            .exit_code(last.exit_code)
            .duration_ms(last.duration_ms)
            .from(last.from)
            .next(last.next)
    }))
}

fn overview(mut sessions: Vec<Session>, recaps: &[SessionRecap]) -> Vec<String> {
    let summary = |session: &Session| summary(session, recaps.iter().find(|recap| recap.id == session.id));
    sessions.order_by_key(|session| Reverse((session.last_active_at, session.id)));
    let (finished, live): (Vec<_>, Vec<_>) = sessions.iter().partition(|session| session.state.is_finished());
    let mut lines = at_most(MAX_LIVE, "live sessions", live.into_iter().map(summary));
    lines.extend(at_most(MAX_FINISHED, "finished sessions", finished.into_iter().map(summary)));
    lines
}

fn summary(session: &Session, recap: Option<&SessionRecap>) -> String {
    let quiet = u64::try_from((Timestamp::now() - session.last_active_at).as_millis()).unwrap_or(u64::MAX);
    let command = match recap.and_then(|recap| recap.command.as_ref()) {
        Some(command) if command.next.is_none() => text_of(command),
        Some(command) => format!("last command {}: {}", outcome(command), text_of(command)),
        None => brief(&session.command),
    };
    let cwd = brief(&session.cwd);
    let mut line =
        format!("{} {command} (in {cwd}, active {} ago", status::of_session(session), duration(quiet));
    match recap.map_or(0, |recap| recap.unread_lines) {
        0 => {}
        1 => line.push_str(", 1 unread line"),
        count => line.push_str(&format!(", {count} unread lines")),
    }
    if session.attached > 0 {
        line.push_str(", a person is attached");
    }
    if let Some(need) = session.need.as_ref().filter(|need| need.kind.is_prompt()) {
        line.push_str(&format!(", asks: {}", brief(&need.message)));
    } else if session.attention {
        line.push_str(", asks for attention");
    }
    line.push(')');
    line.extend(session.description.iter().map(|description| format!(" # {}", brief(description))));
    line
}

fn details(info: &Info, commands: &[LoggedCommand]) -> Vec<String> {
    let Info { session, first_line, next_line, read_mark, restarts, .. } = info;
    let (uptime, cpu, memory) = (duration(info.uptime_ms), duration(info.cpu_ms), info.memory_bytes >> 20);
    let (cols, rows) = (session.cols, session.rows);
    let mut lines = vec![
        summary(session, None),
        format!("size={cols}x{rows} up={uptime} cpu={cpu} memory={memory}MiB restarts={restarts}"),
        format!("lines: first={first_line} unread={read_mark} next={next_line}"),
    ];
    lines.extend(commands.iter().map(|command| {
        let (number, from, time) = (command.number, command.from, duration(command.duration_ms));
        format!("command {number} ({} {time}, output since={from}): {}", outcome(command), text_of(command))
    }));
    let processes = info.processes.iter().map(|process| {
        let place = if process.foreground { " foreground" } else { "" };
        format!("pid={} parent={}{place}: {}", process.pid, process.parent, brief(&process.command))
    });
    lines.extend(at_most(MAX_PROCESSES, "processes", processes));
    lines.extend(info.notes.iter().map(|note| format!("[note: {note}]")));
    lines
}

fn outcome(command: &LoggedCommand) -> String {
    match (command.ended_by, command.exit_code, command.next) {
        (Some(cause), ..) => format!("killed: {cause}"),
        (_, Some(code), _) => format!("exit={code}"),
        (.., Some(_)) => "exit unknown".into(),
        _ => "running".into(),
    }
}

fn text_of(command: &LoggedCommand) -> String {
    brief(command.command.as_deref().unwrap_or("?"))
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
