//! Which git is installed.

use super::client::Client;
use super::word::Word::Fixed;
use crate::workspace::Workspace;

/// The first version that has every option that our questions use.
const OLDEST: (u32, u32) = (2, 30);

/// If the installed git is too old to answer every question, a sentence that says so.
pub fn too_old(workspace: &Workspace) -> Option<String> {
    let client = Client::new(workspace, None);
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
