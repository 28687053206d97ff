//! A question in the status line that only `y` says yes to.

use pterm_proto::intent::{Operation, Target};
use pterm_proto::keys::{Code, Key};
use pterm_proto::overview::Overview;
use pterm_proto::request::{Kill, Remove};

use super::{Overlay, Reaction, Surface};
use crate::attach::calls::Intent;
use crate::attach::describe::count;
use crate::attach::geometry::Point;
use crate::attach::input::MouseReport;
use crate::attach::navigator::{Continuation, Navigator};
use crate::attach::status::Banner;

pub struct Confirm {
    question: String,
    /// An offer comes unasked, so a key that answers neither way is meant for the program.
    is_offer: bool,
    yes: Option<Continuation>,
}

impl Confirm {
    pub fn offer(question: String, yes: impl FnOnce(&mut Navigator) + Send + 'static) -> Self {
        Self { is_offer: true, ..Self::new(question, yes) }
    }

    fn new(question: String, yes: impl FnOnce(&mut Navigator) + Send + 'static) -> Self {
        Self { question, is_offer: false, yes: Some(Box::new(yes)) }
    }

    /// Asks before a session, a window or a workspace is ended. Returns `None` if it is gone already.
    pub fn kill(overview: &Overview, target: Target) -> Option<Self> {
        let edit = |question, operation| {
            let intent = Intent::Edit(target.clone(), operation);
            Self::new(question, |nav| nav.intend(intent))
        };
        Some(match target {
            Target::Workspace(id) => {
                let windows = count(overview.windows_of(id).len(), "window");
                edit(
                    format!("kill workspace {} with its {windows}?", overview.workspace(id)?.name),
                    Operation::KillWorkspace,
                )
            }
            Target::Window(id) => {
                let window = overview.window(id)?;
                let (name, panes) = (overview.window_name(window), count(window.panes.len(), "pane"));
                edit(format!("kill window {name} with its {panes}?"), Operation::KillWindow)
            }
            _ => {
                let session = overview.sessions.iter().find(|session| Target::from(session.id) == target)?;
                let (id, name) = (session.id, &session.name);
                match (overview.pane_of(id).is_some(), session.state.is_finished()) {
                    (true, false) => edit(format!("kill {name}?"), Operation::KillPane),
                    (true, true) => edit(format!("close the pane of {name}?"), Operation::KillPane),
                    // A kill takes long where a program ignores the hang-up, so input does not wait for it.
                    (false, false) => Self::new(format!("kill {name}?"), move |nav| {
                        nav.ask(Kill::default().session(id), false, |_, _| {})
                    }),
                    (false, true) => Self::new(format!("delete the history of {name}?"), move |nav| {
                        nav.ask(Remove::default().session(id), true, |_, ()| {})
                    }),
                }
            }
        })
    }
}

impl Overlay for Confirm {
    fn press(&mut self, key: Key, _: &Overview) -> Reaction {
        match key.code {
            Code::Char('y' | 'Y') => self.yes.take().map_or(Reaction::Close, Reaction::Done),
            Code::Char('n' | 'N') | Code::Esc => Reaction::Close,
            _ if self.is_offer => Reaction::Pass,
            _ => Reaction::Close,
        }
    }

    fn point(&mut self, report: MouseReport, _: &Overview) -> Reaction {
        if report.is_press() { Reaction::Close } else { Reaction::Stay }
    }

    fn draw(&self, surface: &mut Surface<'_>) -> Option<Point> {
        let style = if self.is_offer { &surface.theme.warning } else { &surface.theme.failure };
        Banner::new(&self.question, style, "y/n").draw(surface.canvas, surface.line, surface.theme)
    }
}
