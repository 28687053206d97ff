//! What the keys after the prefix do.

use pterm_config::Action;
use pterm_proto::SessionId;
use pterm_proto::layout::{Arrange, Layout, Open};
use pterm_proto::request::{Kill, Remove, Rename, Restart, Split};
use pterm_proto::view::{Clipboard, View};

use super::mouse::Pointer;
use super::{Desk, Exit, Overlay};
use crate::attach::field::Field;
use crate::attach::overlay::{Choice, Chooser};
use crate::attach::pane::{Life, Pane};
use crate::attach::tiling::{Direction, Tiling};

impl Desk {
    pub(super) fn act(&mut self, action: Action) {
        let focus = self.focus();
        self.pointer = Pointer::default();
        if action != Action::Paste {
            self.overlay = None;
        }
        match action {
            Action::Detach => self.detach(),
            Action::Scroll => self.scroll(focus, false, Vec::new()),
            Action::Choose => self.overlay = Some(Overlay::Chooser(Box::new(Chooser::new(focus)))),
            Action::Help => self.overlay = Some(Overlay::Help(0)),
            Action::Next => self.go_round(true),
            Action::Previous => self.go_round(false),
            Action::Select(number) => match self.roster.stops().get(usize::from(number)) {
                Some(stop) => self.go_to(stop),
                None => self.say(format!("there is no session {number}")),
            },
            Action::Last => match self.last_session() {
                Some(last) => self.open(last),
                None => self.say("there is no session to go back to"),
            },
            Action::FocusLeft => self.focus_towards(Direction::Left),
            Action::FocusRight => self.focus_towards(Direction::Right),
            Action::FocusUp => self.focus_towards(Direction::Up),
            Action::FocusDown => self.focus_towards(Direction::Down),
            Action::NextPane => {
                let after = self.layout.panes().skip_while(|id| *id != focus).nth(1);
                let next = after.or(self.layout.panes().next());
                self.set_focus(next.unwrap_or(focus));
            }
            Action::Zoom => {
                self.zoomed = !self.zoomed && self.panes.len() > 1;
                self.arrange();
            }
            _ if !self.may_change() => {}
            Action::Paste => self.ask(Clipboard::default(), |desk, text| desk.paste(&text)),
            Action::New => self
                .ask(self.opening(focus).create(true).sibling(true), |desk, opened| desk.show_opened(opened)),
            Action::Rename => {
                self.overlay = Some(Overlay::Rename(focus, Field::new(self.roster.name(focus))))
            }
            Action::Kill => self.overlay = Some(Overlay::Kill(focus, None)),
            Action::SplitRight => self.split(false),
            Action::SplitBelow => self.split(true),
            Action::ResizeLeft => self.nudge(Direction::Left),
            Action::ResizeRight => self.nudge(Direction::Right),
            Action::ResizeUp => self.nudge(Direction::Up),
            Action::ResizeDown => self.nudge(Direction::Down),
            Action::BreakPane if self.panes.len() == 1 => self.say("this pane is in no split"),
            Action::BreakPane => self.rearrange(Layout::single(focus)),
        }
    }

    /// The daemon would refuse too; this says why at once.
    pub(super) fn may_change(&mut self) -> bool {
        if self.read_only {
            self.say("this client is read-only");
        }
        !self.read_only
    }

    pub(super) fn is_live(&self, session: SessionId) -> bool {
        self.roster.get(session).is_some_and(|session| !session.state.is_finished())
    }

    /// The live session that was on the screen before these.
    pub(super) fn last_session(&self) -> Option<SessionId> {
        self.visited.iter().copied().rfind(|id| !self.layout.contains(*id) && self.is_live(*id))
    }

    pub(super) fn detach(&mut self) {
        self.leave(Exit::Left(format!("detached from {}", self.roster.name(self.focus()))));
    }

    fn opening(&self, session: SessionId) -> Open {
        Open::default().session(session.to_string()).size(self.area().size())
    }

    pub(super) fn open(&mut self, session: SessionId) {
        self.ask(self.opening(session), |desk, opened| desk.show_opened(opened));
    }

    /// Goes to the pane of `stop` that the person last had.
    fn go_to(&mut self, stop: &Layout) {
        let last_used = self.visited.iter().copied().rfind(|id| stop.contains(*id));
        if let Some(session) = last_used.or(stop.panes().next()).filter(|_| !stop.contains(self.focus())) {
            self.open(session);
        }
    }

