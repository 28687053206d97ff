//! Writing text so that the parser reads it back as one word. Tools parse these forms in `show-options`.

use std::fmt::Write;

/// Characters that make a word need double quotes.
const NEED_DOUBLE_QUOTES: &[char] = &[' ', '#', '\'', ';', '$', '{', '}', '%'];

pub fn quote(text: &str) -> String {
    if text.is_empty() {
        return "''".into();
    }
    let is_special = |c| NEED_DOUBLE_QUOTES.contains(&c) || c == '"' || c == '~';
    if text.len() == 1 && text != " " && text.starts_with(is_special) {
        return format!("\\{text}");
    }
    let escaped = escape_controls(text);
    let tilde = if text.starts_with('~') { "\\" } else { "" };
    if text.contains(NEED_DOUBLE_QUOTES) || (text.contains('"') && escaped != text) {
        let mut quoted = format!("\"{tilde}");
        let mut chars = escaped.chars().peekable();
        while let Some(c) = chars.next() {
            let starts_name = |next: &char| next.is_ascii_alphabetic() || matches!(next, '_' | '{');
            if c == '"' || (c == '$' && chars.peek().is_some_and(starts_name)) {
                quoted.push('\\');
            }
            quoted.push(c);
        }
        quoted + "\""
    } else if text.contains('"') {
        format!("'{text}'")
    } else {
        format!("{tilde}{escaped}")
    }
}

/// Spells backslashes and control characters as C does.
pub fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match "\\\x07\x08\t\n\x0b\x0c\r".find(c) {
            Some(at) => escaped.extend(['\\', char::from(b"\\abtnvfr"[at])]),
            None if c.is_ascii_control() => drop(write!(escaped, "\\{:03o}", c as u8)),
            None => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::super::{Script, Statement, Word};
    use super::*;

    #[test]
    fn any_quoted_text_reads_back_as_itself() {
        let alphabet: Vec<char> = " \t\n\r\x1b\\\"'$#;{}%~=a_1é".chars().collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text: String = (0..random.usize(..6)).filter_map(|_| random.choice(&alphabet)).collect();
            let parsed = Script::statements(&format!("x {}", quote(&text)), &|_| Some("?".into()));
            let expected = Statement(vec![Word::Text("x".into()), Word::Text(text.clone())]);
            assert_eq!(parsed, Ok(vec![expected]), "{text:?} as {}", quote(&text));
        }
    }
}
