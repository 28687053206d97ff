//! The `pterm` command.

mod attach;
mod clipboard;
mod commands;
mod context;
mod display;
mod flags;
mod outcome;
mod print;
mod remote;
mod table;
mod usage;

use std::process::ExitCode;

use clap::Parser;
use commands::Cli;

/// The status of a call that waits when pterm itself fails, since 1 may be the command's.
const OWN_FAILURE: u8 = 125;

fn main() -> ExitCode {
    if let Some(status) = pterm_daemon::internal() {
        return status;
    }
    if let Some(args) = commands::tmux::Args::if_named_tmux() {
        return ExitCode::from(args.run(&Default::default()).unwrap_or_else(|error| {
            print::error(&error, false);
            1
        }));
    }
    commands::completions::answer_shell();
    let Cli { mut context, command } = Cli::try_parse().unwrap_or_else(|error| usage::exit(&error));
    context.command_check = Some(commands::check_line);
    let command = command.unwrap_or_default();
    let failure = if command.waits() { OWN_FAILURE } else { 1 };
    ExitCode::from(command.run(&context).unwrap_or_else(|error| {
        print::error(&error, context.json);
        failure
    }))
}
