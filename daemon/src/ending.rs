//! How a program or a command ended. All that speaks of failure derives from this one decision.

use pterm_proto::exit;
use pterm_proto::reply::{EndedBy, Ending};

/// `status` is the status as a shell gives it.
pub fn decide(status: Option<i32>, ended_by: Option<EndedBy>) -> Ending {
    match (ended_by, status) {
        (Some(EndedBy::Deadline), _) => Ending::Deadline,
        (Some(_), _) => Ending::Killed,
        (None, None) => Ending::Unknown,
        (None, Some(0)) => Ending::Success,
        (None, Some(status)) if exit::is_failure(status) => Ending::Failure,
        (None, Some(_)) => Ending::Interrupted,
    }
}
