//! The settings in force: the config, with tmux's options and bindings laid over it.

use pterm_config::{Action, Config, KeyBinding, KeyChange, KeyCommand, StatusPosition};
use pterm_proto::Size;
use pterm_proto::keys::Key;
use pterm_proto::overview::ClientSettings;

use super::geometry::Rect;

pub struct AttachSettings {
    config: Config,
    overrides: ClientSettings,
}

/// Which keys are pterm's own.
#[derive(Clone)]
pub struct Keymap {
    pub prefixes: Vec<Key>,
    pub bindings: Vec<KeyBinding>,
}

impl AttachSettings {
    pub fn new(config: Config) -> Self {
        Self { config, overrides: ClientSettings::default() }
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn set_config(&mut self, config: Config) {
        self.config = config;
    }

    pub fn set_overrides(&mut self, overrides: ClientSettings) {
        self.overrides = overrides;
    }

    pub fn mouse(&self) -> bool {
        self.overrides.mouse.unwrap_or(self.config.mouse)
    }

    /// The row of the status line. Where that is off, messages and prompts lie over the panes there.
    pub fn status_row(&self, size: Size) -> Rect {
        let y = if self.overrides.status_top.unwrap_or(self.config.status_position == StatusPosition::Top) {
            0
        } else {
            size.rows - 1
        };
        Rect { x: 0, y, width: size.cols, height: 1 }
    }

    /// The part of a terminal that the status line leaves.
    pub fn pane_area(&self, size: Size) -> Rect {
        let status = self.overrides.status.unwrap_or(self.config.status) && size.rows > Size::MIN.rows;
        let y = u16::from(status && self.status_row(size).y == 0);
        Rect { x: 0, y, width: size.cols, height: size.rows - u16::from(status) }
    }

    pub fn keymap(&self) -> Keymap {
        let first = self.overrides.prefix.as_ref().map_or(Some(self.config.prefix), |name| name.parse().ok());
        let second = self.overrides.prefix2.as_ref().and_then(|name| name.parse().ok());
        let mut bindings = self.config.bindings();
        for binding in &self.overrides.bindings {
            let Ok(key) = binding.key.parse::<Key>() else { continue };
            let (root, repeat) = (binding.root, binding.repeat);
            let bind = |line| {
                KeyChange::Bind(KeyBinding { repeat, ..KeyBinding::new(key, root, KeyCommand::parse(line)) })
            };
            binding.command.as_deref().map_or(KeyChange::Unbind { key, root }, bind).apply(&mut bindings);
        }
        Keymap { prefixes: first.into_iter().chain(second).collect(), bindings }
    }
}

impl Keymap {
    pub fn get(&self, key: Key, root: bool) -> Option<&KeyBinding> {
        self.bindings.iter().find(|binding| (binding.key, binding.root) == (key, root))
    }

    /// The keys that run `action`, as in `C-b d`.
    pub fn chord(&self, action: Action) -> Option<String> {
        let binding = self.bindings.iter().find(|binding| binding.run == KeyCommand::Action(action))?;
        Some(if binding.root {
            binding.key.to_string()
        } else {
            format!("{} {}", self.prefixes.first()?, binding.key)
        })
    }
}
