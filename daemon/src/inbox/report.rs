//! Reading what a program says of itself: an OSC 7501 report, a documented title, or a progress bar.
//!
//! The first is the Program Status Protocol, revision 0.4. A pair that is malformed or unknown is
//! skipped, and a report that breaks a limit or has unreadable text is dropped whole.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use pterm_proto::reply::{BlockKind, ProgramState, ProgramStatus};
use serde::de::{DeserializeOwned, value};

const MAX_KEY: usize = 16;
/// The longest `app`, and the longest segment of an `id`.
const MAX_NAME: usize = 32;
const MAX_ID: usize = 128;
const MAX_ID_DEPTH: usize = 8;
const MAX_TITLE: usize = 192;
const MAX_MESSAGE: usize = 2048;

/// The id of the record that a report is about, and its new value, which is `None` for `clear`.
/// The root record's id is empty.
pub fn parse(body: &str) -> Option<(String, Option<ProgramStatus>)> {
    let (mut id, mut state, mut title, mut status) = (None, None, None, ProgramStatus::default());
    for (key, value) in body.split(':').filter_map(|pair| pair.split_once('=')) {
        match (key.trim_ascii(), value.trim_ascii()) {
            (key, _) if key.len() > MAX_KEY => return None,
            // Skipping a bad id would apply the report to the root record.
            ("id", value) => id = Some(value),
            (_, value) if !consists_of(value, "_.,+/=-") => {}
            ("state", value) => state = Some(value),
            ("kind", value) => status.kind = word(value),
            ("progress", value) => status.progress = value.parse().ok().filter(|percent| *percent <= 100),
            ("app", value) if value.len() > MAX_NAME => return None,
            ("app", value) => status.app = is_name(value).then(|| value.into()),
            ("title", value) => title = text(value, MAX_TITLE)?,
            ("msg", value) => status.message = text(value, MAX_MESSAGE)?,
            _ => {}
        }
    }
    let is_id =
        |id: &str| id.len() <= MAX_ID && id.split('/').count() <= MAX_ID_DEPTH && id.split('/').all(is_name);
    let id = id.is_none_or(is_id).then(|| id.unwrap_or_default().into())?;
    if state? == "clear" {
        return Some((id, None));
    }
    status.state = word(state?)?;
    status.kind = status.kind.filter(|_| status.state == ProgramState::Blocked);
    status.progress =
        status.progress.filter(|_| matches!(status.state, ProgramState::Working | ProgramState::Blocked));
    status.message = status.message.or(title);
    Some((id, Some(status)))
}

/// The titles that Gemini CLI documents. One that says "ready" after work means that the work is done.
pub fn from_title(title: &str, before: Option<&ProgramStatus>) -> Option<ProgramStatus> {
    let status = ProgramStatus::default();
    Some(match title.split_once(' ')?.0 {
        "◇" if before.is_some_and(|before| before.state != ProgramState::Idle) => {
            status.state(ProgramState::Done)
        }
        "◇" => status.state(ProgramState::Idle),
        "✦" | "⏲" => status.state(ProgramState::Working),
        "✋" => status.state(ProgramState::Blocked).kind(BlockKind::Permission),
        _ => return None,
    })
}

/// OSC 9;4. A paused bar tells nothing of what its program wants.
pub fn from_progress((state, percent): (u8, u8)) -> Option<ProgramStatus> {
    let status = ProgramStatus::default();
    match state {
        1 => Some(status.state(ProgramState::Working).progress(percent)),
        2 => Some(status.state(ProgramState::Error)),
        3 => Some(status.state(ProgramState::Working)),
        _ => None,
    }
}

fn consists_of(value: &str, signs: &str) -> bool {
    value.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}

fn is_name(value: &str) -> bool {
    (1..=MAX_NAME).contains(&value.len()) && consists_of(value, "_.+-")
}

/// The protocol's words for states and kinds are those of pterm's JSON.
fn word<T: DeserializeOwned>(value: &str) -> Option<T> {
    T::deserialize(value::StrDeserializer::<value::Error>::new(value)).ok()
}

/// Decodes a text. The outer `None` is for a bad one, and the inner for an empty one.
fn text(base64: &str, limit: usize) -> Option<Option<String>> {
    let text = String::from_utf8(BASE64_STANDARD_NO_PAD.decode(base64.trim_end_matches('=')).ok()?).ok()?;
    (text.len() <= limit && !text.contains(char::is_control))
        .then(|| Some(text).filter(|text| !text.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn status(body: &str) -> ProgramStatus {
        parse(body).unwrap().1.unwrap()
    }

    fn with_message(bytes: &[u8]) -> String {
        format!("state=done:msg={}", BASE64_STANDARD_NO_PAD.encode(bytes))
    }

    #[test]
    fn a_report_reads_the_same_with_padding_spaces_and_unknown_pairs() {
        let blocked = ProgramStatus::default().state(ProgramState::Blocked).kind(BlockKind::Auth);
        let wanted = blocked.app("git".to_owned()).message("hi".to_owned()).progress(7);
        for body in [
            "state=blocked:kind=auth:app=git:msg=aGk=:progress=7",
            "progress=7:msg=aGk: app = git :kind=auth:state=idle:state=blocked",
            "state=blocked::new=1:junk:kind=auth:app=git:app=a b:title=aGk:progress=7",
            &wanted.report(),
        ] {
            assert_eq!(status(body), wanted, "{body}");
        }
    }

    #[test]
    fn values_that_do_not_fit_the_state_are_left_out() {
        assert_eq!(status("state=done:kind=auth:progress=5"), status("state=done"));
        assert_eq!(status("state=blocked:kind=new:progress=101:app=a/b"), status("state=blocked"));
    }

    #[test]
    fn a_malformed_report_is_dropped_whole() {
        for body in [
            "",
            "app=a",
            "state=busy",
            "?:states=idle",
            "state=done:id=",
            "state=clear:id=a//b",
            "state=done:id=a b",
            "state=done:id=1/2/3/4/5/6/7/8/9",
            "state=done:msg=a",
            "state=done:seventeenletterss=1",
            &format!("state=done:app={}", "a".repeat(33)),
            &with_message(b"\x1b[2J"),
            &with_message("\u{9b}".as_bytes()),
            &with_message(b"\xff"),
            &with_message(&[b'a'; MAX_MESSAGE + 1]),
        ] {
            assert_eq!(parse(body), None, "{body}");
        }
        assert!(parse(&with_message(&[b'a'; MAX_MESSAGE])).is_some());
    }
}
