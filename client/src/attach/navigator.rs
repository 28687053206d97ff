//! Decides which sessions are on the screen, as the person asks and as the daemon reports changes.

use pterm_proto::layout::{Arrange, Layout, Layouts, Open, Opened};
use pterm_proto::request::{Ask, Inspect, Status};
use pterm_proto::view::{Clipboard, Notice};
use pterm_proto::{Error, ErrorCode, SessionId};
use tokio::task::JoinSet;

use super::calls::{AppEvent, Backend, Task};
use super::catalog::{Catalog, ending};
use super::feedback::{ExitReason, Feedback};
use super::pane::{Pane, RunState};
use super::pane_set::{Damage, PaneSet};
use super::terminal::Passthrough;

/// What to do now that a request has its answer.
pub type Continuation = Box<dyn FnOnce(&mut Navigator) + Send>;

pub struct Navigator {
    pub catalog: Catalog,
    pub panes: PaneSet,
    pub feedback: Feedback,
    calls: Backend,
    online: bool,
    _watch: Task,
    requests: JoinSet<Continuation>,
    /// How many answers later input must wait for.
    awaited: usize,
    /// The paste buffer, once it has been fetched and until it is pasted.
    paste: Option<String>,
}

impl Navigator {
    pub fn new(calls: Backend, panes: PaneSet, opened: Opened) -> Self {
        let ((feedback, requests, awaited, paste), catalog) = (Default::default(), Catalog::new());
        let mut nav = Self {
            catalog,
            panes,
            feedback,
            _watch: calls.watch(),
            calls,
            online: true,
            requests,
            awaited,
            paste,
        };
        nav.show_opened(opened);
        nav
    }

    /// The way to the daemon, unless the daemon is away.
    pub fn calls(&self) -> Option<&Backend> {
        self.online.then_some(&self.calls)
    }

    /// Whether the next input may be taken. What follows `C-b c` is meant for the new session, so input
    /// waits for whatever decides where it goes.
    pub fn is_ready(&self, needs_list: bool) -> bool {
        let is_waiting =
            self.awaited > 0 || !self.panes.focused().is_ready() || (needs_list && !self.catalog.is_listed());
        !(self.feedback.is_leaving() || (self.online && is_waiting))
    }

    /// Opens the views that are missing, and takes each pane's scroll mode as far as it can go.
    pub fn settle(&mut self) {
        for text in self.panes.settle(self.online.then_some(&self.calls)) {
            let (count, unit) = match text.lines().count() {
                _ if text.trim().is_empty() => continue,
                1 => (text.trim_end_matches('\n').chars().count(), "character"),
                lines => (lines, "line"),
            };
            self.feedback.say(format!("copied {count} {unit}{}", if count == 1 { "" } else { "s" }));
            if !self.panes.is_read_only() && self.online {
                self.ask(Clipboard::default().copy(text.clone()), |_, _| {});
            }
            self.feedback.pass_on(Passthrough::Copy(text));
        }
    }

    pub fn take_damage(&mut self) -> Damage {
        self.panes.take_damage().max(if self.feedback.take_changed() { Damage::All } else { Damage::None })
    }

    /// The daemon would refuse a read-only client too; this says why at once.
    pub fn may_change(&mut self) -> bool {
        if self.panes.is_read_only() {
            self.feedback.say("this client is read-only");
        }
        !self.panes.is_read_only()
    }

    pub fn type_in(&mut self, session: SessionId, bytes: &[u8]) {
        if self.may_change() && self.panes.get_mut(session).is_some_and(|pane| !pane.type_in(bytes)) {
            self.feedback.say("input was dropped: too much of it waits for the daemon");
        }
    }

    pub fn paste(&mut self) {
        self.ask(Clipboard::default(), |nav, text| match text.is_empty() {
            true => nav.feedback.say("nothing has been copied yet"),
            false => nav.paste = Some(text),
        });
    }

    pub fn take_paste(&mut self) -> Option<String> {
        self.paste.take()
    }

    pub fn detach(&mut self) {
        self.feedback.leave(ExitReason::Left(self.detached()));
    }

    fn detached(&self) -> String {
        format!("detached from {}", self.catalog.name(self.panes.focus()))
    }

    /// Closes the views. If the person `typed_lately`, a round trip shows that the daemon has all of it.
    pub async fn close(mut self, typed_lately: bool) {
        for view in self.panes.iter_mut().filter_map(Pane::disconnect) {
            view.close().await;
        }
        if self.online && typed_lately {
            let _ = self.calls.client.ask(Status::default()).await;
        }
    }

