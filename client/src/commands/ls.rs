//! `pterm ls`.

use std::io::{IsTerminal, stdout};
use std::time::Duration;

use pterm_proto::reply::{Session, State};
use pterm_proto::request::List;
use pterm_proto::text::printable;
use pterm_proto::view::text_width;
use pterm_proto::{Result, Timestamp};

use crate::context::Context;
use crate::{display, print};

const EXAMPLES: &str = "\
Examples:
  pterm ls -a
  pterm ls --json | jq -r '.[] | select(.state == \"waiting\") | .name'";

const HEADINGS: [&str; 6] = ["NAME", "STATE", "ACTIVE", "COMMAND", "DIRECTORY", "DESCRIPTION"];
const STATE: usize = 1;
/// The columns from this one on may be cut, though not below `MIN_WIDTH`.
const FREE_TEXT: usize = 3;
const MIN_WIDTH: u16 = 11;
const GAP: u16 = 2;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Add the finished sessions
    #[arg(short, long)]
    all: bool,
    /// Print only the names
    #[arg(short, long)]
    quiet: bool,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        let sessions = context.client()?.ask(List::default().finished(self.all)).await?;
        if self.quiet {
            let names: Vec<_> = sessions.into_iter().map(|session| session.name).collect();
            return context.show(&names, |names| names.iter().flat_map(|name| [name, "\n"]).collect());
        }
        if sessions.is_empty() && !context.json && stdout().is_terminal() {
            print::note(if self.all { "no sessions" } else { "no live sessions; -a adds the finished ones" });
            return Ok(0);
        }
        context.show(&sessions, |sessions| table(sessions))
    }
}

/// A terminal gets headings and lines that fit. A pipe gets a whole line for each session.
fn table(sessions: &[Session]) -> String {
    let terminal = rustix::termios::tcgetwinsize(stdout()).ok();
    let described = sessions.iter().any(|session| session.description.is_some());
    let mut rows = Vec::from_iter(terminal.map(|_| (HEADINGS.map(String::from), None)));
    rows.extend(sessions.iter().map(|session| (cells(session, terminal.is_some()), color(session))));

    let widest = |column: usize| rows.iter().map(|(cells, _)| text_width(&cells[column])).max().unwrap_or(0);
    let mut widths: Vec<_> = (0..HEADINGS.len() - usize::from(!described)).map(widest).collect();
    let max_width = terminal.map(|size| size.ws_col).filter(|cols| *cols > 0);
    if let Some(max_width) = max_width {
        fit(&mut widths, max_width);
    }
    let in_color = display::in_color();
    let mut text = String::new();
    for (cells, color) in &rows {
        let mut line = String::new();
        for (column, (cell, width)) in cells.iter().zip(&widths).enumerate() {
            let cell = display::shorten(cell, *width);
            let padding = " ".repeat(usize::from(width.saturating_sub(text_width(&cell))) + usize::from(GAP));
            line += &match color.filter(|_| in_color && column == STATE) {
                Some(color) => format!("\x1b[{color}m{cell}\x1b[m{padding}"),
                None => cell + &padding,
            };
        }
        text += line.trim_end();
        text.push('\n');
    }
    text
}

fn cells(session: &Session, for_person: bool) -> [String; 6] {
    let quiet_for = Timestamp::now() - session.last_active_at;
    let active =
        if quiet_for < Duration::from_secs(1) { "now".into() } else { display::duration(quiet_for) + " ago" };
    let in_foreground = session.program.as_ref().filter(|_| session.shell && session.state != State::Idle);
    let directory = if for_person { display::from_home(&session.cwd) } else { session.cwd.clone() };
    let description = session.description.as_deref().unwrap_or_default();
    let command = in_foreground.unwrap_or(&session.command);
    [&session.name, &display::state(session), &active, command, &directory, description]
        .map(|cell| printable(cell).into())
}

/// The SGR parameter for the state: yellow where someone is needed, red for a failure.
fn color(session: &Session) -> Option<u8> {
    match session.state {
        _ if session.attention => Some(33),
        State::Waiting => Some(33),
        State::Running => Some(32),
        State::Exited if session.failed => Some(31),
        State::Lost => Some(31),
        state => state.is_finished().then_some(2),
    }
}

/// Narrows the widest of the free-text columns until all fit.
fn fit(widths: &mut [u16], max_width: u16) {
    widths[FREE_TEXT..].iter_mut().for_each(|width| *width = max_width.max(MIN_WIDTH).min(*width));
    while widths.iter().map(|width| u32::from(*width) + u32::from(GAP)).sum::<u32>()
        > u32::from(max_width) + u32::from(GAP)
    {
        match widths[FREE_TEXT..].iter_mut().max() {
            Some(width) if *width > MIN_WIDTH => *width -= 1,
            _ => return,
        }
    }
}
