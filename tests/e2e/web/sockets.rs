//! The terminal's WebSocket, read by an emulator that is not xterm.js.

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::index::{Column, Point};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term, TermMode};
use alacritty_terminal::vte::ansi::{Color, NamedColor, Processor};
use serde_json::{Value, json};
use tungstenite::Message;

use super::server::{Socket, Web};
use crate::harness::{Pterm, wait_for_eq};

struct Viewer {
    socket: Socket,
    term: Term<VoidListener>,
    parser: Processor,
}

impl Viewer {
    fn open(web: &Web, path: &str) -> Self {
        let term = Term::new(Config::default(), &TermSize::new(2, 2), VoidListener);
        Self { socket: web.socket(path), term, parser: Processor::new() }
    }

    /// Takes one message, and returns it if it is JSON.
    fn step(&mut self) -> Value {
        match self.socket.read() {
            Message::Binary(frame) => self.parser.advance(&mut self.term, &frame),
            Message::Text(text) => {
                let message: Value = serde_json::from_str(&text).unwrap();
                if let (Some(cols), Some(rows)) = (message["cols"].as_u64(), message["rows"].as_u64()) {
                    self.term.resize(TermSize::new(cols as usize, rows as usize));
                }
                return message;
            }
            _ => {}
        }
        Value::Null
    }

    fn text(&self) -> String {
        self.term.grid().display_iter().map(|cell| cell.c).collect()
    }

    fn sees(&mut self, text: &str) {
        while !self.text().contains(text) {
            self.step();
        }
    }

    fn hears(&mut self, kind: &str) -> Value {
        std::iter::repeat_with(|| self.step()).find(|message| message["type"] == kind).unwrap()
    }

    fn send(&mut self, message: Value) {
        self.socket.send(message.to_string());
    }

    fn enter(&mut self, line: &str) {
        self.socket.send(format!("{line}\r").into_bytes());
    }
}

#[test]
fn the_socket_carries_the_screen_its_modes_input_and_size() {
    let pterm = Pterm::new();
    let web = Web::start(&pterm, &[]);
    web.post("/sessions", json!({"session": "a", "until": "\\$"}));
    let mut viewer = Viewer::open(&web, "/sessions/a/attach?cols=70&rows=12");
    viewer.enter("stty size");
    viewer.sees("12 70");
    viewer.send(json!({"type": "resize", "cols": 50, "rows": 9}));
    viewer.send(json!({"type": "input", "text": "stty size\r"}));
    viewer.sees("9 50");
    viewer.enter(r"printf '\e[H\e[2J\e[?1002h\e[31m%s%s\e]52;c;aGk=\a' RE D; cat");
    assert_eq!(viewer.hears("copy")["text"], "hi");
    viewer.sees("RED");
    assert_eq!(viewer.term.grid()[Point::new(0.into(), Column(0))].fg, Color::Named(NamedColor::Red));
    assert!(viewer.term.mode().contains(TermMode::MOUSE_DRAG));
    assert_eq!(web.get("/sessions/a")["attached"], 1);
    drop(viewer);
    wait_for_eq(|| web.get("/sessions/a")["attached"].clone(), 0);
}

#[test]
fn the_socket_outlives_a_rename_and_a_daemon_restart_and_says_why_it_ends() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a", "--", "cat"]);
    let web = Web::start(&pterm, &[]);
    let mut viewer = Viewer::open(&web, "/sessions/a/attach");
    pterm.ok(&["rename", "a", "b"]);
    pterm.ok(&["daemon", "restart"]);
    pterm.ok(&["send", "b", "still here"]);
    viewer.sees("still here");
    pterm.ok(&["detach", "b"]);
    viewer.hears("detached");

    let mut viewer = Viewer::open(&web, "/sessions/b/attach");
    viewer.socket.send("ls");
    assert_eq!(viewer.hears("error")["error"]["code"], "invalid");
    let mut viewer = Viewer::open(&web, "/sessions/b/attach");
    viewer.sees("still here");
    pterm.ok(&["rm", "--force", "b"]);
    assert_eq!(viewer.hears("error")["error"]["code"], "not_found");

    assert_eq!(web.upgrade("/sessions/b/attach", &[&web.bearer()]).err(), Some(404));
    assert_eq!(web.upgrade("/sessions/b/attach?cols=1&rows=1", &[&web.bearer()]).err(), Some(400));
    web.call("GET /sessions/b/attach", Value::Null).refuses(426, "invalid", "WebSocket");
}

#[test]
fn a_viewer_that_acknowledges_skips_what_came_while_it_drew() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a", "--", "sh", "-c", "echo first; read a; seq 5000; cat"]);
    pterm.wait_for_screen("a", "first");
    let web = Web::start(&pterm, &[]);
    let mut viewer = Viewer::open(&web, "/sessions/a/attach?ack=true");
    viewer.sees("first");
    viewer.enter("");
    pterm.wait_for_screen("a", "5000");
    viewer.send(json!({"type": "ack"}));
    while !viewer.step().is_null() {}
    assert!(viewer.text().contains("5000"), "{}", viewer.text());
}

#[test]
fn news_is_seen_only_once_the_viewer_is_visible() {
    let pterm = Pterm::new();
    pterm.ok(&["new", "a", "--", "sh", "-c", "printf 'rang\\007'; sleep 600"]);
    let web = Web::start(&pterm, &[]);
    let need = || web.get("/sessions/a")["need"]["kind"].clone();
    wait_for_eq(need, "notice");
    let mut viewer = Viewer::open(&web, "/sessions/a/attach?hidden=true");
    viewer.sees("rang");
    assert_eq!(need(), "notice");
    viewer.send(json!({"type": "visible", "visible": true}));
    wait_for_eq(need, Value::Null);
}
