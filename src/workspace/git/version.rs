//! Which git is installed.

use std::path::PathBuf;

use super::Word::Fixed;
use super::{Client, Failure};
use crate::workspace::Workspace;

/// The first version that has every option that our questions use.
const OLDEST: (u32, u32) = (2, 30);

/// The hook's own git, and not one that a relative entry of PATH finds in the workspace.
pub fn installed() -> Result<PathBuf, Failure> {
    let mut programs = which::which_all_global("git").into_iter().flatten();
    let program = programs.find(|program| program.is_absolute());
    program.ok_or_else(|| Failure::Other("it is not on the hook's PATH".into()))
}

/// If the installed git is too old to answer every question, a sentence that says so.
pub fn too_old(workspace: &Workspace) -> Option<String> {
    let client = Client {
        workspace,
        repository: None,
        variables: Vec::new(),
        settings: Vec::new(),
        rewritten: Vec::new(),
    };
    let text = client.text(&[Fixed("version")], None).ok()?;
    let mut numbers = text.strip_prefix("git version ")?.trim().split('.').map(str::parse::<u32>);
    let (major, minor) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
    ((major, minor) < OLDEST).then(|| {
        format!(
            "git {major}.{minor} is too old, so some harmless git commands are stopped; install {}.{} or later",
            OLDEST.0, OLDEST.1
        )
    })
}
