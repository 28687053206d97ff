//! The client's side of the conversation with the daemon: intents go out, and the screen follows the
//! updates that come back.

mod departure;
mod pending;

use std::collections::VecDeque;

use departure::Departure;
use pending::PendingRequests;
use pterm_config::KeyCommand;
use pterm_proto::intent::Target;
use pterm_proto::overview::{Attach, Destination, Order, Overview, Popup, Update};
use pterm_proto::reply::Session;
use pterm_proto::request::{Ask, Kill, Remove, Status};
use pterm_proto::view::Notice;
use pterm_proto::{Client, Error, ErrorCode, Result, SessionId};
use tokio::sync::watch;

use super::alerts::Alerts;
use super::calls::{AppEvent, Backend, Intent, LegacyHandle};
use super::describe::name_of;
use super::feedback::{ExitReason, Feedback};
use super::geometry::Rect;
use super::pane::PaneView;
use super::pane_set::PaneSet;
use super::terminal::Passthrough;

/// What to do now that a request has its answer, or a person has chosen.
pub type Continuation = Box<dyn FnOnce(&mut Navigator) + Send>;

/// Work that an answer or an order leaves for the keyboard, the overlays or the settings.
pub enum FollowUp {
    Paste(String),
    Run(KeyCommand),
    /// A command line has ended, and printed this.
    Output {
        line: String,
        text: String,
    },
    Order(Order),
}

pub struct Navigator {
    pub panes: PaneSet,
    pub feedback: Feedback,
    alerts: Alerts,
    overview: Overview,
    calls: Backend,
    online: bool,
    legacy: Option<LegacyHandle>,
    /// What to send when the connection is made anew.
    attach: watch::Sender<Attach>,
    pending: PendingRequests,
    departure: Departure,
    /// The pane that a read-only client has turned to, since it cannot change the active one.
    watched: Option<SessionId>,
    follow_ups: VecDeque<FollowUp>,
}

impl Navigator {
    /// The panes stay empty until the first update.
    pub fn new(calls: Backend, attach: watch::Sender<Attach>, panes: PaneSet) -> Self {
        let (feedback, alerts, overview, online, legacy, pending, departure, watched, follow_ups) =
            Default::default();
        Self {
            panes,
            feedback,
            alerts,
            overview,
            calls,
            online,
            legacy,
            attach,
            pending,
            departure,
            watched,
            follow_ups,
        }
    }

    pub fn overview(&self) -> &Overview {
        &self.overview
    }

    /// The session in the active pane.
    pub fn session(&self) -> Option<&Session> {
        self.overview.session(self.panes.active().session)
    }

    /// The way to the daemon, unless the daemon is away.
    pub fn calls(&self) -> Option<&Backend> {
        self.online.then_some(&self.calls)
    }

    /// Whether the active pane's program has ended, and the client is not about to leave it.
    pub fn asks_to_run_again(&self) -> bool {
        let stays = self.panes.viewport().window().is_some() || self.departure.stays();
        let is_finished =
            self.panes.active().is_finished() && self.session().is_some_and(|it| it.state.is_finished());
        stays && is_finished && self.panes.popup().is_none()
    }

    pub fn is_legacy(&self) -> bool {
        self.legacy.is_some()
    }

    /// Whether the next input may be taken. What follows `C-b c` is meant for the new session, so input
    /// waits for whatever decides where it goes.
    pub fn is_ready(&self) -> bool {
        let is_waiting = self.pending.holds_input() || !self.panes.focused().is_ready();
        !(self.feedback.is_leaving() || (self.online && is_waiting))
    }

    /// Whether what the person has just asked for is about to change the screen.
    pub fn awaits_answer(&self) -> bool {
        self.online && self.pending.holds_input()
    }

    /// Opens the views that are missing, and advances scroll mode. Returns what that copied.
    pub fn settle(&mut self) -> Vec<String> {
        self.panes.settle(self.online.then_some(&self.calls))
    }

    pub fn resize(&mut self, area: Rect, pane_titles: bool) {
        self.panes.set_area(area);
        self.attach.send_modify(|attach| (attach.size, attach.pane_titles) = (area.size(), pane_titles));
    }

    pub fn follow_up(&mut self, work: FollowUp) {
        self.follow_ups.push_back(work);
    }

    pub fn next_follow_up(&mut self) -> Option<FollowUp> {
        self.follow_ups.pop_front()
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

    pub fn detach(&mut self) {
        self.feedback.leave(ExitReason::Left(self.detached()));
    }

    fn detached(&self) -> String {
        format!("detached from {}", name_of(&self.overview, self.panes.active().session))
    }

    /// Closes the views. If the person `typed_lately`, a round trip shows that the daemon has all of it.
    pub async fn close(mut self, typed_lately: bool) {
        for view in self.panes.iter_mut().filter_map(PaneView::disconnect) {
            view.close().await;
        }
        match self.panes.popup() {
            _ if !self.online => {}
            Some((pane, _)) => {
                drop(self.calls.client.ask(Remove::default().session(pane.session).force(true)).await)
            }
            None if typed_lately => drop(self.calls.client.ask(Status::default()).await),
            None => {}
        }
    }

    /// Runs a call in the background. Later input waits for an `awaited` one.
    pub fn call<F: Future<Output: Send> + Send + 'static>(
        &mut self,
        awaited: bool,
        call: impl FnOnce(Client) -> F,
        then: impl FnOnce(&mut Self, F::Output) + Send + 'static,
    ) {
        if !self.online {
            return self.feedback.say("that needs the daemon, which is not back yet");
        }
        let call = call(self.calls.client.clone());
        self.pending.spawn(awaited, async move {
            let answer = call.await;
            Box::new(move |nav: &mut Self| then(nav, answer)) as Continuation
        });
    }

