//! Waits for the terminal, the daemon and signals, and paints in between.

use std::io;
use std::time::Duration;

use nix::sys::signal::Signal;
use pterm_proto::ErrorCode;
use pterm_proto::compact;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::Receiver;
use tokio::time::{Instant, sleep_until, timeout};

use super::app::App;
use super::calls::{AppEvent, Backend};
use super::feedback::ExitReason;
use super::input::{InputEvent, InputParser};
use super::loan::Lender;
use super::navigator::Navigator;
use super::runner::Runner;
use super::settings::AttachSettings;
use super::terminal::OuterTerminal;

/// How long a slow terminal or daemon may hold up the exit.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);

const SIGNALS: [Signal; 10] = {
    use Signal::*;
    [SIGWINCH, SIGTSTP, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2]
};

pub async fn run(
    nav: Navigator,
    calls: Backend,
    events: Receiver<AppEvent>,
    settings: AttachSettings,
    runner: Runner,
) -> ExitReason {
    let terminal = match forward_signals(&calls).and_then(|()| OuterTerminal::take()) {
        Ok(terminal) => terminal,
        Err(error) => {
            return ExitReason::Failed(
                ErrorCode::Failed.because(format!("cannot use the terminal: {error}")),
            );
        }
    };
    let mut app = App::new(nav, calls, settings, runner, terminal.depth());
    app.resize(terminal.canvas.size());
    let mut running = EventLoop {
        terminal,
        app,
        events,
        parser: InputParser::default(),
        flush_at: None,
        lender: Lender::default(),
    };
    let exit = running.serve().await.unwrap_or(ExitReason::HungUp);
    running.await_replies().await;

    let EventLoop { terminal, app, events, .. } = running;
    drop((events, terminal));
    let _ = timeout(EXIT_TIMEOUT, app.close()).await;
    exit
}

fn forward_signals(calls: &Backend) -> io::Result<()> {
    for which in SIGNALS {
        let (mut signals, calls) = (signal(SignalKind::from_raw(which as i32))?, calls.clone());
        compact::spawn(async move {
            while signals.recv().await.is_some() {
                calls.emit(AppEvent::Signal(which)).await;
            }
        });
    }
    Ok(())
}

struct EventLoop {
    terminal: OuterTerminal,
    app: App,
    events: Receiver<AppEvent>,
    parser: InputParser,
    /// When the parser stops waiting for the rest of a sequence.
    flush_at: Option<Instant>,
    lender: Lender,
}

impl EventLoop {
    /// An error means that the terminal is gone.
    async fn serve(&mut self) -> io::Result<ExitReason> {
        let mut buffer = vec![0; 16 << 10];
        loop {
            self.app.settle();
            let terms =
                self.app.loan_terms().filter(|_| self.flush_at.is_none() && !self.terminal.is_asking());
            self.lender.update(terms, &mut self.app.nav.panes, &mut self.terminal)?;
            if !self.terminal.tty.is_behind() {
                self.show()?;
            }
            if let Some(exit) = self.app.nav.feedback.take_exit() {
                return Ok(exit);
            }
            let deadline =
                self.flush_at.into_iter().chain(self.lender.deadline()).chain(self.app.deadline()).min();
            let deadline = async {
                match deadline {
                    Some(moment) => sleep_until(moment).await,
                    None => std::future::pending().await,
                }
            };
            let takes_input = self.app.takes_input();
            tokio::select! {
                Some(then) = self.app.nav.answered() => then(&mut self.app.nav),
                bytes = self.terminal.tty.ready(&mut buffer, takes_input) => {
                    let inputs = self.parser.feed(bytes?);
                    self.take_inputs(inputs)?;
                }
                Some(event) = self.events.recv() => {
                    self.take_event(event).await?;
                    while let Ok(event) = self.events.try_recv() {
                        self.take_event(event).await?;
                    }
                }
                () = deadline => {
                    if self.flush_at.is_some_and(|moment| moment <= Instant::now()) {
                        // On a busy machine the rest may have come in time, and not been seen yet.
                        let inputs = match self.terminal.tty.read_now(&mut buffer) {
                            [] => self.parser.flush(),
                            rest => self.parser.feed(rest),
                        };
                        self.take_inputs(inputs)?;
                    }
                    self.app.wake();
                }
            }
        }
    }

    /// While the terminal is behind, no frame is acknowledged, so the daemon skips them.
    fn show(&mut self) -> io::Result<()> {
        if self.app.nav.feedback.take_repaint() {
            self.terminal.measure();
        }
        while let Some(effect) = self.app.nav.feedback.next_effect() {
            self.terminal.pass_on(effect)?;
        }
        if !self.app.nav.feedback.is_leaving()
            && let Some(state) = self.app.draw(&mut self.terminal.canvas)
        {
            self.terminal.paint(&state)?;
            self.terminal.pass_hints(&self.app.nav.panes.focused().screen.hints)?;
        }
        if !self.terminal.tty.is_behind() {
            self.app.acknowledge();
        }
        Ok(())
    }

    fn take_inputs(&mut self, inputs: Vec<InputEvent>) -> io::Result<()> {
        self.flush_at = self.parser.timeout().map(|timeout| Instant::now() + timeout);
        for input in inputs {
            self.lender.note_input(&input);
            match input {
                InputEvent::Reply(reply) => {
                    if let Some(capabilities) = self.terminal.learn(reply)?.cloned() {
                        self.app.learn(capabilities, self.terminal.depth());
                    }
                }
                input => self.app.queue(input),
            }
        }
        Ok(())
    }

    /// Replies that came once the terminal is given back would be typed into the person's shell.
    async fn await_replies(&mut self) {
        let replies = async {
            let mut buffer = [0; 1024];
            while self.terminal.is_asking() {
                let inputs = self.parser.feed(self.terminal.tty.ready(&mut buffer, true).await?);
                self.take_inputs(inputs)?;
            }
            io::Result::Ok(())
        };
        let _ = timeout(EXIT_TIMEOUT, replies).await;
    }

    async fn take_event(&mut self, event: AppEvent) -> io::Result<()> {
        let signal = match event {
            AppEvent::Signal(signal) => signal,
            AppEvent::LoanEnded(view, end) => {
                let unread = self.lender.take_end(view, end, &mut self.app.nav.panes, &mut self.terminal);
                let inputs = self.parser.feed(&unread);
                return self.take_inputs(inputs);
            }
            event => {
                if let AppEvent::Frame(_, frame) = &event {
                    self.lender.note_frame(frame, &mut self.terminal)?;
                }
                self.app.take_event(event);
                return Ok(());
            }
        };
        match signal {
            Signal::SIGWINCH => self.terminal.measure(),
            Signal::SIGTSTP => {
                self.await_replies().await;
                self.terminal.tty.suspend()?;
                self.terminal.resume()?;
            }
            Signal::SIGCONT => self.terminal.resume()?,
            Signal::SIGHUP => self.app.nav.feedback.leave(ExitReason::HungUp),
            _ => {
                let message = format!("detached by {signal}; the session goes on");
                self.app.nav.feedback.leave(ExitReason::Failed(ErrorCode::Interrupted.because(message)));
            }
        }
        self.app.resize(self.terminal.canvas.size());
        Ok(())
    }
}
