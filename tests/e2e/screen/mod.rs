//! The screen against alacritty's, and under output that is out to hurt it.

mod floods;
mod oracle;
mod random;
mod recordings;
mod reprints;