    /// Sends a request, and shows its failure as a message. Later input waits for an `awaited` one.
    pub fn ask<R>(
        &mut self,
        request: R,
        awaited: bool,
        then: impl FnOnce(&mut Self, R::Answer) + Send + 'static,
    ) where
        R: Ask<Answer: Send> + Send + 'static,
    {
        let call = |client: Client| async move { client.ask(request).await };
        self.call(awaited, call, |nav, answer| match answer {
            Ok(answer) => then(nav, answer),
            Err(error) => nav.feedback.say(error.message),
        });
    }

    pub fn intend(&mut self, intent: Intent) {
        self.intend_then(intent, |nav, outcome| {
            outcome.unwrap_or_else(|error| nav.feedback.say(error.message))
        });
    }

    /// Sends an intent that nothing waits for, and whose failure is plain to see.
    pub fn intend_unawaited(&mut self, intent: Intent) {
        let legacy = self.legacy.clone();
        self.call(false, |client| intent.send(client, legacy), |_, _| {});
    }

    /// Sends an intent. `then` runs once the screen shows its result, or when it has failed.
    pub fn intend_then(&mut self, intent: Intent, then: impl FnOnce(&mut Self, Result<()>) + Send + 'static) {
        let legacy = self.legacy.clone();
        let names_pane = matches!(intent, Intent::Switch(Destination::Target(Target::Session(_))));
        self.call(
            true,
            |client| intent.send(client, legacy),
            move |nav, answer| match answer {
                Ok(location) => {
                    if nav.panes.is_read_only() {
                        nav.watched = names_pane.then_some(location.session);
                        nav.show();
                    }
                    nav.at_version(location.version, Box::new(|nav| then(nav, Ok(()))))
                }
                Err(error) => then(nav, Err(error)),
            },
        );
    }

    /// Holds input back until the overview has `version`, and then runs `then`.
    pub fn at_version(&mut self, version: u64, then: Continuation) {
        if version <= self.overview.version { then(self) } else { self.pending.await_version(version, then) }
    }

    /// Waits for the answer to any request. Returns `None` at once if none is on its way.
    pub async fn answered(&mut self) -> Option<Continuation> {
        self.pending.next().await
    }

    /// Notes that the active session was started again, since it may end before any update shows it live.
    pub fn expect_end(&mut self) {
        let id = self.panes.active().session;
        self.departure.observe(id, self.overview.session(id));
        self.leave_if_finished();
    }

    /// Leaves the active session, which is finished and in no window.
    pub fn leave_session(&mut self) {
        let why = self.detached();
        departure::move_on(self, why);
    }

    /// Opens or closes the popup. The program of one that closes is ended.
    pub fn set_popup(&mut self, popup: Option<Popup>) {
        let Some((pane, old)) = self.panes.set_popup(popup) else { return };
        if self.overview.session(old.session).is_none() {
            return;
        }
        // Whoever opened the popup removes its session, unless the last screen was to stay.
        match pane.is_finished() {
            false => self.ask(Kill::default().session(old.session), false, |_, _| {}),
            true if !self.stays(&old) => {}
            true => self.ask(Remove::default().session(old.session), false, |_, ()| {}),
        }
    }

    pub fn take_event(&mut self, event: AppEvent) {
        let viewed = event.view().and_then(|view| self.panes.viewing(view));
        match (event, viewed) {
            (AppEvent::Frame(_, frame), Some(session)) => {
                let finished = frame.finished;
                self.panes.take_frame(session, *frame);
                if finished {
                    self.leave_if_finished();
                }
                return;
            }
            (AppEvent::Notice(_, notice), Some(session)) => self.take_notice(session, notice),
            (AppEvent::ViewEnded(_, error), Some(session)) => self.end_view(session, error),
            (AppEvent::Fetched(session, fetched), _) => {
                self.panes.get_mut(session).map_or((), |pane| pane.take_fetched(fetched))
            }
            (AppEvent::Connected(legacy), _) => {
                (self.online, self.legacy) = (!self.feedback.is_leaving(), legacy);
                // Versions start over with a new daemon, and what was asked of the old one is void.
                self.pending.confirmed(u64::MAX);
                self.departure.settle();
            }
            (AppEvent::Disconnected, _) => self.go_offline(),
            (AppEvent::Gone(error), _) => {
                self.online = false;
                self.feedback.leave(match error.code {
                    ErrorCode::Unavailable => ExitReason::Left("the daemon was stopped".into()),
                    _ => ExitReason::Failed(error),
                });
            }
            (AppEvent::Update(update), _) => self.take_update(*update),
            (AppEvent::Order(Order::Detach(why)), _) => self.dismiss(&why),
            (AppEvent::Order(order), _) => self.follow_up(FollowUp::Order(order)),
            (AppEvent::Attention(id, text), _) => {
                if let Some(session) =
                    self.overview.session(id).filter(|it| it.personal && !self.panes.shows(id))
                {
                    let title = session.name.clone();
                    self.feedback.pass_on(
                        text.map_or(Passthrough::Bell, |body| Passthrough::Notification { title, body }),
                    );
                }
            }
            (AppEvent::Warning(text), _) => self.feedback.say(text),
            _ => {}
        }
        self.panes.invalidate();
    }

