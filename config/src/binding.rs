//! What a key is bound to, and how a line of `[keys]` or `[keys.root]` is read.

use pterm_proto::keys::Key;
use pterm_proto::text::did_you_mean;

use super::value::RawValue;
use super::{ACTIONS, Action, ActionInfo, setting_names};

/// Says what is wrong with a pterm command line. Only the client has the table of commands.
pub type CommandCheck = fn(&str) -> Result<(), String>;

/// What a key, or a line at the `:` prompt, runs.
#[derive(Clone, Debug, PartialEq)]
pub enum KeyCommand {
    Action(Action),
    /// A shell script, to run in the background.
    Exec(String),
    /// A pterm command line, without the word `pterm`.
    Command(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct KeyBinding {
    pub key: Key,
    /// Whether the key works without the prefix.
    pub root: bool,
    pub run: KeyCommand,
    /// The programs that get the key themselves while they are in the foreground.
    pub unless: Vec<String>,
    /// Whether the key works again for a moment without the prefix.
    pub repeat: bool,
}

/// A change to the default bindings.
#[derive(Clone, Debug, PartialEq)]
pub enum KeyChange {
    Bind(KeyBinding),
    Unbind { key: Key, root: bool },
}

impl KeyCommand {
    /// The bare name of an action is that action, also where a command has the same name.
    pub fn parse(line: &str) -> Self {
        let line = line.trim();
        match (ActionInfo::named(line), line.split_once(char::is_whitespace)) {
            (Some(info), _) => Self::Action(info.action),
            (None, Some(("exec", script))) => Self::Exec(script.trim_start().into()),
            (None, Some(("pterm", rest))) => Self::Command(rest.trim_start().into()),
            (None, _) => Self::Command(line.into()),
        }
    }

    /// Fails for a misspelt action, and for a command line that `check` refuses.
    pub fn check(&self, check: Option<CommandCheck>) -> Result<(), String> {
        let Self::Command(line) = self else { return Ok(()) };
        let is_misspelt =
            |info: &ActionInfo| strsim::damerau_levenshtein(line, info.name) <= info.name.len().div_ceil(5);
        match check.map(|check| check(line)) {
            Some(Ok(())) => Ok(()),
            _ if line == "exec" => Err("exec needs a script, as in \"exec make\"".into()),
            _ if !line.contains(' ') && ACTIONS.iter().any(is_misspelt) => Err(unknown_action(line)),
            outcome => outcome.unwrap_or(Ok(())),
        }
    }
}

impl KeyBinding {
    pub fn new(key: Key, root: bool, run: KeyCommand) -> Self {
        let repeat = matches!(
            run,
            KeyCommand::Action(
                Action::ResizeLeft | Action::ResizeRight | Action::ResizeUp | Action::ResizeDown
            )
        );
        Self { key, root, run, unless: Vec::new(), repeat }
    }
}

impl KeyChange {
    pub fn apply(&self, bindings: &mut Vec<KeyBinding>) {
        let (&Self::Unbind { key, root } | &Self::Bind(KeyBinding { key, root, .. })) = self;
        bindings.retain(|bound| (bound.key, bound.root) != (key, root));
        if let Self::Bind(binding) = self {
            bindings.push(binding.clone());
        }
    }
}

/// Reads one line. `action = keys` replaces the action's keys, and `key = what to run` adds one.
pub fn read(
    changes: &mut Vec<KeyChange>,
    name: &str,
    value: &RawValue,
    root: bool,
    check: Option<CommandCheck>,
) -> Result<(), String> {
    if let Some(info) = ActionInfo::named(name) {
        let wanted = value.items().iter().filter(|item| !item.is_off()).map(RawValue::key);
        let wanted = wanted.collect::<Result<Vec<_>, _>>()?;
        // These go first, so that they cannot undo a line that gave an old key a new job.
        changes.splice(..0, info.default_keys().map(|key| KeyChange::Unbind { key, root }));
        changes.extend(
            wanted
                .into_iter()
                .map(|key| KeyChange::Bind(KeyBinding::new(key, root, KeyCommand::Action(info.action)))),
        );
        return Ok(());
    }
    if setting_names().any(|setting| setting == name) {
        return Err(format!("{name} is a setting: move it above the first table"));
    }
    // In `detatch = "q"` the name is meant for an action, and in `C-Spcae = "zoom"` for a key.
    let has_keys = value.items().iter().all(|item| {
        item.is_off() || (item.key().is_ok() && item.text().ok().and_then(ActionInfo::named).is_none())
    });
    let key =
        name.parse::<Key>().map_err(|error| if has_keys { unknown_action(name) } else { error.message })?;
    if value.is_off() {
        changes.push(KeyChange::Unbind { key, root });
        return Ok(());
    }
    let (run, unless) = match value {
        RawValue::Table(entries) => {
            if let Some((other, _)) = entries.iter().find(|(field, _)| field != "run" && field != "unless") {
                return Err(format!(
                    "{name} takes run and unless, not {other:?}{}",
                    did_you_mean(other, ["run", "unless"])
                ));
            }
            let field = |wanted| entries.iter().find(|(field, _)| field == wanted).map(|(_, value)| value);
            let run = field("run").ok_or(format!("{name} has no run: say what the key does"))?;
            (run, field("unless").map_or(Ok(None), RawValue::programs)?.unwrap_or_default())
        }
        run => (run, Vec::new()),
    };
    let run = KeyCommand::parse(run.text()?);
    run.check(check)?;
    changes.push(KeyChange::Bind(KeyBinding { unless, ..KeyBinding::new(key, root, run) }));
    Ok(())
}

fn unknown_action(name: &str) -> String {
    format!("unknown action {name:?}{}", did_you_mean(name, ACTIONS.iter().map(|info| info.name)))
}
