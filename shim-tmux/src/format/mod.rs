//! tmux's formats, such as `#{pane_id}` and `#{?window_active,a,b}`. Nothing here does I/O.
//!
//! A value is never read as a format again unless `E:` or `T:` asks for it, and a value that a program
//! can set is not even then. `#(command)` is empty, as it is in tmux outside a status line.

mod modifier;
mod operators;
mod shell;
#[cfg(test)]
mod tests;
mod time;

use std::cell::Cell;

use modifier::Modifier;
pub use operators::{glob_matches, is_true};
pub use time::strftime;

/// Bounds on an expansion, since formats can loop and can refer to themselves through options.
const MAX_DEPTH: usize = 64;
const MAX_STEPS: usize = 1 << 20;
const MAX_LENGTH: usize = 1 << 20;

/// The variables that have a one-letter form.
const SHORT_NAMES: [(char, &str); 9] = [
    ('D', "pane_id"),
    ('F', "window_flags"),
    ('H', "host"),
    ('I', "window_index"),
    ('P', "pane_index"),
    ('S', "session_name"),
    ('T', "pane_title"),
    ('W', "window_name"),
    ('h', "host_short"),
];

/// The variables whose text a program in a pane, or the name of a file, can decide.
const UNTRUSTED: [&str; 11] = [
    "buffer_sample",
    "hook_session_name",
    "hook_window_name",
    "pane_current_command",
    "pane_current_path",
    "pane_path",
    "pane_start_command",
    "pane_title",
    "session_name",
    "session_path",
    "window_name",
];

/// What a format is about.
pub trait Variables {
    fn get(&self, name: &str) -> Option<String>;

    /// Visits the sessions, windows, panes or clients (`S`, `W`, `P`, `L`), and says which is current.
    fn for_each(&self, kind: char, visit: &mut dyn FnMut(&dyn Variables, bool));
}

/// What will read the expanded text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    /// It is shown, or used as a name or a path.
    Plain,
    /// A shell or the command parser runs it, so untrusted values are quoted.
    Shell,
}

pub fn expand(format: &str, variables: &dyn Variables, reader: Reader) -> String {
    let mut out = String::new();
    let (steps, untrusted) = (&Cell::new(0), &Cell::new(false));
    Expansion { variables, reader, depth: 0, steps, untrusted }.write(format, &mut out);
    out
}

#[derive(Clone, Copy)]
struct Expansion<'a> {
    variables: &'a dyn Variables,
    reader: Reader,
    depth: usize,
    steps: &'a Cell<usize>,
    /// Whether the value being computed has read an untrusted variable.
    untrusted: &'a Cell<bool>,
}

