//! Field splitting and pathname expansion.

use smallvec::SmallVec;

use super::zsh::{self, Extended};
use super::{Interpreter, Piece, Reading};
use crate::follow::Process;
use crate::languages::shell::analysis::separators::Separators;
use crate::languages::shell::analysis::state::Options;
use crate::languages::shell::analysis::variable::{Value, union};
use crate::model::access::Operation;
use crate::model::limits::{self, Limit};
use crate::model::pattern;
use crate::model::value::{Arg, UNKNOWN, is_known};
use crate::workspace::glob;

const DEFAULT_SEPARATORS: &[&str] = &[" \t\n"];

/// Divides a reading into fields at the characters of `ifs`. `None` if there are too many.
fn split<'a>(reading: &[Piece<'a>], ifs: &str) -> Option<SmallVec<[Reading<'a>; 1]>> {
    let separators = Separators::new(ifs);
    let mut fields = SmallVec::new();
    let mut field = Reading::new();
    // White space that has just ended a field absorbs one other separator after it.
    let mut just_ended = false;
    for &piece in reading {
        // Elements are joined by the first separator before they are split.
        let keeps_empty = || piece.splits && ifs.starts_with(|c: char| !c.is_ascii_whitespace());
        if piece.starts_field && (!field.is_empty() || keeps_empty() && !just_ended) {
            fields.push(std::mem::take(&mut field));
        }
        just_ended &= !piece.starts_field;
        if !piece.splits {
            field.extend((!piece.globs || !piece.text.is_empty()).then_some(piece));
            continue;
        }
        let is_separator = |c: char| separators.contains(c);
        for chunk in piece.text.split_inclusive(is_separator) {
            let text = chunk.strip_suffix(is_separator).unwrap_or(chunk);
            field.extend((!text.is_empty()).then_some(Piece { text, ..piece }));
            let Some(separator) = chunk[text.len()..].chars().next() else { continue };
            let (is_space, has_text) = (separator.is_ascii_whitespace(), !field.is_empty());
            if has_text || !is_space && !just_ended {
                fields.push(std::mem::take(&mut field));
            }
            just_ended = is_space && (has_text || just_ended);
            if fields.len() > limits::WORDS {
                return None;
            }
        }
    }
    fields.extend((!field.is_empty()).then_some(field));
    Some(fields)
}

impl<'a> Interpreter<'a> {
    /// Gives `found` the fields of a reading, once for each `IFS` and directory that matters.
    pub(super) fn fields_of(
        &mut self,
        reading: &[Piece<'a>],
        qualifiers: Option<&'a str>,
        at: Arg<'a>,
        found: &mut dyn FnMut(&'a [Arg<'a>]),
    ) {
        let splits = reading.iter().any(|piece| piece.splits);
        let separators = if splits { self.field_separators() } else { &[""] };
        for (index, separators) in separators.iter().enumerate() {
            if index > 0 && self.is_halted() {
                return;
            }
            let Some(fields) = split(reading, separators) else { return self.halt(Limit::Words) };
            let patterns: SmallVec<[_; 1]> =
                fields.iter().map(|field| self.pattern_of(field, qualifiers)).collect();
            let directories = self.state.directories;
            let count = if patterns.iter().any(Option::is_some) { directories.len() } else { 1 };
            for &directory in &directories[..count] {
                let mut args = Vec::new();
                for (field, pattern) in fields.iter().zip(&patterns) {
                    let texts: SmallVec<[_; 3]> = field.iter().map(|piece| piece.text).collect();
                    let word = at.with(self.concat(&texts));
                    match pattern {
                        Some(pattern) => self.in_directory(directory, |shell| {
                            shell.glob(pattern, qualifiers, word, &mut args)
                        }),
                        None => args.push(word),
                    }
                    if args.len() > limits::WORDS {
                        return self.halt(Limit::Words);
                    }
                }
                found(self.arena.alloc_slice_copy(&args));
            }
        }
    }

