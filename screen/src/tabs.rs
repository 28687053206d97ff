//! Tab stops.

use std::collections::BTreeSet;

use pterm_proto::Size;
use pterm_proto::compact;
use serde::{Deserialize, Serialize};

pub const INTERVAL: u16 = 8;

/// The tab stops, or `None` while they are the standard ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tabs(Option<BTreeSet<u16>>);

impl Tabs {
    /// Whether a tab means here what it will mean to a reader of history.
    pub fn are_standard(&self) -> bool {
        self.0.is_none()
    }

    pub fn set(&mut self, col: u16, is_stop: bool) {
        let stops =
            self.0.get_or_insert_with(|| compact::collect((0..Size::MAX.cols).step_by(INTERVAL.into())));
        if is_stop {
            stops.insert(col)
        } else {
            stops.remove(&col)
        };
    }

    pub fn clear(&mut self) {
        self.0 = Some(BTreeSet::new());
    }

    /// Recognises the standard stops after `reset` or `tabs` has set them one by one.
    pub fn notice_standard(&mut self, cols: u16) {
        let standard = (INTERVAL..cols).step_by(INTERVAL.into());
        self.0.take_if(|stops| stops.range(1..cols).copied().eq(standard));
    }

    /// The `count`th stop after `col`, or `last`.
    pub fn after(&self, col: u16, count: u16, last: u16) -> u16 {
        (col + 1..last).filter(|col| self.has(*col)).nth(usize::from(count) - 1).unwrap_or(last)
    }

    /// The `count`th stop before `col`, or 0.
    pub fn before(&self, col: u16, count: u16) -> u16 {
        (0..col).rev().filter(|col| self.has(*col)).nth(usize::from(count) - 1).unwrap_or(0)
    }

    fn has(&self, col: u16) -> bool {
        self.0.as_ref().map_or(col.is_multiple_of(INTERVAL), |stops| stops.contains(&col))
    }
}
