//! What happens to a session because time passes. An idle one that nobody watches sets no timer.

use std::time::Duration;

use pterm_proto::reply::{EndedBy, State};
use tokio::time::Instant;

use super::{Handle, InputChunk, Session, exit, loss, needs, rest};
use crate::clock::Monotonic;
use crate::sys;

/// For how long after its last input or output a program is probed for the `on_need` hook.
const NEED_PROBE_TIME: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
enum Timer {
    Probe,
    Rest,
    ReleaseOutput,
    ReleaseNeed,
    Deadline,
    CommandDeadline,
    Idle,
    ConfirmEnd,
}

pub async fn run(handle: Handle) {
    let mut sleep = Box::pin(tokio::time::sleep(Duration::ZERO));
    // The idle timeout counts from here too: after a restart, those who were attached have yet to come back.
    let mut used_at = Instant::now();
    while !handle.get().is_removed() {
        handle.screen_returned().await;
        let next = next_timer(&handle.get(), used_at);
        match next {
            Some((due, timer)) if due <= Instant::now() => fire(&handle, timer, &mut used_at),
            Some((due, _)) => {
                // Most changes only put a timer off, and then the sleep can stay as it is.
                if sleep.is_elapsed() || due < sleep.deadline() {
                    sleep.as_mut().reset(due);
                }
                tokio::select! { () = &mut sleep => {}, () = handle.changed() => {} }
            }
            None => {
                // Dropping the sleep is the only way to take it off the clock.
                sleep.set(tokio::time::sleep(Duration::ZERO));
                handle.changed().await;
            }
        }
    }
}

fn next_timer(session: &Session, used_at: Instant) -> Option<(Instant, Timer)> {
    let (record, has_waiters) = (&session.record, session.changes.has_waiters());
    let running = session.running().is_some() && record.run.ended_by.is_none();
    // On a busy machine a program may begin to read well after it has printed its question.
    let may_ask = session.state() == State::Running
        && session.activity.was_active_within(NEED_PROBE_TIME)
        && session.shared.config.on_need.is_some();
    let is_of_interest =
        has_waiters || may_ask || (session.state() != State::Idle && session.shared.has_listeners());
    // A probe does nothing while output waits for the screen, so its timer would be due again at once.
    let can_probe = session.running().is_some() && !session.transcript.has_backlog();
    let probes = can_probe && !session.is_ready() && is_of_interest;
    let staged = record
        .staged
        .as_ref()
        .filter(|staged| running && !staged.overdue && is_running(session, staged.number));
    let idle_timeout = session.shared.config.idle_timeout.filter(|_| running);
    let timers = [
        (probes.then(|| session.activity.next_probe(has_waiters)), Timer::Probe),
        (session.changes.rest_at(), Timer::Rest),
        (session.backpressure.expires().filter(|_| !has_waiters), Timer::ReleaseOutput),
        (record.needs.release_at().map(|at| Monotonic::from_wall(at).instant()), Timer::ReleaseNeed),
        (record.run.kill_at().filter(|_| running).map(Monotonic::instant), Timer::Deadline),
        (staged.and_then(|staged| staged.kill_at).map(Monotonic::instant), Timer::CommandDeadline),
        (idle_timeout.and_then(|limit| session.activity.last().max(used_at).checked_add(limit)), Timer::Idle),
        (loss::confirmation_due(session), Timer::ConfirmEnd),
    ];
    timers.into_iter().filter_map(|(due, timer)| Some((due?, timer))).min_by_key(|(due, _)| *due)
}

fn fire(handle: &Handle, timer: Timer, used_at: &mut Instant) {
    let mut session = handle.get();
    let kill = |session: &mut Session, by| {
        session.record.update_later(|record| record.run.ended_by = Some(by));
        crate::task::spawn(exit::kill(handle.clone(), by, false));
    };
    match timer {
        Timer::Probe => session.probe(),
        Timer::Rest => {
            rest::look(&mut session);
            rest::rest(&mut session);
        }
        Timer::ConfirmEnd => loss::confirm_end(&mut session),
        Timer::ReleaseOutput => session.release_output(),
        Timer::ReleaseNeed => needs::update(&mut session, |needs| needs.release()),
        Timer::Deadline => kill(&mut session, EndedBy::Deadline),
        Timer::CommandDeadline => {
            session.record.update(|record| record.staged.iter_mut().for_each(|staged| staged.overdue = true));
            crate::task::spawn(end_command(handle.clone()));
        }
        Timer::Idle if is_unused(&mut session) => kill(&mut session, EndedBy::Idle),
        Timer::Idle => *used_at = Instant::now(),
    }
}

/// Ends the shell's running command. The session's own shell is replaced if it will not let go of it.
async fn end_command(handle: Handle) -> Option<()> {
    let process = handle.get().running()?.process();
    let staged = handle.get().record.staged.clone()?;
    let is_nested = handle.get().commands().is_nested();
    for key in [b"\x03", b"\x03", b"\x1c"] {
        // A nested shell's processes may be on another machine, where only Ctrl-C and Ctrl-\ reach them.
        if is_nested {
            handle.get().keyboard().ok()?.push(vec![InputChunk::bytes(key)]).ok()?;
        } else {
            sys::end_job(process, staged.deadline?.1).await;
        }
        if handle.until(Duration::from_millis(700), |session| !is_running(session, staged.number)).await {
            return None;
        }
    }
    if !is_nested {
        sys::end_session(process, true).await;
    }
    None
}

/// Whether the staged command of this `number` is running.
fn is_running(session: &Session, number: u64) -> bool {
    session.commands().running().is_some_and(|command| command.number == Some(number))
}

/// Whether nobody is attached or waiting, and no process is at work, in the background either.
fn is_unused(session: &mut Session) -> bool {
    session.probe();
    let Some(program) = session.running() else { return false };
    let is_still = match session.state() {
        State::Idle => sys::members(program.process()).len() <= 1,
        state => state == State::Waiting,
    };
    is_still && session.viewers.attached() == 0 && !session.changes.has_waiters()
}
