//! Draws scroll mode: the text with its matches and selection, and where in the history it is.

use std::ops::Range;

use pterm_proto::view::{Style, text_width};

use super::Scroll;
use super::cache::RowPos;
use super::text::WrappedLine;
use crate::attach::borders::draw_tag;
use crate::attach::field::Field;
use crate::attach::geometry::{Point, Rect};
use crate::attach::terminal::{Canvas, RowWriter};
use crate::attach::theme::Theme;

impl Scroll {
    /// Returns where the cursor is, if it is in view.
    pub fn draw(&self, canvas: &mut Canvas, rect: Rect, theme: &Theme) -> Option<Point> {
        canvas.fill(rect, &theme.plain);
        let mut cursor = None;
        let view = self.cache.window(self.top, self.height).unwrap_or_default();
        let mut y = 0;
        for rows in view.chunk_by(|a, b| a.line == b.line) {
            let text = self.cache.text(rows[0].line).ok()?;
            let shown = text.row(rows[0].row).start..text.row(rows[rows.len() - 1].row).end;
            let matches = self.search.iter().flat_map(|search| search.regex.find_iter(&text.text));
            let matches = matches.map(|found| found.range()).skip_while(|found| found.end <= shown.start);
            let matches: Vec<_> = matches.take_while(|found| found.start < shown.end).collect();
            for &place in rows {
                self.draw_row(&mut canvas.writer(rect.row(y)), text, place, &matches, theme);
                if self.cache.place_of(self.cursor.spot).is_ok_and(|at| at == place) {
                    let x = text.column_of(self.cursor.spot.at).min(rect.width.saturating_sub(1));
                    cursor = Some(Point { x: rect.x + x, y: rect.y + y });
                }
                y += 1;
            }
        }

        let position = format!("{}/{}", self.cursor.spot.line, self.cache.last);
        // It must not hide what is being selected or looked for.
        if !cursor
            .is_some_and(|cursor| cursor.y == rect.y && cursor.x + text_width(&position) + 10 > rect.right())
        {
            draw_tag(canvas, rect, &position, &theme.badge(&theme.warning));
        }
        cursor
    }

    fn draw_row(
        &self,
        writer: &mut RowWriter<'_>,
        text: &WrappedLine,
        place: RowPos,
        matches: &[Range<usize>],
        theme: &Theme,
    ) {
        let selected = self.selection().and_then(|selection| selection.within(text, place));
        let selection_style = Style { flags: Style::INVERSE, ..Style::default() };
        for glyph in text.glyphs(place.row) {
            let found = matches.get(matches.partition_point(|found| found.end <= glyph.at));
            let style = match found.filter(|found| found.contains(&glyph.at)) {
                _ if selected.as_ref().is_some_and(|range| range.contains(&glyph.at)) => {
                    selection_style.clone()
                }
                Some(found) if (place.line, found.start) == (self.cursor.spot.line, self.cursor.spot.at) => {
                    theme.badge(&theme.attention)
                }
                Some(_) => theme.badge(&theme.busy),
                None => text.style_at(glyph.at),
            };
            match glyph.c {
                '\t' => writer.text(&" ".repeat(glyph.width.into()), &style),
                c => writer.text(c.encode_utf8(&mut [0; 4]), &style),
            };
        }
        if selected.is_some() && text.text.is_empty() {
            writer.text(" ", &selection_style);
        }
    }

    /// What is being asked for, with the answer so far.
    pub fn question(&self) -> Option<(&'static str, &Field)> {
        self.keys.question()
    }

    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// The keys that matter most just now, each with what it does.
    pub fn hints(&self) -> &'static [(&'static str, &'static str)] {
        match (&self.anchor, &self.search) {
            (Some(_), _) => &[("y", "copy"), ("Esc", "deselect")],
            (None, Some(_)) => &[("n N", "next, previous"), ("v", "select"), ("q", "leave")],
            (None, None) => &[("/ ?", "search"), ("[ ]", "commands"), ("v", "select"), ("q", "leave")],
        }
    }
}
