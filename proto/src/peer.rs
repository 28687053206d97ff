//! What a client says of itself, once for each connection.

use std::ffi::OsString;
use std::fmt;

use rustix::process::{Resource, getrlimit};
use serde::{Deserialize, Serialize};

/// The resource limits that travel with a [`Caller`], in their order on the wire.
pub const RESOURCES: [Resource; 16] = [
    Resource::Cpu,
    Resource::Fsize,
    Resource::Data,
    Resource::Stack,
    Resource::Core,
    Resource::Rss,
    Resource::Nproc,
    Resource::Nofile,
    Resource::Memlock,
    Resource::As,
    Resource::Locks,
    Resource::Sigpending,
    Resource::Msgqueue,
    Resource::Nice,
    Resource::Rtprio,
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
            umask: current_umask().unwrap_or(0o022),
            limits: RESOURCES.map(getrlimit).map(|limit| (limit.current, limit.maximum)).to_vec(),
        }
    }

    pub fn var(&self, name: &str) -> Option<&OsString> {
        self.env.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }
}

/// umask(2) tells the mask only by changing it, which other threads would notice.
fn current_umask() -> Option<u32> {
    let status = std::fs::read("/proc/self/status").ok()?;
    let status = String::from_utf8_lossy(&status);
    u32::from_str_radix(status.lines().find_map(|line| line.strip_prefix("Umask:"))?.trim(), 8).ok()
}
