//! The config's `allow` list: the programs that agents and the page may start and write to.

use std::ffi::OsString;

use pterm_proto::peer::Kind;
use pterm_proto::request::{Program, Start};
use pterm_proto::{ErrorCode, Result};

use super::ServerCall;
use crate::session::{Record, paths};

/// The list that holds for this client, if any.
pub fn list(call: &ServerCall) -> Option<&[String]> {
    let limited = matches!(call.peer.identity.kind, Kind::Agent | Kind::Web);
    call.server.shared.config.allow.as_deref().filter(|_| limited)
}

pub fn is_unlimited(call: &ServerCall) -> bool {
    list(call).is_none() && call.peer.identity.scope.is_none()
}

/// Refuses a client with an `allow` list or a scope something that would reach beyond either.
pub fn check_unlimited(call: &ServerCall, consequence: &str) -> Result<()> {
    let limit = match (list(call), &call.peer.identity.scope) {
        (None, None) => return Ok(()),
        (Some(_), _) => "the config has an `allow` list",
        (None, Some(_)) => "this client has a scope",
    };
    Err(ErrorCode::Denied.because(format!("{limit}, so {consequence}")))
}

/// Holds a start to the `allow` list. A command line becomes a program and its arguments.
pub fn check_start(call: &ServerCall, start: &mut Start) -> Result<()> {
    if list(call).is_none() {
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
    // Which program a shell is depends on what is installed, so `session::start` checks that.
    let Program::Argv(argv) = &start.program else { return Ok(()) };
    paths::check_allowed(list(call), argv, &call.peer.caller)
}

/// Whether this client may write to a session, or start it again.
pub fn check_writable(call: &ServerCall, record: &Record) -> Result<()> {
    paths::check_allowed(list(call), &record.argv, &call.peer.caller)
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
