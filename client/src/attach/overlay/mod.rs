//! What pterm draws around and over the panes.

mod borders;
mod chooser;
mod help;
mod status;

pub use borders::{draw_dividers, draw_tag};
pub use chooser::{Choice, Chooser};
pub use help::draw_help;
pub use status::{Hotspots, Status};
