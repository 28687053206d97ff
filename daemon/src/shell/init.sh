# pterm's $ENV file for sh. The variables above it come from the daemon: see script.rs.
# There are no hooks here: PS1 carries the prompt's mark, and each staged command repairs it.

export __PTERM_HOOKS="$__pterm_id"
[ "$__pterm_tty" ] || __pterm_tty=$(command tty)

if [ -z "$__pterm_late" ]; then
    if [ "${__PTERM_ENV+set}" ]; then ENV=$__PTERM_ENV; else unset ENV; fi
fi
unset __PTERM_ENV

_pt=$__pterm_file
[ -z "$__pterm_reader" ] || _pt='__pterm_last=$?; eval "$(sh -c "$__pterm_reader")"'
__pterm_serial=0
__pterm_running=
# Code that came through the terminal could hold no control characters.
[ "$__pterm_osc" ] || __pterm_osc=$(printf '\033]133;') __pterm_bell=$(printf '\007')
__pterm_open=${__pterm_osc}A\;
__pterm_close=$__pterm_suffix$__pterm_bell
__pterm_newline='
'
if [ "${BASH_VERSION-}" ]; then
    __pterm_open=$(printf '\001')$__pterm_open
    __pterm_close=$__pterm_close$(printf '\002')
fi
# It expands to nothing in a nested shell that inherits the prompt.
__pterm_ps1='${__pterm_open:+$__pterm_open$?;$((__pterm_serial += 1))$__pterm_close}'

__pterm_status() {
    return "$__pterm_last"
}

__pterm_arm() {
    case ${PS1-} in
    *"$__pterm_ps1"*) ;;
    *) PS1=$__pterm_ps1${PS1-} ;;
    esac
}

# Sets __pterm_prompt to the last line of the prompt, as it is shown.
__pterm_expand() {
    __pterm_prompt=${PS1%%"$__pterm_ps1"*}${PS1#*"$__pterm_ps1"}
    __pterm_prompt=${__pterm_prompt##*"$__pterm_newline"}
    if [ "${BASH_VERSION-}" ]; then
        eval '__pterm_prompt=${__pterm_prompt@P}'
    else
        command eval "IFS= read -r __pterm_prompt <<__pterm_end$__pterm_newline$__pterm_prompt
__pterm_end"
    fi
}

__pterm_begin() {
    # An interrupted command never came to its end.
    [ -z "$__pterm_running" ] || __pterm_restore
    __pterm_running=1 __pterm_options=$- __pterm_entered=1 __pterm_pwd=
    __pterm_expand || :
    if [ "$__pterm_cwd" ]; then
        __pterm_pwd=$PWD __pterm_oldpwd=${OLDPWD-}
        command cd -- "$__pterm_cwd" >/dev/null || __pterm_entered=
    fi
    # sh cannot escape a directory's name, so one that needs it stays unreported.
    case $PWD in *[%\;[:cntrl:]]*) __pterm_field= ;; *) __pterm_field=$PWD ;; esac
    command printf '\033[A\r\033[K%s%s\n%sC;%s;nl;cwd=%s%s\007' "$__pterm_prompt" "$__pterm_shown" \
        "$__pterm_osc" "$__pterm_number" "$__pterm_field" "$__pterm_suffix" >"$__pterm_tty"
    # The second try only makes the error part of the command's output.
    [ "$__pterm_entered" ] || { command cd -- "$__pterm_cwd" 2>"$__pterm_tty"; __pterm_text='! :'; }
    # This test must follow the mark: see `withdraw` in stage.rs.
    [ ! -e "$__pterm_file.withdrawn" ] || __pterm_text='! :'
    # Tracing starts after the `eval`.
    set +x
    case $__pterm_options in *x*) __pterm_text="set -x$__pterm_newline$__pterm_text" ;; esac
}

__pterm_end() {
    __pterm_last=$?
    __pterm_restore
    command printf '%sD;%s;%s;nl%s\007' \
        "$__pterm_osc" "$__pterm_last" "$__pterm_number" "$__pterm_suffix" >"$__pterm_tty"
    __pterm_arm
    return "$__pterm_last"
}

__pterm_restore() {
    __pterm_running=
    set +e
    case $__pterm_options in *u*) ;; *) set +u ;; esac
    if [ "$__pterm_pwd" ]; then
        command cd -- "$__pterm_pwd"
        OLDPWD=$__pterm_oldpwd
    fi
}

if [ "$__pterm_profile" ]; then
    [ -r /etc/profile ] && . /etc/profile
    [ -r "${HOME-}/.profile" ] && . "$HOME/.profile"
fi
[ -z "$__pterm_late" ] && [ -r "${ENV-}" ] && . "$ENV"
case ${PTERM_TMUX_BIN:+:$PATH} in '' | ":${PTERM_TMUX_BIN-}:"*) ;; *) PATH=$PTERM_TMUX_BIN:$PATH ;; esac
[ "${BASH_VERSION-}" ] && HISTIGNORE='* "$_pt"':${HISTIGNORE-}
__pterm_arm
