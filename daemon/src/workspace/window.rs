//! A window: its panes in order, which of them is active, zoom, and its size.

use pterm_proto::compact::Sort;
use pterm_proto::intent::{Direction, Extent, Preset};
use pterm_proto::layout::Layout;
use pterm_proto::workspace::{self as wire, Area, PaneId, TitleSide, WindowId, WorkspaceId};
use pterm_proto::{ErrorCode, Result, SessionId, Size, record};

use super::MAX_PANES;
use super::focus::Recent;
use super::geometry::Geometry;
use super::layout::Axis;
use super::serial::Serial;

record! {
    pub lenient struct PaneModel {
        id: PaneId,
        serial: Serial,
        session: SessionId,
        title: Option<String>,
        /// The run of its session whose end it has stayed through. Runs count from 1.
        kept_run: u64,
    }

    pub lenient struct WindowModel {
        id: WindowId,
        serial: Serial,
        workspace: WorkspaceId,
        index: u32,
        name: Option<String>,
        /// In the order of their numbers, which a mirrored preset makes differ from that of the cells.
        panes: Vec<PaneModel>,
        /// The active pane, and those that were active before it.
        recent: Recent<PaneId>,
        geometry: Geometry,
        zoomed: bool,
        synchronized: bool,
        /// Whether its size stays, whoever looks at it.
        fixed_size: bool,
        /// The last preset that was applied, from which the next one counts.
        preset: Option<Preset>,
    }
}

impl WindowModel {
    pub fn with_pane(pane: PaneModel, size: Size) -> Self {
        Self::default().geometry(Geometry::new(pane.id, size)).recent(Recent::new(pane.id)).panes([pane])
    }

    pub fn active(&self) -> PaneId {
        self.recent.current()
    }

    pub fn pane(&self, id: PaneId) -> Option<&PaneModel> {
        self.panes.iter().find(|pane| pane.id == id)
    }

    pub fn change_pane(&mut self, id: PaneId, change: impl FnMut(&mut PaneModel)) {
        self.panes.iter_mut().filter(|pane| pane.id == id).for_each(change);
    }

    pub fn pane_ids(&self) -> Vec<PaneId> {
        self.panes.iter().map(|pane| pane.id).collect()
    }

    fn number_of(&self, pane: PaneId) -> usize {
        self.panes.iter().position(|other| other.id == pane).unwrap_or(0)
    }

    /// The pane that is `steps` numbers on from `pane`, wrapping around.
    pub fn pane_after(&self, pane: PaneId, steps: i32) -> PaneId {
        let number = (self.number_of(pane) as i64 + i64::from(steps)).rem_euclid(self.panes.len() as i64);
        self.panes[number as usize].id
    }

    /// The pane next to `pane`, or one at the opposite edge. Of several, the one that was active last.
    pub fn neighbour(&self, pane: PaneId, direction: Direction) -> Option<PaneId> {
        let touching = self.geometry.neighbours(pane, direction);
        let in_order = self.pane_ids().into_iter().filter(|pane| touching.contains(pane));
        in_order.min_by_key(|pane| self.recent.age(*pane))
    }

    /// Activating another pane ends zoom.
    pub fn select(&mut self, pane: PaneId) {
        self.zoomed &= pane == self.active();
        self.recent.select(pane);
    }

    pub fn set_zoom(&mut self, zoomed: bool) {
        self.zoomed = zoomed && self.panes.len() > 1;
    }

    /// The geometry, to be changed. That ends zoom, which would hide the change.
    pub fn reshape(&mut self) -> &mut Geometry {
        self.zoomed = false;
        &mut self.geometry
    }

    /// Gives `new` the number before or after `neighbour`, or else all others. It still needs a cell.
    pub fn insert(&mut self, new: PaneModel, neighbour: Option<PaneId>, before: bool) -> Result<()> {
        if self.panes.len() >= MAX_PANES {
            return Err(
                ErrorCode::Limit.because(format!("a window has at most {MAX_PANES} panes: close one"))
            );
        }
        let number = match neighbour {
            Some(pane) => self.number_of(pane) + usize::from(!before),
            None if before => 0,
            None => self.panes.len(),
        };
        self.panes.insert(number, new);
        Ok(())
    }

