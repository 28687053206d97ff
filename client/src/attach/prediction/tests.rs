//! The predictor against a model of a shell and its commands, at the far end of a link.

use fastrand::Rng;
use pterm_proto::view::Span;

use super::*;

const COLS: u16 = 60;

#[derive(Clone, Copy, PartialEq)]
enum Reader {
    Shell,
    /// A command that reads nothing until this time, so the kernel echoes. Then it asks for a password.
    Starting(u64),
    Password,
}

/// A shell whose command `sudo` takes a while, and then reads a line without showing it.
struct FarEnd {
    reader: Reader,
    /// Behind ssh the daemon sees only a program that reads each key.
    is_behind_ssh: bool,
    masks: bool,
    row: u16,
    text: String,
    received: u64,
}

impl FarEnd {
    fn new_line(&mut self, reader: Reader, prompt: &str) {
        (self.reader, self.row, self.text) = (reader, (self.row + 1) % 20, prompt.into());
    }

    fn take(&mut self, key: char, now: u64) {
        self.received += key.len_utf8() as u64;
        match (self.reader, key) {
            (Reader::Shell, '\r') if self.text.ends_with("sudo") => {
                self.new_line(Reader::Starting(now + 700), "")
            }
            (_, '\r') => self.new_line(Reader::Shell, "$ "),
            (Reader::Password, _) => self.text.extend(self.masks.then_some('*')),
            (_, '\x7f') => self.text.truncate(self.text.floor_char_boundary(self.text.len().max(3) - 1)),
            (_, '\t') => self.text.push_str("xt "),
            _ => self.text.push(key),
        }
    }

    fn frame(&self) -> (String, Point, Typing) {
        let echo = match self.reader {
            _ if self.is_behind_ssh => EchoSource::Program,
            Reader::Shell => EchoSource::Shell,
            Reader::Password if self.masks => EchoSource::Program,
            _ => EchoSource::Kernel,
        };
        let cursor = Point { x: text_width(&self.text), y: self.row };
        (self.text.clone(), cursor, Typing::default().received(self.received).echo(echo))
    }
}

/// Time goes in steps of 5 ms.
struct Trial {
    far: FarEnd,
    predictor: Predictor,
    start: Instant,
    now: u64,
    one_way: u64,
    keys: VecDeque<(u64, char)>,
    /// The frame that was sent last, and when. The next waits for its acknowledgement.
    sent: (u64, (String, Point, Typing)),
    shown: String,
    /// All text that was ever predicted.
    drawn: String,
}

impl Trial {
    fn new(round_trip: u64, is_behind_ssh: bool, masks: bool) -> Self {
        let far =
            FarEnd { reader: Reader::Shell, is_behind_ssh, masks, row: 0, text: "$ ".into(), received: 0 };
        let (start, one_way, (keys, shown, drawn)) = (Instant::now(), round_trip / 2, Default::default());
        let (predictor, sent) = (Predictor::new(start), (one_way, far.frame()));
        let mut trial = Self { far, predictor, start, now: 0, one_way, keys, sent, shown, drawn };
        trial.wait(round_trip);
        trial
    }

    fn instant(&self) -> Instant {
        self.start + Duration::from_millis(self.now)
    }

    fn types(&mut self, keys: &str, gap: u64) -> &mut Self {
        for key in keys.chars() {
            self.predictor.take_input(key.to_string().as_bytes(), self.instant());
            self.keys.push_back((self.now + self.one_way, key));
            self.wait(gap);
        }
        self
    }

