//! What a key can do after the prefix, in an attached client.

use pterm_proto::keys::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Detach,
    Scroll,
    Paste,
    Choose,
    New,
    Next,
    Previous,
    Last,
    /// Go to the session with this number, from 0 to 9.
    Select(u8),
    Rename,
    SplitRight,
    SplitBelow,
    FocusLeft,
    FocusRight,
    FocusUp,
    FocusDown,
    NextPane,
    ResizeLeft,
    ResizeRight,
    ResizeUp,
    ResizeDown,
    Zoom,
    Kill,
    BreakPane,
    Help,
}

/// One action as users meet it.
#[derive(Debug)]
pub struct ActionInfo {
    pub action: Action,
    /// Its name in the `[keys]` table.
    pub name: &'static str,
    keys: &'static [&'static str],
    pub help: &'static str,
}

const fn row(
    action: Action,
    name: &'static str,
    keys: &'static [&'static str],
    help: &'static str,
) -> ActionInfo {
    ActionInfo { action, name, keys, help }
}

/// Every action, in the order in which help lists them.
pub const ACTIONS: &[ActionInfo] = &[
    row(Action::Detach, "detach", &["d"], "detach"),
    row(Action::Scroll, "scroll", &["[", "PageUp"], "scroll, search and copy"),
    row(Action::Paste, "paste", &["]"], "paste the last copy"),
    row(Action::Choose, "choose", &["s", "w"], "choose a session"),
    row(Action::New, "new", &["c"], "start a new session"),
    row(Action::Next, "next", &["n"], "go to the next session"),
    row(Action::Previous, "previous", &["p"], "go to the previous session"),
    row(Action::Last, "last", &["l"], "go back to the last session"),
    row(Action::Select(0), "select-0", &["0"], "go to session 0"),
    row(Action::Select(1), "select-1", &["1"], "go to session 1"),
    row(Action::Select(2), "select-2", &["2"], "go to session 2"),
    row(Action::Select(3), "select-3", &["3"], "go to session 3"),
    row(Action::Select(4), "select-4", &["4"], "go to session 4"),
    row(Action::Select(5), "select-5", &["5"], "go to session 5"),
    row(Action::Select(6), "select-6", &["6"], "go to session 6"),
    row(Action::Select(7), "select-7", &["7"], "go to session 7"),
    row(Action::Select(8), "select-8", &["8"], "go to session 8"),
    row(Action::Select(9), "select-9", &["9"], "go to session 9"),
    row(Action::Rename, "rename", &["$", ","], "rename the session"),
    row(Action::SplitRight, "split-right", &["%"], "split to the right"),
    row(Action::SplitBelow, "split-below", &["\""], "split below"),
    row(Action::FocusLeft, "focus-left", &["Left"], "go to the pane on the left"),
    row(Action::FocusRight, "focus-right", &["Right"], "go to the pane on the right"),
    row(Action::FocusUp, "focus-up", &["Up"], "go to the pane above"),
    row(Action::FocusDown, "focus-down", &["Down"], "go to the pane below"),
    row(Action::NextPane, "next-pane", &["o"], "go to the next pane"),
    row(Action::ResizeLeft, "resize-left", &["C-Left"], "move the border left"),
    row(Action::ResizeRight, "resize-right", &["C-Right"], "move the border right"),
    row(Action::ResizeUp, "resize-up", &["C-Up"], "move the border up"),
    row(Action::ResizeDown, "resize-down", &["C-Down"], "move the border down"),
    row(Action::Zoom, "zoom", &["z"], "zoom the pane, or undo that"),
    row(Action::Kill, "kill", &["x"], "kill the pane, after asking"),
    row(Action::BreakPane, "break-pane", &["!"], "take the pane out of the split"),
    row(Action::Help, "help", &["?"], "list the keys"),
];

impl ActionInfo {
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.trim().to_ascii_lowercase().replace(['_', ' '], "-");
        ACTIONS.iter().find(|info| info.name == name)
    }

    pub fn default_keys(&self) -> impl Iterator<Item = Key> {
        self.keys.iter().filter_map(|name| name.parse().ok())
    }
}
