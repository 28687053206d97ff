//! Gives a command's background jobs a standard input of their own.
//!
//! A job that listens on the terminal, as development servers do, wakes at the next key, reads, and is
//! stopped by the kernel. The keys that start the next command are enough for that. `/dev/null` is no
//! remedy, because such servers exit at the end of their input. So `JOB &` becomes `{ JOB & } </dev/ptmx`:
//! a new terminal that nobody types on. The group runs in the shell itself, so `$!` and `jobs` are as usual.
//!
//! This needs only the outline of the text. Text with anything that the scanner is unsure of is left alone.

use std::ops::Range;

use super::Dialect;

/// `text` with each background job redirected, or `None` if there is nothing that is safe to change.
pub fn detach_stdin(dialect: Dialect, text: &[u8]) -> Option<Vec<u8>> {
    memchr::memchr(b'&', text)?;
    let is_fish = dialect == Dialect::Fish;
    let jobs = background_jobs(Scanner { text, at: 0, is_fish, heredocs: Vec::new() })?;
    let (open, close) = if is_fish { ("begin; ", " end </dev/ptmx;") } else { ("{ ", " } </dev/ptmx;") };
    // zsh allows `JOB &;`, but no second semicolon.
    let close = |at: usize| {
        if text[at..].trim_ascii_start().starts_with(b";") { close.trim_end_matches(';') } else { close }
    };
    let mut edits: Vec<_> =
        jobs.iter().flat_map(|job| [(job.start, open), (job.end, close(job.end))]).collect();
    edits.sort_by_key(|(at, _)| *at);
    let (mut changed, mut copied) = (Vec::new(), 0);
    for (at, insertion) in edits {
        changed.extend([&text[copied..at], insertion.as_bytes()].concat());
        copied = at;
    }
    (!jobs.is_empty()).then(|| [&changed, &text[copied..]].concat())
}

/// Where each list that ends in `&` lies, with the `&`.
fn background_jobs(mut scanner: Scanner) -> Option<Vec<Range<usize>>> {
    let mut jobs = Vec::new();
    // Where the current list starts, and the same for each compound command around it.
    let (mut start, mut outer) = (None, Vec::new());
    let mut previous = Token::Separator;
    let mut after_compound = false;
    while let Some((token, span)) = scanner.next_token()? {
        let is_command = previous != Token::Word;
        let word = &scanner.text[span.clone()];
        previous = match (token, word) {
            // A newline after `&&` or `|` does not end the list.
            (Token::Separator, b"\n") if matches!(previous, Token::AndOr | Token::Pipe) => continue,
            (Token::Background, _) => {
                jobs.push(start.take()?..span.end);
                Token::Separator
            }
            // fish puts only the last pipeline of a list in the background.
            (Token::Separator | Token::AndOr, _) if token == Token::Separator || scanner.is_fish => {
                start = None;
                Token::Separator
            }
            (Token::Word, b"case" | b"function" | b"coproc" | b"switch" | b"repeat" | b"foreach")
                if is_command =>
            {
                return None;
            }
            (Token::Word, b"and" | b"or" | b"begin") if is_command && scanner.is_fish => Token::Separator,
            (Token::Word, b"if" | b"while" | b"else" | b"end") if is_command && scanner.is_fish => {
                // A job inside a block may depend on the block's input.
                if scanner.text.contains(&b'<') || previous == Token::Pipe {
                    return None;
                } else {
                    Token::Separator
                }
            }
            (Token::Word, b"if" | b"while" | b"until" | b"for" | b"select" | b"{")
                if is_command && !scanner.is_fish =>
            {
                if previous == Token::Pipe {
                    return None;
                }
                outer.push(start.take().unwrap_or(span.start));
                if matches!(word, b"for" | b"select") { Token::Word } else { Token::Separator }
            }
            (Token::Word, b"then" | b"elif" | b"else" | b"do") if is_command => Token::Separator,
            (Token::Word, b"fi" | b"done" | b"}") if is_command => {
                (start, previous, after_compound) = (Some(outer.pop()?), Token::Word, true);
                continue;
            }
            // A function's definition would keep the change, and a compound's input may be meant for the job.
            (Token::Word, _) if word.ends_with(b"()") || (after_compound && word.contains(&b'<')) => {
                return None;
            }
            // zsh closes a group without a separator before the brace.
            (Token::Word, b"}" | b"{") => return None,
            _ => {
                start.get_or_insert(span.start);
                token
            }
        };
        after_compound &= previous == Token::Word;
    }
    outer.is_empty().then_some(jobs)
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    /// A word or a redirection. Quotes, substitutions and subshells are part of one.
    Word,
    Separator,
    AndOr,
    Pipe,
    Background,
}

struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    is_fish: bool,
    /// The delimiters of the here-documents that start at the next line.
    heredocs: Vec<Vec<u8>>,
}

/// In these methods the outer `None` means that the text is not understood.
impl Scanner<'_> {
    fn rest(&self) -> &[u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn next_token(&mut self) -> Option<Option<(Token, Range<usize>)>> {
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
                return Some(Some((Token::Separator, start..start + 1)));
            }
            [b';', ..] => (Token::Separator, 1),
            [b'&', b'&', ..] | [b'|', b'|', ..] => (Token::AndOr, 2),
            // zsh disowns a job with `&!` and `&|`, and the second is a pipe to fish.
            [b'&', b'!' | b'|', ..] => return None,
            [b'|', b'&', ..] => (Token::Pipe, 2),
            [b'|', ..] => (Token::Pipe, 1),
            // `&>` is a redirection to bash, and two tokens to dash.
            [b'&', next @ ..] if !next.starts_with(b">") => (Token::Background, 1),
            _ => (Token::Word, 0),
        };
        self.at += length;
        if token == Token::Word {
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The changed text, with brackets for the group and its redirection.
    fn outline(dialect: Dialect, text: &str) -> Option<String> {
        let changed = String::from_utf8(detach_stdin(dialect, text.as_bytes())?).unwrap();
        let (open, close) = if dialect == Dialect::Fish { ("begin; ", " end") } else { ("{ ", " }") };
        Some(changed.replace(&format!("{close} </dev/ptmx;"), "»").replace(open, "«"))
    }

    #[test]
    fn each_background_list_gets_its_own_input() {
        for expected in [
            "«vite >log 2>&1 &»",
            "cd a; «b && c | tee log &» echo $!",
            "«a &»«b &>log &»\nwait",
            "«a &&\n b &» # it's & more",
            "«a \"x & $(b \")\" & c)\" 'y&' \\& ${z:-&} $((1 & 2)) &»",
            "for p in 1 2; do «serve $p &» done",
            "if a; then «b &» fi; «while c; do d; done >log &»",
            "cat >f <<'END'\nit's a & b\nEND\n«sh f &»",
            "«(a; b) &»",
        ] {
            assert_eq!(outline(Dialect::Bash, &expected.replace(['«', '»'], "")).as_deref(), Some(expected));
        }
        for expected in ["a && «b 'it\\'s &' &»", "«curl a&b (c) &»", "for p in 1 2; «serve $p &» end"]
        {
            assert_eq!(outline(Dialect::Fish, &expected.replace(['«', '»'], "")).as_deref(), Some(expected));
        }
    }

    #[test]
    fn other_text_is_left_alone() {
        for text in [
            "a && b 2>&1 |& c",
            "echo 'a &' \"b &\" # c &",
            "(a &)",
            "f() { a & }",
            "case a in a) b & ;; esac",
            "a | while read b; do c & done",
            "while read b; do c & done <list",
            "cat <<END\na &\nEND",
            "a & echo \"open",
            "& a",
            "a & }",
        ] {
            assert_eq!(outline(Dialect::Bash, text), None, "{text}");
        }
    }

    #[test]
    fn no_text_makes_the_scanner_panic() {
        let pieces = ["&", " ", "\\", "'", "\"", "$(", ")", "<<", "a", "\n", "{", "}", "|", "#"];
        for mut seed in 0..pieces.len().pow(4) {
            let mut text = String::from("a &");
            for _ in 0..4 {
                text += pieces[seed % pieces.len()];
                seed /= pieces.len();
            }
            for dialect in [Dialect::Bash, Dialect::Fish] {
                assert!(
                    detach_stdin(dialect, text.as_bytes()).is_none_or(|changed| changed.len() > text.len())
                );
            }
        }
    }
}
