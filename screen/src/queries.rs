//! Answers to what a program asks its terminal.
//!
//! No answer repeats text that was printed, such as the title: it would arrive as if typed. Nothing
//! claims images: kitty's query goes unanswered, which its protocol takes for a no.

use std::fmt::Arguments;
use std::io::Write;

use pterm_proto::view::{Palette, Style};

use super::parser::Csi;
use super::terminal::Terminal;

/// For XTGETTCAP: what programs look for beyond their terminfo entry. An empty value is a flag.
const CAPABILITIES: [(&str, &str); 13] = [
    ("TN", "xterm-256color"),
    ("name", "xterm-256color"),
    ("Co", "256"),
    ("colors", "256"),
    ("RGB", "8/8/8"),
    ("Tc", ""),
    ("Su", ""),
    ("Ms", "\x1b]52;%p1%s;%p2%s\x07"),
    ("Smulx", "\x1b[4:%p1%dm"),
    ("Setulc", "\x1b[58:2::%p1%{65536}%/%d:%p1%{256}%/%{255}%&%d:%p1%{255}%&%dm"),
    ("setrgbf", "\x1b[38;2;%p1%d;%p2%d;%p3%dm"),
    ("setrgbb", "\x1b[48;2;%p1%d;%p2%d;%p3%dm"),
    ("indn", "\x1b[%p1%dS"),
];

/// How many questions one sequence may ask.
pub const MAX_QUERIES: usize = 512;

/// A cell's size in pixels until a viewer tells its own. Programs divide by it, so it cannot be 0.
const USUAL_CELL_PIXELS: (u16, u16) = (8, 16);

impl Terminal {
    /// Takes a viewer's colours, and reports a change of theme to a program that asked for that.
    pub fn set_palette(&mut self, palette: Palette) {
        let theme = |palette: &Palette| (palette.foreground, palette.background);
        let is_changed = theme(&palette) != theme(&self.settings.colors.viewer);
        self.settings.colors.viewer = palette;
        if is_changed && self.settings.reports_theme {
            self.report_theme();
        }
    }

    fn report_theme(&mut self) {
        let scheme = if self.settings.colors.is_light() { 2 } else { 1 };
        self.reply(format_args!("\x1b[?997;{scheme}n"));
    }

    pub fn reply(&mut self, reply: Arguments) {
        // Writing to a vector cannot fail.
        let _ = self.replies.write_fmt(reply);
    }

    /// DA1: a VT220 with colour and a clipboard.
    pub fn identify(&mut self) {
        self.reply(format_args!("\x1b[?62;22;52c"));
    }

    pub fn answer(&mut self, csi: &Csi) {
        let (size, modes, asked) = (self.size(), self.settings.modes, csi.get(0));
        let private = if csi.marker == b'?' { "?" } else { "" };
        match (csi.marker, csi.intermediates, csi.action, asked) {
            (0, [], b'c', 0) => self.identify(),
            // vim uses SGR mouse reports from xterm's version 277 on.
            (b'>', [], b'c', 0) => self.reply(format_args!("\x1b[>1;277;0c")),
            (b'=', [], b'c', 0) => self.reply(format_args!("\x1bP!|00000000\x1b\\")),
            (b'>', [], b'q', 0) => {
                self.reply(format_args!("\x1bP>|pterm({})\x1b\\", env!("CARGO_PKG_VERSION")))
            }
            (0, [], b'n', 5) => self.reply(format_args!("\x1b[0n")),
            (0 | b'?', [], b'n', 6) => {
                let (area, cursor) = (self.area(), &self.buffer.cursor);
                let row = cursor.row.saturating_sub(area.rows.start) + 1;
                let col = cursor.col.saturating_sub(area.cols.start) + 1;
                self.reply(format_args!("\x1b[{private}{row};{col}R"));
            }
            (b'?', [], b'n', 996) => self.report_theme(),
            // XTSMGRAPHICS asks for the limits of sixel and ReGIS. Status 3 is a failure.
            (b'?', [], b'S', item) => self.reply(format_args!("\x1b[?{item};3;0S")),
            (0 | b'?', [b'$'], b'p', mode) => {
                let state = if csi.marker == 0 { self.mode(mode) } else { self.dec_mode(mode) };
                self.reply(format_args!("\x1b[{private}{mode};{}$y", state.map_or(0, |on| 2 - u8::from(on))));
            }
            (b'?', [], b'u', _) => self.reply(format_args!("\x1b[?{}u", modes.kitty_keys)),
            (b'?', [], b'm', 4) => self.reply(format_args!("\x1b[>4;{}m", modes.modify_other_keys)),
            (0, [], b't', 14..=16) => {
                let (width, height) = self.settings.colors.viewer.cell_pixels.unwrap_or(USUAL_CELL_PIXELS);
                let (cols, rows): (u32, u32) =
                    if asked == 16 { (1, 1) } else { (size.cols.into(), size.rows.into()) };
                let (width, height) = (u32::from(width) * cols, u32::from(height) * rows);
                self.reply(format_args!("\x1b[{};{height};{width}t", asked - 10));
            }
            (0, [], b't', 18 | 19) => {
                self.reply(format_args!("\x1b[{};{};{}t", asked - 10, size.rows, size.cols))
            }
            _ => {}
        }
    }

    pub fn dcs(&mut self, body: &[u8]) {
        match body {
            [b'+', b'q', names @ ..] => {
                names
                    .split(|byte| *byte == b';')
                    .take(MAX_QUERIES)
                    .for_each(|name| self.tell_capability(name));
            }
            [b'$', b'q', setting @ ..] => match self.setting(setting) {
                Some(value) => self.reply(format_args!("\x1bP1$r{value}\x1b\\")),
                None => self.reply(format_args!("\x1bP0$r\x1b\\")),
            },
            _ => {}
        }
    }

    fn tell_capability(&mut self, asked: &[u8]) {
        let hex = |text: &str| text.bytes().map(|byte| format!("{byte:02X}")).collect::<String>();
        let is_name = asked.len() <= 64 && asked.iter().all(u8::is_ascii_hexdigit);
        let asked = str::from_utf8(asked).ok().filter(|_| is_name).unwrap_or_default();
        match CAPABILITIES
            .iter()
            .find(|(name, _)| name.len() * 2 == asked.len() && hex(name).eq_ignore_ascii_case(asked))
        {
            Some((_, "")) => self.reply(format_args!("\x1bP1+r{asked}\x1b\\")),
            Some((_, value)) => self.reply(format_args!("\x1bP1+r{asked}={}\x1b\\", hex(value))),
            None => self.reply(format_args!("\x1bP0+r{asked}\x1b\\")),
        }
    }

    /// DECRQSS: the sequence, less its CSI, that would restore a setting.
    fn setting(&self, name: &[u8]) -> Option<String> {
        let margins = &self.margins;
        Some(match name {
            b"m" => {
                let mut sgr = String::new();
                Style { link: None, ..self.buffer.cursor.pen }.write_change(&Style::default(), &mut sgr);
                sgr.strip_prefix("\x1b[").unwrap_or("0m").into()
            }
            b"r" => format!("{};{}r", margins.rows.start + 1, margins.rows.end),
            b"s" => format!("{};{}s", margins.cols.start + 1, margins.cols.end),
            b" q" => format!("{} q", self.settings.modes.cursor_shape.0),
            _ => return None,
        })
    }
}
