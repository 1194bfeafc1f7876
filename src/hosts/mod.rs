//! Each host's payloads, replies and installation. Knows nothing of the syntax tree.

use crate::policy::GuardFiles;

/// Every host's hook files and hook settings.
pub const HOOK_FILES: GuardFiles = GuardFiles { in_root: &[".clinerules/hooks/"], in_home: &[] };
