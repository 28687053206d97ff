//! `pterm new`.

use std::ffi::OsString;

use pterm_proto::overview::Destination;
use pterm_proto::reply::{Reason, Reply};
use pterm_proto::request::{New, Read};
use pterm_proto::{Client, ErrorCode, Line, Result, Size, unexpected_reply};

use super::completions::workspace_name;
use crate::attach::{AttachOptions, require_terminal};
use crate::context::{Context, at_terminal};
use crate::flags::{self, StartFlags, WaitFlags};
use crate::{outcome, print};

const EXAMPLES: &str = "\
Examples:
  pterm new work
  pterm new editor --workspace api -- nvim
  pterm new web --until 'Serving HTTP' -- python3 -m http.server
  pterm new agent --attach --resume 'claude --continue' -- claude";

/// How many lines of output are shown when the wait fails, to explain why.
const LAST_LINES: u64 = 20;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Its name [default: made up]
    name: Option<String>,
    /// The program and its arguments [default: your shell]
    #[arg(last = true, value_name = "PROGRAM")]
    argv: Vec<OsString>,
    /// Give it a new window of this workspace, which is created if missing
    #[arg(long, value_name = "W", add = workspace_name())]
    workspace: Option<String>,
    /// Attach to it
    #[arg(long)]
    attach: bool,
    /// Succeed if a live session has that name
    #[arg(long, short_alias = 'A')]
    if_missing: bool,
    /// What `pterm restart` runs in place of the first command
    #[arg(long, value_name = "CMD")]
    resume: Option<OsString>,
    #[command(flatten)]
    start: StartFlags,
    #[command(flatten)]
    wait: WaitFlags,
    #[command(flatten)]
    tmux: Tmux,
}

// tmux's flags. After `-s NAME` the first word is a command, and without `-d` a person is attached.
#[derive(clap::Args)]
struct Tmux {
    #[arg(short, hide = true)]
    session: Option<String>,
    #[arg(short, hide = true, conflicts_with = "attach")]
    detached: bool,
    #[arg(short = 'c', hide = true, conflicts_with = "cwd")]
    directory: Option<OsString>,
    #[arg(short = 'x', hide = true, conflicts_with = "size")]
    cols: Option<u16>,
    #[arg(short = 'y', hide = true, conflicts_with = "size")]
    rows: Option<u16>,
}

impl Args {
    pub fn waits(&self) -> bool {
        self.wait.are_given()
    }

    pub async fn run(self, context: &Context) -> Result<u8> {
        let Self { name, argv, workspace, attach, if_missing, resume, mut start, wait, tmux } = self;
        let attach = attach || (tmux.session.is_some() && !tmux.detached && at_terminal());
        let (name, script) = if tmux.session.is_some() { (tmux.session, name) } else { (name, None) };
        if script.is_some() && !argv.is_empty() {
            return Err(ErrorCode::Invalid.because("give a command or a program after `--`, not both"));
        }
        if attach {
            require_terminal()?;
        }
        let config = context.config();
        let viewport = if attach { viewport(config.status) } else { Size::default() };
        let size =
            Size { cols: tmux.cols.unwrap_or(viewport.cols), rows: tmux.rows.unwrap_or(viewport.rows) };
        start.size = start.size.or(Some(size).filter(|size| *size != Size::default()));
        start.cwd = start.cwd.or(tmux.directory);

        let start = start.into_start(flags::program(script.map(Into::into), argv));
        // `since` leaves the output unread, as only the name is printed.
        let wait = wait.are_given().then(|| wait.until().since(Line(1)));
        let request = New::default().name(name).start(start).if_missing(if_missing).resume(resume).wait(wait);
        let request = request.workspace(workspace);
        let (name, status) = create(context, &context.client_for_new_session()?, request, attach).await?;
        if !attach || status != 0 {
            return Ok(status);
        }
        let options =
            AttachOptions { to: Destination::Name { name, create: false }, ..AttachOptions::default() };
        super::attach::show(context, config, options).await
    }
}

/// The size that this terminal can give a session, so that the program's first paint fits.
fn viewport(status_line: bool) -> Size {
    let size = rustix::termios::tcgetwinsize(std::io::stdout()).ok().filter(|size| size.ws_col > 0);
    size.map_or_else(Size::default, |size| {
        Size { cols: size.ws_col, rows: size.ws_row.saturating_sub(status_line.into()) }.clamped()
    })
}

/// Returns the session's name and the exit status.
async fn create(context: &Context, client: &Client, request: New, attach: bool) -> Result<(String, u8)> {
    let wait = request.wait.clone().unwrap_or_default();
    let mut printer = outcome::Printer::new(context);
    let mut call = client.call(request).await?;
    let answer = loop {
        match call.next().await?.ok_or_else(unexpected_reply)? {
            Reply::Output(answer) => break answer,
            reply if context.json => drop(printer.take(reply)?),
            _ => {}
        }
    };
    if context.json {
        printer.finish(&answer)?;
    } else {
        if !attach {
            print::out(format!("{}\n", answer.session))?;
        }
        if answer.reason != Some(Reason::Input) && outcome::status(&answer, &wait) != 0 {
            let tail = client.ask(Read::default().session(answer.id).tail(LAST_LINES)).await?.output;
            print::err(tail.lines().flat_map(|line| [line, "\n"]).collect::<String>());
        }
        answer.notes.iter().for_each(|note| print::note(note));
    }
    let status = outcome::report(context, &answer, &wait, false);
    Ok((answer.session, status))
}
