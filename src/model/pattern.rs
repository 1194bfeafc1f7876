//! `fnmatch` patterns, as shells, `find`, `grep --include` and git pathspecs use them.
//!
//! A pattern becomes a list of steps, and a match follows every way through them at once, so
//! nothing is ever retried.

mod bracket;
mod compile;
mod regex_budget;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::model::limits::{self, Limit};
use bracket::Bracket;
pub use regex_budget::RegexBudget;

/// The most steps, at worst, of a match that [`Pattern::can_afford`].
const MATCH_STEPS: usize = 1 << 28;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub ignore_case: bool,
    /// `?( )`, `*( )`, `+( )`, `@( )` and `!( )`.
    pub extglob: bool,
    /// Wildcards stop at `/`, except that `**` crosses it as in gitignore.
    pub stop_at_slash: bool,
}

/// A compiled pattern. A backslash quotes the next character.
#[derive(Clone, Debug)]
pub struct Pattern {
    steps: Vec<Step>,
    options: Options,
}

#[derive(Clone, Debug)]
enum Step {
    Character(char),
    Any,
    Bracket(Box<Bracket>),
    Star {
        crosses_slash: bool,
    },
    /// Goes on both to the next step and to this one.
    Fork(usize),
    Jump(usize),
    /// Skips any text that the steps from here to their `Accept` do not match, then goes to this.
    Not(usize),
    Accept,
}

impl Pattern {
    pub fn new(pattern: &str, options: Options) -> Self {
        Self { steps: compile::steps(pattern, options), options }
    }

    /// As [`Self::new`] for a pattern that is matched against file names. Each `!( )` keeps a table
    /// of where it can end, so their number is limited.
    pub fn for_names(pattern: &str, options: Options) -> Result<Self, Limit> {
        let pattern = Self::new(pattern, options);
        if pattern.negations() > limits::NESTING { Err(Limit::Nesting) } else { Ok(pattern) }
    }

    /// Whether matching text of any length is sure to be quick. A `!( )` may be tried between any
    /// two positions.
    pub fn can_afford(&self, text: &str) -> bool {
        let negations = self.negations();
        let positions = (text.len() + 1).saturating_pow(1 + negations.min(2) as u32);
        negations <= limits::NESTING && positions.saturating_mul(self.steps.len()) <= MATCH_STEPS
    }

    fn negations(&self) -> usize {
        self.steps.iter().filter(|step| matches!(step, Step::Not(_))).count()
    }

    /// Whether the whole of `text` matches. Never exponential.
    pub fn matches(&self, text: &str) -> bool {
        self.has_ending_of(text)
            && (self.is_only_ending() || Search::new(self, text, false).matches())
    }

    /// As [`Self::matches`], but no wildcard may stand at a leading dot.
    pub fn matches_visible(&self, name: &str) -> bool {
        match name.starts_with('.') {
            true => self.has_ending_of(name) && Search::new(self, name, true).matches(),
            false => self.matches(name),
        }
    }

    /// The length in bytes of each prefix of `text` that matches, shortest first.
    pub fn matching_prefixes(&self, text: &str) -> Vec<usize> {
        let mut lengths = Vec::new();
        Search::new(self, text, false).run(0..self.steps.len(), 0, &mut |end| lengths.push(end));
        lengths
    }

    /// Whether `text` ends in the plain characters that the pattern does. A walk tries `*.rs` on
    /// every name, and this turns most of them away.
    fn has_ending_of(&self, text: &str) -> bool {
        let mut characters = text.chars().rev().map(|it| fold(it, self.options.ignore_case));
        // The slash of `**/` is optional.
        let mut ending = self.steps.iter().rev().skip(1).map_while(|step| match *step {
            Step::Character(wanted) if wanted != '/' => Some(wanted),
            _ => None,
        });
        ending.all(|wanted| characters.next() == Some(wanted))
    }

    /// Whether the pattern is like `*.rs`, so that [`Self::has_ending_of`] says all.
    fn is_only_ending(&self) -> bool {
        let [Step::Star { .. }, ending @ .., Step::Accept] = &*self.steps else { return false };
        !self.options.stop_at_slash
            && ending.iter().all(|step| matches!(*step, Step::Character(it) if it != '/'))
    }

    /// The step that follows when the one at `index` takes `character`.
    #[inline]
    fn after(&self, index: usize, character: char) -> Option<usize> {
        let Options { ignore_case, stop_at_slash, .. } = self.options;
        let is_barrier = stop_at_slash && character == '/';
        let fits = match &self.steps[index] {
            Step::Character(wanted) => *wanted == fold(character, ignore_case),
            Step::Any => !is_barrier,
            Step::Bracket(bracket) => !is_barrier && bracket.contains(character, ignore_case),
            Step::Star { crosses_slash } => {
                return (*crosses_slash || !is_barrier).then_some(index);
            }
            _ => false,
        };
        fits.then_some(index + 1)
    }
}

type Indices = SmallVec<[usize; 16]>;

/// One pattern against one text.
struct Search<'s> {
    pattern: &'s Pattern,
    text: &'s str,
    hides_first: bool,
    depth: usize,
    /// For each step, the round in which it was last taken. A run never enters the steps of a `Not`
    /// within it, so all runs share this.
    visited_in: Indices,
    rounds: usize,
    /// Where each nested `Not` can end, by its step and start. Without this, nesting multiplies.
    negations: FxHashMap<(usize, usize), Rc<[usize]>>,
}