    fn wait(&mut self, time: u64) -> &mut Self {
        for _ in 0..time / 5 {
            self.drawn.extend(self.predictor.prediction().map(|prediction| prediction.text));
            self.now += 5;
            while let Some((_, key)) = self.keys.pop_front_if(|(due, _)| *due <= self.now) {
                self.far.take(key, self.now);
            }
            if matches!(self.far.reader, Reader::Starting(due) if due <= self.now) {
                self.far.reader = Reader::Password;
                self.far.text += "Password: ";
            }
            let (now, (sent_at, (text, cursor, typing))) = (self.instant(), &self.sent);
            if self.now == sent_at + self.one_way {
                let row = Row(vec![Span { text: text.trim_end().into(), ..Span::default() }]);
                let line = CursorLine { row: &row, cursor: *cursor, cols: COLS, is_alternate: false };
                self.predictor.take_frame(&line, *typing, now);
                self.shown.clone_from(text);
            }
            let frame = self.far.frame();
            if self.now >= sent_at + 2 * self.one_way && (&frame.0, &frame.1) != (text, cursor) {
                self.sent = (self.now, frame);
            }
            self.predictor.expire(now);
        }
        self
    }

    /// The cursor's line as the person sees it.
    fn seen(&self) -> String {
        let Some(prediction) = self.predictor.prediction() else { return self.shown.clone() };
        let mut kept = self.shown.clone();
        while text_width(&kept) > prediction.at.x {
            kept.pop();
        }
        kept + &prediction.text
    }
}

#[test]
fn at_a_prompt_each_key_shows_at_once() {
    let mut trial = Trial::new(150, false, false);
    for (key, line) in
        [("l", "$ l"), ("x", "$ lx"), ("\x7f", "$ l"), ("s", "$ ls"), (" ", "$ ls "), ("é", "$ ls é")]
    {
        assert_eq!(trial.types(key, 0).seen(), line);
        assert_eq!(trial.wait(60).seen(), line);
    }
    assert_eq!(trial.types("\r", 500).types("n", 0).seen(), "$ n");
}

#[test]
fn another_program_must_echo_once_on_each_line() {
    let mut trial = Trial::new(150, true, false);
    assert_eq!(trial.types("a", 0).seen(), "$ ");
    assert_eq!(trial.wait(400).types("b", 0).seen(), "$ ab");
    assert_eq!(trial.types("\r", 500).types("c", 0).seen(), "$ ");
}

#[test]
fn typing_that_never_pauses_is_predicted_again_after_a_barrier() {
    let mut trial = Trial::new(150, false, false);
    assert_eq!(trial.types("a\tbcdefghijklmnop", 50).types("q", 0).seen(), "$ axt bcdefghijklmnopq");
}

#[test]
fn a_fast_link_gets_no_prediction() {
    assert_eq!(Trial::new(10, false, false).types("echo", 20).drawn, "");
}

#[test]
fn no_password_is_drawn_whenever_it_is_typed() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let mut trial = Trial::new(10 * rng.u64(4..40), rng.bool(), rng.bool());
        trial
            .types("sudo", rng.u64(..200))
            .types("\r", rng.u64(..1200))
            .types("SECRETWORD\r", rng.u64(..300));
        assert!(!trial.wait(2000).drawn.contains(char::is_uppercase), "seed {seed}: {}", trial.drawn);
    }
}

#[test]
fn the_true_screen_shows_once_the_link_is_quiet() {
    const KEYS: [&str; 9] = ["a", "bc", " ", "漢", "\x7f", "\x7f\x7f", "\t", "\r", "sudo\r"];
    let mut predicted = 0;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let mut trial = Trial::new(10 * rng.u64(4..40), rng.bool(), rng.bool());
        for _ in 0..3 {
            (0..rng.usize(..12)).for_each(|_| _ = trial.types(KEYS[rng.usize(..KEYS.len())], rng.u64(..250)));
            trial.wait(3000);
            assert_eq!(
                (trial.predictor.prediction(), trial.predictor.deadline()),
                (None, None),
                "seed {seed}"
            );
            assert_eq!(trial.seen(), trial.far.text, "seed {seed}");
        }
        predicted += usize::from(!trial.drawn.is_empty());
    }
    assert!(predicted > 200, "{predicted}");
}
