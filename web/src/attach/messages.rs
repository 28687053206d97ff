//! The JSON text messages of the terminal's WebSocket. Screen and input travel as binary ones.

use pterm_proto::Size;
use pterm_proto::view::{Feed, Frame, Notice, Palette};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromViewer {
    /// The last binary message is drawn.
    Ack,
    Input {
        text: String,
    },
    Resize {
        cols: u16,
        rows: u16,
    },
    /// Like `Resize`, but the session takes the size even where someone else typed last.
    Fit {
        cols: u16,
        rows: u16,
    },
    /// Whether a person can see the screen. What they have seen is no longer news in the inbox.
    Visible {
        visible: bool,
    },
    /// Bytes that nobody typed, such as a focus report.
    Report {
        text: String,
    },
    /// For programs that ask whether the background is light.
    Colors {
        foreground: [u8; 3],
        background: [u8; 3],
    },
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToViewer {
    /// Comes before the first frame, and before any that changes one of these.
    Screen {
        cols: u16,
        rows: u16,
        title: String,
        alternate: bool,
        finished: bool,
    },
    Bell,
    Notification {
        title: String,
        body: String,
    },
    Copy {
        text: String,
    },
    Company {
        names: Vec<String>,
    },
    /// This many more bytes of input have been dealt with. Only a socket with a heartbeat is told.
    Received {
        bytes: usize,
    },
    /// Input was dropped.
    Refused {
        message: String,
    },
    Switch {
        id: u64,
    },
    /// The socket closes after this.
    Detached {
        message: String,
    },
}

impl From<FromViewer> for Feed {
    fn from(message: FromViewer) -> Self {
        match message {
            FromViewer::Ack => Self::Took,
            FromViewer::Input { text } => Self::Input(text.into()),
            FromViewer::Visible { visible } => Self::Focus(visible),
            FromViewer::Resize { cols, rows } | FromViewer::Fit { cols, rows } => {
                Self::Size(Size { cols, rows }.clamped())
            }
            FromViewer::Report { text } => Self::Report(text.into()),
            FromViewer::Colors { foreground, background } => {
                Self::Palette(Palette::default().foreground(foreground).background(background))
            }
        }
    }
}

impl ToViewer {
    pub fn screen(frame: &Frame) -> Self {
        Self::Screen {
            cols: frame.size.cols,
            rows: frame.size.rows,
            title: frame.title.clone(),
            alternate: frame.modes.alternate,
            finished: frame.finished,
        }
    }

    pub fn notice(notice: Notice) -> Option<Self> {
        Some(match notice {
            Notice::Bell => Self::Bell,
            Notice::Notification { title, body } => Self::Notification { title, body },
            Notice::Copy(text) => Self::Copy { text },
            Notice::Company(names) => Self::Company { names },
            Notice::Refused(message) => Self::Refused { message },
            Notice::Switch(id) => Self::Switch { id: id.0 },
            Notice::Detach(message) => Self::Detached { message },
            _ => return None,
        })
    }
}
