//! Showing a session to a person: frames of changed rows one way, input the other.

pub mod color;
mod modes;
mod style;
mod typing;
mod width;

pub use modes::{CursorShape, Modes, Mouse, MouseEncoding};
use serde::{Deserialize, Serialize};
pub use style::{Color, Row, Span, Style, Underline};
pub use typing::{EchoSource, Loan, LoanEnd, Typing, device_identity};
pub use width::{cells, char_width, has_agreed_width, is_plain_ascii, shorten, text_width};

use crate::layout::Layout;
use crate::output::Cursor;
use crate::{Line, SessionId, Size};

/// The longest copy, which must fit one message.
pub const LONGEST_COPY: usize = 8 << 20;

record! {
    /// Streams a session's screen as `Reply::Frame`, with `Reply::Notice` between.
    ///
    /// The first frame is whole. Each later one comes after [`Feed::Took`], so a stalled client
    /// skips frames. The view outlives the program, and ends when the session is removed.
    pub strict struct View {
        /// The session.
        session: String,
        /// The size of the viewport. The session takes this size now, and whenever this viewer types.
        size: Option<Size>,
        /// A preview: it does not count as attached, gets no notices and takes no input.
        preview: bool,
        /// Leave the session's size alone until this viewer types, as after a reconnect.
        keep_size: bool,
        /// Whether the size is for the session's whole window, so that all of its panes follow.
        whole_window: bool,
        /// Start as after [`Feed::Focus`] with `false`.
        unfocused: bool,
    }

    /// What changed on a screen since the viewer's last frame.
    pub lenient struct Frame {
        /// The session's size, which may differ from the viewer's.
        size: Size,
        /// Whether to start from a blank screen.
        whole: bool,
        /// The changed rows, each with its index from 0.
        rows: Vec<(u16, Row)>,
        /// Where the cursor is.
        cursor: Cursor,
        /// The program's modes.
        modes: Modes,
        /// The program's title.
        title: String,
        /// Whether the program has ended.
        finished: bool,
        /// All rows whose line goes on in the next row, changed or not.
        wraps: Vec<(u16, Wrap)>,
        /// What the program tells its terminal's window, beside the title.
        hints: WindowHints,
        /// How the viewer's input stands. A daemon that leaves this out takes no [`Loan`] either.
        typing: Option<Typing>,
    }

    /// What a viewer passes on to its own terminal for the program that has the focus.
    pub lenient struct WindowHints {
        /// The working directory as a `file:` URL with no control characters (OSC 7).
        directory: Option<String>,
        /// The cursor's colour (OSC 12).
        cursor_color: Option<[u8; 3]>,
        /// The state, from 1 to 4, and the percentage of a progress bar (OSC 9;4).
        progress: Option<(u8, u8)>,
    }

    /// Asks for styled lines of history, the screen's own included.
    pub strict struct Lines {
        /// The session.
        session: String,
        /// The first line; else the page ends with the last one.
        from: Option<Line>,
        /// How many. Fewer come where they would not fit a frame, but at least one.
        count: u32,
    }

    /// Some lines of history.
    pub lenient struct Page {
        /// The number of the first of `lines`.
        from: Line,
        /// Whole logical lines, of any width. They may hold tabs.
        lines: Vec<Row>,
        /// The oldest line that can be read.
        first: Line,
        /// The line after the last one.
        next: Line,
        /// The line on the screen's top row.
        top: Line,
        /// Lines to skip, each range as its first line and the one after it. Their program has
        /// printed them again, and they come as empty.
        folded: Vec<(Line, Line)>,
    }

    /// Finds the nearest matching line.
    pub strict struct Find {
        /// The session.
        session: String,
        /// A regular expression; without one, a line where a shell showed its prompt.
        pattern: Option<String>,
        /// The first line to try.
        from: Line,
        /// Whether to go towards older lines.
        backward: bool,
    }

    /// Returns the last copy, which the daemon keeps in memory.
    pub strict struct Clipboard {
        /// A new copy, to keep first.
        copy: Option<String>,
    }

    /// The colours and cell size of a viewer's terminal, for programs that ask.
    pub lenient struct Palette {
        /// The default foreground.
        foreground: Option<[u8; 3]>,
        /// The default background.
        background: Option<[u8; 3]>,
        /// Indexed colours.
        indexed: Vec<(u8, [u8; 3])>,
        /// The cursor's colour.
        cursor: Option<[u8; 3]>,
        /// A cell's width and height in pixels.
        cell_pixels: Option<(u16, u16)>,
    }
}

/// Whether a row's line goes on in the next row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Wrap {
    #[default]
    No,
    Full,
    /// The last column is padding, because a wide character did not fit.
    Early,
}

/// What a viewer sends within its view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Feed {
    /// Acknowledges the last frame, which lets the daemon send the next.
    Took,
    /// What the person typed.
    Input(Vec<u8>),
    /// Bytes for the program that nobody typed, such as a focus report. They claim no size.
    Report(Vec<u8>),
    /// The viewport has a new size.
    Size(Size),
    Palette(Palette),
    /// Whether a person can see the view. While one can, what happens there counts as seen.
    Focus(bool),
    /// Starts a loan, which ends with one `Reply::LoanEnded` or with the view.
    Lend(Loan),
    /// Ends the loan, if it has not ended yet.
    Recall,
}

/// What a viewer learns beside frames. Texts hold no control characters, except a copy or a selection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Notice {
    Bell,
    Notification {
        title: String,
        body: String,
    },
    /// The program copied this text (OSC 52).
    Copy(String),
    /// The session now belongs to this layout.
    Layout(Layout),
    /// Show this session instead.
    Switch(SessionId),
    /// Leave, for this reason.
    Detach(String),
    /// Input was refused, for this reason.
    Refused(String),
    /// The others who are attached to the session or lately wrote to it, such as `agent` or `web`.
    Company(Vec<String>),
    /// The program made this text the primary selection.
    Primary(String),
}
