//! A viewer's next frame: the rows that changed since the one that it last took.

use std::time::Duration;

use pterm_proto::view::{Frame, Row, Span};
use tokio::time::Instant;

use super::ViewState;
use crate::limits::SYNCHRONIZED;
use crate::session::Session;

/// The time between frames of a flood, and of a preview.
const FRAME: Duration = Duration::from_millis(16);
const PREVIEW_FRAME: Duration = Duration::from_millis(100);
/// For this long after a key, frames go out as fast as they are taken.
const ECHO: Duration = Duration::from_millis(20);
/// The most text and links in a frame. The other rows follow in the next.
const FRAME_BYTES: usize = 1 << 20;

/// Remembers what a viewer has been sent, to send only what changed.
#[derive(Default)]
pub struct FrameDiffer {
    /// The last frame, without its rows.
    frame: Option<Frame>,
    rows: Vec<Row>,
    /// The transcript's version and whether the program had ended, unless rows are still to come.
    version: Option<(u64, bool)>,
    at: Option<Instant>,
    synchronizing_since: Option<Instant>,
}

impl FrameDiffer {
    /// The frame to send now, or else when there will be one.
    pub(super) fn next_frame(
        &mut self,
        session: &mut Session,
        view: &ViewState,
    ) -> (Option<Frame>, Option<Instant>) {
        let finished = session.is_over();
        let version = Some((session.transcript().version(), finished));
        if view.is_drawing.get() || version == self.version {
            return (None, None);
        }
        let (now, screen) = (Instant::now(), session.screen_mut());
        let is_echo = view.typed_at.get().is_some_and(|at| now < at + ECHO);
        let pace = self
            .at
            .filter(|_| !is_echo)
            .map(|at| at + if view.viewer.role.preview { PREVIEW_FRAME } else { FRAME });
        self.synchronizing_since =
            (screen.is_synchronizing() && !finished).then(|| self.synchronizing_since.unwrap_or(now));
        if let Some(due) =
            pace.max(self.synchronizing_since.map(|since| since + SYNCHRONIZED)).filter(|due| *due > now)
        {
            return (None, Some(due));
        }
        if self.synchronizing_since.is_some() {
            screen.end_synchronizing();
        }
        let head = Frame::default().size(screen.size()).cursor(screen.cursor()).modes(screen.modes());
        let head = head.title(screen.title()).finished(finished).wraps(screen.wraps()).hints(screen.hints());
        let whole = self.frame.as_ref().is_none_or(|last| last.size != head.size);
        if whole {
            self.rows = vec![Row::default(); head.size.rows.into()];
        }
        let (mut rows, mut bytes) = (Vec::new(), 0);
        (self.version, self.synchronizing_since) = (version, None);
        screen.visit_rows(|index, row| match self.rows.get_mut(usize::from(index)) {
            Some(_) if bytes > FRAME_BYTES => self.version = None,
            Some(old) if old != row => {
                let weight =
                    |span: &Span| 16 + span.text.len() + span.style.link.as_deref().map_or(0, str::len);
                bytes += row.0.iter().map(weight).sum::<usize>();
                old.clone_from(row);
                rows.push((index, row.clone()));
            }
            _ => {}
        });
        if rows.is_empty() && self.frame.as_ref() == Some(&head) {
            return (None, None);
        }
        (self.frame, self.at) = (Some(head.clone()), Some(now));
        view.is_drawing.set(true);
        (Some(head.whole(whole).rows(rows)), None)
    }
}
