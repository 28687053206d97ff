//! `pterm completions`. Its script calls back into the binary, which knows the flags and the sessions.

use std::time::Duration;

use clap::{CommandFactory, ValueEnum};
use clap_complete::env::{Bash, EnvCompleter, Fish, Zsh};
use clap_complete::{ArgValueCandidates, CompleteEnv, CompletionCandidate};
use pterm_proto::request::List;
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

/// The names of local sessions. Pressing Tab must neither start a daemon nor log in to a host.
fn sessions(finished: bool) -> Vec<CompletionCandidate> {
    if std::env::args_os().any(|word| word.as_encoded_bytes().starts_with(b"--host")) {
        return Vec::new();
    }
    let sessions = block_on(async {
        let client = Context::default().client_if_running()?;
        let list = client.ask(List::default().finished(finished));
        tokio::time::timeout(LIST_TIMEOUT, list).await.unwrap_or(Ok(Vec::new()))
    });
    (sessions.unwrap_or_default().iter())
        .map(|session| CompletionCandidate::new(&session.name).help(Some(display::state(session).into())))
        .collect()
}
