//! The same commands in every shell: plain, under common start-up files, after an `exec`, and behind ssh.

use serde_json::{Value, json};

use crate::harness::{Pterm, has, output, seq, tool};
use crate::remote::server::{HOST, Server};

macro_rules! matrix {
    ($($module:ident $shell:ident: $($test:ident $setup:ident),*;)*) => {$(
        mod $module {$(
            #[test]
            fn $test() {
                super::check(super::Shell::$shell, super::Setup::$setup);
            }
        )*}
    )*};
}

matrix! {
    bash Bash: plain Plain, starship Starship, preexec Preexec, direnv Direnv, vi Vi, after_exec Exec, nested Nested;
    zsh Zsh: plain Plain, starship Starship, direnv Direnv, vi Vi, after_exec Exec, nested Nested;
    dash Dash: plain Plain, vi Vi, after_exec Exec, nested Nested;
    fish Fish: plain Plain, starship Starship, direnv Direnv, vi Vi, after_exec Exec, nested Nested;
    fish4 Fish4: plain Plain, starship Starship, direnv Direnv, vi Vi, after_exec Exec, nested Nested;
}

#[derive(Clone, Copy, PartialEq)]
enum Shell {
    Bash,
    Zsh,
    Dash,
    /// The system's, which is 3.6 on Debian 12.
    Fish,
    Fish4,
}

#[derive(Clone, Copy, PartialEq)]
enum Setup {
    Plain,
    Starship,
    Preexec,
    Direnv,
    Vi,
    /// The session starts another shell, whose start-up file ends in `exec` of this one.
    Exec,
    Nested,
}

/// How bash-preexec, which no distribution packages, drives its hooks: it installs itself at the first
/// prompt, arms a DEBUG trap at the end of each, and takes the command from the history.
pub const PREEXEC: &str = r#"
__bp_interactive_mode() { __bp_preexec_interactive_mode=on; }
before_command() {
    [[ -t 1 && $__bp_preexec_interactive_mode ]] || return 0
    __bp_preexec_interactive_mode=
    [[ $BASH_COMMAND != __bp_* ]] || return 0
    local hook number text
    read -r number text <<<"$(history 1)"
    for hook in "${preexec_functions[@]}"; do "$hook" "$text"; done
}
install() { trap before_command DEBUG; PROMPT_COMMAND=__bp_interactive_mode; __bp_interactive_mode; }
PROMPT_COMMAND=install
note() { echo "$1" >>~/seen; }
preexec_functions=(note)
"#;

impl Shell {
    fn is_fish(self) -> bool {
        matches!(self, Self::Fish | Self::Fish4)
    }

    fn name(self) -> &'static str {
        ["bash", "zsh", "dash", "fish", "fish"][self as usize]
    }

    fn rc_file(self) -> &'static str {
        [".bashrc", ".zshrc", ".shrc", ".config/fish/config.fish"][(self as usize).min(3)]
    }

    fn rc(self, setup: Setup) -> String {
        let load = |command: String| {
            if self.is_fish() { format!("{command} | source") } else { format!("eval \"$({command})\"") }
        };
        let prompt = if self.is_fish() {
            "function fish_prompt; echo -n '$ '; end; set fish_greeting"
        } else {
            "PS1='$ '"
        };
        let more = match setup {
            Setup::Starship => load(format!("{} init {}", tool("starship").display(), self.name())),
            Setup::Direnv => load(format!("direnv hook {}", self.name())),
            Setup::Preexec => PREEXEC.into(),
            Setup::Vi if self.is_fish() => "fish_vi_key_bindings".into(),
            Setup::Vi => "set -o vi".into(),
            _ => String::new(),
        };
        format!("{prompt}\nexport GIT_PAGER=less\n{more}\n")
    }
}

struct Bench {
    pterm: Pterm,
    /// The far side, for a nested shell.
    server: Option<Server>,
}

impl Bench {
    fn open(shell: Shell, setup: Setup) -> Self {
        let program =
            if shell == Shell::Fish4 { tool("fish").display().to_string() } else { shell.name().into() };
        let server = (setup == Setup::Nested).then(Server::start);
        let bench =
            Self { pterm: server.as_ref().map_or_else(Pterm::new, |server| server.client("")), server };
        let home = bench.far();
        home.write(shell.rc_file(), shell.rc(setup));
        let env = format!("ENV={}/.shrc", home.home.display());
        match setup {
            Setup::Nested => {
                bench.pterm.ok(&["new", "s"]);
                let ssh = format!(
                    "$PTERM_SSH -t {HOST} LANG=C.UTF-8 XDG_RUNTIME_DIR={} {env} {program}",
                    home.dir.display()
                );
                has(&bench.pterm.json(&["run", "-s", "s", &ssh]), json!({"reason": "input"}));
            }
            Setup::Exec => {
                let first = if shell == Shell::Bash { Shell::Zsh } else { Shell::Bash };
                home.write(first.rc_file(), format!("exec {program}\n"));
                home.ok(&["new", "s", "--env", &env, "--", first.name()]);
            }
            _ => drop(home.ok(&["new", "s", "--env", &env, "--", &program])),
        }
        bench
    }

