//! String literals of every kind: escapes, interpolation, patterns and here-documents.

use bumpalo::collections::String;

use super::{Context, Reader, is_word_byte};
use crate::languages::script::language::Language::{Awk, JavaScript, Perl, Php, Python, Ruby};
use crate::languages::script::tree::Node;
use crate::model::bytes;
use crate::model::value::OBSCURED;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Escapes {
    /// `\n`, `\x2e` and the rest.
    All,
    /// Only the backslash and the delimiter.
    Quotes,
    /// Backslashes stay, though one still hides the delimiter after it.
    Kept,
    /// The same, and a class hides the delimiter too.
    Pattern,
}

#[derive(Clone, Copy)]
pub struct Quoting<'a> {
    /// Empty for text that runs to the end of the source.
    pub close: &'a str,
    /// The bracket that `close` pairs with, which may nest.
    pub open: Option<u8>,
    pub escapes: Escapes,
    pub interpolates: bool,
}

impl<'a> Reader<'a> {
    /// The literal whose opening delimiter comes next.
    pub(super) fn quoted(&mut self, escapes: Escapes, interpolates: bool) -> Node<'a> {
        let start = self.at;
        self.skip_char();
        let (open, close) = match &self.source[start..self.at] {
            "(" => (Some(b'('), ")"),
            "[" => (Some(b'['), "]"),
            "{" => (Some(b'{'), "}"),
            "<" => (Some(b'<'), ">"),
            delimiter => (None, delimiter),
        };
        self.string(Quoting { close, open, escapes, interpolates })
    }

    /// A quoted literal as Perl, Ruby and PHP have them.
    pub(super) fn shell_like_string(&mut self) -> Node<'a> {
        match self.ahead(0) {
            b'\'' => self.quoted(Escapes::Quotes, false),
            b'`' => self.backquoted(),
            _ => self.quoted(Escapes::All, true),
        }
    }

    pub(super) fn backquoted(&mut self) -> Node<'a> {
        self.make.call("`", &[self.quoted(Escapes::All, true)])
    }

    /// A literal's words, as `qw( )` and `%w( )` give them.
    pub(super) fn quoted_words(&mut self) -> Node<'a> {
        let Node::Text(text) = self.quoted(Escapes::Quotes, false) else { return Node::Unknown };
        Node::List(
            self.gather(|reader| reader.pending.extend(text.split_whitespace().map(Node::Text))),
        )
    }

    pub(super) fn regex(&mut self) -> Node<'a> {
        let interpolates = matches!(self.language, Perl | Ruby);
        let pattern =
            self.quoted(if interpolates { Escapes::Kept } else { Escapes::Pattern }, interpolates);
        let has_flags = self.language != Awk;
        let flags = self.take_while(|byte| has_flags && byte.is_ascii_lowercase());
        Node::Regex(self.make.keep([pattern, Node::Text(flags)]))
    }

    /// The rest of a literal whose opening delimiter has been read.
    pub(super) fn string(&mut self, quoting: Quoting<'a>) -> Node<'a> {
        self.joined(|reader| while reader.string_part(quoting) {})
    }

    /// The texts that `read` adds to `pending`, as one.
    pub(super) fn joined(&mut self, read: impl FnOnce(&mut Self)) -> Node<'a> {
        match self.gather(read) {
            [text] => *text,
            parts => Node::Template(parts),
        }
    }

    /// Reads text and any interpolation that follows it. Returns whether the literal goes on.
    fn string_part(&mut self, quoting: Quoting<'a>) -> bool {
        let close = quoting.close.bytes().next();
        let one_line = matches!(self.language, Python | JavaScript | Awk)
            && matches!(quoting.close, "'" | "\"" | "/");
        let mut marks =
            [b'\\', close.unwrap_or(b'\\'), quoting.open.unwrap_or(b'\\'), b'\\', b'\\'];
        if quoting.interpolates || quoting.escapes == Escapes::Pattern {
            [marks[3], marks[4]] = match self.language {
                _ if quoting.escapes == Escapes::Pattern => *b"[]",
                Python => *b"{}",
                Ruby => *b"##",
                Perl => *b"$@",
                _ => *b"${",
            };
        }
        let mut decoded = String::new_in(self.arena);
        let (mut start, mut open, mut in_class) = (self.at, 0_usize, false);
        let (end, inserted) = loop {
            let is_plain = |byte: &u8| !(marks.contains(byte) || one_line && *byte == b'\n');
            self.at += self.rest().as_bytes().iter().take_while(|byte| is_plain(byte)).count();
            let (here, byte) = (self.at, self.ahead(0));
            if self.is_done() || (one_line && byte == b'\n') {
                break (here, None);
            }
            if close.is_some() && !in_class && self.rest().starts_with(quoting.close) {
                self.at += quoting.close.len();
                match open.checked_sub(1) {
                    Some(fewer) => open = fewer,
                    None => break (here, None),
                }
            } else if byte == b'\\' {
                self.at += 1;
                let next = self.ahead(0);
                let is_quote = next == b'\\' || Some(next) == close || Some(next) == quoting.open;
                if quoting.escapes == Escapes::All
                    || (quoting.escapes == Escapes::Quotes && is_quote)
                {
                    decoded.push_str(&self.source[start..here]);
                    self.escape(&mut decoded, is_quote);
                    start = self.at;
                } else if is_quote || !(self.language == Python && next == b'{') {
                    self.skip_char();
                }
            } else if quoting.interpolates
                && self.language == Python
                && self.ahead(1) == byte
                && matches!(byte, b'{' | b'}')
            {
                decoded.push_str(&self.source[start..=here]);
                self.at += 2;
                start = self.at;
            } else if quoting.interpolates
                && let Some(inserted) = self.interpolation()
            {
                break (here, Some(inserted));
            } else {
                open += usize::from(Some(byte) == quoting.open);
                in_class = quoting.escapes == Escapes::Pattern
                    && (byte == b'[' || (in_class && byte != b']'));
                self.skip_char();
            }
        };
        let mut text = &self.source[start..end];
        if !decoded.is_empty() {
            decoded.push_str(text);
            text = decoded.into_bump_str();
        }
        self.pending.push(Node::Text(text));
        self.pending.extend(inserted);
        inserted.is_some()
    }

    /// Decodes what follows a backslash.
    fn escape(&mut self, decoded: &mut String<'a>, is_quote: bool) {
        let Some(escape) = self.rest().chars().next() else { return };
        if escape.is_digit(8) {
            return decoded.extend(self.code_point(8, 3));
        }
        self.skip_char();
        match escape {
            _ if is_quote => decoded.push(escape),
            'n' => decoded.push('\n'),
            't' => decoded.push('\t'),
            'r' => decoded.push('\r'),
            'a' | 'b' | 'e' | 'f' | 'v' => decoded.push(' '),
            '\n' => {}
            'x' | 'u' if self.ahead(0) == b'{' => {
                self.at += 1;
                decoded.extend(self.code_point(16, 8));
                self.at += usize::from(self.ahead(0) == b'}');
            }
            'x' => decoded.extend(self.code_point(16, 2)),
            'u' => decoded.extend(self.code_point(16, 4)),
            'U' if self.language == Python => decoded.extend(self.code_point(16, 8)),
            'N' if self.ahead(0) == b'{' => {
                self.take_while(|byte| is_word_byte(byte) || b"{ -+".contains(&byte));
                self.at += usize::from(self.ahead(0) == b'}');
                decoded.push_str(OBSCURED);
            }
            '\'' | '"' | '$' | '/' if self.language != Python || escape < '(' => {
                decoded.push(escape)
            }
            _ if matches!(self.language, Python | Php | Awk) => decoded.extend(['\\', escape]),
            _ => decoded.push(escape),
        }
    }

    fn code_point(&mut self, radix: u32, most: usize) -> Option<std::string::String> {
        let rest = self.rest();
        let length = rest.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        self.at += length;
        char::from_u32(u32::from_str_radix(&rest[..length], radix).ok()?).map(bytes::escape_char)
    }

    fn interpolation(&mut self) -> Option<Node<'a>> {
        let opener = match (self.language, self.ahead(0), self.ahead(1)) {
            (Python, b'{', _) | (Php, b'{', b'$') => 1,
            (JavaScript, b'$', b'{') | (Ruby, b'#', b'{') => 2,
            (Perl, b'$', b'0'..=b'9') if self.context.keeps_groups => return None,
            (Perl, b'@', b'{') => return Some(self.nested(Self::perl_variable)),
            (Perl | Php, b'$', b'{') if is_word_byte(self.ahead(2)) => {
                self.at += 2;
                let name = self.take_while(is_word_byte);
                self.at += usize::from(self.ahead(0) == b'}');
                return Some(Node::Name(self.arena.alloc_str(&["$", name].concat())));
            }
            (Perl | Php, b'$' | b'@', next) if is_word_byte(next) && next.is_ascii() => {
                return Some(self.interpolated_variable());
            }
            _ => return None,
        };
        self.at += opener;
        let node = self.within(Context::brackets(), |reader| match reader.language {
            Python => reader.binary(super::operator::level::CHOICE),
            Ruby => reader.nested(Self::ruby_statements),
            _ => reader.expression(),
        });
        // Python's conversion and format follow, and the format may have fields of its own.
        let mut open = 1;
        while open > 0 && !self.is_done() && !matches!(self.ahead(0), b'"' | b'\'' | b'\n') {
            open += i32::from(self.ahead(0) == b'{') - i32::from(self.ahead(0) == b'}');
            self.skip_char();
        }
        Some(node)
    }

    /// `$name`, and any plain subscripts, inside a Perl or PHP string.
    fn interpolated_variable(&mut self) -> Node<'a> {
        let mut node = Node::Name(self.variable_name());
        loop {
            let arrow = if self.rest().starts_with("->") { 2 } else { 0 };
            let opener = self.ahead(arrow);
            if self.language == Php && arrow > 0 && is_word_byte(opener) {
                self.at += arrow;
                return self.member_suffix(node);
            }
            let inside = self.source.as_bytes().iter().skip(self.at + arrow + 1);
            let length =
                inside.take_while(|&&byte| is_word_byte(byte) || b"$-'".contains(&byte)).count();
            let brackets = [opener, self.ahead(arrow + length + 1)];
            if length == 0 || !(&brackets == b"[]" || (&brackets == b"{}" && self.language == Perl))
            {
                return node;
            }
            let key = &self.rest()[arrow + 1..][..length];
            let key = match key.parse() {
                Ok(number) => Node::Number(number),
                Err(_) if key.starts_with('$') => Node::Name(key),
                Err(_) => Node::Text(key.trim_matches('\'')),
            };
            if let (Perl, 0, Node::Name(name)) = (self.language, arrow, node) {
                node = self.perl_container(name, opener);
            }
            self.at += arrow + length + 2;
            node = Node::Index(self.make.keep([node, key]));
        }
    }

    /// A sigil and the name after it.
    pub(super) fn variable_name(&mut self) -> &'a str {
        let start = self.at;
        self.at += 1;
        self.take_while(is_word_byte);
        while self.language == Perl && self.rest().starts_with("::") && is_word_byte(self.ahead(2))
        {
            self.at += 2;
            self.take_while(is_word_byte);
        }
        &self.source[start..self.at]
    }

    pub(super) fn sees_heredoc(&self) -> bool {
        self.rest().starts_with("<<")
            && (is_word_byte(self.ahead(2))
                || b"<~-'\"`".contains(&self.ahead(2))
                || (self.language == Perl && self.rest().starts_with("<< \"")))
    }

    pub(super) fn heredoc(&mut self) -> Node<'a> {
        self.take_while(|byte| b"<~- ".contains(&byte));
        let quote = self.ahead(0);
        let tag = match quote {
            b'\'' | b'"' | b'`' => match self.quoted(Escapes::Kept, false) {
                Node::Text(tag) => tag.trim(),
                _ => "",
            },
            _ => self.take_while(is_word_byte),
        };
        let (resume, whole) = (self.at, self.source);
        if self.heredocs.0 == usize::MAX || self.heredocs.0 < resume {
            self.skip_line();
            self.heredocs = (self.at, (self.at + 1).min(whole.len()));
        }
        let (newline, start) = (self.heredocs.0, self.heredocs.1.min(whole.len()));
        let after_tag = |line: &'a str| {
            let rest = line.trim_start().strip_prefix(tag)?;
            let ends = if self.language == Php {
                !rest.bytes().next().is_some_and(is_word_byte)
            } else {
                rest.trim().is_empty()
            };
            ends.then_some(line.len() - rest.len())
        };
        let (mut end, mut tag_length) = (start, 0);
        for line in whole[start..].split_inclusive('\n') {
            if let Some(length) = after_tag(line) {
                tag_length = length;
                break;
            }
            end += line.len();
        }
        (self.source, self.at) = (&whole[..end], start);
        let is_raw = quote == b'\'';
        let escapes = if is_raw { Escapes::Kept } else { Escapes::All };
        let text = self.string(Quoting { close: "", open: None, escapes, interpolates: !is_raw });
        self.source = whole;
        self.heredocs = (newline, end + tag_length);
        self.at = if self.language == Php { end + tag_length } else { resume };
        match quote {
            b'`' => self.make.call("`", &[text]),
            _ if self.language == Php => self.make.call("trim", &[text]),
            _ => text,
        }
    }
}
