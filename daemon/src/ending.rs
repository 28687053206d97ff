//! How a program or a command ended. All that speaks of failure derives from this one decision.

use pterm_proto::exit;
use pterm_proto::reply::EndedBy;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Success,
    /// It ended by itself with a failure. This is the `failed` of a session's JSON.
    Failure,
    /// Ctrl-C or Ctrl-Z ended it, and whoever pressed the key knows.
    Interrupted,
    /// pterm ended it, on request or because it was idle.
    Killed,
    Deadline,
    Unknown,
}

impl Ending {
    /// `status` is the status as a shell gives it.
    pub fn of(status: Option<i32>, ended_by: Option<EndedBy>) -> Self {
        match (ended_by, status) {
            (Some(EndedBy::Deadline), _) => Self::Deadline,
            (Some(_), _) => Self::Killed,
            (None, None) => Self::Unknown,
            (None, Some(0)) => Self::Success,
            (None, Some(status)) if exit::is_failure(status) => Self::Failure,
            (None, Some(_)) => Self::Interrupted,
        }
    }

    /// Whether someone should hear of it, through the `on_failure` hook for example.
    pub fn went_wrong(self) -> bool {
        matches!(self, Self::Failure | Self::Deadline)
    }
}
