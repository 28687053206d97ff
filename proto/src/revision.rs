//! Which revision of the protocol added each message.
//!
//! A record can gain fields unnoticed, but a peer cannot decode an enum's variant that it has never
//! heard of. So each side compares a message with the revision in its peer's hello before it sends it.
//! The matches here have no wildcard: a new variant does not compile until it has a revision.

use crate::reply::{EventKind, Reply};
use crate::view::{Feed, Notice};

/// The revision of release 0.1.0.
pub const FIRST: u32 = 1;

/// The revision that this build speaks. It goes up in each release that adds a variant.
pub const CURRENT: u32 = 2;

/// A message, or a part of one, that an older peer may be unable to decode.
pub trait Revised {
    /// The oldest revision that can decode this value.
    fn revision(&self) -> u32;
}

impl Revised for Reply {
    fn revision(&self) -> u32 {
        match self {
            Self::Event(event) => event.event.revision(),
            Self::Notice(notice) => notice.revision(),
            Self::Done
            | Self::Session(_)
            | Self::Sessions(_)
            | Self::Info(_)
            | Self::Output(_)
            | Self::Screen(_)
            | Self::Daemon(_)
            | Self::Text(_)
            | Self::Stdout(_)
            | Self::Stderr(_)
            | Self::Ready
            | Self::Opened(_)
            | Self::Frame(_)
            | Self::Page(_)
            | Self::Found(_)
            | Self::Layouts(_) => FIRST,
            Self::Overview(_) | Self::Update(_) | Self::Order(_) | Self::Location(_) | Self::Tmux(_) => {
                CURRENT
            }
            Self::Commands(_) | Self::Matches(_) | Self::Recap(_) | Self::Restored(_) => CURRENT,
            Self::LoanEnded(_) => CURRENT,
        }
    }
}

impl Revised for EventKind {
    fn revision(&self) -> u32 {
        match self {
            Self::Started
            | Self::State
            | Self::CommandDone
            | Self::Attention
            | Self::Ended
            | Self::Renamed
            | Self::Removed
            | Self::Attached
            | Self::Detached => FIRST,
            Self::Status | Self::Need => CURRENT,
        }
    }
}

impl Revised for Notice {
    fn revision(&self) -> u32 {
        match self {
            Self::Bell
            | Self::Notification { .. }
            | Self::Copy(_)
            | Self::Layout(_)
            | Self::Switch(_)
            | Self::Detach(_)
            | Self::Refused(_)
            | Self::Company(_)
            | Self::Primary(_) => FIRST,
        }
    }
}

impl Revised for Feed {
    fn revision(&self) -> u32 {
        match self {
            Self::Took | Self::Input(_) | Self::Report(_) | Self::Size(_) | Self::Palette(_) => FIRST,
            Self::Focus(_) | Self::Lend(_) | Self::Recall => CURRENT,
        }
    }
}
