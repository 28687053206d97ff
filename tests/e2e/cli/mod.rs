//! The command line, as scripts and people use it.

mod bad_input;
mod completions;
mod config;
mod daemon;
mod events;
mod input;
mod listing;
mod manual;
mod packaging;
mod read;
mod run;
mod sessions;
mod tmux;
mod wait;
