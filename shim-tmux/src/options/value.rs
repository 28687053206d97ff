//! Checks the value that is given for an option, and puts it in the form in which it is stored.

use std::os::unix::fs::PermissionsExt;

use pterm_proto::Size;

use super::table::{Definition, ValueKind};
use crate::error::Result;
use crate::keys;

const ATTRIBUTES: &str = "acs bright bold dim underscore blink reverse hidden italics strikethrough overline
    double-underscore curly-underscore dotted-underscore dashed-underscore attr";
const STYLE_WORDS: &str =
    "default none ignore noignore push-default pop-default set-default nolist norange noalign";

/// `given` is `None` where the command had no value, which toggles a flag or a choice.
pub fn check(definition: &Definition, given: Option<&str>, current: &str) -> Result<String> {
    let Some(value) = given else {
        let choices = match definition.kind {
            ValueKind::Flag => "off on",
            ValueKind::Choice(choices) => choices,
            _ => bail!("empty value"),
        };
        let toggled = choices.split(' ').position(|choice| choice == current).filter(|at| *at < 2);
        return Ok(toggled.and_then(|at| choices.split(' ').nth(1 - at)).unwrap_or(current).into());
    };
    match definition.kind {
        ValueKind::Flag => match &*value.to_ascii_lowercase() {
            "" => check(definition, None, current),
            "on" | "yes" | "1" => Ok("on".into()),
            "off" | "no" | "0" => Ok("off".into()),
            _ => bail!("bad value: {value}"),
        },
        ValueKind::Number(lowest) => match value.trim_start().parse::<i64>() {
            Ok(number) if number < lowest => bail!("value is too small: {value}"),
            Ok(number) if number > i32::MAX.into() => bail!("value is too large: {value}"),
            Ok(number) => Ok(number.to_string()),
            Err(_) => bail!("value is invalid: {value}"),
        },
        ValueKind::Choice(choices) if !is_in(choices, value) => bail!("unknown value: {value}"),
        ValueKind::Key => keys::canonical(value).ok_or_else(|| error!("bad key: {value}")),
        ValueKind::Colour if !is_colour(value) => bail!("bad colour: {value}"),
        ValueKind::Colour => Ok(value.to_ascii_lowercase()),
        ValueKind::Style if !is_style(value) => bail!("invalid style: {value}"),
        _ if definition.name == "default-shell" && !is_program(value) => {
            bail!("not a suitable shell: {value}")
        }
        _ if definition.name == "default-size" && value.parse::<Size>().is_err() => {
            bail!("value is invalid: {value}")
        }
        _ => Ok(value.into()),
    }
}

fn is_in(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

fn is_program(path: &str) -> bool {
    let is_runnable = |file: std::fs::Metadata| file.is_file() && file.permissions().mode() & 0o111 != 0;
    path.starts_with('/') && std::fs::metadata(path).is_ok_and(is_runnable)
}

/// pterm draws with none of these colours, so any word passes for one of X11's many names.
fn is_colour(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    if let Some(digits) = value.strip_prefix('#') {
        digits.len() == 6 && digits.chars().all(|c| c.is_ascii_hexdigit())
    } else if let Some(number) = value.strip_prefix("colour").or(value.strip_prefix("color")) {
        number.parse::<u8>().is_ok()
    } else {
        (value.len() > 2 && value.chars().all(|c| c.is_ascii_alphanumeric() || c == ' '))
            || value.parse::<u8>().is_ok()
    }
}

fn is_style(value: &str) -> bool {
    let is_attribute = |word: &str| is_in(ATTRIBUTES, word.strip_prefix("no").unwrap_or(word));
    let is_part = |part: &str| match part.split_once('=') {
        Some(("fg" | "bg" | "us" | "fill", colour)) => is_colour(colour),
        Some((name, _)) => is_in("align list range width pad", name),
        None => part.is_empty() || is_in(STYLE_WORDS, part) || part.split('|').all(is_attribute),
    };
    value.contains("#{") || value.to_ascii_lowercase().split([' ', ',', '\n']).all(is_part)
}
