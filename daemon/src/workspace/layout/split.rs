//! Adding a pane to a layout, and taking one out.

use pterm_proto::workspace::PaneId;

use super::resize::Rounding;
use super::{Axis, LayoutTree, NodeContent, Titles};

/// How a new pane is cut out of another.
#[derive(Clone, Copy, Debug)]
pub struct SplitPlan {
    pub axis: Axis,
    /// Whether the new pane comes first.
    pub before: bool,
    /// Whether the whole layout is split, and not one pane.
    pub full: bool,
    /// The new pane's length, if not half. It is cut down to what there is room for.
    pub length: Option<u16>,
}

impl LayoutTree {
    /// Puts `new` beside `pane`. Returns false, and changes nothing, where there is no room for both.
    pub fn split(&mut self, pane: PaneId, new: PaneId, split: SplitPlan, titles: Titles) -> bool {
        let (axis, path) = (split.axis, self.path_for(pane, split));
        let (old, old_titles) = self.descend(&path, titles);
        let whole = old.length(axis);
        if whole < Self::pane(new, old.size).min_length(axis, old_titles) + 2 {
            return false;
        }
        let second = match split.length {
            None => whole.div_ceil(2) - 1,
            // In tmux this subtraction wraps, so that a length beyond the whole gives a single cell.
            Some(length) if split.before => whole.wrapping_sub(length).wrapping_sub(1),
            Some(length) => length,
        };
        let second = second.clamp(1, whole - 2);
        let kept = if split.before { second } else { whole - 1 - second };
        if kept < old.min_length(axis, None) {
            return false;
        }
        let cell = Self::pane(new, axis.with_length(old.size, whole - 1 - kept));
        old.scale_to(axis, kept, None, Rounding::Down);
        self.insert(&path, cell, split, whole);
        true
    }

    /// Puts `new` beside `pane` where that has no room, by taking some from the rest of the layout.
    pub fn squeeze_in(&mut self, pane: PaneId, new: PaneId, split: SplitPlan, titles: Titles) {
        let (size, path) = (self.size, self.path_for(pane, split));
        let old_size = self.descend(&path, titles).0.size;
        let cell = Self::pane(new, split.axis.with_length(old_size, 1));
        self.insert(&path, cell, split, split.axis.length(old_size));
        self.scale(size, titles);
    }

    fn path_for(&self, pane: PaneId, split: SplitPlan) -> Vec<usize> {
        self.path_to(pane).filter(|_| !split.full).unwrap_or_default()
    }

    /// Puts `cell` next to the one at `path`. Together they are `whole` long.
    fn insert(&mut self, path: &[usize], cell: Self, split: SplitPlan, whole: u16) {
        if let Some((index, above)) = path.split_last()
            && let NodeContent::Split(axis, siblings) = &mut self.descend(above, None).0.content
            && *axis == split.axis
        {
            return siblings.insert(index + usize::from(!split.before), cell);
        }
        let (place, _) = self.descend(path, None);
        let size = split.axis.with_length(place.size, whole);
        let mut children = match std::mem::take(place) {
            Self { content: NodeContent::Split(axis, children), .. } if axis == split.axis => children,
            old => vec![old],
        };
        children.insert(if split.before { 0 } else { children.len() }, cell);
        *place = Self { size, content: NodeContent::Split(split.axis, children) };
    }

    /// Gives the cell of `pane` to the sibling before it, or to the one after the first.
    pub fn remove(&mut self, pane: PaneId) {
        let path = self.path_to(pane).unwrap_or_default();
        let Some((&index, above)) = path.split_last() else { return };
        let (parent, _) = self.descend(above, None);
        let NodeContent::Split(axis, siblings) = &mut parent.content else { return };
        let freed = siblings.remove(index).length(*axis) + 1;
        siblings[index.saturating_sub(1)].grow(*axis, freed.into(), None);
        if siblings.len() == 1 {
            *parent = siblings.remove(0);
        }
    }
}