    fn go_round(&mut self, forward: bool) {
        let mut stops = self.roster.stops();
        if !forward {
            stops.reverse();
        }
        let next = stops.iter().position(|stop| stop.contains(self.focus())).map_or(0, |here| here + 1);
        match stops.get(next).or(stops.first()).filter(|stop| !stop.contains(self.focus())) {
            Some(stop) => self.go_to(stop),
            None => self.say("you have no other session"),
        }
    }

    /// Of several neighbours, the one that was used last.
    fn focus_towards(&mut self, direction: Direction) {
        let neighbours = Tiling::new(&self.layout, self.area()).neighbours(self.focus(), direction);
        if let Some(session) = self.panes.iter().map(|pane| pane.session).find(|id| neighbours.contains(id)) {
            self.set_focus(session);
        }
    }

    fn split(&mut self, below: bool) {
        let focus = self.focus();
        if !Tiling::new(&self.layout, self.area()).can_halve(focus, below) {
            return self.say("there is no room for another pane");
        }
        self.ask(Split::default().session(focus).below(below), move |desk, session| {
            let (new, mut layout) = (session.id, desk.layout.clone());
            desk.roster.update(session);
            // The notice of the new layout may come before this answer or after it.
            if !layout.contains(new) {
                layout.split(focus, new, below);
            }
            desk.show(layout, new);
        });
    }

    fn nudge(&mut self, direction: Direction) {
        let mut layout = self.layout.clone();
        Tiling::new(&layout, self.area()).nudge(&mut layout, self.focus(), direction, 1);
        self.zoomed = false;
        self.rearrange(layout);
    }

    /// Shows `layout`, and has the daemon store it.
    pub(super) fn rearrange(&mut self, layout: Layout) {
        self.show(layout.clone(), self.focus());
        self.ask(Arrange::default().layout(layout.clone()), |desk, ()| {
            // The notice of the step before may have come meanwhile, and the next step must not
            // start from that.
            if desk.layout.panes().eq(layout.panes()) {
                desk.show(layout, desk.focus());
            }
        });
    }

    pub(super) fn rename(&mut self, session: SessionId, name: &str) {
        if name.trim() != self.roster.name(session) {
            let name = name.trim().to_owned();
            self.ask(Rename::default().session(session).name(&name), move |desk, ()| {
                if let Some(renamed) = desk.roster.get(session).cloned() {
                    desk.roster.update(renamed.name(name));
                }
            });
        }
    }

    /// Input does not wait for this, which takes long where a program ignores the hang-up.
    pub(super) fn kill(&mut self, session: SessionId) {
        if self.is_live(session) {
            self.send(Kill::default().session(session), false, |_, _| {});
        } else {
            self.ask(Remove::default().session(session), |_, ()| {});
        }
    }

    pub(super) fn run_again(&mut self) {
        if self.may_change() {
            self.ask(Restart::default().session(self.focus()), |desk, session| {
                if let Some(pane) = desk.pane_mut(session.id).filter(|pane| pane.life == Life::FoundEnded) {
                    // Whenever this run ends, that happens before the person's eyes.
                    pane.life = Life::Ended;
                }
                desk.roster.update(session);
            });
        }
    }

    /// Puts a finished session away, and leaves its history alone.
    pub(super) fn close_finished(&mut self) {
        let focus = self.focus();
        if self.panes.len() == 1 {
            self.move_on(format!("detached from {}", self.roster.name(focus)));
        } else if self.may_change() {
            self.drop_pane(focus);
            self.ask(Arrange::default().layout(Layout::single(focus)), |_, ()| {});
        }
    }

    pub(super) fn take_choice(&mut self, chooser: Box<Chooser>, choice: Option<Choice>) {
        match choice {
            Some(Choice::Cancel) => {}
            Some(Choice::Open(session)) => self.open(session),
            Some(Choice::Kill(session)) if self.may_change() => {
                self.overlay = Some(Overlay::Kill(session, Some(chooser)))
            }
            _ => self.overlay = Some(Overlay::Chooser(chooser)),
        }
    }

    /// Keeps the chooser's preview on the chosen session.
    pub(super) fn follow_choice(&mut self) {
        let Some(Overlay::Chooser(chooser)) = &mut self.overlay else { return };
        let chosen = chooser.chosen(&self.roster);
        if chosen != chooser.preview.as_ref().map(|preview| preview.session) {
            chooser.preview = chosen.map(|session| Pane::new(session, View::default().preview(true)));
            if let Some(preview) = chooser.preview.as_mut().filter(|_| self.online) {
                preview.connect(&self.calls, &Default::default());
            }
        }
    }
}
