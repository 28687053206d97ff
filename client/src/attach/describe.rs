//! The words and signs by which the status line, the borders and the chooser describe a session.

use pterm_proto::SessionId;
use pterm_proto::compact::Sort;
use pterm_proto::overview::Overview;
use pterm_proto::reply::{EndedBy, Need, NeedKind, Session, State};
use pterm_proto::view::Style;

use super::theme::Theme;
use crate::display::{from_home, signal};

pub fn name_of(overview: &Overview, id: SessionId) -> String {
    overview.session(id).map_or_else(|| id.to_string(), |session| session.name.clone())
}

/// The sessions that need a person: the most urgent kind first, and the oldest first within a kind.
pub fn needs(overview: &Overview) -> Vec<(&Session, &Need)> {
    let mut needs: Vec<_> = overview.sessions.iter().filter_map(|it| Some((it, it.need.as_ref()?))).collect();
    needs.order_by_key(|(_, need)| (need.kind, need.since));
    needs
}

pub fn need_sign(kind: NeedKind, theme: &Theme) -> (&'static str, &Style) {
    match kind {
        NeedKind::Failed => ("✗", &theme.failure),
        NeedKind::Done => ("✓", &theme.success),
        NeedKind::Notice => ("●", &theme.attention),
        _ => ("◆", &theme.warning),
    }
}

pub fn sign<'a>(session: &Session, theme: &'a Theme) -> (&'static str, &'a Style) {
    match (&session.need, session.state) {
        (Some(need), _) => need_sign(need.kind, theme),
        (None, State::Running | State::Starting) => ("▸", &theme.busy),
        (None, State::Waiting) => ("○", &theme.muted),
        (None, _) if session.failed => need_sign(NeedKind::Failed, theme),
        (None, State::Idle) => ("○", &theme.muted),
        (None, _) => ("·", &theme.muted),
    }
}

/// A word or two, such as `idle`, `permission`, `running 40%` or `exited 2`.
pub fn state(session: &Session) -> String {
    let progress = session.status.as_ref().and_then(|status| status.progress);
    match (session.state, session.exit_code, &session.need, progress) {
        (State::Exited, Some(status @ 1..), ..) => format!("exited {status}"),
        (state, ..) if state.is_finished() => state.to_string(),
        (_, _, Some(need), _) => need.kind.to_string(),
        (State::Running, .., Some(percent)) => format!("running {percent}%"),
        (State::Idle, ..) if session.failed => "failed".into(),
        (state, ..) => state.to_string(),
    }
}

/// What a session asks, else what it is for, else what it runs.
pub fn about(session: &Session) -> String {
    let message = session.need.as_ref().map(|need| &need.message).filter(|message| !message.is_empty());
    match (message.or(session.description.as_ref()), &session.program) {
        (Some(text), _) => text.clone(),
        (None, Some(program)) if session.shell && session.state != State::Idle => program.clone(),
        _ if session.shell => from_home(&session.cwd),
        _ => session.command.clone(),
    }
}

/// How a finished session ended, as the rest of a sentence that begins with its name.
pub fn ending(session: &Session) -> String {
    match (session.state, session.ended_by, session.signal, session.exit_code) {
        (State::Lost, ..) => "was lost when the machine went down".into(),
        (_, Some(EndedBy::Deadline), ..) => "was killed at its deadline".into(),
        (_, Some(EndedBy::Idle), ..) => "was killed for being idle".into(),
        (State::Killed, ..) => "was killed".into(),
        (_, _, Some(number), _) => format!("died of {}", signal(number)),
        (.., Some(status @ 1..)) => format!("exited with status {status}"),
        _ => "exited".into(),
    }
}

/// Such as `1 window` or `3 panes`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
