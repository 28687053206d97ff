//! What a shell reports, as the payload of `OSC 133 ; PAYLOAD ; pterm=KEY BEL`.

/// A point in a shell's output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    /// A primary prompt follows, and the shell takes keys. A redraw repeats it with the same `serial`.
    Prompt { status: i32, serial: u64 },
    /// A line that someone typed starts to run.
    Typed { text: Option<String> },
    /// A staged command's output follows.
    Begin { number: u64 },
    /// A staged command has ended.
    End { number: u64, status: i32 },
}

impl Mark {
    /// Reads `A;STATUS;SERIAL`, `T;TEXT`, `C;NUMBER` or `D;STATUS;NUMBER`, and ignores further fields.
    pub fn parse(payload: &str) -> Option<Self> {
        let mut fields = payload.split(';');
        let mut next = || fields.next();
        Some(match next()? {
            "A" => Self::Prompt { status: next()?.parse().ok()?, serial: next()?.parse().ok()? },
            "T" => Self::Typed { text: next().filter(|text| !text.is_empty()).map(unescape) },
            "C" => Self::Begin { number: next()?.parse().ok()? },
            "D" => Self::End { status: next()?.parse().ok()?, number: next()?.parse().ok()? },
            _ => return None,
        })
    }
}

/// Undoes the scripts' escaping of a typed line. They turn other control characters into spaces.
fn unescape(text: &str) -> String {
    text.replace("%3B", ";").replace("%0A", "\n").replace("%25", "%")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mark_is_read_with_its_fields() {
        assert_eq!(Mark::parse("A;130;7"), Some(Mark::Prompt { status: 130, serial: 7 }));
        assert_eq!(Mark::parse("C;4;nl"), Some(Mark::Begin { number: 4 }));
        assert_eq!(Mark::parse("D;2;4;nl"), Some(Mark::End { number: 4, status: 2 }));
        assert_eq!(Mark::parse("T;"), Some(Mark::Typed { text: None }));
        assert_eq!(Mark::parse("T;a%3B%0A%253B"), Some(Mark::Typed { text: Some("a;\n%3B".into()) }));
    }

    #[test]
    fn other_payloads_are_no_marks() {
        for payload in ["", "A", "B", "D;0", "C;x", "A;$?;1"] {
            assert_eq!(Mark::parse(payload), None, "{payload}");
        }
    }
}
