//! Sorting, collecting and spawning, in forms that keep the build quick and the binary small.
//!
//! The standard library's sort and tokio's task are thousands of instructions that are compiled anew for each
//! closure and each future. pterm has dozens of both, none of them hot.

use std::cmp::Ordering;
use std::pin::Pin;

use tokio::task::JoinHandle;

/// Stable sorts, named so as not to be hidden by the slice's own.
pub trait Sort<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|one, other| key(one).cmp(&key(other)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Sort<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let swaps = sorting_swaps(self.len(), &|one, other| compare(&self[one], &self[other]));
        for (place, other) in swaps.into_iter().enumerate() {
            self.swap(place, other);
        }
    }
}

/// For each place in turn, the place to swap it with.
fn sorting_swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|one, other| compare(*one, *other));
    for place in 0..count {
        // What stood at an earlier place has been swapped away since.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

/// Like `collect`, which for a B-tree brings a sort along.
pub fn collect<T, C: Default + Extend<T>>(items: impl IntoIterator<Item = T>) -> C {
    let mut all = C::default();
    all.extend(items);
    all
}

/// Like `tokio::spawn`.
pub fn spawn(work: impl Future<Output = ()> + Send + 'static) -> JoinHandle<()> {
    spawn_boxed(Box::pin(work))
}

fn spawn_boxed(work: Pin<Box<dyn Future<Output = ()> + Send>>) -> JoinHandle<()> {
    tokio::spawn(work)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_that_of_a_stable_sort() {
        // Every list of six numbers below four, each beside its first place.
        for digits in 0..4_u32.pow(6) {
            let mut items = Vec::from_iter((0..6).map(|place| (digits >> (2 * place) & 3, place)));
            let mut sorted = items.clone();
            sorted.sort_by_key(|(number, _)| *number);
            items.order_by_key(|(number, _)| *number);
            assert_eq!(items, sorted);
        }
    }
}
