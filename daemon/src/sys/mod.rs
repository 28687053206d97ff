//! All that differs between kernels. The rest of the daemon uses only what this module exports.

mod linux;

pub use linux::*;

/// The hidden commands that run the keeper and the daemon. A process table shows them as the first argument.
pub const KEEPER: &str = "__keeper";
pub const DAEMON: &str = "__daemon";
