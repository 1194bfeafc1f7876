//! Variables, references to them, and the functions that steer expansion or act on the world.

use super::functions::{self, replace_words};
use super::{Assignment, Make, Rank, Variable};
use crate::follow::recipe::{self, File};
use crate::follow::secret;
use crate::follow::text::{is_among, split_name};
use crate::model::access::Operation;
use crate::model::path;
use crate::model::value::{Content, Partial, Source, UNKNOWN, gap_for, is_known};
use crate::programs::common::matches_of;

/// The functions that take their whole text as one argument, commas and all.
const UNARY: &str =
    "shell eval info warning error wildcard abspath realpath value origin strip sort";

/// Where the first of `wanted` stands outside references. A comma must be outside any parentheses.
pub fn find_outside(text: &str, wanted: &[u8]) -> Option<usize> {
    let (mut depth, mut previous) = (0_usize, 0);
    text.bytes().position(|byte| {
        let is_found = depth == 0 && wanted.contains(&byte) && (previous, byte) != (b'\\', b'#');
        match byte {
            b'(' | b'{' if depth > 0 || previous == b'$' || wanted == b"," => depth += 1,
            b')' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = byte;
        is_found
    })
}

/// Whether `text` is empty or all blanks, if that can be told.
pub fn is_blank(text: &str) -> Option<bool> {
    let text = text.trim();
    let may_be_blank = text.split_whitespace().all(|word| Partial(word).may_be_empty());
    (text.is_empty() || !may_be_blank).then_some(may_be_blank)
}

/// What a `$` just before `text` refers to, and what follows that.
fn split_reference(text: &str) -> (&str, &str) {
    let (open, close) = match text.chars().next() {
        Some('(') => ('(', ')'),
        Some('{') => ('{', '}'),
        first => return text.split_at(first.map_or(0, char::len_utf8)),
    };
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    });
    end.map_or((&text[1..], ""), |end| (&text[1..end], &text[end + 1..]))
}

fn split_arguments(mut text: &str, most: usize) -> Vec<&str> {
    let mut arguments = Vec::new();
    while let Some(comma) = find_outside(text, b",").filter(|_| arguments.len() + 1 < most) {
        arguments.push(&text[..comma]);
        text = &text[comma + 1..];
    }
    arguments.push(text);
    arguments
}