    /// Takes a pane out. A window that this leaves empty must be dropped.
    pub fn remove(&mut self, pane: PaneId) -> PaneModel {
        let number = self.number_of(pane);
        let removed = self.panes.remove(number);
        if let Some(nearest) = self.panes.get(number.saturating_sub(1)) {
            self.recent.remove(pane, nearest.id);
            self.reshape().remove(pane);
        }
        removed
    }

    /// Puts another pane in the place and at the number of each. The focus is left to the caller.
    pub fn replace_panes(&mut self, replacement: impl Fn(&PaneModel) -> PaneModel) {
        let (old, new) = (self.pane_ids(), Vec::from_iter(self.panes.iter().map(replacement)));
        let successor = |pane| old.iter().position(|old| *old == pane).map_or(pane, |number| new[number].id);
        self.reshape().replace_panes(successor);
        for gone in old.iter().filter(|old| new.iter().all(|pane| pane.id != **old)) {
            match *gone == self.active() {
                true => self.recent.replace(*gone, successor(*gone)),
                false => self.recent.remove(*gone, self.active()),
            }
        }
        self.panes = new;
    }

    /// Moves each pane to the place of the one before it. The focus stays where it is on the screen.
    pub fn rotate(&mut self, backward: bool) {
        let (old, steps) = (self.clone(), if backward { -1 } else { 1 });
        self.replace_panes(|pane| old.pane(old.pane_after(pane.id, steps)).unwrap_or(pane).clone());
        self.select(old.pane_after(old.active(), steps));
    }

    pub fn apply_preset(&mut self, preset: Preset, main: Option<Extent>) {
        let panes = self.pane_ids();
        self.reshape().apply_preset(preset, main, &panes);
        self.preset = Some(preset);
    }

    /// The preset after the last one that was applied, or the one before it.
    pub fn next_preset(&self, backward: bool) -> Preset {
        let mut presets = Preset::ALL.map(|(preset, _)| preset);
        if backward {
            presets.reverse();
        }
        let last = presets.iter().position(|preset| Some(*preset) == self.preset);
        presets[last.map_or(0, |last| (last + 1) % presets.len())]
    }

    /// How long the area of `pane` is, or with `None` the whole window.
    pub fn length(&self, pane: Option<PaneId>, axis: Axis) -> u16 {
        let area = self.geometry.areas().into_iter().find(|(id, _)| Some(*id) == pane);
        axis.length(area.map_or(self.geometry.size(), |(_, rect)| rect.size()))
    }

    /// The window as a client of release 0.1.0 takes it.
    pub fn shares(&self) -> Layout {
        self.geometry.shares(|pane| self.pane(pane).map(|pane| pane.session).unwrap_or_default())
    }

    /// Whether the list of panes, the cells and the focus agree with each other.
    pub fn is_sound(&self) -> bool {
        let mut listed = self.pane_ids();
        let mut placed = Vec::from_iter(self.geometry.areas().into_iter().map(|(pane, _)| pane));
        listed.order();
        placed.order();
        self.geometry.is_sound()
            && listed == placed
            && self.recent.is_within(&listed)
            && (!self.zoomed || listed.len() > 1)
    }

    pub fn describe(&self) -> wire::Window {
        let (areas, Size { cols, rows }) = (self.geometry.areas(), self.geometry.size());
        let titles = self.geometry.title_side();
        let zoomed = Area {
            left: 0,
            top: (titles == Some(TitleSide::Top)).into(),
            cols,
            rows: rows - u16::from(titles.is_some()),
        };
        let describe = |pane: &PaneModel| {
            let area = areas.iter().find(|(id, _)| *id == pane.id).map(|(_, rect)| *rect);
            let rect = area.filter(|_| !self.zoomed || pane.id != self.active()).unwrap_or(zoomed);
            let described = wire::Pane::default().id(pane.id).serial(pane.serial.number);
            described.session(pane.session).rect(rect).title(pane.title.clone())
        };
        wire::Window::default()
            .id(self.id)
            .serial(self.serial.number)
            .workspace(self.workspace)
            .index(self.index)
            .name(self.name.clone())
            .size(self.geometry.size())
            .fixed_size(self.fixed_size)
            .panes(Vec::from_iter(self.panes.iter().map(describe)))
            .active(self.active())
            .last(self.recent.previous())
            .zoomed(self.zoomed)
            .synchronized(self.synchronized)
            .titles(titles)
            .cells(self.geometry.cells())
    }
}
