//! Whether one file is a secret, by its name, its contents and what git does with it.

use std::fs;
use std::sync::LazyLock;

use crate::model::credential::{is_listed, is_token, names_a_secret, private_keys, segments};
use crate::model::dotenv::TEMPLATE_ENDINGS;
use crate::model::{dotenv, path};
use crate::policy::{PatternList, read_text};
use crate::secrets::{holds_credential, suggests_secrets};

/// A larger file is read only if its name says that it is for secrets.
const READ_BYTES: u64 = 128 << 10;

/// What a name says of a file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Dotenv,
    /// It has no other use, and may be binary or hold a weak password.
    Key,
    /// A key, unless it turns out to be a certificate.
    Pem,
    /// Some have secrets, and some only settings.
    Settings,
    Dump,
    Database,
}

const NAMES: [(Class, &str); 6] = [
    (Class::Database, "*.sqlite *.sqlite3 *.db"),
    (Class::Dump, "*.dump *.har *.sql.gz *dump*.sql *backup*.sql *prod*.sql *.bacpac"),
    (
        Class::Settings,
        ".envrc *.tfvars *.tfvars.json credentials.json credentials.yml credentials.yaml \
         secrets.json secrets.yml secrets.yaml secrets.toml secrets.properties key.properties \
         keystore.properties client_secret*.json service-account*.json service_account*.json \
         serviceAccount*.json wp-config.php local.settings.json",
    ),
    (Class::Pem, "*.pem *.key"),
    (
        Class::Key,
        "*.p12 *.pfx *.p8 *.jks *.keystore *.ppk *.kdbx *.ovpn *.agekey *.keytab id_rsa id_dsa \
         id_ecdsa id_ed25519 .netrc .pgpass .pypirc .htpasswd .git-credentials .vault-token \
         .vault_pass* .vault-pass* kubeconfig *.kubeconfig *.tfstate *.tfstate.backup *.tfplan \
         tfplan *.publishsettings",
    ),
    (Class::Dotenv, "*.env .dev.vars .env.* .env"),
];

/// Besides [`TEMPLATE_ENDINGS`].
const TEMPLATE_WORDS: &str = "examples samples templates tmpl tpl default defaults schema j2 erb";
const TEST_WORDS: &str = "test tests testing testdata spec specs fixture fixtures mock mocks e2e \
    ci dummy fake demo debug snakeoil localhost truststore cacerts workflows";
/// Source with one of these in its name may be there to hold values.
const SETTINGS_WORDS: &str = "settings config local secret secrets credentials";
const SECRET_DIRECTORIES: &str = ".ssh .aws .gnupg .kube .secrets secrets credentials";
const SOURCE: &str = "py js mjs cjs jsx ts tsx go rs rb java kt cs php c cpp swift dart ex tf";

/// How tokens start that are known for what they are without a key.
const TOKEN_PREFIXES: &str = "ghp_ gho_ ghs_ github_pat_ glpat- sk- sk_live_ sk_test_ rk_live_ \
    xoxb- xoxp- AKIA AIza npm_ hf_ dop_v1_ hvs. AGE-SECRET-KEY-";

/// What stands in a file whose values are encrypted.
const ENCRYPTED: [&str; 4] =
    ["$ANSIBLE_VAULT;", "ENC[AES256_GCM,", "SealedSecret", "=\"encrypted:"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Tracked,
    Ignored,
    /// Not added yet, or there is no repository.
    Untracked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    Sure,
    /// The user is asked, and it is protected unless they say no.
    Likely,
    /// The user is asked, and it is protected only if they say yes.
    Possible,
}

/// How sure it is that a file is a secret, and why. The reason quotes nothing from the file.
pub type Evidence = (Certainty, &'static str);

pub struct Candidate<'c> {
    /// Relative to the root.
    pub path: &'c str,
    pub absolute: &'c str,
    pub standing: Standing,
}

