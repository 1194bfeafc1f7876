//! Looking through a workspace for secrets, dependency trees and other policies.

use std::collections::VecDeque;

use crate::model::path;
use crate::policy::POLICY_NAMES;
use crate::policy::bulk::{self, Bulk};
use crate::policy::load::read_text;
use crate::policy::pattern::Pattern;
use crate::policy::protected::disk;
use crate::workspace::Kind;

/// The walk is breadth first, so in a huge tree it is the deepest entries that go unseen.
const ENTRIES: usize = 200_000;

const SECRET_FILES: &str = "\
    .env .env.* *.env .envrc .dev.vars *.pem *.key *.p12 *.pfx *.p8 *.jks *.keystore *.ppk *.kdbx \
    *.ovpn id_rsa id_dsa id_ecdsa id_ed25519 .netrc .pgpass .pypirc .htpasswd .git-credentials \
    .vault-token .vault_pass* kubeconfig *.kubeconfig *.tfstate *.tfstate.backup *.tfvars \
    credentials.json credentials.yml credentials.yaml secrets.json secrets.yml secrets.yaml \
    secrets.toml client_secret*.json service-account*.json service_account*.json \
    serviceAccount*.json wp-config.php local.settings.json";
const SECRET_DIRECTORIES: &str = ".ssh .aws .gnupg .kube .secrets secrets credentials";
const TEMPLATES: &str = "*.example *.sample *.template *.dist";
/// A directory called `secrets` that holds one of these is a module of the program.
const SOURCE_FILES: &str =
    "*.py *.js *.jsx *.ts *.tsx *.go *.rs *.rb *.java *.kt *.cs *.php *.c *.cpp";

pub struct Secret {
    /// Relative to the root.
    pub path: String,
    pub is_directory: bool,
    /// The pattern for all such files, unless it took more than the name to tell.
    pub kind: Option<&'static str>,
    pub is_in_dependencies: bool,
}

impl Secret {
    pub fn exact_pattern(&self) -> String {
        exact_pattern(&self.path) + if self.is_directory { "/" } else { "" }
    }
}

#[derive(Default)]
pub struct Survey {
    /// Policy files in subdirectories, relative to the root.
    pub policies: Vec<String>,
    pub secrets: Vec<Secret>,
    /// Relative to the root. Only their top level is looked at.
    pub dependencies: Vec<String>,
}

impl Survey {
    pub fn of(root: &str) -> Self {
        let disk = disk("/");
        let mut survey = Self::default();
        let mut pending = VecDeque::from([(root.to_owned(), false)]);
        let mut seen = 0;
        while let Some((directory, is_in_dependencies)) =
            pending.pop_front().filter(|_| seen < ENTRIES)
        {
            for (name, kind) in disk.children(&directory) {
                seen += 1;
                let whole = path::join(&directory, &name);
                let path = path::relative_to(&whole, root).unwrap_or_default().to_owned();
                let is_directory = kind == Kind::Directory;
                let holds_source = || {
                    disk.children(&whole)
                        .iter()
                        .any(|(name, _)| first_match(SOURCE_FILES, name).is_some())
                };
                let kind = first_match(SECRET_FILES, &name).filter(|_| !is_directory);
                let is_secret = match is_directory {
                    true => first_match(SECRET_DIRECTORIES, &name).is_some() && !holds_source(),
                    false if name == ".npmrc" => holds_registry_token(&whole),
                    false => kind.is_some() && first_match(TEMPLATES, &name).is_none(),
                };
                if POLICY_NAMES.contains(&&*name) && directory != root && !is_in_dependencies {
                    survey.policies.push(path);
                } else if is_secret {
                    survey.secrets.push(Secret { path, is_directory, kind, is_in_dependencies });
                } else if is_directory && !is_in_dependencies && name != ".git" {
                    let is_dependencies = bulk::is_virtual_environment(&whole)
                        || bulk::of_path(&path.to_ascii_lowercase()) == Some(Bulk::Dependencies);
                    survey.dependencies.extend(is_dependencies.then_some(path));
                    pending.push_back((whole, is_dependencies));
                }
            }
        }
        survey
    }

    pub fn disposable_lines(&self) -> std::collections::BTreeSet<String> {
        let line = |tree: &String| match path::file_name(tree) {
            name @ ("node_modules" | ".venv" | "venv") => format!("!disposable {name}/"),
            _ => format!("!disposable {}/", exact_pattern(tree)),
        };
        self.dependencies.iter().map(line).collect()
    }
}

fn first_match(patterns: &'static str, name: &str) -> Option<&'static str> {
    patterns.split(' ').find(|pattern| matches(pattern, name))
}

/// Most `.npmrc` files hold only settings, or take their token from a variable.
fn holds_registry_token(file: &str) -> bool {
    let is_token = |line: &str| {
        line.split_once('=').is_some_and(|(key, value)| {
            (key.contains("_auth") || key.contains("_password")) && !value.contains("${")
        })
    };
    read_text(file).is_ok_and(|text| text.lines().any(is_token))
}

/// A pattern for one relative path. Whatever could be read as syntax becomes a wildcard or is quoted.
pub fn exact_pattern(path: &str) -> String {
    let mut pattern = String::from("/");
    for c in path.chars() {
        match c {
            '[' | ']' | '?' | ' ' => pattern.extend(['\\', c]),
            '*' | '\\' | ',' | ';' | '{' => pattern.push('?'),
            _ if c.is_ascii_graphic() || c.is_alphanumeric() => pattern.push(c),
            _ if pattern.ends_with('*') => {}
            _ => pattern.push('*'),
        }
    }
    pattern
}

/// Whether a pattern with at most one `*` matches a name.
pub fn matches(pattern: &str, name: &str) -> bool {
    Pattern::new(pattern).settles(name) == Some(true)
}
