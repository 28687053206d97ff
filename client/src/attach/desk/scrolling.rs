//! Opens scroll mode on a pane, and fetches what it needs from the daemon.

use pterm_proto::SessionId;
use pterm_proto::request::Ask;
use pterm_proto::view::Clipboard;

use super::{Damage, Desk};
use crate::attach::scroll::{Outcome, Scroll, Step, Want};
use crate::attach::terminal::Effect;

impl Desk {
    /// Takes `steps` in scroll mode, which it opens if need be.
    pub(super) fn scroll(&mut self, session: SessionId, by_mouse: bool, steps: Vec<Step>) {
        let Some(pane) = self.pane_mut(session) else { return };
        if pane.scroll.is_some() {
            return self.change_scroll(session, |scroll| scroll.queue(steps));
        }
        let request = Scroll::first_page(pane);
        self.ask(request, move |desk, page| {
            if let (Some(rect), Some(pane)) = (desk.tiling.rect(session), desk.pane_mut(session)) {
                pane.scroll = Some(Scroll::new(page, pane, rect, by_mouse));
                desk.change_scroll(session, |scroll| scroll.queue(steps));
            }
        });
    }

    /// Changes a pane's scroll mode, if it has one, and takes it as far as it can go.
    pub(super) fn change_scroll(&mut self, session: SessionId, change: impl FnOnce(&mut Scroll)) {
        if let Some(scroll) = self.pane_mut(session).and_then(|pane| pane.scroll.as_mut()) {
            change(scroll);
            self.advance_scroll(session);
        }
    }

    fn advance_scroll(&mut self, session: SessionId) {
        let Some(pane) = self.pane_mut(session) else { return };
        let Some(scroll) = &mut pane.scroll else { return };
        pane.fetch = None;
        match scroll.advance() {
            Outcome::Rest => {}
            Outcome::Close => pane.scroll = None,
            Outcome::Copied(text) => {
                self.copy(text);
                self.advance_scroll(session);
            }
            Outcome::Ask(_) if !self.online => {
                self.change_scroll(session, |scroll| scroll.abandon("the daemon is not back yet".into()));
            }
            Outcome::Ask(Want::Lines(lines)) => {
                self.fetch(session, lines.clone().session(session), move |scroll, page| {
                    scroll.take_page(&lines, page)
                });
            }
            Outcome::Ask(Want::Find(find)) => {
                self.fetch(session, find.clone().session(session), move |scroll, line| {
                    scroll.take_found(find, line)
                });
            }
        }
        self.damage = Damage::All;
    }

    /// Takes the steps that a change of size has left.
    pub(super) fn resume_scrolls(&mut self) {
        while let Some(pane) = self
            .panes
            .iter()
            .find(|pane| pane.fetch.is_none() && pane.scroll.as_ref().is_some_and(Scroll::has_steps))
        {
            self.advance_scroll(pane.session);
        }
    }

    /// Gives up a long search or copy in the focused pane. Returns whether there was one.
    pub(super) fn cancel_scroll_step(&mut self) -> bool {
        let is_busy = self.focused().scroll.as_ref().is_some_and(Scroll::is_busy);
        if is_busy {
            self.change_scroll(self.focus(), |scroll| scroll.abandon("cancelled".into()));
        }
        is_busy
    }

    fn fetch<R>(
        &mut self,
        session: SessionId,
        request: R,
        take: impl FnOnce(&mut Scroll, R::Answer) + Send + 'static,
    ) where
        R: Ask<Answer: Send> + Send + 'static,
    {
        let task = self.calls.ask(request, move |desk, answer| {
            desk.change_scroll(session, |scroll| match answer {
                Ok(answer) => take(scroll, answer),
                Err(error) => scroll.abandon(error.message),
            });
        });
        if let Some(pane) = self.pane_mut(session) {
            pane.fetch = Some(task);
        }
    }

    fn copy(&mut self, text: String) {
        let (count, unit) = match text.lines().count() {
            _ if text.trim().is_empty() => return,
            1 => (text.trim_end_matches('\n').chars().count(), "character"),
            lines => (lines, "line"),
        };
        self.say(format!("copied {count} {unit}{}", if count == 1 { "" } else { "s" }));
        if !self.read_only && self.online {
            self.ask(Clipboard::default().copy(text.clone()), |_, _| {});
        }
        self.pass_on(Effect::Copy(text));
    }
}
