//! The shells that can be integrated, and how each quotes a word.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::launch::Invocation;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    Bash,
    Zsh,
    Fish,
    /// dash, and whatever goes by the name `sh`.
    #[default]
    Posix,
}

impl Dialect {
    /// The dialect of the shell that `argv` starts, if it is an interactive one that can be integrated.
    pub fn of(argv: &[OsString]) -> Option<Self> {
        // A login shell's name starts with a hyphen.
        let dialect = Self::named(Path::new(argv.first()?).file_name()?.to_str()?.trim_start_matches('-'))?;
        Invocation::parse(dialect, argv).map(|_| dialect)
    }

    /// The dialect of the program with this name.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "bash" => Some(Self::Bash),
            "zsh" => Some(Self::Zsh),
            "fish" => Some(Self::Fish),
            "sh" | "dash" | "ash" => Some(Self::Posix),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bash => "bash",
            Self::Zsh => "zsh",
            Self::Fish => "fish",
            Self::Posix => "sh",
        }
    }

    /// Whether the shell sends [`Mark::Typed`](super::Mark::Typed) before a typed command.
    pub fn reports_typed(self) -> bool {
        self != Self::Posix
    }

    /// `text` as one word that the shell takes as it is.
    pub(super) fn word(self, text: impl AsRef<OsStr>) -> Vec<u8> {
        let text = text.as_ref().as_bytes();
        // `$'…'` means the same whatever zsh's options are. It also keeps a staged file to one line,
        // from which bash counts the lines of the `eval` in it.
        let dollar = matches!(self, Self::Bash | Self::Zsh) && text.iter().any(|byte| b"'\n".contains(byte));
        let mut word = Vec::from(if dollar { "$'" } else { "'" });
        for &byte in text {
            match byte {
                b'\'' | b'\\' if dollar || self == Self::Fish => word.extend([b'\\', byte]),
                b'\n' if dollar => word.extend(br"\n"),
                b'\'' => word.extend(br"'\''"),
                _ => word.push(byte),
            }
        }
        word.push(b'\'');
        word
    }

    /// A statement that sets the global variable `__pterm_NAME`.
    pub(super) fn assignment(self, name: &str, value: impl AsRef<OsStr>) -> Vec<u8> {
        let start = match self {
            Self::Fish => format!("set -g __pterm_{name} "),
            Self::Zsh => format!("typeset -g __pterm_{name}="),
            Self::Bash | Self::Posix => format!("__pterm_{name}="),
        };
        [start.as_bytes(), &self.word(value), b"; "].concat()
    }
}

/// The command text that runs `argv` with exactly these words.
pub fn quote(dialect: Dialect, argv: &[OsString]) -> Vec<u8> {
    let word = |(place, word): (usize, &OsString)| {
        let bytes = word.as_bytes();
        // In the first word `=` would make an assignment, and at a word's start zsh expands it.
        let is_plain = |(at, byte): (usize, &u8)| {
            byte.is_ascii_alphanumeric() || b"_-./:,+@".contains(byte) || (*byte == b'=' && place.min(at) > 0)
        };
        if !bytes.is_empty() && bytes.iter().enumerate().all(is_plain) {
            bytes.into()
        } else {
            dialect.word(word)
        }
    };
    argv.iter().enumerate().map(word).collect::<Vec<Vec<u8>>>().join(&b' ')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dialect(line: &str) -> Option<Dialect> {
        Dialect::of(&line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn interactive_shells_have_a_dialect() {
        for line in ["bash", "/bin/bash -il", "bash --norc --noprofile", "bash --rcfile x -o vi"] {
            assert_eq!(dialect(line), Some(Dialect::Bash), "{line}");
        }
        assert_eq!(dialect("zsh -f"), Some(Dialect::Zsh));
        assert_eq!(dialect("fish --no-config -C ls"), Some(Dialect::Fish));
        assert_eq!(dialect("/bin/sh -l"), Some(Dialect::Posix));
    }

    #[test]
    fn scripts_and_other_programs_have_none() {
        for line in
            ["bash -c ls", "bash -ic ls", "bash x.sh", "bash --version", "fish -c ls", "zsh -o", "vim"]
        {
            assert_eq!(dialect(line), None, "{line}");
        }
    }
}
