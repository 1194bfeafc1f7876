//! What is assumed of a function that is in no table.
//!
//! Its name is the only evidence. One named for loading is taken to read the files it is given,
//! and one named for saving to write them. One named for testing or reporting opens nothing. Any
//! other that is handed a protected file by name leaves the call unresolved.

use smallvec::SmallVec;

use super::Flow;
use super::call::Call;
use super::value::{Stream, Text, Value};
use crate::follow::doubt::{self, READ_OR_WRITE};
use crate::follow::effort::{Effort, is_gap};
use crate::model::access::{Operation, Permission};
use crate::model::value::UNKNOWN;
use crate::workspace::Kind;

/// Words for testing, reporting, working on a name, and keeping it in a collection.
const HARMLESS: &str = "accepts allow allowed allows assert attribute basename be blocked can \
    casecmp category check classify cmdline color colored compare contain contains critical debug \
    defaults denied deny describe difference dig dirname dumps echo emit encode ends eq equal \
    equals error escape exception exclude excluded excludes exists expect ext extension extname \
    fail fileparse fnmatch forbidden format fromkeys has header hidden icon ignore ignored ignores \
    includes indent info insert inspect intersection is isdisjoint issubset issuperset it join \
    label language like log logger looks match matcher matches member micromatch mime minimatch \
    mock needs normalise normalize ok option parametrize patch pattern permitted picomatch pp \
    pprint print property protected quote raises redact refute regex relative resolve sanitize \
    secho sensitive setattr should skip slugify splice split starts stat stringify strip \
    substitute subtract suffix test update warn warning which";
/// These outweigh a harmless word that follows them, as in `read_log`.
const OPENING: &str = "load open parse read slurp upload";
/// Named arguments that hold text, unless they are named for files too.
const TEXT_OPTIONS: &str = "arcname default description example expected help id label message \
    metavar msg name placeholder prefix reason text title value";
/// What comes before a chain of matchers, as in `expect(a).not.toBe(b)`.
const EXPECTING: [&str; 3] = ["expect", "assertThat", "assert_that"];
/// Modules and objects, none of whose functions takes a file's name.
const PURE: &str = "$stderr Array Blob Buffer Headers Intl JSON Math Number Object Promise Reflect \
    STDERR String Symbol URLSearchParams assert base64 binascii bisect btoa chalk collections \
    console crypto dataclasses datetime decimal dict encodeURI encodeURIComponent enum fnmatch \
    gettext heapq hmac html itertools math memoryview operator parseFloat parseInt process \
    querystring random set shlex slice statistics str string struct structuredClone textwrap time \
    typing unicodedata url util uuid zlib";
const SAVING: &str = "dump export imsave imwrite save savefig savetxt savez write";
/// What follows `to` in the name of a function that saves.
const FORMATS: &str = "csv disk excel feather file hdf html json latex markdown netcdf parquet \
    pickle stata xml yaml zarr";
const LOADING: &str = "attach cat dotenv fetch file fromfile genfromtxt imread load loadtxt open parse \
    read reader slurp upload urlopen";
const PATH_OPTIONS: &str = "file filename files input path source src";
const DECODING: &str = "decode decompress decrypt inflate loads rot to_bytes uncompress unescape unhex \
    unpack unzip";

/// The words of a function's own name, in `snake_case` or `camelCase`.
fn words_of(name: &str) -> impl Iterator<Item = &[u8]> {
    let name = name.rsplit(['.', ':']).next().unwrap_or(name).as_bytes();
    name.chunk_by(|before, after| {
        before.is_ascii_alphabetic()
            && (after.is_ascii_lowercase()
                || (before.is_ascii_uppercase() && after.is_ascii_uppercase()))
    })
    .filter(|word| word[0].is_ascii_alphabetic())
}

fn is_listed(word: &[u8], words: &str) -> bool {
    words.split(' ').any(|listed| word.eq_ignore_ascii_case(listed.as_bytes()))
}

fn is_named_for(name: &str, words: &str) -> bool {
    words_of(name).any(|word| is_listed(word, words))
}

fn starts_with_any(name: &str, words: &str) -> bool {
    words_of(name).next().is_some_and(|word| is_listed(word, words))
}

fn opens_nothing(function: &str) -> bool {
    is_named_for(function, HARMLESS) && !starts_with_any(function, OPENING)
        || PURE.split(' ').any(|module| function.split('.').next() == Some(module))
}

