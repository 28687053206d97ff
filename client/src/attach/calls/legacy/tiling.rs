//! Where the panes of a layout lie on the screen, and how its dividers move.

use pterm_proto::SessionId;
use pterm_proto::intent::Direction;
use pterm_proto::layout::{Layout, Node};

use crate::attach::geometry::{Point, Rect};

/// The least width and height of a pane, where the terminal has room.
const MIN_LENGTH: u16 = 2;

/// The line between the halves of a split.
#[derive(Clone, Copy, Debug)]
pub struct Divider {
    pub line: Rect,
    /// Whether the second half is below the first, so that the line is level.
    pub below: bool,
    /// The split's index in the layout.
    pub node: usize,
    /// Both halves and the line.
    area: Rect,
}

#[derive(Debug, Default)]
pub struct Tiling {
    pub panes: Vec<(SessionId, Rect)>,
    /// Outer ones first.
    pub dividers: Vec<Divider>,
}

impl Tiling {
    pub fn new(layout: &Layout, area: Rect) -> Self {
        let mut tiling = Self::default();
        // The areas of the subtrees that are still to come, the next one last.
        let mut areas = vec![area];
        for (node, kind) in layout.0.iter().enumerate() {
            let Some(area) = areas.pop() else { break };
            match *kind {
                Node::Pane(session) => tiling.panes.push((session, area)),
                Node::Split { below, share } => {
                    let room = area.span(below).1.saturating_sub(1);
                    let whole = u32::from(Layout::WHOLE);
                    let wanted = (u32::from(room) * u32::from(share) + whole / 2) / whole;
                    let first = fit(layout, node, below, wanted as u16, room);
                    tiling.dividers.push(Divider { line: area.slice(below, first, 1), below, node, area });
                    areas.extend([area.slice(below, first + 1, u16::MAX), area.slice(below, 0, first)]);
                }
            }
        }
        tiling
    }

    pub fn rect(&self, session: SessionId) -> Option<Rect> {
        self.panes.iter().find(|(id, _)| *id == session).map(|(_, rect)| *rect)
    }

    /// Whether the pane of `session` has room for two.
    pub fn can_halve(&self, session: SessionId, below: bool) -> bool {
        self.rect(session).is_some_and(|rect| rect.span(below).1 > 2 * MIN_LENGTH)
    }

    /// The panes that touch one side of `session`, or those at the far edge where it has none.
    pub fn neighbours(&self, session: SessionId, direction: Direction) -> Vec<SessionId> {
        let Some(from) = self.rect(session) else { return Vec::new() };
        let (down, forward) = axis(direction);
        let ends = |rect: Rect, down| (rect.span(down).0, rect.span(down).0 + rect.span(down).1);
        let far = self.panes.iter().map(|(_, rect)| ends(*rect, down).1).max().unwrap_or(0);
        let near = self.panes.iter().map(|(_, rect)| ends(*rect, down).0).min().unwrap_or(0);
        let ((start, end), (side_start, side_end)) = (ends(from, down), ends(from, !down));
        let touches = |rect: Rect| match forward {
            true => ends(rect, down).0 == if end == far { near } else { end + 1 },
            false => ends(rect, down).1 == if start == near { far } else { start - 1 },
        };
        let faces = |rect: Rect| ends(rect, !down).0 < side_end && side_start < ends(rect, !down).1;
        let found = self.panes.iter().filter(|(id, rect)| *id != session && touches(*rect) && faces(*rect));
        found.map(|(id, _)| *id).collect()
    }

    /// Moves the divider on the right of a pane to a column, or the one below it to a row.
    pub fn move_border(&self, layout: &mut Layout, session: SessionId, below: bool, to: u16) {
        let Some(rect) = self.rect(session) else { return };
        let edge =
            if below { Point { x: rect.x, y: rect.bottom() } } else { Point { x: rect.right(), y: rect.y } };
        if let Some(divider) = self.dividers.iter().find(|divider| divider.line.contains(edge)) {
            divider.drag(layout, Point { x: to, y: to });
        }
    }

    /// Moves the divider after the pane of `session`, or else the one before it, by `cells`.
    pub fn nudge(&self, layout: &mut Layout, session: SessionId, direction: Direction, cells: u16) {
        let Some(rect) = self.rect(session) else { return };
        let (down, forward) = axis(direction);
        let (start, length) = rect.span(down);
        let around = |divider: &&Divider| {
            divider.below == down && divider.area.contains(Point { x: rect.x, y: rect.y })
        };
        let at = |place| self.dividers.iter().filter(around).find(|d| Some(d.line.span(down).0) == place);
        if let Some(divider) = at(Some(start + length)).or_else(|| at(start.checked_sub(1))) {
            let place = divider.line.span(down).0;
            let place = if forward { place + cells } else { place.saturating_sub(cells) };
            divider.drag(layout, Point { x: place, y: place });
        }
    }
}

