//! Tells the person's terminal of what happens out of sight: needs as notifications, and program status.

use std::collections::HashMap;

use pterm_proto::overview::Overview;
use pterm_proto::reply::{BlockKind, NeedKind, ProgramState, ProgramStatus};
use pterm_proto::{SessionId, Timestamp};

use super::describe::needs;
use super::feedback::Feedback;
use super::pane_set::PaneSet;
use super::terminal::Passthrough;

#[derive(Default)]
pub struct Alerts {
    /// When each need that is known arose. `None` before the first overview, whose needs are not new.
    known: Option<HashMap<SessionId, Timestamp>>,
    /// The last report to the terminal.
    report: Option<String>,
}

impl Alerts {
    pub fn update(&mut self, overview: &Overview, panes: &PaneSet, feedback: &mut Feedback) {
        self.report_status(overview, panes.active().session, feedback);
        let all = || overview.sessions.iter().filter_map(|session| Some((session, session.need.as_ref()?)));
        let Some(known) = self.known.replace(all().map(|(session, need)| (session.id, need.since)).collect())
        else {
            return;
        };
        for (session, need) in all().filter(|(session, need)| known.get(&session.id) != Some(&need.since)) {
            // A session on a screen is left to that client, and its bells and notifications pass as they come.
            let is_due = match panes.shows(session.id) {
                true => panes.is_blurred() && need.kind != NeedKind::Notice,
                false => session.attached == 0,
            };
            let body = match need.kind {
                _ if !is_due => continue,
                kind if need.message.is_empty() => kind.to_string(),
                NeedKind::Notice => {
                    // A bell in another window is heard, as in tmux, also where the terminal has no notifications.
                    feedback.pass_on(Passthrough::Bell);
                    need.message.clone()
                }
                kind => format!("{kind}: {}", need.message),
            };
            feedback.pass_on(Passthrough::Notification { title: session.name.clone(), body });
        }
    }

    /// The terminal has one status for all that runs in it: a program that is blocked, else the one in focus.
    fn report_status(&mut self, overview: &Overview, focus: SessionId, feedback: &mut Feedback) {
        let asking = needs(overview).into_iter().find(|(_, need)| need.kind.is_prompt());
        let blocked = asking.map(|(session, need)| {
            let kind = match need.kind {
                NeedKind::Permission => BlockKind::Permission,
                NeedKind::Password => BlockKind::Auth,
                _ => BlockKind::Question,
            };
            let status = session.status.clone().unwrap_or_default().state(ProgramState::Blocked).kind(kind);
            status.message(format!("{}: {}", session.name, need.message))
        });
        let report = blocked
            .as_ref()
            .or(overview.session(focus).and_then(|it| it.status.as_ref()))
            .map(ProgramStatus::report);
        if report != self.report {
            feedback.pass_on(Passthrough::Status(report.clone().unwrap_or("state=clear".into())));
            self.report = report;
        }
    }
}
