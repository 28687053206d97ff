//! Sending text, bytes and keys.

use std::time::Duration;

use pterm_proto::keys::{Key, PASTE_END, PASTE_START};
use pterm_proto::reply::{ProgramState, Reply, State};
use pterm_proto::request::Write;
use pterm_proto::view::Modes;
use pterm_proto::{ErrorCode, Result};

use crate::hooks;
use crate::server::{ServerCall, allow};
use crate::session::{Handle, InputChunk, InputSource, Session, write_input};
use crate::wait::{self, Subject, Waiter};

/// How long input waits for a new shell's prompt, before which it would be echoed twice or dropped.
const SHELL_START_TIMEOUT: Duration = Duration::from_secs(5);
/// The answer does not wait longer than this for a program that reads nothing. The input stays queued.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);
/// Agent CLIs take an Enter that follows text sooner than this for part of a paste.
const AFTER_BURST: Duration = Duration::from_millis(250);
/// What follows Esc sooner than this can be taken for part of a sequence. Vim waits 100 ms.
const AFTER_ESCAPE: Duration = Duration::from_millis(120);

pub async fn write(call: &ServerCall, mut request: Write) -> Result<Reply> {
    let names = request.keys.iter().map(String::as_str).chain(request.enter.then_some("Enter"));
    let keys = names.map(str::parse).collect::<Result<Vec<Key>>>()?;
    let until = request.wait.take();
    wait::check(until.as_ref()).await?;
    let handle = call.session(&request.session).await?;
    allow::check_writable(call, handle.get().record())?;
    if request.stdin {
        return feed_stdin(call, &handle, request).await;
    }
    if let Some(since) = until.as_ref().and_then(|until| until.since) {
        handle.screen_ready().await;
        wait::check_since(since, &mut handle.get())?;
    }
    call.server
        .shutdown
        .delay(handle.until(SHELL_START_TIMEOUT, |session| session.state() != State::Starting))
        .await;

    // The echo must be told from what came before it, and keys follow the latest modes.
    handle.catch_up().await;
    let keyboard = {
        let mut session = handle.get();
        check_run(&session, request.run)?;
        if request.need.is_some() {
            session.probe();
            if session.record().needs.current().map(|need| need.since) != request.need {
                return Err(
                    ErrorCode::Finished.because("the prompt that you answered has gone: nothing was sent")
                );
            }
        }
        let (keyboard, before) = (session.keyboard()?, session.record().bytes_in);
        let chunks = chunks(&mut session, &request, &keys)?;
        // The keys that an attached client's binding sends are that client's own.
        let is_attached = call.server.clients.on_connection(call.peer.connection).is_some();
        session.note_writer(
            (!is_attached).then_some(call.peer.identity.kind),
            hooks::is_hook(&call.peer.caller),
        );
        let text =
            request.text.as_deref().map_or_else(|| String::from_utf8_lossy(&request.bytes), Into::into);
        write_input(&mut session, chunks, &text, InputSource::Request)?;
        call.audit_with("write", &session, Some(session.record().bytes_in - before), None);
        keyboard
    };
    let Some(until) = until else {
        call.server.shutdown.delay(keyboard.drained(DRAIN_TIMEOUT)).await;
        return Ok(Reply::Output(Box::new(wait::empty_output(&handle.get()))));
    };
    let waiter = Waiter::new(&mut handle.get(), Subject::Input, until)?;
    call.unless_cancelled(waiter.run(call, &handle, None)).await
}

/// Refuses a request that was meant for an earlier start of the session's program.
pub fn check_run(session: &Session, run: Option<u64>) -> Result<()> {
    match run.filter(|run| *run != session.record().starts) {
        Some(_) => Err(ErrorCode::Finished.because(format!(
            "session {:?} was restarted since you chose this: nothing was done",
            session.name()
        ))),
        None => Ok(()),
    }
}

/// How a program takes its input.
#[derive(Clone, Copy, PartialEq)]
enum InputMode {
    Pipe,
    Lines,
    Shell,
    /// A program in raw mode, which may go by timing.
    Keys,
    /// The prompt box of a program that reports its turns. On a busy machine it would get typed text and
    /// the Enter after it at once, and take both for a paste. So it gets a real paste, and time to draw it.
    PromptBox,
}

