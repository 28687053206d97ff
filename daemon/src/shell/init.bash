# pterm's start-up file for bash. The variables above it come from the daemon.
# Nothing forks on the way of a staged command. Hooks run with stderr closed off, against `set -x`.

if [[ -o posix ]]; then
    # POSIX mode only served to have this file read.
    set +o posix
    shopt -u inherit_errexit 2>/dev/null
    [[ $HISTFILE == ~/.sh_history ]] && HISTFILE=~/.bash_history
    if [[ ${__PTERM_ENV+set} ]]; then ENV=$__PTERM_ENV; else unset ENV; fi
    unset __PTERM_ENV
fi

# The prompt's mark is part of PS1, since only then has readline switched the echo off. The end of
# PS1 saves the cursor, so that a staged command's text can be written over the line that stands
# in for it. These expand to nothing in a nested shell that inherits the prompts.
__pterm_ps1_start='${__pterm_open:+$__pterm_open$?;$__pterm_serial$__pterm_close}'
__pterm_ps1_end='${__pterm_save-}'
__pterm_ps0='${__pterm_by_hand:+$({ __pterm_typed; } 2>/dev/null)}'
__pterm_open=$'\001\e]133;A;'
__pterm_close=";pterm=$__pterm_key"$'\a\002'
__pterm_save=$'\001\e7\002'
__pterm_hook='{ __pterm_prompt && :; } 3>&2 2>/dev/null'
__pterm_serial=0
__pterm_running=
__pterm_aside=

__pterm_mark() {
    builtin printf '\e]133;%s;pterm=%s\a' "$1" "$__pterm_key" >/dev/tty
}

__pterm_status() {
    return "$__pterm_last"
}

