//! A viewer's next frame: the rows that changed since the one that it last took.

use std::time::Duration;

use pterm_proto::reply::State;
use pterm_proto::view::{EchoSource, Frame, Row, Typing, char_width};
use pterm_proto::{Size, revision};
use pterm_screen::Screen;
use rustix::termios::{LocalModes, tcgetattr};
use tokio::time::Instant;

use super::ViewState;
use crate::limits::SYNCHRONIZED;
use crate::session::Session;

/// The time between frames of a flood, and of a preview.
const FRAME: Duration = Duration::from_millis(16);
const PREVIEW_FRAME: Duration = Duration::from_millis(100);
/// How far the pace may fall behind in a pause. A few frames then go out at once, such as a new
/// shell's prompt after its empty screen.
const BURST: Duration = Duration::from_millis(32);
/// For this long after a key, frames go out as fast as they are taken.
const ECHO: Duration = Duration::from_millis(20);
/// How long the frame for an echo on a lent terminal waits, so that the terminal has the CPU first.
const AFTER_ECHO: Duration = Duration::from_millis(1);
/// The most text and links in a frame. The other rows follow in the next.
const FRAME_BYTES: usize = 1 << 20;

/// Remembers what a viewer has been sent, to send only what changed.
#[derive(Default)]
pub struct FrameDiffer {
    /// Whether the viewer counts every code point's width, as release 0.1.0 does.
    lacks_clusters: bool,
    /// The last frame, without its rows.
    frame: Option<Frame>,
    rows: Vec<Row>,
    /// The transcript's version and whether the program had ended, unless a frame is still to come.
    version: Option<(u64, bool)>,
    /// When the pace allows the next frame.
    paced_until: Option<Instant>,
    synchronizing_since: Option<Instant>,
    echo: Option<DirectEcho>,
}

/// A change that is on a lent terminal already, and that the viewer has yet to hear of.
#[derive(Clone, Copy)]
struct DirectEcho {
    row: u16,
    terminal_row: u16,
    due: Instant,
}

impl FrameDiffer {
    pub fn new(viewer_revision: u32) -> Self {
        Self { lacks_clusters: viewer_revision <= revision::FIRST, ..Self::default() }
    }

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
        let pace = self.paced_until.filter(|_| !is_echo);
        self.synchronizing_since =
            (screen.is_synchronizing() && !finished).then(|| self.synchronizing_since.unwrap_or(now));
        if let Some(due) =
            pace.max(self.synchronizing_since.map(|since| since + SYNCHRONIZED)).filter(|due| *due > now)
        {
            return (None, Some(due));
        }
        if self.synchronizing_since.take().is_some() {
            screen.end_synchronizing();
        }
        let head = frame_head(screen, finished);
        let last = self.frame.replace(head.clone());
        let whole = last.as_ref().is_none_or(|last| last.size != head.size);
        if whole {
            self.rows = vec![Row::default(); head.size.rows.into()];
        }
        self.version = version;
        let replaced = self.update_rows(screen);
        let is_shown = replaced.is_empty() && last.as_ref() == Some(&head)
            || is_echo && last.is_some_and(|last| self.echo_directly(view, last, &head, &replaced));
        match self.echo {
            None if is_shown => return (None, None),
            Some(echo) if is_shown && now < echo.due => {
                self.version = None;
                return (None, Some(echo.due));
            }
            _ => {}
        }
        let echo = self.echo.take();
        let mut changed: Vec<u16> = replaced.iter().map(|(index, _)| *index).collect();
        changed.extend(echo.map(|echo| echo.row).filter(|row| !changed.contains(row)));
        let typing = Typing::default().received(view.received.get()).echo(echo_source(session));
        let paced_from = self.paced_until.map_or(now - BURST, |until| until.clamp(now - BURST, now));
        self.paced_until = Some(paced_from + if view.viewer.role.preview { PREVIEW_FRAME } else { FRAME });
        view.is_drawing.set(true);
        let rows = changed.into_iter().filter_map(|index| Some((index, self.row_to_send(index)?)));
        let head = head.typing(typing.echoed_row(echo.map(|echo| echo.terminal_row)));
        (Some(head.whole(whole).rows(Vec::from_iter(rows))), None)
    }

    /// Takes in the rows that have changed, as many as fit a frame. Returns them as they were.
    fn update_rows(&mut self, screen: &mut Screen) -> Vec<(u16, Row)> {
        let (mut replaced, mut bytes) = (Vec::new(), 0);
        screen.visit_rows(|index, row| match self.rows.get_mut(usize::from(index)) {
            Some(_) if bytes > FRAME_BYTES => self.version = None,
            Some(old) if old != row => {
                bytes += weight(row);
                replaced.push((index, std::mem::replace(old, row.clone())));
            }
            _ => {}
        });
        replaced
    }

    /// Draws a change that stays within one row on a lent terminal. Returns whether it did.
    fn echo_directly(
        &mut self,
        view: &ViewState,
        mut last: Frame,
        head: &Frame,
        replaced: &[(u16, Row)],
    ) -> bool {
        let Some(terminal) = view.loan.terminal() else { return false };
        let row = replaced.first().map_or(head.cursor.row, |(index, _)| *index);
        (last.cursor.row, last.cursor.col) = (head.cursor.row, head.cursor.col);
        last.wraps.clone_from(&head.wraps);
        // The next frame can name only one row as echoed.
        let may_echo = last == *head && self.echo.is_none_or(|echo| echo.row == row);
        let after = self.rows.get(usize::from(row)).filter(|_| may_echo);
        let drawn = match (replaced, after) {
            ([], Some(after)) => terminal.echo(head, row, after, after),
            ([(_, before)], Some(after)) => terminal.echo(head, row, before, after),
            _ => Ok(None),
        };
        let Ok(Some(terminal_row)) = drawn.map_err(|why| view.loan.end(why)) else { return false };
        self.echo.get_or_insert(DirectEcho { row, terminal_row, due: Instant::now() + AFTER_ECHO });
        true
    }

    /// A viewer that knows no clusters gets the first character of each, padded to its width.
    fn row_to_send(&self, index: u16) -> Option<Row> {
        let mut row = self.rows.get(usize::from(index))?.clone();
        for span in row.0.iter_mut().filter(|_| self.lacks_clusters) {
            if let Some((width, first)) = span.style.cluster_width().zip(span.text.chars().next()) {
                span.text = format!("{first}{}", " ".repeat(width.saturating_sub(char_width(first)).into()));
                span.style = span.style.for_text();
            }
        }
        Some(row)
    }
}

