//! What one command in a named shell leaves for the next, and what it does not.

use serde_json::json;

use super::place::Place;
use crate::harness::{gate, has, is_alive, output};

in_each!([made Made, zsh Zsh, fish Fish, dash Dash] [
    directory_variables_and_definitions_last,
    a_directory_and_variables_can_be_lent_to_one_command,
    commands_complete_after_one_overwrites_the_prompt,
    a_background_job_returns_at_once_and_lives_on,
    a_shell_that_another_program_holds_is_busy,
    a_shell_that_ends_is_replaced_in_its_directory,
    standard_input_goes_to_one_command,
    a_nested_shell_ends_nothing,
]);

in_each!([strict_bash Made, strict_zsh Zsh] [errexit_ends_the_command_and_not_the_shell]);

in_each!([noisy_bash Made, noisy_zsh Zsh, noisy_dash Dash] [
    tracing_shows_only_the_command,
    a_shell_whose_output_is_redirected_still_answers,
]);

fn directory_variables_and_definitions_last(place: Place) {
    let shell = place.open();
    shell.gives("cd /usr; export A=1; alias hi='echo hello'", "", 0);
    let define = match place {
        Place::Fish => "set b 2; function f; echo in f; end",
        Place::Dash => "b=2; f() { echo in f; }",
        _ => "declare b=2; f() { echo in f; }",
    };
    shell.gives(define, "", 0);
    shell.gives("pwd; printenv A; echo $b; f; hi", "/usr\n1\n2\nin f\nhello\n", 0);
    assert_eq!(shell.session("s")["cwd"], "/usr");
    if place != Place::Fish {
        shell.gives("(exit 7)", "", 7);
        shell.gives("echo $?", "7\n", 0);
    }
}

fn a_directory_and_variables_can_be_lent_to_one_command(place: Place) {
    let shell = place.open();
    shell.gives("cd /usr; export A=kept", "", 0);
    let lend = ["--cwd", "/etc", "--env", "A=it's $lent", "--env", "B=2"];
    has(&shell.reply(&lend, "pwd; printenv A B"), json!({"output": "/etc\nit's $lent\n2\n"}));
    shell.gives("pwd; printenv A B", "/usr\nkept\n", 1);

    has(&shell.reply(&lend, "cat"), json!({"reason": "input"}));
    shell.ok(&["keys", "s", "C-c"]);
    has(&shell.json(&["wait", "s"]), json!({"exit_code": 130}));
    shell.gives("pwd; printenv A B", "/usr\nkept\n", 1);

    for flags in [&["--size", "80x24"][..], &["--pipe"], &["--env", "a-b=1"]] {
        has(&shell.reply(flags, "true")["error"], json!({"code": "invalid"}));
    }
    has(&shell.reply(&["--cwd", "/nope"], "true")["error"], json!({"code": "not_found"}));
}

fn commands_complete_after_one_overwrites_the_prompt(place: Place) {
    let shell = place.open();
    let overwrites: &[&str] = match place {
        Place::Fish => {
            &["function fish_prompt; echo '> '; end", "fish_vi_key_bindings", "bind --erase --all"]
        }
        Place::Zsh => &["PS1='> '", "precmd_functions=(); preexec_functions=()", "bindkey -v", "bindkey -d"],
        Place::Dash => &["PS1='> '", "unset PS1", "unalias -a; IFS=x"],
        _ => &[
            "PROMPT_COMMAND='PS1=x'",
            "unset PROMPT_COMMAND PS0 PS1",
            "set -o vi",
            "set +o vi",
            "unalias -a",
        ],
    };
    for overwrite in overwrites {
        shell.gives(overwrite, "", 0);
        shell.gives("echo a; false", "a\n", 1);
    }
}

fn a_background_job_returns_at_once_and_lives_on(place: Place) {
    let shell = place.open();
    has(&shell.reply(&[], "sleep 100 &"), json!({"state": "idle", "exit_code": 0}));
    let reply = shell.reply(&[], place.spell("echo $!", "echo $last_pid"));
    assert!(is_alive(output(&reply).trim().parse().unwrap()));

    // What it prints at the prompt is no part of the next command's output, and is not painted over.
    shell.write("late", format!("{}; echo; echo late news", gate("go")));
    shell.reply(&[], "sh late &");
    shell.write("go", "");
    shell.wait_for_history("s", "late news");
    assert!(!output(&shell.reply(&[], "echo next")).contains("news"));
    assert!(shell.ok(&["read", "s"]).contains("late news\n"));
}

