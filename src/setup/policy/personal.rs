//! A first policy for the user's home directory.

use crate::model::path;

const HEADING: &str = "\
# What coding agents may not touch in your home directory, in any project.
# Programs such as ssh and aws still find their own files.

";

/// Each place where a tool keeps credentials, with the files in it that may be read.
const PLACES: [(&str, &str); 21] = [
    (".ssh/", "*.pub config known_hosts"),
    (".aws/", "config"),
    (".azure/", ""),
    (".gnupg/", ""),
    (".kube/config", ""),
    (".docker/config.json", ""),
    (".config/gcloud/", ""),
    (".config/gh/hosts.yml", ""),
    (".config/sops/age/", ""),
    (".cargo/credentials.toml", ""),
    (".gem/credentials", ""),
    (".terraform.d/credentials.tfrc.json", ""),
    (".m2/settings.xml", ""),
    (".microsoft/usersecrets/", ""),
    (".password-store/", ""),
    (".git-credentials", ""),
    (".netrc", ""),
    (".npmrc", ""),
    (".pypirc", ""),
    (".pgpass", ""),
    (".vault-token", ""),
];

/// `None` if `home` has none of those places.
pub fn personal_policy(home: &str) -> Option<String> {
    let present = PLACES.iter().filter(|(place, _)| path::to_os(&path::join(home, place)).exists());
    let mut lines = String::new();
    for (place, readable) in present {
        lines += &format!("/{place}{}\n", if readable.is_empty() { "" } else { "*" });
        lines.extend(readable.split_whitespace().map(|name| format!("!/{place}{name} -rs\n")));
    }
    (!lines.is_empty()).then(|| format!("{HEADING}{lines}"))
}
