//! The mouse: for the program where it asked for it, else to focus, resize, scroll and select.

use std::time::Duration;

use pterm_proto::SessionId;
use pterm_proto::keys::{Code, Key};
use pterm_proto::view::{Feed, Mouse};
use tokio::time::Instant;

use super::{Damage, Desk, Overlay};
use crate::attach::geometry::{Point, Rect};
use crate::attach::input::{MouseAction, MouseReport};
use crate::attach::scroll::{Shape, Step};
use crate::attach::tiling::Divider;

const WHEEL_ROWS: i32 = 3;
const DOUBLE_CLICK: Duration = Duration::from_millis(400);
/// How often a selection that is held at the edge of its pane scrolls.
const EDGE_PAUSE: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Pointer {
    /// What the button that is down is doing.
    hold: Option<Hold>,
    /// When and where the last press was, and how many in a row it made.
    clicks: Option<(Instant, Point, u8)>,
}

#[derive(Clone, Copy)]
enum Hold {
    Program(SessionId),
    Divider(Divider),
    /// It becomes a selection once it moves.
    Pressed(SessionId, Point),
    /// At an edge, `rolls` says when it next scrolls, and which way.
    Selecting {
        session: SessionId,
        from: Point,
        rolls: Option<(Instant, i32)>,
    },
}

impl Pointer {
    pub fn alarm(&self) -> Option<Instant> {
        match self.hold {
            Some(Hold::Selecting { rolls, .. }) => rolls.map(|(moment, _)| moment),
            _ => None,
        }
    }

    /// A divider is known by its place in a layout, and means nothing in another.
    pub fn let_go_of_divider(&mut self) {
        self.hold.take_if(|hold| matches!(hold, Hold::Divider(_)));
    }

    fn count_click(&mut self, point: Point) -> u8 {
        let earlier = self.clicks.filter(|(moment, at, _)| *at == point && moment.elapsed() < DOUBLE_CLICK);
        let count = earlier.map_or(1, |(.., count)| count % 3 + 1);
        self.clicks = Some((Instant::now(), point, count));
        count
    }
}

impl Desk {
    pub(super) fn take_mouse(&mut self, report: MouseReport) {
        let (action, point) = (report.action(), report.point());
        if self.overlay.is_some() {
            return self.point_at_overlay(action, point);
        }
        match (self.pointer.hold, action) {
            (Some(hold), MouseAction::Release) => {
                self.pointer.hold = None;
                self.release(hold, report);
            }
            (Some(Hold::Program(session)), _) if action != MouseAction::Press => {
                self.forward(session, report)
            }
            (Some(Hold::Divider(divider)), MouseAction::Drag) => {
                divider.drag(&mut self.layout, point);
                self.arrange();
            }
            (Some(Hold::Pressed(session, from)), MouseAction::Drag) => {
                let start = Step::Point(self.rect_of(session).within(from));
                self.select_to(session, from, point, vec![start, Step::Select(Some(Shape::Characters))]);
            }
            (Some(Hold::Selecting { session, from, .. }), MouseAction::Drag) => {
                self.select_to(session, from, point, Vec::new())
            }
            _ => match self.tiling.pane_at(point) {
                Some(session) => self.point_at_pane(session, report),
                None if action == MouseAction::Press && self.config.mouse => self.press_furniture(point),
                None => {}
            },
        }
    }

    /// Scrolls on under a selection that is held at an edge.
    pub(super) fn drag_on(&mut self) {
        if let Some(Hold::Selecting { session, rolls: Some((moment, rows)), .. }) = &mut self.pointer.hold {
            *moment = Instant::now() + EDGE_PAUSE;
            let (session, step) = (*session, Step::Roll(*rows));
            if self.pane_mut(session).is_some_and(|pane| pane.fetch.is_none()) {
                self.change_scroll(session, |scroll| scroll.queue([step]));
            }
        }
    }

    fn rect_of(&self, session: SessionId) -> Rect {
        self.tiling.rect(session).unwrap_or_default()
    }

