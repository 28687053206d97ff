//! A shell that a person opened, with their own settings, and that an agent uses too.

use serde_json::json;

use super::place::{Place, Shell};
use crate::harness::{Pterm, Terminal, gate, has, wait_for_eq};

in_each!([bash Bash, zsh Zsh, fish Fish, dash Dash] [
    a_watcher_sees_the_prompt_and_the_command,
    hostile_start_up_files_load_and_break_nothing,
    half_typed_text_is_never_run_with_a_command,
    a_typed_command_is_followed_like_any_other,
]);

in_each!([editor_bash Bash, editor_zsh Zsh, editor_fish Fish] [
    a_command_runs_whatever_the_line_editor_is_doing,
    the_shells_history_holds_only_what_was_typed,
    reloading_the_start_up_file_by_hand_breaks_nothing,
]);

fn attach(shell: &Shell) -> Terminal {
    shell.wait_for_state("s", "idle");
    let person = shell.terminal(&["attach", "s"], 120, 41);
    person.wait_for_text("$");
    person
}

/// What real start-up files do: prompts set by hooks, vi keys, strict options, aliases for builtins.
fn hostile(place: Place) -> &'static str {
    match place {
        Place::Zsh => {
            "RC=loaded; bindkey -v; precmd_functions=(); preexec_functions=()
             precmd() { PS1=$'%~\\n$ ' }; RPROMPT='%?'; preexec() { print -n \"\\e]0;title\\a\" }
             zle-line-init() { : }; zle -N zle-line-init; zle-line-finish() { zle reset-prompt }; zle -N zle-line-finish
             setopt ksh_arrays sh_word_split no_unset no_clobber rc_quotes warn_create_global auto_pushd correct
             alias source=false print=false cd=false local=false"
        }
        Place::Fish => {
            "set RC loaded; fish_vi_key_bindings
             function fish_prompt; echo (command pwd); echo -n '$ '; end; function fish_right_prompt; echo $status; end
             function loud --on-event fish_postexec; false; end; function cd; false; end"
        }
        Place::Dash => "RC=loaded; ENV=$HOME/env; echo \"PS1='\\\"\\$PWD\\\" $ '; set -uC\" >$ENV",
        _ => {
            "RC=loaded; set -o vi; set -uC; HISTCONTROL=ignoreboth; shopt -s extglob nullglob nocasematch
             PROMPT_COMMAND='history -a; PS1=\"\\[\\e[32m\\]\\w\\[\\e[m\\]\\n$ \"'; PS0=; trap ': debug' DEBUG
             bind '\"\\C-m\": accept-line'; bind '\"\\C-u\": undo'; IFS=:
             alias source=false printf=false cd=false local=false eval=false"
        }
    }
}

fn a_watcher_sees_the_prompt_and_the_command(place: Place) {
    let shell = place.open();
    shell.ok(&["resize", "s", "30x5"]);
    let mut expected = String::new();
    // Enough to reach the bottom row, with texts that wrap and that span lines.
    let long = format!("echo {}", "x".repeat(70));
    for (command, output) in [("echo a", "a\n"), ("true", ""), (&long, &format!("{}\n", &long[5..]))]
        .into_iter()
        .chain([("echo b\necho c", "b\nc\n"), ("true", ""), ("echo d", "d\n")])
    {
        shell.gives(command, output, 0);
        expected += &format!("$ {command}\n{output}");
    }
    shell.gives("true '\x1b[2J'", "", 0);
    expected += "$ true '\\u{1b}[2J'\n$";
    wait_for_eq(|| shell.ok(&["read", "s"]).trim_end().to_owned(), expected);
}

fn hostile_start_up_files_load_and_break_nothing(place: Place) {
    let shell = place.open_with(hostile(place));
    shell.gives("echo $RC", "loaded\n", 0);
    shell.gives("echo \"it's\" 'a!b'\nsh -c 'exit 3'", "it's a!b\n", 3);
    has(&shell.reply(&["--cwd", "/usr", "--env", "A=1"], "pwd; printenv A"), json!({"output": "/usr\n1\n"}));
    has(&shell.json(&["send", "s", "sh -c 'exit 4'", "--wait"]), json!({"reason": "done", "exit_code": 4}));
    shell.gives("echo last", "last\n", 0);
    let history = shell.ok(&["read", "s"]);
    assert!(history.contains("$ echo last\nlast\n") && !history.contains("_pt"), "{history}");
}

fn half_typed_text_is_never_run_with_a_command(place: Place) {
    let shell = place.open();
    let person = attach(&shell);
    person.send("touch half");
    person.wait_for_text("$ touch half");
    shell.gives("echo one", "one\n", 0);
    shell.gives("ls", "", 0);
    person.wait_for_text("$ echo one\none\n$ ls\n");
    // dash has no line editor that could keep it.
    if place != Place::Dash {
        person.wait_for_text("$ ls\n$ touch half");
        person.send("way\r");
        crate::harness::wait_until("the finished line to run", || shell.home.join("halfway").exists());
    }
}

