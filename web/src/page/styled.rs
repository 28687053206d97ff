//! Styled text as the page's `styled.js` takes it.

use pterm_proto::view::{Color, Row, Underline};
use serde::Serialize;

/// What is left out is the default.
#[derive(Serialize)]
pub struct JsonSpan {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fg: Option<JsonColor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bg: Option<JsonColor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    flags: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    underline: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<Box<str>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum JsonColor {
    Indexed(u8),
    Rgb([u8; 3]),
}

pub fn spans(row: Row) -> Vec<JsonSpan> {
    let paint = |color| match color {
        Color::Default => None,
        Color::Indexed(index) => Some(JsonColor::Indexed(index)),
        Color::Rgb(red, green, blue) => Some(JsonColor::Rgb([red, green, blue])),
    };
    let convert = |pterm_proto::view::Span { text, style }| JsonSpan {
        text,
        fg: paint(style.foreground),
        bg: paint(style.background),
        flags: (style.flags != 0).then_some(style.flags),
        underline: (style.underline != Underline::None).then_some(style.underline as u8),
        link: style.link,
    };
    row.0.into_iter().map(convert).collect()
}
