//! The daemon's side of the tmux front end.
//!
//! The front end gives options, bindings, buffers and channels their meaning. [`Sets`] bounds and stores
//! them, so that they outlive a daemon, and `rules` applies the few that bear on panes and attached clients.

mod buffers;
mod channels;
mod rules;
mod set;
mod sets;

use pterm_proto::{ErrorCode, Result};
pub use rules::*;
pub use sets::{Sets, stopped};

const MAX_NAME_BYTES: usize = 1024;

fn check_name(name: &str) -> Result<()> {
    if name.len() > MAX_NAME_BYTES {
        return Err(ErrorCode::Limit.because(format!("a name may have {MAX_NAME_BYTES} bytes: shorten it")));
    }
    Ok(())
}
