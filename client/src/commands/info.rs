//! `pterm info`.

use std::collections::HashMap;

use pterm_proto::Result;
use pterm_proto::reply::{Command, Info, Process};
use pterm_proto::request::Inspect;

use super::completions::any_session;
use crate::context::Context;
use crate::display::{self, bytes, millis};

const EXAMPLES: &str = "\
Examples:
  pterm info build
  pterm info build --json | jq .last_command.exit_code";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session
    #[arg(add = any_session())]
    name: String,
    /// Add its program's environment
    #[arg(long)]
    env: bool,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let info = context.client()?.ask(Inspect::default().session(self.name).env(self.env)).await?;
        context.show(&info.flat(), |_| describe(&info))
    }
}

fn describe(info: &Info) -> String {
    let session = &info.session;
    let mut rows =
        vec![("name", format!("{} ({})", session.name, session.id)), ("state", display::state(session))];
    rows.extend(session.status.iter().map(|status| {
        (
            "status",
            format!(
                "{status}{}",
                status.message.as_ref().map(|text| format!(": {text}")).unwrap_or_default()
            ),
        )
    }));
    rows.extend(session.need.iter().map(|need| ("need", format!("{}: {}", need.kind, need.message))));
    rows.extend(session.muted.then(|| ("need", "muted".into())));
    rows.extend(session.description.clone().map(|text| ("description", text)));
    rows.extend([("command", session.command.clone()), ("directory", session.cwd.clone())]);
    rows.extend((!session.title.is_empty()).then(|| ("title", session.title.clone())));
    rows.extend(info.last_command.as_ref().map(|command| ("last command", last_command(command))));
    rows.extend([
        ("size", format!("{}x{}", session.cols, session.rows)),
        ("created", session.created_at.to_string()),
        ("last active", session.last_active_at.to_string()),
    ]);
    rows.extend(info.ended_at.map(|at| ("ended", at.to_string())));
    let history = match info.next_line - info.first_line {
        0 => "empty".into(),
        _ => format!("lines {}-{}, read mark at {}", info.first_line, info.next_line - 1, info.read_mark),
    };
    rows.extend([
        ("uptime", millis(info.uptime_ms)),
        ("history", format!("{history}, {} on disk", bytes(info.history_bytes))),
        ("traffic", format!("{} in, {} out", bytes(info.bytes_in), bytes(info.bytes_out))),
        ("commands", info.commands.to_string()),
        ("restarts", info.restarts.to_string()),
    ]);
    if !info.processes.is_empty() {
        rows.extend([("cpu", millis(info.cpu_ms)), ("memory", bytes(info.memory_bytes))]);
    }
    rows.extend(tree(&info.processes).map(|line| ("processes", line)));
    rows.extend(info.notes.iter().map(|note| ("note", note.clone())));
    rows.extend(info.env.iter().flatten().map(|(name, value)| ("environment", format!("{name}={value}"))));
    display::fields(&rows)
}

fn last_command(command: &Command) -> String {
    let status = match (command.exit_code, command.next) {
        (Some(code), _) => format!("exit {code}"),
        (None, Some(_)) => "ended".into(),
        (None, None) => "running".into(),
    };
    let text = command.text.as_deref().unwrap_or("?");
    format!("{text} ({status}, {}, from line {})", millis(command.duration_ms), command.from)
}

/// A line for each process, indented under its parent.
fn tree(processes: &[Process]) -> impl Iterator<Item = String> {
    let mut depths = HashMap::new();
    processes.iter().map(move |process| {
        let depth = depths.get(&process.parent).map_or(0, |depth| depth + 1);
        depths.insert(process.pid, depth);
        let (cpu, memory) = (millis(process.cpu_ms), bytes(process.memory_bytes));
        let place = if process.foreground { ", foreground" } else { "" };
        format!("{}{} {} ({cpu}, {memory}{place})", "  ".repeat(depth), process.pid, process.command)
    })
}
