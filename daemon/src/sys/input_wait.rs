//! The question that the back ends answer: whether a program waits for input.

use std::time::Duration;

/// No probe needs a program to be quiet for longer than this before it counts as waiting.
pub(super) const MAX_QUIET: Duration = Duration::from_millis(400);

/// What the screen says about the program.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScreenHints {
    /// The alternate screen is on.
    pub alternate: bool,
    /// There is text before the cursor, or the cursor is hidden.
    pub prompt: bool,
    /// The time since the last output or input.
    pub quiet: Duration,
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