fn is_text_option(name: &str) -> bool {
    (is_named_for(name, TEXT_OPTIONS) || is_named_for(name, HARMLESS))
        && !is_named_for(name, PATH_OPTIONS)
}

impl<'a> Flow<'a, '_> {
    pub(super) fn call_unknown(&mut self, receiver: Value<'a>, call: &Call<'a>) -> Value<'a> {
        if call.name.rsplit('.').next().is_some_and(|name| EXPECTING.contains(&name)) {
            call.values.iter().for_each(|&value| self.escape_all(value, Value::Unknown));
            return Value::Symbol("assert");
        }
        if let Some(result) = self.call_handed_over(call) {
            return result;
        }
        if call.values.iter().any(|value| matches!(value, Value::Stream(Stream::Reading(_)))) {
            self.loader.give_up(self.process);
        }
        let with_secrets = self.pass_secrets(receiver, call);
        let mut given = call.values.clone();
        given.extend(call.named.iter().map(|named| named.1));
        let is_own_data = matches!(receiver, Value::Text(_) | Value::List(_) | Value::Regex(_))
            && !receiver.is_opaque();
        // `write_file(path, contents)` and `execute(statement, values)`.
        let takes_data = matches!(call.at(0), Value::Text(first) if {
            let is_path = first.is_path || first.looks_like_path();
            let has_placeholder = first.text.contains(['?', '%', '$']);
            is_path && starts_with_any(call.name, "write")
                || has_placeholder && starts_with_any(call.name, "execute executemany query")
        });
        let mut has_function = false;
        for (position, &value) in given.iter().enumerate() {
            has_function |= self.parts(value).iter().any(|part| matches!(part, Value::Function(_)));
            // What is dumped comes first, and where it goes second.
            let is_dumped = position == 0 && call.name.ends_with("dump");
            let name = position.checked_sub(call.values.len()).map(|at| call.named[at].0);
            let is_data = is_own_data || is_dumped || (position > 0 && takes_data);
            if is_data || name.is_some_and(is_text_option) {
                continue;
            }
            for text in
                self.possible_paths(value, name.is_none()).into_iter().filter_map(Value::as_text)
            {
                self.hand_over(call.name, text);
            }
        }
        given.push(receiver);
        self.report_piped_files(&given);
        self.copy_piped_secrets(&given);
        if has_function {
            self.escape_among(&given);
        }
        match receiver {
            Value::List(list) => {
                let list = self.store.changing(list, call.values.len());
                list.exact = false;
                list.items
                    .extend(call.values.iter().filter(|value| matches!(value, Value::Text(_))));
            }
            Value::Object(object) => {
                self.store.scopes[object.0].is_vague = true;
                if let ("update" | "merge", other @ Value::Object(_)) = (call.name, call.at(0)) {
                    self.merge(object, other);
                }
            }
            _ => {}
        }
        if let Some(result) = with_secrets {
            return result;
        }
        let given = self.without_secrets(&given);
        let decodes =
            || DECODING.split(' ').any(|word| call.name.to_ascii_lowercase().contains(word));
        // Any method of a word, or of a list of its letters, may spell another.
        let is_word = |text: Text<'_>| {
            !text.is_path && text.known().is_some_and(|text| !text.contains(char::is_whitespace))
        };
        let is_letter = |part: &Value<'a>| part.known_text().is_some_and(|text| text.len() == 1);
        let is_string_method = match receiver {
            Value::Text(text) => is_word(text),
            Value::List(_) => self.parts(receiver).iter().all(is_letter),
            _ => false,
        };
        if matches!(receiver, Value::Number(_)) && decodes() {
            return Value::gap(self.obscured_gap());
        }
        if is_string_method || (self.effort > Effort::Literals && decodes()) {
            return self.obscured(&given);
        }
        self.unknown_result(call.name, &given)
    }

    /// What a function that is in no table makes of `given`.
    fn unknown_result(&mut self, function: &str, given: &[Value<'a>]) -> Value<'a> {
        let mut results = vec![Value::gap(self.gap_if_refused(given, &[Permission::Read]))];
        // One that loads a file gives what is in it.
        let may_give_back = self.provenance.reports_doubt() && !is_named_for(function, LOADING);
        if may_give_back && self.effort > Effort::Literals {
            for part in Vec::from_iter(given.iter().flat_map(|&value| self.parts(value))) {
                if matches!(part, Value::Text(text) if doubt::may_come_back(self.process, text.text))
                {
                    results.push(part);
                }
            }
        }
        self.any_of(&results)
    }

    /// Of an object's members, only options that are named for files count.
    fn possible_paths(&self, value: Value<'a>, may_be_options: bool) -> SmallVec<[Value<'a>; 4]> {
        let Value::Object(object) = value else { return self.parts(value) };
        let options = self.store.entries(object).take(if may_be_options { 16 } else { 0 });
        options.filter(|(key, _)| is_named_for(key, PATH_OPTIONS)).map(|entry| entry.1).collect()
    }

    /// A function that is handed over with a list may be called with its items.
    fn escape_among(&mut self, given: &[Value<'a>]) {
        let mut items = vec![Value::Unknown];
        for &value in given.iter().filter(|value| matches!(value, Value::List(_))) {
            items.extend(self.items_of(value).0);
        }
        let argument = self.any_of(&items);
        given.iter().for_each(|&value| self.escape_all(value, argument));
    }

    fn hand_over(&mut self, function: &'a str, text: Text<'a>) {
        let is_pending = text.listed && text.known().is_none();
        if !(is_pending || text.is_path || text.looks_like_path()) || opens_nothing(function) {
            return;
        }
        let converts = starts_with_any(function, "to") && is_named_for(function, FORMATS);
        let saves = converts || is_named_for(function, SAVING);
        let loads =
            is_named_for(function, LOADING) && !converts && !starts_with_any(function, SAVING);
        if saves && !loads {
            return self.touch(Value::Text(text), Operation::Write);
        }
        // Of the names that a listing gives, most are only shown or counted.
        let is_spelled_out = !text.listed && text.known().is_some();
        if !(loads || is_spelled_out && self.provenance.counts_possible_accesses()) {
            return;
        }
        let Some(file) = self.paths(Value::Text(text)).pop() else { return };
        let is_at_stake = self.process.is_denied(file.text, Permission::Read)
            && self.process.workspace().kind(self.process.absolute(file.text)) == Some(Kind::File);
        if is_at_stake && loads {
            self.read_unless_loaded(file);
        } else if is_at_stake {
            let function = if function.is_empty() { "a function" } else { function };
            let reason = format!("it hands {} to {function}, which may open it", file.text);
            self.unresolved(file.text, &reason);
        }
    }

    pub(super) fn is_protected(&mut self, text: Text<'a>) -> bool {
        self.is_refused(text, READ_OR_WRITE)
    }

    /// Whether `text` is or mentions a name that lacks any of `permissions`.
    fn is_refused(&mut self, text: Text<'a>, permissions: &[Permission]) -> bool {
        // A listing may give a size or a date beside each name.
        let words = text
            .text
            .split(|c: char| c.is_whitespace() || c == ':' || is_gap(c))
            .filter(|_| text.listed);
        let is_name = |name: &&str| !name.is_empty() && name.len() < 1024 && !name.contains('\n');
        text.known().map(str::trim_end).into_iter().chain(words).filter(is_name).any(|name| {
            self.spend(16);
            doubt::is_refused(self.process, name, permissions)
                || !text.listed && doubt::mentions_refused(self.process, name, permissions)
        })
    }

    /// The gap for something made from `values`: obscured if a protected name is among them.
    pub(super) fn taint_of(&mut self, values: &[Value<'a>]) -> &'static str {
        self.gap_if_refused(values, READ_OR_WRITE)
    }

    fn gap_if_refused(&mut self, values: &[Value<'a>], permissions: &[Permission]) -> &'static str {
        let gap = self.gap_of(values);
        if gap != UNKNOWN {
            return gap;
        }
        for &value in values {
            for part in self.parts(value).into_iter().filter(|part| !part.is_opaque()) {
                match part {
                    Value::Text(_) if self.effort == Effort::Literals => {
                        return Effort::Names.gap();
                    }
                    Value::Text(text) if self.is_refused(text, permissions) => {
                        return self.obscured_gap();
                    }
                    _ => {}
                }
            }
        }
        UNKNOWN
    }

    /// What an operation that is not followed makes of the text in `values`.
    pub(super) fn obscured(&mut self, values: &[Value<'a>]) -> Value<'a> {
        let is_literal = |part: &Value<'a>| matches!(part, Value::Text(text) if !text.listed && text.known().is_some());
        let gap = self.taint_of(values);
        // Once files are read, their text cannot be told from the code's own.
        let has_literal = self.effort < Effort::Contents
            && values.iter().any(|&value| self.parts(value).iter().any(is_literal));
        Value::gap(if has_literal { gap.max(self.obscured_gap()) } else { gap })
    }
}
