//! Sets of workspaces, and the numbers that the tmux front end shows within each.
//!
//! A set stands for one tmux server, so its workspaces, windows and panes are each numbered from 0.
//! These serials are only names for tmux's sake. The ids are what identifies.

use pterm_proto::record;
use serde::{Deserialize, Serialize};

/// A number within a set. The default belongs to no set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Serial {
    pub set: u32,
    pub number: u32,
}

#[derive(Clone, Copy)]
pub enum Counter {
    Workspaces,
    Windows,
    Panes,
}

record! {
    /// A set that has workspaces.
    pub lenient struct WorkspaceSet {
        /// From 1 on. It stands for the set in a [`Serial`].
        key: u32,
        name: String,
        /// The next number for each [`Counter`].
        next: [u32; 3],
    }
}

impl WorkspaceSet {
    /// Makes `serial` one of this set's, unless it is already.
    pub fn assign(&mut self, serial: &mut Serial, counter: Counter) {
        if serial.set != self.key {
            *serial = Serial { set: self.key, number: self.next[counter as usize] };
            self.next[counter as usize] += 1;
        }
    }
}