    /// The machine on which the shell runs.
    fn far(&self) -> &Pterm {
        self.server.as_ref().map_or(&self.pterm, |server| &server.pterm)
    }

    #[track_caller]
    fn reply(&self, flags: &[&str], command: &str) -> Value {
        let nested: &[&str] = if self.server.is_some() { &["--nested"] } else { &[] };
        let reply = self.pterm.json(&[&["run", "-s", "s"], nested, flags, &[command]].concat());
        assert!(reply["error"].is_null(), "{command}: {reply}\n{}", self.pterm.ok(&["screen", "s"]));
        reply
    }

    #[track_caller]
    fn gives(&self, command: &str, output: &str, status: i32) {
        has(&self.reply(&["--exit"], command), json!({"output": output, "exit_code": status}));
    }
}

fn check(shell: Shell, setup: Setup) {
    let bench = Bench::open(shell, setup);
    let (pterm, home) = (&bench.pterm, bench.far().home.display().to_string());
    bench.gives("echo hi", "hi\n", 0);
    bench.gives("printf abc; sh -c 'exit 3'", "abc", 3);
    bench.gives("echo \"it's\" 'a!b ~. 漢 \\ $x'\n# note\necho b >&2", "it's a!b ~. 漢 \\ $x\nb\n", 0);
    bench.gives(&format!("printf %s {} | wc -c", "x".repeat(20_000)), "20000\n", 0);
    bench.gives("seq 3000", &seq(1..=3000), 0);
    assert_ne!(bench.reply(&["--exit"], "echo )")["exit_code"], 0);
    bench.gives("cd /usr; export A=kept", "", 0);
    let lent = bench.reply(&["--exit", "--cwd", "/etc", "--env", "A=lent"], "pwd; printenv A");
    has(&lent, json!({"output": "/etc\nlent\n"}));
    bench.gives("pwd; printenv A GIT_PAGER", "/usr\nkept\ncat\n", 0);
    if !shell.is_fish() {
        bench.gives("(exit 7)", "", 7);
        bench.gives("echo $?", "7\n", 0);
    }

    has(&bench.reply(&[], "sh -c 'printf Name:; read n; echo hi $n; exit 4'"), json!({"reason": "input"}));
    let answered = pterm.json(&["send", "s", "me", "--exit"]);
    assert!(answered["exit_code"] == 4 && output(&answered).contains("hi me\n"), "{answered}");
    bench.reply(&["--until", "^up"], "sh -c 'echo up; exec sleep 600'");
    pterm.ok(&["kill", "s", "--signal", "INT"]);
    has(&pterm.json(&["wait", "s", "--exit"]), json!({"exit_code": 130}));
    has(&bench.reply(&["--exit", "--kill-after", "100ms"], "sleep 600"), json!({"ended_by": "deadline"}));

    // A person's command has their own pager, and goes into the same log.
    let typed = "sh -c 'echo $GIT_PAGER; exit 5'";
    let reply = pterm.json(&["send", "s", typed, "--exit"]);
    assert!(reply["exit_code"] == 5 && output(&reply).contains("less\n"), "{reply}");
    bench.gives("cd; echo last", "last\n", 0);
    let log = pterm.json(&["log", "s", "--tail", "2"]);
    has(&log[0], json!({"command": (shell != Shell::Dash).then_some(typed), "exit_code": 5}));
    has(&log[1], json!({"command": "cd; echo last", "cwd": "/usr", "exit_code": 0}));
    let history = pterm.ok(&["read", "s"]);
    assert!(
        !history.contains("_pt") && !history.contains("pterm=") && !history.contains("pterm-hooks"),
        "{history:.3000}"
    );

    if setup == Setup::Direnv {
        for dir in ["one", "two"] {
            bench.far().write(format!("{dir}/.envrc"), format!("export WHERE={dir}"));
            bench.far().script(&format!("direnv allow {dir}")).exits(0);
        }
        bench.reply(&[], "cd one");
        has(&bench.reply(&["--cwd", &format!("{home}/two")], "echo $WHERE"), json!({"output": "two\n"}));
        bench.gives("echo $WHERE", "one\n", 0);
    }
}
