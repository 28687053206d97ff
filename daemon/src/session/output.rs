//! Reading what a program writes.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::reply::EventKind;
use pterm_proto::view::Notice;
use tokio::io::Interest;
use tokio::time::Instant;

use super::intake::Source;
use super::{Handle, Life, Session, Stream, Stroke};
use crate::screen::{Event, Position};

/// Answers to a program's queries are dropped once this much input is unread.
const UNREAD_REPLIES: usize = 64 << 10;

/// How long one session may keep the others waiting.
const TURN: Duration = Duration::from_micros(300);
/// A read of this much is part of a fast flood, and the next is worth a short wait with the CPU kept.
const FLOOD: u64 = 2048;
const REFILL: Duration = Duration::from_micros(100);
/// A read of less than this is likely an echo, which someone is waiting to see.
const ECHO: u64 = 64;
/// The pause between a session's turns while a person types in another. It leaves CPUs free for their echo.
const GIVE_WAY: Duration = Duration::from_millis(4);

impl Handle {
    /// Reads one of the program's outputs until that closes.
    pub(super) async fn pump(self, stream: Stream, source: Rc<OwnedFd>) {
        let source = match crate::readiness::watch(source, Interest::READABLE) {
            Ok(source) => source,
            Err(error) => return tracing::error!("cannot watch the output of session {}: {error}", self.id),
        };
        while let Ok(mut ready) = source.readable().await {
            while self.get().outruns_tap() {
                self.changed().await;
            }
            let left = self.get().take_turn(stream, source.as_fd());
            let gives_way = self.get().host.is_typing_elsewhere(self.id);
            match left {
                Source::More if gives_way => tokio::time::sleep(GIVE_WAY).await,
                Source::More => tokio::task::yield_now().await,
                Source::Dry => ready.clear_ready(),
                Source::Closed => return,
            }
        }
    }
}

thread_local! {
    /// One buffer serves all sessions, so that an idle one holds none.
    static BYTES: std::cell::Cell<Vec<u8>> = const { std::cell::Cell::new(Vec::new()) };
}

impl Session {
    /// Takes output for a while, a read at a time: the kernel refills the terminal while each is interpreted.
    fn take_turn(&mut self, stream: Stream, source: BorrowedFd<'_>) -> Source {
        let began = Instant::now();
        loop {
            let before = self.transcript.bytes_out();
            let left = self.absorb(stream, source);
            let length = self.transcript.bytes_out() - before;
            if left != Source::More || length < ECHO || began.elapsed() > TURN {
                return left;
            }
            // Going to sleep and being woken takes longer than the refill.
            let give_up = Instant::now() + REFILL;
            while length >= FLOOD
                && rustix::io::ioctl_fionread(source).is_ok_and(|pending| pending < FLOOD)
                && Instant::now() < give_up
            {
                std::thread::yield_now();
            }
        }
    }

    /// Takes one read's worth of output.
    fn absorb(&mut self, stream: Stream, source: BorrowedFd<'_>) -> Source {
        let mut bytes = BYTES.take();
        bytes.clear();
        let journal = &mut self.transcript.journals[stream as usize];
        let left = self.host.intake.take((self.record.id, stream), source, journal, &mut bytes);
        if !bytes.is_empty() {
            self.interpret(stream, &bytes);
        }
        BYTES.set(bytes);
        left
    }

    /// Takes some pending output ahead of time, so that what is looked at next is up to date.
    pub fn catch_up(&mut self) {
        self.read_ahead(16 << 10);
    }

    /// Takes pending output, until none is left or `enough` bytes have come from each stream.
    pub(super) fn read_ahead(&mut self, enough: u64) {
        let Life::Live(live) = &self.life else { return };
        for (stream, source) in Stream::BOTH.into_iter().zip(live.wiring.outputs.clone()) {
            let goal = self.transcript.bytes_out() + enough;
            while self.absorb(stream, source.as_fd()) == Source::More && self.transcript.bytes_out() < goal {}
        }
    }

    /// Takes the output that the last daemon died over.
    pub fn absorb_stranded(&mut self, stream: Stream, length: usize) {
        let mut bytes = Vec::new();
        self.transcript.journals[stream as usize].take(self.host.intake.pipe(), length, &mut bytes);
        self.interpret(stream, &bytes);
    }

    fn interpret(&mut self, stream: Stream, bytes: &[u8]) {
        let news = self.transcript.show(stream, bytes, &self.record);
        // The input of `run` is its command, whose text is no output.
        if let Some(command) = self.transcript.commands.last().filter(|command| command.number.is_some())
            && self.record.input.at.line < command.from
        {
            self.record.input.at = Position { line: command.from, offset: 0 };
        }
        if let Life::Live(live) = &self.life
            && let Some(terminal) = &live.wiring.terminal
            && !news.replies.is_empty()
            && terminal.pending() < UNREAD_REPLIES
        {
            let _ = terminal.push(vec![Stroke::bytes(news.replies)]);
        }
        self.note_output();
        for event in news.events {
            match event {
                Event::Bell => self.call_attention(Notice::Bell, None),
                Event::Notification { title, body } => {
                    let message = [&*title, &*body]
                        .into_iter()
                        .filter(|part| !part.is_empty())
                        .collect::<Vec<_>>()
                        .join(": ");
                    self.call_attention(Notice::Notification { title, body }, Some(message));
                }
                Event::Copy(text) => self.viewers.tell(&Notice::Copy(text)),
                Event::Primary(text) => self.viewers.tell(&Notice::Primary(text)),
                Event::Mark { .. } => {}
            }
        }
        for command in &news.ended {
            self.command_ended(command);
        }
        if self.transcript.needs_checkpoint() {
            self.transcript.checkpoint();
            self.host.tidy.notify_one();
        }
        self.announce_state();
    }

    fn call_attention(&mut self, notice: Notice, message: Option<String>) {
        self.viewers.tell(&notice);
        // A flood of bells is one event, and a flood of notifications a few.
        let first = !std::mem::replace(&mut self.record.attention, true);
        if first || (message.is_some() && self.activity.may_notify()) {
            self.save();
            self.emit(EventKind::Attention, |event| event.message(message));
        }
    }
}
