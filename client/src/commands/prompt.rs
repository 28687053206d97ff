//! Commands as an attached client runs them, from a key or from its prompt.
//!
//! A line goes through the same table as the command line. It runs in the client's own process and on its
//! connection, and what it prints is collected for the client to show.

use std::pin::Pin;

use clap::{CommandFactory, FromArgMatches};
use pterm_proto::{ErrorCode, Result};

use super::{Cli, CliCommand};
use crate::context::Context;
use crate::{print, usage};

/// The commands that an attached client cannot run, since they need a terminal of their own.
const STANDALONE: [&str; 8] = ["copy", "events", "mcp", "web", "daemon", "completions", "man", "proxy"];

/// The command table, with only those commands showing that an attached client can run.
pub fn attached_commands() -> clap::Command {
    STANDALONE.iter().fold(Cli::command(), |table, name| table.mut_subcommand(name, |it| it.hide(true)))
}

/// The command that `line` is, with or without `pterm` before it, if an attached client can run that.
pub fn parse_line(line: &str) -> Result<CliCommand> {
    let invalid = |message: String| ErrorCode::Invalid.because(message);
    let words = shlex::split(line).ok_or_else(|| invalid(format!("a quote is not closed in {line:?}")))?;
    let words = words.strip_prefix(&["pterm".to_owned()]).unwrap_or(&words);
    let matches = Cli::command()
        .try_get_matches_from(["pterm"].into_iter().chain(words.iter().map(String::as_str)))
        .map_err(|error| invalid(usage::summary(&error)))?;
    if let Some(name) = matches.subcommand_name().filter(|name| STANDALONE.contains(name)) {
        return Err(invalid(format!("`{name}` needs a terminal of its own: run it in a pane or a popup")));
    }
    match Cli::from_arg_matches(&matches) {
        Ok(Cli { context, .. }) if context.host.is_some() => {
            Err(invalid("--host does not apply here: commands go to the daemon that is attached".into()))
        }
        Ok(Cli { command, .. }) => command.ok_or_else(|| invalid("give a command".into())),
        Err(error) => Err(invalid(usage::summary(&error))),
    }
}

/// Says what is wrong with the line that a key is bound to.
pub fn check_line(line: &str) -> Result<(), String> {
    parse_line(line).map(drop).map_err(|error| error.message)
}

impl CliCommand {
    /// Runs with a context from [`Context::attached`], which collects the output. Returns the exit status.
    ///
    /// The future is boxed because `attach` is itself a command.
    pub fn run_attached(self, context: &Context) -> Pin<Box<dyn Future<Output = Result<u8>> + Send + '_>> {
        Box::pin(print::capture(context.output(), self.run_anywhere(context)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_prompt_offers_no_command_that_needs_a_terminal() {
        let is_offered = |name| !attached_commands().find_subcommand(name).unwrap().is_hide_set();
        assert_eq!(["split", "paste", "copy", "daemon"].map(is_offered), [true, true, false, false]);
    }

    #[test]
    fn a_line_is_a_command_line_and_a_bad_one_is_named_in_one_line() {
        assert!(matches!(parse_line("window rename 'my code'"), Ok(CliCommand::Window(_))));
        assert!(matches!(parse_line("pterm split --below"), Ok(CliCommand::Split(_))));
        for (line, fault) in [
            ("splat", "'splat'"),
            ("split --share 0", "invalid size \"0\""),
            ("window rename 'code", "quote"),
            ("--host far ls", "--host"),
            ("pane", "join|break"),
            ("split --help", "pterm split [OPTIONS]"),
            ("pterm --json events", "`events` needs a terminal"),
            ("", "give a command"),
        ] {
            let message = parse_line(line).err().unwrap().message;
            assert!(message.contains(fault) && !message.contains('\n'), "{line}: {message}");
        }
    }
}
