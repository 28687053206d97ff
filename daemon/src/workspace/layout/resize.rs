//! Changing the size of a whole layout, and moving the borders within it.

use pterm_proto::Size;
use pterm_proto::workspace::PaneId;

use super::{Axis, LayoutTree, NodeContent, Titles, total_length};

/// How the children of a split share a new length in proportion to their old ones.
#[derive(Clone, Copy)]
pub(super) enum Rounding {
    /// Each is rounded down and the last one gets the rest, as in tmux.
    Down,
    /// Each border goes to the nearest cell.
    Nearest,
}

impl LayoutTree {
    /// Takes `size`, or the least that holds all panes, by giving or taking one cell from each in turn.
    pub fn resize(&mut self, size: Size, titles: Titles) {
        for axis in Axis::BOTH {
            let change = i32::from(axis.length(size)) - i32::from(self.length(axis));
            self.grow(axis, change.max(-i32::from(self.spare(axis, titles))), titles);
        }
    }

    /// Takes `size`, or the least that holds all panes, and keeps their proportions.
    pub fn scale(&mut self, size: Size, titles: Titles) {
        for axis in Axis::BOTH {
            let length = axis.length(size).max(self.min_length(axis, titles));
            self.scale_to(axis, length, titles, Rounding::Nearest);
        }
    }

    /// `length` must be at least the cell's minimum. The old lengths only serve as weights.
    pub(super) fn scale_to(&mut self, axis: Axis, length: u16, titles: Titles, rounding: Rounding) {
        self.size = axis.with_length(self.size, length);
        let NodeContent::Split(own, children) = &mut self.content else { return };
        let count = children.len();
        let titles_of = |index| own.titles_of_child(titles, index, count);
        if *own != axis {
            for (index, child) in children.iter_mut().enumerate() {
                child.scale_to(axis, length, titles_of(index), rounding);
            }
            return;
        }
        let minimums: Vec<u32> =
            (0..count).map(|index| children[index].min_length(axis, titles_of(index)).into()).collect();
        let (old, new) = (u32::from(total_length(children, axis)), u32::from(length));
        // Where the next child began before, and where it begins now.
        let (mut old_start, mut start) = (0, 0);
        for (index, child) in children.iter_mut().enumerate() {
            let old_length = u32::from(child.length(axis));
            old_start += old_length + 1;
            let wanted = match rounding {
                _ if index + 1 == count => new,
                Rounding::Down => (old_length * new / old).min(new.saturating_sub(start + minimums[index])),
                Rounding::Nearest => {
                    ((old_start * (new + 1) + old / 2) / (old + 1)).saturating_sub(start + 1)
                }
            };
            let reserved: u32 = minimums[index + 1..].iter().map(|min| min + 1).sum();
            let length = wanted.min(new.saturating_sub(start + reserved)).max(minimums[index]);
            child.scale_to(axis, length as u16, titles_of(index), rounding);
            start += length + 1;
        }
    }

    /// By how much this cell can shrink.
    pub(super) fn spare(&self, axis: Axis, titles: Titles) -> u16 {
        let NodeContent::Split(own, children) = &self.content else {
            return self.length(axis).saturating_sub(self.min_length(axis, titles));
        };
        let spares = children
            .iter()
            .enumerate()
            .map(|(index, child)| child.spare(axis, own.titles_of_child(titles, index, children.len())));
        if *own == axis { spares.sum() } else { spares.min().unwrap_or(0) }
    }

    /// Changes the length, one cell for each child in turn. It may shrink by no more than it can spare.
    pub(super) fn grow(&mut self, axis: Axis, change: i32, titles: Titles) {
        self.size = axis.with_length(self.size, (i32::from(self.length(axis)) + change) as u16);
        let NodeContent::Split(own, children) = &mut self.content else { return };
        let count = children.len();
        let titles_of = |index| own.titles_of_child(titles, index, count);
        if *own != axis {
            for (index, child) in children.iter_mut().enumerate() {
                child.grow(axis, change, titles_of(index));
            }
            return;
        }
        let mut left = change.unsigned_abs();
        for index in (0..count).cycle().take(count * left as usize) {
            if left > 0 && (change > 0 || children[index].spare(axis, titles_of(index)) > 0) {
                children[index].grow(axis, change.signum(), titles_of(index));
                left -= 1;
            }
        }
    }

