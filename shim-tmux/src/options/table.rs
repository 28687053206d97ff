//! Every option and hook that tmux 3.6a has: its level, its kind of value, its default, and what it does here.

use Level::{Pane, Server, Session, Window};
use Support::{Acts, Looks, Nothing};
use ValueKind::{Array, Choice, Colour, Flag, Key, Number, Style, Text};

/// The narrowest thing that an option can be set on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Server,
    Session,
    Window,
    /// A window option that a pane can override.
    Pane,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Text,
    Flag,
    /// With its lowest value.
    Number(i64),
    /// One of these words, which spaces separate.
    Choice(&'static str),
    Key,
    Colour,
    Style,
    /// With the characters that separate items in one value.
    Array(&'static str),
    /// An array of commands.
    Hook,
}

/// What setting an option does, beyond storing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    Acts,
    /// It would change only how tmux looks.
    Looks,
    /// Nothing, for this reason.
    Nothing(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Definition {
    pub name: &'static str,
    pub level: Level,
    pub kind: ValueKind,
    /// An array has an item on each line.
    pub default: &'static str,
    pub effect: Support,
}

const TERMINAL: Support = Nothing("pterm asks the terminal what it can do, and passes that on");
const ALERTS: Support = Nothing("pterm has its own rules for what needs a person: see pterm inbox");
const SCROLL_MODE: Support = Nothing("pterm's scroll mode and prompt have their own keys and settings");
const TIMING: Support = Nothing("pterm has its own timing for keys and messages");
const SIZE: Support = Nothing("a window has the size of whoever typed in it last");
const LIFETIME: Support = Nothing("a workspace lasts until its last pane ends, and its clients then leave");
const NO_LOCK: Support = Nothing("pterm has no lock screen");
const TITLES: Support = Nothing("pterm always passes on the titles that programs set");
const PRESETS: Support = Nothing("pterm's preset layouts take only the main pane's size");
const NO_EVENT: Support = Nothing("pterm does not report this event");

const ACTION: ValueKind = Choice("none any current other");
const VISUAL: ValueKind = Choice("off on both");
const KEYS: ValueKind = Choice("emacs vi");
const LINES: ValueKind = Choice("single double heavy simple rounded padded none");
const CURSOR: ValueKind =
    Choice("default blinking-block block blinking-underline underline blinking-bar bar");
const COUNT: ValueKind = Number(0);

type OptionRow = (&'static str, ValueKind, &'static str, Support);

const SERVER: &[OptionRow] = &[
    ("backspace", Key, "C-?", TERMINAL),
    ("buffer-limit", Number(1), "50", Acts),
    (
        "command-alias",
        Array(","),
        "split-pane=split-window\nsplitp=split-window\nserver-info=show-messages -JT\n\
         info=show-messages -JT\nchoose-window=choose-tree -w\nchoose-session=choose-tree -s",
        Acts,
    ),
    ("codepoint-widths", Array(","), "", TERMINAL),
    ("copy-command", Text, "", Nothing("set copy_command in pterm.toml")),
    ("default-client-command", Text, "new-session", Acts),
    ("default-terminal", Text, "xterm-256color", Nothing("TERM is always xterm-256color")),
    ("editor", Text, "/usr/bin/vi", Nothing("pterm starts no editor")),
    ("escape-time", COUNT, "10", Nothing("Esc has no delay")),
    ("exit-empty", Flag, "on", Acts),
    ("exit-unattached", Flag, "off", LIFETIME),
    ("extended-keys", Choice("off on always"), "off", TERMINAL),
    ("extended-keys-format", Choice("csi-u xterm"), "xterm", TERMINAL),
    ("focus-events", Flag, "off", TERMINAL),
    ("history-file", Text, "", SCROLL_MODE),
    ("input-buffer-size", Number(1 << 20), "1048576", TERMINAL),
    ("message-limit", COUNT, "1000", Nothing("pterm keeps no log of messages")),
    ("prefix-timeout", COUNT, "0", TIMING),
    ("prompt-history-limit", COUNT, "100", SCROLL_MODE),
    ("set-clipboard", Choice("off external on"), "external", TERMINAL),
    ("terminal-overrides", Array(","), "linux*:AX@", TERMINAL),
    (
        "terminal-features",
        Array(","),
        "xterm*:clipboard:ccolour:cstyle:focus:title\nscreen*:title\nrxvt*:ignorefkeys",
        TERMINAL,
    ),
    ("user-keys", Array(","), "", TERMINAL),
    ("variation-selector-always-wide", Flag, "on", TERMINAL),
];

const SESSION: &[OptionRow] = &[
    ("activity-action", ACTION, "other", ALERTS),
    ("assume-paste-time", COUNT, "1", TIMING),
    ("base-index", COUNT, "0", Acts),
    ("bell-action", ACTION, "any", ALERTS),
    ("default-command", Text, "", Acts),
    ("default-shell", Text, "/bin/sh", Acts),
    ("default-size", Text, "80x24", Acts),
    ("destroy-unattached", Choice("off on keep-last keep-group"), "off", LIFETIME),
    ("detach-on-destroy", Choice("off on no-detached previous next"), "on", LIFETIME),
    ("display-panes-active-colour", Colour, "red", Looks),
    ("display-panes-colour", Colour, "blue", Looks),
    ("display-panes-time", Number(1), "1000", TIMING),
    ("display-time", COUNT, "750", TIMING),
    ("history-limit", COUNT, "2000", Acts),
    ("initial-repeat-time", COUNT, "0", TIMING),
    ("key-table", Text, "root", Nothing("only the key tables root and prefix are used")),
    ("lock-after-time", COUNT, "0", NO_LOCK),
    ("lock-command", Text, "lock -np", NO_LOCK),
    ("message-command-style", Style, "bg=black,fg=yellow", Looks),
    ("message-line", Choice("0 1 2 3 4"), "0", Looks),
    ("message-style", Style, "bg=yellow,fg=black", Looks),
    ("mouse", Flag, "off", Acts),
    ("prefix", Key, "C-b", Acts),
    ("prefix2", Key, "None", Acts),
    ("renumber-windows", Flag, "off", Acts),
    ("repeat-time", COUNT, "500", TIMING),
    ("set-titles", Flag, "off", TITLES),
    ("set-titles-string", Text, "#T", TITLES),
    ("silence-action", ACTION, "other", ALERTS),
    ("status", Choice("off on 2 3 4 5"), "on", Acts),
    ("status-bg", Colour, "default", Looks),
    ("status-fg", Colour, "default", Looks),
    ("status-format", Array(""), "#{T:status-left}#{W:#{T:window-status-format} }#{T:status-right}", Looks),
    ("status-interval", COUNT, "15", Looks),
    ("status-justify", Choice("left centre right absolute-centre"), "left", Looks),
    ("status-keys", KEYS, "emacs", SCROLL_MODE),
    ("status-left", Text, "[#{session_name}] ", Looks),
    ("status-left-length", COUNT, "10", Looks),
    ("status-left-style", Style, "default", Looks),
    ("status-position", Choice("top bottom"), "bottom", Acts),
    ("status-right", Text, "%H:%M", Looks),
    ("status-right-length", COUNT, "40", Looks),
    ("status-right-style", Style, "default", Looks),
    ("status-style", Style, "bg=green,fg=black", Looks),
    ("prompt-cursor-colour", Colour, "cyan", Looks),
    ("prompt-cursor-style", CURSOR, "default", Looks),
    (
        "update-environment",
        Array(" ,"),
        "DISPLAY\nKRB5CCNAME\nMSYSTEM\nSSH_ASKPASS\nSSH_AUTH_SOCK\nSSH_AGENT_PID\nSSH_CONNECTION\nWINDOWID\nXAUTHORITY",
        Nothing("a program gets the whole environment of whoever starts it"),
    ),
    ("visual-activity", VISUAL, "off", ALERTS),
    ("visual-bell", VISUAL, "off", ALERTS),
    ("visual-silence", VISUAL, "off", ALERTS),
    ("word-separators", Text, "!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~", SCROLL_MODE),
];

const WINDOW: &[OptionRow] = &[
    ("aggressive-resize", Flag, "off", SIZE),
    ("automatic-rename", Flag, "on", Acts),
    ("automatic-rename-format", Text, "#{pane_current_command}", Looks),
    ("clock-mode-colour", Colour, "blue", Looks),
    ("clock-mode-style", Choice("12 24 12-with-seconds 24-with-seconds"), "24", Looks),
    ("copy-mode-current-match-style", Style, "bg=magenta,fg=black", Looks),
    ("copy-mode-mark-style", Style, "bg=red,fg=black", Looks),
    ("copy-mode-match-style", Style, "bg=cyan,fg=black", Looks),
    ("copy-mode-position-style", Style, "#{E:mode-style}", Looks),
    ("copy-mode-selection-style", Style, "#{E:mode-style}", Looks),
    ("fill-character", Text, "", Looks),
    ("main-pane-height", Text, "24", Acts),
    ("main-pane-width", Text, "80", Acts),
    ("menu-border-lines", LINES, "single", Looks),
    ("menu-border-style", Style, "default", Looks),
    ("menu-selected-style", Style, "bg=yellow,fg=black", Looks),
    ("menu-style", Style, "default", Looks),
    ("mode-keys", KEYS, "emacs", SCROLL_MODE),
    ("mode-style", Style, "noattr,bg=yellow,fg=black", Looks),
    ("monitor-activity", Flag, "off", ALERTS),
    ("monitor-bell", Flag, "on", ALERTS),
    ("monitor-silence", COUNT, "0", ALERTS),
    ("other-pane-height", Text, "0", Acts),
    ("other-pane-width", Text, "0", Acts),
    ("pane-active-border-style", Style, "fg=green", Looks),
    ("pane-base-index", COUNT, "0", Acts),
    ("pane-border-indicators", Choice("off colour arrows both"), "colour", Looks),
    ("pane-border-lines", Choice("single double heavy simple number spaces"), "single", Looks),
    ("pane-border-status", Choice("off top bottom"), "off", Acts),
    ("pane-border-style", Style, "default", Looks),
    ("pane-scrollbars", Choice("off modal on"), "off", Looks),
    ("pane-scrollbars-position", Choice("right left"), "right", Looks),
    ("pane-status-current-style", Style, "default", Looks),
    ("pane-status-style", Style, "default", Looks),
    ("popup-border-lines", LINES, "single", Looks),
    ("popup-border-style", Style, "default", Looks),
    ("popup-style", Style, "default", Looks),
    ("session-status-current-style", Style, "default", Looks),
    ("session-status-style", Style, "default", Looks),
    ("tiled-layout-max-columns", COUNT, "0", PRESETS),
    ("window-size", Choice("largest smallest manual latest"), "latest", Acts),
    ("window-status-activity-style", Style, "reverse", Looks),
    ("window-status-bell-style", Style, "reverse", Looks),
    ("window-status-current-format", Text, "#I:#W#F", Looks),
    ("window-status-current-style", Style, "default", Looks),
    ("window-status-format", Text, "#I:#W#F", Looks),
    ("window-status-last-style", Style, "default", Looks),
    ("window-status-separator", Text, " ", Looks),
    ("window-status-style", Style, "default", Looks),
    ("wrap-search", Flag, "on", SCROLL_MODE),
    ("xterm-keys", Flag, "on", TERMINAL),
];

const PANE: &[OptionRow] = &[
    ("allow-passthrough", Choice("off on all"), "off", Nothing("pterm always reads what is passed through")),
    ("allow-rename", Flag, "off", Nothing("programs cannot rename windows")),
    ("allow-set-title", Flag, "on", TITLES),
    ("alternate-screen", Flag, "on", TERMINAL),
    ("copy-mode-position-format", Text, "", Looks),
    ("cursor-colour", Colour, "none", Looks),
    ("cursor-style", CURSOR, "default", Looks),
    ("pane-border-format", Text, "#P #T", Looks),
    ("pane-colours", Array(" ,"), "", Looks),
    ("pane-scrollbars-style", Style, "bg=black,fg=white,width=1,pad=0", Looks),
    ("remain-on-exit", Choice("off on failed"), "off", Acts),
    ("remain-on-exit-format", Text, "", Looks),
    ("scroll-on-clear", Flag, "on", Nothing("history loses nothing to a clear")),
    ("synchronize-panes", Flag, "off", Acts),
    ("window-active-style", Style, "default", Looks),
    ("window-style", Style, "default", Looks),
];

/// Hooks, whose names white space separates.
const HOOKS: [(Level, Support, &str); 6] = [
    (
        Session,
        Acts,
        "after-bind-key after-capture-pane after-copy-mode after-display-message after-display-panes
         after-kill-pane after-list-buffers after-list-clients after-list-keys after-list-panes
         after-list-sessions after-list-windows after-load-buffer after-new-session after-new-window
         after-paste-buffer after-pipe-pane after-refresh-client after-rename-session after-rename-window
         after-resize-pane after-resize-window after-save-buffer after-select-layout after-select-pane
         after-select-window after-send-keys after-set-buffer after-set-environment after-set-hook
         after-set-option after-show-environment after-show-messages after-show-options after-split-window
         after-unbind-key alert-bell client-attached client-detached client-resized client-session-changed
         command-error session-closed session-created session-renamed session-window-changed window-linked
         window-unlinked",
    ),
    (
        Session,
        NO_EVENT,
        "after-lock-server after-queue alert-activity alert-silence client-active client-dark-theme
         client-focus-in client-focus-out client-light-theme",
    ),
    (Window, Acts, "window-layout-changed window-pane-changed window-renamed window-resized"),
    (Pane, Acts, "pane-died pane-exited pane-title-changed"),
    (Pane, NO_EVENT, "pane-focus-in pane-focus-out pane-set-clipboard"),
    (Pane, SCROLL_MODE, "pane-mode-changed"),
];

/// Every option, and then every hook.
pub fn all() -> impl Iterator<Item = Definition> {
    let levels = [(Server, SERVER), (Session, SESSION), (Window, WINDOW), (Pane, PANE)];
    let options = levels.into_iter().flat_map(|(level, rows)| {
        rows.iter().map(move |&(name, kind, default, effect)| Definition {
            name,
            level,
            kind,
            default,
            effect,
        })
    });
    let hooks = HOOKS.into_iter().flat_map(|(level, effect, names)| {
        names.split_whitespace().map(move |name| Definition {
            name,
            level,
            kind: ValueKind::Hook,
            default: "",
            effect,
        })
    });
    options.chain(hooks)
}
