//! The environment of a session's program: the caller's, made true of its new terminal.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use pterm_proto::SessionId;
use pterm_proto::compact;
use pterm_proto::home::LONGEST_SOCKET_PATH;
use pterm_proto::peer::Caller;

use super::Shared;
use super::record::{Purpose, Record};
use crate::shell::{HOOKS_VARIABLE, PAGERS};

/// Variables that describe the caller's terminal or process. A `*` stands for any ending.
const STALE: &[&str] = &[
    "_",
    HOOKS_VARIABLE,
    "ALACRITTY_*",
    "COLUMNS",
    "GHOSTTY_*",
    "ITERM_*",
    "KITTY_*",
    "KONSOLE_*",
    "LC_TERMINAL*",
    "LINES",
    "OLDPWD",
    "STY",
    "TERMCAP",
    "TERM_PROGRAM*",
    "TERM_SESSION_ID",
    "VTE_VERSION",
    "WEZTERM_*",
    "ZELLIJ*",
];

/// Variables that hold the path of the caller's terminal.
const TERMINAL_PATHS: [&str; 2] = ["GPG_TTY", "SSH_TTY"];

const AGENT: &str = "SSH_AUTH_SOCK";

pub fn build(shared: &Shared, record: &Record, caller: &Caller) -> Vec<(OsString, OsString)> {
    let mut env: BTreeMap<_, _> =
        compact::collect(caller.env.iter().filter(|(name, _)| !is_stale(name)).cloned());
    let mut set = |name: &str, value: &dyn AsRef<OsStr>| env.insert(name.into(), value.as_ref().into());
    set("TERM", &"xterm-256color");
    set("COLORTERM", &"truecolor");
    set("PTERM_SESSION", &record.name);
    set("PTERM_SESSION_ID", &record.id.0.to_string());
    // The caller's own spelling of the directory may go through a link.
    if caller.cwd != record.cwd || caller.var("PWD").is_none() {
        set("PWD", &record.cwd);
    }
    if shared.home.custom {
        set("PTERM_HOME", &shared.home.runtime);
    }
    if ["LC_ALL", "LC_CTYPE", "LANG"].iter().all(|name| caller.var(name).is_none_or(|value| value.is_empty()))
    {
        set("LANG", &"C.UTF-8");
    }
    for pager in PAGERS.iter().filter(|_| record.purpose != Purpose::Own) {
        set(pager, &"cat");
    }
    if record.purpose != Purpose::OneShot && refresh_agent(shared, record.id, caller) {
        set(AGENT, &shared.agent_link(record.id));
    }
    env.extend(record.env.iter().cloned());
    env.into_iter().collect()
}

/// Points the variables that named the caller's terminal at the one behind `master`, or drops them.
pub fn name_terminal(env: &mut Vec<(OsString, OsString)>, master: Option<BorrowedFd>) {
    env.retain_mut(|(name, value)| {
        if !TERMINAL_PATHS.iter().any(|path| name == path) {
            return true;
        }
        let path = master.and_then(|master| rustix::pty::ptsname(master, Vec::new()).ok());
        path.map(|path| *value = OsString::from_vec(path.into_bytes())).is_some()
    });
}

fn is_stale(name: &OsStr) -> bool {
    STALE.iter().any(|stale| match stale.strip_suffix('*') {
        Some(start) => name.as_bytes().starts_with(start.as_bytes()),
        None => name == *stale,
    })
}

/// Points a session's `SSH_AUTH_SOCK` at the caller's agent, if it has one.
pub fn refresh_agent(shared: &Shared, id: SessionId, caller: &Caller) -> bool {
    let link = shared.agent_link(id);
    let Some(agent) = caller.var(AGENT).map(Path::new).filter(|agent| agent.is_absolute()) else {
        return false;
    };
    // A caller inside pterm has another such link, which goes when that session does.
    let inner = agent.parent() == link.parent();
    let agent = inner.then(|| std::fs::read_link(agent).ok()).flatten().unwrap_or_else(|| agent.into());
    let fresh = link.with_extension("new");
    let _ = std::fs::remove_file(&fresh);
    agent != link
        && link.as_os_str().len() <= LONGEST_SOCKET_PATH
        && std::os::unix::fs::symlink(agent, &fresh).and_then(|()| std::fs::rename(&fresh, &link)).is_ok()
}
