//! The manual and the help against the code that they describe.

use std::collections::{BTreeMap, BTreeSet};

use clap::{Command, CommandFactory, Parser};
use pterm_config::{ACTIONS, Action, setting_names};
use pterm_proto::reply::{Daemon, Event, Info, Output, Screen};
use serde_json::json;

use super::PAGES;
use crate::commands::Cli;

const MANUAL: &str = PAGES[0].source;
const CONFIG: &str = PAGES[1].source;

/// Every command that help shows, by its words.
fn commands() -> BTreeMap<String, Command> {
    fn collect(parent: &Command, prefix: &str, found: &mut BTreeMap<String, Command>) {
        for command in parent.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help") {
            let name = format!("{prefix}{}", command.get_name());
            collect(command, &format!("{name} "), found);
            found.insert(name, command.clone());
        }
    }
    let (mut root, mut found) = (Cli::command(), BTreeMap::new());
    root.build();
    collect(&root, "", &mut found);
    found
}

/// The text after this heading, up to the next one of its rank.
fn section(page: &'static str, heading: &str) -> &'static str {
    let (_, rest) = page.split_once(&format!("\n{heading}\n")).unwrap_or_else(|| panic!("no {heading}"));
    let rest = rest.split("\n.Sh ").next().unwrap();
    rest.split(&format!("\n{}", &heading[..4])).next().unwrap()
}

fn items(section: &str) -> impl Iterator<Item = &str> {
    section.lines().filter_map(|line| line.strip_prefix(".It "))
}

/// The flags in these lines of mdoc, each less its first hyphen.
fn flags_in<'a>(lines: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
    let mut flags = BTreeSet::new();
    for line in lines {
        let mut is_flag = false;
        for word in line.trim_start_matches('.').split(' ').filter(|word| !["|", ","].contains(word)) {
            match word {
                "start-options" => flags.extend(flags_in(items(section(MANUAL, ".Ss Start options")))),
                "wait-options" => flags.extend(flags_in(items(section(MANUAL, ".Ss Wait options")))),
                "Fl" | "Ar" | "Op" | "Cm" | "Ns" => is_flag = word == "Fl",
                _ if is_flag => drop(flags.insert(word)),
                _ => {}
            }
        }
    }
    flags
}

#[test]
fn the_manual_has_each_command_with_exactly_its_flags() {
    let mut commands = commands();
    commands.retain(|_, command| !command.has_subcommands());
    let headings = section(MANUAL, ".Sh COMMANDS").lines().filter_map(|line| line.strip_prefix(".Ss "));
    assert_eq!(headings.collect::<BTreeSet<_>>(), commands.keys().map(String::as_str).collect());

    let global = flags_in(items(section(MANUAL, ".Sh DESCRIPTION")));
    for (name, command) in &commands {
        let synopsis = section(MANUAL, &format!(".Ss {name}")).lines().take_while(|line| *line != ".Pp");
        let shown = command.get_arguments().filter(|arg| !arg.is_hide_set());
        let real: Vec<_> = shown
            .flat_map(|arg| {
                [arg.get_short().map(String::from), arg.get_long().map(|long| format!("-{long}"))]
            })
            .flatten()
            .collect();
        assert_eq!(&flags_in(synopsis) | &global, real.iter().map(String::as_str).collect(), "{name}");
    }
}

#[test]
fn the_manual_has_exactly_the_settings() {
    let documented = items(section(CONFIG, ".Sh SETTINGS")).map(|item| item.split(' ').nth(1).unwrap());
    assert_eq!(documented.collect::<Vec<_>>(), setting_names().collect::<Vec<_>>());
}

#[test]
fn the_manual_has_exactly_the_actions_with_their_keys() {
    let rows = items(section(MANUAL, ".Sh KEY BINDINGS")).filter_map(|item| {
        let (keys, rest) = item.strip_prefix("Li ")?.split_once(" Ta Ic ")?;
        Some((keys.replace("\\&", "").replace("\\(dq", "\""), rest.split(' ').next()?))
    });
    let real = ACTIONS.iter().filter(|info| !matches!(info.action, Action::Select(1..))).map(|info| {
        (info.default_keys().map(|key| key.to_string()).collect::<Vec<_>>().join(" "), info.name)
    });
    assert_eq!(rows.collect::<Vec<_>>(), real.collect::<Vec<_>>());
}

#[test]
fn the_manual_names_every_json_field() {
    let words: BTreeSet<_> = section(MANUAL, ".Sh JSON").split_whitespace().collect();
    let objects = [
        Info::default().flat(),
        json!(Output::default()),
        json!(Screen::default()),
        json!(Event::default()),
        json!(Daemon::default()),
    ];
    for field in objects.iter().flat_map(|object| object.as_object().unwrap().keys()) {
        assert!(words.contains(field.as_str()), "{field}");
    }
}

#[test]
fn every_help_has_an_example_that_parses() {
    for (name, command) in commands().into_iter().chain([(String::new(), Cli::command())]) {
        let help = command.get_after_help().unwrap_or_else(|| panic!("{name} has no example")).to_string();
        let (_, examples) = help.split_once("Example").unwrap_or_else(|| panic!("{name} has no example"));
        for line in examples.lines().skip(1) {
            // A comment follows three spaces, and the shell's own syntax ends the command.
            let line = line.trim().split("   ").next().unwrap();
            let line = line[line.rfind(&format!("pterm {name}")).unwrap()..].trim_end_matches(')');
            let words =
                shlex::split(line).unwrap().into_iter().take_while(|word| !word.starts_with(['|', '<']));
            if let Err(error) = Cli::try_parse_from(words) {
                panic!("{line}: {error}");
            }
        }
    }
}
