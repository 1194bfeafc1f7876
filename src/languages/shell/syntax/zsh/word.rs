//! zsh's additions to words: groups, numeric ranges, glob qualifiers and the closing brace.

use crate::languages::shell::syntax::ast::{Part, Word};
use crate::languages::shell::syntax::parser::Parser;
use crate::languages::shell::syntax::word::Parts;

impl<'a> Parser<'a> {
    /// The length of the `<1-9>` or `<->` that comes next, which is a pattern and no redirection.
    pub fn numeric_range(&self) -> Option<usize> {
        let after = |text: &'a [u8], sign| {
            let text = text.strip_prefix(&[sign])?;
            Some(&text[text.iter().take_while(|byte| byte.is_ascii_digit()).count()..])
        };
        let rest = after(after(self.rest(), b'<')?, b'-')?.strip_prefix(b">")?;
        Some(self.rest().len() - rest.len())
    }

    /// Gives back a word's last `}` if nothing in the word opened it: it closes `{ command }`.
    pub fn without_closing_brace(&mut self, word: Word<'a>) -> Word<'a> {
        let [before @ .., Part::Literal(last)] = word.parts else { return word };
        let Some(last) = last.strip_suffix('}') else { return word };
        let literals = before.iter().filter_map(Part::literal);
        let open =
            literals.chain([last]).flat_map(str::bytes).fold(0usize, |open, byte| match byte {
                b'{' => open + 1,
                b'}' => open.saturating_sub(1),
                _ => open,
            });
        if open > 0 {
            return word;
        }
        self.position = self.text_from(0).rfind('}').unwrap_or(self.position);
        let mut span = word.span;
        span.end = self.span_from(self.position).end;
        Word { parts: self.keep(&with_literal(before, last)), span }
    }

    /// Splits off a trailing `(…)` that holds no `|`, other group or expansion.
    pub fn with_qualifiers(&self, word: Word<'a>) -> Word<'a> {
        if !matches!(word.parts, [.., Part::Literal(last)] if last.ends_with(')')) {
            return word;
        }
        let mut pieces = Vec::new();
        for (index, part) in word.parts.iter().enumerate().rev() {
            match *part {
                Part::Quoted(text) | Part::DoubleQuoted(&[Part::Quoted(text)]) => pieces.push(text),
                Part::Literal(text) => {
                    let text = if pieces.is_empty() { &text[..text.len() - 1] } else { text };
                    let Some(position) = text.rfind(['(', '|', ')']) else {
                        pieces.push(text);
                        continue;
                    };
                    let Some(first) = text[position..].strip_prefix('(') else { break };
                    pieces.push(first.strip_prefix("#q").unwrap_or(first));
                    pieces.reverse();
                    let mut parts = with_literal(&word.parts[..index], &text[..position]);
                    parts.push(Part::GlobQualifiers(self.arena.alloc_str(&pieces.concat())));
                    return Word { parts: self.keep(&parts), ..word };
                }
                _ => break,
            }
        }
        word
    }
}

fn with_literal<'a>(before: &[Part<'a>], text: &'a str) -> Parts<'a> {
    let mut parts = Parts::from_slice(before);
    if !text.is_empty() {
        parts.push(Part::Literal(text));
    }
    parts
}
