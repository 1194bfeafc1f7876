//! Tools that search the contents of local files.

use std::borrow::Cow;

use super::PATH_WORDS;
use super::name::{Effect, Name, Words};
use crate::hosts::Refusal;
use crate::hosts::json::Json;
use crate::hosts::lowering::{Lowering, WITH_HIDDEN, file_url_path, ripgrep};
use crate::model::access::Operation;

/// Words of a name or a key that put the search somewhere else.
const ELSEWHERE: &str = "browser bucket channel collection database host index issues logs \
                         messages owner page repo repository session table url web";
/// Words of a name that make it a search of contents.
const CONTENTS: &str = "content contents in pattern regex string text";

#[derive(Default)]
struct Search {
    pattern: Option<String>,
    /// The pattern is under a key that only a search of text has, unlike `query`.
    is_textual: bool,
    is_literal: bool,
    asks_for_contents: bool,
    is_elsewhere: bool,
    globs: Vec<String>,
    paths: Vec<Cow<'static, str>>,
}

impl Search {
    fn note(&mut self, key: &Words, text: &str) {
        let is_filter = key.has("glob globs mask include exclude ignore")
            || key.has("file") && key.ends_in("pattern patterns");
        if is_filter {
            let sign = if key.has("exclude ignore") { "!" } else { "" };
            self.globs.push(format!("{sign}{text}"));
        } else if key.ends_in(PATH_WORDS) || key.ends_in("cwd root") || key.has("directory") {
            self.is_elsewhere |= text.contains("://") && file_url_path(text).is_none();
            self.paths.push(file_url_path(text).unwrap_or_else(|| text.to_owned()).into());
        } else if key.ends_in("pattern regex regexp text string query term") {
            self.pattern = Some(text.to_owned());
            self.is_textual = !key.ends_in("query term");
            self.is_literal = key.ends_in("text string");
        } else {
            self.asks_for_contents |= key.ends_in("type target") && text == "content";
            self.is_elsewhere |= key.has(ELSEWHERE);
        }
    }
}

/// Returns whether the call is such a search, and so has been lowered.
pub fn lower(name: &Name, input: Json<'_>, to: &mut Lowering<'_>) -> Result<bool, Refusal> {
    let is_grep = name.effect == Some(Effect::Grep);
    let finds = name.effect == Some(Effect::Access(Operation::List)) && name.words.has("find");
    if !is_grep && !finds && name.effect != Some(Effect::Search) {
        return Ok(false);
    }
    let mut search = Search::default();
    input.each_string(|key, text| {
        if !text.is_empty() {
            search.note(&Words::of(key), text);
        }
        Ok(())
    })?;
    let has_path = !search.paths.is_empty();
    // `find_files_by_pattern` looks at names, and `find_in_files` does not.
    let is_of_names = name.words.has("name names glob")
        || name.words.has("file files") && !name.words.has("in content contents text");
    let is_of_contents = is_grep
        || search.asks_for_contents
        || !is_of_names && (name.words.has(CONTENTS) || has_path && name.words.has("code"));
    let is_local = !search.is_elsewhere
        && !name.words.has(ELSEWHERE)
        && (has_path || search.is_textual || name.words.has("files"));
    let Some(pattern) = search.pattern.filter(|_| is_of_contents && is_local) else {
        return Ok(false);
    };
    let mut options = [WITH_HIDDEN, &["--ignore-case"]].concat();
    options.extend((search.is_literal && !name.words.has("regex")).then_some("--fixed-strings"));
    to.search(&ripgrep(&options, &search.globs), &pattern, &search.paths)?;
    Ok(true)
}
