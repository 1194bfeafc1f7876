//! Reading a makefile: its directives, assignments and rules.

use super::expand::{find_outside, is_blank};
use super::{Assignment, Make, Rank, Rule};
use crate::follow::recipe::File;
use crate::follow::words::first_word;
use crate::model::access::Operation;
use crate::model::value::{UNKNOWN, is_known};

/// Whether the lines of a conditional's branch count, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Taken {
    No,
    Perhaps,
    Yes,
}

struct Conditional {
    /// This branch, within all that enclose it.
    branch: Taken,
    /// The most that a later branch can be.
    later: Taken,
}

impl Conditional {
    fn enter(&mut self, holds: Option<bool>) {
        let (branch, later) = match holds {
            Some(true) => (Taken::Yes, Taken::No),
            Some(false) => (Taken::No, Taken::Yes),
            None => (Taken::Perhaps, Taken::Perhaps),
        };
        *self = Self { branch: self.later.min(branch), later: self.later.min(later) };
    }
}

impl<'a> Assignment<'a> {
    pub fn parse(mut line: &'a str, mut rank: Rank) -> Option<Self> {
        let mut is_exported = false;
        while let (word @ ("export" | "override" | "private"), rest) = first_word(line)
            && !rest.starts_with(['=', ':', '?', '+'])
        {
            is_exported |= word == "export";
            rank = if word == "override" { Rank::Override } else { rank };
            line = rest;
        }
        let (left, value) = line.split_at(find_outside(line, b"=")?);
        let name = left.trim_end_matches([':', '?', '+', '!']);
        let (operator, name, value) = (&left[name.len()..], name.trim(), value[1..].trim_start());
        let is_name = find_outside(name, b": \t").is_none();
        is_name.then_some(Self { name, operator, value, rank, is_exported })
    }
}

/// The lines of `text`. One that ends in a backslash goes on in the next.
pub fn logical_lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_end =
            |&at: &usize| text[..at].bytes().rev().take_while(|&b| b == b'\\').count() % 2 == 0;
        let end = text.match_indices('\n').map(|(at, _)| at).find(is_end);
        let line = &text[..end.unwrap_or(text.len())];
        let has_more = !text.is_empty();
        text = end.map_or("", |end| &text[end + 1..]);
        has_more.then_some(line)
    })
}

/// `line` on one line, and without its comment.
fn without_comment(line: &str) -> String {
    let mut line = Vec::from_iter(line.split("\\\n").map(str::trim)).join(" ");
    line.truncate(find_outside(&line, b"#").unwrap_or(line.len()));
    line.replace("\\#", "#")
}

