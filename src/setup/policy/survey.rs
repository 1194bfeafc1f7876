//! Looking through a workspace for secrets and dependency trees.

use std::collections::BTreeSet;
use std::fs;

use crate::model::path;
use crate::policy::{PatternList, exact_pattern, read_text, walk};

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
    pub secrets: Vec<Secret>,
    /// Relative to the root. Only their top level is looked at.
    pub dependencies: Vec<String>,
}

impl Survey {
    pub fn of(root: &str) -> Self {
        let [files, directories, templates, sources] =
            [SECRET_FILES, SECRET_DIRECTORIES, TEMPLATES, SOURCE_FILES]
                .map(|list| PatternList::from_iter(list.split(' ').rev().map(|it| (it, it))));
        let holds_source = |directory: &str| {
            let mut entries = fs::read_dir(path::to_os(directory)).into_iter().flatten().flatten();
            entries.any(|entry| sources.of_name(&entry.file_name().to_string_lossy()).is_some())
        };
        let mut survey = Self::default();
        walk(root, |found| {
            let (name, is_directory) = (path::file_name(found.path), found.is_directory);
            let kind = files.of_name(name).copied().filter(|_| !is_directory);
            let is_secret = match is_directory {
                true => directories.of_name(name).is_some() && !holds_source(found.absolute),
                false if name == ".npmrc" => holds_registry_token(found.absolute),
                false => kind.is_some() && templates.of_name(name).is_none(),
            };
            if is_secret {
                let (path, is_in_dependencies) = (found.path.to_owned(), found.is_in_dependencies);
                survey.secrets.push(Secret { path, is_directory, kind, is_in_dependencies });
            } else if found.is_dependencies {
                survey.dependencies.push(found.path.to_owned());
            }
            !is_secret
        });
        survey
    }

    pub fn disposable_lines(&self) -> BTreeSet<String> {
        let line = |tree: &String| match path::file_name(tree) {
            name @ ("node_modules" | ".venv" | "venv") => format!("!disposable {name}/"),
            _ => format!("!disposable {}/", exact_pattern(tree)),
        };
        self.dependencies.iter().map(line).collect()
    }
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
