//! The workspace in which cases are judged.

use std::fs;
use std::io;
use std::path::Path;

use tempfile::TempDir;

use super::{Case, Error, Layout, tree};
use crate::model::environment::Environment;
use crate::model::path;
use crate::policy::{POLICY_NAMES, SETTINGS_NAME};

/// A new directory, in `preferred` or another place for temporary files. A place with no policy
/// or repository at or above it comes first, since those would govern what is put there.
pub fn scratch_directory(preferred: &Path) -> io::Result<TempDir> {
    let is_governed = |place: &&Path| {
        let real = place.canonicalize().unwrap_or_default();
        let names = || POLICY_NAMES.into_iter().chain([SETTINGS_NAME, ".git"]);
        real.ancestors()
            .any(|above| names().any(|name| above.join(name).symlink_metadata().is_ok()))
    };
    let own = std::env::temp_dir();
    let places = [preferred, &own, "/var/tmp".as_ref(), "/tmp".as_ref()];
    let make = |place| tempfile::Builder::new().prefix("shellfence-").tempdir_in(place);
    let mut free = places.into_iter().filter(|place| place.is_absolute() && !is_governed(place));
    free.find_map(|place| make(place).ok()).map_or_else(|| make(&own), Ok)
}

#[derive(Debug)]
pub struct Testbed {
    root: String,
    /// An empty home directory. `None` for a user's own workspace, which gets their environment.
    home: Option<String>,
    scratch: Option<TempDir>,
}

impl Testbed {
    /// An existing directory, which is never changed.
    pub fn at(root: &Path) -> Result<Self, Error> {
        let real = fs::canonicalize(root).map_err(Error::at(root))?;
        if !real.is_dir() {
            return Err(Error::new(root, "not a directory"));
        }
        Ok(Self { root: path::from_os(&real), home: None, scratch: None })
    }

    /// A fresh workspace, which is removed when this is dropped.
    pub fn build(layout: &Layout) -> Result<Self, Error> {
        let mut testbed = Self::empty("workspace").map_err(Error::at(&std::env::temp_dir()))?;
        let home = path::join(path::parent(&testbed.root), "home");
        fs::create_dir(path::to_os(&home)).map_err(Error::at(home.as_ref()))?;
        testbed.home = Some(home);
        layout.build(&path::to_os(&testbed.root))?;
        Ok(testbed)
    }

    fn empty(name: &str) -> io::Result<Self> {
        // Commands sweep and clear /tmp, and should not find the workspace there.
        let scratch = scratch_directory(Path::new("/var/tmp"))?;
        // A copy of a user's workspace holds their secrets.
        tree::set_mode(scratch.path(), 0o700)?;
        // Deep enough that a few `..` too many do not reach what else is in that place.
        let root = scratch.path().canonicalize()?.join("a/b/c").join(name);
        fs::create_dir_all(&root)?;
        Ok(Self { root: path::from_os(&root), home: None, scratch: Some(scratch) })
    }

    /// A throwaway copy, with the case's `files` written.
    pub fn copy_for(&self, case: &Case) -> Result<Self, String> {
        let failed = |error| format!("cannot copy the workspace: {error}");
        let copy = Self::empty(path::file_name(&self.root).trim_matches('/')).map_err(failed)?;
        let root = path::to_os(&copy.root).into_owned();
        tree::copy(&path::to_os(&self.root), &root).map_err(failed)?;
        for (name, text) in &case.files {
            let bytes = text.as_deref().map(|text| case.encode(text)).transpose()?;
            let write = || {
                let mode = fs::symlink_metadata(tree::inside(&root, name)?).ok();
                let file = tree::vacate(&root, name)?;
                let Some(bytes) = bytes else { return Ok(()) };
                fs::write(&file, bytes)?;
                let mode = mode.filter(fs::Metadata::is_file).map(|old| old.permissions());
                mode.map_or(Ok(()), |mode| fs::set_permissions(file, mode))
            };
            write().map_err(|error: io::Error| format!("`{name}` in `files`: {error}"))?;
        }
        Ok(Self { home: self.home.clone(), ..copy })
    }

    /// False for a user's own directory.
    pub fn is_scratch(&self) -> bool {
        self.scratch.is_some()
    }

    /// Absolute, with links resolved.
    pub fn root(&self) -> &str {
        &self.root
    }

    /// The variables that a hook would inherit here.
    pub fn environment(&self) -> Environment {
        let Some(home) = &self.home else { return Environment::Inherited };
        let search_path = search_path_with_this_binary();
        let variables = [("HOME", home), ("PATH", &search_path), ("PWD", &self.root)];
        Environment::Fixed(variables.map(|(name, value)| (name.into(), value.clone())).into())
    }
}

/// A case that runs `shellfence` means the binary that judges it, installed or not.
fn search_path_with_this_binary() -> String {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let own = std::env::current_exe().ok().and_then(|binary| Some(binary.parent()?.to_owned()));
    let joined = std::env::join_paths(own.into_iter().chain(std::env::split_paths(&inherited)));
    path::decode(&joined.unwrap_or(inherited)).into_owned()
}
