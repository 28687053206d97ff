//! What only Linux tells about processes. Nothing else in the daemon reads `/proc`.

mod blocked;
pub mod child;
mod ending;
mod family;
mod foreground;
mod host;
mod process;
mod waiting;

pub use ending::{Moment, end_job, end_session};
pub use family::{members, tree};
pub use foreground::{foreground, parse_signal, signal_foreground};
pub use host::{ignores_interrupts, sandbox, shed_priorities};
pub use process::Process;
pub use waiting::{Sight, Verdict, is_being_read, is_readable, judge, judge_pipe};
