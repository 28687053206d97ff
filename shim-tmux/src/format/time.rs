//! Times in formats, in the local time zone.

use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned};

/// Fills in the `%` fields of `format` for a moment, or for now. A `%` that begins no field stays.
pub fn strftime(format: &str, moment: Option<&Zoned>) -> String {
    if !format.contains('%') {
        return format.into();
    }
    let moment = moment.cloned().unwrap_or_else(Zoned::now);
    let (mut text, config) = (String::new(), jiff::fmt::strtime::Config::new().lenient(true));
    let written =
        jiff::fmt::strtime::BrokenDownTime::from(&moment).format_with_config(&config, format, &mut text);
    written.map_or_else(|_| format.into(), |()| text)
}

/// What `t:` makes of a count of seconds. With the flag `p` it is short, and with `f` it follows `format`.
pub fn describe(seconds: &str, flags: &str, format: &str) -> String {
    let Some(moment) = seconds.parse().ok().filter(|n| *n > 0).and_then(|n| Timestamp::from_second(n).ok())
    else {
        return String::new();
    };
    let format = match Timestamp::now().duration_since(moment).as_hours() / 24 {
        _ if flags.contains('f') => format,
        _ if !flags.contains('p') => "%a %b %e %H:%M:%S %Y",
        ..1 => "%H:%M",
        1..28 => "%a%d",
        28..365 => "%d%b",
        _ => "%b%y",
    };
    strftime(format, Some(&moment.to_zoned(TimeZone::system())))
}
