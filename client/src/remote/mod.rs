//! `--host`: another machine's daemon, reached through `ssh HOST pterm proxy`.
//!
//! The proxy prints a greeting, and from then on its standard input and output are the daemon's
//! socket. Its standard error carries a heartbeat.

mod greeting;
mod proxy;
mod ssh;
mod stderr;
mod tunnel;

pub use proxy::proxy;
pub use ssh::Ssh;

/// A line that the proxy repeats on its standard error. ssh's own keep-alives are not enough: a
/// connection that is shared through `ControlMaster` ignores the options that ask for them.
const HEARTBEAT: &str = "pterm-proxy-alive";
const HEARTBEAT_INTERVAL: std::time::Duration = std::time::Duration::from_secs(3);
