# pterm's .zshenv. The variables above it come from the daemon: see script.rs.
# Hooks run with stderr discarded, so that `set -x` does not show them.

export __PTERM_HOOKS=$__pterm_id
[[ -n $__pterm_tty ]] || __pterm_tty=$TTY

if [[ -z $__pterm_late ]]; then
    if [[ -n ${__PTERM_ZDOTDIR+set} ]]; then ZDOTDIR=$__PTERM_ZDOTDIR; else unset ZDOTDIR; fi
fi
unset __PTERM_ZDOTDIR

typeset -g __pterm_serial=0 __pterm_last=0 __pterm_prefix= __pterm_running= __pterm_staged= __pterm_marked=

__pterm_mark() {
    builtin print -rn -- $'\e]133;'"$1$__pterm_suffix"$'\a' >"$__pterm_tty"
}

# Sets __pterm_field to $1 in the form that a mark can carry.
__pterm_escape() {
    emulate -L zsh -o no_xtrace
    typeset -g __pterm_field=${${${${1//\%/%25}//;/%3B}//$'\n'/%0A}//[[:cntrl:]]/ }
}

__pterm_status() {
    return $__pterm_last
}

# The prompt's mark is part of PS1, since only then has the line editor switched the echo off.
__pterm_precmd() {
    local code=$? percent=${options[promptpercent]}
    emulate -L zsh -o no_xtrace
    (( ++__pterm_serial ))
    __pterm_staged= __pterm_marked="A;$code;$__pterm_serial"
    __pterm_unmark
    if [[ $percent == on ]]; then
        __pterm_prefix=$'%{\e]133;'"$__pterm_marked$__pterm_suffix"$'\a%}'
        PS1=$__pterm_prefix$PS1
    fi
    __pterm_arm
} 2>/dev/null

# Stands in where a theme has replaced PS1 after all, or the hook was removed.
__pterm_line_init() {
    local code=$?
    emulate -L zsh -o no_xtrace
    [[ $CONTEXT == start ]] || return 0
    [[ -n $__pterm_marked ]] || __pterm_marked="A;$code;$(( ++__pterm_serial ))"
    __pterm_mark $__pterm_marked
    __pterm_marked= __pterm_staged=
    # Commands, and the shells among them, never see the mark in PS1.
    __pterm_unmark
    __pterm_arm
} 2>/dev/null

__pterm_unmark() {
    [[ -z $__pterm_prefix ]] || PS1=${PS1//"$__pterm_prefix"/}
    __pterm_prefix=
}

__pterm_preexec() {
    emulate -L zsh -o no_xtrace
    __pterm_unmark
    [[ -z $__pterm_staged ]] || return 0
    __pterm_escape "${${1:-$2}[1,1000]}"
    local text=$__pterm_field
    __pterm_escape $PWD
    __pterm_mark "T;$text;cwd=$__pterm_field"
    builtin sched +0 '{ __pterm_recover && : } 2>/dev/null'
} 2>/dev/null

# Runs before the next prompt, even if the typed line has removed every hook.
__pterm_recover() {
    local code=$?
    [[ " ${precmd_functions[*]-} " == *' __pterm_precmd '* ]] || { () { return $code } && :; __pterm_start }
    return $code
}

# A staged line goes into a history of its own, which is dropped at once.
__pterm_history() {
    [[ -z $__pterm_staged ]] || builtin fc -p
    return 0
} 2>/dev/null

# Repairs what commands and other hooks have overwritten.
__pterm_arm() {
    emulate -L zsh -o no_xtrace
    typeset -ga precmd_functions preexec_functions zshaddhistory_functions
    precmd_functions=(${precmd_functions:#__pterm_precmd} __pterm_precmd)
    preexec_functions=(${preexec_functions:#__pterm_preexec} __pterm_preexec)
    zshaddhistory_functions=(${zshaddhistory_functions:#__pterm_history} __pterm_history)
    local keymap
    for keymap in main emacs viins vicmd visual; do builtin bindkey -M $keymap $'\e[9900~' __pterm_load; done
}

# Accepts an empty line, and fills it in once the editor has drawn it for the last time.
__pterm_load() {
    __pterm_last=$?
    emulate -L zsh -o no_xtrace
    [[ -z $BUFFER ]] || builtin zle .push-line-or-edit
    # If nothing can be loaded, the last command must not run again.
    typeset -g __pterm_line=__pterm_begin __pterm_number=0 __pterm_shown= __pterm_cwd= __pterm_text=
    if [[ -n $__pterm_reader ]]; then
        builtin eval "$(command sh -c $__pterm_reader)"
    else
        builtin source $__pterm_file
    fi
    builtin zle -A zle-line-finish __pterm_usual_finish 2>/dev/null
    builtin zle -N zle-line-finish __pterm_finish
    builtin zle .accept-line
} 2>/dev/null

__pterm_finish() {
    if builtin zle -A __pterm_usual_finish zle-line-finish 2>/dev/null; then
        builtin zle -D __pterm_usual_finish
        builtin zle zle-line-finish -w || :
    else
        builtin zle -D zle-line-finish
    fi
    emulate -L zsh -o no_xtrace
    POSTDISPLAY=
    builtin zle -R
    builtin print -rn -- $'\e[K'$__pterm_shown >"$__pterm_tty"
    builtin zle -I
    __pterm_staged=1
    # The user's hooks are to be told the text, not this line.
    typeset -ga __pterm_hooks=($preexec_functions) preexec_functions=()
    BUFFER=' { { __pterm_xtrace=${options[xtrace]}; \set +x } 2>/dev/null; \eval "$__pterm_line" }'
    BUFFER+=' always { { __pterm_end } 2>/dev/null }'
} 2>/dev/null

__pterm_begin() {
    __pterm_running=1
    typeset -g __pterm_nounset=${options[nounset]} __pterm_errreturn=${options[errreturn]}
    typeset -ga __pterm_undo=() preexec_functions=("${__pterm_hooks[@]}")
    local hook entered=1
    for hook in "${__pterm_hooks[@]}"; do "$hook" " $__pterm_shown" "$__pterm_shown" "$__pterm_shown" || :; done
    typeset -g __pterm_pwd=$PWD __pterm_oldpwd=$OLDPWD
    [[ -z $__pterm_cwd ]] || __pterm_enter >"$__pterm_tty" || entered=
    __pterm_escape "$PWD"
    __pterm_mark "C;$__pterm_number;nl;cwd=$__pterm_field"
    # The second try only makes the error part of the command's output.
    [[ -n $entered ]] || { __pterm_cd "$__pterm_cwd" 2>"$__pterm_tty"; __pterm_text='! :' }
    # This test must follow the mark: see `withdraw` in stage.rs.
    [[ ! -e $__pterm_file.withdrawn ]] || __pterm_text='! :'
    # Tracing starts again after the `eval`.
    [[ $__pterm_xtrace == off ]] || __pterm_text=$'set -x\n'$__pterm_text
    [[ ! -o allexport ]] || typeset -g +x -m '__pterm_*'
}

# Exports NAME=VALUE until the command ends.
__pterm_lend() {
    emulate -L zsh -o no_xtrace
    local name=${1%%=*}
    case ${(tP)name} in
    '') __pterm_undo=("unset $name" $__pterm_undo) ;;
    *export*) __pterm_undo=("$name=${(qP)name}" $__pterm_undo) ;;
    *) __pterm_undo=("typeset -g +x $name=${(qP)name}" $__pterm_undo) ;;
    esac
    builtin export -- $1
}

# Sets these variables to `cat` until the command ends.
__pterm_no_pager() {
    emulate -L zsh -o no_xtrace
    local pager
    for pager; do [[ ${(P)pager} == cat || ${(tP)pager} == *readonly* ]] || __pterm_lend $pager=cat; done
}

# Changes to the command's directory, and lets the tools that set variables by directory see that.
__pterm_enter() {
    __pterm_cd "$__pterm_cwd" || return
    local hook
    for hook in _direnv_hook _mise_hook; do
        (( ! ${+functions[$hook]} )) || "$hook" 2>&1
    done
    return 0
}

__pterm_cd() {
    emulate -L zsh -o no_auto_pushd
    builtin cd -q -- $1
}

__pterm_end() {
    __pterm_last=$?
    builtin setopt no_err_exit
    [[ -n $__pterm_running ]] || return 0
    # An interrupted builtin leaves any status.
    [[ $TRY_BLOCK_INTERRUPT != 1 || $__pterm_running == failed ]] || __pterm_last=130
    __pterm_running=
    options[nounset]=$__pterm_nounset options[errreturn]=$__pterm_errreturn
    __pterm_mark "D;$__pterm_last;$__pterm_number;nl"
    eval "${(F)__pterm_undo[@]}"
    if [[ -n $__pterm_cwd ]]; then
        __pterm_cd "$__pterm_oldpwd"
        __pterm_cd "$__pterm_pwd"
    fi
    __pterm_arm
}

# Runs before the first prompt, when the user's files have been read.
__pterm_start() {
    __pterm_precmd
    emulate -L zsh -o no_xtrace
    [[ -z $PTERM_TMUX_BIN || $PATH == "$PTERM_TMUX_BIN":* ]] || PATH=$PTERM_TMUX_BIN:$PATH
    builtin zle -N __pterm_load
    builtin autoload -Uz add-zle-hook-widget
    add-zle-hook-widget line-init __pterm_line_init
}

# Under `set -e` a failure would end the shell. A trap that fails only abandons the command.
# A trap of the user's own takes its place.
TRAPZERR() {
    {
        local code=$?
        [[ -n $__pterm_running && -o errexit && $ZSH_SUBSHELL == 0 ]] || return 0
        builtin setopt no_local_options no_err_exit
        __pterm_running=failed
        return $code
    } 2>/dev/null
}

# Unlike a hook, a scheduled command survives whatever the user's files assign.
builtin zmodload zsh/parameter zsh/sched
builtin sched +0 __pterm_start

if [[ -n $__pterm_late ]]; then
    :
elif [[ -z $__pterm_rc ]]; then
    builtin setopt no_rcs
elif [[ -r ${ZDOTDIR-$HOME}/.zshenv ]]; then
    builtin source "${ZDOTDIR-$HOME}/.zshenv"
fi
