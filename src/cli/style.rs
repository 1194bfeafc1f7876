//! The colours of the command line. `anstream` leaves them out where they do not belong.

use anstyle::{AnsiColor, Style};

pub const HEADING: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const PASSED: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const FAILED: Style = AnsiColor::Red.on_default();
