//! Start-up files and shell settings that get in the way of pterm's hooks.

use serde_json::json;

use super::matrix::PREEXEC;
use super::place::Place;
use crate::harness::{Pterm, has, output, wait_for_eq};

in_each!([bash Bash, zsh Zsh, fish Fish, dash Dash] [
    a_background_job_that_listens_on_its_input_lives_on,
    a_command_that_was_reported_as_not_begun_never_runs,
    no_terminal_mode_spoils_a_later_command,
    a_command_can_exec_another_shell,
]);

fn a_background_job_that_listens_on_its_input_lives_on(place: Place) {
    let shell = place.open();
    // As a development server does, it reads only when there is input, and ends when that does.
    let listen = "import os, select\nopen('pid', 'w').write(str(os.getpid()))\n\
                  while select.select([0], [], []) and os.read(0, 99): pass";
    shell.write("server.py", listen);
    has(&shell.reply(&[], "cd ~ && python3 server.py >log 2>&1 &"), json!({"exit_code": 0}));
    crate::harness::wait_until("the server", || !shell.file("pid").is_empty());
    shell.gives("echo one", "one\n", 0);
    shell.ok(&["send", "s", "true", "--wait"]);
    shell.gives("echo two", "two\n", 0);
    let stat = format!("/proc/{}/stat", shell.file("pid"));
    crate::harness::wait_until("the server to be asleep, and not stopped", || {
        shell.file(&stat).contains(") S ")
    });
    // The rest of such a command still has the terminal.
    let reply = shell.reply(&[], "sleep 600 & sh -c 'test -t 0 && cat'");
    has(&reply, json!({"reason": "input"}));
}

fn a_command_that_was_reported_as_not_begun_never_runs(place: Place) {
    let shell = place.open();
    shell.gives("echo once >>count", "", 0);
    shell.ok(&["kill", "s", "--signal", "STOP"]);
    shell.run(&shell.args(&[], "touch ran")).fails(125, "will not run");
    shell.ok(&["kill", "s", "--signal", "CONT"]);
    shell.wait_for_state("s", "idle");
    shell.gives("cat count; ls", "once\ncount\n", 0);
}

fn no_terminal_mode_spoils_a_later_command(place: Place) {
    let shell = place.open();
    for spoil in
        [r"printf '\033(0'", r"printf '\033)0\016'", r"printf '\033[?7l\033[4h'", "stty raw", "stty -onlcr"]
    {
        shell.reply(&[], spoil);
        shell.gives("echo hello; printf '%0200d\\n' 7", &format!("hello\n{:0200}\n", 7), 0);
    }
}

fn a_command_can_exec_another_shell(place: Place) {
    let shell = place.open();
    for next in [place.program(), "zsh", "bash", "bash"] {
        let reply = shell.reply(&[], &format!("export A={next}; exec {next}"));
        has(&reply, json!({"exit_code": 0, "shell_replaced": true}));
        shell.gives("echo $A; sh -c 'exit 3'", &format!("{next}\n"), 3);
    }
}

#[test]
fn what_a_person_types_after_an_exec_in_the_start_up_file_is_logged() {
    let shell = Place::Bash.open_with("exec zsh");
    shell.wait_for_state("s", "idle");
    let person = shell.terminal(&["attach", "s"], 120, 41);
    person.wait_for_text("$");
    person.send("echo $ZSH_NAME; false\r");
    wait_for_eq(|| shell.json(&["log"])[0]["exit_code"].clone(), 1);
    assert_eq!(shell.ok(&["read", "s"]).trim_end(), "$ echo $ZSH_NAME; false\nzsh\n$");
}

#[test]
fn a_question_from_the_shell_after_an_exec_is_left_for_a_person() {
    let shell = Place::Made.open_with("exec zsh");
    shell.write(".zshrc", "PS1='$ '; read -k 'answer?Update? '");
    shell.run(&shell.args(&[], "true")).fails(125, "start-up files");
    shell.ok(&["send", "s", "n", "--no-enter", "--wait"]);
    shell.gives("echo $answer", "n\n", 0);
}

#[test]
fn a_start_up_file_that_execs_no_shell_is_named_as_the_cause() {
    for (rc, cause) in
        [("exec cat", "with `cat`"), ("exec sleep 600", "with `sleep 600`"), ("exit", "start-up files")]
    {
        let shell = Place::Made.open_with(rc);
        shell.run(&shell.args(&[], "true")).fails(125, cause);
    }
}

#[test]
fn read_only_prompt_variables_break_nothing() {
    for rc in [
        "readonly PROMPT_COMMAND='history -a'",
        "declare -rx PROMPT_COMMAND='PS1=\"$ \"'",
        "unset PROMPT_COMMAND; readonly PROMPT_COMMAND=:",
        "readonly PS1 PS0 HISTIGNORE GIT_PAGER=cat",
    ] {
        let shell = Place::Bash.open_with(rc);
        shell.gives("echo hi; (exit 3)", "hi\n", 3);
        has(&shell.json(&["send", "s", "(exit 4)", "--wait"]), json!({"reason": "done", "exit_code": 4}));
        has(&shell.reply(&["--cwd", "/usr"], "cat"), json!({"reason": "input"}));
        shell.run(&["keys", "s", "C-c", "--wait"]).exits(130);
        shell.gives("ls", "", 0);
    }
}

#[test]
fn bash_preexec_sees_each_typed_command_once_and_nothing_else() {
    let shell = Place::Bash.open_with(PREEXEC);
    for step in [": 1", ": 2", ": 3", "", "", ": 4"] {
        if step.is_empty() {
            shell.gives("true", "", 0)
        } else {
            drop(shell.ok(&["send", "s", step, "--wait"]))
        }
    }
    assert_eq!(shell.file("seen"), ": 1\n: 2\n: 3\n: 4\n");
}

#[test]
fn a_pager_from_the_start_up_file_opens_for_no_agent() {
    let shell = Place::Made.open_with("export GIT_PAGER=less");
    shell.write("body", "line\n".repeat(200));
    shell
        .script("git init -q . && git -c user.name=a -c user.email=a@b commit -q --allow-empty -F body")
        .exits(0);
    assert_eq!(output(&shell.reply(&[], "git log")).matches("line\n").count(), 200);
    has(&shell.reply(&["--env", "GIT_PAGER=less"], "git log"), json!({"program": "less"}));
}

#[test]
fn a_shell_that_has_timed_out_is_not_replaced_in_silence() {
    let shell = Place::Made.open();
    shell.gives("export A=1; TMOUT=1", "", 0);
    shell.wait_for_state("s", "exited");
    let ran = shell.run(&shell.args(&[], "echo \"<$A>\""));
    ran.fails(0, "this is a new shell");
    assert_eq!(ran.stdout, "<>\n");
}

#[test]
fn gpg_tty_names_the_sessions_own_terminal() {
    let pterm = Pterm::new().with_env("GPG_TTY", "/dev/pts/9999");
    let same = "[ $GPG_TTY = $(tty) ]";
    pterm.ok(&["run", same]);
    pterm.ok(&["run", "-s", "s", same]);
    assert_eq!(pterm.ok(&["run", "--pipe", "echo ${GPG_TTY-none}"]), "none\n");
}

#[test]
fn a_command_with_crlf_line_ends_is_read_as_its_author_meant() {
    for place in [Place::Made, Place::OneShot] {
        let shell = place.open();
        shell.gives("mkdir d\r\nif true; then\r\n  ls -b\r\nfi\r\n", "d\n", 0);
        shell.run(&shell.args(&[], "true\r\ntrue\n")).fails(0, "CRLF");
    }
}
