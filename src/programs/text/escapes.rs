//! Backslash escapes, as `echo -e`, `printf` and `tr` read them.

use crate::model::escapes::decode_escapes;

/// How an octal escape is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Octal {
    /// `\056`, as in a format.
    Bare,
    /// Also `\0056`, as for `echo -e` and `%b`. There `\c` ends the text.
    AfterZero,
}

pub fn decode(text: &str, octal: Octal) -> String {
    if octal == Octal::Bare {
        return decode_escapes(text).into_owned();
    }
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, escape)) = rest.split_once('\\') {
        plain.extend([before, "\\"]);
        rest = match escape.as_bytes() {
            [b'c', ..] => return decode_escapes(&plain[..plain.len() - 1]).into_owned(),
            [b'0', b'0'..=b'7', ..] => &escape[1..],
            [b'\\', ..] => {
                plain.push('\\');
                &escape[1..]
            }
            _ => escape,
        };
    }
    decode_escapes(&(plain + rest)).into_owned()
}
