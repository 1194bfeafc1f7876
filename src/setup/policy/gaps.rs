//! What a project's policy lacks, for `doctor`.

use super::evidence::Certainty;
use super::others::unenforced;
use super::starter::unprotected;
use super::survey::Survey;
use crate::model::path;
use crate::policy::{Draft, POLICY_NAMES, PolicyError};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Gaps {
    /// Other tools' files that have rules which are not in force.
    pub unenforced: Vec<&'static str>,
    /// The paths of secrets that may be read.
    pub secrets: Vec<String>,
}

/// There are none where `root` has no policy of its own.
pub fn gaps(root: &str) -> Result<Gaps, PolicyError> {
    let exists = |name: &&str| path::to_os(&path::join(root, name)).exists();
    let Some(name) = POLICY_NAMES.into_iter().find(exists) else { return Ok(Gaps::default()) };
    let (policy, survey) = (Draft::read(name, root)?, Survey::of(root));
    let secrets = unprotected(&survey, &policy).into_iter();
    let secrets = secrets.filter(|secret| secret.certainty != Certainty::Possible);
    Ok(Gaps {
        unenforced: unenforced(root, &policy)?.iter().map(|source| source.file).collect(),
        secrets: secrets.map(|secret| secret.path.clone()).collect(),
    })
}
