//! The need of one session, and the rules by which one replaces another. It is stored in the record.

use std::time::Duration;

use pterm_proto::reply::{Need, NeedKind};
use pterm_proto::{Timestamp, record};

/// How long a result is kept from the inbox, so that the wait for it can take it first.
const HOLD: Duration = Duration::from_secs(3);

record! {
    lenient struct StoredNeeds {
        current: Option<Need>,
        /// A result that came while a client was waiting on the session.
        held: Option<Need>,
        muted: bool,
        /// When the last need arose.
        last_since: Timestamp,
    }
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Needs(StoredNeeds);

impl Needs {
    pub fn current(&self) -> Option<&Need> {
        self.0.current.as_ref()
    }

    pub fn prompt(&self) -> Option<&Need> {
        self.current().filter(|need| need.kind.is_prompt())
    }

    pub fn is_muted(&self) -> bool {
        self.0.muted
    }

    pub fn mute(&mut self, muted: bool) {
        if muted {
            (self.0.current, self.0.held) = (None, None);
        }
        self.0.muted = muted;
    }

    /// Sets what the program asks now. A prompt is more urgent than any news, and replaces it.
    pub fn set_prompt(&mut self, prompt: Option<(NeedKind, String)>) {
        match prompt.filter(|_| !self.0.muted) {
            Some((kind, message))
                if self.current().is_some_and(|need| need.kind == kind && need.message == message) => {}
            Some((kind, message)) => self.0.current = Some(self.arise(kind, message)),
            None => drop(self.0.current.take_if(|need| need.kind.is_prompt())),
        }
    }

    /// Adds news, unless the session has a more urgent need. With `hold`, a wait may take it first.
    pub fn add_news(&mut self, kind: NeedKind, message: String, hold: bool) {
        let is_known = |need: &Need| need.kind < kind || (need.kind == kind && need.message == message);
        if self.0.muted || self.0.current.iter().chain(&self.0.held).any(is_known) {
            return;
        }
        let need = Some(self.arise(kind, message));
        if hold { self.0.held = need } else { self.0.current = need }
    }

    /// When the held result becomes a need.
    pub fn release_at(&self) -> Option<Timestamp> {
        self.0.held.as_ref().map(|need| need.since + HOLD)
    }

    pub fn release(&mut self) {
        if let Some(need) = self.0.held.take() {
            self.add_news(need.kind, need.message, false);
        }
    }

    /// Drops a result that came from `since` on, because the client that waited for it has it.
    pub fn take_result(&mut self, since: Timestamp) {
        for need in [&mut self.0.current, &mut self.0.held] {
            need.take_if(|need| {
                matches!(need.kind, NeedKind::Failed | NeedKind::Done) && need.since >= since
            });
        }
    }

    /// Drops all news. A prompt stays until it is answered.
    pub fn mark_seen(&mut self) {
        self.0.held = None;
        self.0.current.take_if(|need| !need.kind.is_prompt());
    }

    /// Empties the messages, which may quote a command or its output.
    pub fn forget_messages(&mut self) {
        self.0.current.iter_mut().chain(&mut self.0.held).for_each(|need| need.message.clear());
    }

    fn arise(&mut self, kind: NeedKind, message: String) -> Need {
        // Clients tell one need from the next by its time.
        self.0.last_since = Timestamp::now().max(self.0.last_since + Duration::from_millis(1));
        Need::default().kind(kind).message(message).since(self.0.last_since)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(needs: &Needs) -> Option<NeedKind> {
        needs.current().map(|need| need.kind)
    }

    #[test]
    fn a_more_urgent_need_replaces_a_less_urgent_one_and_never_the_reverse() {
        let mut needs = Needs::default();
        for kind in [NeedKind::Notice, NeedKind::Failed, NeedKind::Done] {
            needs.add_news(kind, String::new(), false);
        }
        assert_eq!(kind(&needs), Some(NeedKind::Failed));
        needs.set_prompt(Some((NeedKind::Question, "a?".into())));
        needs.add_news(NeedKind::Failed, "later".into(), false);
        needs.mark_seen();
        assert_eq!(kind(&needs), Some(NeedKind::Question));
        needs.set_prompt(None);
        assert_eq!(kind(&needs), None);
    }

    #[test]
    fn a_prompt_keeps_its_time_until_it_is_answered() {
        let mut needs = Needs::default();
        let [first, same, _, again] = [true, true, false, true].map(|asks| {
            needs.set_prompt(asks.then(|| (NeedKind::Question, "a?".into())));
            needs.current().map(|need| need.since)
        });
        assert!(first == same && again > first);
    }

    #[test]
    fn a_held_result_becomes_a_need_only_if_nobody_takes_it() {
        for is_taken in [true, false] {
            let (mut needs, began) = (Needs::default(), Timestamp::now());
            needs.add_news(NeedKind::Failed, String::new(), true);
            assert_eq!(kind(&needs), None);
            if is_taken {
                needs.take_result(began);
            }
            needs.release();
            assert_eq!(needs.current().is_none(), is_taken);
        }
    }
}
