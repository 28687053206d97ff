//! Reads the text of a config file, a binding or a hook.
//!
//! It is read an item at a time, so that a variable that one line sets is known to the next, and a bad
//! line costs only itself.

use super::{Statement, Word};
use crate::error::Result;

/// How deep braces may nest, which bounds the parser's recursion.
const MAX_DEPTH: usize = 32;

/// Looks up an environment variable.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// The commands of one line. If one fails, the rest are skipped.
    Commands(Vec<Statement>),
    /// `NAME=value`, or with `%hidden` before it.
    Assignment {
        name: String,
        value: String,
        hidden: bool,
    },
    If(String),
    Elif(String),
    Else,
    Endif,
}

pub struct Script<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Script<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text }
    }

    /// All commands in `text`, which may hold nothing but commands.
    pub fn statements(text: &str, environment: Environment) -> Result<Vec<Statement>> {
        Script::new(text).block(environment, 0)
    }

    /// The next item and the number of the line on which it starts.
    pub fn next(&mut self, environment: Environment) -> Option<(usize, Result<Item>)> {
        self.skip_blanks();
        while self.eat("\n") {
            self.skip_blanks();
        }
        let start = Some(self.rest).filter(|rest| !rest.is_empty())?;
        let line = 1 + self.text[..self.text.len() - start.len()].matches('\n').count();
        let item = self.item(environment);
        if item.is_err() {
            // An open quote or brace has swallowed the lines after it, which may well be good.
            self.rest = start.split_once('\n').map_or("", |(_, rest)| rest);
        }
        Some((line, item))
    }

    fn item(&mut self, environment: Environment) -> Result<Item> {
        let directive = self.directive();
        self.rest = &self.rest[directive.map_or(0, str::len)..];
        match directive {
            Some("%if") => self.condition(environment).map(Item::If),
            Some("%elif") => self.condition(environment).map(Item::Elif),
            Some("%else") => Ok(Item::Else),
            Some("%endif") => Ok(Item::Endif),
            _ => {
                self.skip_blanks();
                match self.rest.split_once('=').filter(|(name, _)| is_name(name)) {
                    Some((name, rest)) => {
                        self.rest = rest;
                        let value = self.text_word(environment)?;
                        Ok(Item::Assignment { name: name.into(), value, hidden: directive.is_some() })
                    }
                    None if directive.is_some() => bail!("syntax error: %hidden takes NAME=value"),
                    None if self.rest.starts_with('}') => bail!("syntax error: this }} closes nothing"),
                    None => self.line(environment, 0).map(Item::Commands),
                }
            }
        }
    }

    fn directive(&self) -> Option<&'static str> {
        let word = self.rest.split(char::is_whitespace).next()?;
        ["%if", "%elif", "%else", "%endif", "%hidden"].into_iter().find(|directive| *directive == word)
    }

    /// A condition may be a format without quotes, whose `#` then starts no comment.
    fn condition(&mut self, environment: Environment) -> Result<String> {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        if !self.rest.starts_with("#{") {
            return self.text_word(environment);
        }
        let end =
            crate::format::closing_brace(self.rest).ok_or_else(|| error!("syntax error: missing }}"))?;
        let (format, rest) = self.rest.split_at(end + 1);
        self.rest = rest;
        Ok(format.into())
    }

    /// Reads up to the brace that closes a block, or at depth 0 to the end of the text.
    fn block(&mut self, environment: Environment, depth: usize) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        loop {
            statements.extend(self.line(environment, depth)?);
            match self.rest.chars().next() {
                Some('\n') => self.rest = &self.rest[1..],
                Some('}') if depth > 0 => return Ok(statements),
                None if depth == 0 => return Ok(statements),
                None => bail!("syntax error: missing }}"),
                Some('}') => bail!("syntax error: this }} closes nothing"),
                Some(_) => bail!("%if works only between commands of a file: use if-shell -F here"),
            }
        }
    }

    /// Reads up to the end of the line, a closing brace or a directive.
    fn line(&mut self, environment: Environment, depth: usize) -> Result<Vec<Statement>> {
        let (mut statements, mut words) = (Vec::new(), Vec::new());
        loop {
            self.skip_blanks();
            if self.rest.is_empty() || self.rest.starts_with(['\n', '}']) || self.directive().is_some() {
                statements.push(Statement(words));
                statements.retain(|statement| !statement.0.is_empty());
                return Ok(statements);
            } else if self.eat(";") {
                statements.push(Statement(std::mem::take(&mut words)));
            } else if self.eat("{") {
                if depth == MAX_DEPTH {
                    bail!("syntax error: braces may nest {MAX_DEPTH} deep");
                }
                words.push(Word::Block(self.block(environment, depth + 1)?));
                self.eat("}");
            } else {
                words.push(Word::Text(self.text_word(environment)?));
            }
        }
    }

    /// Skips blanks, escaped line ends and a comment.
    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\r") || self.eat_continuation() {}
        if self.rest.starts_with('#') {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
        }
    }

    fn text_word(&mut self, environment: Environment) -> Result<String> {
        let (mut word, mut open_quote) = (String::new(), None);
        loop {
            if self.eat_continuation() {
                continue;
            }
            let c = match (self.rest.chars().next(), open_quote) {
                (None | Some(' ' | '\t' | '\r' | '\n' | ';' | '}'), None) => return Ok(word),
                (None, Some(quote)) => bail!("syntax error: missing closing {quote}"),
                (Some(c), _) => c,
            };
            self.rest = &self.rest[c.len_utf8()..];
            match (c, open_quote) {
                ('"' | '\'', None) => open_quote = Some(c),
                (_, Some(quote)) if c == quote => open_quote = None,
                ('\r', _) if self.rest.starts_with('\n') => {}
                ('\n', _) => {
                    // Commands that are quoted over several lines may be indented.
                    self.rest = self.rest.trim_start_matches([' ', '\t']);
                    word.push('\n');
                }
                (_, Some('\'')) => word.push(c),
                ('\\', _) => word.push(self.escape()?),
                ('$', _) => word += &self.variable(environment)?,
                ('~', _) if word.is_empty() && self.ends_home() => {
                    word += &environment("HOME").unwrap_or("~".into());
                }
                _ => word.push(c),
            }
        }
    }

    fn ends_home(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with(['/', ' ', '\t', '\r', '\n', '"', '\''])
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Result<char> {
        let c = self.rest.chars().next().ok_or_else(|| error!("syntax error: nothing follows the \\"))?;
        let (start, end, radix) = match c {
            '0'..='7' => (0, 3, 8),
            'u' => (1, 5, 16),
            'U' => (1, 9, 16),
            _ => {
                self.rest = &self.rest[c.len_utf8()..];
                let named = "abefnrstv".find(c).map(|at| char::from(b"\x07\x08\x1b\x0c\n\r \t\x0b"[at]));
                return Ok(named.unwrap_or(c));
            }
        };
        let code = self.rest.get(start..end).and_then(|digits| u32::from_str_radix(digits, radix).ok());
        let escaped = code.and_then(char::from_u32).ok_or_else(|| error!("invalid \\{c} escape"))?;
        self.rest = &self.rest[end..];
        Ok(escaped)
    }

    /// Reads what follows a `$`, and gives its value.
    fn variable(&mut self, environment: Environment) -> Result<String> {
        let braced = self.eat("{");
        let length = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let (name, rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        if !braced && !is_name(name) {
            return Ok("$".into());
        }
        self.rest = rest;
        if braced && !self.eat("}") {
            bail!("invalid environment variable");
        }
        Ok(environment(name).unwrap_or_default())
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn eat_continuation(&mut self) -> bool {
        self.eat("\\\n") || self.eat("\\\r\n")
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

#[cfg(test)]
mod tests {
    use super::super::join;
    use super::*;

    fn read(text: &str) -> Vec<String> {
        let environment = |name: &str| (name == "HOME").then(|| "/h".to_owned());
        let mut script = Script::new(text);
        let describe = |(line, item)| match item {
            Ok(Item::Commands(statements)) => format!("{line}: {}", join(&statements, " ; ")),
            Ok(other) => format!("{line}: {other:?}"),
            Err(error) => format!("{line}! {error}"),
        };
        std::iter::from_fn(|| script.next(&environment)).map(describe).collect()
    }

    #[test]
    fn quotes_escapes_and_variables_make_one_word() {
        assert_eq!(
            read(r#"a 'b $HOME'"-$HOME"\ \101 ~/x ${NONE}y $1 c#d # note"#),
            [r#"1: a "b \$HOME-/h A" /h/x y "$1" "c#d""#]
        );
    }

    #[test]
    fn a_command_may_span_lines_with_either_line_ending() {
        let text = "a \\\n b ; c\n\nbind x {\n  d 1 # note\n  e {f}\n}\n";
        assert_eq!(read(text), ["1: a b ; c", "4: bind x { d 1 ; e { f } }"]);
        assert_eq!(read(&text.replace('\n', "\r\n")), read(text));
    }

    #[test]
    fn a_bad_line_costs_only_itself() {
        assert_eq!(
            read("a \"b\nc \"d\"\ne {\nf"),
            ["1! syntax error: missing closing \"", "2: c d", "3! syntax error: missing }", "4: f"]
        );
    }

    #[test]
    fn conditions_and_assignments_are_items_of_their_own() {
        assert_eq!(
            read("%if #{==:#{a},b} c %else d %endif\n%hidden X='1 2'"),
            [
                "1: If(\"#{==:#{a},b}\")",
                "1: c",
                "1: Else",
                "1: d",
                "1: Endif",
                "2: Assignment { name: \"X\", value: \"1 2\", hidden: true }"
            ]
        );
    }
}
