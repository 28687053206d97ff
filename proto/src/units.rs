//! The small values that messages are made of.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize, Serializer};

use crate::{Error, ErrorCode, Result};

/// A session's number, which a rename does not change and no later session gets.
///
/// It displays as `@12`, and a request takes that form wherever it takes a name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
pub struct SessionId(pub u64);

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.0)
    }
}

impl From<SessionId> for String {
    fn from(id: SessionId) -> Self {
        id.to_string()
    }
}

/// The number of a line in a session's history. Lines count from 1 and keep their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
pub struct Line(pub u64);

impl Default for Line {
    fn default() -> Self {
        Self(1)
    }
}

impl Add<u64> for Line {
    type Output = Self;

    fn add(self, lines: u64) -> Self {
        Self(self.0.saturating_add(lines))
    }
}

/// Stops at line 1.
impl Sub<u64> for Line {
    type Output = Self;

    fn sub(self, lines: u64) -> Self {
        Self(self.0.saturating_sub(lines).max(1))
    }
}

/// How many lines lie from `earlier` up to this one, or 0.
impl Sub for Line {
    type Output = u64;

    fn sub(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A terminal's size in cells, and never more than that. It parses from and displays as `120x40`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    /// The width.
    pub cols: u16,
    /// The height.
    pub rows: u16,
}

impl Size {
    /// The smallest size of a session.
    pub const MIN: Self = Self { cols: 2, rows: 2 };
    /// The largest size of a session.
    pub const MAX: Self = Self { cols: 1000, rows: 500 };

    /// The nearest size that a session can have.
    #[must_use]
    pub fn clamped(self) -> Self {
        Self {
            cols: self.cols.clamp(Self::MIN.cols, Self::MAX.cols),
            rows: self.rows.clamp(Self::MIN.rows, Self::MAX.rows),
        }
    }

    /// This size, if a session can have it.
    pub fn checked(self) -> Result<Self> {
        if self == self.clamped() { Ok(self) } else { Err(Self::refusal(&self.to_string())) }
    }

    fn refusal(text: &str) -> Error {
        let (min, max) = (Self::MIN, Self::MAX);
        ErrorCode::Invalid.because(format!("invalid size {text:?}: give COLSxROWS, from {min} to {max}"))
    }
}

impl Default for Size {
    fn default() -> Self {
        Self { cols: 120, rows: 40 }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.cols, self.rows)
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.split_once(['x', 'X', '×'])
            .and_then(|(cols, rows)| Some(Self { cols: cols.parse().ok()?, rows: rows.parse().ok()? }))
            .ok_or_else(|| Self::refusal(text))?
            .checked()
    }
}

/// A moment, in milliseconds since 1970. It displays, also in JSON, as RFC 3339.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(feature = "internal", derive(schemars::JsonSchema))]
pub struct Timestamp(#[cfg_attr(feature = "internal", schemars(with = "String"))] pub u64);

impl Timestamp {
    /// The end of the year 9999, past which RFC 3339 has no spelling.
    const LAST: u64 = 253_402_300_799_999;

    /// The present moment.
    pub fn now() -> Self {
        Self::default() + SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
    }
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, time: Duration) -> Self {
        Self(self.0.saturating_add(time.as_millis().try_into().unwrap_or(u64::MAX)).min(Self::LAST))
    }
}

/// The time from `earlier` to this moment, or none.
impl Sub for Timestamp {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_rfc3339_millis(UNIX_EPOCH + Duration::from_millis(self.0.min(Self::LAST))).fmt(f)
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { to.collect_str(self) } else { to.serialize_u64(self.0) }
    }
}
