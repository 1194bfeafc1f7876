//! Brace expansion.

use bumpalo::Bump;

use crate::languages::shell::syntax::ast::Part;
use crate::model::limits::{self, Limit};
use crate::model::value::ANY_NUMBER;

/// The most parts in all the words of one expansion.
const PARTS: usize = 20 * limits::WORDS;

/// A range with more items is followed as its two ends and any number between them.
const SPELLED_RANGE: u64 = limits::WORDS as u64;
/// The shell itself would take gigabytes for more.
const LONGEST_RANGE: u64 = 100_000_000;

type Words<'a> = Vec<Vec<Part<'a>>>;

/// A word cut so that each brace and comma is a part of its own.
struct Atoms<'a> {
    arena: &'a Bump,
    parts: Vec<Part<'a>>,
    /// For each `{` that is closed: where its own commas and its `}` are.
    cuts: Vec<Vec<usize>>,
}

/// The words that `parts` stand for, or `None` if they hold no pair of braces.
pub fn expand<'a>(arena: &'a Bump, parts: &[Part<'a>]) -> Option<Result<Words<'a>, Limit>> {
    let count = |signs: &[char]| {
        parts
            .iter()
            .filter_map(Part::literal)
            .map(|text| text.matches(signs).count())
            .sum::<usize>()
    };
    if count(&['{']) == 0 || count(&['}']) == 0 {
        return None;
    }
    if count(&['{', ',', '}']) > 2 * limits::WORDS {
        return Some(Err(Limit::Words));
    }
    let atoms = Atoms::new(arena, parts);
    let words = atoms.words(0, atoms.parts.len(), 0);
    Some(words.map(|words| words.into_iter().map(|word| atoms.merge(&word)).collect()))
}

impl<'a> Atoms<'a> {
    fn new(arena: &'a Bump, word: &[Part<'a>]) -> Self {
        let mut parts = Vec::new();
        for &part in word {
            let Part::Literal(text) = part else {
                parts.push(part);
                continue;
            };
            for piece in text.split_inclusive(['{', ',', '}']) {
                let (before, sign) = piece.split_at(piece.trim_end_matches(['{', ',', '}']).len());
                let texts = [before, sign].into_iter().filter(|text| !text.is_empty());
                parts.extend(texts.map(Part::Literal));
            }
        }
        let mut cuts = vec![Vec::new(); parts.len()];
        let mut open: Vec<(usize, Vec<usize>)> = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            match part {
                Part::Literal("{") => open.push((index, Vec::new())),
                Part::Literal(sign @ ("," | "}")) => {
                    let Some((_, own)) = open.last_mut() else { continue };
                    own.push(index);
                    if let Some((start, own)) = open.pop_if(|_| *sign == "}") {
                        cuts[start] = own;
                    }
                }
                _ => {}
            }
        }
        Self { arena, parts, cuts }
    }

    fn words(&self, mut at: usize, end: usize, depth: usize) -> Result<Words<'a>, Limit> {
        if depth > limits::NESTING {
            return Err(Limit::Nesting);
        }
        let size = |words: &Words<'a>| words.iter().map(Vec::len).sum::<usize>();
        let mut words = vec![Vec::new()];
        while at < end {
            let (choices, last) =
                self.choices(at, depth)?.unwrap_or_else(|| (vec![vec![self.parts[at]]], at));
            let parts = size(&words) * choices.len() + size(&choices) * words.len();
            if words.len() * choices.len() > limits::WORDS || parts > PARTS {
                return Err(Limit::Words);
            }
            if let [only] = &*choices {
                words.iter_mut().for_each(|word| word.extend(only));
            } else {
                let pairs = words.iter().flat_map(|word| choices.iter().map(move |it| (word, it)));
                words = pairs.map(|(word, choice)| [&word[..], choice].concat()).collect();
            }
            at = last + 1;
        }
        Ok(words)
    }

    /// What the braces that open at `at` expand to, and where they close.
    fn choices(&self, at: usize, depth: usize) -> Result<Option<(Words<'a>, usize)>, Limit> {
        match (&*self.cuts[at], &self.parts[at..]) {
            (&[close], &[_, Part::Literal(text), ..]) if close == at + 2 => {
                let items = self.sequence(text)?;
                Ok(items.map(|items| {
                    (items.into_iter().map(|item| vec![Part::Literal(item)]).collect(), close)
                }))
            }
            (cuts @ &[_, .., close], _) => {
                let (mut choices, mut start) = (Vec::new(), at);
                for &cut in cuts {
                    choices.extend(limits::with_stack(depth, || {
                        self.words(start + 1, cut, depth + 1)
                    })?);
                    if choices.len() > limits::WORDS {
                        return Err(Limit::Words);
                    }
                    start = cut;
                }
                Ok(Some((choices, close)))
            }
            _ => Ok(None),
        }
    }

    /// The items of `first..last` or `first..last..step`.
    fn sequence(&self, text: &str) -> Result<Option<Vec<&'a str>>, Limit> {
        let (first, last, step) = match *text.splitn(4, "..").collect::<Vec<_>>() {
            [first, last] => (first, last, Ok(1)),
            [first, last, step] => (first, last, step.parse::<i64>()),
            _ => return Ok(None),
        };
        let letter = |text: &str| match text.as_bytes() {
            &[byte] if byte.is_ascii_alphabetic() => Some(i64::from(byte)),
            _ => None,
        };
        let letters = letter(first).zip(letter(last));
        let (Some((from, to)), Ok(step)) =
            (letters.or(first.parse().ok().zip(last.parse().ok())), step)
        else {
            return Ok(None);
        };
        let stride = step.unsigned_abs().max(1);
        let steps = from.abs_diff(to) / stride;
        if steps >= LONGEST_RANGE {
            return Err(Limit::Words);
        }
        let has_zero = |end: &str| end.len() > 1 && end.trim_start_matches('-').starts_with('0');
        let is_padded = has_zero(first) || has_zero(last);
        let width = if is_padded { first.len().max(last.len()).min(64) } else { 0 };
        let item = |index: u64| {
            let number = if from <= to {
                from.wrapping_add_unsigned(index * stride)
            } else {
                from.wrapping_sub_unsigned(index * stride)
            };
            let text = match letters {
                Some(_) => char::from(number as u8).to_string(),
                None => format!("{number:0width$}"),
            };
            &*self.arena.alloc_str(&text)
        };
        if steps >= SPELLED_RANGE {
            return Ok(Some(vec![item(0), ANY_NUMBER, item(steps)]));
        }
        Ok(Some((0..=steps).map(item).collect()))
    }

    /// Joins the literals that start a word with a tilde, so that its prefix is in one part.
    fn merge(&self, word: &[Part<'a>]) -> Vec<Part<'a>> {
        let first = word.first().and_then(Part::literal);
        if !first.is_some_and(|text| text.starts_with('~') && !text.contains('/')) {
            return word.to_vec();
        }
        let start: Vec<_> = word.iter().map_while(Part::literal).collect();
        [&[Part::Literal(self.arena.alloc_str(&start.concat()))], &word[start.len()..]].concat()
    }
}
