//! The status records of one terminal. They are part of its checkpoint, and a replay brings them up to date.

use pterm_proto::record;
use pterm_proto::reply::{ProgramState, ProgramStatus};
use pterm_screen::StatusSignal;

use super::report;

const MAX_RECORDS: usize = 256;

record! {
    lenient struct Sources {
        /// Each with its id, the least recently reported first.
        reports: Vec<(String, ProgramStatus)>,
        title: Option<ProgramStatus>,
        progress: Option<ProgramStatus>,
    }
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Statuses(Sources);

/// What a piece of output did to the status.
#[derive(Default)]
pub struct StatusChange {
    pub changed: bool,
    /// Whether a program changed it, and not a prompt.
    pub reported: bool,
    /// Whether a prompt came last, so that whichever program reported has left the foreground.
    pub prompted: bool,
}

impl Statuses {
    /// Takes in a signal, and adds its effect on the [`current`](Self::current) status to `change`.
    pub fn follow(&mut self, signal: StatusSignal, change: &mut StatusChange) {
        let (before, is_prompt) = (self.current(), signal == StatusSignal::Prompt);
        let Sources { reports, title, progress, .. } = &mut self.0;
        match signal {
            StatusSignal::Report(body) => match report::parse(&body) {
                Some((id, Some(status))) => {
                    reports.retain(|(other, _)| *other != id);
                    reports.drain(..(reports.len() + 1).saturating_sub(MAX_RECORDS));
                    reports.push((id, status));
                }
                Some((id, None)) => reports.retain(|(other, _)| !is_within(other, &id)),
                None => {}
            },
            StatusSignal::Title(text) => *title = report::from_title(&text, title.as_ref()),
            StatusSignal::Progress(bar) => *progress = bar.and_then(report::from_progress),
            StatusSignal::Prompt => {
                reports
                    .retain(|(_, status)| matches!(status.state, ProgramState::Done | ProgramState::Error));
                (*title, *progress) = (None, None);
            }
            StatusSignal::Reset => *self = Self::default(),
        }
        let is_new = self.current() != before;
        change.changed |= is_new;
        change.reported |= is_new && !is_prompt;
        change.prompted = is_prompt || (change.prompted && !is_new);
    }

    /// The one status that stands for the terminal: a report before a title, and that before a progress bar.
    ///
    /// Any blocked record comes first, since a person must act on it. The root record speaks for the
    /// program otherwise, whatever its parts do in the background.
    pub fn current(&self) -> Option<ProgramStatus> {
        let Sources { reports, title, progress, .. } = &self.0;
        let rank = |(id, status): &&(String, ProgramStatus)| {
            let is = |state| status.state == state;
            (
                is(ProgramState::Blocked),
                id.is_empty(),
                is(ProgramState::Working),
                is(ProgramState::Error),
                is(ProgramState::Done),
            )
        };
        let Some((id, status)) = reports.iter().max_by_key(rank) else {
            return title.clone().or(progress.clone());
        };
        let named = reports.iter().filter(|(other, status)| is_within(id, other) && status.app.is_some());
        let app = named.max_by_key(|(other, _)| other.len()).and_then(|(_, status)| status.app.clone());
        Some(status.clone().app(app))
    }
}

/// Whether the record `id` is `ancestor`, or lies beneath it.
fn is_within(id: &str, ancestor: &str) -> bool {
    ancestor.is_empty()
        || id.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use pterm_proto::{Line, Size};

    use super::*;
    use pterm_screen::{Effects, Screen, ScreenEvent};

    /// The current status after each step. A step is a report, or else a title.
    fn after_each<const N: usize>(steps: [&str; N]) -> [String; N] {
        let mut statuses = Statuses::default();
        steps.map(|step| {
            let signal = match step {
                "prompt" => StatusSignal::Prompt,
                "reset" => StatusSignal::Reset,
                "40%" => StatusSignal::Progress(Some((1, 40))),
                _ if step.contains('=') => StatusSignal::Report(step.into()),
                _ => StatusSignal::Title(step.into()),
            };
            statuses.follow(signal, &mut StatusChange::default());
            statuses.current().map(|status| status.to_string()).unwrap_or_default()
        })
    }

    #[test]
    fn a_blocked_part_comes_first_and_clear_takes_all_beneath_an_id() {
        let steps = [
            "state=working:app=deploy",
            "state=error:id=eu",
            "state=blocked:kind=auth:id=us/east",
            "state=clear:id=u",
            "state=clear:id=us",
            "state=clear",
        ];
        assert_eq!(
            after_each(steps),
            ["deploy working", "deploy working", "deploy auth", "deploy auth", "deploy working", ""]
        );
    }

    /// Each recording has four turns on a mock model: silent work, a permission prompt, an error and a quick
    /// answer. They are of Claude Code 2.1.358, Codex 0.177.3 and Gemini CLI 0.72, less most frames of the
    /// last two.
    #[test]
    fn the_agents_own_bytes_tell_of_each_turn_however_they_are_cut() {
        for (recording, error) in [
            (&include_bytes!("recordings/claude.bin")[..], "error"),
            (include_bytes!("recordings/codex.bin"), "error"),
            (include_bytes!("recordings/gemini.bin"), "done"),
        ] {
            for length in [1, 4096] {
                let mut screen = Screen::new(Size::default(), Line(1));
                let (mut effects, mut statuses, mut states) =
                    (Effects::default(), Statuses::default(), Vec::new());
                recording.chunks(length).for_each(|piece| screen.feed(piece, &mut effects));
                for event in effects.events {
                    let ScreenEvent::Status(signal) = event else { continue };
                    statuses.follow(signal, &mut StatusChange::default());
                    states
                        .extend(statuses.current().map(|status| status.app(None).message(None).to_string()));
                }
                states.retain(|state| state != "idle");
                states.dedup();
                let turns =
                    format!("working done working permission working done working {error} working done");
                assert_eq!(states.join(" "), turns);
            }
        }
    }

    #[test]
    fn a_prompt_keeps_only_results_and_a_reset_nothing() {
        let steps = ["state=error:id=a", "state=working", "prompt", "reset"];
        assert_eq!(after_each(steps), ["error", "working", "error", ""]);
    }

    #[test]
    fn a_report_is_trusted_before_a_title_and_that_before_progress() {
        let steps = [
            "40%",
            "◇  Ready",
            "✦  Working…",
            "✋  Action Required",
            "◇  Ready",
            "state=idle",
            "state=clear",
            "vim",
        ];
        let wanted = ["working 40%", "idle", "working", "permission", "done", "idle", "done", "working 40%"];
        assert_eq!(after_each(steps), wanted);
    }

    #[test]
    fn the_record_that_was_reported_longest_ago_makes_room() {
        let mut statuses = Statuses::default();
        for id in (0..MAX_RECORDS).chain([0, 999]) {
            statuses
                .follow(StatusSignal::Report(format!("state=idle:id={id}")), &mut StatusChange::default());
        }
        assert_eq!((statuses.0.reports.len(), &*statuses.0.reports[0].0), (MAX_RECORDS, "2"));
    }
}
