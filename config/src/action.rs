//! The attached client's own actions, with their names and default keys.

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
    /// Go to the window with this number, from 0 to 9.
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
    Prompt,
    Reload,
    Find,
    NextNeed,
    RenameWindow,
    MoveWindow,
    KillWindow,
    NextWorkspace,
    PreviousWorkspace,
    LastWorkspace,
    LastPane,
    PaneNumbers,
    SwapPrevious,
    SwapNext,
    NextLayout,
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
    row(Action::Choose, "choose", &["s", "w"], "choose a window or session"),
    row(Action::Find, "find", &["f"], "find text in all sessions"),
    row(Action::NextNeed, "next-need", &["a"], "go to the oldest need"),
    row(Action::Prompt, "prompt", &[":"], "type a command"),
    row(Action::New, "new", &["c"], "start a new window"),
    row(Action::Next, "next", &["n"], "go to the next window"),
    row(Action::Previous, "previous", &["p"], "go to the previous window"),
    row(Action::Last, "last", &["l"], "go back to the last window"),
    row(Action::Select(0), "select-0", &["0"], "go to window 0"),
    row(Action::Select(1), "select-1", &["1"], "go to window 1"),
    row(Action::Select(2), "select-2", &["2"], "go to window 2"),
    row(Action::Select(3), "select-3", &["3"], "go to window 3"),
    row(Action::Select(4), "select-4", &["4"], "go to window 4"),
    row(Action::Select(5), "select-5", &["5"], "go to window 5"),
    row(Action::Select(6), "select-6", &["6"], "go to window 6"),
    row(Action::Select(7), "select-7", &["7"], "go to window 7"),
    row(Action::Select(8), "select-8", &["8"], "go to window 8"),
    row(Action::Select(9), "select-9", &["9"], "go to window 9"),
    row(Action::RenameWindow, "rename-window", &[","], "rename the window"),
    row(Action::MoveWindow, "move-window", &["."], "move the window"),
    row(Action::KillWindow, "kill-window", &["&"], "kill the window, after asking"),
    row(Action::NextWorkspace, "next-workspace", &[")"], "go to the next workspace"),
    row(Action::PreviousWorkspace, "previous-workspace", &["("], "go to the previous workspace"),
    row(Action::LastWorkspace, "last-workspace", &["L"], "go back to the last workspace"),
    row(Action::Rename, "rename", &["$"], "rename the session"),
    row(Action::SplitRight, "split-right", &["%"], "split to the right"),
    row(Action::SplitBelow, "split-below", &["\""], "split below"),
    row(Action::FocusLeft, "focus-left", &["Left"], "go to the pane on the left"),
    row(Action::FocusRight, "focus-right", &["Right"], "go to the pane on the right"),
    row(Action::FocusUp, "focus-up", &["Up"], "go to the pane above"),
    row(Action::FocusDown, "focus-down", &["Down"], "go to the pane below"),
    row(Action::NextPane, "next-pane", &["o"], "go to the next pane"),
    row(Action::LastPane, "last-pane", &[";"], "go back to the last pane"),
    row(Action::PaneNumbers, "pane-numbers", &["q"], "go to a pane by number"),
    row(Action::ResizeLeft, "resize-left", &["C-Left"], "move the border left"),
    row(Action::ResizeRight, "resize-right", &["C-Right"], "move the border right"),
    row(Action::ResizeUp, "resize-up", &["C-Up"], "move the border up"),
    row(Action::ResizeDown, "resize-down", &["C-Down"], "move the border down"),
    row(Action::SwapPrevious, "swap-previous", &["{"], "swap with the previous pane"),
    row(Action::SwapNext, "swap-next", &["}"], "swap with the next pane"),
    row(Action::NextLayout, "next-layout", &["Space"], "apply the next layout"),
    row(Action::Zoom, "zoom", &["z"], "zoom the pane, or undo that"),
    row(Action::Kill, "kill", &["x"], "kill the pane, after asking"),
    row(Action::BreakPane, "break-pane", &["!"], "give the pane its own window"),
    row(Action::Help, "help", &["?"], "list the keys"),
    row(Action::Reload, "reload", &[], "read the config again"),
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
