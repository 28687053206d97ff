//! What a client says of itself, once for each connection.

use std::ffi::OsString;
use std::fmt;

use rustix::process::{Resource, getrlimit};
use serde::{Deserialize, Serialize};

/// The resource limits that travel with a [`Caller`], in their order on the wire. Those that only Linux
/// has come last, so a shorter list from another system keeps its meaning.
pub const RESOURCES: &[Resource] = &[
    Resource::Cpu,
    Resource::Fsize,
    Resource::Data,
    Resource::Stack,
    Resource::Core,
    // On macOS this limit is the one on the address space.
    #[cfg(target_os = "macos")]
    Resource::As,
    #[cfg(not(target_os = "macos"))]
    Resource::Rss,
    Resource::Nproc,
    Resource::Nofile,
    Resource::Memlock,
    Resource::As,
    #[cfg(target_os = "linux")]
    Resource::Locks,
    #[cfg(target_os = "linux")]
    Resource::Sigpending,
    #[cfg(target_os = "linux")]
    Resource::Msgqueue,
    #[cfg(target_os = "linux")]
    Resource::Nice,
    #[cfg(target_os = "linux")]
    Resource::Rtprio,
    #[cfg(target_os = "linux")]
    Resource::Rttime,
];

record! {
    /// Who a client is, and the limits that it asks the daemon to hold it to.
    pub strict struct Identity {
        /// The kind of client.
        kind: Kind,
        /// Whether it may only look.
        read_only: bool,
        /// A glob, with `*` and `?`: it sees and makes only sessions whose names match.
        scope: Option<String>,
    }

    /// What a program inherits from the client that starts it.
    pub lenient struct Caller {
        /// The absolute working directory, or nothing where it is gone.
        cwd: OsString,
        /// The environment.
        env: Vec<(OsString, OsString)>,
        /// The umask.
        umask: u32,
        /// The soft and hard limit for each of [`RESOURCES`].
        limits: Vec<(Option<u64>, Option<u64>)>,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    #[default]
    Script,
    Person,
    Agent,
    Web,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Script => "script",
            Self::Person => "person",
            Self::Agent => "agent",
            Self::Web => "web",
        })
    }
}

impl Caller {
    /// This process.
    pub fn current() -> Self {
        Self {
            cwd: std::env::current_dir().unwrap_or_default().into(),
            env: std::env::vars_os().collect(),
            umask: umask_from_proc().unwrap_or_else(umask_by_changing_it),
            limits: RESOURCES
                .iter()
                .copied()
                .map(getrlimit)
                .map(|limit| (limit.current, limit.maximum))
                .collect(),
        }
    }

    pub fn var(&self, name: &str) -> Option<&OsString> {
        self.env.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }
}

/// Another thread that creates a file at this moment gets a private one, which is the safe mistake.
fn umask_by_changing_it() -> u32 {
    let mask = rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077));
    rustix::process::umask(mask);
    mask.bits() as _
}

/// Linux tells the mask without changing it. Other systems, gVisor included, do not.
fn umask_from_proc() -> Option<u32> {
    let status = std::fs::read("/proc/self/status").ok()?;
    let status = String::from_utf8_lossy(&status);
    u32::from_str_radix(status.lines().find_map(|line| line.strip_prefix("Umask:"))?.trim(), 8).ok()
}
