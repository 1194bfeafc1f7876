//! The regular expressions of one program, each compiled once.

use std::rc::Rc;

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::model::pattern::RegexBudget;
use crate::model::posix_regex;

#[derive(Default)]
pub struct Regexes<'a> {
    compiled: FxHashMap<(&'a str, bool), Option<Rc<Regex>>>,
    budget: RegexBudget,
}

impl<'a> Regexes<'a> {
    /// `translate` puts a new `pattern` in the `regex` crate's syntax. `None` if the pattern is
    /// invalid, has a gap, needs something that `regex` lacks or is over budget.
    pub fn get(
        &mut self,
        pattern: &'a str,
        ignores_case: bool,
        translate: impl FnOnce(&str) -> Option<String>,
    ) -> Option<Rc<Regex>> {
        let compile = || {
            posix_regex::compile_within(&mut self.budget, &translate(pattern)?, ignores_case)
                .map(Rc::new)
        };
        self.compiled.entry((pattern, ignores_case)).or_insert_with(compile).clone()
    }

    /// Whether getting `pattern` would leave at most `most` patterns.
    pub fn has_room(&self, pattern: &'a str, ignores_case: bool, most: usize) -> bool {
        self.compiled.len() < most || self.compiled.contains_key(&(pattern, ignores_case))
    }
}
