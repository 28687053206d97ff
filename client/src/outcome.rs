//! Prints a call's output as it comes, and turns the way that a wait ended into a status and advice.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pterm_proto::reply::{EndedBy, Output, ProgramState, Reason, Reply, State};
use pterm_proto::request::{Request, Until};
use pterm_proto::text::tokens;
use pterm_proto::{Client, Result, exit, unexpected_reply};

use crate::context::Context;
use crate::{OWN_FAILURE, print};

const WAITS_FOR_INPUT: u8 = 123;
const TIMED_OUT: u8 = 124;

/// Under `--json`, longer output is written as it comes, ahead of the object's other fields.
const MAX_BUFFERED_BYTES: usize = 1 << 20;

/// Passes streamed output on, or under `--json` joins it for the one object at the end.
pub struct Printer {
    json: bool,
    text: String,
    /// How much of the text is already written.
    written: usize,
    bytes: Vec<u8>,
}

impl Printer {
    pub fn new(context: &Context) -> Self {
        Self { json: context.json, text: String::new(), written: 0, bytes: Vec::new() }
    }

    /// Takes one reply, and returns it if it is the answer.
    pub fn take(&mut self, reply: Reply) -> Result<Option<Output>> {
        match reply {
            Reply::Text(text) if self.json => {
                self.text += &text;
                if self.text.len() > MAX_BUFFERED_BYTES {
                    self.written += self.text.len();
                    print::json_output(&std::mem::take(&mut self.text))?;
                }
            }
            Reply::Stdout(bytes) if self.json => self.bytes.extend(bytes),
            Reply::Text(text) => print::out(text)?,
            Reply::Stdout(bytes) => print::out(bytes)?,
            Reply::Stderr(bytes) => print::err(bytes),
            Reply::Output(answer) => return Ok(Some(*answer)),
            _ => {}
        }
        Ok(None)
    }

    /// Takes all of a call's replies, and returns its answer.
    pub async fn take_all(&mut self, client: &Client, request: impl Into<Request>) -> Result<Output> {
        let mut call = client.call(request).await?;
        loop {
            if let Some(answer) = self.take(call.next().await?.ok_or_else(unexpected_reply)?)? {
                return Ok(answer);
            }
        }
    }

    /// Prints the answer: its output and notes, or its JSON, where raw bytes are base64.
    pub fn finish(self, answer: &Output) -> Result<()> {
        if !self.json {
            print::out(&answer.output)?;
            // Scripts take standard output for the history's lines, so the screen goes beside it.
            if let Some(screen) = &answer.screen {
                print::err(format!("{}\n", screen.lines.join("\n").trim_end()));
            }
            answer.notes.iter().for_each(|note| print::note(note));
            return Ok(());
        }
        let output = BASE64_STANDARD.encode(self.bytes) + &self.text + &answer.output;
        let answer = answer.clone().tokens(tokens(self.written + output.len()));
        if self.written == 0 {
            return print::json(&answer.output(output));
        }
        print::json_output(&output)?;
        let mut rest = serde_json::json!(answer);
        rest.as_object_mut().map(|fields| fields.shift_remove("output"));
        print::json(&rest)
    }
}

/// Makes a call that waits as `wait` says, prints its output, and returns its exit status.
pub async fn wait(
    context: &Context,
    client: &Client,
    request: impl Into<Request>,
    wait: &Until,
) -> Result<u8> {
    let mut printer = Printer::new(context);
    let answer = printer.take_all(client, request).await?;
    printer.finish(&answer)?;
    Ok(report(context, &answer, wait, false))
}

/// Prints a note if the wait did not end as asked, and returns the exit status.
///
/// With `started_command`, a match also gets a note, since the user may not know that the command goes on.
pub fn report(context: &Context, answer: &Output, wait: &Until, started_command: bool) -> u8 {
    let unmatched = wait.pattern.as_ref().filter(|_| answer.reason != Some(Reason::Matched));
    if !context.json {
        if let Some(advice) = advice(&context.pterm(), answer, started_command) {
            print::note(&advice);
        } else if let Some(pattern) = unmatched {
            print::note(&format!("nothing in {} matched {pattern:?}", answer.session));
        }
    }
    // The command of a `run` always has a status, so the lack of one must not pass for success.
    let is_unknown = answer.reason == Some(Reason::Done) && answer.exit_code.or(answer.signal).is_none();
    if started_command && is_unknown { OWN_FAILURE } else { status(answer, wait) }
}

pub fn status(answer: &Output, wait: &Until) -> u8 {
    match (answer.reason, exit::status(answer.exit_code, answer.signal)) {
        (Some(Reason::Input), _) => WAITS_FOR_INPUT,
        (Some(Reason::Timeout), _) => TIMED_OUT,
        (Some(Reason::Done), Some(code)) if code != 0 => u8::try_from(code).unwrap_or(OWN_FAILURE),
        // An unknown status must not pass for success.
        (Some(Reason::Done), None) if answer.state.is_finished() => OWN_FAILURE,
        (Some(Reason::Matched), _) => 0,
        _ => wait.pattern.is_some().into(),
    }
}

fn advice(pterm: &str, answer: &Output, started_command: bool) -> Option<String> {
    let name = &answer.session;
    let program = answer.program.as_deref().unwrap_or("the program");
    let is_live = matches!(answer.state, State::Starting | State::Running | State::Waiting);
    let status = answer.status.clone().filter(|status| status.state != ProgramState::Working);
    let message = status.as_ref().and_then(|status| Some(format!(" ({})", status.message.as_ref()?)));
    let reported = status
        .map(|status| format!("{}{}", status.app(None), message.unwrap_or_default()))
        .unwrap_or_default();
    Some(match (answer.reason?, answer.ended_by) {
        (Reason::Input, _) if answer.password => {
            format!("{program} waits for a password: type it in `{pterm} attach {name}`")
        }
        (Reason::Input, _) if !reported.is_empty() => {
            format!(
                "{program} reports {reported}: go on with `{pterm} send {name} TEXT` or `{pterm} keys {name} KEY`"
            )
        }
        (Reason::Input, _) if answer.screen.is_some() => {
            format!(
                "{program} waits for keys: go on with `{pterm} screen {name}` and `{pterm} keys {name} KEY`"
            )
        }
        (Reason::Input, _) => format!("{program} waits for input: go on with `{pterm} send {name} TEXT`"),
        (Reason::Timeout, _) if !is_live => format!("timed out; {name} is {}", answer.state),
        (Reason::Done, Some(EndedBy::Deadline)) => {
            format!("the deadline passed, so the command in {name} was killed")
        }
        (Reason::Done, Some(EndedBy::Idle)) => format!("{name} was killed because idle_timeout passed"),
        (Reason::Done, Some(_)) => format!("{name} was killed"),
        (Reason::Done, None) if answer.state == State::Lost => {
            format!("{name} was lost when the machine went down: `{pterm} restart {name}` starts it again")
        }
        (Reason::Done, None) if answer.shell_replaced => {
            format!("the command ended the shell of {name}, so a new one was started in the same directory")
        }
        (Reason::Done, None) => return None,
        (reason, _) if is_live && (started_command || reason == Reason::Timeout) => {
            format!("{name} is still {}: go on with `{pterm} wait {name}`", answer.state)
        }
        _ => return None,
    })
}
