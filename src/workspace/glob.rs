//! Pathname expansion.

use super::Workspace;
use crate::limits::Limit;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub dotglob: bool,
    pub globstar: bool,
    pub extglob: bool,
    pub nocaseglob: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expansion {
    /// Sorted, and spelled as the shell would: relative if the pattern is.
    pub matches: Vec<String>,
    /// The directory that the pattern names before its first wildcard, unescaped: `secrets/` for
    /// `secrets/*`. Empty if that is the working directory.
    pub named_directory: String,
}

/// Expands a pattern in the syntax of [`super::pattern`] from the absolute directory `cwd`.
pub fn expand(
    _workspace: &Workspace,
    _cwd: &str,
    _pattern: &str,
    _options: Options,
) -> Result<Expansion, Limit> {
    todo!()
}
