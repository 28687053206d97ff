//! The keys of scroll mode: vi's, the arrows, and those of tmux's Emacs table that do not clash.

use std::sync::LazyLock;

use pterm_proto::Line;
use pterm_proto::keys::Key;

use super::Shape;
use super::motion::Motion;

/// The flag of a search or a jump says whether it goes backward.
#[derive(Clone, Copy)]
pub enum ViCommand {
    Move(Motion),
    Down(i32),
    Roll(i32),
    /// Turns by this many halves of the view.
    Page(i32),
    /// Goes to the row that is this many halves down the view.
    Row(u16),
    /// Goes to this line, unless a count names another.
    GoTo(Line),
    AskLine,
    /// Asks for a character to go to. The second flag stops the cursor just short of it.
    AskCharacter(bool, bool),
    CharacterAgain(bool),
    AskPattern(bool),
    SearchAgain(bool),
    SearchWord(bool),
    Prompt(bool),
    Paragraph(bool),
    Select(Shape),
    OtherEnd,
    Copy,
    Cancel,
    Close,
}

const UP: bool = true;
const DOWN: bool = false;

/// Commands that belong together, each with its keys. Help shows the first key of each, where there is a text.
type KeyGroup = (&'static str, &'static [(&'static str, ViCommand)]);

#[rustfmt::skip]
const KEYS: &[KeyGroup] = {
    use Motion::{Indentation, Left, LineEnd, LineStart, NextWord, PreviousWord, Right, WordEnd};
    use ViCommand::*;
    &[
        ("move, as do the arrows", &[
            ("h Left Backspace", Move(Left)), ("j Down C-n", Down(1)),
            ("k Up C-p", Down(-1)), ("l Right", Move(Right)),
        ]),
        ("move by words", &[
            ("w M-f C-Right", Move(NextWord { big: false })),
            ("b M-b C-Left", Move(PreviousWord { big: false })),
            ("e", Move(WordEnd { big: false })),
        ]),
        ("half a page up, down", &[("C-u M-Up", Page(-1)), ("C-d M-Down", Page(1))]),
        ("first, last, any line", &[("g M-<", GoTo(Line(1))), ("G M->", GoTo(Line(u64::MAX))), (":", AskLine)]),
        ("previous, next command", &[("[", Prompt(UP)), ("]", Prompt(DOWN))]),
        ("search down, up", &[("/ C-s", AskPattern(DOWN)), ("? C-r", AskPattern(UP))]),
        ("next, previous match", &[("n", SearchAgain(false)), ("N", SearchAgain(true))]),
        ("select text, lines, block", &[
            ("v Space C-Space", Select(Shape::Characters)), ("V", Select(Shape::Lines)),
            ("C-v R", Select(Shape::Block)),
        ]),
        ("copy and leave", &[("y Enter C-j M-w C-w", Copy)]),
        ("leave", &[("q C-c", Close)]),
        ("", &[
            ("W", Move(NextWord { big: true })), ("B", Move(PreviousWord { big: true })),
            ("E", Move(WordEnd { big: true })),
            ("0 Home C-a", Move(LineStart)), ("^ M-m", Move(Indentation)), ("$ End", Move(LineEnd)),
            ("f", AskCharacter(DOWN, false)), ("F", AskCharacter(UP, false)),
            ("t", AskCharacter(DOWN, true)), ("T", AskCharacter(UP, true)),
            (";", CharacterAgain(false)), (",", CharacterAgain(true)),
            ("C-y K C-Up", Roll(-1)), ("C-e J C-Down", Roll(1)),
            ("PageUp C-b M-v", Page(-2)), ("PageDown C-f", Page(2)),
            ("H", Row(0)), ("M", Row(1)), ("L", Row(2)), ("{", Paragraph(UP)), ("}", Paragraph(DOWN)),
            ("*", SearchWord(DOWN)), ("#", SearchWord(UP)), ("o", OtherEnd), ("Esc C-g", Cancel),
        ]),
    ]
};

/// The main keys, and what they do.
pub fn help() -> impl Iterator<Item = (String, &'static str)> {
    KEYS.iter().filter(|(help, _)| !help.is_empty()).map(|(help, commands)| {
        (commands.iter().filter_map(|(keys, _)| keys.split(' ').next()).collect::<Vec<_>>().join(" "), *help)
    })
}

pub fn command_of(key: Key) -> Option<ViCommand> {
    static BOUND: LazyLock<Vec<(Key, ViCommand)>> = LazyLock::new(|| {
        let commands = KEYS.iter().flat_map(|(_, commands)| *commands);
        commands
            .flat_map(|(keys, command)| keys.split(' ').filter_map(|key| Some((key.parse().ok()?, *command))))
            .collect()
    });
    BOUND.iter().find(|(bound, _)| *bound == key).map(|(_, command)| *command)
}

#[cfg(test)]
#[test]
fn every_key_of_the_table_is_known_and_bound_once() {
    let names = KEYS.iter().flat_map(|(_, commands)| *commands).flat_map(|(keys, _)| keys.split(' '));
    let mut keys = std::collections::HashSet::new();
    for name in names {
        assert!(keys.insert(name.parse::<Key>().unwrap()), "{name}");
    }
}
