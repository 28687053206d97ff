//! Leaves a lone session that ended while it was shown, as tmux does. One that had ended before stays on
//! the screen, and so does a pane, whose place is the daemon's to keep or free.

use pterm_proto::SessionId;
use pterm_proto::overview::Destination;
use pterm_proto::reply::Session;
use pterm_proto::request::Inspect;

use super::Navigator;
use crate::attach::calls::Intent;
use crate::attach::describe::ending;
use crate::attach::feedback::ExitReason;

#[derive(Default)]
pub enum Departure {
    #[default]
    Stays,
    /// This session, of this name, is left once it is finished and in no window.
    OnceFinished(SessionId, String),
    /// The daemon has been asked to take the client back.
    UnderWay,
}

impl Departure {
    /// Notes the session with the focus, and whether it is live or in a window.
    pub fn observe(&mut self, focus: SessionId, open: Option<&Session>) {
        match (&*self, open) {
            (Self::UnderWay, None) => {}
            (Self::OnceFinished(id, _), None) if *id == focus => {}
            (_, None) => *self = Self::Stays,
            (_, Some(session)) => *self = Self::OnceFinished(session.id, session.name.clone()),
        }
    }

    /// Notes that the request to be taken back is no longer on its way.
    pub fn settle(&mut self) {
        if matches!(self, Self::UnderWay) {
            *self = Self::Stays;
        }
    }

    pub fn stays(&self) -> bool {
        matches!(self, Self::Stays)
    }
}

/// Goes back to what the client showed before, or else exits.
pub fn move_on(nav: &mut Navigator, why: String) {
    nav.departure = Departure::UnderWay;
    nav.intend_then(Intent::Switch(Destination::Back), |nav, outcome| {
        nav.departure.settle();
        match outcome {
            Ok(()) => nav.feedback.say(why),
            Err(_) => nav.feedback.leave(ExitReason::Left(why)),
        }
    });
}

/// Moves on if the session with the focus is gone, or has finished in sight.
pub fn check(nav: &mut Navigator) {
    let id = nav.panes.active().session;
    let is_alone =
        move |nav: &Navigator| nav.panes.viewport().window().is_none() && nav.panes.active().session == id;
    let name = match &nav.departure {
        _ if !nav.online || !is_alone(nav) => return,
        Departure::UnderWay => return,
        Departure::OnceFinished(_, name) => Some(name.clone()),
        Departure::Stays => None,
    };
    if nav.session().is_none() {
        move_on(nav, format!("{} was removed", name.as_deref().unwrap_or("the session")));
    } else if name.is_some() && nav.panes.active().is_finished() {
        // The program may have ended only to be restarted, which the daemon knows first.
        nav.ask(Inspect::default().session(id), true, move |nav, info| {
            let session = info.session;
            if is_alone(nav)
                && matches!(nav.departure, Departure::OnceFinished(..))
                && session.state.is_finished()
            {
                let mut how = format!("{} {}", session.name, ending(&session));
                if session.failed && !session.shell {
                    how += &format!("; its output: pterm read {}", session.name);
                }
                move_on(nav, how);
            }
        });
    }
}
