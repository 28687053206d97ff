//! All that differs between kernels. The rest of the daemon uses only what this module exports.

mod linux;

pub use linux::*;
