//! `pterm run`.

use std::ffi::OsString;
use std::time::Duration;

use pterm_proto::compact;
use pterm_proto::reply::{Output, Reason, Reply};
use pterm_proto::request::{Kill, Read, Run, Write};
use pterm_proto::{Client, ErrorCode, Result, SessionId, unexpected_reply};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;

use super::completions::any_session;
use super::send::read_stdin;
use crate::context::Context;
use crate::flags::{self, StartFlags, WaitFlags};
use crate::outcome::{self, Printer};
use crate::print;

const EXAMPLES: &str = "\
Exits with the command's status; 123 if it waits for input, 124 on --timeout, 125 if pterm fails.

Examples:
  pterm run 'cargo test' --timeout 10m
  pterm run -s work 'cd src && export RUST_LOG=debug'
  pterm run -s far --nested 'uname -a'   where the session far runs ssh
  pterm run --stdin --pipe -- gzip <notes.txt >notes.txt.gz";

/// After this many presses of Ctrl-C the client exits, even though the command is still running.
const LAST_INTERRUPT: u8 = 3;
const INTERRUPTED: u8 = 130;
const INPUT_CUT: &str = "the command's standard input was closed before all of it was forwarded";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(override_usage = "pterm run [OPTIONS] <COMMAND>\n       pterm run [OPTIONS] -- <PROGRAM>...")]
pub struct Args {
    /// Text for a shell to run
    #[arg(required_unless_present = "argv", conflicts_with = "argv")]
    command: Option<OsString>,
    /// A program and its arguments, with no shell between
    #[arg(last = true, value_name = "PROGRAM")]
    argv: Vec<OsString>,
    /// Run it in this shell, created if missing, so that `cd` and `export` last
    #[arg(short, long, value_name = "NAME", add = any_session())]
    session: Option<String>,
    /// Run it in the shell whose prompt that session shows, behind ssh, su or a container's exec
    #[arg(long, requires = "session")]
    nested: bool,
    /// Forward standard input, then its end
    #[arg(long)]
    stdin: bool,
    #[command(flatten)]
    start: StartFlags,
    #[command(flatten)]
    wait: WaitFlags,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        context.config();
        let client = context.client()?;
        let mut wait = self.wait.until();
        if self.stdin && wait.timeout == Some(Duration::ZERO) {
            return Err(ErrorCode::Invalid.because(
                "--timeout 0 leaves no time for --stdin: redirect within the command, or use `pterm send --stdin`",
            ));
        }
        // Streamed pipes come as bytes, while JSON shows their lines.
        let fetch_lines = context.json && self.start.pipe && std::mem::take(&mut wait.stream);
        let start = self.start.into_start(flags::program(self.command, self.argv));
        let request = Run::default().session(self.session).start(start).wait(wait.clone()).stdin(self.stdin);
        let request = request.nested(self.nested);

        let mut printer = Printer::new(context);
        let Some(mut answer) = follow_command(context, &client, request, &mut printer).await? else {
            return Ok(INTERRUPTED);
        };
        if fetch_lines && answer.truncated {
            let whole = Read::default().session(answer.id).since(answer.from).stream(true);
            let rest = printer.take_all(&client, whole).await?;
            answer = answer.output(rest.output).truncated(rest.truncated);
        }
        printer.finish(&answer)?;
        Ok(outcome::report(context, &answer, &wait, true))
    }
}

/// Prints the command's output, feeds its input and passes on Ctrl-C. Returns `None` if the user gives up.
async fn follow_command(
    context: &Context,
    client: &Client,
    request: Run,
    printer: &mut Printer,
) -> Result<Option<Output>> {
    let mut is_forwarding = request.stdin;
    let mut call = client.call(request).await?;
    // A script starts its background jobs with SIGINT ignored, and they must keep ignoring it.
    let mut interrupts = (!pterm_daemon::ignores_interrupts())
        .then(|| signal(SignalKind::interrupt()))
        .transpose()
        .map_err(|error| ErrorCode::Failed.because(format!("cannot handle Ctrl-C: {error}")))?;
    // Writes that may block go to another thread, so that Ctrl-C is still handled meanwhile.
    let mut writer = JoinSet::new();
    let (mut session, mut pressed) = (None, 0);
    // Other requests are tasks, since their replies are held up while the output is not taken.
    let mut forwarder = JoinSet::new();
    loop {
        tokio::select! {
            reply = call.next(), if writer.is_empty() => match reply?.ok_or_else(unexpected_reply)? {
                Reply::Session(started) => {
                    let id = started.id;
                    let is_first = session.replace(started).is_none();
                    if is_first && is_forwarding {
                        forwarder.spawn(forward_stdin(client.clone(), id));
                    }
                    if is_first && pressed > 0 {
                        compact::spawn(interrupt(client.clone(), id));
                    }
                }
                Reply::Text(text) if !context.json => print::out_in_background(text.into(), &mut writer)?,
                Reply::Stdout(bytes) if !context.json => print::out_in_background(bytes, &mut writer)?,
                reply => {
                    if let Some(mut answer) = printer.take(reply)? {
                        if is_forwarding && answer.reason != Some(Reason::Done) {
                            answer.notes.push(INPUT_CUT.into());
                        }
                        return Ok(Some(answer));
                    }
                }
            },
            Some(Ok(written)) = writer.join_next() => written?,
            Some(()) = async { interrupts.as_mut()?.recv().await } => {
                pressed += 1;
                match (&session, pressed) {
                    (Some(session), LAST_INTERRUPT) => {
                        let (pterm, name) = (context.pterm(), &session.name);
                        print::note(&format!("{name} may still be running: `{pterm} kill {name}` ends it"));
                        return Ok(None);
                    }
                    (None, LAST_INTERRUPT) => return Ok(None),
                    (Some(session), _) => drop(compact::spawn(interrupt(client.clone(), session.id))),
                    (None, _) => {}
                }
            }
            Some(Ok(forwarded)) = forwarder.join_next() => match forwarded {
                Ok(()) => is_forwarding = false,
                // A command may end before its input does, and its answer is then on the way.
                Err(error) if matches!(error.code, ErrorCode::Finished | ErrorCode::NotFound) => {}
                Err(error) => return Err(error),
            },
        }
    }
}

async fn interrupt(client: Client, session: SessionId) {
    if let Err(error) = client.ask(Kill::default().session(session).signal("INT".to_owned())).await
        && error.code != ErrorCode::Finished
    {
        print::note(&error.message);
    }
}

async fn forward_stdin(client: Client, session: SessionId) -> Result<()> {
    loop {
        let bytes = read_stdin().await?;
        let eof = bytes.is_empty();
        client.ask(Write::default().session(session).stdin(true).bytes(bytes).eof(eof)).await?;
        if eof {
            return Ok(());
        }
    }
}
