//! The preset layouts.

use pterm_proto::Size;
use pterm_proto::intent::{Extent, Preset};
use pterm_proto::workspace::PaneId;

use super::{Axis, LayoutTree, Titles};

/// The size of the main pane where none is given, as in tmux.
const MAIN_PANE: Size = Size { cols: 80, rows: 24 };

impl LayoutTree {
    /// Arranges `panes` in `size`, or in the least that holds them. The first is the main pane.
    pub fn preset(
        preset: Preset,
        main: Option<Extent>,
        panes: &[PaneId],
        size: Size,
        titles: Titles,
    ) -> Self {
        let with_main = |axis, mirrored| Self::with_main(axis, mirrored, main, panes, size, titles);
        match preset {
            _ if panes.len() == 1 => Self::pane(panes[0], size),
            Preset::EvenHorizontal => Self::even(Axis::Horizontal, panes, size, titles),
            Preset::EvenVertical => Self::even(Axis::Vertical, panes, size, titles),
            Preset::MainHorizontal => with_main(Axis::Vertical, false),
            Preset::MainHorizontalMirrored => with_main(Axis::Vertical, true),
            Preset::MainVertical => with_main(Axis::Horizontal, false),
            Preset::MainVerticalMirrored => with_main(Axis::Horizontal, true),
            Preset::Tiled => Self::tiled(panes, size),
        }
    }

    fn even(axis: Axis, panes: &[PaneId], size: Size, titles: Titles) -> Self {
        let thin = |pane: &PaneId| Self::pane(*pane, axis.with_length(size, 1));
        let mut cell = Self::group(axis, panes.iter().map(thin).collect());
        cell.resize(size, None);
        cell.spread(titles);
        cell
    }

    /// The main pane, and after it on `axis` all others in one line. `mirrored` puts that line first.
    fn with_main(
        axis: Axis,
        mirrored: bool,
        main: Option<Extent>,
        panes: &[PaneId],
        size: Size,
        titles: Titles,
    ) -> Self {
        let room = axis.length(size).saturating_sub(1).max(2);
        let length = main.map_or(axis.length(MAIN_PANE), |main| main.of(room)).clamp(1, room - 1);
        let others = Self::even(axis.across(), &panes[1..], axis.with_length(size, room - length), titles);
        let main = Self::pane(panes[0], axis.with_length(others.size, length));
        Self::group(axis, if mirrored { vec![others, main] } else { vec![main, others] })
    }

    /// A grid that is about square. The last pane of each row, and the last row, get what is left over.
    fn tiled(panes: &[PaneId], size: Size) -> Self {
        let rows = (1..).find(|rows| rows * rows >= panes.len()).unwrap_or(1);
        let columns = if rows * (rows - 1) >= panes.len() { rows - 1 } else { rows };
        let share =
            |length: u16, count: usize| (length.saturating_sub(count as u16 - 1) / count as u16).max(1);
        let tile = Size { cols: share(size.cols, columns), rows: share(size.rows, rows) };
        let width = size.cols.max((tile.cols + 1) * columns as u16 - 1);
        let line = |axis: Axis, mut cells: Vec<Self>, length: u16| {
            let rest = length.saturating_sub(super::total_length(&cells, axis));
            cells.last_mut().into_iter().for_each(|last| last.grow(axis, rest.into(), None));
            Self::group(axis, cells)
        };
        let row = |panes: &[PaneId]| {
            line(Axis::Horizontal, panes.iter().map(|pane| Self::pane(*pane, tile)).collect(), width)
        };
        line(Axis::Vertical, panes.chunks(columns).map(row).collect(), size.rows)
    }
}
