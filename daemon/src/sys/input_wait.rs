//! The question that the back ends answer: whether a program waits for input.

use std::time::Duration;

/// No probe needs a program to be quiet for longer than this before it counts as waiting.
pub(super) const MAX_QUIET: Duration = Duration::from_millis(400);

/// What the screen says about the program.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScreenHints {
    /// The alternate screen is on.
    pub alternate: bool,
    pub prompt: PromptHint,
    /// The time since the last output or input.
    pub quiet: Duration,
}

/// How much the place of the cursor looks like a prompt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PromptHint {
    #[default]
    None,
    /// There is text before the cursor, or the cursor is hidden.
    Possible,
    /// That text ends as questions and prompts do.
    Likely,
}

impl PromptHint {
    pub fn of(char_before_cursor: Option<char>, cursor_hidden: bool) -> Self {
        match char_before_cursor {
            Some('?' | ':' | '>' | ']' | ')' | '$' | '#') => Self::Likely,
            None if !cursor_hidden => Self::None,
            _ => Self::Possible,
        }
    }

    pub(super) fn is_possible(self) -> bool {
        self != Self::None
    }
}

/// The result of a probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputWait {
    /// The program is at work, or it is too early to tell.
    Busy,
    Waiting {
        password: bool,
    },
}
