//! Cuts shell text into words and the operators between commands, which is enough to find its background jobs.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum ShellToken {
    /// A word or a redirection. Quotes, substitutions and subshells are part of one.
    Word,
    Separator,
    AndOr,
    Pipe,
    Background,
}

pub struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    is_fish: bool,
    /// The delimiters of the here-documents that start at the next line.
    heredocs: Vec<Vec<u8>>,
}

/// In these methods the outer `None` means that the text is not understood.
impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8], is_fish: bool) -> Self {
        Self { text, at: 0, is_fish, heredocs: Vec::new() }
    }

    fn rest(&self) -> &[u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// The next token with its place, or `Some(None)` at the end.
    pub fn next_token(&mut self) -> Option<Option<(ShellToken, Range<usize>)>> {
        loop {
            self.at += match self.rest() {
                [b' ' | b'\t', ..] => 1,
                [b'\\', b'\n', ..] => 2,
                rest @ [b'#', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                _ => break,
            };
        }
        let start = self.at;
        let (token, length) = match self.rest() {
            [] => return Some(None),
            [b'\n', ..] => {
                self.at += 1;
                self.skip_heredocs()?;
                return Some(Some((ShellToken::Separator, start..start + 1)));
            }
            [b';', ..] => (ShellToken::Separator, 1),
            [b'&', b'&', ..] | [b'|', b'|', ..] => (ShellToken::AndOr, 2),
            // zsh disowns a job with `&!` and `&|`, and the second is a pipe to fish.
            [b'&', b'!' | b'|', ..] => return None,
            [b'|', b'&', ..] => (ShellToken::Pipe, 2),
            [b'|', ..] => (ShellToken::Pipe, 1),
            // `&>` is a redirection to bash, and two tokens to dash.
            [b'&', next @ ..] if !next.starts_with(b">") => (ShellToken::Background, 1),
            _ => (ShellToken::Word, 0),
        };
        self.at += length;
        if token == ShellToken::Word {
            self.skip_word()?;
        }
        Some(Some((token, start..self.at)))
    }

    fn skip_word(&mut self) -> Option<()> {
        loop {
            match self.rest() {
                [b'<', b'<', b'<', ..] => self.at += 3,
                [b'<', b'<', ..] => self.read_delimiter()?,
                [b'<' | b'>', b'&' | b'|', ..] | [b'&', b'>', ..] => self.at += 2,
                // Inside one of fish's words, `&` is an ordinary character.
                [b'&', next, ..] if self.is_fish && !b" \t\n;&".contains(next) => self.at += 1,
                [] | [b' ' | b'\t' | b'\n' | b';' | b'&' | b'|', ..] => return Some(()),
                [b')', ..] => return None,
                _ => self.skip_part(0)?,
            }
        }
    }

    /// Skips one character, or the whole of a quotation or a bracketed part that starts here.
    fn skip_part(&mut self, depth: usize) -> Option<()> {
        const MAX_DEPTH: usize = 32;
        let (opening, closing) = match self.rest() {
            _ if depth > MAX_DEPTH => return None,
            [b'\\', _, ..] => (2, None),
            [b'$', b'\'', ..] => (2, Some(b'\'')),
            [b'$', b'{', ..] => (2, Some(b'}')),
            [b'$', b'(', ..] => (2, Some(b')')),
            [b'(', ..] => (1, Some(b')')),
            [b'`', ..] if self.is_fish => (1, None),
            [quote @ (b'\'' | b'"' | b'`'), ..] => (1, Some(*quote)),
            _ => (1, None),
        };
        let has_escapes = closing != Some(b'\'') || opening == 2 || self.is_fish;
        self.at += opening;
        let Some(closing) = closing else { return Some(()) };
        loop {
            match (self.rest(), closing) {
                ([], _) => return None,
                ([byte, ..], _) if *byte == closing => break,
                ([b'\\', ..], _) if has_escapes => self.at += 2,
                // Here-documents, comments and the patterns of `case` need not have balanced brackets.
                ([b'<', b'<', ..] | [b' ' | b'\n', b'#', ..] | [b'c', b'a', b's', b'e', b' ', ..], b')') => {
                    return None;
                }
                ([b'$', b'(' | b'{', ..] | [b'`', ..], b'"') | (_, b')' | b'}') => {
                    self.skip_part(depth + 1)?
                }
                _ => self.at += 1,
            }
        }
        self.at += 1;
        Some(())
    }

    fn read_delimiter(&mut self) -> Option<()> {
        self.at += 2;
        self.at += self.rest().iter().take_while(|byte| b"- \t".contains(byte)).count();
        let start = self.at;
        while !self.rest().first().is_none_or(|byte| b" \t\n;&|<>)".contains(byte)) {
            self.skip_part(0)?;
        }
        self.heredocs.push(
            self.text[start..self.at].iter().copied().filter(|byte| !br#"'"\"#.contains(byte)).collect(),
        );
        Some(())
    }

    fn skip_heredocs(&mut self) -> Option<()> {
        for delimiter in std::mem::take(&mut self.heredocs) {
            loop {
                let line = self.text.get(self.at..)?.split_inclusive(|byte| *byte == b'\n').next()?;
                self.at += line.len();
                match line.strip_suffix(b"\n").unwrap_or(line) {
                    line if line == delimiter => break,
                    // Whether an indented delimiter counts depends on a hyphen and on tabs.
                    line if line.trim_ascii() == delimiter => return None,
                    _ => {}
                }
            }
        }
        Some(())
    }
}