fn named(file: &str) -> Option<(Class, &'static str)> {
    static PATTERNS: LazyLock<PatternList<(Class, &str)>> = LazyLock::new(|| {
        let rows = NAMES.iter().flat_map(|&(class, list)| {
            list.split(' ').map(move |pattern| (pattern.to_ascii_lowercase(), (class, pattern)))
        });
        rows.collect()
    });
    PATTERNS.of_name(path::file_name(file)).copied()
}

/// The pattern for all files of this kind, if the name alone says that they are secret.
pub fn kind_of(file: &str) -> Option<&'static str> {
    let (class, pattern) = named(file)?;
    matches!(class, Class::Dotenv | Class::Key | Class::Pem).then_some(pattern)
}

/// Whether its name makes a file worth a look, wherever it is.
pub fn has_telling_name(file: &str) -> bool {
    named(file).is_some_and(|(class, _)| !matches!(class, Class::Dump | Class::Database))
        || suggests_secrets(path::file_name(file)) && !is_source(file)
}

pub fn is_named_for_secrets(directory: &str) -> bool {
    is_listed(SECRET_DIRECTORIES, path::file_name(directory))
}

pub fn is_source(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, extension)| is_listed(SOURCE, extension))
}

pub fn is_template(file: &str) -> bool {
    has_template_word(path::file_name(file))
}

fn has_template_word(text: &str) -> bool {
    TEMPLATE_ENDINGS.iter().chain([&TEMPLATE_WORDS]).any(|words| has_word(text, words))
}

fn has_word(text: &str, list: &str) -> bool {
    // `e2e` and `j2` are not one segment each.
    let mut words = segments(text).chain(text.split(['/', '.', '-', '_']));
    words.any(|word| is_listed(list, word))
}

