//! A reply as a model reads it: a status line, any notes, then the output.

use std::fmt::{self, Write};

use pterm_proto::reply::{EndedBy, Output, ProgramState, ProgramStatus, Reason, Screen, Session, State};
use pterm_proto::text::{TOKEN_BYTES, printable};

use crate::arguments::DEFAULT_MAX_TOKENS;

const SHELL_REPLACED: &str = "the command ended the shell; a new one has its directory but not its variables";

/// A session's state in a status line: `exit=7`, `running` or `waiting: python3`.
pub struct StateLabel<'a> {
    state: State,
    password: bool,
    program: Option<&'a str>,
    reported: Option<&'a ProgramStatus>,
    exit_code: Option<i32>,
    signal: Option<i32>,
    ended_by: Option<EndedBy>,
}

impl<'a> From<&'a Session> for StateLabel<'a> {
    fn from(session: &'a Session) -> Self {
        let Session { state, password, exit_code, signal, ended_by, .. } = *session;
        Self {
            state,
            password,
            program: session.program.as_deref(),
            reported: session.status.as_ref(),
            exit_code,
            signal,
            ended_by,
        }
    }
}

impl<'a> From<&'a Output> for StateLabel<'a> {
    fn from(output: &'a Output) -> Self {
        let Output { state, password, exit_code, signal, ended_by, .. } = *output;
        Self {
            state,
            password,
            program: output.program.as_deref(),
            reported: output.status.as_ref(),
            exit_code,
            signal,
            ended_by,
        }
    }
}

impl fmt::Display for StateLabel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { state: State::Waiting, password: true, .. } => f.write_str("waiting: password"),
            Self { state: State::Waiting, reported: Some(status), program, .. }
                if status.state != ProgramState::Working =>
            {
                let app = status.app.clone().or(program.map(|name| printable(name).into()));
                write!(f, "waiting: {}", status.clone().app(app))
            }
            Self {
                state: State::Running,
                reported: Some(&ProgramStatus { progress: Some(percent), .. }),
                ended_by: None,
                ..
            } => write!(f, "running {percent}%"),
            Self { state: State::Waiting, program: Some(name), .. } => {
                write!(f, "waiting: {}", printable(name))
            }
            Self { state, ended_by: Some(cause), .. } if !state.is_finished() => {
                write!(f, "command killed: {cause}")
            }
            Self { ended_by: Some(EndedBy::Kill), .. } => f.write_str("killed"),
            Self { ended_by: Some(cause), .. } => write!(f, "killed: {cause}"),
            Self { signal: Some(signal), .. } => write!(f, "signal={signal}"),
            Self { exit_code: Some(code), .. } => write!(f, "exit={code}"),
            Self { state, .. } => state.fmt(f),
        }
    }
}

/// A session's status line.
pub fn of_session(session: &Session) -> String {
    format!("[{} {}]", session.name, StateLabel::from(session))
}

/// An `Output` with the state of `session` and no text.
pub fn empty_output(session: &Session) -> Output {
    let output = Output::default().session(&session.name).state(session.state).password(session.password);
    let ended = output.exit_code(session.exit_code).signal(session.signal).ended_by(session.ended_by);
    ended.program(session.program.clone()).status(session.status.clone())
}

/// The whole reply to a call that returns output. `detail` ends the status line.
pub fn of_output(output: &Output, detail: &str, max_tokens: Option<u64>) -> String {
    let mut text = format!("[{} {}", output.session, StateLabel::from(output));
    match (output.reason, output.state) {
        (Some(Reason::Matched), _) => text.push_str(" matched"),
        (None, _) | (_, State::Waiting) => {}
        (_, State::Idle) if output.exit_code.is_none() && output.ended_by.is_none() => {}
        _ => text.extend([" ", &duration(output.duration_ms)]),
    }
    if let Some(Screen { cols, rows, cursor, .. }) = &output.screen {
        let _ = write!(text, " screen {cols}x{rows} cursor={},{}", cursor.row, cursor.col);
    }
    // A model takes all below the status line for output, and this note comes with most first calls.
    let (place, notes): (Vec<_>, Vec<_>) =
        output.notes.iter().partition(|note| note.starts_with("new shell in "));
    text.extend([detail].into_iter().chain(place.iter().flat_map(|note| ["; ", note])).chain(["]"]));
    let message = output.status.as_ref().and_then(|status| status.message.as_deref());
    text.extend(message.into_iter().flat_map(|message| [" ", message]));
    let replaced = output.shell_replaced.then_some(SHELL_REPLACED);
    for note in notes.into_iter().map(String::as_str).chain(replaced) {
        let _ = write!(text, "\n[note: {note}]");
    }
    match &output.screen {
        Some(screen) => {
            text.extend(
                rows(screen, max_tokens.unwrap_or(DEFAULT_MAX_TOKENS)).iter().flat_map(|row| ["\n", row]),
            );
            // The read mark has passed these lines, so the model must be told that they exist.
            if !output.output.trim().is_empty() {
                let _ = write!(text, "\n[note: output came before this screen: read(since={})]", output.from);
            }
        }
        None if output.output.is_empty() => {}
        None => text.extend(["\n", &output.output]),
    }
    text
}

