//! Listing the commands that ran in sessions.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use pterm_proto::log::{Log, LoggedCommand, SessionRecap};
use pterm_proto::reply::Reply;
use pterm_proto::{Result, SessionId, Timestamp};
use regex::bytes::Regex;

use crate::ending;
use crate::offload;
use crate::server::ServerCall;
use crate::session::{Session, ShellCommand, command_log, read_mark};
use crate::store::command_log::LogSnapshot;

/// How many commands one part of a streamed list has.
const PART: usize = 512;
/// How many commands fit one reply, even with the longest text and directory.
const MAX_UNSTREAMED: u64 = 2000;

type CommandIter = Box<dyn Iterator<Item = ShellCommand> + Send>;

/// One session's log, and the number from which it is wanted.
struct LogSource {
    name: String,
    id: SessionId,
    log: LogSnapshot,
    from: u64,
}

struct Filter {
    failed: bool,
    since: Option<Timestamp>,
    pattern: Option<Regex>,
}

pub async fn log(call: &ServerCall, request: Log) -> Result<Reply> {
    let pattern = crate::wait::compile(request.grep.as_deref()).await?;
    let filter = Arc::new(Filter { failed: request.failed, since: request.within.map(time_ago), pattern });
    let mut sources = Vec::new();
    for handle in call.select(&request.sessions)? {
        let log = command_log::of(&mut handle.get());
        sources.push(LogSource { name: handle.get().name().into(), id: handle.id, log, from: 1 });
        tokio::task::coop::consume_budget().await;
    }
    let tail = if request.stream {
        request.tail
    } else {
        Some(request.tail.unwrap_or(u64::MAX).min(MAX_UNSTREAMED))
    };
    let mut commands = offload::compute(move || Ok(oldest_first(sources, tail, &filter))).await?;
    if !request.stream {
        return offload::compute(move || Ok(Reply::Commands(commands.collect()))).await;
    }
    call.send(Reply::Ready).await?;
    loop {
        let part: Vec<_>;
        (part, commands) =
            offload::compute(move || Ok((commands.by_ref().take(PART).collect(), commands))).await?;
        if part.len() < PART {
            return Ok(Reply::Commands(part));
        }
        call.send(Reply::Commands(part)).await?;
    }
}

pub async fn recap(call: &ServerCall) -> Result<Reply> {
    let mut recaps = Vec::new();
    for handle in call.sessions() {
        recaps.push(recap_of(&mut handle.get()));
        tokio::task::coop::consume_budget().await;
    }
    Ok(Reply::Recap(recaps))
}

fn recap_of(session: &mut Session) -> SessionRecap {
    let (record, commands) = (session.record(), session.commands());
    let command =
        commands.last().filter(|command| command.log_number > commands.cleared || command.end.is_none());
    let recap = SessionRecap::default().id(record.id);
    let recap = recap.command(command.map(|command| describe(command.clone(), &record.name, record.id)));
    recap.unread_lines(read_mark::unread_lines(session))
}

pub fn time_ago(time: std::time::Duration) -> Timestamp {
    Timestamp(Timestamp::now().0.saturating_sub(time.as_millis().try_into().unwrap_or(u64::MAX)))
}

/// The commands that pass `filter`, or the last `tail` of them. Each log has one file in memory at a time.
fn oldest_first(
    mut sources: Vec<LogSource>,
    tail: Option<u64>,
    filter: &Arc<Filter>,
) -> impl Iterator<Item = LoggedCommand> + Send + use<> {
    let open = |source: &LogSource| {
        let filter = filter.clone();
        source.log.clone().commands(source.from, filter.since).filter(move |command| filter.admits(command))
    };
    if let Some(tail) = tail {
        let backward = sources.iter().map(|source| Box::new(open(source).rev()) as CommandIter).collect();
        sources.iter_mut().for_each(|source| source.from = u64::MAX / 2);
        for (index, command) in
            merge(backward, |command, index| (command.started_at, index)).take(tail as usize)
        {
            sources[index].from = command.log_number;
        }
    }
    let forward = sources.iter().map(|source| Box::new(open(source)) as CommandIter).collect();
    merge(forward, |command, index| Reverse((command.started_at, index)))
        .map(move |(index, command)| describe(command, &sources[index].name, sources[index].id))
}

/// Merges lists, taking the command with the greatest key first. Each comes with the index of its list.
fn merge<K: Ord + Send>(
    mut lists: Vec<CommandIter>,
    key: fn(&ShellCommand, usize) -> K,
) -> impl Iterator<Item = (usize, ShellCommand)> + Send {
    let mut heads: Vec<_> = lists.iter_mut().map(Iterator::next).collect();
    let entry = move |head: &Option<ShellCommand>, index| Some((key(head.as_ref()?, index), index));
    let mut order: BinaryHeap<_> =
        heads.iter().zip(0..).filter_map(|(head, index)| entry(head, index)).collect();
    std::iter::from_fn(move || {
        let (_, index) = order.pop()?;
        let command = std::mem::replace(&mut heads[index], lists[index].next())?;
        order.extend(entry(&heads[index], index));
        Some((index, command))
    })
}

impl Filter {
    fn admits(&self, command: &ShellCommand) -> bool {
        let text = command.text.as_deref().unwrap_or_default();
        (!self.failed || has_failed(command))
            && self.since.zip(command.end).is_none_or(|(since, end)| end.at >= since)
            && self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(text.as_bytes()))
    }
}

fn has_failed(command: &ShellCommand) -> bool {
    command.end.is_some_and(|end| ending::decide(end.status, end.ended_by).went_wrong())
}

fn describe(command: ShellCommand, session: &str, id: SessionId) -> LoggedCommand {
    let end = command.end;
    (LoggedCommand::default().session(session).id(id).number(command.log_number))
        .exit_code(end.and_then(|end| end.status))
        .ended_by(end.and_then(|end| end.ended_by))
        .failed(has_failed(&command))
        .started_at(command.started_at)
        .duration_ms(command.duration_ms())
        .from(command.from)
        .next(end.map(|end| end.next()))
        .command(command.text)
        .cwd(command.cwd)
}