fn a_shell_that_another_program_holds_is_busy(place: Place) {
    let shell = place.open();
    shell.write("text", "line\n".repeat(100));
    has(&shell.reply(&[], "less text"), json!({"reason": "input", "program": "less"}));
    let typed = shell.json(&["info", "s"])["bytes_in"].clone();
    let error = &shell.reply(&[], "touch typed")["error"];
    has(error, json!({"code": "busy"}));
    assert!(["less", "send"].iter().all(|word| error["message"].to_string().contains(word)), "{error}");
    assert_eq!(shell.json(&["info", "s"])["bytes_in"], typed);
    has(&shell.json(&["send", "s", "q", "--no-enter", "--wait"]), json!({"reason": "done", "exit_code": 0}));
    shell.gives("ls", "text\n", 0);
}

fn a_shell_that_ends_is_replaced_in_its_directory(place: Place) {
    let shell = place.open();
    shell.gives("cd /usr", "", 0);
    let replaced = |status| json!({"output": "bye\n", "exit_code": status, "shell_replaced": true});
    has(&shell.reply(&[], "echo bye; exit 3"), replaced(3));
    shell.gives("pwd", "/usr\n", 0);
    has(&shell.reply(&[], "exec sh -c 'echo bye; exit 4'"), replaced(4));
    shell.gives("pwd", "/usr\n", 0);
    if place != Place::Fish {
        shell.gives("set -eu; false; echo no", "", 1);
        shell.gives("pwd", "/usr\n", 0);
    }
}

fn standard_input_goes_to_one_command(place: Place) {
    let shell = place.open();
    let input = "line\n".repeat(100_000);
    assert_eq!(
        shell.spawn(&shell.args(&["--stdin"], "wc -c")).finish_with(input.clone()).exits(0),
        "500000\n"
    );
    assert_eq!(shell.spawn(&shell.args(&["--stdin"], "cat")).finish().exits(0), "");
    assert_eq!(shell.spawn(&shell.args(&["--stdin"], "head -n 1")).finish_with(input).exits(0), "line\n");
    shell.gives("test -t 0", "", 0);
}

fn a_nested_shell_ends_nothing(place: Place) {
    let shell = place.open();
    let export = place.spell("export PS1 PS0", "true");
    let nested = if place == Place::Zsh { "zsh -f" } else { "bash --norc" };
    has(&shell.reply(&[], &format!("{export}; {nested}")), json!({"reason": "input"}));
    has(&shell.json(&["send", "s", "false", "--wait"]), json!({"reason": "input"}));
    has(&shell.json(&["send", "s", "exit 6", "--wait"]), json!({"reason": "done", "exit_code": 6}));
    shell.gives("printenv ENV ZDOTDIR __PTERM_ENV __pterm_key", "", 1);
}

fn errexit_ends_the_command_and_not_the_shell(place: Place) {
    let shell = place.open();
    shell.gives("export A=1; set -euo pipefail; true", "", 0);
    for (command, expected) in [
        ("grep x /dev/null", ""),
        ("set -e; false; echo no", ""),
        ("f() { echo in; false; echo no; }; g() { f; echo no; }; set -e; g; echo no", "in\n"),
        ("set -e; false || echo handled; (false; echo no); echo no", "handled\n"),
        ("echo 'set -e' >strict; . ./strict; x=$(false); echo no", ""),
    ] {
        has(&shell.reply(&[], command), json!({"output": expected, "exit_code": 1, "shell_replaced": false}));
    }
    shell.gives("false; echo $A$unset", "1\n", 0);
}

fn tracing_shows_only_the_command(place: Place) {
    let shell = place.open();
    shell.gives("PS4='> '; set -x", "", 0);
    assert_eq!(output(&shell.reply(&[], "echo a")).trim_start_matches('>'), " echo a\na\n");
    assert!(!shell.ok(&["read", "s"]).contains("pterm"), "{}", shell.ok(&["read", "s"]));
}

fn a_shell_whose_output_is_redirected_still_answers(place: Place) {
    let shell = place.open();
    shell.gives(if place == Place::Dash { "exec >log" } else { "exec >log 2>&1" }, "", 0);
    shell.gives("echo logged; false", "", 1);
    assert!(shell.file("log").contains("logged\n"));
}

#[test]
fn a_shell_outlives_its_private_files() {
    let shell = Place::Made.open();
    let file = shell.reply(&[], "echo \"$BASH_SOURCE\"");
    std::fs::remove_dir_all(std::path::Path::new(output(&file).trim()).parent().unwrap()).unwrap();
    shell.gives("echo still", "still\n", 0);
}

#[test]
fn run_refuses_a_session_that_is_no_shell_and_says_why() {
    let shell = Place::Made.open();
    shell.ok(&["new", "s", "--", "cat"]);
    shell.run(&shell.args(&[], "true")).fails(125, "send");
}