impl Expansion<'_> {
    fn write(self, mut format: &str, out: &mut String) {
        let inner = Self { depth: self.depth + 1, ..self };
        while let Some(at) = format.find('#') {
            self.steps.set(self.steps.get() + 1);
            if self.depth > MAX_DEPTH || self.steps.get() > MAX_STEPS || out.len() > MAX_LENGTH {
                return;
            }
            out.push_str(&format[..at]);
            format = &format[at..];
            let hashes = format.len() - format.trim_start_matches('#').len();
            let used = match format[1..].chars().next() {
                // A style, which whoever draws the text reads. It sees the same escapes.
                _ if format[hashes..].starts_with('[') => {
                    out.push_str(&format[..hashes]);
                    hashes
                }
                Some('{') => {
                    let Some(end) = closing_brace(format) else { return };
                    inner.replace(&format[2..end], out);
                    end + 1
                }
                Some('(') => {
                    let Some(end) = closing_parenthesis(format) else { return };
                    end + 1
                }
                Some(c @ ('#' | ',' | '}')) => {
                    out.push(c);
                    2
                }
                next => match SHORT_NAMES.iter().find(|(letter, _)| Some(*letter) == next) {
                    Some((_, name)) => {
                        inner.replace(name, out);
                        2
                    }
                    None => {
                        out.push('#');
                        1
                    }
                },
            };
            format = &format[used..];
        }
        out.push_str(format);
    }

    /// Expands a part whose result is an operand, and so is not quoted.
    fn text(self, format: &str) -> String {
        let mut text = String::new();
        Self { reader: Reader::Plain, ..self }.write(format, &mut text);
        text
    }

    fn lookup(self, name: &str) -> Option<String> {
        self.untrusted.set(self.untrusted.get() || UNTRUSTED.contains(&name));
        self.variables.get(name)
    }

    /// Writes the value of what stands between `#{` and `}`.
    fn replace(self, body: &str, out: &mut String) {
        let (modifiers, subject) = modifier::parse(body);
        match &modifiers[..] {
            // These write straight out, so that only the values in them are quoted, and not their own text.
            [] if subject.starts_with('?') => self.write(self.branch(&subject[1..]), out),
            [Modifier { name: kind @ ("S" | "W" | "P" | "L"), .. }] => self.write_loop(kind, subject, out),
            _ => {
                let was_untrusted = self.untrusted.replace(false);
                let value = self.value(&modifiers, subject);
                if self.untrusted.get() && self.reader == Reader::Shell {
                    shell::push_quoted(&value, out);
                } else if modifiers.iter().any(|modifier| modifier.name == "q") {
                    out.push_str(&modifier::escape(&value, &modifiers));
                } else {
                    out.push_str(&value);
                }
                self.untrusted.set(was_untrusted || self.untrusted.get());
            }
        }
    }

    fn value(self, modifiers: &[Modifier], subject: &str) -> String {
        let arguments = |modifier: &Modifier| modifier.arguments.iter().map(|text| self.text(text)).collect();
        let find = |names: &[&str]| modifiers.iter().find(|modifier| names.contains(&modifier.name));
        let mut value = if find(&["l"]).is_some() {
            modifier::unescape(subject)
        } else if let Some(modifier) = find(&["S", "W", "P", "L"]) {
            let mut text = String::new();
            Self { reader: Reader::Plain, ..self }.write_loop(modifier.name, subject, &mut text);
            text
        } else if let Some(modifier) = find(&["N"]) {
            self.is_name_taken(modifier.arguments.contains(&"s"), &self.text(subject))
        } else if let Some(operator) = find(operators::NAMES) {
            let operands: Vec<_> = split(subject, operators::max_operands(operator.name));
            let operands: Vec<_> = operands.into_iter().map(|operand| self.text(operand)).collect();
            let arguments: Vec<String> = arguments(operator);
            operators::apply(operator.name, &arguments, &operands).unwrap_or_default()
        } else if let Some(choices) = subject.strip_prefix('?') {
            self.text(self.branch(choices))
        } else if subject.contains("#{") {
            self.text(subject)
        } else {
            self.lookup(subject).unwrap_or_default()
        };
        if let Some(again) = find(&["E", "T"]).filter(|_| !self.untrusted.get()) {
            value = self.text(&if again.name == "T" { strftime(&value, None) } else { value });
        }
        modifier::apply(value, modifiers, &arguments)
    }

    /// Picks from `condition,then,condition,then,else`.
    fn branch(self, choices: &str) -> &str {
        let was_untrusted = self.untrusted.get();
        let holds = |condition: &str| match self.lookup(condition) {
            Some(value) => is_true(&value),
            None => Some(self.text(condition)).is_some_and(|value| value != condition && is_true(&value)),
        };
        let chosen = split(choices, usize::MAX).chunks(2).find_map(|pair| match *pair {
            [condition, then] => holds(condition).then_some(then),
            _ => pair.first().copied(),
        });
        self.untrusted.set(was_untrusted);
        chosen.unwrap_or_default()
    }

    /// `formats` has one format for each item, and after a comma perhaps another for the current one.
    fn write_loop(self, kind: &str, formats: &str, out: &mut String) {
        let formats = split(formats, 2);
        self.variables.for_each(kind.chars().next().unwrap_or_default(), &mut |variables, is_current| {
            let format = formats.get(usize::from(is_current)).unwrap_or(&formats[0]);
            Expansion { variables, ..self }.write(format, out);
        });
    }

    fn is_name_taken(self, by_session: bool, name: &str) -> String {
        let (kind, variable) = if by_session { ('S', "session_name") } else { ('W', "window_name") };
        let mut taken = false;
        self.variables.for_each(kind, &mut |item, _| taken |= item.get(variable).as_deref() == Some(name));
        u8::from(taken).to_string()
    }
}

/// The offset of the first of `ends` that is not escaped, and not inside a nested format.
fn find_unnested(text: &str, ends: &[u8]) -> Option<usize> {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0_usize);
    while let Some(&byte) = bytes.get(at) {
        match (byte, bytes.get(at + 1)) {
            (b'#', Some(b'{')) => (at, depth) = (at + 1, depth + 1),
            (b'#', Some(b',' | b'#' | b'}' | b':')) => at += 1,
            _ if depth == 0 && ends.contains(&byte) => return Some(at),
            (b'}', _) => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    None
}

/// The offset of the brace that closes the `#{` with which `format` starts.
pub fn closing_brace(format: &str) -> Option<usize> {
    Some(2 + find_unnested(&format[2..], b"}")?)
}

fn closing_parenthesis(format: &str) -> Option<usize> {
    let mut depth = 0;
    format.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        byte == b')' && depth == 0
    })
}

/// Splits at unnested commas, into at most `limit` parts.
fn split(mut text: &str, limit: usize) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Some(at) = find_unnested(text, b",").filter(|_| parts.len() + 1 < limit) {
        parts.push(&text[..at]);
        text = &text[at + 1..];
    }
    parts.push(text);
    parts
}
