//! The keeper and the daemon inside the pterm binary. Nothing here is a public interface.

#![doc(hidden)]

pub mod audit;
pub mod config;
pub mod history;
pub mod hooks;
pub mod journal;
pub mod ledger;
pub mod linux;
pub mod screen;
pub mod shell;
mod state_file;
