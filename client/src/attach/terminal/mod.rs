//! The person's terminal: what is drawn on it, asked of it and passed on to it.

mod hints;
mod tty;

use std::io;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pterm_paint::Painter;
pub use pterm_paint::{Canvas, ColorDepth, RowWriter, TerminalState};
use pterm_proto::text::printable;
use pterm_proto::view::{CursorShape, Loan, Palette, WindowHints};
pub use tty::{Listening, Tty, require_terminal, size};

use super::geometry::Rect;
use super::input::TerminalReply;

/// What reaches the person other than as cells.
pub enum Passthrough {
    Bell,
    Notification {
        title: String,
        body: String,
    },
    Copy(String),
    Primary(String),
    /// The body of a status report (OSC 7501), for a terminal that takes them.
    Status(String),
}

/// What a terminal has said of itself.
#[derive(Clone, Default)]
pub struct TerminalFeatures {
    pub palette: Palette,
    pub knows_kitty_keys: bool,
}

pub struct OuterTerminal {
    pub tty: Tty,
    pub canvas: Canvas,
    painter: Painter,
    capabilities: TerminalFeatures,
    /// Whether replies are still on their way.
    asking: bool,
    /// Whether the theme has changed again since those replies were asked for.
    asks_again: bool,
    hints: WindowHints,
    /// Whether the terminal joins grapheme clusters only because pterm turned that on.
    owns_grapheme_mode: bool,
    /// Whether a program's cursor shape was passed on. xterm has no sequence that brings back its own.
    has_shaped_cursor: bool,
    /// Whether the terminal has said that it takes reports of a program's status (OSC 7501).
    takes_status: bool,
    /// The body of the latest such report, which may have come before the terminal said so.
    status: Option<String>,
}

impl OuterTerminal {
    pub fn take() -> io::Result<Self> {
        let painter = Painter::new(ColorDepth::of(&variable("TERM"), &variable("COLORTERM")));
        let (tty, canvas) = (Tty::take()?, Canvas::new(size()));
        let (capabilities, asking, asks_again, hints, owns_grapheme_mode, has_shaped_cursor, takes_status) =
            Default::default();
        let mut terminal = Self {
            tty,
            canvas,
            painter,
            capabilities,
            asking,
            asks_again,
            hints,
            owns_grapheme_mode,
            has_shaped_cursor,
            takes_status,
            status: None,
        };
        terminal.ask()?;
        Ok(terminal)
    }

    pub fn depth(&self) -> ColorDepth {
        self.painter.depth()
    }

    pub fn is_asking(&self) -> bool {
        self.asking
    }

    /// Takes a reply, and returns the terminal's capabilities once all have come.
    pub fn learn(&mut self, reply: TerminalReply) -> io::Result<Option<&TerminalFeatures>> {
        match reply {
            TerminalReply::Foreground(color) => self.capabilities.palette.foreground = Some(color),
            TerminalReply::Background(color) => self.capabilities.palette.background = Some(color),
            TerminalReply::Indexed(index, color) => {
                self.capabilities.palette.indexed.retain(|(known, _)| *known != index);
                self.capabilities.palette.indexed.push((index, color));
            }
            TerminalReply::Cursor(color) => self.capabilities.palette.cursor = Some(color),
            TerminalReply::CellPixels(width, height) => {
                self.capabilities.palette.cell_pixels = Some((width, height))
            }
            TerminalReply::GraphemesOff => {
                self.owns_grapheme_mode = true;
                self.set_optional_modes(&self.hints.clone())?;
                self.painter.forget();
            }
            TerminalReply::ProgramStatus if !self.takes_status => {
                self.takes_status = true;
                self.report_status()?;
            }
            TerminalReply::KittyKeys => self.capabilities.knows_kitty_keys = true,
            TerminalReply::TrueColor => self.painter.set_depth(ColorDepth::True),
            TerminalReply::ThemeChanged if !self.asking => self.ask()?,
            TerminalReply::ThemeChanged => self.asks_again = true,
            TerminalReply::Attributes if std::mem::take(&mut self.asks_again) => self.ask()?,
            TerminalReply::Attributes => self.asking = false,
            TerminalReply::ProgramStatus | TerminalReply::Other => {}
        }
        Ok((reply == TerminalReply::Attributes).then_some(&self.capabilities))
    }

    /// Starts again from a blank canvas of the terminal's present size.
    pub fn measure(&mut self) {
        self.canvas = Canvas::new(size());
        self.painter.forget();
    }

    /// Sets the terminal up again after this process was stopped.
    pub fn resume(&mut self) -> io::Result<()> {
        self.painter = Painter::new(self.depth());
        self.measure();
        self.tty.retake()?;
        self.set_optional_modes(&WindowHints::default())?;
        self.report_status()
    }

