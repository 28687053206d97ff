//! What a client may see and do: its scope, and the config's `allow` list.

use std::ffi::OsString;
use std::time::Duration;

use pterm_proto::peer::Kind;
use pterm_proto::request::{Program, Start};
use pterm_proto::text::did_you_mean;
use pterm_proto::{ErrorCode, Result, SessionId};

use super::Call;
use crate::session::{Handle, Life, Purpose, Record, name, program};

impl Call {
    pub fn sees(&self, name: &str) -> bool {
        self.peer.identity.scope.as_ref().is_none_or(|glob| wildmatch::WildMatch::new(glob).matches(name))
    }

    /// The sessions within this client's scope, oldest first.
    pub fn sessions(&self) -> Vec<Handle> {
        let mut sessions = self.server.all();
        sessions.retain(|handle| self.sees(&handle.get().record.name));
        sessions
    }

    fn find(&self, name: &str) -> Option<Handle> {
        match id_in(name) {
            Some(id) => self.by_id(id).ok(),
            None => self.server.named(name).filter(|_| self.sees(name)),
        }
    }

    pub fn by_id(&self, id: SessionId) -> Result<Handle> {
        let gone =
            || ErrorCode::NotFound.because(format!("there is no session {id}: it may have been removed"));
        self.server.get(id).filter(|handle| self.sees(&handle.get().record.name)).ok_or_else(gone)
    }

    /// The session that a name or `@ID` stands for, whatever it is in the midst of.
    pub fn lookup(&self, name: &str) -> Result<Handle> {
        if let Some(id) = id_in(name) {
            return self.by_id(id);
        }
        if let Some(handle) = self.find(name) {
            return Ok(handle);
        }
        name::check(name)?;
        let names: Vec<String> =
            self.sessions().iter().map(|handle| handle.get().record.name.clone()).collect();
        let hint = did_you_mean(name, names.iter().map(String::as_str));
        Err(ErrorCode::NotFound.because(format!("no session named {name:?}{hint}")))
    }

    /// Like [`lookup`](Self::lookup), once a program that is being started has started or failed to.
    pub async fn session(&self, name: &str) -> Result<Handle> {
        self.session_if_any(name).await.map_or_else(|| self.lookup(name), Ok)
    }

    /// Like [`session`](Self::session), for a name that may be created.
    pub async fn session_if_any(&self, name: &str) -> Option<Handle> {
        loop {
            let handle = self.find(name)?;
            if !matches!(handle.get().life, Life::Spawning) {
                return Some(handle);
            }
            handle.until(Duration::MAX, |session| !matches!(session.life, Life::Spawning)).await;
        }
    }

    pub fn check_new_name(&self, name: &str) -> Result<()> {
        name::check(name)?;
        match &self.peer.identity.scope {
            Some(glob) if !self.sees(name) => Err(ErrorCode::Denied
                .because(format!("the name {name:?} is outside this client's scope: match {glob:?}"))),
            _ => Ok(()),
        }
    }

    /// A name for a new session that lies within this client's scope.
    pub fn name_in_scope(&self, wish: String) -> String {
        match &self.peer.identity.scope {
            Some(glob) if !self.sees(&wish) => {
                glob.replacen('*', &wish, 1).replace('*', "").replace('?', "x")
            }
            _ => wish,
        }
    }

    fn allow_list(&self) -> Option<&[String]> {
        let limited = matches!(self.peer.identity.kind, Kind::Agent | Kind::Web);
        self.server.host.config.allow.as_deref().filter(|_| limited)
    }

    /// Holds a start to the `allow` list. A command line becomes a program and its arguments.
    pub fn check_start(&self, start: &mut Start, purpose: Purpose) -> Result<()> {
        if self.allow_list().is_none() {
            return Ok(());
        }
        let refusal =
            |what: &str| Err(ErrorCode::Denied.because(format!("the config has an `allow` list, so {what}")));
        if let Program::Script(script) = &start.program {
            let words = script.to_str().filter(|script| !has_shell_syntax(script)).and_then(shlex::split);
            let Some(words) = words else {
                return refusal("no shell reads the command: give one program and its arguments");
            };
            start.program = Program::Argv(words.into_iter().map(OsString::from).collect());
        }
        let redirects = |name: &OsString| name == "PATH" || name.as_encoded_bytes().starts_with(b"LD_");
        if start.sudo || start.env.iter().any(|(name, _)| redirects(name)) {
            return refusal("sudo, PATH and LD_* cannot be set");
        }
        self.check_program(&program::argv(&self.server.host, &start.program, purpose, &self.peer.caller)?)
    }

    /// Whether this client may write to a session, or start it again.
    pub fn check_writable(&self, record: &Record) -> Result<()> {
        self.check_program(&record.argv)
    }

    /// An entry without a slash allows the program of that name on `PATH`.
    fn check_program(&self, argv: &[OsString]) -> Result<()> {
        let (Some(allowed), Some(asked)) = (self.allow_list(), argv.first()) else { return Ok(()) };
        let on_path =
            |entry: &str| program::find(entry.as_ref(), &self.peer.caller).is_some_and(|path| path == *asked);
        if allowed.iter().any(|entry| **entry == *asked || on_path(entry)) {
            return Ok(());
        }
        let list = if allowed.is_empty() { "it is empty".into() } else { allowed.join(", ") };
        Err(ErrorCode::Denied.because(format!("{asked:?} is not on the config's `allow` list ({list})")))
    }
}

fn id_in(name: &str) -> Option<SessionId> {
    name.strip_prefix('@')?.parse().ok().map(SessionId)
}

/// Whether a shell would do more with `command` than split it into words.
fn has_shell_syntax(command: &str) -> bool {
    let (mut quote, mut escaped) = (None, false);
    command.trim().chars().any(|c| {
        match (quote, c) {
            _ if std::mem::take(&mut escaped) => {}
            (Some(open), _) if c == open => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => escaped = true,
            (_, '$' | '`') | (None, ';' | '&' | '|' | '<' | '>' | '(' | ')' | '\n') => return true,
            (None, '\'' | '"') => quote = Some(c),
            _ => {}
        }
        false
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unquoted_operators_are_shell_syntax() {
        for command in ["a; b", "a | b", "a > f", "a $(b)", "a \"$b\"", "a\nb", "a 'x' && b"] {
            assert!(has_shell_syntax(command), "{command}");
        }
        for command in ["a -b c\n", "python3 -c 'print(1); $x'", "a \"x|y\"", r"a \; b"] {
            assert!(!has_shell_syntax(command), "{command}");
        }
    }
}
