//! Waits for the terminal, the daemon and signals, and paints in between.

use std::io;
use std::time::Duration;

use nix::sys::signal::Signal;
use pterm_config::Config;
use pterm_proto::layout::Opened;
use pterm_proto::{Client, ErrorCode};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::Receiver;
use tokio::time::{Instant, sleep_until, timeout};

use super::calls::{Calls, News};
use super::desk::{Desk, Exit};
use super::input::{Input, Parser};
use super::terminal::Terminal;

/// How long a slow terminal or daemon may hold up the exit.
const PARTING: Duration = Duration::from_secs(1);

const SIGNALS: [Signal; 10] = {
    use Signal::*;
    [SIGWINCH, SIGTSTP, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2]
};

pub async fn run(client: Client, config: Config, read_only: bool, opened: Opened) -> Exit {
    let (calls, inbox) = Calls::new(client);
    let terminal = match forward_signals(&calls).and_then(|()| Terminal::take()) {
        Ok(terminal) => terminal,
        Err(error) => {
            return Exit::Failed(ErrorCode::Failed.because(format!("cannot use the terminal: {error}")));
        }
    };
    let desk = Desk::new(calls, config, read_only, opened, terminal.canvas.size(), terminal.depth());
    let mut running = Loop { terminal, desk, inbox, parser: Parser::default(), give_up_at: None };
    let exit = running.serve().await.unwrap_or(Exit::HungUp);
    running.await_replies().await;

    let Loop { terminal, desk, inbox, .. } = running;
    drop((inbox, terminal));
    let _ = timeout(PARTING, desk.close()).await;
    exit
}

fn forward_signals(calls: &Calls) -> io::Result<()> {
    for which in SIGNALS {
        let (mut signals, calls) = (signal(SignalKind::from_raw(which as i32))?, calls.clone());
        tokio::spawn(async move {
            while signals.recv().await.is_some() {
                calls.tell(News::Signal(which)).await;
            }
        });
    }
    Ok(())
}

struct Loop {
    terminal: Terminal,
    desk: Desk,
    inbox: Receiver<News>,
    parser: Parser,
    /// When the parser stops waiting for the rest of a sequence.
    give_up_at: Option<Instant>,
}

impl Loop {
    /// An error is the terminal's, which is gone.
    async fn serve(&mut self) -> io::Result<Exit> {
        let mut buffer = vec![0; 16 << 10];
        loop {
            self.desk.settle();
            if !self.terminal.tty.is_behind() {
                self.show()?;
            }
            if let Some(exit) = self.desk.exit.take() {
                return Ok(exit);
            }
            let alarm = self.give_up_at.into_iter().chain(self.desk.alarm()).min();
            let alarm = async {
                match alarm {
                    Some(moment) => sleep_until(moment).await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                bytes = self.terminal.tty.ready(&mut buffer, self.desk.takes_input()) => {
                    let inputs = self.parser.feed(bytes?);
                    self.take_inputs(inputs)?;
                }
                Some(news) = self.inbox.recv() => {
                    self.take_news(news).await?;
                    while let Ok(news) = self.inbox.try_recv() {
                        self.take_news(news).await?;
                    }
                }
                () = alarm => {
                    if self.give_up_at.is_some_and(|moment| moment <= Instant::now()) {
                        let inputs = self.parser.give_up();
                        self.take_inputs(inputs)?;
                    }
                    self.desk.wake();
                }
            }
        }
    }

    /// While the terminal is behind, no frame is acknowledged, so the daemon skips them.
    fn show(&mut self) -> io::Result<()> {
        for effect in std::mem::take(&mut self.desk.effects) {
            self.terminal.pass_on(effect)?;
        }
        if self.desk.exit.is_none()
            && let Some(trim) = self.desk.draw(&mut self.terminal.canvas)
        {
            self.terminal.paint(&trim)?;
        }
        if !self.terminal.tty.is_behind() {
            self.desk.acknowledge();
        }
        Ok(())
    }

    fn take_inputs(&mut self, inputs: Vec<Input>) -> io::Result<()> {
        self.give_up_at = self.parser.patience().map(|patience| Instant::now() + patience);
        for input in inputs {
            match input {
                Input::Reply(reply) => {
                    if let Some(traits) = self.terminal.learn(reply)?.cloned() {
                        self.desk.learn(traits, self.terminal.depth());
                    }
                }
                input => self.desk.queue(input),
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
        let _ = timeout(PARTING, replies).await;
    }

    async fn take_news(&mut self, news: News) -> io::Result<()> {
        let News::Signal(signal) = news else {
            self.desk.take_news(news);
            return Ok(());
        };
        match signal {
            Signal::SIGWINCH => self.terminal.measure(),
            Signal::SIGTSTP => {
                self.await_replies().await;
                self.terminal.tty.suspend()?;
                self.terminal.resume()?;
            }
            Signal::SIGCONT => self.terminal.resume()?,
            Signal::SIGHUP => self.desk.leave(Exit::HungUp),
            _ => {
                let message = format!("detached by {signal}; the session goes on");
                self.desk.leave(Exit::Failed(ErrorCode::Interrupted.because(message)));
            }
        }
        self.desk.resize(self.terminal.canvas.size());
        Ok(())
    }
}
