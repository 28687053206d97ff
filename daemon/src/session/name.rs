//! Session names.

use pterm_proto::{ErrorCode, Result};

const MAX_LENGTH: usize = 64;

/// Whether `text` is a pattern for names. No name has these characters.
pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?'])
}

pub fn check(name: &str) -> Result<()> {
    // Many scripts need combining marks, which are no letters to `char`.
    static LETTER: std::sync::LazyLock<Option<regex::Regex>> =
        std::sync::LazyLock::new(|| regex::Regex::new(r"[\p{L}\p{M}\p{Nd}]").ok());
    let fits = |c: char| match c {
        '.' | '_' | '-' => true,
        _ if c.is_alphanumeric() => true,
        _ => {
            !c.is_ascii() && LETTER.as_ref().is_some_and(|letter| letter.is_match(c.encode_utf8(&mut [0; 4])))
        }
    };
    let problem = match name.chars().find(|c| !fits(*c)) {
        _ if name.is_empty() => "it is empty".into(),
        _ if name.chars().count() > MAX_LENGTH => format!("it is longer than {MAX_LENGTH} characters"),
        Some(c) => format!("it holds {c:?}"),
        None if name.starts_with(['-', '.']) => "it starts with `-` or `.`".into(),
        None => return Ok(()),
    };
    let shown: String = name.chars().take(MAX_LENGTH + 1).collect();
    Err(ErrorCode::Invalid
        .because(format!("invalid session name {shown:?}: {problem}; use letters, digits, `.`, `_` and `-`")))
}

/// `name` and `suffix`, with `name` cut short where both would not fit.
pub fn with_suffix(name: &str, suffix: &str) -> String {
    name.chars().take(MAX_LENGTH - suffix.len()).chain(suffix.chars()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_of_any_script_make_a_name() {
        for name in ["main", "a.2", "_x-1", "構築", "हिन्दी", "e\u{301}", &"é".repeat(64)] {
            assert_eq!(check(name), Ok(()), "{name}");
        }
        for name in ["", "-a", ".a", "a b", "a/b", "@1", "a\n", "😀", &"a".repeat(65)] {
            assert_eq!(check(name).unwrap_err().code, ErrorCode::Invalid, "{name}");
        }
    }

    #[test]
    fn a_suffix_never_makes_a_name_too_long() {
        assert_eq!(with_suffix(&"é".repeat(64), "-12"), "é".repeat(61) + "-12");
    }
}
