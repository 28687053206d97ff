//! `pterm attach`: sessions on a person's terminal.
//!
//! One task owns the [`app`], which is all the state. Input from the [`terminal`] and events from
//! [`calls`] to the daemon change it, and then what changed is painted in one write.

mod actions;
mod app;
mod calls;
mod catalog;
mod event_loop;
mod feedback;
mod field;
mod geometry;
mod input;
mod keyboard;
mod navigator;
mod overlay;
mod pane;
mod pane_screen;
mod pane_set;
mod pointer;
mod render;
mod scroll;
mod terminal;
mod theme;
mod tiling;

use std::io::Write;

use feedback::ExitReason;
use pterm_config::Config;
use pterm_proto::layout::Open;
use pterm_proto::text::printable;
use pterm_proto::{Client, ErrorCode, Result};
pub use terminal::require_terminal;

pub struct AttachOptions {
    /// The session to show; without one, the one that a person last used.
    pub session: Option<String>,
    pub create: bool,
    pub read_only: bool,
    pub detach_others: bool,
}

pub async fn run(client: Client, config: &Config, options: AttachOptions) -> Result<()> {
    require_terminal()?;
    let open = Open::default()
        .session(options.session)
        .create(options.create)
        .detach_others(options.detach_others)
        .size(render::pane_area(terminal::size(), config).size());
    // Before the terminal is taken, so that ssh can still ask for a password.
    let opened = client.ask(open).await?;
    if opened.switched {
        return Ok(());
    }
    // As a task it runs as soon as a frame is read.
    // The runtime's main future would wait for one more poll of I/O.
    let attached = tokio::spawn(event_loop::run(client, config.clone(), options.read_only, opened));
    match attached.await.map_err(|error| ErrorCode::Failed.because(error.to_string()))? {
        ExitReason::Left(why) => drop(writeln!(std::io::stdout(), "[{}]", printable(&why))),
        ExitReason::HungUp => {}
        ExitReason::Failed(error) => return Err(error),
    }
    Ok(())
}
