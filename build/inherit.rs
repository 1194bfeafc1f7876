//! Fills entries in from those that they are `like`, and from their parents.

use crate::schema::Style;
use crate::source::{Case, Entry, Spelling};

/// The styles that a subcommand takes from its parent.
const FAMILY_STYLES: u16 = Style::Exact.bit() | Style::SingleDash.bit() | Style::Global.bit();
const MAX_LIKENESS: usize = 16;

/// Every program with nothing left to inherit. Templates, whose names start with `_`, are dropped.
pub fn resolve(programs: &[Entry]) -> Result<Vec<Entry>, String> {
    let mut resolved = Vec::new();
    for program in programs.iter().filter(|program| !program.name.starts_with('_')) {
        if !program.has_examples {
            return Err(program.place.mistake(format!("`{}` has no example", program.name)));
        }
        let mut program = with_likeness(program, programs, 0)?;
        hand_down(&mut program);
        resolved.push(program);
    }
    Ok(resolved)
}

fn with_likeness(entry: &Entry, programs: &[Entry], depth: usize) -> Result<Entry, String> {
    if depth > MAX_LIKENESS {
        return Err(entry.place.mistake("`like` goes round in a circle"));
    }
    let mut merged = entry.clone();
    for command in &mut merged.commands {
        *command = with_likeness(command, programs, depth + 1)?;
    }
    for path in &entry.like {
        let model = find(programs, path)
            .ok_or_else(|| entry.place.mistake(format!("there is no `{path}` to be like")))?;
        let model = with_likeness(model, programs, depth + 1)?;
        merged.styles |= model.styles;
        merged.ends_options.extend(model.ends_options);
        merged.options_end = merged.options_end.or(model.options_end);
        merged.only = merged.only.or(model.only);
        merged.skips = merged.skips.or(model.skips);
        merged.options_from = merged.options_from.or(model.options_from);
        merged.handler = merged.handler.or(model.handler);
        // Conditions go with the operands that they modify.
        if entry.base.operands.is_none() {
            merged.when.extend(model.when);
        }
        add_missing(&mut merged.base.spellings, &model.base.spellings);
        merged.base.fall_back_on(&model.base);
        for command in model.commands {
            if !merged.commands.iter().any(|own| own.name == command.name) {
                merged.commands.push(command);
            }
        }
    }
    Ok(merged)
}

/// The entry at a path such as `git.log`.
fn find<'e>(entries: &'e [Entry], path: &str) -> Option<&'e Entry> {
    let named = |name: &str| entries.iter().find(|entry| entry.name == name);
    named(path).or_else(|| {
        let (name, rest) = path.split_once('.')?;
        find(&named(name)?.commands, rest)
    })
}

fn hand_down(parent: &mut Entry) {
    for command in &mut parent.commands {
        command.styles |= parent.styles & FAMILY_STYLES;
        if parent.styles & Style::Global.bit() != 0 {
            add_missing(&mut command.base.spellings, &parent.base.spellings);
        }
        hand_down(command);
    }
}

fn add_missing(own: &mut Vec<Spelling>, inherited: &[Spelling]) {
    let is_missing = |other: &&Spelling| !own.iter().any(|spelling| spelling.text == other.text);
    let missing: Vec<_> = inherited.iter().filter(is_missing).cloned().collect();
    own.extend(missing);
}

impl Case {
    /// Takes from `other` whatever this case leaves unsaid.
    pub fn fall_back_on(&mut self, other: &Self) {
        self.operands = self.operands.take().or_else(|| other.operands.clone());
        self.default = self.default.take().or_else(|| other.default.clone());
        self.also = self.also.take().or_else(|| other.also.clone());
        self.interactive = self.interactive.or(other.interactive);
    }
}
