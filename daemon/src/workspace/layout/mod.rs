//! The geometry of one window: a tree of cells, whose leaves are panes.
//!
//! Splitting, closing and resizing give the same sizes as in tmux, cell for cell, because scripts that
//! were written for tmux depend on them. Sizes are stored and positions are derived, so the cells of a
//! split always fill it, with one border between each two.

mod notation;
mod presets;
mod resize;
mod shares;
mod split;

use pterm_proto::Size;
use pterm_proto::workspace::{Area, LayoutCell, PaneId, TitleSide};
use serde::{Deserialize, Serialize};
pub use split::SplitPlan;

/// The direction in which a length is measured, or in which the children of a cell follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Axis {
    Horizontal,
    Vertical,
}

/// The side on which a cell has to leave a row for titles.
///
/// Titles are drawn in the borders, so only the cells at that edge of the window lose a row.
pub type Titles = Option<TitleSide>;

/// A cell of the layout, with all the cells within it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LayoutTree {
    size: Size,
    content: NodeContent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum NodeContent {
    Pane(PaneId),
    /// Two cells or more.
    Split(Axis, Vec<LayoutTree>),
}

impl Axis {
    const BOTH: [Self; 2] = [Self::Horizontal, Self::Vertical];

    pub fn of_split(below: bool) -> Self {
        if below { Self::Vertical } else { Self::Horizontal }
    }

    pub fn length(self, size: Size) -> u16 {
        match self {
            Self::Horizontal => size.cols,
            Self::Vertical => size.rows,
        }
    }

    fn with_length(self, size: Size, length: u16) -> Size {
        match self {
            Self::Horizontal => Size { cols: length, ..size },
            Self::Vertical => Size { rows: length, ..size },
        }
    }

    fn across(self) -> Self {
        Self::of_split(self == Self::Horizontal)
    }

    /// What remains of `titles` for the child at `index` of `count` that follow each other on this axis.
    fn titles_of_child(self, titles: Titles, index: usize, count: usize) -> Titles {
        titles.filter(|side| match (self, side) {
            (Self::Horizontal, _) => true,
            (Self::Vertical, TitleSide::Top) => index == 0,
            (Self::Vertical, TitleSide::Bottom) => index + 1 == count,
        })
    }
}

impl Default for LayoutTree {
    fn default() -> Self {
        Self::pane(PaneId::default(), Size::default())
    }
}

impl LayoutTree {
    pub fn pane(pane: PaneId, size: Size) -> Self {
        Self { size, content: NodeContent::Pane(pane) }
    }

    /// A cell that is as large as `children` together. A single child stands for itself.
    fn group(axis: Axis, mut children: Vec<Self>) -> Self {
        if children.len() < 2 {
            return children.pop().unwrap_or_default();
        }
        let size = axis.with_length(children[0].size, total_length(&children, axis));
        Self { size, content: NodeContent::Split(axis, children) }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn is_split(&self) -> bool {
        self.axis().is_some()
    }

    fn length(&self, axis: Axis) -> u16 {
        axis.length(self.size)
    }

    fn children(&self) -> &[Self] {
        match &self.content {
            NodeContent::Pane(_) => &[],
            NodeContent::Split(_, children) => children,
        }
    }

    fn axis(&self) -> Option<Axis> {
        match self.content {
            NodeContent::Pane(_) => None,
            NodeContent::Split(axis, _) => Some(axis),
        }
    }

    /// The least length that leaves each pane one cell.
    fn min_length(&self, axis: Axis, titles: Titles) -> u16 {
        let NodeContent::Split(own, children) = &self.content else {
            return 1 + u16::from(axis == Axis::Vertical && titles.is_some());
        };
        let minimums = children
            .iter()
            .enumerate()
            .map(|(index, child)| child.min_length(axis, own.titles_of_child(titles, index, children.len())));
        if *own == axis { minimums.map(|min| min + 1).sum::<u16>() - 1 } else { minimums.max().unwrap_or(1) }
    }

    /// The index of the child to take at each level, from this cell down to `pane`.
    fn path_to(&self, pane: PaneId) -> Option<Vec<usize>> {
        if self.content == NodeContent::Pane(pane) {
            return Some(Vec::new());
        }
        self.children().iter().enumerate().find_map(|(index, child)| {
            let mut path = child.path_to(pane)?;
            path.insert(0, index);
            Some(path)
        })
    }

    /// The cell at the end of a path from [`path_to`](Self::path_to), and what `titles` means for it.
    fn descend(&mut self, path: &[usize], titles: Titles) -> (&mut Self, Titles) {
        let Some((&index, rest)) = path.split_first().filter(|_| self.is_split()) else {
            return (self, titles);
        };
        let NodeContent::Split(axis, children) = &mut self.content else { unreachable!("it is split") };
        let titles = axis.titles_of_child(titles, index, children.len());
        children[index].descend(rest, titles)
    }

    /// Puts another pane in each leaf, from the first leaf to the last.
    pub fn replace_panes(&mut self, replacement: &mut impl FnMut(PaneId) -> PaneId) {
        match &mut self.content {
            NodeContent::Pane(pane) => *pane = replacement(*pane),
            NodeContent::Split(_, children) => {
                children.iter_mut().for_each(|child| child.replace_panes(replacement))
            }
        }
    }

    /// Every cell with its position, each before its children.
    pub fn flatten(&self) -> Vec<LayoutCell> {
        let mut cells = Vec::new();
        self.flatten_at(0, 0, &mut cells);
        cells
    }

    fn flatten_at(&self, mut left: u16, mut top: u16, cells: &mut Vec<LayoutCell>) {
        let rect = Area { left, top, cols: self.size.cols, rows: self.size.rows };
        let count = self.children().len() as u16;
        cells.push(match self.content {
            NodeContent::Pane(pane) => LayoutCell::Pane(rect, pane),
            NodeContent::Split(Axis::Horizontal, _) => LayoutCell::Row(rect, count),
            NodeContent::Split(Axis::Vertical, _) => LayoutCell::Column(rect, count),
        });
        for child in self.children() {
            child.flatten_at(left, top, cells);
            match self.axis() {
                Some(Axis::Horizontal) => left += child.size.cols + 1,
                _ => top += child.size.rows + 1,
            }
        }
    }

    /// Each pane with its cell, from the first leaf to the last.
    pub fn leaves(&self) -> Vec<(PaneId, Area)> {
        let leaf = |cell| if let LayoutCell::Pane(rect, pane) = cell { Some((pane, rect)) } else { None };
        self.flatten().into_iter().filter_map(leaf).collect()
    }

    /// Whether no cell is empty or too large, and the children of each split fill it exactly.
    pub fn is_sound(&self) -> bool {
        let fits = |axis: Axis| (1..=axis.length(Size::MAX)).contains(&self.length(axis));
        let is_filled = |axis: Axis| {
            let is_flush = |child: &Self| child.length(axis.across()) == self.length(axis.across());
            self.children().len() > 1
                && self.children().iter().all(|child| child.is_sound() && is_flush(child))
                && total_length(self.children(), axis) == self.length(axis)
        };
        Axis::BOTH.into_iter().all(fits) && self.axis().is_none_or(is_filled)
    }
}

/// The length of `cells` one after another, with the borders between them.
fn total_length(cells: &[LayoutTree], axis: Axis) -> u16 {
    cells.iter().fold(0_u16, |sum, cell| sum.saturating_add(cell.length(axis)).saturating_add(1)) - 1
}
