//! The limits that the config file does not set. docs/limits.md explains them.

use std::collections::BTreeMap;
use std::time::Duration;

use pterm_config::Config;
use pterm_proto::compact;

/// Input that a program has not taken yet.
pub const PENDING_INPUT: usize = 8 << 20;
/// The output in one reply.
pub const REPLY_TEXT: usize = 8 << 20;
/// Finished sessions, not counting lost ones.
pub const FINISHED_SESSIONS: usize = 1000;
pub const CONNECTIONS: usize = 4096;
/// Open calls on one connection.
pub const CALLS: usize = 1024;
/// A session's history where `history_limit` is 0.
pub const HISTORY_IN_MEMORY: u64 = 2 << 20;
pub const DESCRIPTION: usize = 1024;
/// A session's command and its `--env`, or a command for a shell.
pub const COMMAND: usize = 2 << 20;
/// How long a program may hold its screen back with synchronized output.
pub const SYNCHRONIZED: Duration = Duration::from_millis(200);

/// All limits, as `daemon status` shows them.
pub fn table(config: &Config) -> BTreeMap<String, u64> {
    let limits = [
        ("max_sessions", config.max_sessions as u64),
        ("finished_sessions", FINISHED_SESSIONS as u64),
        ("history_limit", config.history_limit),
        ("history_total", config.history_total),
        ("keep_finished_seconds", config.keep_finished.as_secs()),
        ("idle_timeout_seconds", config.idle_timeout.unwrap_or_default().as_secs()),
        ("frame_bytes", pterm_proto::frame::MAX_FRAME as u64),
        ("pending_input_bytes", PENDING_INPUT as u64),
        ("line_bytes", pterm_screen::MAX_LINE as u64),
        ("connections", CONNECTIONS as u64),
    ];
    compact::collect(limits.into_iter().map(|(name, value)| (name.into(), value)))
}
