//! States, times and amounts in the few words that a person reads at a glance.

use std::path::Path;
use std::time::Duration;

use nix::sys::signal::Signal;
use pterm_proto::reply::{EndedBy, ProgramState, Session, State};
use pterm_proto::text::printable;

/// Such as `idle`, `waiting (password)` or `exited 3`.
pub fn state(session: &Session) -> String {
    let state = session.state;
    let reported = session.status.as_ref().and_then(|status| match state {
        State::Running => status.progress.map(|percent| format!("{percent}%")),
        _ => Some(status.kind.map_or(status.state.to_string(), |kind| kind.to_string()))
            .filter(|_| status.state != ProgramState::Working),
    });
    let mut words = vec![match (state, session.ended_by, session.signal, session.exit_code) {
        (State::Waiting, ..) if session.password => format!("{state} (password)"),
        (State::Waiting | State::Running, ..) if reported.is_some() => {
            format!("{state} ({})", reported.unwrap_or_default())
        }
        (State::Killed, Some(cause), ..) if cause != EndedBy::Kill => format!("{state} ({cause})"),
        (State::Exited, _, Some(number), _) => format!("{state} ({})", signal(number)),
        (State::Exited, _, _, Some(code)) => format!("{state} {code}"),
        _ => state.to_string(),
    }];
    words.extend(session.attention.then(|| "attention".into()));
    words.extend((session.attached > 0).then(|| "attached".into()));
    words.join(", ")
}

pub fn signal(number: i32) -> String {
    Signal::try_from(number).map_or_else(|_| format!("signal {number}"), |signal| signal.to_string())
}

/// In its largest unit, rounded down.
pub fn duration(time: Duration) -> String {
    match time.as_secs() {
        0 => format!("{}ms", time.as_millis()),
        seconds @ ..120 => format!("{seconds}s"),
        seconds @ ..7200 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// `now`, or such as `5m ago`.
pub fn ago(time: Duration) -> String {
    if time < Duration::from_secs(1) { "now".into() } else { duration(time) + " ago" }
}

pub fn millis(count: u64) -> String {
    duration(Duration::from_millis(count))
}

pub fn bytes(count: u64) -> String {
    bytesize::ByteSize(count).to_string()
}

/// A directory, with `~` for the home directory.
pub fn from_home(directory: &str) -> String {
    match std::env::home_dir().and_then(|home| Path::new(directory).strip_prefix(home).ok()) {
        Some(rest) => format!("~/{}", rest.display()).trim_end_matches('/').into(),
        None => directory.into(),
    }
}

/// Labels and their values in two columns. A label that repeats is written once.
pub fn fields(rows: &[(&str, String)]) -> String {
    let width = rows.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    let mut previous = "";
    let lines = rows.iter().map(|(label, value)| {
        let label = if std::mem::replace(&mut previous, label) == *label { "" } else { label };
        format!("{label:width$}  {}\n", printable(value))
    });
    lines.collect()
}

/// Whether pterm's own output may have colour.
pub fn in_color() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    crate::print::is_terminal()
        && !is_set("NO_COLOR")
        && std::env::var_os("TERM").is_some_and(|term| term != "dumb")
}
