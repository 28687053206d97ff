//! A question in the status line, answered with a line of text.

use pterm_proto::keys::{Code, Key};
use pterm_proto::overview::Overview;

use super::{Overlay, Reaction, Surface};
use crate::attach::field::{Field, cancels};
use crate::attach::geometry::Point;
use crate::attach::navigator::Navigator;
use crate::attach::status::Banner;

type Submit = Box<dyn FnOnce(&mut Navigator, &str) + Send>;

pub struct TextPrompt {
    label: String,
    field: Field,
    hint: &'static str,
    /// Whether the first key is the whole answer.
    single_key: bool,
    submit: Option<Submit>,
}

impl TextPrompt {
    pub fn new(
        label: String,
        initial: String,
        submit: impl FnOnce(&mut Navigator, &str) + Send + 'static,
    ) -> Self {
        Self {
            label,
            field: Field::new(initial),
            hint: "",
            single_key: false,
            submit: Some(Box::new(submit)),
        }
    }

    pub fn with_hint(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    pub fn with_single_key(self, single_key: bool) -> Self {
        Self { single_key, ..self }
    }
}

impl Overlay for TextPrompt {
    fn press(&mut self, key: Key, _: &Overview) -> Reaction {
        let answer = match key.code {
            _ if cancels(key) => return Reaction::Close,
            _ if self.single_key => key.to_string(),
            Code::Enter => self.field.text().to_owned(),
            _ => {
                self.field.press(key);
                return Reaction::Stay;
            }
        };
        self.submit.take().map_or(Reaction::Close, |submit| Reaction::done(move |nav| submit(nav, &answer)))
    }

    fn paste(&mut self, text: &str, _: &Overview) {
        self.field.insert(text);
    }

    fn draw(&self, surface: &mut Surface<'_>) -> Option<Point> {
        let banner = Banner::new(&self.label, &surface.theme.warning, self.hint).with_field(&self.field);
        banner.draw(surface.canvas, surface.line, surface.theme)
    }
}
