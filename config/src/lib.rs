//! The settings: their defaults, then the config file, then `PTERM_<KEY>` variables.
//!
//! Both the daemon and its clients read them. Nothing here is a public interface.

#![doc(hidden)]

mod action;
mod appearance;
mod binding;
mod file;
mod source;
#[cfg(test)]
mod tests;
mod value;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::time::Duration;

pub use action::{ACTIONS, Action, ActionInfo};
pub use appearance::{CopyCommand, StatusField, StatusPart, StatusPosition, ThemeColors};
pub use binding::{CommandCheck, KeyBinding, KeyChange, KeyCommand};
use pterm_proto::home::Home;
use pterm_proto::keys::{Code, Key, Modifiers};
use value::RawValue;
pub use value::parse_duration;

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub prefix: Key,
    pub mouse: bool,
    pub status: bool,
    pub status_position: StatusPosition,
    pub status_right: Vec<StatusPart>,
    pub pane_titles: bool,
    pub predict_echo: bool,
    pub copy_command: CopyCommand,
    /// The number of a workspace's first window.
    pub base_index: u32,
    pub shell: Option<OsString>,
    /// Bytes for each session.
    pub history_limit: u64,
    /// Bytes for all sessions.
    pub history_total: u64,
    pub keep_finished: Duration,
    pub idle_timeout: Option<Duration>,
    pub max_sessions: usize,
    pub audit: bool,
    /// Whether all of a person's sessions find themselves in tmux, and `.tmux.conf` is read.
    pub tmux: bool,
    /// Empty, so that nothing is allowed, where a list was meant and cannot be read.
    pub allow: Option<Vec<String>>,
    pub on_exit: Option<String>,
    pub on_failure: Option<String>,
    pub on_waiting: Option<String>,
    pub on_need: Option<String>,
    /// What `restore` runs for a program that was in the foreground, by the program's name.
    pub resume: BTreeMap<String, ResumeRule>,
    /// Changes to the default bindings, in order.
    pub keys: Vec<KeyChange>,
    pub colors: ThemeColors,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ResumeRule {
    /// Run the same command again.
    Same,
    /// Only type the command, even where pterm has a default for the program.
    Never,
    Command(String),
}

impl Default for Config {
    fn default() -> Self {
        Self {
            prefix: Key::new(Code::Char('b'), Modifiers::CTRL),
            mouse: true,
            status: true,
            status_position: StatusPosition::default(),
            status_right: Vec::new(),
            pane_titles: false,
            predict_echo: true,
            copy_command: CopyCommand::default(),
            base_index: 0,
            shell: None,
            history_limit: 256 << 20,
            history_total: 2 << 30,
            keep_finished: Duration::from_secs(24 * 60 * 60),
            idle_timeout: None,
            max_sessions: 2048,
            audit: true,
            tmux: false,
            allow: None,
            on_exit: None,
            on_failure: None,
            on_waiting: None,
            on_need: None,
            resume: BTreeMap::new(),
            keys: Vec::new(),
            colors: ThemeColors::default(),
        }
    }
}

/// Stores a value in its field, or says what is wrong with it.
type Setter = fn(&mut Config, &RawValue) -> Result<(), String>;

macro_rules! settings {
    ($($name:ident: $reader:ident,)*) => {
        &[$((stringify!($name), |config, value| value.$reader().map(|read| config.$name = read)),)*]
    };
}

/// Each setting, with the method of [`RawValue`] that reads it.
const SETTINGS: &[(&str, Setter)] = settings! {
    prefix: key,
    mouse: switch,
    status: switch,
    status_position: position,
    status_right: status_format,
    pane_titles: switch,
    predict_echo: switch,
    copy_command: copy_command,
    base_index: index,
    shell: program,
    history_limit: bytes,
    history_total: bytes,
    keep_finished: duration,
    idle_timeout: timeout,
    max_sessions: count,
    audit: switch,
    tmux: switch,
    allow: programs,
    on_exit: command,
    on_failure: command,
    on_waiting: command,
    on_need: command,
};

/// The name of every setting but the tables.
pub fn setting_names() -> impl Iterator<Item = &'static str> {
    SETTINGS.iter().map(|(name, _)| *name)
}

/// The environment variables that override settings.
pub fn override_names() -> impl Iterator<Item = String> {
    setting_names().map(|name| format!("PTERM_{}", name.to_ascii_uppercase()))
}

/// The first override in this process's environment that the daemon needs, and that `theirs`, the daemon's
/// environment, lacks.
pub fn missing_override(theirs: &BTreeMap<String, String>) -> Option<String> {
    const CLIENTS_OWN: [&str; 9] = [
        "PREFIX",
        "MOUSE",
        "STATUS",
        "STATUS_POSITION",
        "STATUS_RIGHT",
        "PANE_TITLES",
        "PREDICT_ECHO",
        "COPY_COMMAND",
        "SHELL",
    ];
    override_names().filter(|name| !CLIENTS_OWN.contains(&name.trim_start_matches("PTERM_"))).find(|name| {
        std::env::var(name).is_ok_and(|value| !value.is_empty() && theirs.get(name) != Some(&value))
    })
}

impl Config {
    /// The settings, and one line for each problem. What is bad keeps its default.
    pub fn load(home: &Home) -> (Self, Vec<String>) {
        Self::load_checked(home, None)
    }

    /// Like [`load`](Self::load), with a check of the command lines that keys are bound to.
    pub fn load_checked(home: &Home, check: Option<CommandCheck>) -> (Self, Vec<String>) {
        let (mut config, mut problems) = file::read(&home.config, check);
        problems.extend(config.apply_overrides(|name| std::env::var_os(name)));
        if config.history_total == 0 {
            config.history_limit = 0;
        }
        (config, problems)
    }

    /// What each key does: the default bindings, with the config's changes.
    pub fn bindings(&self) -> Vec<KeyBinding> {
        let defaults = |info: &'static ActionInfo| {
            info.default_keys().map(|key| KeyBinding::new(key, false, KeyCommand::Action(info.action)))
        };
        let mut bindings = ACTIONS.iter().flat_map(defaults).collect();
        self.keys.iter().for_each(|change| change.apply(&mut bindings));
        bindings
    }

    fn apply_overrides(&mut self, variable: impl Fn(&str) -> Option<OsString>) -> Vec<String> {
        let mut problems = Vec::new();
        for (name, (setting, set)) in override_names().zip(SETTINGS) {
            let Some(text) = variable(&name).filter(|text| !text.is_empty()) else { continue };
            if let Err(mut problem) = set(self, &RawValue::Text(text.to_string_lossy().into())) {
                if *setting == "allow" {
                    problem += self.allow_nothing();
                }
                problems.push(format!("{name}: {problem}"));
            }
        }
        problems
    }

    /// A guard that someone meant to set must not fail open. Returns the words that say so.
    fn allow_nothing(&mut self) -> &'static str {
        self.allow = Some(Vec::new());
        "; until this is mended, MCP and HTTP clients may start no program"
    }
}
