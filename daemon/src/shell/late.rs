//! Hooks a shell that pterm did not start, by typing a line at its prompt.
//!
//! The session's own process, after an `exec`, is told to source a file. A nested shell may be on another
//! machine, so it is told to run a reader: a few commands that turn the echo off, send
//! [`Mark::Reading`](super::Mark::Reading), and take code from the terminal up to an empty line. Its hooks
//! arrive that way, and so does each of its commands. The far side needs only `sh` and `stty`.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::script::ScriptVariables;
use super::stage::COMMAND_FILE;
use super::{Dialect, HookId, mark};
use crate::store::private;

/// A terminal in line mode takes lines of 4,095 bytes on Linux, and of 1,023 on macOS.
const MAX_LINE_BYTES: usize = 900;

/// The typed line that makes the session's own shell load its hooks.
pub fn source_line(dialect: Dialect, dir: &Path) -> Vec<u8> {
    let source = if dialect == Dialect::Fish { " source " } else { " . " };
    [source.as_bytes(), &dialect.word(dir.join("pterm-hooks"))].concat()
}

/// Writes the file that [`source_line`] names. `rows` is how many rows that line takes on the screen.
pub fn write_hooks(dialect: Dialect, dir: &Path, key: &str, id: HookId, rows: usize) -> io::Result<()> {
    let (file, suffix) = (dir.join(COMMAND_FILE), mark::suffix(None, key));
    let settings =
        ScriptVariables { id, suffix: &suffix, file: Some(&file), late: true, ..ScriptVariables::default() };
    private::write(&dir.join("pterm-hooks"), &installer(dialect, &settings, rows))
}

/// The typed line that starts the reader in a shell of any dialect, and has it report which that is.
pub fn probe_line(key: &str) -> Vec<u8> {
    let reader = reader(&format!("$0{}", mark::suffix(None, key)));
    // To fish, `set +u` is an error and no more. It has no need of it.
    format!(r#" eval "$(set +u 2>/dev/null;sh -c '{reader}' "$BASH_VERSION;$ZSH_VERSION;$FISH_VERSION")""#)
        .into()
}

/// The answer to the reader of [`probe_line`], which takes `rows` rows on the screen.
pub fn nested_hooks(dialect: Dialect, key: &str, id: HookId, rows: usize) -> Vec<u8> {
    let suffix = mark::suffix(Some(id), key);
    let settings = ScriptVariables {
        id,
        suffix: &suffix,
        reader: &reader(&suffix),
        late: true,
        ..ScriptVariables::default()
    };
    encode(&installer(dialect, &settings, rows))
}

/// A script for `sh`. It holds no single quote and no double backslash, which fish would read differently.
fn reader(fields: &str) -> String {
    format!(
        r#"exec </dev/tty;m=$(stty -g);stty icanon -echo -inlcr;printf "\33]133;R;{fields}\7" >/dev/tty;while IFS= read -r l&&[ "$l" ];do printf %b "$l";done;stty $m"#
    )
}

/// Code that erases the typed line, announces the hooks, and defines them out of reach of the user's aliases.
fn installer(dialect: Dialect, settings: &ScriptVariables, rows: usize) -> Vec<u8> {
    let (name, id, suffix) = (dialect.name(), settings.id, settings.suffix);
    let to = if settings.has_dev_tty() { " >/dev/tty" } else { "" };
    let announce = format!(r"command printf '\033[{rows}A\r\033[J\033]133;H;{name};{id}{suffix}\007'{to}");
    let (before, after) = match dialect {
        Dialect::Bash => (r"\shopt -u expand_aliases; \eval", r"\shopt -s expand_aliases"),
        Dialect::Zsh => (
            r"__pterm_aliases=${options[aliases]}; \setopt no_aliases; \eval",
            "options[aliases]=$__pterm_aliases",
        ),
        Dialect::Fish => ("eval", "true"),
        Dialect::Posix => (r"\eval", ":"),
    };
    let script = dialect.word(OsStr::from_bytes(&settings.script(dialect)));
    [format!("{announce}; {before} ").as_bytes(), &script, b"; ", after.as_bytes()].concat()
}

/// `code` as the reader takes it. All that a terminal, ssh or docker might act on is an octal escape.
pub fn encode(code: &[u8]) -> Vec<u8> {
    let (mut text, mut line_start) = (Vec::new(), 0);
    for &byte in code {
        if text.len() - line_start >= MAX_LINE_BYTES {
            text.push(b'\n');
            line_start = text.len();
        }
        match byte {
            b' '..=b'}' if byte != b'\\' => text.push(byte),
            _ => text.extend(format!(r"\0{byte:03o}").bytes()),
        }
    }
    text.extend(if code.is_empty() { "\n" } else { "\n\n" }.bytes());
    text
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn every_byte_survives_in_short_lines_of_plain_characters() {
        let code: Vec<u8> = (1..=255).cycle().take(5000).collect();
        let text = String::from_utf8(encode(&code)).unwrap();
        let lines: Vec<_> = text.strip_suffix("\n\n").unwrap().split('\n').collect();
        assert!(
            lines.iter().all(|line| (1..1000).contains(&line.len()) && !line.contains(['~', '\x03', '\x7f']))
        );
        let decoded =
            Command::new("sh").args(["-c", r#"printf %b "$@""#, "sh"]).args(lines).output().unwrap();
        assert_eq!(decoded.stdout, code);
    }
}
