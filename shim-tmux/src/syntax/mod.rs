//! tmux's command language: words, statements and flags, read and written. Nothing here does I/O.

mod args;
mod quote;
mod script;

use std::fmt;

pub use args::{Args, Usage};
pub use quote::{escape_controls, quote};
pub use script::{Item, Script};

/// One argument of a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Word {
    Text(String),
    /// Commands between braces.
    Block(Vec<Statement>),
}

/// A command's name and its arguments, before anything is known of that command.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statement(pub Vec<Word>);

impl Word {
    /// The word as an argument. A block becomes text that parses to the same commands.
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Block(statements) => join(statements, " ; "),
        }
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(&quote(text)),
            Self::Block(_) => write!(f, "{{ {} }}", self.text()),
        }
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&join(&self.0, " "))
    }
}

pub fn join(parts: &[impl fmt::Display], separator: &str) -> String {
    parts.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

/// Splits a command line at each word that ends in `;`. A word that ends in `\;` keeps a plain `;`.
pub fn split_words(words: impl IntoIterator<Item = Word>) -> Vec<Statement> {
    let (mut statements, mut current) = (Vec::new(), Vec::new());
    for word in words {
        let Word::Text(text) = &word else {
            current.push(word);
            continue;
        };
        if let Some(start) = text.strip_suffix("\\;") {
            current.push(Word::Text(format!("{start};")));
        } else if let Some(start) = text.strip_suffix(';') {
            current.extend((!start.is_empty()).then(|| Word::Text(start.into())));
            statements.push(Statement(std::mem::take(&mut current)));
        } else {
            current.push(word);
        }
    }
    statements.push(Statement(current));
    statements.retain(|statement| !statement.0.is_empty());
    statements
}

/// The command line that [`split_words`] turns back into these statements.
pub fn to_argv(statements: &[Statement]) -> Vec<String> {
    let protect = |word: &Word| match word.text() {
        text if text.ends_with(';') => format!("{}\\;", &text[..text.len() - 1]),
        text => text,
    };
    let each: Vec<Vec<_>> =
        statements.iter().map(|statement| statement.0.iter().map(protect).collect()).collect();
    each.join(&";".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_semicolon_at_the_end_of_a_word_ends_a_command_unless_it_is_escaped() {
        let words = ["send", "a\\;", "b;c", "d;", "ls", ";", ";", "lsw"];
        let statements = split_words(words.map(|word| Word::Text(word.into())));
        assert_eq!(join(&statements, " | "), r#"send "a;" "b;c" d | ls | lsw"#);
        assert_eq!(split_words(to_argv(&statements).into_iter().map(Word::Text)), statements);
    }
}
