//! What a file's path says of how to read it.

use crate::model::credential::{is_listed, names_a_secret, segments};
use crate::model::dotenv::TEMPLATE_ENDINGS;
use crate::model::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Dotenv,
    Json,
    Yaml,
    Toml,
    /// Java's, where a blank may stand for `=` and a backslash escapes.
    Properties,
    Netrc,
    Pgpass,
    /// INI, tfvars, PEM, a lone token, and whatever else has a setting to a line.
    Lines,
    /// A program, in which only a quoted string is a value.
    Source,
}

/// What a file is for, which decides how much it takes for a value in it to count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Secrets,
    Settings,
    /// Source, data or prose.
    Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileKind {
    pub format: Format,
    pub purpose: Purpose,
}

const BINARY: &str = "png jpg jpeg gif webp ico svg pdf mp3 mp4 mov wav woff woff2 ttf otf zip gz \
    tgz bz2 xz zst tar 7z jar war class o a so dylib dll exe wasm pyc db sqlite sqlite3 parquet \
    npy pkl pt onnx safetensors bin p12 pfx jks keystore kdbx der gpg age enc docx xlsx";
const GENERATED: &str = "lock lockb lockfile sum log map snap tsbuildinfo lcov pub";
const GENERATED_NAMES: &str = "known_hosts known_hosts.old authorized_keys npm-shrinkwrap.json";
const SOURCE: &str = "py js mjs cjs jsx ts tsx go rs rb java kt kts scala cs php c h cc cpp hpp \
    swift dart ex exs lua pl ps1 gradle groovy tf vue svelte html css sql";
const DATA: &str = "csv tsv jsonl ndjson md rst txt ipynb";

const SECRETS_WORDS: &str = "secret secrets credential credentials creds password passwords key \
    keys token tokens vault certs ssh aws kube kubeconfig docker gnupg npmrc yarnrc pypirc netrc \
    pgpass tfvars tfstate pem ppk ovpn rsa dsa ecdsa ed adminsdk serviceaccount";

/// Whether the name of a file or directory says that it is for secrets.
pub fn suggests_secrets(name: &str) -> bool {
    segments(name).any(|word| is_listed(SECRETS_WORDS, word)) || names_a_secret(name)
}

impl FileKind {
    /// By a path relative to the project. `None` for a file that is not worth opening.
    pub fn of(file: &str) -> Option<Self> {
        let name = path::file_name(file).to_ascii_lowercase();
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let has = |list: &str| name.split('.').skip(1).any(|part| is_listed(list, part));
        let is_env = has("env envrc flaskenv vars") || name.starts_with(".env") || name == "env";
        let is_generated = is_listed(GENERATED, extension)
            || is_listed(GENERATED_NAMES, &name)
            || name.contains("-lock.")
            || has("lock log min");
        if !is_env && (is_generated || is_listed(BINARY, extension)) {
            return None;
        }
        let format = match extension {
            "json" | "jsonc" | "json5" | "tfstate" => Format::Json,
            "yaml" | "yml" => Format::Yaml,
            "toml" => Format::Toml,
            "properties" => Format::Properties,
            _ if name.ends_with("netrc") => Format::Netrc,
            _ if name.contains("pgpass") => Format::Pgpass,
            _ if is_listed(SOURCE, extension) && !name.starts_with(".env") => Format::Source,
            _ if is_env || is_listed("sh bash zsh", extension) => Format::Dotenv,
            _ if name.contains("kubeconfig") || file.ends_with(".kube/config") => Format::Yaml,
            _ => Format::Lines,
        };
        let is_template = TEMPLATE_ENDINGS.into_iter().any(has) || has("tmpl");
        let purpose = if format == Format::Source || is_template {
            Purpose::Content
        } else if is_env || file.split('/').any(suggests_secrets) {
            Purpose::Secrets
        } else if is_listed(DATA, extension) {
            Purpose::Content
        } else {
            Purpose::Settings
        };
        Some(Self { format, purpose })
    }
}
