//! `pterm attach`: a workspace on a person's terminal.
//!
//! One task owns the [`app`], which is all the state. Input from the [`terminal`] goes through the
//! [`keyboard`] to a pane, an [`overlay`] or an action. The [`navigator`] sends the daemon intents and
//! follows its updates: the daemon decides what lies where. Then what changed is painted in one write.

mod actions;
mod alerts;
mod app;
mod borders;
mod calls;
mod copier;
mod describe;
mod event_loop;
mod feedback;
mod field;
mod geometry;
mod input;
mod keyboard;
mod loan;
mod lone_key;
mod navigator;
mod overlay;
mod pane;
mod pane_screen;
mod pane_set;
mod paste;
mod pointer;
mod prediction;
mod render;
mod runner;
mod scroll;
mod settings;
mod status;
mod terminal;
mod theme;
mod viewport;

use std::io::Write;

pub use calls::StartsOnce;
use calls::{AppEvent, Backend};
use feedback::ExitReason;
use navigator::Navigator;
use pane_set::PaneSet;
use pterm_config::Config;
use pterm_proto::overview::{Attach, Destination};
use pterm_proto::text::printable;
use pterm_proto::{Client, ErrorCode, Result};
use runner::Runner;
pub use runner::{CommandCall, CommandOutput, CommandTable};
use settings::AttachSettings;
pub use terminal::require_terminal;
pub use viewport::popup_size;

#[derive(Default)]
pub struct AttachOptions {
    pub to: Destination,
    pub read_only: bool,
    pub detach_others: bool,
}

pub async fn run(
    client: Client,
    config: Config,
    options: AttachOptions,
    table: CommandTable,
    host: Option<String>,
) -> Result<()> {
    require_terminal()?;
    let settings = AttachSettings::new(config);
    let area = settings.pane_area(terminal::size());
    let tty = rustix::termios::ttyname(std::io::stdin(), Vec::new()).unwrap_or_default();
    let attach = (Attach::default().to(options.to).detach_others(options.detach_others).size(area.size()))
        .pane_titles(settings.config().pane_titles)
        .tty(tty.to_string_lossy())
        .term(std::env::var("TERM").unwrap_or_default());
    let ((calls, mut events), (attach, request)) =
        (Backend::new(client), tokio::sync::watch::channel(attach));
    let _attachment = calls.attach(request);
    let mut nav = Navigator::new(calls.clone(), attach, PaneSet::new(area, options.read_only));
    // The terminal is taken only after the first update, so that ssh can still ask for a password.
    while nav.overview().own_client().is_none() {
        match events.recv().await {
            Some(AppEvent::Gone(error)) => return Err(error),
            Some(AppEvent::Switched) | None => return Ok(()),
            Some(event) => nav.take_event(event),
        }
    }
    // As a task it runs as soon as a frame is read.
    // The runtime's main future would wait for one more poll of I/O.
    let attached =
        tokio::spawn(event_loop::run(nav, calls, events, settings, Runner::new(table, host))).await;
    match attached.map_err(|error| ErrorCode::Failed.because(error.to_string()))? {
        ExitReason::Left(why) => drop(writeln!(std::io::stdout(), "[{}]", printable(&why))),
        ExitReason::HungUp => {}
        ExitReason::Failed(error) => return Err(error),
    }
    Ok(())
}