/// The rows up to the last one with text, less those farthest from the cursor where they are over budget.
fn rows(screen: &Screen, max_tokens: u64) -> Vec<String> {
    let rows =
        &screen.lines[..screen.lines.iter().rposition(|row| !row.is_empty()).map_or(0, |last| last + 1)];
    // Characters, not bytes: a screen of the default size fits the default budget, whatever it shows.
    let cost = |row: &String| row.chars().count() as u64 + 1;
    let (mut kept, mut total) = (0..rows.len(), rows.iter().map(cost).sum::<u64>());
    let cursor = usize::from(screen.cursor.row);
    while total > max_tokens.saturating_mul(TOKEN_BYTES) && kept.len() > 1 {
        let above = cursor.saturating_sub(kept.start) > (kept.end - 1).saturating_sub(cursor);
        let farthest = if above { kept.next() } else { kept.next_back() };
        total -= farthest.map_or(0, |row| cost(&rows[row]));
    }
    let omission = |from: usize, to: usize| {
        (from < to).then(|| format!("… rows {from}-{} omitted: raise max_tokens …", to - 1))
    };
    let (above, below) = (omission(0, kept.start), omission(kept.end, rows.len()));
    above.into_iter().chain(rows[kept].iter().cloned()).chain(below).collect()
}

/// `0.2s`, `30s` or `2h05m`.
pub fn duration(milliseconds: u64) -> String {
    match milliseconds / 1000 {
        ..10 => format!("{}.{}s", milliseconds / 1000, milliseconds % 1000 / 100),
        seconds @ ..600 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

#[cfg(test)]
mod tests {
    use pterm_proto::reply::Cursor;

    use super::*;

    #[test]
    fn the_status_line_says_how_the_wait_ended() {
        let ended = |state, reason| Output::default().session("main").state(state).reason(reason);
        let waiting = || ended(State::Waiting, Reason::Input).program("vim".to_owned());
        let lines = ["a", "", "b", ""].map(String::from);
        let screen = Screen::default().cols(120u16).rows(40u16).lines(lines);
        for (output, text) in [
            (
                ended(State::Idle, Reason::Done).exit_code(7).duration_ms(250u64).output("one\n"),
                "[main exit=7 0.2s]\none\n",
            ),
            (ended(State::Idle, Reason::Done), "[main idle]"),
            (
                ended(State::Idle, Reason::Done).ended_by(EndedBy::Deadline),
                "[main command killed: deadline 0.0s]",
            ),
            (ended(State::Exited, Reason::Done).signal(9), "[main signal=9 0.0s]"),
            (ended(State::Killed, Reason::Done).ended_by(EndedBy::Deadline), "[main killed: deadline 0.0s]"),
            (ended(State::Running, Reason::Timeout).duration_ms(30_004u64), "[main running 30s]"),
            (
                ended(State::Running, Reason::Matched).notes(["old".into()]),
                "[main running matched]\n[note: old]",
            ),
            (waiting().password(true), "[main waiting: password]"),
            (
                waiting().screen(screen.cursor(Cursor::default().row(2u16).col(3u16))),
                "[main waiting: vim screen 120x40 cursor=2,3]\na\n\nb",
            ),
        ] {
            assert_eq!(of_output(&output, "", None), text);
        }
    }

    #[test]
    fn a_screen_over_budget_keeps_the_rows_around_the_cursor() {
        let lines: Vec<_> = (0..10).map(|row| format!("row {row}")).collect();
        let screen = Screen::default().lines(lines).cursor(Cursor::default().row(6u16));
        let omitted = |rows| format!("… rows {rows} omitted: raise max_tokens …");
        assert_eq!(rows(&screen, 5), [&omitted("0-4"), "row 5", "row 6", "row 7", &omitted("8-9")]);
        assert_eq!(rows(&screen, 15), screen.lines);
    }
}
