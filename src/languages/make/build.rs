//! Bringing a goal up to date: choosing its rules, and running their recipes.

use super::functions::stem;
use super::read::logical_lines;
use super::{Make, Rule};
use crate::follow::recipe;
use crate::model::access::Permission;
use crate::model::path;
use crate::model::value::{UNKNOWN, is_known};

/// A rule as it applies to one target.
pub(super) struct Step<'a> {
    pub rule: Rule<'a>,
    pub stem: &'a str,
}

/// The `@`, `-` and `+` that start a recipe's line, and the command.
fn split_prefix(line: &str) -> (&str, &str) {
    line.split_at(line.len() - line.trim_start_matches([' ', '\t', '@', '-', '+']).len())
}

impl<'a> Make<'a, '_> {
    /// Returns whether `target` is remade.
    pub(super) fn build(&mut self, target: &'a str) -> bool {
        let target = target.strip_prefix("./").unwrap_or(target);
        if let Some(&is_remade) = self.database.remade.get(target) {
            return is_remade;
        }
        self.database.remade.insert(target, false);
        let assignments = self.database.specific.get(target).cloned().unwrap_or_default();
        let names = Vec::from_iter(assignments.iter().map(|it| it.name));
        let outer = Vec::from_iter(names.iter().map(|name| self.process.env(name)));
        let is_remade = self.preserving(&names, |make| {
            for &assignment in &assignments {
                make.assign(assignment);
                if assignment.is_exported || make.process.env(assignment.name).is_some() {
                    make.export(assignment.name);
                }
            }
            is_known(target) && make.nested(|make| make.update(target)) == Some(true)
        });
        names.iter().zip(outer).for_each(|(name, value)| self.process.set_env(name, value));
        self.database.remade.insert(target, is_remade);
        is_remade
    }

    fn update(&mut self, target: &'a str) -> bool {
        let is_phony = self.database.marks.contains(&(".PHONY", target));
        let mut steps = self.steps(target, is_phony);
        // The last recipe replaces the others, and its prerequisites come first.
        if let Some(main) =
            steps.iter().rposition(|it| !it.rule.recipe.is_empty() && !it.rule.is_double_colon)
        {
            steps[..=main].rotate_right(1);
            steps[1..].iter_mut().for_each(|step| step.rule.recipe.clear());
        }
        let mut is_stale = is_phony || self.has_mode('B') || !self.exists(target);
        let mut all = Vec::new();
        for step in &steps {
            for &prerequisite in step.rule.prerequisites {
                is_stale |= self.build(prerequisite) || self.is_newer(prerequisite, target);
                all.push(prerequisite);
            }
            step.rule.order_only.iter().for_each(|prerequisite| _ = self.build(prerequisite));
        }
        if !is_stale || steps.is_empty() {
            return is_phony;
        }
        let (first, all) = (all.first().copied().unwrap_or(""), self.keep(&all.join(" ")));
        for Step { rule, stem } in steps.iter().filter(|step| !step.rule.recipe.is_empty()) {
            let automatic =
                [("@", target), ("<", first), ("^", all), ("+", all), ("?", all), ("*", stem)];
            automatic.into_iter().for_each(|(name, text)| self.define(name, text));
            let part = format!("the recipe `{target}`");
            self.within(rule.in_project, &part, |make| make.run(target, &rule.recipe));
        }
        true
    }

    fn is_newer(&self, prerequisite: &'a str, target: &'a str) -> bool {
        let modified =
            |file| path::to_os(self.process.absolute(file)).metadata().ok()?.modified().ok();
        self.process.workspace().is_changed(self.process.absolute(prerequisite))
            || modified(prerequisite) > modified(target)
    }

    fn steps(&mut self, target: &'a str, is_phony: bool) -> Vec<Step<'a>> {
        let mut steps = Vec::new();
        for number in self.database.targets.get(target).cloned().unwrap_or_default() {
            let rule = self.database.rules[number].clone();
            self.database.allowance.spend(8 * (rule.recipe.len() + rule.prerequisites.len()));
            steps.push(match rule.pattern.and_then(|pattern| stem(pattern, target)) {
                Some(stem) => self.with_stem(rule, "", stem),
                None => Step { rule, stem: "" },
            });
        }
        if !is_phony && steps.iter().all(|step| step.rule.recipe.is_empty()) {
            steps.extend(self.pattern_step(target));
        }
        steps
    }

    fn expand_line(&mut self, line: &str) -> &'a str {
        let line = self.keep(&line.replace("\\\n\t", "\\\n"));
        // The usual `help` searches every makefile for targets with comments. An included env
        // file is among them, and has none.
        if self.in_project.is_none() || !line.contains("MAKEFILE_LIST") || !line.contains('#') {
            return self.expand(line);
        }
        let mut files = Vec::from_iter(self.value("MAKEFILE_LIST").split_whitespace());
        files.retain(|file| !self.process.is_denied(file, Permission::Read));
        self.preserving(&["MAKEFILE_LIST"], |make| {
            make.define("MAKEFILE_LIST", make.keep(&files.join(" ")));
            make.expand(line)
        })
    }

    fn run(&mut self, target: &'a str, lines: &[&'a str]) {
        let marks = &self.database.marks;
        let is_silent = self.has_mode('s')
            || ["", target].iter().any(|&name| marks.contains(&(".SILENT", name)));
        let is_one_shell = self.is_target(".ONESHELL");
        let mut lines = lines.to_vec();
        if is_one_shell {
            let rest = lines[1..].iter().map(|line| split_prefix(line).1);
            lines =
                vec![self.keep(&Vec::from_iter(lines[..1].iter().copied().chain(rest)).join("\n"))];
        }
        let (shell, is_dry) = (self.shell(), self.has_mode('n') && !self.database.is_remaking);
        for line in lines {
            let starts_make = line.contains("$(MAKE)") || line.contains("${MAKE}");
            let expanded = self.expand_line(line);
            let commands =
                if is_one_shell { vec![expanded] } else { logical_lines(expanded).collect() };
            for (prefix, command) in commands.into_iter().map(split_prefix) {
                if self.database.allowance.is_spent() || self.process.is_finished() {
                    return;
                }
                let has = |mark| prefix.contains(mark) || split_prefix(line).0.contains(mark);
                // A gap at the start may well be an `@`.
                let may_be_quiet = command.starts_with(UNKNOWN);
                if is_dry || !(is_silent || has('@') || may_be_quiet) {
                    self.show(command);
                }
                if !is_dry || starts_make || has('+') {
                    let command = self.word(command);
                    recipe::run_line(self.process, &shell, command, &[]);
                }
            }
        }
    }
}
