//! The commands, a file for each or for a small family, and how a name finds its command.

mod bind;
mod buffers;
mod capture;
mod check_config;
mod clients;
mod environment;
pub mod hooks;
mod kill;
mod layout;
mod lists;
mod message;
mod moves;
mod new;
mod pipe;
mod popup;
mod prompt;
mod rename;
mod resize;
pub mod run;
mod select;
mod send;
mod set_option;
mod shell;
mod show_options;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod wait;

use std::pin::Pin;

use table::{COMMANDS, INTERNAL, UNSUPPORTED};

use crate::context::CommandContext;
use crate::error::Result;
use crate::state::TmuxState;
use crate::syntax::{Args, Script, Statement, Usage, Word};

type Handler = for<'a> fn(&'a mut CommandContext, &'a Args) -> Pin<Box<dyn Future<Output = Result<()>> + 'a>>;

/// A row of the command table.
pub struct Spec {
    name: &'static str,
    /// Empty where there is none.
    alias: &'static str,
    usage: Usage,
    /// The flags that tmux has and pterm refuses.
    refused: &'static str,
    handler: Handler,
}

/// A command with its arguments, ready to run.
pub enum Prepared {
    Supported(&'static Spec, Args),
    /// One of tmux's that fails only when it is run, so that a binding or a branch may name it.
    Unsupported {
        name: &'static str,
        reason: &'static str,
        words: Vec<Word>,
    },
}

impl Prepared {
    fn parse(words: &[Word]) -> Result<Self> {
        let Some((Word::Text(given), words)) = words.split_first() else { bail!("no command") };
        let name = full_name(given)?;
        let Some(spec) = COMMANDS.iter().chain(INTERNAL).find(|spec| spec.name == name) else {
            let reason = UNSUPPORTED.iter().find(|row| row.0 == name).map_or("", |row| row.2);
            return Ok(Self::Unsupported { name, reason, words: words.to_vec() });
        };
        if words.first() == Some(&Word::Text("-?".into())) {
            bail!("usage: {name} {}", spec.usage.0);
        }
        let args = Args::parse(spec.usage, spec.refused, words)
            .map_err(|error| error!("command {name}: {error}"))?;
        Ok(Self::Supported(spec, args))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Supported(spec, _) => spec.name,
            Self::Unsupported { name, .. } => name,
        }
    }

    /// Whether the command starts its set where that is not started, and the daemon too.
    pub fn starts_server(&self) -> bool {
        matches!(self.name(), "new-session" | "start-server" | "attach-session")
    }

    /// Whether the command needs no daemon.
    pub fn stands_alone(&self) -> bool {
        matches!(self.name(), "list-commands" | "check-config")
    }

    /// The command with its full name and its flags in order, as `list-keys` and `show-hooks` print it.
    pub fn statement(&self) -> Statement {
        let words = match self {
            Self::Supported(_, args) => args.canonical(),
            Self::Unsupported { words, .. } => words.clone(),
        };
        let tidy = |word: Word| match &word {
            Word::Block(inner) => prepare(inner, None)
                .map_or(word.clone(), |all| Word::Block(all.iter().map(Self::statement).collect())),
            Word::Text(_) => word,
        };
        Statement([Word::Text(self.name().into())].into_iter().chain(words.into_iter().map(tidy)).collect())
    }

    pub async fn run(&self, cx: &mut CommandContext) -> Result<()> {
        match self {
            Self::Supported(spec, args) => (spec.handler)(cx, args).await,
            Self::Unsupported { name, reason, .. } => bail!("pterm does not support {name}: {reason}"),
        }
    }
}

/// Looks up each command and checks its flags. Without a state, only the default aliases are known.
pub fn prepare(statements: &[Statement], state: Option<&TmuxState>) -> Result<Vec<Prepared>> {
    let aliases = match state {
        Some(state) => state.array_option(None, "command-alias"),
        None => crate::options::find("command-alias")
            .iter()
            .flat_map(|row| row.default.lines())
            .map(Into::into)
            .collect(),
    };
    let mut commands = Vec::new();
    for Statement(words) in statements {
        let name = words.first().map(Word::text).unwrap_or_default();
        let Some(meaning) = aliases.iter().find_map(|alias| alias.strip_prefix(&name)?.strip_prefix('='))
        else {
            commands.push(Prepared::parse(words)?);
            continue;
        };
        let mut expanded = Script::statements(meaning, &|name| std::env::var(name).ok())?;
        expanded.last_mut().into_iter().for_each(|last| last.0.extend_from_slice(&words[1..]));
        for Statement(words) in expanded {
            commands.push(Prepared::parse(&words)?);
        }
    }
    Ok(commands)
}

/// The name that `given` is, is the alias of, or alone begins.
fn full_name(given: &str) -> Result<&'static str> {
    let names = || {
        let supported = COMMANDS.iter().map(|spec| (spec.name, spec.alias));
        supported.chain(UNSUPPORTED.iter().map(|(name, alias, _)| (*name, *alias)))
    };
    let internal = INTERNAL.iter().map(|spec| (spec.name, ""));
    let is_exact = |(name, alias): &(&str, &str)| !given.is_empty() && (*name == given || *alias == given);
    if let Some((name, _)) = names().chain(internal).find(is_exact) {
        return Ok(name);
    }
    let mut begun: Vec<_> = names().map(|(name, _)| name).filter(|name| name.starts_with(given)).collect();
    begun.sort_unstable();
    match begun[..] {
        [] => bail!("unknown command: {given}"),
        [name] => Ok(name),
        _ => bail!("ambiguous command: {given}, could be: {}", begun.join(", ")),
    }
}
