//! Gathering the secret values that a call's output could hold.

use super::Secret;
use crate::model::credential;
use crate::model::environment::Environment;
use crate::policy::{Policies, PolicyError};

/// Why the values are not all known. Output must then be withheld.
#[derive(Debug, thiserror::Error)]
pub enum CollectError {
    #[error(transparent)]
    Policy(#[from] PolicyError),
}

/// The secrets in the environment.
pub fn collect(_: &Policies, environment: &Environment) -> Result<Vec<Secret>, CollectError> {
    let mut secrets = Vec::new();
    for key in environment.names() {
        let value = environment.get(&key).unwrap_or_default();
        for (part, strength) in credential::declared_parts(&key, &value) {
            secrets.push(Secret { key: key.clone(), value: value[part].to_owned(), strength });
        }
    }
    Ok(secrets)
}
