//! Finding the few rules that could match a path, however many there are.
//!
//! Each rule is filed under one literal that every path it matches must have. Filing is one hash
//! and two stores, because the index is built on every call.

use std::iter;

use super::pattern::Pattern;

/// How much of a name's start or end is a key.
const AFFIX: usize = 4;
/// Ends a chain. Links are a rule's position plus one.
const END: u32 = 0;

#[derive(Clone, Copy)]
enum Key {
    Name = 1,
    TopDirectory,
    Suffix,
    Prefix,
}

#[derive(Debug, Default)]
pub struct Index {
    /// For each hash, a chain of rules, latest first.
    buckets: Vec<u32>,
    links: Vec<u32>,
    /// The chain of rules with no literal to file them under.
    unfiled: u32,
    /// Bit `n` is set if some key is `n` bytes long.
    suffix_lengths: u8,
    prefix_lengths: u8,
}

impl Index {
    pub fn new<'t>(patterns: impl ExactSizeIterator<Item = Pattern<'t>>) -> Self {
        let mut index = Self {
            buckets: vec![END; patterns.len().next_power_of_two().max(256)],
            links: Vec::with_capacity(patterns.len()),
            ..Self::default()
        };
        for (pattern, link) in patterns.zip(1..) {
            let chain = match index.file(pattern) {
                Some(bucket) => &mut index.buckets[bucket],
                None => &mut index.unfiled,
            };
            index.links.push(std::mem::replace(chain, link));
        }
        index
    }

    fn file(&mut self, pattern: Pattern<'_>) -> Option<usize> {
        let (head, tail) = (pattern.head().as_bytes(), pattern.tail().as_bytes());
        if pattern.middle().is_empty() {
            return Some(self.bucket(Key::Name, last_name(head)));
        }
        let suffix = last_name(&tail[tail.len().saturating_sub(AFFIX)..]);
        if let Some(slash) = head.iter().position(|&byte| byte == b'/') {
            Some(self.bucket(Key::TopDirectory, &head[..slash]))
        } else if !suffix.is_empty() {
            self.suffix_lengths |= 1 << suffix.len();
            Some(self.bucket(Key::Suffix, suffix))
        } else if !head.is_empty() && !pattern.shape.anchored {
            let prefix = &head[..head.len().min(AFFIX)];
            self.prefix_lengths |= 1 << prefix.len();
            Some(self.bucket(Key::Prefix, prefix))
        } else {
            None
        }
    }

    fn bucket(&self, key: Key, literal: &[u8]) -> usize {
        // Setting bit 5 gives both cases of a letter one hash.
        let mix = |hash: u32, &byte: &u8| hash.wrapping_mul(33) ^ u32::from(byte | 0x20);
        let hash = literal.iter().fold(key as u32, mix).wrapping_mul(0x9E37_79B9);
        hash.rotate_left(16) as usize & (self.buckets.len() - 1)
    }

    /// The position of the last rule that `matches` accepts, among those that could match a
    /// relative `path` whose last name is `name`.
    pub fn last_match(
        &self,
        path: &str,
        name: &str,
        mut matches: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        let (path, name) = (path.as_bytes(), name.as_bytes());
        let mut best = END;
        let mut search = |chain: u32| {
            let next = |&link: &u32| self.links.get(link.checked_sub(1)? as usize).copied();
            let mut later = iter::successors(Some(chain), next).take_while(|&link| link > best);
            best = later.find(|&link| matches(link as usize - 1)).unwrap_or(best);
        };
        search(self.buckets[self.bucket(Key::Name, name)]);
        if let Some(slash) = path.iter().position(|&byte| byte == b'/') {
            search(self.buckets[self.bucket(Key::TopDirectory, &path[..slash])]);
        }
        for length in 1..=name.len().min(AFFIX) {
            if self.suffix_lengths & (1 << length) != 0 {
                search(self.buckets[self.bucket(Key::Suffix, &name[name.len() - length..])]);
            }
            if self.prefix_lengths & (1 << length) != 0 {
                search(self.buckets[self.bucket(Key::Prefix, &name[..length])]);
            }
        }
        search(self.unfiled);
        (best as usize).checked_sub(1)
    }
}

fn last_name(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::super::glob::Glob;
    use super::*;

    #[test]
    fn nothing_that_ignore_matches_is_ruled_out() {
        let mut random = fastrand::Rng::with_seed(12);
        let mut text = |parts: &str| -> String {
            let parts: Vec<_> = parts.split(' ').collect();
            (0..random.usize(1..5)).map(|_| parts[random.usize(..parts.len())]).collect()
        };
        let paths: Vec<_> = iter::repeat_with(|| text("a a A b .a abab é * ] / /"))
            .filter(|path| !path.split('/').any(str::is_empty))
            .take(400)
            .collect();
        let mut matches = 0;
        for _ in 0..600 {
            let written = text(r"a B .a abab é / / * * ** **/ /** ? [ab] [!a] ] \* \a \/");
            let pattern = Pattern::new(&written);
            // Loading drops these.
            let is_kept = !pattern.body.is_empty() && !pattern.body.ends_with('/');
            let Some(glob) = Glob::compile(pattern).filter(|_| is_kept) else { continue };
            let index = Index::new([pattern].into_iter());
            for path in &paths {
                let name = path.rsplit('/').next().unwrap();
                let subject = if pattern.shape.anchored { path } else { name };
                if glob.matches(subject) {
                    matches += 1;
                    let found = index.last_match(path, name, |_| pattern.may_match(subject));
                    assert_eq!(found, Some(0), "`{written}` matches {path}");
                }
            }
        }
        assert!(matches > 5000, "only {matches} pairs match");
    }
}
