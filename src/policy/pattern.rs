//! A gitignore pattern's literal parts, which can rule a path out before anything is compiled.

use super::fold;

const WILD: u8 = 1;
const UNUSUAL: u8 = 2;

/// A table, since every byte of a policy is looked up on every call.
const BYTE_KINDS: [u8; 256] = {
    let mut table = [UNUSUAL; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] = match byte {
            b'*' | b'?' => WILD,
            b'[' | b']' | b'\\' => WILD | UNUSUAL,
            b'.' | b'/' | b'_' | b'-' => 0,
            _ if byte.is_ascii_alphanumeric() => 0,
            _ => UNUSUAL,
        };
        byte += 1;
    }
    table
};

/// Whether it has only letters, digits and the punctuation of ordinary patterns.
pub fn is_plain(pattern: &str) -> bool {
    let mut previous = 0;
    let kinds = pattern.bytes().fold(0, |found, byte| {
        let odd_name = byte == b'/' && matches!(previous, b'.' | b'/');
        previous = byte;
        found | BYTE_KINDS[usize::from(byte)] | if odd_name { UNUSUAL } else { 0 }
    });
    kinds & UNUSUAL == 0
}

fn is_wild(byte: u8) -> bool {
    BYTE_KINDS[usize::from(byte)] & WILD != 0
}

/// All that is known of a pattern but its text. Small, since a policy may have thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The lengths of the literal text before the first wildcard and after the last.
    head: u16,
    tail: u16,
    /// It is matched against the path from the root, and not against the last name.
    pub anchored: bool,
    pub directory_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pattern<'t> {
    /// Without the slashes at either end.
    pub body: &'t str,
    pub shape: Shape,
}

impl<'t> Pattern<'t> {
    pub fn new(written: &'t str) -> Self {
        let unslashed = written.strip_suffix('/').unwrap_or(written);
        let mut body = unslashed.strip_prefix('/').unwrap_or(unslashed);
        let mut anchored = unslashed.bytes().any(|byte| byte == b'/');
        if let Some(name) = body.strip_prefix("**/").filter(|name| !name.contains('/')) {
            (body, anchored) = (name, false);
        }
        let head = body.bytes().position(is_wild).unwrap_or(body.len());
        let rest = &body.as_bytes()[head..];
        let mut tail = rest.iter().rev().take_while(|&&byte| !is_wild(byte)).count();
        // `**/` may match nothing at all, its slash included.
        tail -= usize::from(body[body.len() - tail..].starts_with('/'));
        let directory_only = unslashed.len() < written.len();
        let shape = Shape { head: head as u16, tail: tail as u16, anchored, directory_only };
        Self { body, shape }
    }

    pub fn head(self) -> &'t str {
        &self.body[..self.shape.head.into()]
    }

    pub fn tail(self) -> &'t str {
        &self.body[self.body.len() - usize::from(self.shape.tail)..]
    }

    /// From the first wildcard to the last. Empty for a literal.
    pub fn middle(self) -> &'t str {
        &self.body[self.shape.head.into()..self.body.len() - usize::from(self.shape.tail)]
    }

    /// False if the pattern cannot match a name, or if anchored a path. Only `ignore` says that it does.
    pub fn may_match(self, subject: &str) -> bool {
        let (head, tail) = (self.head(), self.tail());
        let fits = subject.len() >= head.len() + tail.len()
            && fold::starts_with(subject, head)
            && fold::ends_with(subject, tail);
        if !fits {
            return false;
        }
        let between = &subject[head.len()..subject.len() - tail.len()];
        match self.middle() {
            "" => between.is_empty(),
            "*" => !between.contains('/'),
            middle if middle.contains('[') => true,
            middle => middle.split(['*', '?', '\\', '/']).all(|part| fold::contains(between, part)),
        }
    }

    /// Whether it could match anything below a directory, given relative to the root.
    pub fn reaches_below(self, directory: &str) -> bool {
        if !self.shape.anchored || directory.is_empty() {
            return true;
        }
        let head = self.head();
        let deeper = self.body.contains("**")
            || self.body.matches('/').count() > directory.matches('/').count();
        deeper
            && (fold::starts_with(directory, head) || fold::relative_to(head, directory).is_some())
    }
}
