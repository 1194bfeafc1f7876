//! Looking through a workspace for secrets and dependency trees.

use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, Stdio};

use super::evidence::{self, Candidate, Certainty, Evidence, Standing};
use crate::model::credential::is_listed;
use crate::model::path;
use crate::policy::{bulk_of_path, exact_pattern, walk};
use crate::workspace::git;

/// Directories of other people's code that a policy's lines seldom name.
const MORE_DEPENDENCIES: &str = "ansible_collections .terragrunt-cache .direnv .m2 .pub-cache \
    packagecache sourcepackages elm-stuff";
const MORE_GENERATED: &str = "cache caches tmp temp staticfiles sessions cdk.out .serverless";

pub struct Secret {
    /// Relative to the root.
    pub path: String,
    pub is_directory: bool,
    /// The pattern for all such files, unless it took more than the name to tell.
    pub kind: Option<&'static str>,
    pub certainty: Certainty,
    /// For the user. It quotes nothing from the file.
    pub reason: &'static str,
    /// The tree of build output that it is in, if any.
    pub output_tree: Option<String>,
}

impl Secret {
    pub fn exact_pattern(&self) -> String {
        exact_pattern(&self.path) + if self.is_directory { "/" } else { "" }
    }
}

/// All paths are relative to the root.
#[derive(Default)]
pub struct Survey {
    pub secrets: Vec<Secret>,
    /// Files and directories that are named like secrets, and are none.
    pub namesakes: Vec<String>,
    /// Only their top level is looked at.
    pub dependencies: Vec<String>,
    pub git: GitFiles,
}

/// What git knows of the workspace's repository and of those inside it.
#[derive(Default)]
pub struct GitFiles {
    pub is_repository: bool,
    pub tracked: BTreeSet<String>,
    /// Neither tracked nor ignored.
    added_later: BTreeSet<String>,
}

impl GitFiles {
    pub fn of(root: &str) -> Self {
        let mut files = Self::default();
        files.is_repository = files.add(root, "").is_some();
        files
    }

    fn add(&mut self, directory: &str, prefix: &str) -> Option<()> {
        let list = |options: &[&str]| {
            let mut command = Command::new(git::installed().ok()?);
            command.args(["-c", "core.fsmonitor=false", "ls-files", "-z"]).args(options);
            let output = command.current_dir(path::to_os(directory)).stdin(Stdio::null()).output();
            let listing = output.ok().filter(|output| output.status.success())?.stdout;
            let names = path::decode_bytes(&listing);
            Some(Vec::from_iter(names.split_terminator('\0').map(|it| format!("{prefix}{it}"))))
        };
        self.tracked.extend(list(&[])?);
        self.added_later.extend(list(&["--others", "--exclude-standard"])?);
        Some(())
    }

    fn standing(&self, file: &str) -> Standing {
        if self.tracked.contains(file) {
            Standing::Tracked
        } else if !self.is_repository || self.added_later.contains(file) {
            Standing::Untracked
        } else {
            Standing::Ignored
        }
    }

    fn tracked_below(&self, directory: &str) -> impl Iterator<Item = &String> {
        let start = format!("{directory}/");
        self.tracked.range(start.clone()..).take_while(move |file| file.starts_with(&start))
    }
}

impl Survey {
    pub fn of(root: &str) -> Self {
        let mut survey = Self { git: GitFiles::of(root), ..Self::default() };
        let mut outputs = BTreeSet::new();
        let mut deep_in_output = Vec::new();
        walk(root, |found| {
            let (file, absolute) = (found.path, found.absolute);
            let tree = (file.match_indices('/').map(|(at, _)| &file[..at]).rev())
                .find(|above| outputs.contains(*above))
                .map(str::to_owned);
            if found.is_directory {
                if found.is_dependencies || is_dependency_tree(absolute) {
                    survey.dependencies.push(file.to_owned());
                    return found.is_dependencies;
                } else if survey.is_output(file, absolute) {
                    outputs.insert(file.to_owned());
                }
                return !found.is_in_dependencies && survey.enter(file, absolute, tree);
            }
            let candidate = Candidate { path: file, absolute, standing: survey.git.standing(file) };
            // A build leaves too many files to read, and its manifests are full of random text.
            let is_on_top =
                |tree: &String| path::parent(file) == tree && !file.contains("manifest");
            if found.is_in_dependencies {
                // Terraform keeps its backend's credentials there.
                if evidence::kind_of(file) == Some("*.tfstate") && candidate.holds_credential() {
                    let tree = Some(path::parent(file).to_owned());
                    survey.add(file, false, (Certainty::Sure, "holds a credential"), tree);
                }
            } else if tree.as_ref().is_none_or(is_on_top) || evidence::has_telling_name(file) {
                survey.consider(&candidate, tree);
            } else {
                deep_in_output.push((file.to_owned(), tree));
            }
            true
        });
        let names = survey.secrets.iter().map(|secret| path::file_name(&secret.path).to_owned());
        let names = BTreeSet::from_iter(names);
        // A build copies files such as `appsettings.Development.json`.
        for (file, tree) in deep_in_output {
            if names.contains(path::file_name(&file)) {
                let (absolute, standing) = (&path::join(root, &file), survey.git.standing(&file));
                survey.consider(&Candidate { path: &file, absolute, standing }, tree);
            }
        }
        survey.secrets.sort_by(|one, other| one.path.cmp(&other.path));
        survey
    }

