//! Each language's infix operators.

use super::{Reader, is_word_byte};
use crate::languages::script::language::Language::{Awk, JavaScript, Perl, Php, Python, Ruby};
use crate::languages::script::tree::Operator;

/// How tightly an operator binds, loosest first.
pub mod level {
    pub const ANY: u8 = 0;
    pub const WORD_OR: u8 = 1;
    pub const WORD_AND: u8 = 2;
    pub const ASSIGN: u8 = 3;
    pub const CHOICE: u8 = 4;
    pub const RANGE: u8 = 5;
    pub const OR: u8 = 6;
    pub const AND: u8 = 7;
    pub const COMPARE: u8 = 8;
    pub const BITS: u8 = 9;
    pub const SUM: u8 = 10;
    pub const PRODUCT: u8 = 11;
    pub const MATCH: u8 = 12;
    pub const PREFIX: u8 = 13;
}

#[derive(Clone, Copy)]
pub enum Infix {
    Plain(Operator),
    Negated(Operator),
    Assign,
    /// `+=` and the like.
    Combine(Operator),
    /// `?`, or Python's `if`.
    Choice,
    Range,
    /// awk's `command | getline`.
    Pipe,
    /// TypeScript's `as`.
    Cast,
}

impl Reader<'_> {
    /// The operator that comes next, with its level and its length. It is not consumed.
    pub(super) fn infix(&mut self) -> Option<(Infix, u8, usize)> {
        use Infix::{Negated, Plain};
        use Operator::*;
        let language = self.language;
        let first = self.peek();
        let redirects = self.context.awaits_redirection;
        let (infix, level, length) = match (first, self.ahead(1), self.ahead(2)) {
            (b'\n' | b')' | b',' | b';' | b']' | b'}' | 0, ..) | (b'=' | b'-', b'>', _) => {
                return None;
            }
            (b'>' | b'|', second, _) if redirects && (first, second) != (b'|', b'|') => {
                return None;
            }
            (b'=', b'=', third) => (Plain(Equal), level::COMPARE, 2 + usize::from(third == b'=')),
            (b'!', b'=', third) => (Negated(Equal), level::COMPARE, 2 + usize::from(third == b'=')),
            (b'=', b'~', _) if matches!(language, Perl | Ruby) => (Plain(Match), level::MATCH, 2),
            (b'!', b'~', _) if language == Awk => (Negated(Match), level::COMPARE, 2),
            (b'!', b'~', _) => (Negated(Match), level::MATCH, 2),
            (b'~', ..) if language == Awk => (Plain(Match), level::COMPARE, 1),
            (b'=', ..) => (Infix::Assign, level::ASSIGN, 1),
            (b':', b'=', _) if language == Python => (Infix::Combine(Other), level::ASSIGN, 2),
            (b'<', b'=', b'>') => (Plain(Other), level::COMPARE, 3),
            (b'<', b'=', _) => (Negated(Greater), level::COMPARE, 2),
            (b'>', b'=', _) => (Negated(Less), level::COMPARE, 2),
            (b'<', b'<', _) => (Plain(Append), level::BITS, 2),
            (b'>', b'>', third) => (Plain(Other), level::BITS, 2 + usize::from(third == b'>')),
            (b'<', ..) => (Plain(Less), level::COMPARE, 1),
            (b'>', ..) => (Plain(Greater), level::COMPARE, 1),
            (b'&', b'&', _) => (Plain(And), level::AND, 2),
            (b'|', b'|', _) => (Plain(Or), level::OR, 2),
            (b'?', b'?', _) => (Plain(Otherwise), level::OR, 2),
            (b'/', b'/', _) if language == Perl => (Plain(Otherwise), level::OR, 2),
            (b'?', b':', _) if language == Php => (Plain(Or), level::OR, 2),
            (b'?', b':' | b',' | b')', _) | (b'?', b'>', _) => return None,
            (b'?', ..) => (Infix::Choice, level::CHOICE, 1),
            (b'|', second, _) if language == Awk => {
                (Infix::Pipe, level::COMPARE, 1 + usize::from(second == b'&'))
            }
            (b'|', ..) => (Plain(Union), level::BITS, 1),
            (b'^', ..) if language != Awk => (Plain(Toggle), level::BITS, 1),
            (b'&', ..) => (Plain(Intersection), level::BITS, 1),
            (b'^', ..) => (Plain(Other), level::BITS, 1),
            (b'.', b'.', third) if matches!(language, Perl | Ruby) => {
                (Infix::Range, level::RANGE, 2 + usize::from(third == b'.'))
            }
            (b'.', ..) if matches!(language, Perl | Php) => (Plain(Concatenate), level::SUM, 1),
            (b'+', ..) => (Plain(Add), level::SUM, 1),
            (b'-', ..) => (Plain(Subtract), level::SUM, 1),
            (b'*', b'*', _) | (b'/', b'/', _) => (Plain(Other), level::PRODUCT, 2),
            (b'@', ..) if language == Python => (Plain(Other), level::PRODUCT, 1),
            (b'*', ..) => (Plain(Multiply), level::PRODUCT, 1),
            (b'/', ..) => (Plain(Divide), level::PRODUCT, 1),
            (b'%', ..) => (Plain(Modulo), level::PRODUCT, 1),
            (b'"' | b'$' | b'(', ..) if language == Awk => return Some(JUXTAPOSED),
            _ if is_word_byte(first) => return self.infix_word(),
            _ => return None,
        };
        Some(match infix {
            Plain(operator) if level != level::COMPARE && self.ahead(length) == b'=' => {
                (Infix::Combine(operator), level::ASSIGN, length + 1)
            }
            _ => (infix, level, length),
        })
    }

    fn infix_word(&mut self) -> Option<(Infix, u8, usize)> {
        use Infix::{Negated, Plain};
        use Operator::*;
        let word = self.peek_word();
        let (infix, level) = match (self.language, word) {
            (_, "in") if self.context.in_loop_head => return None,
            (Python | JavaScript | Awk, "in") => (Plain(In), level::COMPARE),
            (Python, "or") => (Plain(Or), level::OR),
            (Python, "and") => (Plain(And), level::AND),
            (Python, "if") => (Infix::Choice, level::CHOICE),
            (Python, "is") => (Plain(Equal), level::COMPARE),
            (Python, "not") => (Negated(In), level::COMPARE),
            (Perl | Ruby | Php, "or" | "xor") => (Plain(Or), level::WORD_OR),
            (Perl | Ruby | Php, "and") => (Plain(And), level::WORD_AND),
            (JavaScript | Php, "instanceof") => (Plain(Other), level::COMPARE),
            (JavaScript, "as" | "satisfies") => (Infix::Cast, level::COMPARE),
            (Perl, "eq") => (Plain(Equal), level::COMPARE),
            (Perl, "ne") => (Negated(Equal), level::COMPARE),
            (Perl, "lt" | "gt" | "le" | "ge" | "cmp") => (Plain(Other), level::COMPARE),
            (Perl, "x") => (Plain(Multiply), level::PRODUCT),
            (Awk, "else" | "while") => return None,
            (Awk, _) => return Some(JUXTAPOSED),
            _ => return None,
        };
        Some((infix, level, word.len()))
    }
}

/// In awk, one value after another.
const JUXTAPOSED: (Infix, u8, usize) = (Infix::Plain(Operator::Concatenate), level::BITS, 0);