    /// Sends a request whose answer decides where later input goes, so that input waits for it.
    pub fn ask<R>(&mut self, request: R, then: impl FnOnce(&mut Self, R::Answer) + Send + 'static)
    where
        R: Ask<Answer: Send> + Send + 'static,
    {
        self.send(request, true, then);
    }

    /// Sends a request, and shows its failure as a message.
    pub fn send<R>(
        &mut self,
        request: R,
        awaited: bool,
        then: impl FnOnce(&mut Self, R::Answer) + Send + 'static,
    ) where
        R: Ask<Answer: Send> + Send + 'static,
    {
        let Some(client) = self.calls().map(|calls| calls.client.clone()) else {
            return self.feedback.say("that needs the daemon, which is not back yet");
        };
        self.awaited += usize::from(awaited);
        self.requests.spawn(async move {
            let answer = client.ask(request).await;
            Box::new(move |nav: &mut Self| {
                nav.awaited -= usize::from(awaited);
                nav.panes.invalidate();
                match answer {
                    Ok(answer) => then(nav, answer),
                    Err(error) => nav.feedback.say(error.message),
                }
            }) as Continuation
        });
    }

    /// Waits for the answer to any request. Returns `None` at once if none is on its way.
    pub async fn answered(&mut self) -> Option<Continuation> {
        self.requests.join_next().await?.ok()
    }

    /// The live session that was on the screen before these.
    pub fn last_session(&self) -> Option<SessionId> {
        self.panes.visited().find(|id| !self.panes.layout().contains(*id) && self.catalog.is_live(*id))
    }

    pub fn go_to(&mut self, session: SessionId) {
        if self.panes.layout().contains(session) { self.panes.set_focus(session) } else { self.open(session) }
    }

    pub fn open(&mut self, session: SessionId) {
        self.ask(self.opening(session), Self::show_opened);
    }

    pub fn open_sibling(&mut self) {
        self.ask(self.opening(self.panes.focus()).create(true).sibling(true), Self::show_opened);
    }

    fn opening(&self, session: SessionId) -> Open {
        Open::default().session(session.to_string()).size(self.panes.area().size())
    }

    fn show_opened(&mut self, Opened { session, layout, .. }: Opened) {
        let (id, is_live) = (session.id, !session.state.is_finished());
        self.catalog.update(session);
        self.show(if layout.contains(id) { layout } else { Layout::single(id) }, id);
        if is_live {
            self.panes.focused_mut().note_started();
        }
    }

    pub fn show(&mut self, layout: Layout, focus: SessionId) {
        if layout.is_valid() {
            self.catalog.showing(&layout);
            self.panes.show(layout, focus);
        }
    }

    /// Shows `layout`, and has the daemon store it.
    pub fn rearrange(&mut self, layout: Layout) {
        self.show(layout.clone(), self.panes.focus());
        self.ask(Arrange::default().layout(layout.clone()), |nav, ()| {
            // The notice of an earlier change may have come meanwhile, and the next must not start from that.
            if nav.panes.layout().panes().eq(layout.panes()) {
                nav.show(layout, nav.panes.focus());
            }
        });
    }

    /// Takes the focused session, which has finished, off the screen and leaves its history alone.
    pub fn close_finished(&mut self) {
        let focus = self.panes.focus();
        if !self.panes.is_split() {
            self.move_on(self.detached());
        } else if self.may_change() {
            self.drop_pane(focus);
            self.ask(Arrange::default().layout(Layout::single(focus)), |_, ()| {});
        }
    }

    pub fn take_event(&mut self, event: AppEvent) {
        let viewed = event.view().and_then(|view| self.panes.viewing(view));
        match (event, viewed) {
            (AppEvent::Frame(_, frame), Some(session)) => {
                if self.panes.take_frame(session, *frame) {
                    self.leave_if_ended();
                }
                return;
            }
            (AppEvent::Notice(_, notice), Some(session)) => self.take_notice(session, notice),
            (AppEvent::ViewEnded(_, error), Some(session)) => self.end_view(session, error),
            (AppEvent::Fetched(session, fetched), _) => {
                self.panes.get_mut(session).map_or((), |pane| pane.take_fetched(fetched))
            }
            (AppEvent::Connected, _) => self.reconnect(),
            (AppEvent::Gone(error), _) => {
                self.online = false;
                self.feedback.leave(match error.code {
                    ErrorCode::Unavailable => ExitReason::Left("the daemon was stopped".into()),
                    _ => ExitReason::Failed(error),
                });
            }
            (AppEvent::Sessions(sessions, layouts), _) => {
                self.catalog.replace(sessions, layouts, self.panes.layout());
                // A restarted program may have ended again before any frame showed it live.
                self.leave_if_ended();
            }
            // A person's other sessions are heard, as tmux's other windows are. Those on the screen send notices.
            (AppEvent::Attention(id, text), _) => {
                if let Some(session) =
                    self.catalog.get(id).filter(|it| it.personal && !self.panes.layout().contains(id))
                {
                    let title = session.name.clone();
                    self.feedback.pass_on(
                        text.map_or(Passthrough::Bell, |body| Passthrough::Notification { title, body }),
                    );
                }
            }
            _ => {}
        }
        self.panes.invalidate();
    }

    fn take_notice(&mut self, session: SessionId, notice: Notice) {
        match notice {
            Notice::Bell => self.feedback.pass_on(Passthrough::Bell),
            Notice::Notification { title, body } => {
                self.feedback.pass_on(Passthrough::Notification { title, body })
            }
            Notice::Copy(text) => self.feedback.pass_on(Passthrough::Copy(text)),
            Notice::Primary(text) => self.feedback.pass_on(Passthrough::Primary(text)),
            Notice::Layout(layout) => self.take_layout(session, layout),
            Notice::Switch(session) => self.open(session),
            Notice::Detach(why) => {
                // The daemon may be about to stop, and a new call would start another.
                self.online = false;
                self.feedback.leave(ExitReason::Left(format!("{}: {why}", self.detached())));
            }
            Notice::Refused(why) => self.feedback.say(why),
            Notice::Company(company) => self.panes.get_mut(session).map_or((), |pane| pane.company = company),
        }
    }

    /// Each pane hears of its own layout. The screen follows the focused one, unless that was closed.
    fn take_layout(&mut self, session: SessionId, layout: Layout) {
        let focus = self.panes.focus();
        if layout == *self.panes.layout() || (session != focus && !layout.contains(focus)) {
            return;
        }
        if layout != Layout::single(focus) {
            return self.show(layout, focus);
        }
        // The frame that says which pane has ended may still be on its way.
        self.ask(Inspect::default().session(focus), move |nav, info| {
            let session = info.session;
            let is_closed = session.state.is_finished() && (session.shell || !session.failed);
            let has_failed = session.state.is_finished() && !is_closed;
            nav.catalog.update(session);
            if is_closed && nav.panes.is_split() {
                nav.drop_pane(focus);
            } else if nav.panes.focus() == focus && nav.panes.is_split() {
                nav.show(layout, focus);
                if has_failed {
                    nav.panes.focused_mut().keep_open();
                }
            }
        });
    }

    fn drop_pane(&mut self, session: SessionId) {
        let mut rest = self.panes.layout().clone();
        rest.remove(session);
        self.show(rest, self.panes.focus());
    }

    /// Leaves a lone session whose program ended while it was on the screen, as tmux does.
    fn leave_if_ended(&mut self) {
        let id = self.panes.focus();
        let is_over = move |panes: &PaneSet| {
            !panes.is_split() && panes.focus() == id && panes.focused().run_state() == RunState::Ended
        };
        if is_over(&self.panes) && self.awaited == 0 && self.online {
            self.ask(Inspect::default().session(id), move |nav, info| {
                let session = info.session;
                // The program may have ended only to be restarted.
                if is_over(&nav.panes) && session.state.is_finished() {
                    let mut how = format!("{} {}", session.name, ending(&session));
                    if session.failed && !session.shell {
                        how += &format!("; its output: pterm read {}", session.name);
                    }
                    nav.catalog.update(session);
                    nav.move_on(how);
                }
            });
        }
    }

    /// Goes back to the last session that is still live, or else exits.
    fn move_on(&mut self, why: String) {
        let Some(previous) = self.last_session() else { return self.feedback.leave(ExitReason::Left(why)) };
        self.open(previous);
        self.feedback.say(why);
    }

    fn end_view(&mut self, session: SessionId, error: Option<Error>) {
        match error.filter(|error| error.code != ErrorCode::NotFound) {
            // The watch on events finds out whether the daemon comes back.
            Some(error) if matches!(error.code, ErrorCode::Interrupted | ErrorCode::Unavailable) => {
                self.panes.get_mut(session).and_then(Pane::disconnect);
                self.online = false;
            }
            Some(error) => self.feedback.leave(ExitReason::Failed(error)),
            None if self.panes.is_split() => self.drop_pane(session),
            None => self.move_on(format!("{} was removed", self.catalog.name(session))),
        }
    }

    fn reconnect(&mut self) {
        if self.feedback.is_leaving() || std::mem::replace(&mut self.online, true) {
            return;
        }
        // Panes may have come and gone meanwhile.
        self.ask(Layouts::default(), |nav, layouts| {
            let focus = nav.panes.focus();
            let layout = layouts.into_iter().find(|layout| layout.contains(focus));
            nav.take_layout(focus, layout.unwrap_or_else(|| Layout::single(focus)));
        });
    }
}