    fn is_output(&self, directory: &str, absolute: &str) -> bool {
        let is_named = bulk_of_path(&directory.to_ascii_lowercase()).is_some()
            || is_listed(MORE_GENERATED, path::file_name(directory))
            || path::to_os(&path::join(absolute, "CACHEDIR.TAG")).is_file();
        is_named && self.git.tracked_below(directory).all(|file| is_placeholder(file))
    }

    /// Returns whether the directory's files are to be judged one by one.
    fn enter(&mut self, directory: &str, absolute: &str, tree: Option<String>) -> bool {
        if git::is_top(&path::to_os(absolute)) {
            self.git.add(absolute, &format!("{directory}/"));
        }
        let is_tracked = self.git.tracked_below(directory).next().is_some();
        if is_tracked && evidence::kind_of(directory).is_some() {
            self.namesakes.push(directory.to_owned());
        }
        let is_secret = evidence::is_named_for_secrets(directory)
            && !(is_tracked || tree.is_some() || holds_source(absolute));
        if is_secret {
            self.add(
                directory,
                true,
                (Certainty::Sure, "a directory of secrets, not in git"),
                None,
            );
        }
        !is_secret
    }

    fn consider(&mut self, candidate: &Candidate<'_>, tree: Option<String>) {
        let is_named = evidence::has_telling_name(candidate.path);
        match candidate.evidence() {
            Some((Certainty::Possible, _)) if tree.is_some() && !is_named => {}
            Some(evidence) => self.add(candidate.path, false, evidence, tree),
            None if is_named => self.namesakes.push(candidate.path.to_owned()),
            None => {}
        }
    }

    fn add(&mut self, path: &str, is_directory: bool, evidence: Evidence, tree: Option<String>) {
        let ((certainty, reason), path) = (evidence, path.to_owned());
        let kind = evidence::kind_of(&path).filter(|_| !is_directory);
        self.secrets.push(Secret {
            path,
            is_directory,
            kind,
            certainty,
            reason,
            output_tree: tree,
        });
    }

    /// A pattern for each dependency tree, which ends in `/`.
    pub fn dependency_patterns(&self) -> BTreeSet<String> {
        let pattern = |tree: &String| match path::file_name(tree) {
            name @ ("node_modules" | ".venv" | "venv" | ".terraform") => format!("{name}/"),
            _ => format!("{}/", exact_pattern(tree)),
        };
        // The packages may be installed only after `init` has run.
        let is_to_come = self.git.tracked.contains("package.json");
        let to_come = is_to_come.then(|| "node_modules/".to_owned());
        self.dependencies.iter().map(pattern).chain(to_come).collect()
    }

    pub fn disposable_lines(&self) -> BTreeSet<String> {
        self.dependency_patterns().iter().map(|tree| format!("!disposable {tree}")).collect()
    }
}

/// What keeps an otherwise empty directory in git.
fn is_placeholder(file: &str) -> bool {
    is_listed(".keep .gitkeep .gitignore", path::file_name(file))
}

fn is_dependency_tree(directory: &str) -> bool {
    let has = |name: &str| path::to_os(&path::join(directory, name)).exists();
    match path::file_name(directory) {
        "deps" => has("../mix.exs"),
        name => is_listed(MORE_DEPENDENCIES, name) || has("conda-meta"),
    }
}

/// A directory called `secrets` that holds source is a module of the program.
fn holds_source(directory: &str) -> bool {
    let mut entries = fs::read_dir(path::to_os(directory)).into_iter().flatten().flatten();
    entries.any(|entry| evidence::is_source(&entry.file_name().to_string_lossy()))
}
