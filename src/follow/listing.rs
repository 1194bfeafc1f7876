//! The one rule for a listing that is too long to follow entry by entry.

use crate::model::value::{OBSCURED, UNKNOWN};

/// Lets the first entries through, and after them only those that could change the verdict.
pub struct Cap {
    /// How many more entries of any kind may pass.
    any: usize,
    /// How many that matter may pass after those.
    spare: usize,
    /// What stands for the entries left out. It is obscured, and so in doubt, if one mattered.
    pub gap: Option<&'static str>,
}

impl Cap {
    pub fn new(any: usize, spare: usize) -> Self {
        Self { any, spare, gap: None }
    }

    /// Whether the next entry is followed. `matters` is asked only past the cap.
    pub fn keeps(&mut self, matters: impl FnOnce() -> bool) -> bool {
        if self.any > 0 {
            self.any -= 1;
        } else if self.gap == Some(OBSCURED) || !matters() {
            self.gap.get_or_insert(UNKNOWN);
            return false;
        } else if self.spare > 0 {
            self.spare -= 1;
        } else {
            self.gap = Some(OBSCURED);
            return false;
        }
        true
    }
}
