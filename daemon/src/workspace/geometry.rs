//! A window's layout, fitted to the size that the window is to have.
//!
//! Rounding makes each change of size lose a little, and two clients of different sizes take turns all
//! day. So the layout is remembered as it was last arranged, and each new size is scaled from that.

use pterm_proto::intent::{Direction, Extent, Preset};
use pterm_proto::layout::Layout;
use pterm_proto::workspace::{Area, LayoutCell, PaneId, TitleSide};
use pterm_proto::{Result, SessionId, Size, record};

use super::layout::{Axis, LayoutTree, SplitPlan, Titles};

record! {
    /// Change it only through its methods.
    pub lenient struct Geometry {
        root: LayoutTree,
        /// The size that is asked for. `root` is larger where the panes do not fit that.
        room: Size,
        /// `root` as it was last arranged, once it has been scaled to another size.
        arranged: Option<LayoutTree>,
        /// The layout as a client of release 0.1.0 sent it, which that client expects back unchanged.
        sent_shares: Option<Layout>,
        /// The side for titles that tmux's `pane-border-status` asks for.
        titles: Titles,
        /// Whether the client whose size it has wants titles above split panes.
        titles_when_split: bool,
    }
}

impl Geometry {
    pub fn new(pane: PaneId, size: Size) -> Self {
        Self::default().root(LayoutTree::pane(pane, size)).room(size)
    }

    pub fn size(&self) -> Size {
        self.root.size()
    }

    pub fn cells(&self) -> Vec<LayoutCell> {
        self.root.flatten()
    }

    pub fn is_sound(&self) -> bool {
        self.root.is_sound() && self.arranged.as_ref().is_none_or(LayoutTree::is_sound)
    }

    pub fn title_side(&self) -> Titles {
        self.titles.or((self.titles_when_split && self.root.is_split()).then_some(TitleSide::Top))
    }

    /// Each pane with the area that its screen gets: its cell, less the row for a title at the edge.
    pub fn areas(&self) -> Vec<(PaneId, Area)> {
        let mut areas = self.root.leaves();
        for (_, rect) in &mut areas {
            match self.title_side() {
                Some(TitleSide::Top) if rect.top == 0 => (rect.top, rect.rows) = (1, rect.rows - 1),
                Some(TitleSide::Bottom) if rect.bottom() == self.size().rows => rect.rows -= 1,
                _ => {}
            }
        }
        areas
    }

    fn cell_of(&self, pane: PaneId) -> Area {
        self.root.leaves().into_iter().find(|(id, _)| *id == pane).map(|(_, rect)| rect).unwrap_or_default()
    }

    /// The panes that touch one side of `pane`, or those at the opposite edge where it has none.
    pub fn neighbours(&self, pane: PaneId, direction: Direction) -> Vec<PaneId> {
        let (axis, forward) = heading(direction);
        // Where a cell starts, and where the next one would: past its end and the border.
        let span = |rect: Area, horizontal: bool| match horizontal {
            true => (rect.left, rect.right() + 1),
            false => (rect.top, rect.bottom() + 1),
        };
        let (from, along) = (self.cell_of(pane), axis == Axis::Horizontal);
        let ((start, end), (side_start, side_end)) = (span(from, along), span(from, !along));
        let wrap = axis.length(self.size()) + 1;
        let is_neighbour = |(id, rect): &(PaneId, Area)| {
            let ((near, far), (side_near, side_far)) = (span(*rect, along), span(*rect, !along));
            let touches = if forward { near == end % wrap } else { far % wrap == start };
            *id != pane && touches && side_near < side_end && side_start + 1 < side_far
        };
        self.root.leaves().into_iter().filter(is_neighbour).map(|(id, _)| id).collect()
    }

    /// Takes a new size, and keeps the panes' proportions.
    pub fn scale(&mut self, room: Size) {
        let titles = self.title_side();
        self.room = room;
        self.root = self.arranged.get_or_insert_with(|| self.root.clone()).clone();
        self.root.scale(room, titles);
    }

