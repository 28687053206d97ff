//! `pterm completions`. Its script calls back into the binary, which knows the flags and the sessions.

use std::time::Duration;

use clap::{CommandFactory, ValueEnum};
use clap_complete::env::{Bash, EnvCompleter, Fish, Zsh};
use clap_complete::{ArgValueCandidates, CompleteEnv, CompletionCandidate};
use pterm_proto::overview::Survey;
use pterm_proto::request::{Ask, List};
use pterm_proto::{ErrorCode, Result};

use super::Cli;
use crate::context::{Context, block_on};
use crate::{display, print};

const EXAMPLES: &str = "\
Examples:
  source <(pterm completions bash)   in ~/.bashrc
  source <(pterm completions zsh)    in ~/.zshrc, after compinit
  pterm completions fish | source    in ~/.config/fish/config.fish";

/// The variable that the completion script sets when it calls this binary.
const VARIABLE: &str = "_PTERM_COMPLETE";

/// How long a Tab may wait for the daemon.
const LIST_TIMEOUT: Duration = Duration::from_secs(2);

/// From `fpath`, zsh runs the script as the completer at the first Tab, which must then complete too.
const ZSH_AUTOLOAD: &str = "[[ $funcstack[1] != _pterm ]] || _clap_dynamic_completer_pterm \"$@\"\n";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell
    shell: Shell,
}

#[derive(Clone, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Args {
    pub fn run(self) -> Result<u8> {
        let (shell, ending): (&dyn EnvCompleter, _) = match self.shell {
            Shell::Bash => (&Bash, ""),
            Shell::Zsh => (&Zsh, ZSH_AUTOLOAD),
            Shell::Fish => (&Fish, ""),
        };
        let mut script = Vec::new();
        (shell.write_registration(VARIABLE, "pterm", "pterm", "pterm", &mut script))
            .map_err(|error| ErrorCode::Failed.because(error.to_string()))?;
        script.extend(ending.bytes());
        print::out(script).map(|()| 0)
    }
}

/// If a shell's script is calling, prints the candidates and exits.
pub fn answer_shell() {
    CompleteEnv::with_factory(Cli::command).var(VARIABLE).complete();
}

pub fn live_session() -> ArgValueCandidates {
    ArgValueCandidates::new(|| sessions(false))
}

pub fn any_session() -> ArgValueCandidates {
    ArgValueCandidates::new(|| sessions(true))
}

pub fn workspace_name() -> ArgValueCandidates {
    ArgValueCandidates::new(|| {
        let workspaces = ask(Survey::default()).workspaces;
        workspaces.iter().map(|workspace| CompletionCandidate::new(&workspace.name)).collect()
    })
}

fn sessions(finished: bool) -> Vec<CompletionCandidate> {
    (ask(List::default().finished(finished)).iter())
        .map(|session| CompletionCandidate::new(&session.name).help(Some(display::state(session).into())))
        .collect()
}

/// The local daemon's answer, or an empty one. Pressing Tab must neither start a daemon nor log in to a host.
fn ask<R: Ask<Answer: Default>>(request: R) -> R::Answer {
    if std::env::args_os().any(|word| word.as_encoded_bytes().starts_with(b"--host")) {
        return R::Answer::default();
    }
    let answer = block_on(async {
        let client = Context::default().client_if_running()?;
        tokio::time::timeout(LIST_TIMEOUT, client.ask(request)).await.unwrap_or(Ok(R::Answer::default()))
    });
    answer.unwrap_or_default()
}
