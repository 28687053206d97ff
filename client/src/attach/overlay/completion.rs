//! What Tab offers at the `:` prompt: actions, commands, flags and names.

use pterm_config::ACTIONS;
use pterm_proto::compact::Sort;
use pterm_proto::overview::Overview;

#[derive(Debug, PartialEq)]
pub struct Candidate {
    pub word: String,
    pub help: String,
}

/// What the last word of `line` can become.
pub fn candidates(root: &clap::Command, line: &str, overview: &Overview) -> Vec<Candidate> {
    let (before, partial) = line.rsplit_once(' ').unwrap_or(("", line));
    let words: Vec<&str> = before.split_whitespace().collect();
    let command = words.iter().fold(root, |command, word| command.find_subcommand(word).unwrap_or(command));
    let candidate =
        |word: &str, help: Option<String>| Candidate { word: word.into(), help: help.unwrap_or_default() };
    let shown_arguments = || command.get_arguments().filter(|arg| !arg.is_hide_set() && !arg.is_global_set());
    let flag = words.last().and_then(|word| word.strip_prefix("--"));
    let flag = shown_arguments()
        .find(|arg| flag.is_some() && arg.get_long() == flag && arg.get_action().takes_values());

    let mut all = Vec::new();
    if words.is_empty() {
        all.extend(ACTIONS.iter().map(|info| candidate(info.name, Some(info.help.into()))));
        all.push(candidate("exec", Some("run a script in the background".into())));
    }
    if words.contains(&"--") || (!words.is_empty() && std::ptr::eq(command, root)) {
        // A program's arguments follow, or the command is unknown.
    } else if command.has_subcommands() {
        let shown = command.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help");
        all.extend(shown.map(|it| candidate(it.get_name(), it.get_about().map(ToString::to_string))));
    } else if partial.starts_with('-') {
        let flags =
            shown_arguments().filter_map(|arg| Some((format!("--{}", arg.get_long()?), arg.get_help())));
        all.extend(flags.map(|(flag, help)| candidate(&flag, help.map(ToString::to_string))));
    } else {
        let arguments = flag.map_or_else(|| command.get_positionals().collect(), |flag| vec![flag]);
        let values = arguments.iter().flat_map(|arg| arg.get_possible_values());
        all.extend(
            values.map(|value| candidate(value.get_name(), value.get_help().map(ToString::to_string))),
        );
        match flag.and_then(clap::Arg::get_long).or(words.first().copied()) {
            Some("workspace") => all.extend(overview.workspaces.iter().map(|it| candidate(&it.name, None))),
            name if flag.is_some() && name != Some("to") => {}
            _ => {
                all.extend(overview.sessions.iter().map(|it| candidate(&it.name, Some(it.state.to_string()))))
            }
        }
    }
    all.retain(|candidate| candidate.word.starts_with(partial));
    all.order_by(|a, b| a.word.cmp(&b.word));
    all.dedup_by(|a, b| a.word == b.word);
    all
}