    fn point_at_pane(&mut self, session: SessionId, report: MouseReport) {
        let (action, point, read_only) = (report.action(), report.point(), self.read_only);
        let Some(pane) = self.pane_mut(session) else { return };
        let (modes, is_scrolling) = (pane.modes, pane.scroll.is_some());
        let takes_input = !is_scrolling && !pane.is_finished() && !read_only;
        if action == MouseAction::Press && self.config.mouse {
            self.set_focus(session);
        }
        if takes_input && modes.mouse != Mouse::Off {
            self.pointer.hold = report.is_press().then_some(Hold::Program(session));
            return self.forward(session, report);
        }
        match action {
            _ if !self.config.mouse => {}
            // As terminals do, so that the wheel works in less and man.
            MouseAction::Wheel { up } if takes_input && modes.alternate => {
                let key = Key::from(if up { Code::Up } else { Code::Down });
                self.type_in(session, &key.encode(&modes).repeat(WHEEL_ROWS as usize));
            }
            MouseAction::Wheel { up: true } => {
                self.scroll(session, true, vec![Step::Roll(-WHEEL_ROWS), Step::CloseIfBack])
            }
            MouseAction::Wheel { up: false } => self
                .change_scroll(session, |scroll| scroll.queue([Step::Roll(WHEEL_ROWS), Step::CloseIfBack])),
            MouseAction::Press => {
                let here = Step::Point(self.rect_of(session).within(point));
                self.pointer.hold = None;
                match self.pointer.count_click(point) {
                    1 => {
                        self.pointer.hold = Some(Hold::Pressed(session, point));
                        self.change_scroll(session, |scroll| scroll.queue([Step::Select(None), here]));
                    }
                    clicks => {
                        let select =
                            if clicks == 2 { Step::SelectWord } else { Step::Select(Some(Shape::Lines)) };
                        self.scroll(
                            session,
                            true,
                            [here, select].into_iter().chain(copy_and_return()).collect(),
                        );
                    }
                }
            }
            _ => {}
        }
    }

    fn press_furniture(&mut self, point: Point) {
        if let Some(divider) = self.tiling.divider_at(point).filter(|_| !self.read_only) {
            self.pointer.hold = Some(Hold::Divider(divider));
        } else if let Some(&(_, session)) = self.drawn.hotspots.iter().find(|(rect, _)| rect.contains(point))
        {
            if self.layout.contains(session) { self.set_focus(session) } else { self.open(session) }
        }
    }

    fn select_to(&mut self, session: SessionId, from: Point, to: Point, mut steps: Vec<Step>) {
        let rect = self.rect_of(session);
        let rows = match to.y {
            y if y <= rect.y && y != from.y => Some(-1),
            y if y + 1 >= rect.bottom() && y != from.y => Some(1),
            _ => None,
        };
        // The pause before the first step lets a selection end on the edge row.
        let rolls = rows.map(|rows| (self.pointer.alarm().unwrap_or(Instant::now() + DOUBLE_CLICK), rows));
        self.pointer.hold = Some(Hold::Selecting { session, from, rolls });
        steps.push(Step::Point(rect.within(to)));
        self.scroll(session, true, steps);
    }

    fn release(&mut self, hold: Hold, report: MouseReport) {
        match hold {
            Hold::Program(session) => self.forward(session, report),
            Hold::Divider(_) => self.rearrange(self.layout.clone()),
            Hold::Pressed(..) => {}
            Hold::Selecting { session, .. } => {
                self.change_scroll(session, |scroll| scroll.queue(copy_and_return()))
            }
        }
    }

    fn forward(&mut self, session: SessionId, report: MouseReport) {
        let rect = self.rect_of(session);
        let Some(pane) = self.pane_mut(session) else { return };
        match report.encode(pane.cell_at(rect, report.point()), &pane.modes) {
            // A pointer that only passes over a pane must not take its size from someone who types.
            Some(bytes) if report.is_hover() => pane.feed(Feed::Report(bytes)),
            Some(bytes) => self.type_in(session, &bytes),
            None => {}
        }
    }

    fn point_at_overlay(&mut self, action: MouseAction, point: Point) {
        let mut choice = None;
        match (&mut self.overlay, action) {
            (Some(Overlay::Chooser(chooser)), MouseAction::Wheel { up }) => {
                chooser.step(&self.roster, if up { -1 } else { 1 })
            }
            (Some(Overlay::Chooser(chooser)), MouseAction::Press) => {
                choice = chooser.click(point, &self.roster)
            }
            (Some(Overlay::Help(offset)), MouseAction::Wheel { up }) => {
                *offset = offset.saturating_add_signed(if up { -1 } else { 1 })
            }
            (Some(Overlay::Help(_)), MouseAction::Press) => self.overlay = None,
            _ => return,
        }
        if let Some(Overlay::Chooser(chooser)) = self.overlay.take_if(|_| choice.is_some()) {
            self.take_choice(chooser, choice);
        }
        self.damage = Damage::All;
    }
}

/// Unlike tmux, a copy far up the history leaves the view where it is.
fn copy_and_return() -> [Step; 3] {
    [Step::Copy, Step::Select(None), Step::CloseIfBack]
}
