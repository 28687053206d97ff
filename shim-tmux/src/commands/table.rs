//! Every command. A usage line is also the command's grammar, so it names exactly the flags that work.

use super::*;

/// Makes specs from rows of `name alias usage [refuses FLAGS] => function;`.
macro_rules! specs {
    ($($name:literal $alias:literal $usage:literal $(refuses $refused:literal)? => $function:path;)*) => {
        &[$(Spec {
            name: $name,
            alias: $alias,
            usage: Usage($usage),
            refused: concat!($($refused)?),
            handler: |cx, args| Box::pin($function(cx, args)),
        },)*]
    };
}

pub const COMMANDS: &[Spec] = specs! {
    "attach-session" "attach" "[-dErx] [-f flags] [-t target-session]" refuses "c" => clients::attach;
    "bind-key" "bind" "[-nr] [-N note] [-T key-table] key [command ...]" => bind::bind;
    "break-pane" "breakp" "[-abdP] [-F format] [-n name] [-s src-pane] [-t dst-window]" => moves::break_pane;
    "capture-pane" "capturep" "[-aCeJMNpqT] [-b buffer] [-E end] [-S start] [-t target-pane]" refuses "P"
        => capture::capture;
    "check-config" "" "[path ...]" => check_config::run;
    "choose-tree" "" "[-GNswZ] [-t target-pane]" refuses "rFfKO" => prompt::choose_tree;
    "clear-history" "clearhist" "[-H] [-t target-pane]" => capture::clear_history;
    "command-prompt" "" "[-1b] [-I input] [-p prompt] [-t target-client] [-T type] [template]" refuses "FkliN"
        => prompt::command_prompt;
    "confirm-before" "confirm" "[-by] [-c key] [-p prompt] [-t target-client] command" => prompt::confirm;
    "copy-mode" "" "[-eHqu] [-t target-pane]" refuses "dMSs" => prompt::copy_mode;
    "delete-buffer" "deleteb" "[-b buffer]" => buffers::delete;
    "detach-client" "detach" "[-a] [-s target-session] [-t target-client]" refuses "EP" => clients::detach;
    "display-message" "display" "[-aClNpv] [-c target-client] [-d delay] [-F format] [-t target-pane] [message]"
        refuses "I" => message::display;
    "display-panes" "displayp" "[-bN] [-d duration] [-t target-client]" => prompt::display_panes;
    "display-popup" "popup" "[-BEkN] [-b lines] [-c target-client] [-d directory] [-e variable] [-h height] \
        [-s style] [-S style] [-t target-pane] [-T title] [-w width] [-x position] [-y position] [command ...]"
        refuses "C" => popup::run;
    "has-session" "has" "[-t target-session]" => lists::has_session;
    "if-shell" "if" "[-bF] [-t target-pane] condition command [command]" => shell::if_shell;
    "join-pane" "joinp" "[-bdfhv] [-l size] [-p percent] [-s src-pane] [-t dst-pane]" => moves::join_pane;
    "kill-pane" "killp" "[-a] [-t target-pane]" => kill::pane;
    "kill-server" "" "" => kill::server;
    "kill-session" "" "[-a] [-t target-session]" refuses "C" => kill::session;
    "kill-window" "killw" "[-a] [-t target-window]" => kill::window;
    "last-pane" "lastp" "[-Z] [-t target-window]" refuses "de" => select::last_pane;
    "last-window" "last" "[-t target-session]" => select::last_window;
    "list-buffers" "lsb" "[-F format] [-f filter]" => buffers::list;
    "list-clients" "lsc" "[-F format] [-f filter] [-t target-session]" => lists::clients;
    "list-commands" "lscm" "[-F format] [command]" => lists::commands;
    "list-keys" "lsk" "[-1aN] [-P prefix] [-T key-table] [key]" => bind::list;
    "list-panes" "lsp" "[-as] [-F format] [-f filter] [-t target-window]" => lists::panes;
    "list-sessions" "ls" "[-F format] [-f filter]" => lists::sessions;
    "list-windows" "lsw" "[-a] [-F format] [-f filter] [-t target-session]" => lists::windows;
    "load-buffer" "loadb" "[-w] [-b buffer] [-t target-client] path" => buffers::load;
    "move-pane" "movep" "[-bdfhv] [-l size] [-p percent] [-s src-pane] [-t dst-pane]" => moves::join_pane;
    "move-window" "movew" "[-abdkr] [-s src-window] [-t dst-window]" => moves::move_window;
    "new-session" "new" "[-AdDEPX] [-c directory] [-e variable] [-F format] [-f flags] [-n window-name] \
        [-s name] [-x width] [-y height] [command ...]" refuses "t" => new::session;
    "new-window" "neww" "[-abdkPS] [-c directory] [-e variable] [-F format] [-n name] [-t target-window] \
        [command ...]" => new::window;
    "next-layout" "nextl" "[-t target-window]" => layout::next;
    "next-window" "next" "[-a] [-t target-session]" => select::next_window;
    "paste-buffer" "pasteb" "[-dpr] [-b buffer] [-s separator] [-t target-pane]" => buffers::paste;
    "pipe-pane" "pipep" "[-IOo] [-t target-pane] [command]" => pipe::run;
    "previous-layout" "prevl" "[-t target-window]" => layout::previous;
    "previous-window" "prev" "[-a] [-t target-session]" => select::previous_window;
    "refresh-client" "refresh" "[-S] [-C size] [-f flags] [-t target-client]" refuses "ABcDlLrRU"
        => clients::refresh;
    "rename-session" "rename" "[-t target-session] name" => rename::session;
    "rename-window" "renamew" "[-t target-window] name" => rename::window;
    "resize-pane" "resizep" "[-DLRUZ] [-x width] [-y height] [-t target-pane] [adjustment]" refuses "MT"
        => resize::pane;
    "resize-window" "resizew" "[-aADLRU] [-x width] [-y height] [-t target-window] [adjustment]" => resize::window;
    "respawn-pane" "respawnp" "[-k] [-c directory] [-e variable] [-t target-pane] [command ...]"
        => new::respawn_pane;
    "respawn-window" "respawnw" "[-k] [-c directory] [-e variable] [-t target-window] [command ...]"
        => new::respawn_window;
    "rotate-window" "rotatew" "[-DUZ] [-t target-window]" => moves::rotate;
    "run-shell" "run" "[-bCE] [-c directory] [-d delay] [-t target-pane] [command]" => shell::run_shell;
    "save-buffer" "saveb" "[-a] [-b buffer] path" => buffers::save;
    "select-layout" "selectl" "[-Enop] [-t target-pane] [layout]" => layout::select;
    "select-pane" "selectp" "[-DeLlMmRUZ] [-P style] [-T title] [-t target-pane]" refuses "dg" => select::pane;
    "select-window" "selectw" "[-lnpT] [-t target-window]" => select::window;
    "send-keys" "send" "[-FHlRX] [-N count] [-t target-pane] [key ...]" refuses "cKM" => send::keys;
    "send-prefix" "" "[-2] [-t target-pane]" => send::prefix;
    "set-buffer" "setb" "[-aw] [-b buffer] [-n name] [-t target-client] [data]" => buffers::set;
    "set-environment" "setenv" "[-Fghru] [-t target-session] name [value]" => environment::set;
    "set-hook" "" "[-agpRuw] [-t target-pane] hook [command]" => set_option::hook;
    "set-option" "set" "[-aFgopqsuUw] [-t target-pane] option [value]" => set_option::run;
    "set-window-option" "setw" "[-aFgoqu] [-t target-window] option [value]" => set_option::for_window;
    "show-buffer" "showb" "[-b buffer]" => buffers::show;
    "show-environment" "showenv" "[-ghs] [-t target-session] [name]" => environment::show;
    "show-hooks" "" "[-gpw] [-t target-pane] [hook]" => show_options::hooks;
    "show-messages" "showmsgs" "[-t target-client]" refuses "JT" => message::show;
    "show-options" "show" "[-AgHpqsvw] [-t target-pane] [option]" => show_options::run;
    "show-window-options" "showw" "[-gv] [-t target-window] [option]" => show_options::for_window;
    "source-file" "source" "[-Fnq] [-t target-pane] path ..." refuses "v" => source::run;
    "split-window" "splitw" "[-bdfhPvZ] [-c directory] [-e variable] [-F format] [-l size] [-p percent] \
        [-t target-pane] [command ...]" refuses "I" => new::split;
    "start-server" "start" "" => source::start_server;
    "swap-pane" "swapp" "[-dDUZ] [-s src-pane] [-t dst-pane]" => moves::swap_pane;
    "swap-window" "swapw" "[-d] [-s src-window] [-t dst-window]" => moves::swap_window;
    "switch-client" "switchc" "[-ElnpZ] [-c target-client] [-t target-session]" refuses "rT" => clients::switch;
    "unbind-key" "unbind" "[-anq] [-T key-table] [key]" => bind::unbind;
    "wait-for" "wait" "[-LSU] channel" => wait::run;
};

