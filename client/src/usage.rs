//! Says what is wrong with a command line, and what to type in place of a tmux command.

use std::error::Error as _;

use clap::error::{ContextKind, ErrorKind};
use pterm_proto::ErrorCode;

use crate::print;

const USAGE: i32 = 2;

/// tmux's commands that have no alias here, and what does their job.
const TMUX: &[(&[&str], &str)] = &[
    (&["send-keys"], "use `pterm send NAME TEXT` for text and `pterm keys NAME KEY...` for keys"),
    (&["capture-pane", "capturep"], "use `pterm screen NAME`, or `pterm read NAME` for the history"),
    (&["new-window", "neww"], "use `pterm new --workspace W`"),
    (&["split-window", "splitw"], "use `pterm split NAME [--below]`"),
    (&["list-windows", "lsw", "list-panes", "lsp", "list-clients", "lsc"], "use `pterm ls --tree`"),
    (
        &["kill-window", "killw", "kill-pane", "killp"],
        "use `pterm window kill NAME`, or `pterm kill NAME` for a pane",
    ),
    (&["kill-server"], "use `pterm daemon stop --kill`"),
    (&["start-server", "start"], "use `pterm daemon start`, or `pterm new` for a session"),
    (&["rename-session"], "use `pterm workspace rename OLD NEW`"),
    (&["rename-window", "renamew"], "use `pterm window rename [NAME] TITLE`"),
    (&["select-layout", "selectl", "next-layout", "nextl"], "use `pterm window layout [NAME] LAYOUT`"),
    (&["move-window", "movew"], "use `pterm window move [NAME] --index N`"),
    (&["join-pane", "joinp", "break-pane", "breakp", "swap-pane", "swapp"], "see `pterm pane --help`"),
    (&["resize-pane", "resizep"], "use `pterm pane resize` or `pterm pane zoom`"),
    (&["select-window", "selectw", "select-pane", "selectp"], "use `pterm pane focus NAME`"),
    (&["resize-window", "resizew"], "use `pterm resize NAME COLSxROWS`"),
    (&["respawn-window", "respawnw", "respawn-pane", "respawnp"], "use `pterm restart NAME`"),
    (&["detach-client"], "use `pterm detach NAME`"),
    (&["switch-client", "switchc"], "use `pterm attach NAME`"),
    (&["clear-history", "clearhist"], "use `pterm clear NAME`"),
    (&["pipe-pane", "pipep"], "use `pterm read NAME --follow`"),
    (&["wait-for"], "use `pterm wait NAME`"),
    (&["run-shell"], "use `pterm run COMMAND`"),
    (&["display-message", "display"], "use `pterm info NAME --json`"),
    (
        &["load-buffer", "loadb", "paste-buffer", "pasteb", "set-buffer", "setb"],
        "use `pterm send NAME --stdin`",
    ),
    (&["copy-mode", "list-keys", "lsk"], "attach, then press Ctrl-b [ to copy or Ctrl-b ? for the keys"),
    (&["source-file", "source"], "`pterm daemon restart` reads the config again and ends nothing"),
    (
        &["set-option", "set-window-option", "setw", "show-options", "show", "bind-key", "bind", "unbind"],
        "settings and keys are in ~/.config/pterm/pterm.toml: see `pterm man pterm.toml`",
    ),
];

/// Prints help or the version and exits with 0, or prints the error and exits with 2.
pub fn exit(error: &clap::Error) -> ! {
    if !error.use_stderr() {
        error.exit();
    }
    let words: Vec<_> = std::env::args_os().skip(1).take_while(|word| word != "--").collect();
    let json = words.iter().any(|word| word == "--json");
    match in_one_line(error) {
        Some(line) => print::error(&ErrorCode::Invalid.because(line), json),
        None if json => print::error(&ErrorCode::Invalid.because(first_paragraph(error)), json),
        None => drop(error.print()),
    }
    std::process::exit(USAGE)
}

/// What is wrong with a command line, or how it is used, for where there is room for one line only.
pub fn summary(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let usage = text.lines().find_map(|line| line.strip_prefix("Usage: "));
    let commands = text.split("Commands:\n").nth(1).unwrap_or_default().lines();
    let commands = commands.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
    match (error.kind(), usage) {
        (ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand, Some(usage)) => {
            let commands = Vec::from_iter(commands.filter(|name| !["", "help"].contains(name)));
            format!("usage: {}", usage.replace("<COMMAND>", &commands.join("|")))
        }
        _ => in_one_line(error).unwrap_or_else(|| first_paragraph(error)),
    }
}

/// The errors that pterm can put better than the parser does.
fn in_one_line(error: &clap::Error) -> Option<String> {
    let context = |kind| Some(error.get(kind)?.to_string());
    match error.kind() {
        ErrorKind::InvalidSubcommand => {
            let name = context(ContextKind::InvalidSubcommand)?;
            let (_, advice) = TMUX.iter().find(|(names, _)| names.contains(&name.as_str()))?;
            Some(format!("{name} is a tmux command; {advice}"))
        }
        ErrorKind::ValueValidation => {
            Some(format!("{}: {}", context(ContextKind::InvalidArg)?, error.source()?))
        }
        ErrorKind::UnknownArgument => {
            let (word, usage) = (context(ContextKind::InvalidArg)?, context(ContextKind::Usage)?);
            let command = usage.split_whitespace().nth(2)?;
            let advice = match command {
                "run" if word == "-t" => "name the session with -s",
                "set" if word == "-g" => {
                    "settings are in pterm.toml, and `pterm tmux set` takes tmux's options"
                }
                _ if word == "-t" => "name the session without -t",
                _ if word.starts_with('-') => return None,
                "run" => "quote the command as one word, or put `--` before a program and its arguments",
                "new" | "split" => "put `--` before a program and its arguments",
                "send" => "quote the text as one word; `pterm keys` presses keys",
                _ => return None,
            };
            Some(format!("unexpected argument {word:?}: {advice} (see `pterm {command} --help`)"))
        }
        _ => None,
    }
}

fn first_paragraph(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let lines: Vec<_> = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
    lines.join(" ").trim_start_matches("error: ").to_owned()
}
