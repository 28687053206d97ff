# pterm's start-up file for fish, read after the user's. The variables above it come from the daemon.

set -g __pterm_serial 0

function __pterm_mark
    printf '\e]133;%s;pterm=%s\a' $argv[1] $__pterm_key >/dev/tty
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
    set -l lines (string sub --length 1000 -- $argv[1] | string replace -a % %25 | string replace -a ';' %3B)
    __pterm_mark "T;"(string join -- %0A $lines | string replace -ar '[[:cntrl:]]' ' ')
end

function __pterm_bind
    for mode in default insert visual replace
        bind --mode $mode \e\[9900~ cancel
        bind --mode $mode \e\[9901~ __pterm_clear
        bind --mode $mode \e\[9902~ __pterm_load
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
    source $__pterm_file
    set -g __pterm_staged
    # The cursor is saved where the text will go, with room below so that nothing scrolls till then.
    printf '\eD\eD\eM\eM\e7' >/dev/tty
    # The leading space keeps it out of the history.
    commandline --replace ' eval $_pt'
    set -g _pt "$__pterm_line; __pterm_end"
    commandline --function execute
end

function __pterm_begin
    printf '\e8\e[J%s\n' $__pterm_shown >/dev/tty
    if functions -q fish_title
        printf '\e]0;%s\a' (fish_title $__pterm_shown | string join ' ') >/dev/tty
    end
    __pterm_mark "C;$__pterm_number;nl"
    if test -n "$__pterm_cwd"
        set -g __pterm_pwd $PWD
        builtin cd -- $__pterm_cwd; or set -g __pterm_text false
    end
    # Many commands leave the status as it is.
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
    test -z "$__pterm_cwd"; or builtin cd -- $__pterm_pwd
    if set -q __pterm_aside[1]
        commandline --replace -- $__pterm_aside
        commandline --cursor $__pterm_point
        set -e __pterm_aside
    end
end