impl Divider {
    /// Moves the line as near to `point` as the panes on both sides allow.
    pub fn drag(&self, layout: &mut Layout, point: Point) {
        let (start, length) = self.area.span(self.below);
        let room = length.saturating_sub(1).max(1);
        let wanted = if self.below { point.y } else { point.x }.saturating_sub(start);
        let first = u32::from(fit(layout, self.node, self.below, wanted, room));
        if let Some(Node::Split { share, .. }) = layout.0.get_mut(self.node) {
            *share = (first * u32::from(Layout::WHOLE) / u32::from(room)) as u16;
        }
    }
}

/// Whether a direction is vertical, and whether it leads away from the origin.
fn axis(direction: Direction) -> (bool, bool) {
    (
        matches!(direction, Direction::Up | Direction::Down),
        matches!(direction, Direction::Right | Direction::Down),
    )
}

/// The length nearest to `wanted`, of `room`, for the first half of a split that squeezes no pane out.
fn fit(layout: &Layout, split: usize, down: bool, wanted: u16, room: u16) -> u16 {
    let mut nodes = layout.0.iter().skip(split + 1);
    let (first, second) = (least(&mut nodes, down), least(&mut nodes, down));
    if first + second <= room { wanted.clamp(first, room - second) } else { wanted.min(room) }
}

/// The least length of the subtree that `nodes` yields next.
fn least<'a>(nodes: &mut impl Iterator<Item = &'a Node>, down: bool) -> u16 {
    match nodes.next() {
        Some(Node::Split { below, .. }) => {
            let (first, second) = (least(nodes, down), least(nodes, down));
            if *below == down { first + 1 + second } else { first.max(second) }
        }
        _ => MIN_LENGTH,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCREEN: Rect = Rect { x: 0, y: 0, width: 80, height: 23 };

    /// `1` on the left, and `2` above `3` on the right.
    fn three() -> (Layout, [SessionId; 3]) {
        let ids @ [a, b, c] = [1, 2, 3].map(SessionId);
        let mut layout = Layout::single(a);
        layout.split(a, b, false);
        layout.split(b, c, true);
        (layout, ids)
    }

    #[test]
    fn panes_and_dividers_cover_any_screen_exactly_once() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let area = Rect { width: random.u16(..40), height: random.u16(..20), ..SCREEN };
            let mut layout = Layout::single(SessionId(0));
            for new in 1..random.u64(1..10) {
                layout.split(SessionId(random.u64(..new)), SessionId(new), random.bool());
                let tiling = Tiling::new(&layout, area);
                let divider = tiling.dividers[random.usize(..tiling.dividers.len())];
                divider.drag(&mut layout, Point { x: random.u16(..50), y: random.u16(..50) });
            }
            assert!(layout.is_valid());
            let tiling = Tiling::new(&layout, area);
            let rects: Vec<Rect> = tiling
                .panes
                .iter()
                .map(|pane| pane.1)
                .chain(tiling.dividers.iter().map(|d| d.line))
                .collect();
            for point in (0..42).flat_map(|x| (0..22).map(move |y| Point { x, y })) {
                let covers = rects.iter().filter(|rect| rect.contains(point)).count();
                assert_eq!(covers, usize::from(area.contains(point)), "{layout:?} {area:?} {point:?}");
            }
            let has_room = |down| least(&mut layout.0.iter(), down) <= area.span(down).1;
            if has_room(true) && has_room(false) {
                assert!(
                    tiling
                        .panes
                        .iter()
                        .all(|(_, rect)| rect.width >= MIN_LENGTH && rect.height >= MIN_LENGTH)
                );
            }
        }
    }

    #[test]
    fn neighbours_wrap_around_the_edges() {
        let (layout, [a, b, c]) = three();
        let tiling = Tiling::new(&layout, SCREEN);
        assert_eq!(tiling.neighbours(a, Direction::Right), [b, c]);
        assert_eq!(tiling.neighbours(c, Direction::Right), [a]);
        assert_eq!(tiling.neighbours(b, Direction::Up), [c]);
        assert_eq!(tiling.neighbours(a, Direction::Down), []);
    }

    #[test]
    fn a_nudge_moves_the_divider_by_one_cell_at_any_width() {
        for width in [9, 80, 333, 1000] {
            let (mut layout, [a, _, c]) = three();
            let area = Rect { width, ..SCREEN };
            loop {
                let tiling = Tiling::new(&layout, area);
                let before = tiling.rect(a).unwrap().width;
                tiling.nudge(&mut layout, c, Direction::Left, 1);
                assert_eq!(Tiling::new(&layout, area).rect(a).unwrap().width, (before - 1).max(MIN_LENGTH));
                if before == MIN_LENGTH {
                    break;
                }
            }
        }
    }
}
