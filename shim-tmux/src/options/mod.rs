//! Options: which exist, where each is set, and which value holds for a pane.

mod table;
pub mod value;

use pterm_proto::tmux::{Owner, Table, Value};
pub use table::{Definition, Level, Support, ValueKind, all};

use crate::error::Result;
use crate::state::{Spot, TmuxState};

/// An option as a command names it: `status`, a unique prefix, `@mine` or `command-alias[2]`.
pub struct Name {
    pub name: String,
    pub index: Option<u32>,
    /// `None` for a user's option.
    pub definition: Option<Definition>,
}

impl Name {
    pub fn parse(text: &str) -> Result<Self> {
        let invalid = || error!("invalid option: {text}");
        let (start, index) = match text.strip_suffix(']').and_then(|text| text.split_once('[')) {
            Some((start, index)) => (start, Some(index.parse().map_err(|_| invalid())?)),
            None => (text, None),
        };
        if start.starts_with('@') {
            return Ok(Self { name: start.into(), index, definition: None });
        }
        let spelled = start.replace("color", "colour");
        let mut matches = all().filter(|definition| definition.name.starts_with(&spelled));
        let definition = match (find(&spelled), matches.next(), matches.next()) {
            (Some(definition), ..) | (None, Some(definition), None) => definition,
            (None, Some(_), Some(_)) => bail!("ambiguous option: {text}"),
            (None, None, _) => return Err(invalid()),
        };
        Ok(Self { name: definition.name.into(), index, definition: Some(definition) })
    }
}

pub fn find(name: &str) -> Option<Definition> {
    all().find(|definition| definition.name == name)
}

impl Definition {
    pub fn is_array(&self) -> bool {
        matches!(self.kind, ValueKind::Array(_) | ValueKind::Hook)
    }

    /// The owner whose value holds where no other is set.
    pub fn global_owner(&self) -> Owner {
        match self.level {
            Level::Server => Owner::Set,
            Level::Session => Owner::AllWorkspaces,
            Level::Window | Level::Pane => Owner::AllWindows,
        }
    }

    pub fn applies_to(&self, owner: Owner) -> bool {
        match owner {
            Owner::Workspace(_) => self.level == Level::Session,
            Owner::Window(_) => matches!(self.level, Level::Window | Level::Pane),
            Owner::Pane(_) => self.level == Level::Pane,
            global => global == self.global_owner(),
        }
    }

    fn default_value(&self) -> Value {
        if self.is_array() {
            return Value::Array((0..).zip(self.default.lines().map(Into::into)).collect());
        }
        let shell = std::env::var("SHELL").ok().filter(|_| self.name == "default-shell");
        Value::Text(shell.unwrap_or_else(|| self.default.into()))
    }
}

impl TmuxState {
    /// The value that `owner` itself has. A global owner has the default of each of its options.
    pub fn own_option(&self, owner: Owner, name: &str) -> Option<Value> {
        let default =
            || find(name).filter(|found| found.global_owner() == owner).map(|found| found.default_value());
        self.entry(owner, Table::Options, name).cloned().or_else(default)
    }

    /// The value that `owner` has or inherits.
    pub fn inherited_option(&self, owner: Owner, name: &str) -> Option<Value> {
        std::iter::successors(Some(owner), |owner| self.parent(*owner))
            .find_map(|owner| self.own_option(owner, name))
    }

    /// The value that `owner` would have without one of its own.
    pub fn inherited_default(&self, owner: Owner, name: &str) -> Option<Value> {
        match self.parent(owner) {
            Some(parent) => self.inherited_option(parent, name),
            None => find(name).map(|definition| definition.default_value()),
        }
    }

    fn parent(&self, owner: Owner) -> Option<Owner> {
        match owner {
            Owner::Pane(id) => self.overview().pane(id).map(|(window, _)| Owner::Window(window.id)),
            Owner::Window(_) => Some(Owner::AllWindows),
            Owner::Workspace(_) => Some(Owner::AllWorkspaces),
            Owner::Set | Owner::AllWorkspaces | Owner::AllWindows => None,
        }
    }

    /// The value that holds at `spot`, at whichever level it is set.
    pub fn option(&self, spot: Option<&Spot>, name: &str) -> Option<Value> {
        let owners = match spot {
            Some(spot) => [Owner::Set, Owner::Pane(spot.pane().id), Owner::Workspace(spot.workspace().id)],
            None => [Owner::Set, Owner::AllWindows, Owner::AllWorkspaces],
        };
        owners.into_iter().find_map(|owner| self.inherited_option(owner, name))
    }

    pub fn text_option(&self, spot: Option<&Spot>, name: &str) -> String {
        if let Some(Value::Text(text)) = self.option(spot, name) { text } else { String::new() }
    }

    pub fn number_option(&self, spot: Option<&Spot>, name: &str) -> u32 {
        self.text_option(spot, name).parse().unwrap_or(0)
    }

    pub fn array_option(&self, spot: Option<&Spot>, name: &str) -> Vec<String> {
        let Some(Value::Array(items)) = self.option(spot, name) else { return Vec::new() };
        items.into_iter().map(|(_, item)| item).collect()
    }

    /// What `#{name}` gives for an option.
    pub fn option_for_format(&self, spot: Option<&Spot>, text: &str) -> Option<String> {
        // Most names in formats are variables, which this spares a search of the table.
        if text.contains('_') && !text.starts_with('@') {
            return None;
        }
        let (name, index) =
            text.strip_suffix(']').and_then(|text| text.split_once('[')).unwrap_or((text, ""));
        Some(match self.option(spot, name)? {
            Value::Text(flag) if find(name).is_some_and(|found| found.kind == ValueKind::Flag) => {
                u8::from(flag == "on").to_string()
            }
            Value::Array(items) => {
                let wanted = items.into_iter().filter(|(at, _)| index.is_empty() || index.parse() == Ok(*at));
                wanted.map(|(_, item)| item).collect::<Vec<_>>().join(" ")
            }
            value => value.text()?.into(),
        })
    }
}
