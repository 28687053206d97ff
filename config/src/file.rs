//! Applies the config file entry by entry, so that one bad line costs only itself.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use pterm_proto::compact::Sort;
use pterm_proto::text::{did_you_mean, printable};
use toml::de::{DeTable, DeValue};

use super::source::{self, line_at};
use super::value::RawValue;
use super::{CommandCheck, Config, ResumeRule, SETTINGS, binding, setting_names};

const TABLES: &[&str] = &["keys", "keys.root", "colors", "resume"];

pub fn read(path: &Path, check: Option<CommandCheck>) -> (Config, Vec<String>) {
    match source::read(path) {
        Ok(text) => {
            let (config, problems) = parse(&text, check);
            let located =
                problems.iter().map(|(line, problem)| format!("{}:{line}: {problem}", path.display()));
            (config, located.take(source::MAX_FAULTS).map(|problem| printable(&problem).into()).collect())
        }
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Default::default()
        }
        Err(error) => {
            let mut config = Config::default();
            let problem = format!("cannot read {}: {error}{}", path.display(), config.allow_nothing());
            (config, vec![problem])
        }
    }
}

/// The settings, and the first problem on each line.
pub fn parse(text: &str, check: Option<CommandCheck>) -> (Config, BTreeMap<usize, String>) {
    let (toml, problems) = source::repair(text);
    let mut reader = FileParser { text: &toml, config: Config::default(), problems, allow: None, check };
    reader.settings(DeTable::parse_recoverable(&toml).0.get_ref());
    reader.guard_allow(text);
    (reader.config, reader.problems)
}

struct FileParser<'a> {
    text: &'a str,
    config: Config,
    problems: BTreeMap<usize, String>,
    /// The line from which `allow` was read.
    allow: Option<usize>,
    check: Option<CommandCheck>,
}

impl FileParser<'_> {
    fn report(&mut self, line: usize, problem: String) {
        self.problems.entry(line).or_insert(problem);
    }

    /// A table's entries with their lines, in the file's order.
    fn entries<'t>(&self, table: &'t DeTable<'t>) -> Vec<(usize, &'t str, &'t DeValue<'t>)> {
        let mut entries: Vec<_> = (table.iter())
            .map(|(name, value)| {
                (line_at(self.text, name.span().start), name.get_ref().as_ref(), value.get_ref())
            })
            .collect();
        entries.order_by_key(|(line, ..)| *line);
        entries
    }

    fn settings(&mut self, table: &DeTable<'_>) {
        for (line, name, value) in self.entries(table) {
            let outcome = match (SETTINGS.iter().find(|(known, _)| *known == name), value) {
                (Some((_, set)), _) => {
                    set(&mut self.config, &value.into()).map_err(|problem| format!("{name}: {problem}"))
                }
                (None, DeValue::Table(keys)) if name == "keys" => {
                    self.bindings(keys, false);
                    Ok(())
                }
                (None, DeValue::Table(rules)) if name == "resume" => {
                    self.resume_rules(rules);
                    Ok(())
                }
                (None, DeValue::Table(colors)) if name == "colors" => {
                    self.colors(colors);
                    Ok(())
                }
                (None, DeValue::Table(_)) => {
                    Err(format!("unknown table [{name}]: the tables are [{}]", TABLES.join("], [")))
                }
                (None, _) if TABLES.contains(&name) => Err(format!("{name}: write a [{name}] table")),
                (None, _) => Err(format!("unknown key {name:?}{}", did_you_mean(name, setting_names()))),
            };
            match outcome {
                Ok(()) if name == "allow" => self.allow = Some(line),
                Ok(()) => {}
                Err(problem) => self.report(line, problem),
            }
        }
    }

    fn resume_rules(&mut self, table: &DeTable<'_>) {
        for (line, name, value) in self.entries(table) {
            let value = RawValue::from(value);
            let rule = match value.command() {
                _ if setting_names().any(|setting| setting == name) => {
                    Err("this is a setting: move it above the tables".into())
                }
                Ok(Some(_)) if value.switch() == Ok(true) => Ok(ResumeRule::Same),
                command => command.map(|command| command.map_or(ResumeRule::Never, ResumeRule::Command)),
            };
            match rule {
                Ok(rule) => drop(self.config.resume.insert(name.into(), rule)),
                Err(problem) => self.report(line, format!("[resume]: {name}: {problem}")),
            }
        }
    }

    fn bindings(&mut self, table: &DeTable<'_>, root: bool) {
        for (line, name, value) in self.entries(table) {
            if let (DeValue::Table(keys), "root", false) = (value, name, root) {
                self.bindings(keys, true);
            } else if let Err(problem) =
                binding::read(&mut self.config.keys, name, &value.into(), root, self.check)
            {
                self.report(line, format!("[keys{}]: {problem}", if root { ".root" } else { "" }));
            }
        }
    }

    fn colors(&mut self, table: &DeTable<'_>) {
        for (line, name, value) in self.entries(table) {
            let outcome = match setting_names().any(|setting| setting == name) {
                true => Err(format!("{name} is a setting: move it above the first table")),
                false => self.config.colors.set(name, &value.into()),
            };
            outcome.unwrap_or_else(|problem| self.report(line, format!("[colors]: {problem}")));
        }
    }

    /// Allows nothing where a line looks meant for `allow` and was not read as that.
    fn guard_allow(&mut self, original: &str) {
        let suspect =
            original.lines().zip(1..).find(|(line, number)| self.allow != Some(*number) && means_allow(line));
        // A clean file can hold such a line only inside a string.
        let Some((_, line)) = suspect.filter(|_| !self.problems.is_empty()) else { return };
        let consequence = self.config.allow_nothing();
        *self.problems.entry(line).or_insert_with(|| "allow is not read here".into()) += consequence;
    }
}

fn means_allow(line: &str) -> bool {
    let name = line.split(['=', ':', '#']).next().unwrap_or_default().to_lowercase();
    name.split(|c: char| !c.is_alphabetic())
        .any(|word| word.starts_with("allow") || strsim::damerau_levenshtein(word, "allow") == 1)
}
