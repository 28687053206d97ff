//! What stands before the colon in `#{=5;p8:name}`, and the modifiers that reshape a value.

use pterm_proto::view::{char_width, text_width};
use regex::RegexBuilder;

use super::{MAX_LENGTH, find_unnested, time};

/// The longer names come first, since `!` and `=` begin some of them.
const WITHOUT_ARGUMENTS: [&str; 18] =
    ["||", "&&", "!!", "!=", "==", "<=", ">=", "!", "<", ">", "l", "a", "b", "d", "n", "w", "E", "T"];
const WITH_ARGUMENTS: [&str; 13] = ["m", "N", "s", "t", "=", "p", "e", "q", "R", "S", "W", "P", "L"];

pub struct Modifier<'a> {
    pub name: &'static str,
    /// Not yet expanded.
    pub arguments: Vec<&'a str>,
}

/// Splits `body` into its modifiers and the rest. What is no list of modifiers is all the rest.
pub fn parse(body: &str) -> (Vec<Modifier<'_>>, &str) {
    let (mut modifiers, mut rest) = (Vec::new(), body);
    while let Some((modifier, after)) = parse_one(rest) {
        modifiers.push(modifier);
        match after.split_at_checked(1) {
            Some((":", subject)) => return (modifiers, subject),
            Some((";", more)) => rest = more,
            _ => break,
        }
    }
    (Vec::new(), body)
}

fn parse_one(text: &str) -> Option<(Modifier<'_>, &str)> {
    let starts = |name: &&'static str| text.starts_with(name);
    if let Some(name) = WITHOUT_ARGUMENTS.into_iter().find(starts) {
        return Some((Modifier { name, arguments: Vec::new() }, &text[name.len()..]));
    }
    let name = WITH_ARGUMENTS.into_iter().find(starts)?;
    let (list, rest) = text[1..].split_at(find_unnested(&text[1..], b":;")?);
    let mut arguments = Vec::new();
    match list.bytes().next() {
        // Any punctuation may separate the arguments, as in sed.
        Some(separator) if separator.is_ascii_punctuation() && separator != b'-' => {
            let mut list = &list[1..];
            while let Some(at) = find_unnested(list, &[separator]) {
                arguments.push(&list[..at]);
                list = &list[at + 1..];
            }
            arguments.extend(Some(list).filter(|last| !last.is_empty()));
        }
        Some(_) => arguments.push(list),
        None => {}
    }
    Some((Modifier { name, arguments }, rest))
}

/// Applies the modifiers that reshape a value. Their order is fixed, whatever order they were given in.
pub fn apply(mut value: String, modifiers: &[Modifier], expand: &dyn Fn(&Modifier) -> Vec<String>) -> String {
    for name in ["t", "b", "d", "s", "=", "p", "n", "w"] {
        for modifier in modifiers.iter().filter(|modifier| modifier.name == name) {
            let arguments = expand(modifier);
            let argument = |index: usize| arguments.get(index).map_or("", String::as_str);
            let count = argument(0).parse::<i16>().unwrap_or(0);
            value = match name {
                "t" => time::describe(&value, argument(0), &unescape(argument(1))),
                "b" => split_path(&value).1.into(),
                "d" => split_path(&value).0.into(),
                "s" => substitute(&value, argument(0), argument(1), argument(2)).unwrap_or(value),
                "=" => truncate(value, count, argument(1)),
                "p" => pad(&value, count),
                "n" => value.len().to_string(),
                _ => text_width(&value).to_string(),
            };
        }
    }
    value
}

/// The directory and the name, as `dirname` and `basename` give them.
fn split_path(path: &str) -> (&str, &str) {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", name)) => ("/", name),
        Some(parts) => parts,
        None if path.starts_with('/') => ("/", "/"),
        None if path.is_empty() => ("", ""),
        None => (".", path.trim_end_matches('/')),
    }
}

fn substitute(value: &str, pattern: &str, with: &str, flags: &str) -> Option<String> {
    let pattern = RegexBuilder::new(pattern).case_insensitive(flags.contains('i')).build().ok()?;
    let mut room = MAX_LENGTH;
    let replace = |groups: &regex::Captures| {
        let (mut text, mut chars) = (String::new(), with.chars());
        while let Some(c) = chars.next().filter(|_| text.len() < room) {
            let escaped = if c == '\\' { chars.next() } else { None };
            match escaped.and_then(|digit| digit.to_digit(10)) {
                Some(group) => text += groups.get(group as usize).map_or("", |group| group.as_str()),
                None => text.push(escaped.unwrap_or(c)),
            }
        }
        room = room.saturating_sub(text.len());
        text
    };
    Some(pattern.replace_all(value, replace).into())
}

/// Keeps `columns` from the start, or from the end if it is negative, and marks a cut.
fn truncate(value: String, columns: i16, marker: &str) -> String {
    if columns == 0 || text_width(&value) <= columns.unsigned_abs() {
        return value;
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += char_width(*c);
        used <= columns.unsigned_abs()
    };
    if columns > 0 {
        return value.chars().take_while(fits).chain(marker.chars()).collect();
    }
    let kept: Vec<_> = value.chars().rev().take_while(fits).collect();
    marker.chars().chain(kept.into_iter().rev()).collect()
}

/// Pads on the right, or on the left if `columns` is negative.
fn pad(value: &str, columns: i16) -> String {
    let blanks = " ".repeat(columns.unsigned_abs().saturating_sub(text_width(value)).into());
    if columns > 0 { format!("{value}{blanks}") } else { format!("{blanks}{value}") }
}

/// What `q:` gives: escapes for a shell, or with `q/h:` for a format.
pub fn escape(value: &str, modifiers: &[Modifier]) -> String {
    if modifiers.iter().any(|modifier| modifier.name == "q" && !modifier.arguments.is_empty()) {
        return value.replace('#', "##");
    }
    let backslash = |c: char| "|&;<>()$`\\\"'*?[# =%".contains(c).then_some('\\');
    value.chars().flat_map(|c| backslash(c).into_iter().chain([c])).collect()
}

/// Takes the `#` from before each character that it escapes.
pub fn unescape(text: &str) -> String {
    let (mut plain, mut chars, mut depth) = (String::new(), text.chars().peekable(), 0_usize);
    while let Some(c) = chars.next() {
        depth += usize::from(c == '#' && chars.peek() == Some(&'{'));
        let escaped = chars.next_if(|next| c == '#' && depth == 0 && ",#}:".contains(*next));
        depth = depth.saturating_sub(usize::from(c == '}'));
        plain.push(escaped.unwrap_or(c));
    }
    plain
}
