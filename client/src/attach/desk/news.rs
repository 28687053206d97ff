//! What the desk does when the daemon has something to say.

use pterm_proto::layout::{Layout, Layouts};
use pterm_proto::request::Inspect;
use pterm_proto::view::{Frame, Notice};
use pterm_proto::{Error, ErrorCode, SessionId};

use super::{Damage, Desk, Exit};
use crate::attach::calls::{News, ViewId};
use crate::attach::pane::Life;
use crate::attach::roster::ending;
use crate::attach::terminal::Effect;

/// How many bells, notifications and copies may wait for a terminal that is behind.
const MOST_EFFECTS: usize = 16;

impl Desk {
    pub fn take_news(&mut self, news: News) {
        match news {
            News::Frame(view, frame) => return self.take_frame(view, *frame),
            News::Notice(view, notice) => self.take_notice(view, notice),
            News::ViewEnded(view, error) => self.end_view(view, error),
            News::Connected => self.reconnect(),
            News::Gone(error) => {
                self.online = false;
                self.leave(match error.code {
                    ErrorCode::Unavailable => Exit::Left("the daemon was stopped".into()),
                    _ => Exit::Failed(error),
                });
            }
            News::Sessions(sessions, layouts) => {
                self.roster.replace(sessions, layouts, &self.layout);
                // A restarted program may have ended again before any frame showed it live.
                self.leave_if_ended();
            }
            News::Attention(session, text) => self.take_attention(session, text),
            News::Answer(then) => then(self),
            News::Signal(_) => {}
        }
        self.damage = Damage::All;
    }

    pub(super) fn pass_on(&mut self, effect: Effect) {
        if self.effects.len() == MOST_EFFECTS {
            self.effects.pop_front();
        }
        self.effects.push_back(effect);
    }

    /// A person's other sessions are heard, as tmux's other windows are. Those on the screen send notices.
    fn take_attention(&mut self, id: SessionId, text: Option<String>) {
        if let Some(session) =
            self.roster.get(id).filter(|session| session.personal && !self.layout.contains(id))
        {
            self.pass_on(
                text.map_or(Effect::Bell, |body| Effect::Notification { title: session.name.clone(), body }),
            );
        }
    }

    /// The pane that has this view, unless that is a preview or was closed.
    fn session_of(&self, view: ViewId) -> Option<SessionId> {
        self.panes.iter().find(|pane| pane.has_view(view)).map(|pane| pane.session)
    }

    fn take_frame(&mut self, view: ViewId, frame: Frame) {
        let Some(pane) = self.all_panes().find(|pane| pane.has_view(view)) else { return };
        let (life, is_first) = (pane.life, pane.rows.is_empty());
        let damage = if pane.take_frame(frame) { Damage::All } else { Damage::Rows };
        let has_ended = life != Life::Ended && pane.life == Life::Ended;
        self.damage = self.damage.max(damage);
        if self.focused().has_view(view) {
            if is_first {
                self.panes[0].tell_focus(true);
            }
            if has_ended {
                self.leave_if_ended();
            }
        }
    }

    fn take_notice(&mut self, view: ViewId, notice: Notice) {
        let Some(session) = self.session_of(view) else { return };
        match notice {
            Notice::Bell => self.pass_on(Effect::Bell),
            Notice::Notification { title, body } => self.pass_on(Effect::Notification { title, body }),
            Notice::Copy(text) => self.pass_on(Effect::Copy(text)),
            Notice::Primary(text) => self.pass_on(Effect::Primary(text)),
            Notice::Layout(layout) => self.take_layout(session, layout),
            Notice::Switch(session) => self.open(session),
            Notice::Detach(why) => {
                // The daemon may be about to stop, and a new call would start another.
                self.online = false;
                self.leave(Exit::Left(format!("detached from {}: {why}", self.roster.name(self.focus()))));
            }
            Notice::Refused(why) => self.say(why),
            Notice::Company(company) => {
                self.pane_mut(session).into_iter().for_each(|pane| pane.company.clone_from(&company))
            }
        }
    }

