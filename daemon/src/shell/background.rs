//! Gives a command's background jobs a standard input of their own.
//!
//! A job that listens on the terminal, as development servers do, wakes at the next key, reads, and is
//! stopped by the kernel. The keys that start the next command are enough for that. `/dev/null` is no
//! remedy, because such servers exit at the end of their input. So `JOB &` becomes `{ JOB & } </dev/ptmx`:
//! a new terminal that nobody types on. The group runs in the shell itself, so `$!` and `jobs` are as usual.
//!
//! This needs only the outline of the text. Text with anything that the scanner is unsure of is left alone.

use std::ops::Range;

use pterm_proto::compact::Sort;

use super::Dialect;
use super::scanner::{Scanner, ShellToken as Token};

/// `text` with each background job redirected, or `None` if there is nothing that is safe to change.
pub fn detach_stdin(dialect: Dialect, text: &[u8]) -> Option<Vec<u8>> {
    memchr::memchr(b'&', text)?;
    let is_fish = dialect == Dialect::Fish;
    let jobs = background_jobs(text, is_fish)?;
    let (open, close) = if is_fish { ("begin; ", " end </dev/ptmx;") } else { ("{ ", " } </dev/ptmx;") };
    // zsh allows `JOB &;`, but no second semicolon.
    let close = |at: usize| {
        if text[at..].trim_ascii_start().starts_with(b";") { close.trim_end_matches(';') } else { close }
    };
    let mut edits: Vec<_> =
        jobs.iter().flat_map(|job| [(job.start, open), (job.end, close(job.end))]).collect();
    edits.order_by_key(|(at, _)| *at);
    let (mut changed, mut copied) = (Vec::new(), 0);
    for (at, insertion) in edits {
        changed.extend([&text[copied..at], insertion.as_bytes()].concat());
        copied = at;
    }
    (!jobs.is_empty()).then(|| [&changed, &text[copied..]].concat())
}

/// Where each list that ends in `&` lies, with the `&`.
fn background_jobs(text: &[u8], is_fish: bool) -> Option<Vec<Range<usize>>> {
    let (mut scanner, mut jobs) = (Scanner::new(text, is_fish), Vec::new());
    // Where the current list starts, and the same for each compound command around it.
    let (mut start, mut outer) = (None, Vec::new());
    let mut previous = Token::Separator;
    let mut after_compound = false;
    while let Some((token, span)) = scanner.next_token()? {
        let is_command = previous != Token::Word;
        let word = &text[span.clone()];
        previous = match (token, word) {
            // A newline after `&&` or `|` does not end the list.
            (Token::Separator, b"\n") if matches!(previous, Token::AndOr | Token::Pipe) => continue,
            (Token::Background, _) => {
                jobs.push(start.take()?..span.end);
                Token::Separator
            }
            // fish puts only the last pipeline of a list in the background.
            (Token::Separator | Token::AndOr, _) if token == Token::Separator || is_fish => {
                start = None;
                Token::Separator
            }
            (Token::Word, b"case" | b"function" | b"coproc" | b"switch" | b"repeat" | b"foreach")
                if is_command =>
            {
                return None;
            }
            (Token::Word, b"and" | b"or" | b"begin") if is_command && is_fish => Token::Separator,
            (Token::Word, b"if" | b"while" | b"else" | b"end") if is_command && is_fish => {
                // A job inside a block may depend on the block's input.
                if text.contains(&b'<') || previous == Token::Pipe {
                    return None;
                } else {
                    Token::Separator
                }
            }
            (Token::Word, b"if" | b"while" | b"until" | b"for" | b"select" | b"{")
                if is_command && !is_fish =>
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
