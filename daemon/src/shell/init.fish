# pterm's start-up file for fish, read after the user's.
# The variables above it come from the daemon: see script.rs.

set -gx __PTERM_HOOKS $__pterm_id
test -n "$__pterm_tty"; or set -g __pterm_tty (command tty)
set -g __pterm_serial 0

if test -n "$PTERM_TMUX_BIN" -a "$PATH[1]" != "$PTERM_TMUX_BIN"
    set -gx PATH $PTERM_TMUX_BIN $PATH
end

function __pterm_mark
    printf '\e]133;%s%s\a' $argv[1] $__pterm_suffix >$__pterm_tty
end

# Prints its argument in the form that a mark can carry.
function __pterm_escape
    set -l lines (string sub --length 1000 -- $argv[1] | string replace -a % %25 | string replace -a ';' %3B)
    echo (string join -- %0A $lines | string replace -ar '[[:cntrl:]]' ' ')
end

function __pterm_prompt
    set -g __pterm_serial (math $__pterm_serial + 1)
    __pterm_mark "A;$argv[1];$__pterm_serial"
end

function __pterm_on_prompt --on-event fish_prompt
    __pterm_prompt $status
    __pterm_bind
end

# After these fish draws a new prompt without the event.
function __pterm_on_cancel --on-event fish_cancel
    __pterm_prompt 130
end

function __pterm_on_error --on-event fish_posterror
    __pterm_prompt 123
end

function __pterm_typed --on-event fish_preexec
    set -q __pterm_staged; and return
    __pterm_mark "T;"(__pterm_escape $argv[1])";cwd="(__pterm_escape $PWD)
end

# These are Ctrl-Alt-Shift with F10, F11 and F12. fish 4 drops sequences that are no key.
function __pterm_bind
    for mode in default insert visual replace
        bind --mode $mode \e\[21\;8~ cancel
        bind --mode $mode \e\[23\;8~ __pterm_clear
        bind --mode $mode \e\[24\;8~ __pterm_load
    end
end

function __pterm_clear
    if string length --quiet -- (commandline)
        set -g __pterm_aside (commandline | string collect)
        set -g __pterm_point (commandline --cursor)
    end
    commandline --replace ''
end

function __pterm_load
    # If nothing can be loaded, the last command must not run again.
    set -g __pterm_line true
    set -g __pterm_number 0
    if test -n "$__pterm_reader"
        command sh -c $__pterm_reader | source
    else
        source $__pterm_file
    end
    set -g __pterm_staged
    # The cursor is saved where the text will go, with room below so that nothing scrolls till then.
    printf '\eD\eD\eM\eM\e7' >$__pterm_tty
    # The leading space keeps it out of the history.
    commandline --replace ' eval $_pt'
    set -g _pt "$__pterm_line; __pterm_end"
    commandline --function execute
end

function __pterm_begin
    printf '\e8\e[J%s\n' $__pterm_shown >$__pterm_tty
    if functions -q fish_title
        printf '\e]0;%s\a' (fish_title $__pterm_shown | string join ' ') >$__pterm_tty
    end
    set -g __pterm_pwd $PWD
    test -z "$__pterm_cwd"; or __pterm_enter
    set -l failed $status
    __pterm_mark "C;$__pterm_number;nl;cwd="(__pterm_escape $PWD)
    if test $failed != 0
        # The second try only makes the error part of the command's output.
        builtin cd -- $__pterm_cwd
        set -g __pterm_text false
    end
    # This test must follow the mark: see `withdraw` in stage.rs.
    test -e "$__pterm_file.withdrawn"; and set -g __pterm_text false
    # Many commands leave the status as it is.
    return 0
end

# Changes to the command's directory, and lets the tools that set variables by directory see that.
function __pterm_enter
    builtin cd -- $__pterm_cwd 2>/dev/null; or return
    for hook in __direnv_export_eval __mise_env_eval
        functions -q $hook; and $hook
    end
    return 0
end

# Sets these variables to `cat` until the command ends.
function __pterm_no_pager
    for name in $argv
        if set -qg $name
            set -ga __pterm_undo "set -g $name "(string escape -- "$$name")
        else
            set -ga __pterm_undo "set -eg $name"
        end
        set -gx $name cat
    end
    return 0
end

function __pterm_end
    set -l code $status
    __pterm_mark "D;$code;$__pterm_number;nl"
    set -g __pterm_staged ended
    return $code
end

function __pterm_restore --on-event fish_postexec
    set -l code $status
    set -q __pterm_staged; or return
    # The event also comes after `exit`, which must not look like a command that the shell outlived.
    if test $code = 130 -a "$__pterm_staged" != ended
        __pterm_mark "D;$code;$__pterm_number;nl"
    end
    set -e __pterm_staged
    eval $__pterm_undo\;
    set -g __pterm_undo
    test -z "$__pterm_cwd"; or builtin cd -- $__pterm_pwd
    if set -q __pterm_aside[1]
        commandline --replace -- $__pterm_aside
        commandline --cursor $__pterm_point
        set -e __pterm_aside
    end
end
