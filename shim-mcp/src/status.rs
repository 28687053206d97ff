//! A reply as a model reads it: a status line, any notes, then the output.

use std::fmt::{self, Write};

use pterm_proto::reply::{EndedBy, Output, Reason, Screen, Session, State};
use pterm_proto::text::printable;

/// How a session stands: `exit=7`, `running` or `waiting: python3`.
pub struct Standing<'a> {
    state: State,
    password: bool,
    program: Option<&'a str>,
    exit_code: Option<i32>,
    signal: Option<i32>,
    ended_by: Option<EndedBy>,
}

impl<'a> From<&'a Session> for Standing<'a> {
    fn from(session: &'a Session) -> Self {
        let Session { state, password, exit_code, signal, ended_by, .. } = *session;
        Self { state, password, program: session.program.as_deref(), exit_code, signal, ended_by }
    }
}

impl<'a> From<&'a Output> for Standing<'a> {
    fn from(output: &'a Output) -> Self {
        let Output { state, password, exit_code, signal, ended_by, .. } = *output;
        Self { state, password, program: output.program.as_deref(), exit_code, signal, ended_by }
    }
}

impl fmt::Display for Standing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { state: State::Waiting, password: true, .. } => f.write_str("waiting: password"),
            Self { state: State::Waiting, program: Some(name), .. } => {
                write!(f, "waiting: {}", printable(name))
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
    format!("[{} {}]", session.name, Standing::from(session))
}

/// A session's status line, and its screen.
pub fn of_screen(session: &Session, screen: Screen) -> String {
    let output = Output::default().session(&session.name).state(session.state).password(session.password);
    let ended = output.exit_code(session.exit_code).signal(session.signal).ended_by(session.ended_by);
    of_output(&ended.program(session.program.clone()).screen(screen))
}

/// The whole reply to a call that returns output.
pub fn of_output(output: &Output) -> String {
    with_detail(output, "")
}

/// Like [`of_output`], with more words at the end of the status line.
pub fn with_detail(output: &Output, detail: &str) -> String {
    let mut text = format!("[{} {}", output.session, Standing::from(output));
    match (output.reason, output.state) {
        (Some(Reason::Matched), _) => text.push_str(" matched"),
        (None, _) | (_, State::Waiting) => {}
        (_, State::Idle) if output.exit_code.is_none() => {}
        _ => text.extend([" ", &duration(output.duration_ms)]),
    }
    if let Some(Screen { cols, rows, cursor, .. }) = &output.screen {
        let _ = write!(text, " screen {cols}x{rows} cursor={},{}", cursor.row, cursor.col);
    }
    text.extend([detail, "]"]);
    for note in &output.notes {
        let _ = write!(text, "\n[note: {note}]");
    }
    let screen = output.screen.as_ref().map(|screen| screen.lines.join("\n"));
    let body = screen.as_deref().map_or(output.output.as_str(), str::trim_end);
    if !body.is_empty() {
        text.extend(["\n", body]);
    }
    text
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
            assert_eq!(of_output(&output), text);
        }
    }
}
