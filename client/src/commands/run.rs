//! `pterm run`.

use std::ffi::OsString;

use pterm_proto::reply::{Output, Reply};
use pterm_proto::request::{Kill, Read, Run, Write};
use pterm_proto::{Client, ErrorCode, Result, SessionId};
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
  pterm run --stdin --pipe -- gzip <notes.txt >notes.txt.gz";

/// At this Ctrl-C the client leaves a command that the earlier ones did not end.
const LAST_INTERRUPT: u8 = 3;
const INTERRUPTED: u8 = 130;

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
        // Streamed pipes come as bytes, while JSON shows their lines.
        let fetch_lines = context.json && self.start.pipe && std::mem::take(&mut wait.stream);
        let start = self.start.of(flags::program(self.command, self.argv));
        let request = Run::default().session(self.session).start(start).wait(wait.clone()).stdin(self.stdin);

        let mut printer = Printer::new(context);
        let Some(mut answer) = attend(context, &client, request, &mut printer).await? else {
            return Ok(INTERRUPTED);
        };
        if fetch_lines && answer.truncated {
            let whole = Read::default().session(answer.id).since(answer.from).stream(true);
            let rest = printer.take_all(&client, whole).await?;
            answer = answer.output(rest.output).truncated(rest.truncated);
        }
        printer.finish(&answer)?;
        Ok(outcome::conclude(context, &answer, &wait, true))
    }
}

/// Prints the command's output, feeds its input and passes on Ctrl-C. Returns nothing if the user gives up.
async fn attend(
    context: &Context,
    client: &Client,
    request: Run,
    printer: &mut Printer,
) -> Result<Option<Output>> {
    let stdin = request.stdin;
    let mut call = client.call(request).await?;
    let mut interrupts = signal(SignalKind::interrupt())
        .map_err(|error| ErrorCode::Failed.because(format!("cannot handle Ctrl-C: {error}")))?;
    let (mut session, mut pressed) = (None, 0);
    // These run beside the loop, since the daemon holds their replies while the output is not taken.
    let mut errands = JoinSet::new();
    loop {
        tokio::select! {
            reply = call.next() => match reply?.ok_or_else(outcome::no_answer)? {
                Reply::Session(begun) => {
                    let id = begun.id;
                    let is_first = session.replace(begun).is_none();
                    if is_first && stdin {
                        errands.spawn(forward_stdin(client.clone(), id));
                    }
                    if is_first && pressed > 0 {
                        errands.spawn(interrupt(client.clone(), id));
                    }
                }
                reply => {
                    if let Some(answer) = printer.take(reply)? {
                        return Ok(Some(answer));
                    }
                }
            },
            _ = interrupts.recv() => {
                pressed += 1;
                match (&session, pressed) {
                    (Some(session), LAST_INTERRUPT) => {
                        let (pterm, name) = (context.pterm(), &session.name);
                        print::note(&format!("{name} ignores Ctrl-C and goes on: `{pterm} kill {name}` ends it"));
                        return Ok(None);
                    }
                    (None, LAST_INTERRUPT) => return Ok(None),
                    (Some(session), _) => drop(errands.spawn(interrupt(client.clone(), session.id))),
                    (None, _) => {}
                }
            }
            Some(Ok(Err(error))) = errands.join_next() => {
                // A command may end before its input does, and its answer is then on the way.
                if !matches!(error.code, ErrorCode::Finished | ErrorCode::NotFound) {
                    return Err(error);
                }
            }
        }
    }
}

async fn interrupt(client: Client, session: SessionId) -> Result<()> {
    if let Err(error) = client.ask(Kill::default().session(session).signal("INT".to_owned())).await
        && error.code != ErrorCode::Finished
    {
        print::note(&error.message);
    }
    Ok(())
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
