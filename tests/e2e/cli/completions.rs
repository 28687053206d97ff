//! Tab in real shells.

use crate::harness::{Pterm, Terminal};

/// Each shell, its rc file, and what loads the script there.
const SHELLS: [(&str, &str, &str); 4] = [
    ("bash", ".bashrc", "PS1='ready> '; source <(pterm completions bash)"),
    ("zsh", ".zshrc", "PS1='ready> '; autoload compinit; compinit -u; source <(pterm completions zsh)"),
    (
        "zsh",
        ".zshrc",
        "PS1='ready> '; mkdir fn; pterm completions zsh >fn/_pterm; fpath+=(~/fn); autoload compinit; compinit -uD",
    ),
    (
        "fish",
        ".config/fish/config.fish",
        "function fish_prompt; echo -n 'ready> '; end; set fish_autosuggestion_enabled 0; pterm completions fish | source",
    ),
];

#[test]
fn tab_completes_commands_flags_and_live_session_names() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "build-live", "--", "sleep", "600"]);
    pterm.ok(&["new", "build-over", "--exit", "--", "true"]);
    for (shell, rc_file, rc) in SHELLS {
        pterm.write(rc_file, rc);
        let terminal = Terminal::start(pterm.program(shell), 100, 24);
        terminal.wait_for_text("ready>");
        for (typed, line) in [
            ("pterm kil\t", "pterm kill"),
            ("bu\t", "pterm kill build-live"),
            ("--sig\t", "pterm kill build-live --signal"),
            ("\x15pterm read build-o\t", "pterm read build-over"),
        ] {
            terminal.send(typed);
            terminal.wait_for_text(line);
        }
    }
}

#[test]
fn tab_starts_no_daemon() {
    let pterm = Pterm::new();
    let script = "source <(pterm completions bash); COMP_WORDS=(pterm kill ''); COMP_CWORD=2
        $(complete -p pterm | awk '{print $(NF-1)}') pterm '' kill; echo ${COMPREPLY[*]}";
    assert!(pterm.script(script).exits(0).contains("--force"));
    pterm.run(&["daemon", "status"]).exits(1);
}
