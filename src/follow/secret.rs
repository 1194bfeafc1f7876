//! Secret values: where a call gets them, and reporting those that it lets out.
//!
//! A secret travels as [a gap](crate::model::secret_gap). Handing one to a program is no exposure.

use std::cell::RefCell;

use bumpalo::Bump;

use super::Process;
use super::source::is_stream;
use crate::model::access::{Exposed, Exposure, Operation, Permission, SecretSource};
use crate::model::credential::Strength;
use crate::model::secret_gap::{self, SecretGap, holds_secret, secrets_in};
use crate::model::value::{Arg, Content, Source, gap_for, is_known};
use crate::model::{credential, dotenv, redact};

/// The key that is given for what [`print_value_from`] prints.
const YIELDED: &str = "value";

/// The secrets that a call has met, by their numbers, and the files that it has loaded.
#[derive(Default)]
pub struct Secrets<'a> {
    origins: RefCell<Vec<(&'a str, SecretSource<'a>)>>,
    /// The inherited ones that a masker finds only beside their key, or in a URL.
    wordlike: RefCell<Vec<char>>,
    /// Each resolved path, and its text with gaps.
    files: RefCell<Vec<(&'a str, &'a str)>>,
}

impl<'a> Secrets<'a> {
    pub fn is_empty(&self) -> bool {
        self.origins.borrow().is_empty()
    }

    /// The key and the source of a secret.
    pub fn origin(&self, gap: SecretGap) -> Option<(&'a str, SecretSource<'a>)> {
        self.origins.borrow().get(gap.number).copied()
    }

    /// Past [`secret_gap::COUNT`], secrets share the last number, and count as changed so that
    /// none is let through on another's account.
    fn gap(&self, arena: &'a Bump, key: &str, from: SecretSource<'a>) -> char {
        let mut origins = self.origins.borrow_mut();
        let number = origins.iter().position(|&known| known == (key, from));
        let gap = match number.unwrap_or(origins.len()) {
            secret_gap::COUNT => SecretGap { number: secret_gap::COUNT - 1, is_changed: true },
            number => SecretGap { number, is_changed: false },
        };
        if gap.number == origins.len() {
            origins.push((arena.alloc_str(key), from));
        }
        gap.to_char()
    }

    /// The value of an inherited variable, with a gap for what is secret in it.
    pub fn inherit(&self, arena: &'a Bump, name: &str, value: &str) -> &'a str {
        let parts = credential::declared_parts(name, value);
        if parts.is_empty() {
            return arena.alloc_str(value);
        }
        let gap = self.gap(arena, name, SecretSource::Inherited);
        let mut wordlike = self.wordlike.borrow_mut();
        if parts.iter().any(|part| part.1 == Strength::Wordlike) && !wordlike.contains(&gap) {
            wordlike.push(gap);
        }
        arena.alloc_str(&redact::value(value, parts, gap))
    }

    /// Makes `text` what the rest of the call finds in the file at the absolute `path`.
    pub fn stand_in(&self, process: &dyn Process<'a>, path: &str, text: &'a str) {
        let resolved = process.arena().alloc_str(&process.workspace().resolve(path, true).path);
        self.files.borrow_mut().push((resolved, text));
    }
}

/// The text, with gaps, of the file at the absolute `path`, if the call has loaded it.
pub fn loaded_text<'a>(process: &dyn Process<'a>, path: &str) -> Option<&'a str> {
    let files = process.secrets().files.borrow();
    let resolved = (!files.is_empty()).then(|| process.workspace().resolve(path, true).path)?;
    files.iter().rfind(|(file, _)| *file == resolved).map(|&(_, text)| text)
}

/// Gives the text, with gaps, of a file that may not be read. From here on that is its contents.
pub fn open<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) -> Option<&'a str> {
    let (path, arena) = (process.absolute(file.text), process.arena());
    if !is_known(path) || process.is_finished() || !process.is_denied(path, Permission::Read) {
        return None;
    }
    if let Some(text) = loaded_text(process, path) {
        return Some(text);
    }
    let gap = &mut |key: &str| process.secrets().gap(arena, key, SecretSource::Loaded(path));
    let text = match process.workspace().read_without_secrets(path, gap) {
        Ok(text) => text,
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return None,
        Err(_) => gap(redact::UNNAMED).into(),
    };
    let text = &*arena.alloc_str(&text);
    process.secrets().stand_in(process, path, text);
    Some(text)
}

/// The variables of a dotenv file that may not be read. Reports no access.
pub fn variables<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) -> Vec<(&'a str, &'a str)> {
    let mut all: Vec<(&'a str, &'a str)> = Vec::new();
    for entry in dotenv::entries(open(process, file).unwrap_or_default()) {
        let mut value = entry.value.into_owned();
        // Most loaders expand references, so a secret reaches the values that name it.
        if value.contains('$') && !process.is_finished() {
            for (key, earlier) in all.iter().filter(|(_, earlier)| holds_secret(earlier)) {
                for reference in [format!("${{{key}}}"), format!("${key}")] {
                    value = value.replace(&reference, gap_for(earlier));
                }
            }
        }
        all.push((entry.key, process.arena().alloc_str(&value)));
    }
    all
}

