//! `pterm popup`.

use std::ffi::OsString;

use pterm_proto::intent::Extent;
use pterm_proto::overview::{Order, Popup, Survey, Tell};
use pterm_proto::reply::Reply;
use pterm_proto::request::{Inspect, New, Program, Remove, Start, Until};
use pterm_proto::{ErrorCode, Result, unexpected_reply};

use crate::attach::popup_size;
use crate::context::Context;
use crate::{flags, outcome, print};

const EXAMPLES: &str = "\
Examples:
  pterm popup -- lazygit
  pterm popup --width 60 --height 40% -- sh -c 'ls; read key'";

/// About how many tokens of the program's output are fetched, for the last words of one that fails.
const LAST_WORDS: u64 = 200;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The program and its arguments [default: your shell]
    #[arg(last = true, value_name = "PROGRAM")]
    argv: Vec<OsString>,
    /// Its width with the border, in cells or as a percentage
    #[arg(long, value_name = "SIZE", default_value = "80%")]
    width: Extent,
    /// Its height
    #[arg(long, value_name = "SIZE", default_value = "80%")]
    height: Extent,
    /// Start in this directory [default: this one; from a key, the pane's]
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    cwd: Option<OsString>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let client = context.client_for_new_session()?;
        let overview = client.ask(Survey::default()).await?;
        let mut terminals = overview.clients.iter().filter(|attached| !attached.read_only);
        // The program gets its size from the likeliest terminal, and the one that shows it corrects that.
        let terminal = overview.own_client().or(terminals.next_back());
        let terminal = terminal.ok_or_else(|| {
            ErrorCode::NotFound.because("a popup needs an attached terminal: run `pterm attach` first")
        })?;
        let cwd = match (self.cwd, context.focus()) {
            (None, Some(session)) => {
                Some(client.ask(Inspect::default().session(session)).await?.session.cwd.into())
            }
            (cwd, _) => cwd,
        };
        let program = flags::program(None, self.argv);
        let title = match &program {
            Program::Argv(argv) => argv.first().map(|name| name.to_string_lossy().into_owned()),
            _ => None,
        };
        let popup = Popup::default().width(self.width).height(self.height).title(title);
        let start = Start::default().program(program).cwd(cwd).size(popup_size(&popup, terminal.size));
        let wait = Until::default().exit(true).max_tokens(LAST_WORDS);
        let mut call = client.call(New::default().start(start).wait(wait.clone())).await?;
        let Some(Reply::Session(session)) = call.next().await? else { return Err(unexpected_reply()) };
        let shown = async {
            client.ask(Tell::default().order(Order::Popup(popup.session(session.id)))).await?;
            loop {
                if let Reply::Output(output) = call.next().await?.ok_or_else(unexpected_reply)? {
                    return Result::Ok(output);
                }
            }
        };
        let output = shown.await;
        // The client has removed the session already if it left with the popup open.
        let _ = client.ask(Remove::default().session(session.id).force(true)).await;
        let output = output?;
        let status = outcome::status(&output, &wait);
        // From a key nobody sees the status, and a popup that fails at once would only flash.
        if context.focus().is_some() && (1..128).contains(&status) {
            let last = output.output.lines().rfind(|line| !line.trim().is_empty());
            last.into_iter().for_each(print::note);
        }
        context.done().map(|_| status)
    }
}
