//! The `pterm` command.

mod attach;
mod remote;

fn main() {}