    /// A loan for a pane at `rect`, unless the terminal has too few colours for the daemon to draw on it.
    pub fn loan(&self, rect: Rect, reserved: Vec<u8>) -> Option<Loan> {
        let loan =
            self.tty.loan().filter(|_| matches!(self.depth(), ColorDepth::Indexed | ColorDepth::True))?;
        let loan = loan.origin((rect.x, rect.y)).size(rect.size()).reserved(reserved);
        Some(loan.true_color(self.depth() == ColorDepth::True))
    }

    /// Notes that the daemon may have moved the cursor during a loan.
    pub fn forget_cursor(&mut self) {
        self.painter.forget_cursor();
    }

    pub fn forget_row(&mut self, y: u16) {
        self.painter.forget_row(&mut self.canvas, y);
    }

    pub fn forget_screen(&mut self) {
        self.painter.forget();
    }

    pub fn pass_hints(&mut self, hints: &WindowHints) -> io::Result<()> {
        if *hints == self.hints || !takes_strings(self.depth()) {
            return Ok(());
        }
        let before = std::mem::replace(&mut self.hints, hints.clone());
        self.set_optional_modes(&before)
    }

    /// Sets what only some terminals understand, and what is therefore undone only if it was set.
    fn set_optional_modes(&mut self, hints_before: &WindowHints) -> io::Result<()> {
        self.note_what_to_undo();
        let graphemes = if self.owns_grapheme_mode { "\x1b[?2027h" } else { "" };
        self.tty.write(&(hints::change(hints_before, &self.hints) + graphemes))
    }

    fn note_what_to_undo(&mut self) {
        let graphemes = if self.owns_grapheme_mode { "\x1b[?2027l" } else { "" };
        let status =
            if self.takes_status && self.status.is_some() { "\x1b]7501;state=clear\x1b\\" } else { "" };
        let shape = if self.has_shaped_cursor { "\x1b[0 q" } else { "" };
        let hints = hints::change(&self.hints, &WindowHints::default());
        self.tty.undo_on_leaving(hints + graphemes + status + shape);
    }

    pub fn paint(&mut self, state: &TerminalState) -> io::Result<()> {
        if !self.has_shaped_cursor && state.modes.cursor_shape != CursorShape::default() {
            self.has_shaped_cursor = true;
            self.note_what_to_undo();
        }
        self.tty.write(self.painter.paint(&mut self.canvas, state))
    }

    pub fn pass_on(&mut self, effect: Passthrough) -> io::Result<()> {
        self.tty.write(&match effect {
            Passthrough::Status(body) => {
                self.status = Some(body);
                return self.report_status();
            }
            Passthrough::Bell => "\x07".into(),
            Passthrough::Copy(text) => format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text)),
            Passthrough::Primary(text) => format!("\x1b]52;p;{}\x07", BASE64_STANDARD.encode(text)),
            Passthrough::Notification { title, body } => notification(&printable(&title), &printable(&body)),
        })
    }

    fn report_status(&mut self) -> io::Result<()> {
        let Some(body) = self.status.as_deref().filter(|_| self.takes_status) else { return Ok(()) };
        let report = format!("\x1b]7501;{}\x1b\\", printable(body));
        self.note_what_to_undo();
        self.tty.write(&report)
    }

    /// Asks for the colours, the cell size, mode 2027 and the keyboard protocol.
    /// Nothing waits for the replies, and the last one comes from any terminal.
    fn ask(&mut self) -> io::Result<()> {
        if !takes_strings(self.depth()) {
            return Ok(());
        }
        let mut queries = String::from("\x1b]10;?\x1b\\\x1b]11;?\x1b\\\x1b]12;?\x1b\\");
        queries.extend((0..16).map(|index| format!("\x1b]4;{index};?\x1b\\")));
        if self.depth() == ColorDepth::Indexed {
            // ssh does not pass COLORTERM on, so see whether an RGB colour reads back.
            queries.push_str("\x1b[0;48;2;1;2;3m\x1bP$qm\x1b\\\x1b[0m");
        }
        self.asking = true;
        self.painter.forget();
        self.tty.write(&(queries + "\x1b]7501;?\x1b\\\x1b[16t\x1b[?2027$p\x1b[?u\x1b[c"))
    }
}

/// Old terminals and the Linux console print a query or a hint that they do not know.
fn takes_strings(depth: ColorDepth) -> bool {
    depth != ColorDepth::Mono && !variable("TERM").starts_with("linux")
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

/// OSC 777 has a title, which OSC 9 lacks; iTerm2 knows only the latter.
fn notification(title: &str, body: &str) -> String {
    if !title.is_empty() && variable("LC_TERMINAL") != "iTerm2" {
        return format!("\x1b]777;notify;{};{body}\x07", title.replace(';', ","));
    }
    let text = if title.is_empty() { body.into() } else { format!("{title}: {body}") };
    // After a number, OSC 9 is one of ConEmu's commands.
    let gap = if text.starts_with(|c: char| c.is_ascii_digit()) { " " } else { "" };
    format!("\x1b]9;{gap}{text}\x07")
}