/// Puts [`variables`] in the process's environment.
pub fn define<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) {
    for (key, value) in variables(process, file) {
        process.set_env(key, Some(value));
    }
}

/// Reports that `file` is loaded, and puts its variables in the process's environment.
pub fn load<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) {
    process.touch(file, Operation::Load);
    define(process, file);
}

/// Prints one value from a program's own file, as `gh auth token` does. Where the file may not be
/// read that is a secret, which the call may hand on but not show.
pub fn print_value_from<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) {
    print_values_from(process, file, "{}\n");
}

/// The same, for output that has such a value at each `{}` of `layout`.
pub fn print_values_from<'a>(process: &mut dyn Process<'a>, file: Arg<'a>, layout: &str) {
    let (path, arena) = (process.absolute(file.text), process.arena());
    if !process.is_denied(path, Permission::Read) {
        return process.touch(file, Operation::Read);
    }
    let gap = process.secrets().gap(arena, YIELDED, SecretSource::Loaded(path));
    let text = arena.alloc_str(&layout.replace("{}", &gap.to_string()));
    process.print(Content::exact(text, Source::Outside));
}

/// Reports those secrets in `text` that [`print_value_from`] gave, for which no masker is required.
pub fn yielded_shown(process: &mut dyn Process<'_>, text: &str) {
    for gap in secrets_in(text) {
        if process.secrets().origin(gap).is_some_and(|(key, _)| key == YIELDED) {
            shown(process, &gap.to_char().to_string());
        }
    }
}

/// Reports the secrets in a word that an error message would repeat. A script on disk is trusted to
/// know which of its own settings are names.
pub fn quoted_in_error(process: &mut dyn Process<'_>, word: &str) {
    if process.provenance().counts_possible_accesses() {
        shown(process, word);
    } else {
        yielded_shown(process, word);
    }
}

/// Reports the secrets in a word that should name a command or a variable.
pub fn used_as_name(process: &mut dyn Process<'_>, word: &str) {
    for gap in secrets_in(word) {
        // What has no key may be a comment, and what a filter has changed may be an assignment.
        let is_value = |(key, from)| {
            let may_be_assignment = gap.is_changed && from != SecretSource::Inherited;
            key == YIELDED || key != redact::UNNAMED && !may_be_assignment
        };
        if process.secrets().origin(gap).is_some_and(is_value) {
            quoted_in_error(process, &gap.to_char().to_string());
        }
    }
}

/// What `file` gives, if it is a pipe or a descriptor with a secret in it.
pub fn piped_through<'a>(process: &mut dyn Process<'a>, file: Arg<'a>) -> Option<Content<'a>> {
    if process.secrets().is_empty() || !is_stream(process.absolute(file.text)) {
        return None;
    }
    process.contents(file).filter(|content| content.pieces.iter().any(|piece| holds_secret(piece)))
}

/// For assignments whose names were not followed: takes `word` to set every variable of the files
/// that its secrets come from. Returns whether there are any. A mere value is [`used_as_name`].
pub fn define_all_behind<'a>(process: &mut dyn Process<'a>, word: Arg<'a>) -> bool {
    used_as_name(process, word.text);
    let mut is_loaded = false;
    for gap in secrets_in(word.text).filter(|gap| gap.is_changed) {
        if let Some((_, SecretSource::Loaded(file))) = process.secrets().origin(gap) {
            define(process, word.with(file));
            is_loaded = true;
        }
    }
    is_loaded
}

/// The whole environment, as `env` prints it.
pub fn environment<'a>(process: &mut dyn Process<'a>) -> &'a str {
    let mut lines = String::new();
    for name in process.env_names() {
        lines.extend(process.env(name).into_iter().flat_map(|value| [name, "=", value, "\n"]));
    }
    process.arena().alloc_str(&lines)
}

/// Reports the secrets in text that reaches the model, as standard error does.
pub fn shown(process: &mut dyn Process<'_>, text: &str) {
    report(process, text, Exposed::Printed);
}

/// Reports the secrets in text that is written to a file.
pub fn saved(process: &mut dyn Process<'_>, text: &str) {
    report(process, text, Exposed::Saved);
}

fn report(process: &mut dyn Process<'_>, text: &str, how: Exposed) {
    let secrets = process.secrets();
    let exposure = |line: &str, gap: SecretGap| {
        let (key, from) = secrets.origin(gap)?;
        let is_bare_word = secrets.wordlike.borrow().contains(&gap.to_char())
            && !line.contains(key)
            && !line.contains("://");
        let escapes_mask = how == Exposed::Printed && (gap.is_changed || is_bare_word);
        Some(Exposure { key, from, how: if escapes_mask { Exposed::Transformed } else { how } })
    };
    let mut exposures = Vec::new();
    for line in text.lines() {
        let mut gaps = Vec::from_iter(secrets_in(line));
        gaps.sort_by_key(|gap| gap.to_char());
        gaps.dedup();
        exposures.extend(gaps.into_iter().filter_map(|gap| exposure(line, gap)));
    }
    // The first is the one that a message names.
    exposures.sort_by_key(|exposure| exposure.key == redact::UNNAMED);
    exposures.into_iter().for_each(|exposure| process.expose(exposure));
}
