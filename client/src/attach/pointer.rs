//! The mouse: for the program where it asked for it, else to focus, resize, scroll and select.

use std::time::Duration;

use pterm_proto::SessionId;
use pterm_proto::intent::{Operation, Target};
use pterm_proto::keys::{Code, Key};
use pterm_proto::overview::Destination;
use pterm_proto::view::{Feed, Mouse};
use pterm_proto::workspace::PaneId;
use tokio::time::Instant;

use super::calls::Intent;
use super::geometry::Point;
use super::input::{MouseAction, MouseReport};
use super::navigator::Navigator;
use super::pane::PaneView;
use super::pane_set::PaneSet;
use super::scroll::{ScrollStep, Shape};

const WHEEL_ROWS: i32 = 3;
const DOUBLE_CLICK: Duration = Duration::from_millis(400);
/// How often a selection that is held at the edge of its pane scrolls.
const AUTOSCROLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Pointer {
    /// What the button that is down is doing.
    hold: Option<DragTarget>,
    /// When and where the last press was, and how many in a row it made.
    clicks: Option<(Instant, Point, u8)>,
}

#[derive(Clone, Copy)]
enum DragTarget {
    Program(SessionId),
    /// The border on the right of a pane, or with `true` the one below it.
    Border(PaneId, bool),
    /// A press on text, which becomes a selection once the pointer moves.
    Pressed(SessionId, Point),
    /// At an edge, `rolls` says when it next scrolls, and which way.
    Selecting {
        session: SessionId,
        from: Point,
        rolls: Option<(Instant, i32)>,
    },
}

impl Pointer {
    /// When a selection that is held at an edge next scrolls.
    pub fn deadline(&self) -> Option<Instant> {
        let Some(DragTarget::Selecting { rolls: Some((moment, _)), .. }) = self.hold else { return None };
        Some(moment)
    }

    pub fn autoscroll(&mut self, now: Instant, panes: &mut PaneSet) {
        if let Some(DragTarget::Selecting { session, rolls: Some((moment, rows)), .. }) = &mut self.hold
            && *moment <= now
        {
            *moment = now + AUTOSCROLL_INTERVAL;
            if let Some(pane) = panes.get_mut(*session).filter(|pane| !pane.is_fetching()) {
                pane.queue_steps([ScrollStep::Roll(*rows)]);
            }
        }
    }

    /// Without `enabled`, the mouse only serves programs that ask for it. Returns a click outside the window.
    pub fn take(&mut self, report: MouseReport, nav: &mut Navigator, enabled: bool) -> Option<Point> {
        let (action, point, panes) = (report.action(), report.point(), &mut nav.panes);
        let hold = if action == MouseAction::Release { self.hold.take() } else { self.hold };
        match (hold, action) {
            (Some(DragTarget::Program(session)), _) if action != MouseAction::Press => {
                forward(panes.get_mut(session)?, report)
            }
            (Some(DragTarget::Border(pane, below)), MouseAction::Drag) => {
                let Point { x, y } = panes.viewport().cell_at(point);
                // A drag reports every cell, and input must not wait for each answer.
                nav.intend_unawaited(Intent::Edit(
                    Target::Pane(pane),
                    Operation::MoveBorder { below, to: if below { y } else { x } },
                ));
            }
            (Some(DragTarget::Pressed(session, from)), MouseAction::Drag) => {
                let pane = panes.get_mut(session)?;
                pane.open_scroll(
                    true,
                    vec![
                        ScrollStep::Point(pane.rect().within(from)),
                        ScrollStep::Select(Some(Shape::Characters)),
                    ],
                );
                self.select_to(pane, from, point);
            }
            (Some(DragTarget::Pressed(..) | DragTarget::Border(..)), MouseAction::Release) => {}
            (Some(DragTarget::Selecting { session, from, .. }), MouseAction::Drag) => {
                self.select_to(panes.get_mut(session)?, from, point)
            }
            (Some(DragTarget::Selecting { session, .. }), MouseAction::Release) => {
                panes.get_mut(session)?.queue_steps(copy_and_return())
            }
            _ => match (panes.pane_at(point), panes.viewport().border_at(point), action) {
                (Some(session), ..) => self.point_at_pane(nav, session, report, enabled)?,
                _ if !enabled || panes.popup().is_some() => {}
                (_, Some((pane, below)), MouseAction::Press) if !panes.is_read_only() => {
                    self.hold = Some(DragTarget::Border(pane, below))
                }
                (.., MouseAction::Press) => return Some(point),
                (.., MouseAction::Wheel { up }) if !panes.viewport().area().contains(point) => {
                    nav.intend_unawaited(Intent::Switch(Destination::WindowBy(if up { -1 } else { 1 })))
                }
                _ => {}
            },
        }
        None
    }