    /// Each pane hears of its own layout. The screen follows the focused one, unless that was closed.
    fn take_layout(&mut self, session: SessionId, layout: Layout) {
        let focus = self.focus();
        if layout == self.layout || (session != focus && !layout.contains(focus)) {
            return;
        }
        if layout != Layout::single(focus) {
            return self.show(layout, focus);
        }
        // The frame that says which pane has ended may still be on its way.
        self.ask(Inspect::default().session(focus), move |desk, info| {
            let session = info.session;
            let is_closed = session.state.is_finished() && (session.shell || !session.failed);
            let has_failed = session.state.is_finished() && !is_closed;
            desk.roster.update(session);
            if is_closed && desk.panes.len() > 1 {
                desk.drop_pane(focus);
            } else if desk.focus() == focus && desk.panes.len() > 1 {
                desk.show(layout, focus);
                if has_failed {
                    // Its output is still to be read, so the client stays.
                    desk.panes[0].life = Life::FoundEnded;
                }
            }
        });
    }

    pub(super) fn drop_pane(&mut self, session: SessionId) {
        let mut rest = self.layout.clone();
        rest.remove(session);
        self.show(rest, self.focus());
    }

    /// A lone session whose program ended before the person's eyes is left, as in tmux.
    fn leave_if_ended(&mut self) {
        let is_over = |desk: &Self, id| {
            desk.panes.len() == 1 && desk.focus() == id && desk.focused().life == Life::Ended
        };
        let id = self.focus();
        if is_over(self, id) && self.awaited == 0 && self.online {
            self.ask(Inspect::default().session(id), move |desk, info| {
                let session = info.session;
                // It may have ended only to be restarted.
                if is_over(desk, id) && session.state.is_finished() {
                    let mut how = format!("{} {}", session.name, ending(&session));
                    if session.failed && !session.shell {
                        how += &format!("; its output: pterm read {}", session.name);
                    }
                    desk.roster.update(session);
                    desk.move_on(how);
                }
            });
        }
    }

    /// Goes back to the last session that is still live, or else leaves.
    pub(super) fn move_on(&mut self, why: String) {
        match self.last_session() {
            Some(previous) => {
                self.open(previous);
                self.say(why);
            }
            None => self.leave(Exit::Left(why)),
        }
    }

    fn end_view(&mut self, view: ViewId, error: Option<Error>) {
        let session = self.session_of(view);
        match error.filter(|error| error.code != ErrorCode::NotFound) {
            // The watch on events finds out whether the daemon comes back.
            Some(error) if matches!(error.code, ErrorCode::Interrupted | ErrorCode::Unavailable) => {
                let pane = self.all_panes().find(|pane| pane.has_view(view));
                if pane.and_then(|pane| pane.disconnect()).is_some() {
                    self.online = false;
                }
            }
            Some(error) if session.is_some() => self.leave(Exit::Failed(error)),
            _ => match session {
                Some(session) if self.panes.len() > 1 => self.drop_pane(session),
                Some(session) => self.move_on(format!("{} was removed", self.roster.name(session))),
                None => {}
            },
        }
    }

    fn reconnect(&mut self) {
        if self.exit.is_some() || std::mem::replace(&mut self.online, true) {
            return;
        }
        let (calls, palette) = (self.calls.clone(), self.palette.clone());
        self.all_panes().for_each(|pane| pane.connect(&calls, &palette));
        // Panes may have come and gone meanwhile.
        self.ask(Layouts::default(), |desk, layouts| {
            let focus = desk.focus();
            let layout = layouts.into_iter().find(|layout| layout.contains(focus));
            desk.take_layout(focus, layout.unwrap_or_else(|| Layout::single(focus)));
        });
    }
}
