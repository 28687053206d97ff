//! What a shell reports, as the payload of `OSC 133 ; PAYLOAD ; pterm=KEY BEL`.

use super::{Dialect, HookId};

/// A point in a shell's output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    /// `A;STATUS;SERIAL`: a primary prompt follows, and the shell takes keys. A redraw repeats the serial.
    Prompt { status: i32, serial: u64 },
    /// `T;TEXT`: a line that someone typed starts to run.
    Typed { text: Option<String>, cwd: Option<String> },
    /// `C;NUMBER`: a staged command's output follows.
    Begin { number: u64, cwd: Option<String> },
    /// `D;STATUS;NUMBER`: a staged command has ended.
    End { number: u64, status: i32 },
    /// `H;DIALECT;ID`: a shell that was already running has loaded the hooks.
    Hooked { dialect: Dialect, id: HookId },
    /// `R;BASH_VERSION;ZSH_VERSION;FISH_VERSION`: the echo is off, and the shell reads code from the terminal.
    Reading { dialect: Dialect },
}

impl Mark {
    /// The mark, and the nested shell that sent it. Marks of the session's own shell name none.
    ///
    /// Fields of the form `NAME=VALUE` may follow a mark's own. Unknown ones are ignored.
    pub fn parse(payload: &str) -> Option<(Self, Option<HookId>)> {
        let fields: Vec<&str> = payload.split(';').collect();
        let named = |name: &str| fields.iter().skip(2).find_map(|field| field.strip_prefix(name));
        let cwd = || named("cwd=").and_then(unescape);
        let mark = match fields[..] {
            ["A", status, serial, ..] => {
                Self::Prompt { status: status.parse().ok()?, serial: serial.parse().ok()? }
            }
            ["T", text, ..] => Self::Typed { text: unescape(text), cwd: cwd() },
            ["C", number, ..] => Self::Begin { number: number.parse().ok()?, cwd: cwd() },
            ["D", status, number, ..] => {
                Self::End { status: status.parse().ok()?, number: number.parse().ok()? }
            }
            ["H", name, id, ..] => Self::Hooked { dialect: Dialect::named(name)?, id: id.parse().ok()? },
            ["R", bash, zsh, fish, ..] => Self::Reading { dialect: by_version(bash, zsh, fish) },
            ["R", ..] => Self::Reading { dialect: Dialect::Posix },
            _ => return None,
        };
        Some((mark, named("shell=").and_then(|id| id.parse().ok())))
    }
}

/// The fields with which a shell ends each of its marks.
pub(super) fn suffix(nested: Option<HookId>, key: &str) -> String {
    format!("{};pterm={key}", nested.map(|id| format!(";shell={id}")).unwrap_or_default())
}

/// bash 3, which macOS ships, lacks what bash's script needs, so it counts as a plain sh.
fn by_version(bash: &str, zsh: &str, fish: &str) -> Dialect {
    match (bash, zsh, fish) {
        (_, _, version) if !version.is_empty() => Dialect::Fish,
        (_, version, _) if !version.is_empty() => Dialect::Zsh,
        (version, ..) if !version.is_empty() && !version.starts_with("3.") => Dialect::Bash,
        _ => Dialect::Posix,
    }
}

/// Undoes the scripts' escaping of a field. They turn other control characters into spaces.
fn unescape(field: &str) -> Option<String> {
    (!field.is_empty()).then(|| field.replace("%3B", ";").replace("%0A", "\n").replace("%25", "%"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn own(payload: &str) -> Option<Mark> {
        Mark::parse(payload).filter(|(_, nested)| nested.is_none()).map(|(mark, _)| mark)
    }

    #[test]
    fn each_mark_is_read_with_its_fields() {
        assert_eq!(own("A;130;7"), Some(Mark::Prompt { status: 130, serial: 7 }));
        assert_eq!(own("C;4;nl"), Some(Mark::Begin { number: 4, cwd: None }));
        assert_eq!(own("C;4;nl;cwd=/a%3Bb"), Some(Mark::Begin { number: 4, cwd: Some("/a;b".into()) }));
        assert_eq!(own("D;2;4;nl"), Some(Mark::End { number: 4, status: 2 }));
        assert_eq!(own("T;"), Some(Mark::Typed { text: None, cwd: None }));
        assert_eq!(own("T;a%3B%0A%253B"), Some(Mark::Typed { text: Some("a;\n%3B".into()), cwd: None }));
        assert_eq!(own("H;zsh;9"), Some(Mark::Hooked { dialect: Dialect::Zsh, id: 9 }));
        assert_eq!(own("R;5.2.15(1)-release;;"), Some(Mark::Reading { dialect: Dialect::Bash }));
        assert_eq!(own("R;3.2.57(1)-release;;"), Some(Mark::Reading { dialect: Dialect::Posix }));
    }

    #[test]
    fn only_the_suffix_names_a_nested_shell() {
        assert_eq!(Mark::parse("A;0;1;shell=5").unwrap().1, Some(5));
        assert_eq!(own("T;shell=5"), Some(Mark::Typed { text: Some("shell=5".into()), cwd: None }));
    }

    #[test]
    fn other_payloads_are_no_marks() {
        for payload in ["", "A", "B", "D;0", "C;x", "A;$?;1"] {
            assert_eq!(Mark::parse(payload), None, "{payload}");
        }
    }
}
