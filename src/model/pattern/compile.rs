//! A pattern's text to its steps, in one pass and without recursion.

use super::{Bracket, Options, Step, fold};

/// Each `[` that is not closed costs a search to the end. After this many, none is looked for.
const UNCLOSED_BRACKETS: usize = 64;

/// An extglob group whose `)` has not been reached.
struct Group<'p> {
    operator: char,
    /// The pattern from the operator on.
    text: &'p str,
    /// The step before the alternatives, which is filled in at the `)`.
    entry: usize,
    /// The step before the last alternative, which forks if another follows.
    fork: usize,
    /// The step after each earlier alternative.
    exits: Vec<usize>,
    /// Plain parentheses that are open within it.
    parentheses: usize,
}

#[derive(Default)]
struct Compiler<'p> {
    options: Options,
    rest: &'p str,
    steps: Vec<Step>,
    groups: Vec<Group<'p>>,
    unclosed_brackets: usize,
}

pub(super) fn steps(pattern: &str, options: Options) -> Vec<Step> {
    let steps = Vec::with_capacity(pattern.len() + 1);
    let mut compiler = Compiler { options, rest: pattern, steps, ..Compiler::default() };
    while compiler.step().is_some() {}
    // From a group that is never closed, bash compares plain text.
    if let Some(group) = compiler.groups.first() {
        compiler.steps.truncate(group.entry);
        let text = group.text.chars().map(|it| Step::Character(fold(it, options.ignore_case)));
        compiler.steps.extend(text);
    }
    compiler.steps.push(Step::Accept);
    compiler.steps
}

impl<'p> Compiler<'p> {
    fn take(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let character = characters.next();
        self.rest = characters.as_str();
        character
    }

    fn step(&mut self) -> Option<()> {
        let text = self.rest;
        let character = self.take()?;
        match (character, self.groups.last_mut()) {
            ('?' | '*' | '+' | '@' | '!', _)
                if self.options.extglob && self.rest.starts_with('(') =>
            {
                self.open_group(character, text);
            }
            ('|', Some(Group { parentheses: 0, .. })) => self.next_alternative()?,
            (')', Some(Group { parentheses: 0, .. })) => self.close_group()?,
            ('(' | ')', Some(Group { parentheses, .. })) => {
                *parentheses = if character == '(' { *parentheses + 1 } else { *parentheses - 1 };
                self.literal(character);
            }
            ('?', _) => self.steps.push(Step::Any),
            ('*', _) => self.star(),
            ('[', _) if self.unclosed_brackets < UNCLOSED_BRACKETS => self.bracket(),
            ('\\', _) => {
                let escaped = self.take().unwrap_or('\\');
                self.literal(escaped);
            }
            _ => self.literal(character),
        }
        Some(())
    }

    fn literal(&mut self, character: char) {
        self.steps.push(Step::Character(fold(character, self.options.ignore_case)));
    }

    fn star(&mut self) {
        let after = self.rest.trim_start_matches('*');
        let is_whole_name = self.options.stop_at_slash
            && after.len() < self.rest.len()
            && matches!(self.steps.last(), None | Some(Step::Character('/')));
        match after.strip_prefix('/') {
            Some(after) if is_whole_name => {
                self.rest = after;
                self.steps.push(Step::Fork(self.steps.len() + 3));
                self.steps.extend([Step::Star { crosses_slash: true }, Step::Character('/')]);
            }
            _ => {
                // The last star of `**(a)` belongs to the group.
                let opens_group = self.options.extglob && after.starts_with('(');
                self.rest = &self.rest[self.rest.len() - after.len() - usize::from(opens_group)..];
                self.steps.push(Step::Star { crosses_slash: is_whole_name && after.is_empty() });
            }
        }
    }

    fn bracket(&mut self) {
        if let Some((bracket, rest)) = Bracket::parse(self.rest, self.options.ignore_case) {
            self.rest = rest;
            self.steps.push(Step::Bracket(Box::new(bracket)));
        } else {
            self.unclosed_brackets += 1;
            self.literal('[');
        }
    }

    /// Adds a step that only leads to the next, for something else to replace later.
    fn placeholder(&mut self) -> usize {
        self.steps.push(Step::Jump(self.steps.len() + 1));
        self.steps.len() - 1
    }

    fn open_group(&mut self, operator: char, text: &'p str) {
        self.take();
        let (entry, fork) = (self.placeholder(), self.placeholder());
        self.groups.push(Group { operator, text, entry, fork, exits: Vec::new(), parentheses: 0 });
    }

    fn next_alternative(&mut self) -> Option<()> {
        let (exit, fork) = (self.placeholder(), self.placeholder());
        let group = self.groups.last_mut()?;
        group.exits.push(exit);
        self.steps[std::mem::replace(&mut group.fork, fork)] = Step::Fork(fork);
        Some(())
    }

    fn close_group(&mut self) -> Option<()> {
        let Group { operator, entry, exits, .. } = self.groups.pop()?;
        let end = self.placeholder();
        for exit in exits {
            self.steps[exit] = Step::Jump(end);
        }
        if matches!(operator, '*' | '+') {
            self.steps[end] = Step::Fork(entry + 1);
        }
        match operator {
            '?' | '*' => self.steps[entry] = Step::Fork(end + 1),
            '!' => (self.steps[entry], self.steps[end]) = (Step::Not(end + 1), Step::Accept),
            _ => {}
        }
        Some(())
    }
}
