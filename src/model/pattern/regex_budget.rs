//! A bound on the time and memory that compiling many regular expressions takes.

use regex::{Error, Regex, RegexBuilder};

const TOTAL_BYTES: usize = 64 << 20;
/// Room for a pattern with no Unicode class in it.
const SMALLEST_BYTES: usize = 10 << 10;
/// `regex` applies its limit only after parsing, which takes some 100 bytes for a character and
/// 6 KB for a class such as `\w`.
const PATTERN_BYTES: usize = 256 << 10;
const CLASSES: usize = 4096;

/// What one script or one file has spent on regular expressions.
#[derive(Default)]
pub struct RegexBudget {
    spent: usize,
}

impl RegexBudget {
    /// Compiles `pattern` into at most `largest` bytes, and no more than are left.
    ///
    /// `regex` does not tell a pattern's size, so it is charged the first limit that it fits in.
    pub fn compile(
        &mut self,
        pattern: &str,
        largest: usize,
        configure: impl FnOnce(&mut RegexBuilder) -> &mut RegexBuilder,
    ) -> Result<Regex, Error> {
        let is_class = |pair: &&[u8]| pair[0] == b'\\' && b"wWpPdD".contains(&pair[1]);
        if pattern.len() > PATTERN_BYTES
            || pattern.as_bytes().windows(2).filter(is_class).count() > CLASSES
        {
            return Err(Error::CompiledTooBig(largest));
        }
        let mut builder = RegexBuilder::new(pattern);
        configure(&mut builder);
        let mut size = SMALLEST_BYTES;
        while self.spent + size <= TOTAL_BYTES {
            match builder.size_limit(size).build() {
                Err(Error::CompiledTooBig(_)) if size < largest => size = largest.min(size * 4),
                result => {
                    self.spent += size;
                    return result;
                }
            }
        }
        self.spent = TOTAL_BYTES;
        Err(Error::CompiledTooBig(TOTAL_BYTES))
    }
}
