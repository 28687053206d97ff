//! The groups of flags that several commands share.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::time::Duration;

use clap::builder::{OsStringValueParser, TypedValueParser};
use pterm_config::parse_duration;
use pterm_proto::Size;
use pterm_proto::request::{Program, Start, Until};

#[derive(clap::Args)]
pub struct StartFlags {
    /// Start in this directory
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath, help_heading = "Starting")]
    pub cwd: Option<OsString>,
    /// Set a variable; may be repeated
    #[arg(long, value_name = "K=V", help_heading = "Starting")]
    #[arg(value_parser = OsStringValueParser::new().try_map(variable))]
    env: Vec<(OsString, OsString)>,
    /// The terminal's size [default: 120x40]
    #[arg(long, value_name = "COLSxROWS", help_heading = "Starting")]
    pub size: Option<Size>,
    /// Say what the session is for
    #[arg(long, value_name = "TEXT", help_heading = "Starting")]
    description: Option<String>,
    /// Kill it after this long
    #[arg(long, value_name = "DUR", value_parser = parse_duration, help_heading = "Starting")]
    kill_after: Option<Duration>,
    /// Run it through `sudo -n`
    #[arg(long, help_heading = "Starting")]
    sudo: bool,
    /// Give it pipes in place of a terminal
    #[arg(long, help_heading = "Starting")]
    pub pipe: bool,
    /// Have it find itself in tmux, with a `tmux` that is pterm
    #[arg(long, help_heading = "Starting")]
    tmux: bool,
}

impl StartFlags {
    pub fn into_start(self, program: Program) -> Start {
        let Self { cwd, env, size, description, kill_after, sudo, pipe, tmux } = self;
        let start = Start::default().program(program).cwd(cwd).env(env).size(size).description(description);
        start.kill_after(kill_after).sudo(sudo).pipe(pipe).tmux(tmux)
    }
}

fn variable(text: OsString) -> Result<(OsString, OsString), String> {
    let bytes = text.clone().into_vec();
    let equals = bytes.iter().position(|byte| *byte == b'=').filter(|at| *at > 0);
    let at = equals.ok_or_else(|| format!("give NAME=VALUE, not {text:?}"))?;
    Ok((OsString::from_vec(bytes[..at].to_vec()), OsString::from_vec(bytes[at + 1..].to_vec())))
}

/// A script where there is one, else the words after `--`, else the user's shell.
pub fn program(script: Option<OsString>, argv: Vec<OsString>) -> Program {
    match script {
        Some(script) => Program::Script(script),
        None if argv.is_empty() => Program::Shell,
        None => Program::Argv(argv),
    }
}

#[derive(clap::Args, Default, PartialEq)]
pub struct WaitFlags {
    /// Return when the output matches this regular expression
    #[arg(long, value_name = "RE", allow_hyphen_values = true, help_heading = "Waiting")]
    until: Option<String>,
    /// Return after this long with no output
    #[arg(long, value_name = "DUR", value_parser = parse_duration, help_heading = "Waiting")]
    quiet: Option<Duration>,
    /// Go on waiting when the program asks for input
    #[arg(long, help_heading = "Waiting")]
    exit: bool,
    /// Give up after this long, with status 124; the command goes on
    #[arg(long, value_name = "DUR", value_parser = parse_duration, help_heading = "Waiting")]
    timeout: Option<Duration>,
    /// Cut the output to about this many tokens of 4 bytes
    #[arg(long, value_name = "N", help_heading = "Waiting")]
    max_tokens: Option<u64>,
}

impl WaitFlags {
    pub fn are_given(&self) -> bool {
        *self != Self::default()
    }

    /// The wait that these flags describe. Output streams, unless `--max-tokens` needs all of it to cut it.
    pub fn until(self) -> Until {
        let Self { until, quiet, exit, timeout, max_tokens } = self;
        let wait = Until::default().pattern(until).quiet(quiet).exit(exit).timeout(timeout);
        wait.max_tokens(max_tokens).stream(max_tokens.is_none())
    }
}

// The wait that may follow input. A doc comment here would become the command's help.
#[derive(clap::Args)]
pub struct WaitAfter {
    /// Wait as `pterm wait` does; any flag below implies this
    #[arg(long, help_heading = "Waiting")]
    wait: bool,
    #[command(flatten)]
    flags: WaitFlags,
}

impl WaitAfter {
    pub fn is_asked(&self) -> bool {
        self.wait || self.flags.are_given()
    }

    pub fn until(self) -> Option<Until> {
        self.is_asked().then(|| self.flags.until())
    }
}
