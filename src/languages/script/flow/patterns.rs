//! Searching, replacing and splitting, by plain text and by pattern.

use crate::follow::loader::can_take_apart;
use crate::model::secret_gap::holds_secret;
use std::rc::Rc;

use super::Flow;
use super::call::Call;
use super::operators::TEXT_BYTES;
use super::store::GLOBALS;
use super::value::{Regex, Text, Value};
use crate::follow::effort::{Effort, gap_in};
use crate::languages::script::language::Language::{Awk, Perl, Php, Python, Ruby};
use crate::languages::script::library::PatternAction;
use crate::model::pattern::{self, Pattern};
use crate::model::posix_regex::{self, Syntax};
use crate::model::value::{is_laid_out, join};

/// How many regular expressions are compiled for one program.
const REGEXES: usize = 64;
const GROUPS: [&str; 5] = ["$&", "$1", "$2", "$3", "$4"];

impl<'a> Flow<'a, '_> {
    pub(super) fn act_on_pattern(&mut self, action: PatternAction, call: &Call<'a>) -> Value<'a> {
        // `pattern.test(text)` is `text.match(pattern)`.
        let (subject, pattern) = match call.at(0) {
            Value::Regex(_) => (call.at(1), call.at(0)),
            subject => (subject, call.at(1)),
        };
        match action {
            PatternAction::Compile => {
                let flags = self.argument(call, 1, &["flags"]);
                let (letters, regex) =
                    (flags.known_text().unwrap_or(""), self.regex_of(call.at(0)));
                let ignores_case =
                    letters.contains('i') || matches!(flags, Value::Symbol(_) | Value::Unknown);
                Value::Regex(Regex { ignores_case, is_global: letters.contains('g'), ..regex })
            }
            PatternAction::Search => self.search(subject, pattern, ["", ""]),
            PatternAction::MatchStart => self.search(subject, pattern, ["^(?:", ")"]),
            PatternAction::MatchWhole => self.search(subject, pattern, ["^(?:", ")$"]),
            PatternAction::Wildcard => self.match_wildcard(subject, pattern),
            PatternAction::Replace { all } => {
                self.replace(subject, pattern, call.at(2), all && call.at(3) != Value::Number(1))
            }
            PatternAction::Substitute { all } => {
                let pattern = Value::Regex(self.regex_of(pattern));
                self.replace(subject, pattern, call.at(2), all)
            }
            PatternAction::Split => self.split(subject, pattern, call.at(2)),
            PatternAction::SplitAtPattern if self.language == Awk => {
                // awk's arrays count from one.
                let (fields, object) =
                    (self.split_fields(subject, pattern), self.store.new_scope(None));
                let (fields, exact) = self.items_of(fields);
                for (number, field) in (1..).zip(fields) {
                    let key = if exact { Value::Number(number) } else { Value::Unknown };
                    self.put_entry(Value::Object(object), key, field);
                }
                Value::Object(object)
            }
            PatternAction::SplitAtPattern => self.split_fields(subject, pattern),
            PatternAction::Partition
            | PatternAction::PartitionAtLast
            | PatternAction::SplitFromEnd => {
                let from_end = action != PatternAction::Partition;
                let (text, separator) =
                    (self.text_of(subject), pattern.known_text().unwrap_or(" "));
                let halves = if from_end {
                    text.text.rsplit_once(separator)
                } else {
                    text.text.split_once(separator)
                };
                let pieces = match (action, halves) {
                    (PatternAction::SplitFromEnd, _) if call.at(2) != Value::Number(1) => {
                        return self.split(subject, pattern, Value::Nothing);
                    }
                    (PatternAction::SplitFromEnd, _) => {
                        halves.map_or(vec![text.text], |(start, end)| vec![start, end])
                    }
                    (_, Some((start, end))) => vec![start, separator, end],
                    (_, None) if from_end => vec!["", "", text.text],
                    (_, None) => vec![text.text, "", ""],
                };
                self.pieces(text, pieces)
            }
            PatternAction::SplitLines => {
                let text = self.text_of(subject);
                self.pieces(text, text.text.lines().collect())
            }
        }
    }

    fn regex_of(&mut self, pattern: Value<'a>) -> Regex<'a> {
        if let Value::Regex(regex) = pattern {
            return regex;
        }
        let text = self.text_of(pattern).text;
        // PHP's patterns have delimiters and flags inside the string.
        let delimited = text.chars().next().filter(|_| self.language == Php);
        let parts =
            delimited.and_then(|delimiter| text[delimiter.len_utf8()..].rsplit_once(delimiter));
        let (pattern, flags) = parts.unwrap_or((text, ""));
        Regex { pattern, ignores_case: flags.contains('i'), is_global: false }
    }

    /// The compiled pattern, or else what to make of `subject` without it.
    fn compiled(
        &mut self,
        regex: Regex<'a>,
        subject: Text<'a>,
    ) -> Result<Rc<regex::Regex>, Value<'a>> {
        let both = [Value::Text(subject), Value::text(regex.pattern)];
        let can_match = subject.known().is_some() || can_take_apart(subject.text);
        if !can_match || gap_in(regex.pattern).is_some() {
            return Err(Value::gap(self.taint_of(&both[..1]).max(self.gap_of(&both))));
        }
        // Compiling costs more than all the rest.
        if self.effort == Effort::Literals {
            if holds_secret(subject.text) {
                self.needed = self.needed.max(Effort::Names);
                return Err(Value::Unknown);
            }
            self.has_unsifted_paths |= subject.looks_like_path();
            return Err(Value::gap(self.gap_of(&both).max(Effort::Names.gap())));
        }
        self.spend(8 + subject.text.len() / 16);
        let ignores_case = regex.ignores_case && self.language != Awk;
        let translate = |pattern: &str| match self.language {
            Awk => posix_regex::translate(pattern, Syntax::Extended),
            _ => Some(pattern.replace("\\Z", "$")),
        };
        let has_room = self.regexes.has_room(regex.pattern, ignores_case, REGEXES);
        let compiled =
            has_room.then(|| self.regexes.get(regex.pattern, ignores_case, translate)).flatten();
        compiled.ok_or_else(|| self.obscured(&both[..1]))
    }

    /// The groups of the first match, or nothing.
    fn search(
        &mut self,
        subject: Value<'a>,
        pattern: Value<'a>,
        [before, after]: [&str; 2],
    ) -> Value<'a> {
        let (subject, regex) = (self.text_of(subject), self.regex_of(pattern));
        let pattern = match before {
            "" => regex.pattern,
            _ => join(self.arena, &[before, regex.pattern, after]),
        };
        let variables: &[_] = if matches!(self.language, Perl | Ruby) { &GROUPS } else { &[] };
        let compiled = match self.compiled(Regex { pattern, ..regex }, subject) {
            Ok(compiled) => compiled,
            Err(gap) => {
                variables.iter().for_each(|name| self.store.set(GLOBALS, name, gap));
                return gap;
            }
        };
        let line = subject.text.strip_suffix('\n').unwrap_or(subject.text);
        let Some(captures) = compiled.captures(line) else {
            // The secret itself may match, so what depends on that is still followed.
            let is_open = subject.known().is_none() && self.printed.is_none();
            return if is_open { Value::Unknown } else { Value::Nothing };
        };
        let groups = captures.iter().map(|group| Some(subject.with(group?.as_str())));
        let groups: Vec<_> = groups.map(|group| group.unwrap_or(Value::Nothing)).collect();
        variables
            .iter()
            .zip(&groups)
            .for_each(|(name, &group)| self.store.set(GLOBALS, name, group));
        match self.language {
            Awk | Php => Value::Bool(true),
            Perl if groups.len() > 1 => self.store.new_list(groups[1..].into(), true),
            _ => self.store.new_list(groups, true),
        }
    }

    fn match_wildcard(&mut self, subject: Value<'a>, pattern: Value<'a>) -> Value<'a> {
        let compiled =
            pattern.known_text().map(|pattern| Pattern::new(pattern, pattern::Options::default()));
        let matches = |name: Value<'a>| {
            let name = name.as_text()?;
            let (compiled, known) = (compiled.as_ref()?, name.known()?);
            // A path object is matched from the right.
            let mut tails = known.match_indices('/').map(|(slash, _)| &known[slash + 1..]);
            Some(compiled.matches(known) || name.is_path && tails.any(|it| compiled.matches(it)))
        };
        if subject.is_list() {
            self.filtered(subject, |_, name| matches(name))
        } else {
            Value::truth(matches(subject))
        }
    }

    fn replace(
        &mut self,
        subject: Value<'a>,
        pattern: Value<'a>,
        replacement: Value<'a>,
        all: bool,
    ) -> Value<'a> {
        let (text, new) = (self.text_of(subject), self.text_of(replacement).text);
        if gap_in(text.text) == Some(text.text) {
            return Value::gap(self.gap_of(&[subject]));
        }
        self.spend(text.text.len() / 64);
        if text.text.len() > self.text_limit()
            || new.len().saturating_mul(text.text.len()) > TEXT_BYTES << 8
            || !matches!(replacement, Value::Text(_) | Value::Number(_))
        {
            return self.obscured(&[subject]);
        }
        let changed = match (pattern, pattern.known_text()) {
            (Value::Regex(regex), _) => match self.compiled(regex, text) {
                Ok(compiled) => {
                    let line =
                        text.text.strip_suffix('\n').filter(|_| !regex.pattern.contains("\\n"));
                    let (line, newline) = line.map_or((text.text, ""), |line| (line, "\n"));
                    let limit = usize::from(!all && !regex.is_global);
                    compiled.replacen(line, limit, self.expansion(new)).into_owned() + newline
                }
                Err(gap) => return gap,
            },
            (_, Some(old)) => text.text.replacen(old, new, if all { usize::MAX } else { 1 }),
            _ => return Value::gap(self.taint_of(&[subject, pattern, replacement])),
        };
        text.with(self.edited(&changed))
    }

    /// A replacement in the `regex` crate's syntax.
    fn expansion(&self, replacement: &str) -> String {
        let marker = if matches!(self.language, Python | Ruby | Awk) { '\\' } else { '$' };
        let (mut expansion, mut chars) = (String::new(), replacement.chars().peekable());
        while let Some(c) = chars.next() {
            match chars.next_if(|next| c == marker && (next.is_ascii_digit() || *next == '&')) {
                Some('&') => expansion.push_str("${0}"),
                Some(digit) => expansion.extend(['$', '{', digit, '}']),
                None if c == '&' && self.language == Awk => expansion.push_str("${0}"),
                None if c == '$' => expansion.push_str("$$"),
                None => expansion.push(c),
            }
        }
        expansion
    }

    /// Splits as awk and Perl do: at blanks, at one character, or at a pattern.
    pub(super) fn split_fields(&mut self, subject: Value<'a>, separator: Value<'a>) -> Value<'a> {
        let separator = match separator.known_text() {
            Some(" ") if matches!(self.language, Awk | Perl) => Value::Nothing,
            Some(text) if text.len() == 1 => separator,
            _ => Value::Regex(self.regex_of(separator)),
        };
        self.split(subject, separator, Value::Nothing)
    }

    fn split(&mut self, subject: Value<'a>, separator: Value<'a>, most: Value<'a>) -> Value<'a> {
        let text = self.text_of(subject);
        let most = most.number().filter(|_| self.language == Python);
        let most = most.and_then(|most| usize::try_from(most).ok());
        let pieces = match (separator, separator.known_text()) {
            (Value::Nothing, _) => text.text.split_whitespace().collect(),
            (_, Some("")) => text.text.split_inclusive(|_| true).collect(),
            (_, Some(separator)) => {
                text.text.splitn(most.map_or(usize::MAX, |most| most + 1), separator).collect()
            }
            // Records stay apart even if a gap comes with them.
            (Value::Regex(regex), _) if gap_in(text.text) != Some(text.text) => {
                match self.compiled(regex, Text::new(text.known().unwrap_or("/"))) {
                    Ok(compiled) => compiled.split(text.text).collect(),
                    Err(gap) => return self.store.new_list(vec![gap], false),
                }
            }
            _ => {
                let gap = Value::gap(self.taint_of(&[subject, separator]));
                return self.store.new_list(vec![gap], false);
            }
        };
        self.pieces(text, pieces)
    }

    fn pieces(&mut self, whole: Text<'a>, pieces: Vec<&'a str>) -> Value<'a> {
        self.spend(pieces.len());
        let whole = Text { is_path: false, ..whole };
        // A secret is one word among others, but splitting it alone may cut it anywhere.
        let is_apart = pieces.len() > 1
            && is_laid_out(whole.text)
            && Effort::needed_for(whole.text) == Effort::Literals;
        let exact = is_apart || whole.known().is_some();
        let piece = |piece| {
            whole.with(if exact || !holds_secret(piece) || can_take_apart(piece) {
                piece
            } else {
                self.edited(piece)
            })
        };
        let pieces = pieces.into_iter().map(piece).collect();
        self.store.new_list(pieces, exact)
    }
}