/// What the front end runs for itself, in a background process or from an attached client.
pub const INTERNAL: &[Spec] = specs! {
    "pterm-answer" "" "[-y] [-c key] template answer" => prompt::answer;
    "pterm-background" "" "[-e variable] command" => shell::background;
    "pterm-hooks" "" "" => hooks::serve;
    "pterm-pipe" "" "[-IO] [-t target-pane] role command" => pipe::serve;
};

const ONE_PLACE: &str = "a window is in one workspace";
const NO_LOCK: &str = "it has no lock screen";
const NO_MODE: &str = "it has no such mode";
const NO_HISTORY: &str = "its prompt keeps a history of its own";

/// tmux's other commands, each with its alias and the reason.
pub const UNSUPPORTED: &[(&str, &str, &str)] = &[
    ("choose-buffer", "", NO_MODE),
    ("choose-client", "", NO_MODE),
    ("clear-prompt-history", "clearphist", NO_HISTORY),
    ("clock-mode", "", NO_MODE),
    ("customize-mode", "", NO_MODE),
    ("display-menu", "menu", "it has no menus; a popup can run one"),
    ("find-window", "findw", "the key f and pterm grep find text in all sessions"),
    ("link-window", "linkw", ONE_PLACE),
    ("lock-client", "lockc", NO_LOCK),
    ("lock-server", "lock", NO_LOCK),
    ("lock-session", "locks", NO_LOCK),
    ("server-access", "", "its daemon serves one user"),
    ("show-prompt-history", "showphist", NO_HISTORY),
    ("suspend-client", "suspendc", "detach instead"),
    ("unlink-window", "unlinkw", ONE_PLACE),
];
