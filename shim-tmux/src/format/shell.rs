//! Puts an untrusted value into a command so that it stays text.
//!
//! People write `run-shell "ls '#{pane_current_path}'"`, and anyone can name a directory `'; rm x; '`.
//! So the value is escaped for the quotes that are open where it lands. A shell and tmux's own parser
//! read these escapes alike.

/// Appends `value` to the start of a command.
pub fn push_quoted(value: &str, command: &mut String) {
    let Quoting { open_quote, in_backquotes, after_backslash } = Quoting::after(command);
    // A backslash just before the value would undo the value's first escape.
    command.extend(after_backslash.then_some('\\'));
    let mut quoted = String::new();
    // A line end would also end a comment or a here-document, where no quoting helps.
    for c in value.chars().map(|c| if c.is_control() { '?' } else { c }) {
        quoted += match open_quote {
            Some('\'') if c == '\'' => "'\\'",
            Some('"') if "$`\"\\".contains(c) => "\\",
            None if c.is_ascii() && !c.is_ascii_alphanumeric() && !"/._-+:,@".contains(c) => "\\",
            _ => "",
        };
        quoted.push(c);
    }
    *command += &if in_backquotes { quoted.replace('\\', "\\\\").replace('`', "\\`") } else { quoted };
}

struct Quoting {
    open_quote: Option<char>,
    /// Between backquotes, a shell takes off one more layer of backslashes.
    in_backquotes: bool,
    after_backslash: bool,
}

impl Quoting {
    fn after(command: &str) -> Self {
        // Each `$(` and backquote begins a command with quotes of its own. This holds the outer ones.
        let mut outer: Vec<(char, Option<char>)> = Vec::new();
        let (mut open_quote, mut after_backslash, mut chars) = (None, false, command.chars().peekable());
        while let Some(c) = chars.next() {
            match (c, open_quote) {
                (_, Some(quote)) if c == quote => open_quote = None,
                (_, Some('\'')) => {}
                ('\\', _) => after_backslash = chars.next().is_none(),
                ('"' | '\'', None) => open_quote = Some(c),
                (')' | '`', None) if outer.last().is_some_and(|(closer, _)| *closer == c) => {
                    open_quote = outer.pop().and_then(|(_, quote)| quote);
                }
                ('$', _) if chars.next_if_eq(&'(').is_some() => outer.push((')', open_quote.take())),
                ('(', None) => outer.push((')', None)),
                ('`', _) => outer.push(('`', open_quote.take())),
                _ => {}
            }
        }
        Self { open_quote, in_backquotes: outer.iter().any(|(closer, _)| *closer == '`'), after_backslash }
    }
}
