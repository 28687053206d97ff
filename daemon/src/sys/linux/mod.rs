//! What only Linux tells about processes. Nothing else in the daemon reads `/proc`.

pub mod child;
mod foreground;
mod inherited;
mod members;
mod process;
mod terminate;
mod thread_state;
mod waiting;

pub use foreground::{foreground, parse_signal, signal_foreground};
pub use inherited::{ignores_interrupts, sandbox, shed_priorities};
pub use members::{members, tree};
pub use process::Process;
pub use terminate::{Moment, end_job, end_session};
pub use waiting::{Sight, Verdict, is_being_read, is_readable, judge, judge_pipe};
