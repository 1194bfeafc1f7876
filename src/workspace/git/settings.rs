//! git's configuration files. They are read here because asking git would cost a process.

use std::io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
use std::iter::Peekable;
use std::str::Chars;

use super::repository::Repository;
use crate::model::path;
use crate::workspace::Workspace;

/// Each key in lower case, with its value, in the order of the file.
pub type Settings = Vec<(String, String)>;

/// The settings in `file`, without those that it includes. `None` if they cannot be known.
pub fn read(workspace: &Workspace, file: &str) -> Option<Settings> {
    let file = workspace.resolve(file, true).path;
    if file == "/dev/null" {
        return Some(Vec::new());
    }
    if workspace.is_changed(&file) {
        return None;
    }
    match workspace.read_git_metadata(&file) {
        Ok(text) => Some(parse(&text)),
        Err(error) => {
            matches!(error.kind(), NotFound | NotADirectory | PermissionDenied).then(Vec::new)
        }
    }
}

/// git refuses to run with a malformed file, so it does not matter what is made of one.
fn parse(text: &str) -> Settings {
    let text = text.replace("\r\n", "\n");
    let (mut settings, mut section) = (Vec::new(), String::new());
    let mut chars = text.chars().peekable();
    while let Some(first) = chars.next() {
        match first {
            '#' | ';' => _ = chars.find(|&c| c == '\n'),
            '[' => section = text_until(&mut chars, ']').replacen([' ', '\t'], ".", 1),
            _ if first.is_ascii_alphabetic() => {
                let mut key = format!("{section}.{first}");
                while let Some(c) = chars.next_if(|&c| c.is_ascii_alphanumeric() || c == '-') {
                    key.push(c);
                }
                let rest = text_until(&mut chars, '\n');
                let value = rest.strip_prefix('=').map_or("true", str::trim_start);
                settings.push((key.to_lowercase(), value.to_owned()));
            }
            _ => {}
        }
    }
    settings
}

/// The text up to `end` or a comment, trimmed, and with its quotes and escapes undone.
fn text_until(chars: &mut Peekable<Chars<'_>>, end: char) -> String {
    let (mut text, mut is_quoted) = (String::new(), false);
    while let Some(c) = chars.next() {
        match c {
            '"' => is_quoted = !is_quoted,
            '\\' => match chars.next() {
                Some('n') => text.push('\n'),
                Some('t') => text.push('\t'),
                escaped => text.extend(escaped.filter(|&c| c != '\n')),
            },
            _ if is_quoted => text.push(c),
            '#' | ';' => {
                chars.find(|&c| c == '\n');
                break;
            }
            _ if c == end => break,
            _ => text.push(c),
        }
    }
    text.trim().to_owned()
}

/// Whether git may take `value` for true.
pub fn is_true(value: &str) -> bool {
    !["", "0", "false", "no", "off"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Whether a repository with these settings is a partial clone.
pub(super) fn promise_objects(settings: &Settings) -> bool {
    settings.iter().any(|(key, value)| {
        key.ends_with(".promisor") && is_true(value)
            || key.ends_with(".partialclonefilter")
            || key == "extensions.partialclone"
    })
}

impl Repository {
    /// The directory of this work tree's own files, and the one that all work trees share.
    pub fn directories(&self, workspace: &Workspace) -> Option<(String, String)> {
        let git_dir = self.git_dir.as_ref()?;
        let pointed = |file: &str| {
            let text = workspace.read_git_metadata(file).ok()?;
            let target = path::from_os(text.trim().trim_start_matches("gitdir: ").as_ref());
            let target = path::join(path::parent(file), &target);
            Some(workspace.resolve(&target, true).path.into_owned())
        };
        let own = if workspace.is_directory(git_dir) { git_dir.clone() } else { pointed(git_dir)? };
        let shared = pointed(&path::join(&own, "commondir")).unwrap_or_else(|| own.clone());
        Some((own, shared))
    }

    /// Whether git may fetch an object that it lacks, the moment that a command needs it.
    pub fn is_partial(&self, workspace: &Workspace) -> bool {
        self.directories(workspace).is_some_and(|(_, shared)| {
            read(workspace, &path::join(&shared, "config"))
                .is_none_or(|settings| promise_objects(&settings))
        })
    }
}