fn a_typed_command_is_followed_like_any_other(place: Place) {
    let shell = place.open();
    let person = attach(&shell);
    let line = format!("{}; sh -c 'exit 3'", gate("go"));
    person.send(format!("{line}\r"));
    shell.wait_for_state("s", "running");
    has(&shell.reply(&[], "true")["error"], json!({"code": "busy"}));
    shell.write("go", "");
    has(&shell.json(&["wait", "s"]), json!({"state": "idle", "exit_code": 3}));
    let text = (place != Place::Dash).then_some(line);
    has(&shell.json(&["info", "s"])["last_command"], json!({"text": text, "exit_code": 3}));
}

fn a_command_runs_whatever_the_line_editor_is_doing(place: Place) {
    let shell = place.open();
    let person = attach(&shell);
    let interrupt = |keys: &str, shown: &str| {
        person.send(keys);
        person.wait_for_text(shown);
        shell.gives("ls; echo ran", "ran\n", 0);
    };
    interrupt("\x12searched", "searched");
    shell.gives(place.spell("set -o vi", "fish_vi_key_bindings"), "", 0);
    interrupt("touch inserted", "inserted");
    // Escape, then a command of vi's that shows when it has been obeyed.
    interrupt(" normal0\x1br1", "normal1");
}

fn the_shells_history_holds_only_what_was_typed(place: Place) {
    let keep = if place == Place::Zsh { "HISTFILE=~/.history SAVEHIST=9; setopt share_history" } else { "" };
    let shell = place.open_with(keep);
    shell.gives("true staged", "", 0);
    shell.ok(&["send", "s", "true typed", "--wait"]);
    shell.gives("true staged", "", 0);
    shell.ok(&["send", "s", "--eof"]);
    shell.wait_for_state("s", "exited");
    let history = shell.file(match place {
        Place::Zsh => ".history",
        Place::Fish => ".local/share/fish/fish_history",
        _ => ".bash_history",
    });
    let entries: Vec<_> = history.lines().filter(|line| !line.starts_with("  ")).collect();
    assert!(entries.len() == 1 && entries[0].ends_with("true typed"), "{history}");
}

fn reloading_the_start_up_file_by_hand_breaks_nothing(place: Place) {
    let shell = place.open();
    shell.write("rc", hostile(place));
    shell.wait_for_state("s", "idle");
    has(&shell.json(&["send", "s", "source ./rc", "--wait"]), json!({"reason": "done"}));
    shell.gives("echo $RC", "loaded\n", 0);
    has(&shell.json(&["send", "s", "false", "--wait"]), json!({"reason": "done", "exit_code": 1}));
}

#[test]
fn a_shell_reads_the_files_that_its_options_name() {
    let pterm = Pterm::new();
    for file in [".bash_profile", ".bashrc", "other", "z/.zshenv", "z/.zprofile", "z/.zshrc"] {
        pterm.write(file, format!("READ=\"$READ {file}\""));
    }
    for (name, (argv, read)) in [
        ("bash", " .bashrc"),
        ("bash -l", " .bash_profile"),
        ("bash --norc", ""),
        ("bash --noprofile --login", ""),
        ("bash --rcfile other", " other"),
        ("zsh", " z/.zshenv z/.zshrc"),
        ("zsh -l", " z/.zshenv z/.zprofile z/.zshrc"),
        ("zsh -f", ""),
    ]
    .into_iter()
    .enumerate()
    {
        let name = &format!("s{name}");
        let new = ["new", name, "--env", "ZDOTDIR=z", "--env", "ENV=mine", "--"];
        pterm.ok(&new.into_iter().chain(argv.split(' ')).collect::<Vec<_>>());
        let told = pterm.ok(&["run", "-s", name, "echo \"$READ\"; printenv ZDOTDIR ENV"]);
        assert_eq!(told, format!("{read}\nz\nmine\n"), "{argv}");
    }
}

#[test]
fn a_start_up_file_that_asks_a_question_can_be_answered() {
    let shell = Place::Bash.open_with("read -p 'Update? ' answer");
    has(&shell.json(&["wait", "s"]), json!({"reason": "input"}));
    has(&shell.reply(&[], "true")["error"], json!({"code": "busy"}));
    shell.ok(&["send", "s", "n", "--wait"]);
    shell.gives("echo $answer", "n\n", 0);
}

#[test]
fn bash_under_the_name_sh_is_exact_too() {
    let shell = Place::Made.open();
    std::os::unix::fs::symlink("/bin/bash", shell.home.join("sh")).unwrap();
    shell.ok(&["new", "s", "--", "./sh"]);
    shell.gives("echo \"a!b\"; (exit 3)", "a!b\n", 3);
    shell.gives("history", "", 0);
}
