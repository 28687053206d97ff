//! Tells an answer to "Run it again? y/n" from text that is typed at a dead pane by mistake.
//!
//! Someone who has not noticed that a program is gone types `:wq`, `nvim` or `yarn`. So `y` and `n` count
//! only as a word by themselves: with nothing before them, and Enter or a pause after.

use std::time::Duration;

use pterm_proto::keys::{Code, Key, Modifiers};
use tokio::time::Instant;

/// How long a letter must stand alone.
const PAUSE: Duration = Duration::from_millis(600);
/// After this long without a key, a new word begins.
const WORD_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub enum LoneKey {
    #[default]
    Idle,
    /// This answer counts at this moment, unless a key comes first.
    Pending(bool, Instant),
    /// Other text was typed at this moment.
    InText(Instant),
}

impl LoneKey {
    /// Returns the answer that Enter confirms.
    pub fn press(&mut self, key: Key) -> Option<bool> {
        let now = Instant::now();
        let is_first = match std::mem::take(self) {
            Self::Pending(answer, _) if key.code == Code::Enter => return Some(answer),
            Self::Pending(..) => false,
            Self::InText(at) => now > at + WORD_TIMEOUT,
            Self::Idle => true,
        };
        if let (Modifiers::NONE, Code::Char(c)) = (key.modifiers, key.code) {
            *self = match c.to_ascii_lowercase() {
                c @ ('y' | 'n') if is_first => Self::Pending(c == 'y', now + PAUSE),
                _ => Self::InText(now),
            };
        }
        None
    }

    pub fn deadline(&self) -> Option<Instant> {
        if let Self::Pending(_, at) = self { Some(*at) } else { None }
    }

    /// Returns the answer that has stood alone until `now`.
    pub fn expire(&mut self, now: Instant) -> Option<bool> {
        let Self::Pending(answer, at) = *self else { return None };
        (at <= now).then(|| *self = Self::Idle).map(|()| answer)
    }
}

#[cfg(test)]
#[test]
fn only_a_letter_that_stands_alone_answers() {
    let rows = [("n", Some(false)), ("y Enter", Some(true)), (": w q Enter Esc n", Some(false))];
    let words = [": w q Enter", "Esc", "n v i m Enter", "y a r n", "r u n", "C-n", "q"];
    for (keys, expected) in rows.into_iter().chain(words.map(|keys| (keys, None))) {
        let mut lone = LoneKey::default();
        let confirmed = keys.split(' ').find_map(|key| lone.press(key.parse().unwrap()));
        assert_eq!(confirmed.or(lone.expire(Instant::now() + PAUSE)), expected, "{keys}");
    }
}
