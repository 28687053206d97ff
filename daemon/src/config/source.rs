//! Turns a config file as people save it into TOML, with its lines where they were.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use toml::de::DeTable;

const LONGEST_FILE: u64 = 64 << 10;

/// More than this mean that the file is no config at all.
pub const MOST_FAULTS: usize = 20;

pub fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(LONGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LONGEST_FILE {
        return Err(io::Error::other("it is longer than 64 KiB"));
    }
    Ok(decode(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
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

/// Valid TOML, and the syntax error of each line that had to be blanked to make it so.
///
/// A line that is not TOML but can mean only one thing is mended instead.
pub fn repair(text: &str) -> (String, BTreeMap<usize, String>) {
    let mut lines: Vec<_> = text.split('\n').map(String::from).collect();
    let mut faults = BTreeMap::new();
    loop {
        let text = lines.join("\n");
        let Err(error) = DeTable::parse(&text) else { return (text, faults) };
        // The parser may notice an open bracket lines later. The entry at fault begins after the last good one.
        let noticed = error.span().map_or(lines.len(), |span| line_at(&text, span.start));
        let is_good = |count: &usize| DeTable::parse(&lines[..*count].join("\n")).is_ok();
        let index = (0..noticed).rev().find(is_good).unwrap_or(0);
        let mended = mend(&lines[index]);
        if mended != lines[index] && DeTable::parse(&mended).is_ok() {
            lines[index] = mended;
            continue;
        }
        lines[index].clear();
        if faults.insert(index + 1, error.message().to_owned()).is_some() || faults.len() == MOST_FAULTS {
            lines.truncate(index);
        }
    }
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
