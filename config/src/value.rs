//! Reads one setting's value, however a person spelled it.

use std::ffi::OsString;
use std::time::Duration;

use bytesize::ByteSize;
use pterm_proto::ErrorCode;
use pterm_proto::keys::Key;
use pterm_proto::text::did_you_mean;
use toml::de::DeValue;

/// Stands for "for ever", and can still be added to a clock.
const CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 60 * 60);

const ON: [&str; 4] = ["true", "on", "yes", "1"];
const OFF: [&str; 5] = ["false", "off", "no", "none", "0"];

/// `500ms`, `30s`, `1h 30m`; a bare number is seconds.
pub fn parse_duration(text: &str) -> pterm_proto::Result<Duration> {
    let trimmed = text.trim();
    let parsed = match trimmed.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        // To humantime `5M` is five months, which nobody means here.
        Err(_) => humantime::parse_duration(&trimmed.to_lowercase()).ok(),
    };
    parsed.map(|duration| duration.min(CENTURY)).ok_or_else(|| {
        ErrorCode::Invalid.because(format!("invalid duration {text:?}: give one such as 500ms, 30s or 2h"))
    })
}

/// A value from the file or the environment. Numbers and booleans are kept as their text.
#[derive(Debug)]
pub enum RawValue {
    Text(String),
    List(Vec<RawValue>),
    Table(Vec<(String, RawValue)>),
}

impl From<&DeValue<'_>> for RawValue {
    fn from(value: &DeValue<'_>) -> Self {
        Self::Text(match value {
            DeValue::String(text) => text.to_string(),
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                .map_or_else(|_| number.to_string(), |number| number.to_string()),
            DeValue::Float(number) => number.to_string(),
            DeValue::Boolean(switch) => switch.to_string(),
            DeValue::Datetime(time) => time.to_string(),
            DeValue::Array(items) => {
                return Self::List(items.iter().map(|item| item.get_ref().into()).collect());
            }
            DeValue::Table(table) => {
                return Self::Table(
                    table
                        .iter()
                        .map(|(name, value)| (name.get_ref().to_string(), value.get_ref().into()))
                        .collect(),
                );
            }
        })
    }
}

impl RawValue {
    pub fn text(&self) -> Result<&str, String> {
        match self {
            Self::Text(text) if text.contains(char::REPLACEMENT_CHARACTER) => {
                Err(format!("{text:?} is not valid UTF-8"))
            }
            Self::Text(text) if text.trim().is_empty() => Ok(text),
            Self::Text(text) => Ok(text.trim()),
            Self::List(_) => Err("give one value, not a list".into()),
            Self::Table(_) => Err("give one value, not a table".into()),
        }
    }

    /// The items of a list, or this one value.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// Whether this is a word for "off". A digit is not, since it can be a key or an amount.
    pub fn is_off(&self) -> bool {
        self.text().is_ok_and(|text| text.is_empty() || (text != "0" && self.switch() == Ok(false)))
    }

    pub fn key(&self) -> Result<Key, String> {
        self.text()?.parse::<Key>().map_err(|error| error.message)
    }

    pub fn switch(&self) -> Result<bool, String> {
        let text = self.text()?;
        match text.to_ascii_lowercase().as_str() {
            word if ON.contains(&word) => Ok(true),
            word if OFF.contains(&word) => Ok(false),
            _ => Err(format!("give true or false, not {text:?}{}", did_you_mean(text, ["true", "false"]))),
        }
    }

    pub fn bytes(&self) -> Result<u64, String> {
        let text = self.text()?;
        let size = text.replace(char::is_whitespace, " ").parse::<ByteSize>();
        let size = size.map(|size| size.as_u64()).ok().or((self.switch() == Ok(false)).then_some(0));
        size.ok_or_else(|| format!("invalid size {text:?}: give one such as \"10MB\" or \"2 GiB\", or 0"))
    }

    pub fn duration(&self) -> Result<Duration, String> {
        parse_duration(self.text()?).map_err(|error| error.message)
    }

    pub fn timeout(&self) -> Result<Option<Duration>, String> {
        if self.is_off() { Ok(None) } else { Ok(Some(self.duration()?).filter(|time| !time.is_zero())) }
    }

    pub fn count(&self) -> Result<usize, String> {
        let text = self.text()?;
        let count = text.parse().ok().filter(|count| *count > 0);
        count.ok_or_else(|| format!("give a whole number from 1 up, not {text:?}"))
    }

    pub fn index(&self) -> Result<u32, String> {
        let text = self.text()?;
        text.parse::<u16>()
            .map(Into::into)
            .map_err(|_| format!("give a whole number such as 0 or 1, not {text:?}"))
    }

    pub fn program(&self) -> Result<Option<OsString>, String> {
        let text = self.text()?;
        Ok(match (text.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => Some(home.join(rest).into()),
            _ if text.is_empty() || text == "$SHELL" => None,
            _ => Some(text.into()),
        })
    }

    pub fn command(&self) -> Result<Option<String>, String> {
        Ok(Some(self.text()?.to_owned()).filter(|_| !self.is_off()))
    }

    /// A list, or one text with commas between the names.
    pub fn programs(&self) -> Result<Option<Vec<String>>, String> {
        let refusal = || "give a list of programs, such as [\"git\", \"cargo\"]".to_owned();
        let names: Vec<&str> = match self {
            Self::Text(text) if text.starts_with('[') => {
                return Self::from(DeValue::parse(text).map_err(|_| refusal())?.get_ref()).programs();
            }
            Self::Text(text) if !text.is_empty() && self.is_off() => return Ok(None),
            Self::Text(_) if self.switch().is_ok() => return Err(refusal()),
            Self::Text(_) => self.text()?.split(',').map(str::trim).collect(),
            _ => self.items().iter().map(Self::text).collect::<Result<_, _>>().map_err(|_| refusal())?,
        };
        if names.contains(&"") {
            Err(refusal())
        } else {
            Ok(Some(names.into_iter().map(Into::into).collect()))
        }
    }
}
