//! The settings for how an attached client looks, and where its copies go.

use pterm_proto::text::did_you_mean;
use pterm_proto::view::{Color, color};

use super::value::RawValue;

const COLOR_NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

const STATUS_FIELDS: [(&str, StatusField); 6] = [
    ("host", StatusField::Host),
    ("workspace", StatusField::Workspace),
    ("session", StatusField::Session),
    ("title", StatusField::Title),
    ("cwd", StatusField::Cwd),
    ("branch", StatusField::Branch),
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum StatusPosition {
    Top,
    #[default]
    Bottom,
}

/// A piece of `status_right`.
#[derive(Clone, Debug, PartialEq)]
pub enum StatusPart {
    /// Text, which may hold strftime's conversions.
    Text(String),
    Field(StatusField),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StatusField {
    Host,
    Workspace,
    Session,
    Title,
    Cwd,
    Branch,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum CopyCommand {
    /// Whichever clipboard program fits the machine.
    #[default]
    Detect,
    Off,
    Run(String),
}

/// The `[colors]` table. What is `None` comes from the terminal's own colours.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ThemeColors {
    pub accent: Option<Color>,
    pub border: Option<Color>,
    pub status_background: Option<Color>,
    pub status_text: Option<Color>,
    pub warning: Option<Color>,
    pub failure: Option<Color>,
    pub attention: Option<Color>,
}

impl ThemeColors {
    pub fn set(&mut self, name: &str, value: &RawValue) -> Result<(), String> {
        let fields = [
            ("accent", &mut self.accent),
            ("border", &mut self.border),
            ("status_background", &mut self.status_background),
            ("status_text", &mut self.status_text),
            ("warning", &mut self.warning),
            ("failure", &mut self.failure),
            ("attention", &mut self.attention),
        ];
        let Some(index) = fields.iter().position(|(known, _)| *known == name) else {
            return Err(format!(
                "unknown colour {name:?}{}",
                did_you_mean(name, fields.map(|(known, _)| known))
            ));
        };
        *fields[index].1 = Some(read_color(value.text()?).map_err(|problem| format!("{name}: {problem}"))?);
        Ok(())
    }
}

/// Takes `#7aa2f7`, a name such as `blue` or `bright blue`, and an index, also as tmux's `colour208`.
fn read_color(text: &str) -> Result<Color, String> {
    let word = text.to_ascii_lowercase().replace([' ', '-', '_'], "");
    let (bright, name) = word.strip_prefix("bright").map_or((0, &*word), |name| (8, name));
    let named = COLOR_NAMES.iter().position(|known| *known == name).map(|index| bright + index as u8);
    let index = named.or(text.trim_start_matches("colour").trim_start_matches("color").parse().ok());
    // CSS's `#abc` is `#aabbcc`, where X11 would read `#a0b0c0`.
    let long: String = word
        .chars()
        .flat_map(|c| std::iter::repeat_n(c, if word.len() == 4 && c != '#' { 2 } else { 1 }))
        .collect();
    let rgb = color::parse(&long).map(|[red, green, blue]| Color::Rgb(red, green, blue));
    index.map(Color::Indexed).or(rgb).or((word == "default").then_some(Color::Default)).ok_or_else(|| {
        format!(
            "give \"#rrggbb\", a name or a number from 0 to 255, not {text:?}{}",
            did_you_mean(text, COLOR_NAMES)
        )
    })
}

impl RawValue {
    pub fn position(&self) -> Result<StatusPosition, String> {
        match self.text()?.to_ascii_lowercase().as_str() {
            "top" => Ok(StatusPosition::Top),
            "bottom" => Ok(StatusPosition::Bottom),
            other => Err(format!("give \"top\" or \"bottom\", not {other:?}")),
        }
    }

    /// A name in braces is a field. Any other brace is text.
    pub fn status_format(&self) -> Result<Vec<StatusPart>, String> {
        let (mut parts, mut rest) = (Vec::new(), if self.is_off() { "" } else { self.text()? });
        while let Some((before, after)) = rest.split_once('}') {
            let is_name =
                |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphabetic() || c == '_');
            match before.rsplit_once('{').filter(|(_, name)| is_name(name)) {
                Some((text, name)) => {
                    let (_, field) = STATUS_FIELDS
                        .iter()
                        .find(|(known, _)| known.eq_ignore_ascii_case(name))
                        .ok_or_else(|| {
                            format!(
                                "unknown field {{{name}}}: there are {{{}}}",
                                STATUS_FIELDS.map(|(known, _)| known).join("} {")
                            )
                        })?;
                    parts.extend([StatusPart::Text(text.into()), StatusPart::Field(*field)]);
                }
                None => parts.push(StatusPart::Text(format!("{before}}}"))),
            }
            rest = after;
        }
        parts.extend((!rest.is_empty()).then(|| StatusPart::Text(rest.into())));
        Ok(parts)
    }

    pub fn copy_command(&self) -> Result<CopyCommand, String> {
        Ok(match self.command()? {
            Some(_) if self.switch() == Ok(true) => CopyCommand::Detect,
            command => command.map_or(CopyCommand::Off, CopyCommand::Run),
        })
    }
}