    /// The values that `IFS` may have.
    pub fn field_separators(&self) -> &'a [&'a str] {
        match self.lookup("IFS").elements.first() {
            Some(value) if value.texts.iter().all(|text| is_known(text)) => value.texts,
            Some(value) => union(self.arena, value.texts, DEFAULT_SEPARATORS),
            None => DEFAULT_SEPARATORS,
        }
    }

    /// The field as a pattern, if it has an active wildcard.
    fn pattern_of(&self, field: &[Piece<'a>], qualifiers: Option<&str>) -> Option<String> {
        let is_extended = self.has_option(Options::ZSH | Options::EXTENDED_GLOB);
        let has_operator =
            |piece: &Piece<'a>| is_extended && piece.globs && piece.text.contains(['^', '#']);
        let may_be_active = |piece: &Piece<'a>| {
            piece.globs && piece.text.contains(['*', '?', '[', '(', '<']) || has_operator(piece)
        };
        if self.has_option(Options::NOGLOB)
            || qualifiers.is_none() && !field.iter().any(may_be_active)
        {
            return None;
        }
        let mut text = String::new();
        for piece in field {
            match piece.globs {
                true if self.is_zsh() => zsh::push_pattern(&mut text, piece.text),
                true => text.push_str(piece.text),
                false if is_extended => zsh::push_quoted(&mut text, piece.text),
                false => pattern::push_escaped(&mut text, piece.text),
            }
        }
        let is_active = pattern::has_wildcard(&text, true) || field.iter().any(has_operator);
        (qualifiers.is_some() || is_active).then_some(text)
    }

    /// Appends the matches of `pattern`, or `word` itself if there are none.
    fn glob(
        &mut self,
        pattern: &str,
        qualifiers: Option<&'a str>,
        word: Arg<'a>,
        args: &mut Vec<Arg<'a>>,
    ) {
        let shell = self.state.options;
        let extended =
            shell.contains(Options::ZSH | Options::EXTENDED_GLOB).then(|| Extended::parse(pattern));
        let extended = match extended.transpose() {
            Ok(extended) => extended,
            Err(limit) => return self.halt(limit),
        };
        let pattern = extended.as_ref().map_or(pattern, |extended| &extended.pattern);
        let ignored =
            self.state.variables.get("GLOBIGNORE").map(|variable| variable.value(self.arena));
        let options = glob::Options {
            dotglob: shell.contains(Options::DOTGLOB)
                || ignored.is_some_and(|ignored| ignored.texts != [""])
                || qualifiers.is_some_and(|qualifiers| qualifiers.contains('D')),
            globstar: shell.contains(Options::GLOBSTAR),
            extglob: true,
            nocaseglob: shell.contains(Options::NOCASEGLOB)
                || extended.as_ref().is_some_and(|extended| extended.ignores_case),
        };
        let pattern = match pattern.starts_with("/proc/") {
            true => self.join_cwd(self.arena.alloc_str(pattern)),
            false => pattern,
        };
        // An unknown directory may be this one, and `"$dir"/.env*` says enough by itself.
        let below_gap = pattern.strip_prefix(UNKNOWN).and_then(|rest| rest.strip_prefix('/'));
        let below_gap = below_gap.filter(|rest| {
            rest.starts_with(|c: char| c == '.' || c.is_alphanumeric())
                && self.provenance.counts_possible_accesses()
        });
        let mut expansion =
            match glob::expand(self.workspace, self.cwd, below_gap.unwrap_or(pattern), options) {
                Ok(expansion) => expansion,
                Err(limit) => return self.halt(limit),
            };
        if below_gap.is_none() && pattern::has_wildcard(pattern, true) {
            let named = expansion.named_directory.as_str();
            let directory = if named.is_empty() { "." } else { self.arena.alloc_str(named) };
            self.touch(word.with(directory), Operation::List);
        }
        for text in ignored.and_then(Value::known).iter().flat_map(|list| list.split(':')) {
            let options = pattern::Options { stop_at_slash: true, ..pattern::Options::default() };
            let ignored = pattern::Pattern::new(text, options);
            expansion.matches.retain(|found| !ignored.matches(found));
        }
        let is_kept = |found: &&String| extended.as_ref().is_none_or(|it| it.keeps(found));
        let (start, kept) = (args.len(), expansion.matches.iter().filter(is_kept));
        args.extend(kept.map(|found| word.with(self.arena.alloc_str(found)).as_listed()));
        if let Some(qualifiers) = qualifiers {
            let matches = args.split_off(start);
            args.extend(self.qualify(matches, qualifiers, word));
        }
        let is_dropped = shell.contains(Options::NULLGLOB)
            || qualifiers.is_some_and(|qualifiers| qualifiers.contains('N'));
        if args.len() == start && !(is_dropped && is_known(word.text)) || below_gap.is_some() {
            args.push(Arg { listed: word.listed || is_known(word.text), ..word });
        }
    }
}
