//! Turns a config file as people save it into TOML, with its lines where they were.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use toml::de::DeTable;

const MAX_FILE_BYTES: u64 = 64 << 10;

/// After this many syntax errors the rest of the file is ignored, as it is probably no config.
pub const MAX_FAULTS: usize = 20;

pub fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other("it is longer than 64 KiB"));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Valid TOML, and the syntax error of each line that had to be blanked to make it so.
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
        let fault = match as_toml(&std::mem::take(&mut lines[index])) {
            Some(line) => format!("this is not TOML: write {line}"),
            None => error.message().to_owned(),
        };
        if faults.insert(index + 1, fault).is_some() || faults.len() == MAX_FAULTS {
            lines.truncate(index);
        }
    }
}

/// What a line must mean that has typographic quotes or spaces, or a bare value such as `10 MiB`.
fn as_toml(line: &str) -> Option<String> {
    let mut mended = line.replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace('\u{a0}', " ");
    let (name, value) = mended.split_once('=')?;
    // A `#` begins a comment, unless it begins a colour.
    let value = value.trim().split(" #").next().unwrap_or_default().trim();
    let is_comment = value.strip_prefix('#').is_some_and(|digits| u32::from_str_radix(digits, 16).is_err());
    if !value.is_empty() && !is_comment && !value.contains(['"', '\'', '[', '{']) {
        mended = format!("{} = '{value}'", name.trim());
    }
    Some(mended).filter(|mended| DeTable::parse(line).is_err() && DeTable::parse(mended).is_ok())
}

/// The number of the line that holds this byte.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}
