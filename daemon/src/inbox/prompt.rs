//! Telling a question from the prompt of a REPL, for programs that report nothing.

use pterm_proto::reply::NeedKind;

/// How shells, REPLs and debuggers end their prompts.
const REPL_ENDINGS: [&str; 10] = [">", "$", "#", "%", "❯", "»", "...", "(Pdb)", "(gdb)", "(lldb)"];

/// What a waiting program asks, if it asks anything.
///
/// `line` is the text before the cursor, and `above` the line before that. A program that reads
/// `by_lines` has no line editor, so any prompt of its own is likely a question.
pub fn question<'a>(above: &'a str, line: &'a str, by_lines: bool) -> Option<(NeedKind, &'a str)> {
    let (above, line) = (above.trim(), line.trim());
    // Behind ssh, and where each key shows as a star, the terminal's modes do not tell of a password.
    if line.ends_with(':') && ["password", "passphrase"].iter().any(|word| line.to_lowercase().contains(word))
    {
        return Some((NeedKind::Password, line));
    }
    let question = match line {
        "" => Some(above).filter(|above| by_lines && (above.ends_with(['?', ':']) || offers_choice(above))),
        _ if offers_choice(line) => Some(line),
        _ if REPL_ENDINGS.iter().any(|ending| line.ends_with(ending)) => None,
        _ => Some(line).filter(|line| by_lines || line.starts_with("? ") || asks(line)),
    };
    question.map(|text| (NeedKind::Question, text))
}

/// Whether `line` ends with a question, which may have its default or its choices behind it.
fn asks(line: &str) -> bool {
    line.rsplit_once('?')
        .is_some_and(|(_, rest)| rest.is_empty() || rest.trim_start().starts_with(['(', '[', '›']))
}

fn offers_choice(line: &str) -> bool {
    let line = line.to_lowercase();
    ["[y/n", "(y/n", "[yes/no", "(yes/no", "[y,n", "(y or n)"].iter().any(|choice| line.contains(choice))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_prompt_that_asks_is_a_question() {
        for (line, in_line_mode, in_raw_mode) in [
            ("Name: ", true, false),
            ("Press Enter to go on", true, false),
            ("Overwrite? ", true, true),
            ("Do you want to continue? [Y/n] ", true, true),
            ("Delete it (y/n) > ", true, true),
            ("? Project name: ", true, true),
            ("Ok to proceed? (y) ", true, true),
            ("[sudo] password for me: ", true, true),
            (":", true, false),
            ("In [1]: ", true, false),
            (">>> ", false, false),
            ("sqlite> ", false, false),
            ("me@far:~ (main ?) $ ", false, false),
            ("(Pdb) ", false, false),
            ("", false, false),
        ] {
            let is_question = [true, false].map(|by_lines| question("output", line, by_lines).is_some());
            assert_eq!(is_question, [in_line_mode, in_raw_mode], "{line}");
        }
    }

    #[test]
    fn a_question_may_stand_on_the_line_above() {
        assert_eq!(question("Go on?", "", true), Some((NeedKind::Question, "Go on?")));
        assert_eq!(question("Go on?", "", false), None);
    }
}