impl<'a> Make<'a, '_> {
    pub(super) fn define(&mut self, name: &'a str, text: &'a str) {
        self.database
            .variables
            .insert(name, Variable { text, is_expanded: true, rank: Rank::File });
    }

    pub(super) fn assign(&mut self, assignment: Assignment<'a>) {
        let Assignment { name, operator, value, rank, is_exported } = assignment;
        let name = self.expand(name);
        if is_exported {
            self.database.exports.insert(name, true);
        }
        let is_set = self.is_set(name);
        let old = self.variable(name);
        let (text, is_expanded) = match operator {
            "?" if is_set => return,
            "+" if is_set => {
                let added = if old.is_expanded { self.expand(value) } else { value };
                (self.built([old.text, added].join(" ").trim_start()), old.is_expanded)
            }
            ":" | "::" | ":::" => (self.expand(value), true),
            "!" => (self.function("shell", value), true),
            _ => (value, false),
        };
        let keeps_inherited =
            rank == Rank::File && self.has_mode('e') && self.process.env(name).is_some();
        if rank >= old.rank && !keeps_inherited {
            self.database.variables.insert(name, Variable { text, is_expanded, rank });
        }
    }

    fn is_set(&mut self, name: &str) -> bool {
        self.database.variables.contains_key(name) || self.process.env(name).is_some()
    }

    pub(super) fn variable(&mut self, name: &str) -> Variable<'a> {
        self.database.variables.get(name).copied().unwrap_or_else(|| {
            let unset = if self.database.is_incomplete || !is_known(name) { UNKNOWN } else { "" };
            let text = self.process.env(name).unwrap_or(unset);
            Variable { text, is_expanded: true, rank: Rank::File }
        })
    }

    pub(super) fn value(&mut self, name: &str) -> &'a str {
        if let [b'@' | b'<' | b'^' | b'*', part @ (b'D' | b'F')] = name.as_bytes() {
            let parts =
                self.value(&name[..1]).split_whitespace().map(|word| match split_name(word) {
                    (_, file) if *part == b'F' => file,
                    ("", _) => ".",
                    (directory, _) => directory.trim_end_matches('/'),
                });
            return self.built(&Vec::from_iter(parts).join(" "));
        }
        let variable = self.variable(name);
        if variable.is_expanded { variable.text } else { self.expand(variable.text) }
    }

    /// Runs `body`, and then puts back the variables that `names` had.
    pub(super) fn preserving<T>(
        &mut self,
        names: &[&'a str],
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let saved =
            Vec::from_iter(names.iter().map(|name| self.database.variables.get(name).copied()));
        let result = body(self);
        for (&name, old) in names.iter().zip(saved) {
            match old {
                Some(old) => self.database.variables.insert(name, old),
                None => self.database.variables.remove(name),
            };
        }
        result
    }

    fn built(&mut self, text: &str) -> &'a str {
        if self.database.allowance.spend(text.len()) { self.keep(text) } else { UNKNOWN }
    }

    pub(super) fn expand(&mut self, mut text: &'a str) -> &'a str {
        if !self.database.allowance.spend(text.len()) {
            return UNKNOWN;
        }
        if !text.contains('$') {
            return text;
        }
        let mut expansion = String::new();
        while let Some((before, rest)) = text.split_once('$') {
            let (reference, after) = split_reference(rest);
            let value = self.nested(|make| make.resolve(reference));
            let Some(value) = value.filter(|it| self.database.allowance.spend(it.len())) else {
                return UNKNOWN;
            };
            expansion.extend([before, value]);
            text = after;
        }
        self.built(&(expansion + text))
    }

    fn resolve(&mut self, mut reference: &'a str) -> &'a str {
        if reference == "$" {
            return reference;
        }
        if reference.contains("\\\n") {
            reference = self.keep(&reference.replace("\\\n", " "));
        }
        if let Some((name, rest)) = reference.split_once([' ', '\t'])
            && !name.is_empty()
            && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        {
            return self.function(name, rest.trim_start());
        }
        let name = self.expand(reference);
        let substitution =
            name.split_once(':').and_then(|(name, rest)| Some((name, rest.split_once('=')?)));
        let Some((name, (from, to))) = substitution else { return self.value(name) };
        let stem = if from.contains('%') { "" } else { "%" };
        let words = self.value(name);
        if !self.database.allowance.spend(words.len().saturating_mul(to.len()) / 8) {
            return UNKNOWN;
        }
        self.built(&replace_words(&[stem, from].concat(), &[stem, to].concat(), words))
    }

    fn function(&mut self, name: &str, text: &'a str) -> &'a str {
        let most = match name {
            _ if is_among(name, UNARY) => 1,
            "file" | "addprefix" | "addsuffix" | "filter" | "filter-out" | "findstring" => 2,
            "call" | "or" | "and" => usize::MAX,
            _ => 3,
        };
        let arguments = split_arguments(text, most);
        match (name, &arguments[..]) {
            ("if", [test, branches @ ..]) => match is_blank(self.expand(test)) {
                Some(is_blank) => self.expand(branches.get(usize::from(is_blank)).unwrap_or(&"")),
                None => self.doubtful(branches),
            },
            ("or" | "and", _) => {
                let mut last = "";
                for (index, argument) in arguments.iter().enumerate() {
                    last = self.expand(argument.trim());
                    match is_blank(last) {
                        Some(is_blank) if is_blank == (name == "and") => break,
                        Some(_) => {}
                        None => return self.doubtful(&arguments[index + 1..]),
                    }
                }
                last
            }
            ("foreach", &[variable, list, body]) => {
                let (variable, list) = (self.expand(variable).trim(), self.expand(list));
                let results = self.preserving(&[variable], |make| {
                    Vec::from_iter(list.split_whitespace().map(|word| {
                        make.define(variable, word);
                        make.expand(body)
                    }))
                });
                self.built(&results.join(" "))
            }
            _ => {
                let arguments = Vec::from_iter(arguments.iter().map(|text| self.expand(text)));
                if self.database.allowance.is_spent() {
                    UNKNOWN
                } else {
                    self.apply(name, &arguments)
                }
            }
        }
    }

    /// The value of one of `branches`. In the call's own text, what each of them runs counts.
    fn doubtful(&mut self, branches: &[&'a str]) -> &'a str {
        if self.in_project.is_none() {
            branches.iter().for_each(|branch| _ = self.expand(branch));
        }
        UNKNOWN
    }

    fn apply(&mut self, name: &str, arguments: &[&'a str]) -> &'a str {
        let first = arguments[0];
        match name {
            "call" => return self.call(arguments),
            "value" => return self.variable(first).text,
            "origin" => return self.origin(first),
            "file" => return self.file(first, arguments.get(1).unwrap_or(&"")),
            "shell" => {
                let (shell, command) = (self.shell(), self.word(first));
                let output = recipe::output_of(self.process, &shell, command);
                return self.built(&output.replace('\n', " "));
            }
            "eval" => self.read(first),
            "info" => self.show(first),
            "warning" | "error" => secret::shown(self.process, first),
            "wildcard" | "realpath" | "abspath" if is_known(first) => {
                let mut names = self.file_names(first);
                names.retain(|file| name == "abspath" || self.exists(file));
                let spell = |file: &'a str| match name {
                    "wildcard" => file.into(),
                    _ => path::normalize(self.process.absolute(file)),
                };
                let names = Vec::from_iter(names.into_iter().map(spell));
                return self.built(&names.join(" "));
            }
            _ => {
                let result = self.database.allowance.spend(functions::cost(name, arguments));
                return match result.then(|| functions::apply(name, arguments)).flatten() {
                    Some(result) => self.built(&result),
                    None => gap_for(&arguments.concat()),
                };
            }
        }
        ""
    }

    fn call(&mut self, arguments: &[&'a str]) -> &'a str {
        // An outer call's further arguments are hidden.
        let numbers = 0..arguments.len().max(10);
        let names = Vec::from_iter(numbers.map(|number| self.keep(&number.to_string())));
        self.preserving(&names, |make| {
            for (index, name) in names.iter().enumerate() {
                make.define(name, arguments.get(index).unwrap_or(&""));
            }
            make.value(arguments[0].trim())
        })
    }

    fn origin(&mut self, name: &str) -> &'a str {
        match self.database.variables.get(name).map(|variable| variable.rank) {
            Some(Rank::File) => "file",
            Some(Rank::CommandLine) => "command line",
            Some(Rank::Override) => "override",
            None if self.is_set(name) => "environment",
            None => "undefined",
        }
    }

    fn file(&mut self, target: &'a str, text: &'a str) -> &'a str {
        let file = self.word(target.trim_start_matches(['<', '>']).trim());
        if target.starts_with('>') {
            let content = Content::exact(self.keep(&format!("{text}\n")), Source::Call);
            self.process.write_file(file, content, target.starts_with(">>"));
            return "";
        }
        self.process.touch(file, Operation::Load);
        File::read(self.process, file)
            .and_then(|it| it.texts.last().copied())
            .unwrap_or(UNKNOWN)
            .trim_end()
    }

    /// The words of `text` as files, with wildcards matched.
    pub(super) fn file_names(&mut self, text: &'a str) -> Vec<&'a str> {
        let mut names = Vec::new();
        for name in text.split_whitespace() {
            let name = name.strip_prefix("./").filter(|rest| !rest.is_empty()).unwrap_or(name);
            let word = self.word(name);
            let matches = matches_of(self.process, word);
            names
                .extend(matches.iter().map(|it| it.text).chain(matches.is_empty().then_some(name)));
        }
        names
    }
}
