//! A message or a question that takes the place of the status line.

use pterm_proto::text::printable;
use pterm_proto::view::Style;

use crate::attach::field::Field;
use crate::attach::geometry::{Point, Rect};
use crate::attach::terminal::Canvas;
use crate::attach::theme::Theme;

pub struct Banner<'a> {
    label: String,
    style: &'a Style,
    text: String,
    field: Option<&'a Field>,
}

impl<'a> Banner<'a> {
    pub fn new(label: impl Into<String>, style: &'a Style, text: impl Into<String>) -> Self {
        Self { label: label.into(), style, text: text.into(), field: None }
    }

    /// Puts a field after the label. The text then is a hint.
    pub fn with_field(self, field: &'a Field) -> Self {
        Self { field: Some(field), ..self }
    }

    /// Returns where the cursor is, if the banner has a field.
    pub fn draw(&self, canvas: &mut Canvas, line: Rect, theme: &Theme) -> Option<Point> {
        let plain = theme.on_bar(&theme.plain);
        canvas.fill(line, &plain);
        let mut writer = canvas.writer(line);
        writer.text(&format!(" {} ", self.label), &theme.badge(self.style)).text(" ", &plain);
        let cursor = self.field.map(|field| Point { x: field.draw(&mut writer, &plain), y: line.y });
        let (gap, style) = if cursor.is_some() { ("   ", theme.on_bar(&theme.muted)) } else { ("", plain) };
        writer.column(&format!("{gap}{}", printable(&self.text)), u16::MAX, &style);
        cursor
    }
}