    /// Takes a new size as tmux does, by giving or taking the same from each pane.
    pub fn resize(&mut self, room: Size) {
        self.room = room;
        self.rearrange(|_, _| ());
    }

    /// Changes the layout, which is what later sizes are scaled from.
    fn rearrange<T>(&mut self, change: impl FnOnce(&mut LayoutTree, Titles) -> T) -> T {
        let titles = self.title_side();
        let outcome = change(&mut self.root, titles);
        self.root.resize(self.room, self.title_side());
        (self.arranged, self.sent_shares) = (None, None);
        outcome
    }

    /// Returns whether there was room. With `squeeze` there always is.
    pub fn split(&mut self, pane: PaneId, new: PaneId, split: SplitPlan, squeeze: bool) -> bool {
        self.rearrange(|root, titles| {
            let fits = root.split(pane, new, split, titles);
            if !fits && squeeze {
                root.squeeze_in(pane, new, split, titles);
            }
            fits || squeeze
        })
    }

    pub fn remove(&mut self, pane: PaneId) {
        self.rearrange(|root, _| root.remove(pane));
    }

    pub fn replace_panes(&mut self, mut successor: impl FnMut(PaneId) -> PaneId) {
        self.rearrange(|root, _| root.replace_panes(&mut successor));
    }

    pub fn push_border(&mut self, pane: PaneId, direction: Direction, cells: u16) {
        let (axis, forward) = heading(direction);
        let change = if forward { i32::from(cells) } else { -i32::from(cells) };
        self.rearrange(|root, titles| root.push_border(pane, axis, change, titles));
    }

    /// Moves the border after `pane` to a column or a row.
    pub fn drag_border(&mut self, pane: PaneId, axis: Axis, to: u16) {
        let cell = self.cell_of(pane);
        let from = if axis == Axis::Horizontal { cell.right() } else { cell.bottom() };
        self.rearrange(|root, titles| root.drag_border(pane, axis, i32::from(to) - i32::from(from), titles));
    }

    /// Gives the area of `pane` this length.
    pub fn set_length(&mut self, pane: PaneId, axis: Axis, length: Extent) {
        let area = self.areas().into_iter().find(|(id, _)| *id == pane).unwrap_or_default().1;
        let title_rows = axis.length(self.cell_of(pane).size()) - axis.length(area.size());
        let length = length.of(axis.length(self.size())).saturating_add(title_rows);
        self.rearrange(|root, titles| root.set_pane_length(pane, axis, length, titles));
    }

    pub fn spread_around(&mut self, pane: PaneId) {
        self.rearrange(|root, titles| root.spread_around(pane, titles));
    }

    pub fn apply_preset(&mut self, preset: Preset, main: Option<Extent>, panes: &[PaneId]) {
        let room = self.room;
        self.rearrange(|root, titles| *root = LayoutTree::preset(preset, main, panes, room, titles));
    }

    /// Takes a layout in tmux's notation, and with it the size that it names.
    pub fn apply_notation(&mut self, text: &str, panes: &[PaneId]) -> Result<()> {
        self.root = LayoutTree::parse(text, panes)?;
        self.resize(self.size());
        Ok(())
    }

    pub fn apply_shares(&mut self, layout: &Layout, pane_of: impl Fn(SessionId) -> PaneId) {
        let room = self.room;
        self.rearrange(|root, _| *root = LayoutTree::from_shares(layout, room, &pane_of));
        self.sent_shares = Some(layout.clone());
    }

    pub fn shares(&self, session_of: impl Fn(PaneId) -> SessionId) -> Layout {
        let root = self.arranged.as_ref().unwrap_or(&self.root);
        self.sent_shares.clone().unwrap_or_else(|| root.to_shares(&session_of))
    }
}

/// The axis of a direction, and whether it leads away from the top left corner.
fn heading(direction: Direction) -> (Axis, bool) {
    let is_vertical = matches!(direction, Direction::Up | Direction::Down);
    (Axis::of_split(is_vertical), matches!(direction, Direction::Right | Direction::Down))
}