impl Candidate<'_> {
    pub fn evidence(&self) -> Option<Evidence> {
        let class = named(self.path).map(|(class, _)| class);
        match self.standing {
            Standing::Tracked => {
                class.map_or_else(|| self.of_other_tracked(), |it| self.of_tracked(it))
            }
            Standing::Untracked
                if is_source(self.path)
                    && !has_word(path::file_name(self.path), SETTINGS_WORDS) =>
            {
                None
            }
            Standing::Untracked if is_template(self.path) => None,
            Standing::Untracked if class.is_none() && self.is_for_show() => None,
            Standing::Untracked | Standing::Ignored => self.of_local(class),
        }
    }

    pub fn holds_credential(&self) -> bool {
        self.text().is_some_and(|text| holds_credential(self.path, text.as_bytes()))
    }

    fn text(&self) -> Option<String> {
        let size = fs::metadata(path::to_os(self.absolute)).ok()?.len();
        (size <= READ_BYTES || has_telling_name(self.path))
            .then(|| read_text(self.absolute).ok())?
    }

    /// Whether it belongs to the tests, the examples or the docs.
    fn is_for_show(&self) -> bool {
        has_word(self.path, TEST_WORDS)
            || has_template_word(self.path)
            || has_word(self.path, "docs md mdx rst")
    }

    /// Everyone with a clone has these, and protecting one stops `git grep` and `git log -p`.
    fn of_tracked(&self, class: Class) -> Option<Evidence> {
        if is_template(self.path) || is_source(self.path) && class == Class::Dotenv {
            return None;
        }
        let text = self.text();
        if text.as_deref().is_some_and(is_encrypted) {
            return None;
        }
        let has_secret_key = |text: &str| {
            dotenv::entries(text).any(|it| !it.is_commented_out && names_a_secret(it.key))
        };
        match class {
            _ if self.is_for_show() => (class == Class::Dotenv && self.holds_credential())
                .then_some((Certainty::Possible, "tracked for tests, but a value looks real")),
            Class::Dotenv if self.holds_credential() => {
                Some((Certainty::Sure, "tracked, but holds a credential"))
            }
            Class::Dotenv => (text.as_deref().is_none_or(has_secret_key))
                .then_some((Certainty::Likely, "tracked, but has a key that names a secret")),
            Class::Key => Some((Certainty::Likely, "tracked, but named like a store of keys")),
            Class::Pem | Class::Settings => (self.holds_credential())
                .then_some((Certainty::Likely, "tracked, but holds a credential")),
            Class::Dump | Class::Database => None,
        }
    }

    /// Names such as `tokens.json` are too common for anything short of a token to count.
    fn of_other_tracked(&self) -> Option<Evidence> {
        let is_suspect =
            (has_telling_name(self.path) || self.is_among_secrets()) && !self.is_for_show();
        let text = is_suspect.then(|| self.text())??;
        let has_secret = mentions_token(&text) || private_keys(&text).next().is_some();
        (has_secret && !is_encrypted(&text) && !is_public(&text))
            .then_some((Certainty::Likely, "tracked, but holds a credential"))
    }

    fn is_among_secrets(&self) -> bool {
        !is_source(self.path)
            && self.path.rsplit_once('/').is_some_and(|(above, _)| is_named_for_secrets(above))
    }

    fn of_local(&self, class: Option<Class>) -> Option<Evidence> {
        let text = self.text().unwrap_or_default();
        let is_ignored = self.standing == Standing::Ignored;
        let is_for_secrets = is_ignored && suggests_secrets(path::file_name(self.path));
        // In `Secrets.swift` any random value counts, as it does in a file that is called `secrets`.
        let name = if is_for_secrets && is_source(self.path) { "secrets" } else { self.path };
        if is_public(&text) {
            return None;
        } else if holds_credential(name, text.as_bytes()) {
            return Some(match is_ignored {
                true => (Certainty::Sure, "git ignores it, and it holds a credential"),
                false if class.is_some() => (Certainty::Sure, "holds a credential"),
                false => (Certainty::Likely, "not in git, and seems to hold a credential"),
            });
        }
        Some(match class {
            _ if is_ignored && mentions_token(&text) => {
                (Certainty::Likely, "git ignores it, and it seems to hold a token")
            }
            _ if is_template(self.path) => return None,
            Some(Class::Dotenv) => (Certainty::Sure, "an env file that is not in git"),
            Some(Class::Key | Class::Pem) => (Certainty::Sure, "named like a key, and not in git"),
            _ if is_ignored && self.is_among_secrets() => {
                (Certainty::Likely, "git ignores it, in a directory of secrets")
            }
            Some(Class::Settings) if words(&text).any(names_a_secret) => {
                (Certainty::Likely, "has a key that names a secret")
            }
            Some(Class::Settings) => (Certainty::Possible, "such files often get secrets later"),
            Some(Class::Dump) if is_ignored => (Certainty::Likely, "a dump, maybe of real data"),
            Some(Class::Database) if is_ignored => {
                (Certainty::Possible, "a database, which may hold private data")
            }
            _ => return None,
        })
    }
}

fn is_encrypted(text: &str) -> bool {
    ENCRYPTED.iter().any(|mark| text.contains(mark))
}

/// A certificate or a public key, with no private key beside it.
fn is_public(text: &str) -> bool {
    let starts = ["-----BEGIN CERTIFICATE", "-----BEGIN PUBLIC", "ssh-rsa ", "ssh-ed25519 "];
    starts.iter().any(|start| text.trim_start().starts_with(start)) && !text.contains("PRIVATE KEY")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "_-.+".contains(c);
    text.split(move |c| !is_in_word(c)).filter(|word| !word.is_empty())
}

/// Whether a token has a well-known start, or closely follows a word such as `apiKey`. This needs
/// no format, so it serves for a property list, a `curl` command and a log.
fn mentions_token(text: &str) -> bool {
    const REACH: usize = 3;
    if text.contains('\0') {
        return false;
    }
    let words = Vec::from_iter(words(text));
    let is_label = |word: &&str| names_a_secret(word) && !is_listed("key keys", word);
    words.iter().enumerate().any(|(at, word)| {
        is_token(word)
            && (TOKEN_PREFIXES.split(' ').any(|prefix| word.starts_with(prefix))
                || words[at.saturating_sub(REACH)..at].iter().any(is_label))
    })
}
