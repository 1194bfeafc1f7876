//! The argument lists that the words of a command may expand to.

use bumpalo::Bump;
use smallvec::SmallVec;

use super::{Interpreter, Quoting, brace};

use crate::languages::shell::analysis::variable::{Attributes, Value, Variable};
use crate::languages::shell::syntax::ast::{Part, Word};
use crate::model::limits::{self, Limit};
use crate::model::value::Arg;

/// Up to this many argument lists, every combination of the words' readings is followed.
pub(super) const COMBINATIONS: usize = 64;

/// The expanded words of one command.
pub struct Line<'a> {
    /// The fields of the words that can come out in only one way.
    fixed: &'a [Arg<'a>],
    forks: Vec<Fork<'a>>,
}

/// A word that can come out in several ways.
struct Fork<'a> {
    /// How many fixed fields precede it.
    position: usize,
    readings: Vec<&'a [Arg<'a>]>,
    /// It splits a listing, of whose readings several may hold at once.
    splits_listing: bool,
}

type Fields<'a> = SmallVec<[Arg<'a>; 8]>;

impl<'a> Line<'a> {
    /// Every field of every reading.
    pub fn all_words(&self) -> impl Iterator<Item = Arg<'a>> {
        let forked = self.forks.iter().flat_map(|fork| &fork.readings).copied().flatten();
        self.fixed.iter().chain(forked).copied()
    }

    /// The argument lists to follow. If there are many, each reading of each word still appears
    /// in one of them, though not beside every reading of every other word.
    pub fn variants(&self, arena: &'a Bump) -> impl ExactSizeIterator<Item = &'a [Arg<'a>]> {
        let counts = || self.forks.iter().map(|fork| fork.readings.len());
        let product = counts().fold(1, usize::saturating_mul);
        let is_complete = product <= COMBINATIONS;
        // The program decides what the rest mean, so its readings meet all of theirs.
        let program = self.forks.first().filter(|fork| fork.position == 0);
        let programs = program.map_or(1, |fork| fork.readings.len());
        let longest = counts().skip(usize::from(programs > 1)).max().unwrap_or(1);
        let count = if is_complete { product } else { programs.saturating_mul(longest) };
        (0..count).map(move |mut index| {
            if self.forks.is_empty() {
                return self.fixed;
            }
            let (mut argv, mut done) = (Fields::new(), 0);
            for (number, fork) in self.forks.iter().enumerate() {
                argv.extend_from_slice(&self.fixed[done..fork.position]);
                argv.extend_from_slice(fork.readings[index % fork.readings.len()]);
                done = fork.position;
                if is_complete || number == 0 && programs > 1 {
                    index /= fork.readings.len();
                }
            }
            argv.extend_from_slice(&self.fixed[done..]);
            arena.alloc_slice_copy(&argv)
        })
    }
}

/// The text of a word in which nothing can expand.
fn plain_text<'a>(word: &Word<'a>) -> Option<&'a str> {
    let is_active =
        |byte| matches!(byte, b'*' | b'?' | b'[' | b'(' | b'<' | b'{' | b'~' | b'^' | b'#');
    let can_expand = |text: &str| text.bytes().fold(false, |found, byte| found | is_active(byte));
    match *word.parts {
        [Part::Literal(text)] if !can_expand(text) => Some(text),
        [Part::Quoted(text)] | [Part::DoubleQuoted(&[Part::Quoted(text)])] => Some(text),
        _ => None,
    }
}

impl<'a> Interpreter<'a> {
    pub fn expand_line(&mut self, words: &[Word<'a>]) -> Line<'a> {
        let (mut fixed, mut forks) = (Fields::new(), Vec::new());
        // A growing list may be held three times over.
        if words.len() > fixed.inline_size()
            && !self.has_room_for(3 * words.len() * size_of::<Arg<'a>>())
        {
            return Line { fixed: &[], forks };
        }
        for word in words {
            let at = Arg { text: "", span: self.location.place(word.span), listed: false };
            if let Some(text) = plain_text(word) {
                fixed.push(at.with(text));
                continue;
            }
            match brace::expand(self.arena, word.parts) {
                None => self.expand_fields(word.parts, at, &mut fixed, &mut forks),
                Some(Ok(words)) => words
                    .iter()
                    .for_each(|parts| self.expand_fields(parts, at, &mut fixed, &mut forks)),
                Some(Err(limit)) => self.halt(limit),
            }
            if !self.has_room_for(3 * size_of_val(&*fixed)) {
                return Line { fixed: &[], forks: Vec::new() };
            }
        }
        Line { fixed: self.arena.alloc_slice_copy(&fixed), forks }
    }

    fn expand_fields(
        &mut self,
        parts: &[Part<'a>],
        at: Arg<'a>,
        fixed: &mut Fields<'a>,
        forks: &mut Vec<Fork<'a>>,
    ) {
        if self.is_halted() {
            return;
        }
        let readings = self.read(parts, Quoting::None);
        let qualifiers = match parts.last() {
            Some(Part::GlobQualifiers(qualifiers)) => Some(*qualifiers),
            _ => None,
        };
        let at = Arg { listed: readings.listed, ..at };
        let mut variants: Vec<&'a [Arg<'a>]> = Vec::new();
        let mut total = 0;
        for reading in &readings.all {
            self.fields_of(reading, qualifiers, at, &mut |fields| {
                total += fields.len();
                variants.push(fields);
            });
            if total > limits::WORDS + if readings.listed { readings.all.len() } else { 0 } {
                self.halt(Limit::Words);
            }
            if self.is_halted() {
                return;
            }
        }
        variants.dedup();
        match *variants {
            [] => {}
            [only] => fixed.extend_from_slice(only),
            _ => {
                let splits_listing =
                    readings.listed && readings.all.iter().flatten().any(|piece| piece.splits);
                forks.push(Fork { position: fixed.len(), readings: variants, splits_listing });
            }
        }
    }

    /// Expands the words of an array or of a `for` loop.
    pub fn expand_array(&mut self, words: &[Word<'a>]) -> Variable<'a> {
        let line = self.expand_line(words);
        let element = |arg: &Arg<'a>| Value::one(self.arena, arg.text, arg.listed);
        let (mut elements, mut done) = (Vec::new(), 0);
        let mut attributes = Attributes::empty();
        for Fork { position, readings, splits_listing } in &line.forks {
            elements.extend(line.fixed[done..*position].iter().map(element));
            done = *position;
            let choices: Vec<_> = readings.iter().copied().flatten().map(element).collect();
            if !splits_listing && readings.iter().all(|fields| fields.len() == 1) {
                elements.push(Value::join_all(&choices, self.arena));
            } else {
                attributes |= Attributes::UNORDERED;
                elements.extend(choices);
            }
        }
        elements.extend(line.fixed[done..].iter().map(element));
        Variable::array(self.arena.alloc_slice_copy(&elements)).with(attributes)
    }
}
