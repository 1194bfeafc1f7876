//! Finding the pattern rule for a target that has no recipe of its own.

use super::build::Step;
use super::functions::stem;
use super::{Make, Rule};
use crate::follow::text::split_name;

/// Make's own rules: a pattern, and each source that it can be made from. They only run compilers,
/// but a chain of them can end in one of the makefile's rules.
const BUILT_IN: [(&str, &str); 13] = [
    ("%", "%.o %.c %.cc %.C %.cpp %.p %.f %.F %.m %.r %.s %.S %.mod %.sh"),
    ("%.o", "%.c %.cc %.C %.cpp %.p %.f %.F %.m %.r %.s %.S %.mod"),
    ("%.c", "%.y %.l %.w"),
    ("%.f", "%.F %.r"),
    ("%.r", "%.l"),
    ("%.m", "%.ym"),
    ("%.s", "%.S"),
    ("%.p", "%.web"),
    ("%.ln", "%.c %.y %.l"),
    ("%.sym", "%.def"),
    ("%.tex", "%.w %.web"),
    ("%.info", "%.texinfo %.texi %.txinfo"),
    ("%.dvi", "%.tex %.texinfo %.texi %.txinfo"),
];
/// The most rules in one chain.
const CHAIN_RULES: usize = 5;

impl<'a> Make<'a, '_> {
    /// Puts make's own rules after the makefiles', unless these turn them off.
    pub(super) fn add_built_in_rules(&mut self) {
        if self.has_mode('r') || self.database.marks.contains(&(".SUFFIXES", "")) {
            return;
        }
        for (pattern, sources) in BUILT_IN {
            for source in sources.split(' ') {
                let prerequisites = self.process.arena().alloc([source]);
                self.database.patterns.push((pattern, self.database.rules.len()));
                self.database.rules.push(Rule {
                    prerequisites,
                    is_built_in: true,
                    ..Rule::default()
                });
            }
        }
    }

    /// The pattern rule that makes `target`. A file that is there is not remade for want of the
    /// files in the middle of a chain, so only a missing one gets a long search.
    pub(super) fn pattern_step(&mut self, target: &'a str) -> Option<Step<'a>> {
        let may_chain = !self.database.is_remaking && !self.exists(target);
        self.search(target, may_chain, &mut Vec::new())
    }

    /// The rule with the shortest stem whose prerequisites are at hand, or else can be made.
    /// `chain` has the numbers of the rules that lead here, none of which is used again.
    fn search(
        &mut self,
        target: &'a str,
        may_chain: bool,
        chain: &mut Vec<usize>,
    ) -> Option<Step<'a>> {
        let mut steps = self.matching_steps(target, may_chain, chain);
        let is_ready =
            |step: &Step<'a>| step.rule.prerequisites.iter().all(|it| self.is_at_hand(it));
        if let Some(index) = steps.iter().position(|(_, step)| is_ready(step)) {
            return Some(steps.swap_remove(index).1);
        }
        // A pattern rule with two colons ends a chain.
        steps.retain(|(_, step)| !step.rule.is_double_colon);
        steps.retain(|_| may_chain && chain.len() + 1 < CHAIN_RULES);
        steps.into_iter().find_map(|(number, step)| {
            chain.push(number);
            let can_be_made =
                |file: &&'a str| self.is_at_hand(file) || self.search(file, true, chain).is_some();
            let fits = step.rule.prerequisites.iter().all(can_be_made);
            chain.pop();
            fits.then_some(step)
        })
    }

    /// The rules that `target` fits with their numbers, the shortest stem first.
    fn matching_steps(
        &mut self,
        target: &'a str,
        with_built_in: bool,
        chain: &[usize],
    ) -> Vec<(usize, Step<'a>)> {
        let mut steps = Vec::new();
        if !self.database.allowance.spend(self.database.patterns.len() / 4) {
            return steps;
        }
        let mut matches =
            Vec::from_iter(self.database.patterns.iter().filter_map(|&(pattern, number)| {
                let (directory, name) =
                    if pattern.contains('/') { ("", target) } else { split_name(target) };
                let stem = stem(pattern, name).filter(|stem| !stem.is_empty())?;
                Some((pattern == "%", number, directory, stem))
            }));
        // A rule for any name is not for the middle of a chain, or for a name that has its own.
        if !chain.is_empty() || matches.iter().any(|&(is_for_any, ..)| !is_for_any) {
            matches.retain(|&(is_for_any, number, ..)| {
                !is_for_any || self.database.rules[number].is_double_colon
            });
        }
        for (_, number, directory, stem) in matches {
            let rule = &self.database.rules[number];
            let applies = if rule.is_built_in { with_built_in } else { !rule.recipe.is_empty() };
            if applies && !chain.contains(&number) {
                steps.push((number, self.with_stem(rule.clone(), directory, stem)));
            }
        }
        steps.sort_by_key(|(_, step)| step.stem.len());
        steps
    }

    fn is_at_hand(&self, file: &'a str) -> bool {
        self.is_target(file) || self.exists(file)
    }

    pub(super) fn with_stem(&mut self, rule: Rule<'a>, directory: &str, stem: &str) -> Step<'a> {
        let mut fill = |names: &[&'a str]| {
            let filled = Vec::from_iter(names.iter().map(|&name| match name.split_once('%') {
                Some((before, after)) if self.database.allowance.spend(name.len() + stem.len()) => {
                    self.keep(&[directory, before, stem, after].concat())
                }
                _ => name,
            }));
            &*self.process.arena().alloc_slice_copy(&filled)
        };
        let (prerequisites, order_only) = (fill(rule.prerequisites), fill(rule.order_only));
        let stem = self.keep(&[directory, stem].concat());
        Step { rule: Rule { prerequisites, order_only, ..rule }, stem }
    }
}
