//! The secrets that a running command could print.

use std::collections::BTreeSet;
use std::ffi::OsString;

use crate::model::environment::Environment;
use crate::model::path;
use crate::policy::{GuardFiles, Policies, PolicyError, Site};
use crate::secrets::masker::Masker;
use crate::secrets::{CollectError, Secret, collect};

const ENVIRONMENT: Environment = Environment::Inherited;

/// How many of the paths that a command names are searched for another project.
const NAMED_PATHS: usize = 256;

#[derive(Debug, thiserror::Error)]
pub enum UnknownSecrets {
    #[error(transparent)]
    Policy(#[from] PolicyError),
    #[error(transparent)]
    Collect(#[from] CollectError),
}

/// Every secret seen so far. One that has since left its file is still masked.
pub struct Known<'w> {
    words: &'w [OsString],
    secrets: Vec<Secret>,
    masker: Masker,
}

impl<'w> Known<'w> {
    /// Knows nothing until it is refreshed. `words` are the command's arguments.
    pub fn new(words: &'w [OsString]) -> Self {
        Self { words, secrets: Vec::new(), masker: Masker::new(&[]) }
    }

    pub fn masker(&self) -> &Masker {
        &self.masker
    }

    pub fn refresh(&mut self) -> Result<(), UnknownSecrets> {
        let mut found = collect(&load(self.directories())?, &ENVIRONMENT)?;
        let old: BTreeSet<_> = self.secrets.iter().map(identity).collect();
        found.retain(|secret| !old.contains(&identity(secret)));
        if !found.is_empty() {
            self.secrets.append(&mut found);
            self.masker = Masker::new(&self.secrets);
        }
        Ok(())
    }

    /// Where the command runs, and the root of each project that it or its host names.
    fn directories(&self) -> Vec<String> {
        // The shell's variable outlasts a directory that has been removed.
        let here = std::env::current_dir().ok().map(|directory| path::from_os(&directory));
        let here = here.or_else(|| ENVIRONMENT.directory("PWD")).unwrap_or_else(|| "/".into());
        let mut named = named_directories(self.words, &here);
        named.extend(ENVIRONMENT.directory("CLAUDE_PROJECT_DIR"));
        let mut roots = BTreeSet::new();
        // A word is only a guess. The guard stops a call that does use a broken policy's files.
        for policies in named.into_iter().filter_map(|directory| load(vec![directory]).ok()) {
            roots.extend(policies.roots().map(str::to_owned));
        }
        [here].into_iter().chain(roots).collect()
    }
}

fn identity(secret: &Secret) -> (&str, &str) {
    (&secret.key, &secret.value)
}

fn load(directories: Vec<String>) -> Result<Policies, PolicyError> {
    Policies::load(&Site { roots: Vec::new(), directories }, &ENVIRONMENT, GuardFiles::default())
}

/// The directories that the words, or paths written out in them, lead to or into.
fn named_directories(words: &[OsString], here: &str) -> BTreeSet<String> {
    let words: Vec<_> = words.iter().map(|word| path::decode(word)).collect();
    let quoted = words.iter().flat_map(|word| word.split(['\'', '"']));
    let bare = quoted.clone().flat_map(|part| part.split(|c| " \t\n=;&|<>()`,".contains(c)));
    let names: BTreeSet<_> = quoted.chain(bare).filter(|name| !name.is_empty()).collect();
    let home = ENVIRONMENT.home();
    let directories = names.into_iter().filter_map(|name| {
        let in_home = ["~/", "$HOME/"].iter().find_map(|start| name.strip_prefix(start));
        let full = match in_home {
            Some(rest) => path::join(home.as_ref()?, rest),
            None => path::join(here, &path::from_native(name)),
        };
        let is_directory = path::to_os(&full).metadata().ok()?.is_dir();
        Some(path::normalize(if is_directory { &full } else { path::parent(&full) }).into_owned())
    });
    directories.filter(|directory| directory != here).take(NAMED_PATHS).collect()
}
