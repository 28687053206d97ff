# pterm's start-up file for bash. The variables above it come from the daemon: see script.rs.
# A staged command forks nothing. Hooks run with stderr discarded, so that `set -x` does not show them,
# and with stdout discarded, so that bash-preexec does not take them for typed commands.
# bash copies a function at each call, so what is seldom needed has functions of its own.

export __PTERM_HOOKS=$__pterm_id
[[ $__pterm_tty ]] || __pterm_tty=$(command tty)

if [[ $__pterm_late ]]; then
    # The line that loaded this file is not the user's.
    case $(builtin history 1) in *pterm-hooks* | *';pterm='*) builtin history -d -1 2>/dev/null ;; esac
elif [[ -o posix ]]; then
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
__pterm_close=$__pterm_suffix$'\a\002'
__pterm_save=$'\001\e7\002'
__pterm_hook='{ __pterm_prompt && :; } 3>&2 >/dev/null 2>&1'
__pterm_serial=0
__pterm_running=
__pterm_aside=
__pterm_checked=
__pterm_escaped_pwd=

__pterm_mark() {
    builtin printf '\e]133;%s%s\a' "$1" "$__pterm_suffix" >"$__pterm_tty"
}

# Sets __pterm_field to $1 in the form that a mark can carry.
__pterm_escape() {
    __pterm_field=${1//'%'/%25}
    __pterm_field=${__pterm_field//;/%3B}
    __pterm_field=${__pterm_field//$'\n'/%0A}
    __pterm_field=${__pterm_field//[[:cntrl:]]/ }
}

# Unlike an assignment, this does not abort its caller when the variable is read-only.
__pterm_is_writable() {
    builtin printf -v "$1" %s "${!1-}"
}

__pterm_status() {
    return "$__pterm_last"
}

# Runs last before each prompt.
__pterm_prompt() {
    __pterm_last=$? __pterm_by_hand=1 __pterm_history=${HISTCMD-} __pterm_serial=$((__pterm_serial + 1))
    [[ $__pterm_running ]] && __pterm_restore
    [[ $__pterm_checked == "${PS1-}${PS0-}${PROMPT_COMMAND[*]-}$SHELLOPTS${BASHOPTS-}" && -t 3 ]] || __pterm_repair
}

# Repairs what commands and other hooks have overwritten.
__pterm_repair() {
    [[ -o emacs || -o vi ]] || set -o emacs
    if __pterm_decorate && __pterm_arm; then
        __pterm_checked=$PS1$PS0${PROMPT_COMMAND[*]}$SHELLOPTS${BASHOPTS-}
    else
        # PS1 cannot carry the mark, or a later hook may yet replace it.
        __pterm_checked='' __pterm_rewind=
        __pterm_mark "A;$__pterm_last;$__pterm_serial"
    fi
}

# Puts the marks into the prompts, and fails if PS1 cannot carry one. Descriptor 3 is where prompts go.
__pterm_decorate() {
    __pterm_is_writable PS1 && __pterm_is_writable PS0 || return
    if ! builtin shopt -q promptvars || [[ ! -t 3 ]]; then
        PS1=${PS1//"$__pterm_ps1_start"/} PS0=${PS0//"$__pterm_ps0"/}
        PS1=${PS1//"$__pterm_ps1_end"/}
        return 1
    fi
    if [[ $PS1 != "$__pterm_ps1_start"*"$__pterm_ps1_end" ]]; then
        PS1=${PS1//"$__pterm_ps1_start"/}
        PS1=$__pterm_ps1_start${PS1//"$__pterm_ps1_end"/}$__pterm_ps1_end
    fi
    [[ $PS0 == *"$__pterm_ps0"* ]] || PS0+=$__pterm_ps0
    __pterm_rewind=$'\e8\e[B\e[A\e[J'
}

# Makes the hook the last one, and fails if it was not.
__pterm_arm() {
    local index
    [[ ${PROMPT_COMMAND[*]-} == *"$__pterm_hook" ]] && return
    if ! __pterm_is_writable PROMPT_COMMAND; then
        [[ ${PROMPT_COMMAND[*]} == *"$__pterm_hook"* ]] || __pterm_do_without_hook 3>"$__pterm_tty"
    elif ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)); then
        PROMPT_COMMAND=$PROMPT_COMMAND$'\n'$__pterm_hook
    else
        # Never element 0, which a plain assignment replaces.
        for index in "${!PROMPT_COMMAND[@]}"; do
            [[ $index == 0 || ${PROMPT_COMMAND[index]} != "$__pterm_hook" ]] || unset 'PROMPT_COMMAND[index]'
        done
        PROMPT_COMMAND+=("$__pterm_hook")
    fi
    return 1
}

# With a read-only PROMPT_COMMAND, the expansion of PS1 does the hook's counting.
__pterm_do_without_hook() {
    __pterm_is_writable PS1 && PS1=${PS1//"$__pterm_ps1_start"/}
    __pterm_ps1_start='${__pterm_open:+$__pterm_open$?;'
    __pterm_ps1_start+='$((__pterm_by_hand = 1, __pterm_history = HISTCMD, ++__pterm_serial))$__pterm_close}'
    __pterm_decorate
}

# Only the history knows a typed line. One that it left out stays unnamed.
__pterm_typed() {
    local number text
    IFS=$' *\n' builtin read -r -d '' number text <<<"$(HISTTIMEFORMAT='' builtin history 1)" || :
    [[ $number == "$__pterm_history" ]] || text=
    __pterm_escape "${text:0:1000}"
    text=$__pterm_field
    __pterm_escape "$PWD"
    __pterm_mark "T;$text;cwd=$__pterm_field"
}

__pterm_bind() {
    local keymap
    for keymap in emacs vi-insert vi-command; do builtin bind -m "$keymap" "$@"; done
}

# Swaps the line for an alias that stays out of the history. One character cannot wrap.
__pterm_load() {
    set +e
    __pterm_by_hand='' __pterm_ignored=${HISTIGNORE-}
    builtin printf -v HISTIGNORE %s "]:$__pterm_ignored" || :
    builtin shopt -s expand_aliases
    builtin alias ']=\. "$__pterm_file"; { __pterm_end && :; } 2>/dev/null'
    [[ $READLINE_LINE$__pterm_running$__pterm_reader${preexec_functions+set} ]] && __pterm_load_more
    READLINE_LINE=']'
}

__pterm_load_more() {
    [[ $__pterm_running ]] && __pterm_restore
    if [[ $READLINE_LINE ]]; then
        __pterm_aside=$READLINE_LINE __pterm_point=$READLINE_POINT
        # Readline keeps the rest of a macro for the next prompt, where no program can read it.
        __pterm_bind '"\e[9902~": "\e[9903~\e[9904~"'
    fi
    # bash-preexec reads a command from the history, and so would report the last typed one again.
    if [[ ${preexec_functions+set} ]]; then
        __pterm_preexecs=("${preexec_functions[@]}") preexec_functions=()
    fi
    if [[ $__pterm_reader ]]; then
        __pterm_code=$(command sh -c "$__pterm_reader")
        builtin alias ']=\. /dev/fd/97 97<<<"$__pterm_code"; { __pterm_end && :; } 2>/dev/null'
    fi
}

__pterm_put_back() {
    [[ $__pterm_running ]] && return
    READLINE_LINE=$__pterm_aside READLINE_POINT=$__pterm_point
    __pterm_bind '"\e[9902~": "\e[9903~"'
}

__pterm_begin() {
    __pterm_running=1 __pterm_options=$- __pterm_undo='' __pterm_before=${__pterm_rewind-}$__pterm_shown$'\n'
    builtin unalias ']' || :
    builtin printf -v HISTIGNORE %s "$__pterm_ignored" || :
    [[ $__pterm_cwd${__pterm_preexecs+set} || $PWD != "$__pterm_escaped_pwd" ]] && __pterm_prepare
    builtin printf '%s\e]133;C;%s;nl;cwd=%s%s\a' \
        "$__pterm_before" "$__pterm_number" "$__pterm_field" "$__pterm_suffix" >"$__pterm_tty"
    # The test for the file must follow the mark: see `withdraw` in stage.rs.
    [[ -e $__pterm_file.withdrawn || $__pterm_options == *[ax]* || $__pterm_cwd ]] && __pterm_adjust_text
    # Functions must inherit the error trap.
    set -E +x
}

# Does what precedes the command's mark, and leaves the directory's name in __pterm_field.
__pterm_prepare() {
    [[ ${__pterm_preexecs+set} ]] && preexec_functions=("${__pterm_preexecs[@]}")
    builtin unset __pterm_preexecs
    if [[ $__pterm_cwd ]]; then
        builtin printf %s "$__pterm_before" >"$__pterm_tty"
        __pterm_before='' __pterm_pwd=$PWD __pterm_oldpwd=${OLDPWD-} __pterm_entered=1
        __pterm_enter >"$__pterm_tty" || __pterm_entered=
    fi
    __pterm_escaped_pwd=$PWD
    __pterm_escape "$PWD"
}

__pterm_adjust_text() {
    if [[ -e $__pterm_file.withdrawn ]]; then
        __pterm_text='! :'
    elif [[ $__pterm_cwd && ! $__pterm_entered ]]; then
        # The second try only makes the error part of the command's output.
        builtin cd -- "$__pterm_cwd" 2>"$__pterm_tty"
        __pterm_text='! :'
    fi
    # Tracing starts after the `eval`.
    [[ $__pterm_options != *x* ]] || __pterm_text=$'set -x\n'$__pterm_text
    [[ $__pterm_options != *a* ]] || export -n "${!__pterm_@}"
}

# Changes to the command's directory, and lets the tools that set variables by directory see that.
__pterm_enter() {
    builtin cd -- "$__pterm_cwd" || return
    local hook
    for hook in _direnv_hook _mise_hook; do
        ! builtin declare -F "$hook" >/dev/null || "$hook" 2>&1
    done
    return 0
}

# Sets these variables to `cat` until the command ends.
__pterm_no_pager() {
    [[ ${PAGER-}${GIT_PAGER-}${MANPAGER-}${SYSTEMD_PAGER-}${GH_PAGER-}${AWS_PAGER-}${PSQL_PAGER-} == \
        catcatcatcatcatcatcat ]] || __pterm_lend_cat "$@"
}

__pterm_lend_cat() {
    local name
    for name; do
        if [[ ! ${!name+set} ]]; then
            __pterm_undo+="builtin unset $name;"
        elif [[ ${!name} != cat ]] && __pterm_is_writable "$name"; then
            builtin printf -v __pterm_undo '%s%s=%q;' "$__pterm_undo" "$name" "${!name}"
        else
            continue
        fi
        builtin export "$name=cat"
    done
}

__pterm_end() {
    __pterm_last=$?
    [[ $__pterm_running ]] || return "$__pterm_last"
    builtin printf '\e]133;D;%s;%s;nl%s\a' "$__pterm_last" "$__pterm_number" "$__pterm_suffix" >"$__pterm_tty"
    __pterm_restore
    [[ ${PROMPT_COMMAND[*]-} == *"$__pterm_hook" ]] || __pterm_arm
    return "$__pterm_last"
}

__pterm_restore() {
    __pterm_running=
    set +e
    [[ $__pterm_options == *u* ]] || set +u
    [[ $__pterm_options == *E* ]] || set +E
    [[ ! $__pterm_undo ]] || builtin eval "$__pterm_undo"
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

# A start-up file that makes PROMPT_COMMAND read-only then keeps the hook in it.
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)) || __pterm_arm 2>/dev/null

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
    [[ ! ${PTERM_TMUX_BIN-} || $PATH == "$PTERM_TMUX_BIN":* ]] || PATH=$PTERM_TMUX_BIN:$PATH
    [[ -o emacs || -o vi ]] || set -o emacs
    __pterm_bind '"\e[9900~": "\e[9901~\e[9902~"'
    __pterm_bind -x '"\e[9901~": { __pterm_load && :; } >/dev/null 2>&1'
    __pterm_bind '"\e[9902~": "\e[9903~"'
    __pterm_bind '"\e[9903~": accept-line'
    __pterm_bind -x '"\e[9904~": { __pterm_put_back && :; } >/dev/null 2>&1'
    __pterm_arm || :
} 2>/dev/null
