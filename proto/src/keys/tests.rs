//! Names against bytes, in each keyboard mode.

use super::*;
use crate::view::Modes;

fn key(name: &str) -> Key {
    name.parse().unwrap()
}

fn assert_sends(modes: Modes, rows: &[(&str, &str)]) {
    for (name, bytes) in rows {
        assert_eq!(String::from_utf8(key(name).encode(&modes)).unwrap(), *bytes, "{name}");
    }
}

#[test]
fn every_common_spelling_names_the_same_key() {
    let spellings: [&[&str]; 8] = [
        &["C-c", "ctrl+c", "Ctrl+C", "Ctrl-c", "^C", "^c", "Control + c", "<C-c>", "\x03"],
        &["M-x", "alt+x", "Alt+X", "Meta-x"],
        &["M-X", "Alt+Shift+x"],
        &["PageDown", "NPage", "pgdn", "page_down", "Page Down", "page-down"],
        &["S-Tab", "BTab", "shift+tab"],
        &["C-Space", "C- ", "\0"],
        &["C--", "Ctrl+-"],
        &["%", "S-5"],
    ];
    for names in spellings {
        for name in names {
            assert_eq!(key(name).to_string(), names[0], "{name:?}");
        }
    }
}

#[test]
fn every_key_reads_back_from_its_name() {
    let codes = KEYS.iter().map(|(code, ..)| *code).chain(('\0'..='\x7f').chain(['é', '漢']).map(Code::Char));
    for code in codes {
        for bits in 0..16 {
            let built = Key::new(code, Modifiers(bits));
            assert_eq!(key(&built.to_string()), built, "{built}");
        }
    }
}

#[test]
fn an_unknown_name_gets_the_nearest_one() {
    for (name, nearest) in [("Entr", "Enter"), ("C-PageDwn", "PageDown"), ("crtl+c", "Ctrl")] {
        let message = name.parse::<Key>().unwrap_err().message;
        assert!(message.contains(&format!("did you mean {nearest:?}")), "{message}");
    }
    for name in ["", "C-", "hello", "F13", "<>"] {
        assert!(name.parse::<Key>().is_err(), "{name:?}");
    }
}

#[test]
fn a_plain_terminal_sends_what_xterm_does() {
    let rows = [
        ("Enter", "\r"),
        ("S-Enter", "\r"),
        ("C-j", "\n"),
        ("C-\\", "\x1c"),
        ("C-M-a", "\x1b\x01"),
        ("M-é", "\x1bé"),
        ("BSpace", "\x7f"),
        ("S-Tab", "\x1b[Z"),
        ("C-S-Tab", "\x1b[Z"),
        ("Up", "\x1b[A"),
        ("Home", "\x1b[H"),
        ("C-Left", "\x1b[1;5D"),
        ("F1", "\x1bOP"),
        ("F5", "\x1b[15~"),
        ("S-DC", "\x1b[3;2~"),
    ];
    assert_sends(Modes::default(), &rows);
}

#[test]
fn cursor_key_mode_changes_only_unmodified_cursor_keys() {
    let rows = [("Up", "\x1bOA"), ("Home", "\x1bOH"), ("S-Up", "\x1b[1;2A"), ("PageUp", "\x1b[5~")];
    assert_sends(Modes::default().cursor_keys(true), &rows);
}

#[test]
fn kitty_flags_tell_keys_apart() {
    let rows = [
        ("Enter", "\r"),
        ("S-Enter", "\x1b[13;2u"),
        ("C-j", "\x1b[106;5u"),
        ("C-S-a", "\x1b[97;6u"),
        ("Esc", "\x1b[27u"),
        ("A", "A"),
        ("F3", "\x1b[13~"),
        ("Up", "\x1b[A"),
    ];
    assert_sends(Modes::default().kitty_keys(1).cursor_keys(true), &rows);
    assert_sends(Modes::default().kitty_keys(8), &[("Enter", "\x1b[13u"), ("A", "\x1b[97;2u")]);
    assert_sends(Modes::default().kitty_keys(31), &[("%", "\x1b[53:37;2;37u"), ("C-b", "\x1b[98;5u")]);
}

#[test]
fn modify_other_keys_spells_out_more_at_each_level() {
    let first = [("C-b", "\x02"), ("C-;", "\x1b[27;5;59~"), ("S-Enter", "\x1b[27;2;13~")];
    assert_sends(Modes::default().modify_other_keys(1), &first);
    let second = [("C-b", "\x1b[27;5;98~"), ("M-X", "\x1b[27;4;88~"), ("X", "X"), ("Enter", "\r")];
    assert_sends(Modes::default().modify_other_keys(2), &second);
}