    fn point_at_pane(
        &mut self,
        nav: &mut Navigator,
        session: SessionId,
        report: MouseReport,
        enabled: bool,
    ) -> Option<()> {
        let (action, point, read_only) = (report.action(), report.point(), nav.panes.is_read_only());
        if action == MouseAction::Press && enabled && session != nav.panes.focused().session {
            nav.intend(Intent::go_to(session));
        }
        let panes = &mut nav.panes;
        let pane = panes.get_mut(session)?;
        let (modes, takes_input) =
            (pane.screen.modes, pane.scroll().is_none() && !pane.is_finished() && !read_only);
        match action {
            _ if takes_input && modes.mouse != Mouse::Off => {
                self.hold = report.is_press().then_some(DragTarget::Program(session));
                forward(pane, report);
            }
            _ if !enabled => {}
            // Terminals turn the wheel into arrows too, so that it works in less and man.
            MouseAction::Wheel { up } if takes_input && modes.alternate => {
                let key = Key::from(if up { Code::Up } else { Code::Down });
                pane.type_in(&key.encode(&modes).repeat(WHEEL_ROWS as usize));
            }
            MouseAction::Wheel { up: true } => {
                pane.open_scroll(true, vec![ScrollStep::Roll(-WHEEL_ROWS), ScrollStep::CloseIfBack])
            }
            MouseAction::Wheel { up: false } => {
                pane.queue_steps([ScrollStep::Roll(WHEEL_ROWS), ScrollStep::CloseIfBack])
            }
            MouseAction::Press => {
                let (here, clicks) = (ScrollStep::Point(pane.rect().within(point)), self.count_click(point));
                self.hold = (clicks == 1).then_some(DragTarget::Pressed(session, point));
                let select =
                    if clicks == 2 { ScrollStep::SelectWord } else { ScrollStep::Select(Some(Shape::Lines)) };
                match clicks {
                    1 => pane.queue_steps([ScrollStep::Select(None), here]),
                    _ => {
                        pane.open_scroll(true, [here, select].into_iter().chain(copy_and_return()).collect())
                    }
                }
            }
            _ => {}
        }
        Some(())
    }

    fn count_click(&mut self, point: Point) -> u8 {
        let earlier = self.clicks.filter(|(moment, at, _)| *at == point && moment.elapsed() < DOUBLE_CLICK);
        let count = earlier.map_or(1, |(.., count)| count % 3 + 1);
        self.clicks = Some((Instant::now(), point, count));
        count
    }

    fn select_to(&mut self, pane: &mut PaneView, from: Point, to: Point) {
        let rect = pane.rect();
        let rows = match to.y {
            y if y <= rect.y && y != from.y => Some(-1),
            y if y + 1 >= rect.bottom() && y != from.y => Some(1),
            _ => None,
        };
        // The pause before the first step lets a selection end on the edge row.
        let rolls = rows.map(|rows| (self.deadline().unwrap_or(Instant::now() + DOUBLE_CLICK), rows));
        self.hold = Some(DragTarget::Selecting { session: pane.session, from, rolls });
        pane.open_scroll(true, vec![ScrollStep::Point(rect.within(to))]);
    }
}

fn forward(pane: &mut PaneView, report: MouseReport) {
    match report.encode(pane.cell_at(report.point()), &pane.screen.modes) {
        // A pointer that only passes over a pane must not take its size from someone who types.
        Some(bytes) if report.is_hover() => pane.feed(Feed::Report(bytes)),
        Some(bytes) => drop(pane.type_in(&bytes)),
        None => {}
    }
}

/// Unlike tmux, a copy far up the history leaves the view where it is.
fn copy_and_return() -> [ScrollStep; 3] {
    [ScrollStep::Copy, ScrollStep::Select(None), ScrollStep::CloseIfBack]
}