/// The screen in one frame, unless it is in the midst of an update, or has links enough to need several.
pub fn whole_frame(session: &mut Session) -> Option<Frame> {
    const MAX_BYTES_PER_CELL: usize = 24;
    let (finished, screen) = (session.is_over(), session.screen_mut());
    let (mut rows, Size { cols, rows: height }) = (Vec::new(), screen.size());
    screen.visit_rows(|index, row| rows.extend((!row.0.is_empty()).then(|| (index, row.clone()))));
    let bytes: usize = rows.iter().map(|(_, row)| weight(row)).sum();
    let fits = bytes <= MAX_BYTES_PER_CELL * usize::from(cols) * usize::from(height);
    (fits && !screen.is_synchronizing()).then(|| frame_head(screen, finished).whole(true).rows(rows))
}

/// A frame without its rows.
fn frame_head(screen: &mut Screen, finished: bool) -> Frame {
    let head = Frame::default().size(screen.size()).cursor(screen.cursor()).modes(screen.modes());
    head.title(screen.title()).finished(finished).wraps(screen.wraps()).hints(screen.hints())
}

/// About how many bytes a row takes in a frame.
fn weight(row: &Row) -> usize {
    row.0.iter().map(|span| 16 + span.text.len() + span.style.link.as_deref().map_or(0, str::len)).sum()
}

fn echo_source(session: &Session) -> EchoSource {
    let modes = session.running().and_then(|program| tcgetattr(program.io().master()?).ok());
    let Some(modes) = modes.map(|modes| modes.local_modes) else { return EchoSource::Kernel };
    let is_at_prompt = session.state() == State::Idle && !session.record().input.ahead;
    match (modes.contains(LocalModes::ICANON), modes.contains(LocalModes::ECHO)) {
        // Line mode with no echo is how a password is read, even by a key binding at a prompt.
        (true, false) => EchoSource::Kernel,
        _ if is_at_prompt => EchoSource::Shell,
        (false, false) => EchoSource::Program,
        (_, true) => EchoSource::Kernel,
    }
}
