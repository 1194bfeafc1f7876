//! The directives of a `printf` format.

use crate::follow::text::split_digits;
use crate::model::secret_gap::changed;
use crate::model::value::is_known;

const WIDEST: usize = 4096;

/// What follows a `%`.
pub struct Directive<'f> {
    flags: &'f str,
    width: usize,
    precision: Option<usize>,
    pub letter: char,
}

impl<'f> Directive<'f> {
    /// The directive at the start of `text`, and the rest. `star` gives the number for a `*`.
    pub fn parse(text: &'f str, mut star: impl FnMut() -> usize) -> Option<(Self, &'f str)> {
        let mut number = |text: &'f str| match (text.strip_prefix('*'), split_digits(text)) {
            (Some(rest), _) => (star(), rest),
            (None, (digits, rest)) => (digits.parse().unwrap_or(0), rest),
        };
        let rest = text.trim_start_matches(['-', '+', ' ', '#', '0', '\'']);
        let flags = &text[..text.len() - rest.len()];
        let (width, rest) = number(rest);
        let (precision, rest) = match rest.strip_prefix('.').map(number) {
            Some((precision, rest)) => (Some(precision), rest),
            None => (None, rest),
        };
        let mut letters = rest.trim_start_matches(['l', 'h', 'j', 'z']).chars();
        Some((Self { flags, width, precision, letter: letters.next()? }, letters.as_str()))
    }

    /// Whether it is only a letter.
    pub fn is_plain(&self) -> bool {
        self.flags.is_empty() && self.width == 0 && self.precision.is_none()
    }

    /// `text`, cut to the precision if that is a length, and padded to the width.
    pub fn fit(&self, text: &str) -> String {
        let length = match self.letter {
            'c' => Some(1),
            's' | 'b' | '%' => self.precision,
            _ => None,
        };
        if !is_known(text) && length != Some(0) {
            return if length.is_some() { changed(text).into() } else { text.to_owned() };
        }
        let text: String = text.chars().take(length.unwrap_or(usize::MAX)).collect();
        let missing = self.width.min(WIDEST).saturating_sub(text.chars().count());
        if self.flags.contains('-') {
            return text + &" ".repeat(missing);
        }
        let has_zeros = self.flags.contains('0') && "diuoxX".contains(self.letter);
        let fill = if has_zeros { "0" } else { " " };
        fill.repeat(missing) + &text
    }
}
