//! Secret values: collecting them, masking them in output, and the env files that hold them.

mod collect;
pub mod env_file;
mod formats;
pub mod masker;
pub mod run;
mod search;
mod spellings;

use std::fmt;

use crate::guard::SecretChecks;
use crate::model::environment::Environment;
use crate::policy::Policies;

pub use self::collect::{CollectError, collect, holds_credential};
pub use self::formats::suggests_secrets;
pub use crate::model::credential::Strength;

/// A credential. It lives in memory for one call, and is never stored or shown.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret {
    /// The variable or setting that holds it, or else the name of its file.
    pub key: String,
    pub value: String,
    pub strength: Strength,
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("Secret");
        shown.field("key", &self.key).field("strength", &self.strength).finish_non_exhaustive()
    }
}

pub(crate) const CHECKS: SecretChecks = SecretChecks {
    keys_in: keys_in_each,
    try_env: |policies, file, pairs| {
        let tried = env_file::UsableFile::find(policies, file).and_then(|it| it.rehearse(pairs));
        tried.map_err(|error| error.to_string())
    },
};

fn keys_in_each(
    policies: &Policies,
    environment: &Environment,
    texts: &[String],
) -> Result<Vec<Vec<String>>, String> {
    let secrets = collect(policies, environment).map_err(|error| error.to_string())?;
    let masker = masker::Masker::new(&secrets);
    let keys =
        |text: &String| masker.keys_in(text.as_bytes()).into_iter().map(str::to_owned).collect();
    Ok(texts.iter().map(keys).collect())
}
