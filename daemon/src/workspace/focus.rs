//! The order in which panes, or windows, were last selected.

use serde::{Deserialize, Serialize};

/// The current item first, then those that were current before it. It is never empty once made with `new`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recent<T>(Vec<T>);

impl<T: Copy + Default + PartialEq> Recent<T> {
    pub fn new(current: T) -> Self {
        Self(vec![current])
    }

    pub fn current(&self) -> T {
        self.0.first().copied().unwrap_or_default()
    }

    pub fn previous(&self) -> Option<T> {
        self.0.get(1).copied()
    }

    /// How many others have been selected since `item`. One that never was is older than all.
    pub fn age(&self, item: T) -> usize {
        self.0.iter().position(|other| *other == item).unwrap_or(usize::MAX)
    }

    pub fn select(&mut self, item: T) {
        self.0.retain(|other| *other != item);
        self.0.insert(0, item);
    }

    /// Forgets `item`. `fallback` becomes current if no other ever was.
    pub fn remove(&mut self, item: T, fallback: T) {
        self.0.retain(|other| *other != item);
        if self.0.is_empty() {
            self.0.push(fallback);
        }
    }

    /// Has `new` stand where `old` does, and `old` where `new` does if that is here too.
    pub fn replace(&mut self, old: T, new: T) {
        for item in &mut self.0 {
            if *item == old {
                *item = new;
            } else if *item == new {
                *item = old;
            }
        }
    }

    /// Whether there is a current item, and each one is among `items`.
    pub fn is_within(&self, items: &[T]) -> bool {
        !self.0.is_empty() && self.0.iter().all(|item| items.contains(item))
    }
}