    /// Moves the border after `pane` by `change` cells, or the one before it where it comes last.
    pub fn push_border(&mut self, pane: PaneId, axis: Axis, change: i32, titles: Titles) {
        if let Some((split, index, titles)) = self.split_around(pane, axis, titles, |_| true) {
            let border = index.min(split.children().len() - 2);
            split.move_border(border, change, true, titles);
        }
    }

    /// Gives the cell that holds `pane` this length, as far as its siblings allow.
    pub fn set_pane_length(&mut self, pane: PaneId, axis: Axis, length: u16, titles: Titles) {
        if let Some((split, index, titles)) = self.split_around(pane, axis, titles, |_| true) {
            let change = i32::from(length) - i32::from(split.children()[index].length(axis));
            match index + 1 == split.children().len() {
                true => split.move_border(index - 1, -change, true, titles),
                false => split.move_border(index, change, true, titles),
            }
        }
    }

    /// Moves the border after `pane` by `change` cells. At the window's edge there is none.
    pub fn drag_border(&mut self, pane: PaneId, axis: Axis, change: i32, titles: Titles) {
        if let Some((split, index, titles)) = self.split_around(pane, axis, titles, |is_last| !is_last) {
            split.move_border(index, change, false, titles);
        }
    }

    /// The innermost split on `axis` around `pane`, with the index of the child that holds the pane.
    /// `accept` is asked with whether that child is the last.
    fn split_around(
        &mut self,
        pane: PaneId,
        axis: Axis,
        titles: Titles,
        accept: impl Fn(bool) -> bool,
    ) -> Option<(&mut Self, usize, Titles)> {
        let path = self.path_to(pane)?;
        let depth = (0..path.len()).rev().find(|&depth| {
            let (cell, _) = self.descend(&path[..depth], titles);
            cell.axis() == Some(axis) && accept(path[depth] + 1 == cell.children().len())
        })?;
        let (split, titles) = self.descend(&path[..depth], titles);
        Some((split, path[depth], titles))
    }

    /// Moves the border after the child at `border`. It takes from the nearest children that can spare
    /// something, and with `from_behind` finally from those on the other side of the one that grows.
    fn move_border(&mut self, border: usize, change: i32, from_behind: bool, titles: Titles) {
        let NodeContent::Split(axis, children) = &mut self.content else { return };
        let (axis, count) = (*axis, children.len());
        let titles_of = |index| axis.titles_of_child(titles, index, count);
        let (taker, givers): (usize, Vec<usize>) = match change {
            0.. => (border, (border + 1..count).chain((0..border).rev().filter(|_| from_behind)).collect()),
            _ => (border + 1, (0..=border).rev().collect()),
        };
        let mut needed = change.abs();
        for giver in givers {
            let given = needed.min(children[giver].spare(axis, titles_of(giver)).into());
            children[giver].grow(axis, -given, titles_of(giver));
            children[taker].grow(axis, given, titles_of(taker));
            needed -= given;
        }
    }

    /// Evens out the innermost split around `pane` that is not even yet.
    pub fn spread_around(&mut self, pane: PaneId, titles: Titles) {
        let path = self.path_to(pane).unwrap_or_default();
        for depth in (0..path.len()).rev() {
            let (split, titles) = self.descend(&path[..depth], titles);
            if split.spread(titles) {
                return;
            }
        }
    }

    /// Gives all children the same length, and the first ones the remainder. Returns whether any changed.
    pub(super) fn spread(&mut self, titles: Titles) -> bool {
        let size = self.size;
        let NodeContent::Split(axis, children) = &mut self.content else { return false };
        let (axis, count) = (*axis, children.len());
        let titles_of = |index| axis.titles_of_child(titles, index, count);
        let title_rows = |titles: Titles| i32::from(axis == Axis::Vertical && titles.is_some());
        let shared = i32::from(axis.length(size)) - title_rows(titles) - (count as i32 - 1);
        let (each, remainder) = (shared / count as i32, shared as usize % count);
        let change = |index: usize| {
            let length = each + i32::from(index < remainder) + title_rows(titles_of(index));
            length - i32::from(children[index].length(axis))
        };
        let changes: Vec<i32> = (0..count).map(change).collect();
        let can_give = |index: usize| -changes[index] <= children[index].spare(axis, titles_of(index)).into();
        if !(0..count).all(can_give) {
            return false;
        }
        for (index, child) in children.iter_mut().enumerate() {
            child.grow(axis, changes[index], titles_of(index));
        }
        changes.iter().any(|change| *change != 0)
    }
}
