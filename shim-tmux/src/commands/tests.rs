use std::collections::BTreeSet;

use super::table::{COMMANDS, UNSUPPORTED};
use crate::options::{self, Support, ValueKind};

const MANUAL: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../man/pterm-tmux.7"));

fn section(title: &str) -> &'static str {
    MANUAL.split("\n.Sh ").find_map(|section| section.strip_prefix(title)?.strip_prefix('\n')).unwrap()
}

/// The names that head the items of a section's list.
fn items(title: &str) -> BTreeSet<&'static str> {
    section(title)
        .lines()
        .filter_map(|line| line.strip_prefix(".It Cm "))
        .flat_map(|names| names.split(" , "))
        .collect()
}

#[test]
fn the_manual_has_each_command_with_its_usage_and_the_flags_that_it_refuses() {
    let line = |spec: &super::Spec| {
        let alias = if spec.alias.is_empty() { String::new() } else { format!(" ({})", spec.alias) };
        let refused =
            if spec.refused.is_empty() { String::new() } else { format!("; not -{}", spec.refused) };
        format!("{}{alias} {}", spec.name, spec.usage.0).trim_end().to_owned() + &refused
    };
    let (_, table) = section("COMMANDS").split_once(".Bd -literal\n").unwrap();
    let table = table.trim_end_matches(".Ed").replace("\n    ", " ");
    assert_eq!(table.lines().collect::<Vec<_>>(), COMMANDS.iter().map(line).collect::<Vec<_>>());
}

#[test]
fn the_manual_has_each_command_that_is_not_supported() {
    let names: BTreeSet<_> = UNSUPPORTED.iter().map(|(name, ..)| *name).collect();
    assert_eq!(items("COMMANDS THAT FAIL"), names);
}

#[test]
fn the_manual_has_each_option_that_acts_and_each_hook_that_never_runs() {
    let names =
        |test: fn(&options::Definition) -> bool| options::all().filter(test).map(|own| own.name).collect();
    let acting: BTreeSet<_> = names(|own| own.kind != ValueKind::Hook && own.effect == Support::Acts);
    assert_eq!(items("OPTIONS"), acting);
    let silent: BTreeSet<_> = names(|own| own.kind == ValueKind::Hook && own.effect != Support::Acts);
    assert_eq!(items("HOOKS"), silent);
}

#[test]
fn no_flag_is_both_taken_and_refused() {
    for spec in COMMANDS {
        assert!(spec.usage.flags().all(|(flag, _)| !spec.refused.contains(flag)), "{}", spec.name);
    }
}