    /// Puts on the screen what the overview says. Returns the session in focus, and whether it has a window.
    fn show(&mut self) -> (SessionId, bool) {
        let client = self.overview.own_client();
        let mut session = client.map(|client| client.session).unwrap_or_default();
        let mut window = client.and_then(|client| self.overview.window(client.window?)).cloned();
        if let Some(window) = window.as_mut().filter(|window| !window.zoomed)
            && let Some(pane) = window.panes.iter().find(|pane| Some(pane.session) == self.watched)
        {
            (session, window.active) = (pane.session, pane.id);
        }
        self.panes.show(window.as_ref(), session, self.legacy.is_some());
        (session, window.is_some())
    }

    fn take_update(&mut self, mut update: Update) {
        let screens = std::mem::take(&mut update.screens);
        self.overview.apply(update);
        let (session, in_window) = self.show();
        for (session, frame) in screens {
            if let Some(pane) = self.panes.get_mut(session) {
                pane.take_picture(frame);
            }
        }
        self.attach.send_if_modified(|attach| {
            (attach.to, attach.reconnect, attach.detach_others) =
                (Destination::Target(Target::from(session)), true, false);
            false
        });
        let open = self.overview.session(session).filter(|it| in_window || !it.state.is_finished());
        self.departure.observe(session, open);
        if self.legacy.is_none() {
            self.alerts.update(&self.overview, &self.panes, &mut self.feedback);
        }
        self.pending.confirmed(self.overview.version).into_iter().for_each(|then| then(self));
        self.leave_if_finished();
    }

    fn take_notice(&mut self, session: SessionId, notice: Notice) {
        match notice {
            Notice::Bell => self.feedback.pass_on(Passthrough::Bell),
            Notice::Notification { title, body } => {
                self.feedback.pass_on(Passthrough::Notification { title, body })
            }
            Notice::Copy(text) => self.follow_up(FollowUp::Order(Order::Copy(text))),
            Notice::Primary(text) => self.feedback.pass_on(Passthrough::Primary(text)),
            Notice::Layout(_) => self.legacy.iter().for_each(LegacyHandle::refresh),
            Notice::Switch(session) => self.intend(Intent::go_to(session)),
            Notice::Detach(why) => self.dismiss(&why),
            Notice::Refused(why) => self.feedback.say(why),
            Notice::Company(company) => self.panes.get_mut(session).map_or((), |pane| pane.company = company),
        }
    }

    fn dismiss(&mut self, why: &str) {
        // The daemon may be about to stop, and a new call would start another.
        self.online = false;
        self.feedback.leave(ExitReason::Left(format!("{}: {why}", self.detached())));
    }

    fn go_offline(&mut self) {
        self.online = false;
        self.panes.iter_mut().for_each(PaneView::drop_view);
    }

    fn end_view(&mut self, session: SessionId, error: Option<Error>) {
        match error.filter(|error| error.code != ErrorCode::NotFound) {
            // The attachment finds out whether the daemon comes back.
            Some(error) if matches!(error.code, ErrorCode::Interrupted | ErrorCode::Unavailable) => {
                self.go_offline()
            }
            Some(error) => self.feedback.leave(ExitReason::Failed(error)),
            None if self.panes.popup().is_some_and(|(pane, _)| pane.session == session) => {
                drop(self.panes.set_popup(None))
            }
            // The session was removed, and an update says where the client goes.
            None => {}
        }
    }

    /// Whether the last screen of a popup stays after its program has ended.
    fn stays(&self, popup: &Popup) -> bool {
        match self.overview.session(popup.session) {
            Some(session) if !session.state.is_finished() => popup.stay_on_failure || popup.stay_on_success,
            Some(session) if session.exit_code == Some(0) => popup.stay_on_success,
            _ => popup.stay_on_failure,
        }
    }

    /// Closes a popup whose program has ended, and leaves a lone session that has.
    fn leave_if_finished(&mut self) {
        if self.panes.popup().is_some_and(|(pane, popup)| pane.is_finished() && !self.stays(popup)) {
            self.panes.set_popup(None);
        }
        departure::check(self);
    }
}
