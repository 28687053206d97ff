//! `check-config`: lists the lines of a config file that have no effect in pterm, and why. It runs nothing,
//! so it looks at every branch of a condition.

use std::collections::BTreeMap;

use super::{Prepared, bind, prepare, set_option};
use crate::context::CommandContext;
use crate::error::Result;
use crate::options::{Name, Support, ValueKind};
use crate::syntax::{Args, Item, Script, Statement, Word, split_words};
use crate::{config_file, keys};

const MAX_DEPTH: usize = 16;

pub async fn run(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let files = if args.words.is_empty() { config_file::defaults() } else { args.arguments() };
    if files.is_empty() {
        bail!("there is no ~/.tmux.conf: name the file to check");
    }
    let mut check = Check::default();
    files.iter().try_for_each(|file| check.file(file))?;
    check.findings.iter().for_each(|finding| cx.output.line(finding));
    cx.output.status = check.has_errors.into();
    Ok(())
}

#[derive(Default)]
struct Check {
    findings: Vec<String>,
    has_errors: bool,
    /// The variables that the files have set so far.
    variables: BTreeMap<String, String>,
    /// The files that are being checked, innermost last.
    files: Vec<String>,
    /// The file and line of the command that is being checked.
    place: String,
    depth: usize,
}

impl Check {
    fn file(&mut self, path: &str) -> Result<()> {
        if self.files.iter().any(|open| open == path) {
            bail!("{path} sources itself");
        }
        let (text, outer) = (config_file::read(path)?, self.place.clone());
        let mut script = Script::new(&text);
        self.files.push(path.into());
        while let Some((line, item)) = script.next(&|name| self.variable(name)) {
            self.place = format!("{path}:{line}");
            let checked = item.and_then(|item| match item {
                Item::Commands(statements) => self.statements(&statements, false),
                Item::Assignment { name, value, .. } => {
                    self.variables.insert(name, value);
                    Ok(())
                }
                _ => Ok(()),
            });
            if let Err(error) = checked {
                self.has_errors = true;
                self.findings.push(format!("{}: error: {error}", self.place));
            }
        }
        self.files.pop();
        self.place = outer;
        Ok(())
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned().or_else(|| std::env::var(name).ok())
    }

    fn no_effect(&mut self, reason: String) {
        self.findings.push(format!("{}: no effect: {reason}", self.place));
    }

    fn word(&mut self, word: &Word, is_bound: bool) -> Result<()> {
        match word {
            Word::Block(statements) => self.statements(statements, is_bound),
            Word::Text(text) => {
                self.statements(&Script::statements(text, &|name| self.variable(name))?, is_bound)
            }
        }
    }

    /// A fault in a branch does not make the line wrong. Conditions guard what would fail here: a file
    /// that may be missing, or the options and syntax of an older tmux.
    fn branch(&mut self, commands: &Word, is_bound: bool) {
        if let Err(error) = self.word(commands, is_bound) {
            self.no_effect(format!("a branch fails if it is taken: {error}"));
        }
    }

    /// `is_bound` says that the commands wait for a key or a hook, and do not run as the file is read.
    fn statements(&mut self, statements: &[Statement], is_bound: bool) -> Result<()> {
        if self.depth == MAX_DEPTH {
            bail!("too many nested commands");
        }
        self.depth += 1;
        let checked = prepare(statements, None)
            .and_then(|all| all.iter().try_for_each(|one| self.command(one, is_bound)));
        self.depth -= 1;
        checked
    }

    fn command(&mut self, command: &Prepared, is_bound: bool) -> Result<()> {
        let args = match command {
            Prepared::Supported(_, args) => args,
            Prepared::Unsupported { name, reason, .. } => {
                self.no_effect(format!("pterm does not support {name}: {reason}"));
                return Ok(());
            }
        };
        match command.name() {
            "set-option" | "set-window-option" | "set-hook" => self.option(args),
            "bind-key" => self.binding(args),
            "unbind-key" if !args.has('q') => {
                args.words.iter().try_for_each(|word| bind::key(word).map(drop))
            }
            "if-shell" => {
                args.words[1..].iter().for_each(|branch| self.branch(branch, is_bound));
                Ok(())
            }
            "confirm-before" => self.word(&args.words[0], is_bound),
            "source-file" if !is_bound && !args.has('F') => args.arguments().iter().try_for_each(|pattern| {
                let files = config_file::matching(pattern);
                if files.is_empty() && !args.has('q') {
                    bail!("No such file or directory: {pattern}");
                }
                files.iter().try_for_each(|file| self.file(file))
            }),
            _ => Ok(()),
        }
    }

    fn option(&mut self, args: &Args) -> Result<()> {
        let definition = match Name::parse(&args.words[0].text()) {
            Err(_) if args.has('q') => None,
            name => name?.definition,
        };
        let Some(definition) = definition else { return Ok(()) };
        match args.words.get(1) {
            Some(commands) if definition.kind == ValueKind::Hook => self.word(commands, true)?,
            _ if definition.is_array() || args.first_of("uUF").is_some() => {}
            _ => drop(set_option::scalar(args, Some(definition), args.argument(1), definition.default)?),
        }
        match definition.effect {
            Support::Acts => {}
            Support::Looks => self.no_effect(format!("{}: pterm.toml sets how pterm looks", definition.name)),
            Support::Nothing(reason) => self.no_effect(format!("{}: {reason}", definition.name)),
        }
        Ok(())
    }

    fn binding(&mut self, args: &Args) -> Result<()> {
        let (table, key) = (bind::table(args), bind::key(&args.words[0])?);
        match (table, &args.words[1..]) {
            ("copy-mode" | "copy-mode-vi", _) => {
                self.no_effect(format!("{key}: pterm's scroll mode has its own keys"))
            }
            ("prefix" | "root", _) if keys::parse(&key).is_none() => {
                self.no_effect(format!("{key}: only keys of the keyboard can be bound"));
            }
            ("prefix" | "root", [word]) => self.word(word, true)?,
            ("prefix" | "root", words) => self.statements(&split_words(words.iter().cloned()), true)?,
            _ => self.no_effect(format!("{key}: only the key tables root and prefix are used")),
        }
        Ok(())
    }
}