impl<'s> Search<'s> {
    fn new(pattern: &'s Pattern, text: &'s str, hides_first: bool) -> Self {
        let visited_in = smallvec![0; pattern.steps.len()];
        Self {
            pattern,
            text,
            hides_first,
            depth: 0,
            visited_in,
            rounds: 0,
            negations: FxHashMap::default(),
        }
    }

    fn matches(mut self) -> bool {
        let mut last = None;
        self.run(0..self.pattern.steps.len(), 0, &mut |end| last = Some(end));
        last == Some(self.text.len())
    }

    /// Calls `accept` with each position, in order, that `steps` can reach from `position`.
    fn run(
        &mut self,
        steps: std::ops::Range<usize>,
        mut position: usize,
        accept: &mut dyn FnMut(usize),
    ) {
        let pattern = self.pattern;
        let mut current: &mut Indices = &mut smallvec![steps.start];
        let mut next = &mut Indices::new();
        // The positions and steps at which a `Not` goes on.
        let mut resumptions = std::collections::BTreeSet::new();
        loop {
            self.rounds += 1;
            let round = self.rounds;
            let character = self.text[position..].chars().next();
            while resumptions.first().is_some_and(|&(at, _)| at == position) {
                current.extend(resumptions.pop_first().map(|(_, index)| index));
            }
            while let Some(index) = current.pop() {
                if std::mem::replace(&mut self.visited_in[index], round) == round {
                    continue;
                }
                match pattern.steps[index] {
                    Step::Any | Step::Bracket(_) | Step::Star { .. } | Step::Not(_)
                        if self.hides_first && position == 0 =>
                    {
                        continue;
                    }
                    Step::Star { .. } => current.push(index + 1),
                    Step::Fork(other) => current.extend([index + 1, other]),
                    Step::Jump(target) => current.push(target),
                    Step::Not(target) => {
                        for &end in &*self.negation(index + 1..target, position) {
                            if end == position {
                                current.push(target);
                            } else {
                                resumptions.insert((end, target));
                            }
                        }
                    }
                    Step::Accept => accept(position),
                    _ => {}
                }
                if let Some(following) = character.and_then(|it| pattern.after(index, it)) {
                    next.push(following);
                }
            }
            match character {
                Some(character) if !next.is_empty() || !resumptions.is_empty() => {
                    position += character.len_utf8();
                }
                _ => return,
            }
            std::mem::swap(&mut current, &mut next);
        }
    }

    /// The positions that `steps` cannot reach from `start`.
    fn negation(&mut self, steps: std::ops::Range<usize>, start: usize) -> Rc<[usize]> {
        let key = (steps.start, start);
        if let Some(known) = self.negations.get(&key) {
            return known.clone();
        }
        let mut reached = Vec::new();
        self.depth += 1;
        limits::with_stack(self.depth, || self.run(steps, start, &mut |end| reached.push(end)));
        self.depth -= 1;
        let slash = self.text[start..].find('/').filter(|_| self.pattern.options.stop_at_slash);
        let ends: Rc<[usize]> = (start..=slash.map_or(self.text.len(), |slash| start + slash))
            .filter(|end| self.text.is_char_boundary(*end) && reached.binary_search(end).is_err())
            .collect();
        if self.depth > 0 {
            self.negations.insert(key, ends.clone());
        }
        ends
    }
}

#[inline]
fn fold(character: char, ignore_case: bool) -> char {
    match character {
        _ if !ignore_case => character,
        '\0'..='\x7f' => character.to_ascii_lowercase(),
        _ => character.to_lowercase().next().unwrap_or(character),
    }
}

/// Whether `pattern` can match anything but its own text.
pub fn has_wildcard(pattern: &str, extglob: bool) -> bool {
    let mut in_bracket = false;
    let mut bytes = pattern.bytes().peekable();
    while let Some(byte) = bytes.next() {
        match byte {
            b'*' | b'?' => return true,
            b']' if in_bracket => return true,
            b'+' | b'@' | b'!' if extglob && bytes.peek() == Some(&b'(') => return true,
            b'[' => in_bracket = true,
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    false
}

/// A pattern that matches only `text`.
pub fn escaped(text: &str) -> String {
    let mut pattern = String::new();
    push_escaped(&mut pattern, text);
    pattern
}

/// Appends a pattern that matches only `text`.
pub fn push_escaped(pattern: &mut String, text: &str) {
    for character in text.chars() {
        // `^` and `-` matter if the pattern so far has an open bracket.
        if matches!(
            character,
            '\\' | '*' | '?' | '[' | ']' | '(' | ')' | '|' | '+' | '@' | '!' | '^' | '-'
        ) {
            pattern.push('\\');
        }
        pattern.push(character);
    }
}

/// The text that a pattern without wildcards matches.
pub fn unescape(pattern: &str) -> String {
    let mut characters = pattern.chars();
    std::iter::from_fn(|| match characters.next()? {
        '\\' => characters.next().or(Some('\\')),
        character => Some(character),
    })
    .collect()
}
