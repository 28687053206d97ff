//! Operating system commands: titles, colours, links, notifications, copies and shell marks.

use std::mem::take;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use pterm_proto::view::color;

use super::queries::MAX_QUERIES;
use super::terminal::{Terminal, TerminalSettings};
use super::{ScreenEvent, StatusSignal, sgr};

/// The most bytes of a title, or of a notification's title or body.
const MAX_LABEL: usize = 1024;
/// The Program Status Protocol allows 4,096 bytes for a whole sequence.
const MAX_STATUS_REPORT: usize = 4096 - "\x1b]7501;".len();
const STATUS_SUPPORT: &str = "?:states=idle,working,done,blocked,error:kinds=permission,question,auth";
const MAX_MARK: usize = 8 << 10;

const MAX_DIRECTORY: usize = 8 << 10;
/// A copy reads as empty once this many bytes of replies wait, so that short queries cannot fill memory.
const MAX_WAITING_REPLIES: usize = 4 << 10;

/// What the session's own programs last copied, which is all that they can read back. It is not
/// part of a snapshot, since it can be large and is often secret.
#[derive(Default)]
pub struct Selections {
    clipboard: String,
    primary: String,
}

impl Terminal {
    /// Runs an OSC. `end` is its terminator, which a reply must repeat.
    pub fn osc(&mut self, body: &[u8], end: &str) {
        self.settings.open_cluster.clear();
        let body = String::from_utf8_lossy(body);
        let (command, rest) = body.split_once(';').unwrap_or((&body, ""));
        let (first, others) = rest.split_once(';').unwrap_or((rest, ""));
        match command {
            "0" | "2" => {
                self.settings.title = label(rest);
                self.events.push(ScreenEvent::Status(StatusSignal::Title(label(rest))));
            }
            "4" => self.indexed_colors(rest, end),
            "7" if rest.len() <= MAX_DIRECTORY && !rest.contains(char::is_control) => {
                self.settings.hints.directory = Some(rest.into()).filter(|_| !rest.is_empty());
            }
            "8" => sgr::apply_link(rest, &mut self.buffer.cursor.pen),
            // With a number first, it is one of ConEmu's commands, such as progress.
            "9" if first.parse::<u8>().is_err() => self.notify("", rest),
            "9" if first == "4" => {
                self.settings.hints.progress = progress_bar(others);
                self.events.push(ScreenEvent::Status(StatusSignal::Progress(self.settings.hints.progress)));
            }
            "10" => self.default_colors(10, rest, end),
            "11" => self.default_colors(11, rest, end),
            "12" => self.default_colors(12, rest, end),
            "52" => self.selection(first, others, end),
            "99" => self.kitty_notification(first, others),
            "104" if rest.is_empty() => self.settings.colors.changed.clear(),
            "104" => {
                for index in rest.split(';').filter_map(|index| index.parse().ok()) {
                    self.settings.colors.changed.remove(&index);
                }
            }
            "112" => self.settings.hints.cursor_color = None,
            // The prompt of a shell that pterm has no hooks in, behind ssh for example.
            "133" if first == "A" && !rest.contains(";pterm=") => {
                self.events.push(ScreenEvent::Status(StatusSignal::Prompt))
            }
            "133" => {
                if let Some((payload, key)) = rest.rsplit_once(";pterm=")
                    && !key.is_empty()
                    && key == self.settings.mark_key
                    && payload.len() <= MAX_MARK
                {
                    self.mark(payload);
                }
            }
            "7501" if rest.trim() == "?" => self.reply(format_args!("\x1b]7501;{STATUS_SUPPORT}{end}")),
            "7501" if rest.len() + end.len() <= MAX_STATUS_REPORT => {
                self.events.push(ScreenEvent::Status(StatusSignal::Report(rest.into())))
            }
            "777" if first == "notify" => {
                let (title, body) = others.split_once(';').unwrap_or((others, ""));
                self.notify(title, body);
            }
            _ => {}
        }
    }

    /// OSC 4: pairs of a palette index and either a new colour or `?`, which asks for the colour.
    fn indexed_colors(&mut self, pairs: &str, end: &str) {
        let mut fields = pairs.split(';').take(2 * MAX_QUERIES);
        while let (Some(Ok(index)), Some(spec)) = (fields.next().map(str::parse), fields.next()) {
            if spec == "?" {
                let spec = color::spell(self.settings.colors.indexed(index));
                self.reply(format_args!("\x1b]4;{index};{spec}{end}"));
            } else if let Some(rgb) = color::parse(spec) {
                self.settings.colors.changed.insert(index, rgb);
            }
        }
    }

    /// OSC 10 to 12: foreground, background and cursor. Programs can read all three, and set the last.
    fn default_colors(&mut self, first: u8, specs: &str, end: &str) {
        for (which, spec) in (first..=12).zip(specs.split(';')) {
            let TerminalSettings { colors, hints, .. } = &mut self.settings;
            let rgb = match which {
                12 if spec != "?" => return hints.cursor_color = color::parse(spec),
                _ if spec != "?" => continue,
                10 => colors.foreground(),
                11 => colors.background(),
                _ => hints.cursor_color.or(colors.viewer.cursor).unwrap_or(colors.foreground()),
            };
            self.reply(format_args!("\x1b]{which};{}{end}", color::spell(rgb)));
        }
    }

    /// OSC 52: `data` is text in base64 to copy, or `?` to read the session's last copy back.
    fn selection(&mut self, target: &str, data: &str, end: &str) {
        let (kept, name, event): (_, _, fn(String) -> ScreenEvent) = match target {
            "p" => (&mut self.selections.primary, 'p', ScreenEvent::Primary),
            _ => (&mut self.selections.clipboard, 'c', ScreenEvent::Copy),
        };
        if data == "?" {
            let text =
                STANDARD.encode(if self.replies.len() < MAX_WAITING_REPLIES { kept.as_str() } else { "" });
            return self.reply(format_args!("\x1b]52;{name};{text}{end}"));
        }
        *kept = decode(data).unwrap_or_default();
        if !kept.is_empty() {
            self.events.push(event(kept.clone()));
        }
    }

    fn kitty_notification(&mut self, metadata: &str, payload: &str) {
        let value = |key| metadata.split(':').find_map(|pair| pair.strip_prefix(key));
        let text =
            if value("e=") == Some("1") { decode(payload).unwrap_or_default() } else { payload.into() };
        let (title, body) = &mut self.settings.notification;
        match value("p=") {
            None | Some("title") => *title = label(&format!("{title}{text}")),
            Some("body") => *body = label(&format!("{body}{text}")),
            Some(_) => {}
        }
        if value("d=") != Some("0") {
            let (title, body) = take(&mut self.settings.notification);
            self.notify(&title, &body);
        }
    }

    fn notify(&mut self, title: &str, body: &str) {
        if !(title.is_empty() && body.is_empty()) {
            self.events.push(ScreenEvent::Notification { title: label(title), body: label(body) });
        }
    }
}

/// Reads `STATE;PERCENT`. State 0 removes the bar.
fn progress_bar(fields: &str) -> Option<(u8, u8)> {
    let mut numbers = fields.split(';').map(|field| field.parse::<u8>().ok());
    let state = numbers.next()?.filter(|state| (1..=4).contains(state))?;
    Some((state, numbers.next().flatten().unwrap_or(0).min(100)))
}

fn label(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_LABEL)].replace(char::is_control, " ")
}

fn decode(base64: &str) -> Option<String> {
    let bytes = STANDARD_NO_PAD.decode(base64.trim_end_matches('=')).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
