//! Everything that the daemon keeps in files. docs/formats.md describes the bytes.

pub(crate) mod audit;
pub(crate) mod command_log;
pub mod history;
pub(crate) mod journal;
pub(crate) mod private;
pub(crate) mod segment_files;
pub(crate) mod service_clock;
pub(crate) mod session_dirs;
pub(crate) mod state_file;
