//! Tells [`Reprints`] where each copy of a transcript begins and ends.

use pterm_proto::{Line, record};
use pterm_screen::{Position, Screen, ScreenEvent};

use crate::session::Record;
use crate::store::history::{History, Reprints, Snapshot};

record! {
    /// This is part of the checkpoint, and a replay of the journal brings it up to date.
    pub lenient struct Folding {
        reprints: Reprints,
        /// Where the last input before the new copy came.
        input_at: Position,
    }
}

impl Folding {
    /// Takes the events of some output, once its lines are in the history.
    pub fn follow(
        &mut self,
        events: &[ScreenEvent],
        record: &Record,
        screen: &mut Screen,
        history: &mut History,
    ) {
        // What answers an entered line is new output, as when someone types `clear` and then `ls` over ssh.
        if record.input.entered && record.input.at != self.input_at {
            self.finish(record.input.at.line, screen, history);
        }
        for event in events {
            match *event {
                ScreenEvent::ScrollbackErased { before } => {
                    self.finish(before, screen, history);
                    self.reprints.begin_copy(before);
                    self.input_at = record.input.at;
                }
                ScreenEvent::Mark { at, .. } => {
                    self.finish(at.next_line(), screen, history);
                    self.reprints.begin_command(at.next_line());
                }
                _ => {}
            }
        }
        if self.reprints.is_behind(history.next()) {
            self.apply(history.snapshot(Vec::new()), history.next());
        }
    }

    /// Another program starts, which repeats nothing from before.
    pub fn start_over(&mut self, screen: &mut Screen, history: &mut History) {
        let next = screen.position().next_line();
        self.finish(next, screen, history);
        self.reprints.begin_command(next);
    }

    /// Makes `snapshot` skip what is folded. Its lines from `committed` on are still on the screen.
    pub fn apply(&mut self, snapshot: Snapshot, committed: Line) -> Snapshot {
        let folded = self.reprints.compare(&snapshot, committed, snapshot.next());
        snapshot.with_folded(folded)
    }

    fn finish(&mut self, end: Line, screen: &mut Screen, history: &mut History) {
        if self.reprints.is_comparing() {
            self.reprints.finish(&history.snapshot(screen.open_lines()), end);
        }
    }
}
