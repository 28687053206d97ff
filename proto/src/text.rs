//! Helpers for text in messages: token counts, spelling hints and escaping.

use std::borrow::Cow;

/// How many bytes count as one token, in a budget or a count.
pub const TOKEN_BYTES: u64 = 4;

/// About how many tokens this many bytes are.
pub fn tokens(bytes: usize) -> u64 {
    (bytes as u64).div_ceil(TOKEN_BYTES)
}

/// ` (did you mean "build"?)` where one of `choices` is close to `word`, else nothing.
pub fn did_you_mean<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let word = word.to_lowercase();
    let tolerance = word.chars().count().div_ceil(3).min(4);
    choices
        .into_iter()
        .map(|choice| (strsim::damerau_levenshtein(&word, &choice.to_lowercase()), choice))
        .filter(|(distance, _)| *distance <= tolerance && *distance < word.chars().count().max(1))
        .min()
        .map_or_else(String::new, |(_, choice)| format!(" (did you mean {choice:?}?)"))
}

/// `text` with its control characters spelled out, so that a terminal shows it and does not obey it.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let mut shown = String::new();
    for c in text.chars() {
        if c.is_control() { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}

/// JSON text with DEL and the C1 controls escaped too. JSON allows them raw, but terminals obey them.
pub fn escape_json(json: String) -> String {
    let is_raw_control = |c: char| ('\u{7f}'..='\u{9f}').contains(&c);
    if !json.contains(is_raw_control) {
        return json;
    }
    let escape = |c| if is_raw_control(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    json.chars().map(escape).collect()
}