# Runs last before each prompt, and repairs what commands and other hooks have overwritten.
__pterm_prompt() {
    local status=$?
    [[ $__pterm_running ]] && __pterm_restore
    __pterm_by_hand=1
    __pterm_history=${HISTCMD-}
    ((++__pterm_serial))
    [[ -o emacs || -o vi ]] || set -o emacs
    PS1=${PS1-} PS0=${PS0-} __pterm_rewind=
    if builtin shopt -q promptvars && [[ -t 3 ]]; then
        if [[ $PS1 != "$__pterm_ps1_start"*"$__pterm_ps1_end" ]]; then
            PS1=${PS1//"$__pterm_ps1_start"/}
            PS1=$__pterm_ps1_start${PS1//"$__pterm_ps1_end"/}$__pterm_ps1_end
        fi
        [[ $PS0 == *"$__pterm_ps0"* ]] || PS0+=$__pterm_ps0
        __pterm_arm && __pterm_rewind=$'\e8\e[B\e[A\e[J' && return
    else
        PS1=${PS1//"$__pterm_ps1_start"/} PS0=${PS0//"$__pterm_ps0"/}
        PS1=${PS1//"$__pterm_ps1_end"/}
    fi
    # PS1 cannot carry the mark, or a later hook may yet replace it.
    __pterm_mark "A;$status;$__pterm_serial"
}

# Makes the hook the last one, and fails if it was not. Only bash-preexec's must come after it.
__pterm_arm() {
    local after=__bp_interactive_mode index
    [[ ${PROMPT_COMMAND[*]-} == *"$__pterm_hook" || ${PROMPT_COMMAND[*]-} == *"$__pterm_hook $after" ]] && return
    if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)); then
        PROMPT_COMMAND=${PROMPT_COMMAND-}$'\n'$__pterm_hook
        return 1
    fi
    [[ " ${PROMPT_COMMAND[*]-} " == *" $after "* ]] || after=
    for index in "${!PROMPT_COMMAND[@]}"; do
        case ${PROMPT_COMMAND[index]} in "$__pterm_hook" | "$after") unset 'PROMPT_COMMAND[index]' ;; esac
    done
    # Never element 0, which a plain assignment replaces.
    PROMPT_COMMAND[0]=${PROMPT_COMMAND[0]-}
    PROMPT_COMMAND+=("$__pterm_hook" ${after:+"$after"})
    return 1
}

# Only the history knows a typed line. One that it left out stays unnamed.
__pterm_typed() {
    local number text
    IFS=$' *\n' builtin read -r -d '' number text <<<"$(HISTTIMEFORMAT='' builtin history 1)" || :
    [[ $number == "$__pterm_history" ]] || text=
    text=${text:0:1000}
    text=${text//'%'/%25}
    text=${text//;/%3B}
    text=${text//$'\n'/%0A}
    __pterm_mark "T;${text//[[:cntrl:]]/ }"
}

__pterm_bind() {
    local keymap
    for keymap in emacs vi-insert vi-command; do builtin bind -m "$keymap" "$@"; done
}

# Swaps the line for an alias that stays out of the history. One character cannot wrap.
__pterm_load() {
    set +e
    if [[ $READLINE_LINE ]]; then
        __pterm_aside=$READLINE_LINE __pterm_point=$READLINE_POINT
        # Readline keeps the rest of a macro for the next prompt, where no program can read it.
        __pterm_bind '"\e[9902~": "\e[9903~\e[9904~"'
    fi
    __pterm_by_hand=
    __pterm_ignored=${HISTIGNORE-}
    builtin printf -v HISTIGNORE %s "]:$__pterm_ignored" || :
    builtin shopt -s expand_aliases
    builtin alias ']=\. "$__pterm_file"; { __pterm_end && :; } 2>/dev/null'
    READLINE_LINE=']'
}

__pterm_put_back() {
    [[ $__pterm_running ]] && return
    READLINE_LINE=$__pterm_aside READLINE_POINT=$__pterm_point
    __pterm_bind '"\e[9902~": "\e[9903~"'
}

__pterm_begin() {
    __pterm_running=1 __pterm_options=$SHELLOPTS
    builtin unalias ']' || :
    builtin printf -v HISTIGNORE %s "$__pterm_ignored" || :
    builtin printf '%s%s\n\e]133;C;%s;nl;pterm=%s\a' \
        "$__pterm_rewind" "$__pterm_shown" "$__pterm_number" "$__pterm_key" >/dev/tty
    if [[ $__pterm_cwd ]]; then
        __pterm_pwd=$PWD __pterm_oldpwd=${OLDPWD-}
        builtin cd -- "$__pterm_cwd" 2>/dev/tty || __pterm_text='! :'
    fi
    # Functions must inherit the error trap. Tracing starts after the `eval`.
    set -E +x
    [[ $__pterm_options != *xtrace* ]] || __pterm_text=$'set -x\n'$__pterm_text
    [[ $__pterm_options != *allexport* ]] || export -n "${!__pterm_@}"
}

__pterm_end() {
    __pterm_last=$?
    [[ $__pterm_running ]] || return "$__pterm_last"
    __pterm_mark "D;$__pterm_last;$__pterm_number;nl"
    __pterm_restore
    __pterm_arm
    return "$__pterm_last"
}

__pterm_restore() {
    __pterm_running=
    set +e
    [[ $__pterm_options == *nounset* ]] || set +u
    [[ $__pterm_options == *errtrace* ]] || set +E
    if [[ $__pterm_cwd ]]; then
        builtin cd -- "$__pterm_pwd"
        OLDPWD=$__pterm_oldpwd
    fi
}

# Under `set -e` a failure would end the shell. This returns from each level instead, and lifts
# the option at the top. A trap of the user's own takes its place.
__pterm_fails() {
    __pterm_last=$?
    [[ $__pterm_running && -o errexit && $BASHPID == "$$" ]] || return 1
    ((${#FUNCNAME[@]} > 1)) || ! set +e
}
trap '{ __pterm_fails "$_" && return "$__pterm_last"; } 2>/dev/null' ERR

if shopt -q login_shell; then
    if [[ $__pterm_profile ]]; then
        [[ -r /etc/profile ]] && . /etc/profile
        for __pterm_rcfile in ~/.bash_profile ~/.bash_login ~/.profile; do
            [[ -r $__pterm_rcfile ]] && { . "$__pterm_rcfile"; break; }
        done
    fi
elif [[ $__pterm_rc && -r ${__pterm_rcfile:=$HOME/.bashrc} ]]; then
    . "$__pterm_rcfile"
fi

{
    [[ -o emacs || -o vi ]] || set -o emacs
    __pterm_bind '"\e[9900~": "\e[9901~\e[9902~"'
    __pterm_bind -x '"\e[9901~": { __pterm_load && :; } 2>/dev/null'
    __pterm_bind '"\e[9902~": "\e[9903~"'
    __pterm_bind '"\e[9903~": accept-line'
    __pterm_bind -x '"\e[9904~": { __pterm_put_back && :; } 2>/dev/null'
    __pterm_arm || :
} 2>/dev/null
