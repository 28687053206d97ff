//! The messages and the client of pterm, a terminal multiplexer that people and AI agents share.
//!
//! A [`Client`] sends [`request`]s to the user's daemon and gets [`reply`]s back. It starts the
//! daemon if none runs, and reconnects when the daemon restarts.
//!
//! ```no_run
#![doc = include_str!("../examples/run.rs")]
//! ```
//!
//! Messages grow, so build them from `default()` with their setters, and give each `match` a
//! wildcard arm. What this documentation hides is internal to pterm and may change in any release.

#![warn(missing_docs)]

#[macro_use]
mod record;
#[macro_use]
mod words;

mod client;
mod error;
mod event;
mod inbox;
mod output;
pub mod reply;
pub mod request;
mod session;
mod start;
mod units;

#[doc(hidden)]
pub mod compact;
#[doc(hidden)]
pub mod duplex;
#[doc(hidden)]
pub mod exit;
#[doc(hidden)]
pub mod frame;
#[doc(hidden)]
pub mod home;
#[doc(hidden)]
pub mod intent;
#[doc(hidden)]
pub mod keys;
#[doc(hidden)]
pub mod layout;
#[doc(hidden)]
pub mod listing;
#[doc(hidden)]
pub mod log;
#[doc(hidden)]
pub mod overview;
#[doc(hidden)]
pub mod peer;
#[doc(hidden)]
pub mod revision;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod tmux;
#[doc(hidden)]
pub mod view;
#[doc(hidden)]
pub mod workspace;

pub use client::{Call, Client};
#[doc(hidden)]
pub use client::{Dial, Dialing, Feeder, LAUNCH, Local, Transport, unexpected_reply};
pub use error::{Error, ErrorCode, Result};
#[doc(hidden)]
pub use record::support as record_support;
pub use units::{Line, SessionId, Size, Timestamp};