impl<'a> Make<'a, '_> {
    pub(super) fn read_file(&mut self, name: &'a str, file: &File<'a>) {
        self.database.makefiles.push(name);
        let list = [self.value("MAKEFILE_LIST"), name].join(" ");
        self.database.allowance.spend(list.len());
        self.define("MAKEFILE_LIST", self.keep(list.trim()));
        self.within(file.in_project, "the top level", |make| {
            for &text in &file.texts {
                let has_returns = text.contains('\r');
                make.read(if has_returns { make.keep(&text.replace("\r\n", "\n")) } else { text });
            }
        });
    }

    pub(super) fn read(&mut self, text: &'a str) {
        self.nested(|make| make.read_lines(&mut logical_lines(text)));
    }

    fn read_lines(&mut self, lines: &mut dyn Iterator<Item = &'a str>) {
        let mut open: Vec<Conditional> = Vec::new();
        // Recipe lines may follow, and this is their rule unless it is left out.
        let mut rule: Option<Option<usize>> = None;
        while let Some(raw) = lines.next().filter(|raw| self.database.allowance.spend(raw.len())) {
            let taken = match open.last().map_or(Taken::Yes, |it| it.branch) {
                // In the call's own text, each possible branch counts.
                Taken::Perhaps if self.in_project.is_none() => Taken::Yes,
                taken => taken,
            };
            let prefix = self.database.variables.get(".RECIPEPREFIX");
            let prefix = prefix.and_then(|it| it.text.chars().next()).unwrap_or('\t');
            if let (Some(command), Some(rule)) = (raw.strip_prefix(prefix), rule) {
                if let Some(number) = rule.filter(|_| taken == Taken::Yes) {
                    self.database.rules[number].recipe.push(command);
                }
                continue;
            }
            let line = self.keep(without_comment(raw).trim());
            if line.is_empty() || self.read_conditional(line, &mut open) {
                continue;
            }
            let assignment =
                self.read_define(line, lines).or_else(|| Assignment::parse(line, Rank::File));
            match (taken, assignment) {
                (Taken::No, _) => continue,
                (Taken::Yes, Some(assignment)) => self.assign(assignment),
                (_, Some(it)) => self.assign(Assignment { operator: ":", value: UNKNOWN, ..it }),
                (Taken::Perhaps, None) => self.database.is_incomplete |= line.contains("include "),
                (Taken::Yes, None) if self.read_directive(line) => {}
                (Taken::Yes, None) => {
                    rule = self.read_rule(line).map(Some);
                    continue;
                }
            }
            rule = (taken == Taken::Perhaps && assignment.is_none()).then_some(None);
        }
    }

    /// Returns whether `line` is part of a conditional's frame.
    fn read_conditional(&mut self, line: &'a str, open: &mut Vec<Conditional>) -> bool {
        let keyword =
            |line: &'a str| line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
        let test = match keyword(line) {
            ("ifeq" | "ifneq" | "ifdef" | "ifndef", _) => {
                let later = open.last().map_or(Taken::Yes, |it| it.branch);
                open.push(Conditional { branch: Taken::No, later });
                line
            }
            ("else", test) => test.trim(),
            ("endif", _) => return open.pop().is_some(),
            _ => return false,
        };
        if let Some(conditional) = open.last_mut() {
            let (name, operands) = keyword(test);
            let holds = match name {
                _ if conditional.later == Taken::No => None,
                "ifeq" | "ifneq" => self.are_equal(operands.trim()),
                "ifdef" | "ifndef" => self.is_defined(operands),
                _ => Some(true),
            };
            conditional.enter(holds.map(|holds| holds != name.starts_with("ifn")));
        }
        true
    }

    fn is_defined(&mut self, name: &'a str) -> Option<bool> {
        let name = self.expand(name).trim();
        is_blank(self.variable(name).text).map(|is_blank| !is_blank)
    }

    fn are_equal(&mut self, operands: &'a str) -> Option<bool> {
        let (left, right) = match operands.strip_prefix('(') {
            Some(rest) => {
                let (left, right) = rest.split_at(find_outside(rest, b",")?);
                (left.trim_end(), right[1..].strip_suffix(')')?.trim_start())
            }
            None => {
                let quote = operands.chars().next().filter(|c| matches!(c, '"' | '\''))?;
                let (left, right) = operands[1..].split_once(quote)?;
                (left, right.trim().trim_matches(['"', '\'']))
            }
        };
        match (self.expand(left), self.expand(right)) {
            (left, right) if is_known(left) && is_known(right) => Some(left == right),
            ("", other) | (other, "") => is_blank(other),
            _ => None,
        }
    }

    /// The assignment that `line` starts, if it is a `define`.
    fn read_define(
        &mut self,
        line: &'a str,
        lines: &mut dyn Iterator<Item = &'a str>,
    ) -> Option<Assignment<'a>> {
        let (modifiers, head) = line.split_once("define ")?;
        if !matches!(modifiers.trim(), "" | "export" | "override") {
            return None;
        }
        let head = self.keep(&format!("{modifiers}{}=", head.trim_end_matches('=')));
        let mut depth = 1;
        let body = lines.take_while(|line| {
            let word = first_word(line).0;
            depth += i32::from(word == "define") - i32::from(word == "endef");
            depth > 0
        });
        let value = self.keep(&Vec::from_iter(body).join("\n"));
        Some(Assignment { value, ..Assignment::parse(head, Rank::File)? })
    }

    /// Returns whether `line` is a directive.
    fn read_directive(&mut self, line: &'a str) -> bool {
        match first_word(line) {
            (_, rest) if rest.starts_with(':') => return false,
            ("include" | "-include" | "sinclude", names) => {
                let names = self.expand(names);
                self.file_names(names).into_iter().for_each(|name| self.include(name));
            }
            (word @ ("export" | "unexport"), "") => self.database.exports_all = word == "export",
            (word @ ("export" | "unexport"), names) => {
                for name in self.expand(names).split_whitespace() {
                    match Assignment::parse(name, Rank::File) {
                        Some(it) => self.assign(Assignment { is_exported: true, ..it }),
                        None if is_known(name) => {
                            self.database.exports.insert(name, word == "export");
                        }
                        None => self.database.exports_all |= word == "export",
                    }
                }
            }
            ("undefine", name) => _ = self.database.variables.remove(name),
            ("vpath", _) => {}
            _ => return false,
        }
        true
    }

    fn include(&mut self, name: &'a str) {
        let elsewhere =
            self.arguments.values("-I").map(|it| self.keep(&format!("{}/{name}", it.text)));
        let name =
            std::iter::once(name).chain(elsewhere).find(|it| self.exists(it)).unwrap_or(name);
        let word = self.word(name);
        self.process.touch(word, Operation::Load);
        match File::read(self.process, word) {
            Some(file) => self.read_file(name, &file),
            None => {
                self.database.makefiles.push(name);
                // A missing env file is usual. Any other may yet be made.
                self.database.is_incomplete |= !name.contains(".env");
            }
        }
    }

    /// The number of the rule that `line` starts, if it does.
    fn read_rule(&mut self, line: &'a str) -> Option<usize> {
        let Some(colon) = find_outside(line, b":") else {
            self.expand(line);
            return None;
        };
        let targets = self.expand(line[..colon].trim_end_matches('&'));
        let targets = self.file_names(targets);
        let is_double_colon = line[colon..].starts_with("::");
        let rest = line[colon..].trim_start_matches(':');
        let (head, command) = rest.split_at(find_outside(rest, b";").unwrap_or(rest.len()));
        if Assignment::parse(head, Rank::File).is_some() {
            let assignment = Assignment::parse(rest, Rank::File)?;
            for target in targets {
                self.database.specific.entry(target).or_default().push(assignment);
            }
            return None;
        }
        let head = self.expand(head);
        let (pattern, head) =
            head.split_once(':').map_or((None, head), |(a, b)| (Some(a.trim()), b));
        let (normal, order_only) = head.split_once('|').unwrap_or((head, ""));
        let arena = self.process.arena();
        let rule = Rule {
            pattern,
            prerequisites: arena.alloc_slice_copy(&self.file_names(normal)),
            order_only: arena.alloc_slice_copy(&self.file_names(order_only)),
            recipe: Vec::from_iter(command.strip_prefix(';')),
            is_double_colon,
            is_built_in: false,
            in_project: self.in_project,
        };
        let number = self.database.rules.len();
        self.database.rules.push(rule);
        targets.into_iter().for_each(|target| self.add_target(target, number));
        Some(number)
    }

    fn add_target(&mut self, target: &'a str, rule: usize) {
        if target.contains('%') {
            return self.database.patterns.push((target, rule));
        }
        self.database.targets.entry(target).or_default().push(rule);
        let has_default =
            self.database.variables.get(".DEFAULT_GOAL").is_some_and(|it| !it.text.is_empty());
        if !has_default && (!target.starts_with('.') || target.contains('/')) {
            self.define(".DEFAULT_GOAL", target);
        }
        if matches!(target, ".PHONY" | ".SILENT" | ".SUFFIXES") {
            let names = self.database.rules[rule].prerequisites;
            let names = if names.is_empty() { &[""] } else { names };
            self.database.marks.extend(names.iter().map(|&name| (target, name)));
        }
    }
}
