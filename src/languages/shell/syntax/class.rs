//! Classes of bytes, each a bit in one table.

#[derive(Clone, Copy)]
pub(super) struct Class(u8);

/// Ends an unquoted word. NUL stands for the end of the text.
pub(super) const DELIMITER: Class = Class(1);
/// Begins an escape or an expansion, or opens or closes double quotes.
pub(super) const ACTIVE: Class = Class(1 << 1);
const SINGLE_QUOTE: Class = Class(1 << 2);
/// Opens, closes or divides something within `${…}`, a subscript or arithmetic.
const PUNCTUATION: Class = Class(1 << 3);
pub(super) const NAME: Class = Class(1 << 4);
pub(super) const SPECIAL_PARAMETER: Class = Class(1 << 5);
pub(super) const KEYWORD_START: Class = Class(1 << 6);

pub(super) const SPECIAL_IN_WORD: Class = Class(DELIMITER.0 | ACTIVE.0 | SINGLE_QUOTE.0);
pub(super) const SPECIAL_ANYWHERE: Class = Class(SPECIAL_IN_WORD.0 | PUNCTUATION.0);

static TABLE: [u8; 256] = table(&[
    (DELIMITER, b"\0 \t\n;&|<>()"),
    (ACTIVE, b"\\$`\""),
    (SINGLE_QUOTE, b"'"),
    (PUNCTUATION, b"[]{}/:?"),
    (NAME, b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"),
    (SPECIAL_PARAMETER, b"@*#?-$!"),
    (KEYWORD_START, b"!{}[]acdefirstuw"),
]);

const fn table(mut classes: &[(Class, &[u8])]) -> [u8; 256] {
    let mut table = [0; 256];
    while let [(class, members), rest @ ..] = classes {
        let mut index = 0;
        while index < members.len() {
            table[members[index] as usize] |= class.0;
            index += 1;
        }
        classes = rest;
    }
    table
}

impl Class {
    #[inline]
    pub(super) fn has(self, byte: u8) -> bool {
        TABLE[usize::from(byte)] & self.0 != 0
    }

    /// How many bytes come before the first of this class.
    #[inline]
    pub(super) fn distance(self, bytes: &[u8]) -> usize {
        bytes.iter().position(|&byte| self.has(byte)).unwrap_or(bytes.len())
    }
}

#[inline]
pub(super) fn starts_name(byte: u8) -> bool {
    NAME.has(byte) && !byte.is_ascii_digit()
}