fn chunks(session: &mut Session, request: &Write, keys: &[Key]) -> Result<Vec<InputChunk>> {
    let has_prompt_box =
        session.activity().report().is_some_and(|report| report.state != ProgramState::Blocked);
    // A short answer may be for a menu, and a sign in front may switch the box's mode. Neither can be pasted.
    let is_prose =
        request.text.as_ref().is_some_and(|text| text.len() > 3 && text.starts_with(char::is_alphanumeric));
    let mode = match session.keyboard()?.is_by_lines() {
        _ if session.record().pipe => InputMode::Pipe,
        true => InputMode::Lines,
        false if session.state() == State::Idle => InputMode::Shell,
        false if has_prompt_box && is_prose && request.enter => InputMode::PromptBox,
        false => InputMode::Keys,
    };
    let mut modes = session.screen().modes();
    if mode == InputMode::Lines {
        // The kernel knows Ctrl-C and Ctrl-D in one form, whatever an earlier program asked for.
        (modes.kitty_keys, modes.modify_other_keys) = (0, 0);
    }
    let (mut chunks, mut gap) = (Vec::new(), None);
    let text = request.text.as_deref().map(|text| typed(text, mode, &modes));
    for bytes in text.into_iter().chain([request.bytes.clone()]).filter(|bytes| !bytes.is_empty()) {
        chunks.push(InputChunk::bytes(bytes));
        gap = Some(if modes.bracketed_paste { AFTER_BURST } else { Duration::from_millis(5) });
    }
    chunks.extend((mode == InputMode::PromptBox && modes.bracketed_paste).then_some(InputChunk::Echo));
    for key in keys {
        let bytes = Some(key.encode(&modes))
            .filter(|bytes| mode != InputMode::Pipe || bytes != b"\r")
            .unwrap_or(b"\n".into());
        chunks.extend(
            gap.filter(|gap| matches!(mode, InputMode::Keys | InputMode::PromptBox) || *gap == AFTER_ESCAPE)
                .map(InputChunk::Gap),
        );
        gap = Some(if bytes == b"\x1b" { AFTER_ESCAPE } else { Duration::ZERO });
        chunks.push(InputChunk::bytes(bytes));
    }
    // The next request is what follows a last Esc.
    chunks.extend(gap.filter(|gap| *gap == AFTER_ESCAPE).map(InputChunk::Gap));
    chunks.extend(request.eof.then_some(InputChunk::End));
    Ok(chunks)
}

/// Text as a terminal would deliver it.
fn typed(text: &str, mode: InputMode, modes: &Modes) -> Vec<u8> {
    if mode == InputMode::Pipe {
        return text.into();
    }
    let text = text.replace("\r\n", "\n");
    if modes.bracketed_paste && (mode == InputMode::PromptBox || text.trim_end_matches('\n').contains('\n')) {
        let text = without_paste_ends(&text);
        return [PASTE_START, &text, PASTE_END].concat().into();
    }
    if mode == InputMode::Lines { text.into() } else { text.replace('\n', "\r").into() }
}

/// Text must not be able to end its own paste, even with a marker that forms when another is removed.
fn without_paste_ends(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    for piece in text.split_inclusive('~') {
        kept.push_str(piece);
        kept.truncate(kept.strip_suffix(PASTE_END).map_or(kept.len(), str::len));
    }
    kept
}

/// Feeds the pipe of a `run`, as fast as its command reads.
async fn feed_stdin(call: &ServerCall, handle: &Handle, request: Write) -> Result<Reply> {
    let is_late = handle.get().program()?.is_late_feeder(call.peer.connection);
    let stdin = handle.get().program()?.io().stdin().cloned().filter(|_| !is_late);
    let stdin = stdin.ok_or_else(|| ErrorCode::Finished.because("the command's standard input is closed"))?;
    let length = request.bytes.len() as u64;
    stdin.push(
        [InputChunk::bytes(request.bytes)]
            .into_iter()
            .chain(request.eof.then_some(InputChunk::End))
            .collect(),
    )?;
    handle.get().update(|record| record.bytes_in += length);
    call.audit_with("write", &handle.get(), Some(length), None);
    call.unless_cancelled(async {
        stdin.drained(Duration::MAX).await;
        Ok(Reply::Output(Box::new(wait::empty_output(&handle.get()))))
    })
    .await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn several_lines_go_as_a_paste_only_where_the_program_asked() {
        let pasting = Modes::default().bracketed_paste(true);
        assert_eq!(typed("a\nb", InputMode::Keys, &pasting), b"\x1b[200~a\nb\x1b[201~");
        assert_eq!(typed("a\n", InputMode::Keys, &pasting), b"a\r");
        assert_eq!(typed("a\r\nb", InputMode::Keys, &Modes::default()), b"a\rb");
    }

    #[test]
    fn markers_nested_to_any_depth_go_in_one_pass() {
        let nested = "\x1b[20".repeat(200_000) + &"1~".repeat(200_000);
        assert_eq!(without_paste_ends(&format!("a~{nested}b")), "a~b");
    }

    #[test]
    fn text_cannot_end_its_own_paste() {
        let text = "a\n\x1b[20\x1b[201~1~b";
        assert_eq!(
            typed(text, InputMode::Keys, &Modes::default().bracketed_paste(true)),
            b"\x1b[200~a\nb\x1b[201~"
        );
    }
}
