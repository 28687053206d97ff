//! Turns a config file as people save it into TOML, with its lines where they were.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use toml::de::DeTable;

const LONGEST_FILE: u64 = 1 << 20;

pub fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(LONGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LONGEST_FILE {
        return Err(io::Error::other("it is longer than 1 MiB"));
    }
    Ok(decode(&bytes))
}

fn decode(bytes: &[u8]) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    }
}

/// Evens out line ends, and mends the lines that are not TOML but can mean only one thing.
pub fn tidy(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let faults: Vec<_> = (DeTable::parse_recoverable(&text).1.iter())
        .filter_map(|error| Some(line_at(&text, error.span()?.start)))
        .collect();
    let lines = text.split('\n').zip(1..).map(|(line, number)| {
        let mended = faults.contains(&number).then(|| mend(line));
        mended.filter(|line| DeTable::parse(line).is_ok()).unwrap_or_else(|| line.to_owned())
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Straightens typographic quotes and spaces, and quotes a bare value such as `10 MiB`.
fn mend(line: &str) -> String {
    let line = line.replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace('\u{a0}', " ");
    let Some((name, value)) = line.split_once('=') else { return line };
    let value = value.split(" #").next().unwrap_or_default().trim();
    if value.is_empty() || value.starts_with('#') || value.contains(['"', '\'', '[', '{']) {
        return line;
    }
    format!("{name}= '{value}'")
}

/// The number of the line that holds this byte.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}
