//! Lending the terminal to the daemon while keys go straight to a program, and getting it back.
//!
//! Only one side reads the terminal at a time, so keys keep their order. Both write to it: the daemon
//! draws an echo, and its next frame says on which row, which is then painted again from here.

use std::io;
use std::time::Duration;

use pterm_proto::keys::{Code, Key};
use pterm_proto::view::{Feed, Frame, Loan, LoanEnd};
use tokio::time::Instant;

use super::calls::ViewId;
use super::geometry::Rect;
use super::input::{InputEvent, KeyEvent};
use super::pane_set::PaneSet;
use super::terminal::{Listening, OuterTerminal};

/// How long after input that the daemon would hand back the terminal stays here, since more may follow.
const SETTLE_TIME: Duration = Duration::from_millis(100);
const RETRY_PAUSE: Duration = Duration::from_secs(5);
/// The terminal is taken back once input has stayed unread, with no frame, from one check to the next.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

/// What must stay the same for as long as a loan lasts.
#[derive(PartialEq)]
pub struct LoanTerms {
    pub view: ViewId,
    pub rect: Rect,
    /// The prefixes, and the keys that are bound without one.
    pub own_keys: Vec<Key>,
}

#[derive(Default)]
enum LoanState {
    #[default]
    Kept,
    Lent(LoanTerms),
    Recalled(ViewId),
    /// The daemon has not answered, so this side reads again. No other loan starts until it does.
    Seized(ViewId),
}

#[derive(Default)]
pub struct Lender {
    state: LoanState,
    /// While the terminal is kept, when it may next be lent. Otherwise, when to check on the daemon.
    due: Option<Instant>,
    refused_until: Option<Instant>,
    has_had_frame: bool,
    was_unread: bool,
    /// A write from here was cut short during a loan, so an echo may have landed inside a sequence.
    may_be_torn: bool,
}

impl Lender {
    pub fn deadline(&self) -> Option<Instant> {
        self.due
    }

    /// Notes input that this side has read.
    pub fn note_input(&mut self, input: &InputEvent) {
        if matches!(self.state, LoanState::Kept) {
            self.due = (!matches!(input, InputEvent::Text(_))).then(|| Instant::now() + SETTLE_TIME);
        }
    }

    /// Sees each frame before it is drawn.
    pub fn note_frame(&mut self, frame: &Frame, terminal: &mut OuterTerminal) -> io::Result<()> {
        match frame.typing.and_then(|typing| typing.echoed_row) {
            Some(_) if std::mem::take(&mut self.may_be_torn) => terminal.forget_screen(),
            Some(row) => terminal.forget_row(row),
            None => {}
        }
        self.has_had_frame = true;
        // While frames come, a timer checks on the daemon, and no key needs to wake this process.
        if terminal.tty.listening() == Listening::UntilInput {
            terminal.tty.listen(Listening::No)
        } else {
            Ok(())
        }
    }

    /// Takes the terminal back. Returns the input that the daemon read and left to this side.
    pub fn take_end(
        &mut self,
        view: ViewId,
        end: LoanEnd,
        panes: &mut PaneSet,
        terminal: &mut OuterTerminal,
    ) -> Vec<u8> {
        if self.view() == Some(view) {
            (self.state, self.due) = (LoanState::Kept, None);
        }
        terminal.forget_cursor();
        match end {
            LoanEnd::Input(bytes) => return bytes,
            LoanEnd::Recalled => {}
            LoanEnd::Refused => self.refused_until = Some(Instant::now() + RETRY_PAUSE),
            LoanEnd::Torn => {
                terminal.forget_screen();
                panes.invalidate();
            }
        }
        Vec::new()
    }

    /// Starts or ends a loan, so that there is one just while there are `terms`.
    pub fn update(
        &mut self,
        terms: Option<LoanTerms>,
        panes: &mut PaneSet,
        terminal: &mut OuterTerminal,
    ) -> io::Result<()> {
        let now = Instant::now();
        let is_due = self.due.take_if(|due| *due <= now).is_some();
        if let Some(view) = self.view() {
            terminal.forget_cursor();
            self.may_be_torn |= terminal.tty.is_behind();
            if panes.viewing(view).is_none() {
                // The frame for the last echo may never come.
                (self.state, self.due) = (LoanState::Kept, None);
                terminal.forget_screen();
                panes.invalidate();
            }
        }
        match (&self.state, terms) {
            (LoanState::Kept, Some(terms))
                if self.due.is_none() && self.refused_until.is_none_or(|it| it <= now) =>
            {
                match terminal.loan(terms.rect, reserved_bytes(&terms.own_keys)) {
                    Some(loan) => return self.lend(loan, terms, panes, terminal),
                    None => self.refused_until = Some(now + RETRY_PAUSE),
                }
            }
            (LoanState::Lent(lent), terms) if terms.as_ref() != Some(lent) => {
                feed(panes, lent.view, Feed::Recall);
                self.state = LoanState::Recalled(lent.view);
            }
            _ => {}
        }
        if is_due {
            self.check_on_daemon(panes, terminal)?;
        }
        if matches!(self.state, LoanState::Kept | LoanState::Seized(_)) {
            return terminal.tty.listen(Listening::Yes);
        }
        if terminal.tty.listening() == Listening::No {
            self.due.get_or_insert(now + CHECK_INTERVAL);
        }
        Ok(())
    }

    fn lend(
        &mut self,
        loan: Loan,
        terms: LoanTerms,
        panes: &mut PaneSet,
        terminal: &mut OuterTerminal,
    ) -> io::Result<()> {
        feed(panes, terms.view, Feed::Lend(loan));
        (self.state, self.was_unread) = (LoanState::Lent(terms), false);
        self.may_be_torn |= terminal.tty.is_behind();
        terminal.tty.listen(Listening::UntilInput)
    }

    /// A daemon that hangs must not take the keyboard with it, or the person could not even detach.
    fn check_on_daemon(&mut self, panes: &mut PaneSet, terminal: &mut OuterTerminal) -> io::Result<()> {
        let (LoanState::Lent(LoanTerms { view, .. }) | LoanState::Recalled(view)) = self.state else {
            return Ok(());
        };
        let (is_unread, is_active) = (terminal.tty.has_input(), std::mem::take(&mut self.has_had_frame));
        if std::mem::replace(&mut self.was_unread, is_unread) && is_unread && !is_active {
            feed(panes, view, Feed::Recall);
            self.state = LoanState::Seized(view);
        } else if !is_unread && !is_active {
            terminal.tty.listen(Listening::UntilInput)?;
        }
        Ok(())
    }

    fn view(&self) -> Option<ViewId> {
        match self.state {
            LoanState::Kept => None,
            LoanState::Lent(LoanTerms { view, .. }) | LoanState::Recalled(view) | LoanState::Seized(view) => {
                Some(view)
            }
        }
    }
}

fn feed(panes: &mut PaneSet, view: ViewId, feed: Feed) {
    if let Some(pane) = panes.iter_mut().find(|pane| pane.has_view(view)) {
        pane.feed(feed);
    }
}

/// The bytes beside ESC that one of `keys` may start with.
fn reserved_bytes(keys: &[Key]) -> Vec<u8> {
    let is_own = |byte: &u8| matches!(KeyEvent::of(&[*byte]), KeyEvent::Press(key) if keys.contains(&key));
    let first_byte =
        |key: &Key| if let Code::Char(c) = key.code { c.to_string().bytes().next() } else { None };
    (0..0x80)
        .filter(is_own)
        .chain(keys.iter().filter_map(first_byte).filter(|byte| !byte.is_ascii()))
        .collect()
}
