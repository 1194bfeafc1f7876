//! `make` with a makefile that the call itself supplies. One from disk is out of sight.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::follow::words::{first_word, own_text};
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::call::Dialect;
use crate::model::value::{Arg, UNKNOWN};

const DEFAULT_NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// How deep variables are expanded within each other.
const DEPTH: usize = 16;
/// How much text is expanded in all. Each variable may double the one before it.
const EXPANDED_BYTES: usize = 1 << 20;

struct Rule<'a> {
    targets: Vec<&'a str>,
    prerequisites: &'a str,
    recipe: Vec<&'a str>,
}

struct Makefile<'a, 'p> {
    process: &'p mut dyn Process<'a>,
    origin: Arg<'a>,
    variables: FxHashMap<&'a str, &'a str>,
    /// Variables from the command line, which win.
    overrides: FxHashMap<&'a str, &'a str>,
    rules: Vec<Rule<'a>>,
    expanded: usize,
}

pub fn follow<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let mut texts: Vec<_> = arguments.values("-E").map(|text| text.text).collect();
    let defaults = DEFAULT_NAMES.iter().filter(|_| !arguments.has("-f"));
    for file in arguments.values("-f").chain(defaults.map(|name| arguments.program.with(name))) {
        texts.extend(own_text(process, file).iter().map(|text| text.text));
    }
    if texts.is_empty() {
        return;
    }
    let words = arguments.operands.iter().map(|word| word.text);
    let mut makefile = Makefile {
        process,
        origin: arguments.program,
        variables: FxHashMap::default(),
        overrides: words.clone().filter_map(|word| word.split_once('=')).collect(),
        rules: Vec::new(),
        expanded: 0,
    };
    texts.into_iter().for_each(|text| makefile.read(text));
    if !arguments.has_any(&["-n", "-q"]) {
        // `-j` may take its number from the next word.
        let is_goal = |word: &&str| !word.contains('=') && word.parse::<u32>().is_err();
        makefile.build(words.filter(is_goal).collect());
    }
}

impl<'a> Makefile<'a, '_> {
    fn read(&mut self, text: &str) {
        let text = self.keep(&text.replace("\\\n", " "));
        for line in text.lines() {
            match (line.strip_prefix('\t'), self.rules.last_mut()) {
                (Some(command), Some(rule)) => rule.recipe.push(command),
                _ if line.trim_start().starts_with('#') => {}
                _ => self.read_line(line.trim().trim_start_matches("export ")),
            }
        }
    }

    fn read_line(&mut self, line: &'a str) {
        if let ("include" | "-include" | "sinclude", files) = first_word(line) {
            for file in self.expand(files, 0).split_whitespace() {
                self.process.touch(self.origin.with(file), Operation::Read);
            }
            return;
        }
        let assignment = line.split_once('=').and_then(|(left, value)| {
            let name = left.trim_end_matches([':', '?', '+', '!']);
            (!name.contains([':', '('])).then(|| (name.trim(), &left[name.len()..], value.trim()))
        });
        match (assignment, line.split_once(':')) {
            (Some((name, operator, value)), _) => self.assign(name, operator, value),
            (None, Some((targets, rest))) if !targets.contains("$(shell") => {
                let (prerequisites, command) = rest.split_once(';').unwrap_or((rest, ""));
                let targets = self.expand(targets, 0).split_whitespace().collect();
                let prerequisites = self.expand(prerequisites.trim_start_matches(':'), 0);
                self.rules.push(Rule { targets, prerequisites, recipe: vec![command] });
            }
            _ => _ = self.expand(line, 0),
        }
    }

    fn assign(&mut self, name: &'a str, operator: &str, value: &'a str) {
        let value = match (operator, self.variables.get(name).copied()) {
            ("?", Some(old)) => old,
            ("+", Some(old)) if old.len() < EXPANDED_BYTES >> 8 => {
                self.keep(&[old, value].join(" "))
            }
            (":" | "::", _) => self.expand(value, 0),
            ("!", _) => {
                let command = self.expand(value, 0);
                self.function("shell", command)
            }
            _ => value,
        };
        self.variables.insert(name, value);
    }

    /// Runs the recipes of `goals`, or of the first target, and of all that those depend on.
    fn build(&mut self, mut goals: Vec<&'a str>) {
        let rules = std::mem::take(&mut self.rules);
        if goals.is_empty() {
            let mut targets = rules.iter().flat_map(|rule| &rule.targets);
            goals.extend(targets.find(|target| !target.starts_with('.') && !target.contains('%')));
        }
        let mut built = FxHashSet::default();
        while let Some(goal) = goals.pop().filter(|_| !self.process.is_finished()) {
            if !built.insert(goal) {
                continue;
            }
            for rule in rules.iter().filter(|rule| rule.targets.contains(&goal)) {
                goals.extend(rule.prerequisites.split_whitespace());
                let all = rule.prerequisites.trim();
                self.variables.extend([("@", goal), ("<", first_word(all).0), ("^", all)]);
                for command in rule.recipe.iter().filter(|command| !command.is_empty()) {
                    let script = self.expand(command, 0).trim_start_matches([' ', '@', '-', '+']);
                    self.process.shell(self.origin.with(script), Dialect::Bash, &[]);
                }
            }
        }
    }

    fn expand(&mut self, mut text: &'a str, depth: usize) -> &'a str {
        self.expanded += text.len() + 1;
        if depth > DEPTH || self.expanded > EXPANDED_BYTES {
            self.process.unresolved(self.origin, "its makefile expands too far to be followed");
            return "";
        }
        let mut expansion = String::new();
        while let Some((before, rest)) = text.split_once('$') {
            let (reference, after) = split_reference(rest);
            let value = match reference.split_once(' ') {
                _ if reference == "$" => reference,
                Some((name, argument)) => {
                    let argument = self.expand(argument, depth + 1);
                    self.function(name, argument)
                }
                None => {
                    let own = self.overrides.get(reference).or(self.variables.get(reference));
                    match own.copied() {
                        Some(value) => self.expand(value, depth + 1),
                        None if reference == "CURDIR" => self.process.cwd(),
                        None => self.process.env(reference).unwrap_or(UNKNOWN),
                    }
                }
            };
            expansion.extend([before, value]);
            text = after;
        }
        self.keep(&(expansion + text))
    }

    fn function(&mut self, name: &str, argument: &'a str) -> &'a str {
        let word = self.origin.with(argument);
        match (name, argument.strip_prefix('<'), argument.strip_prefix('>')) {
            ("wildcard" | "strip" | "sort" | "realpath" | "abspath", ..) => return argument,
            ("shell", ..) => {
                let output = self.process.capture(&mut |it| it.shell(word, Dialect::Bash, &[]));
                return self.keep(&output.records('\n').collect::<Vec<_>>().join(" "));
            }
            ("file", Some(file), _) => self.process.touch(word.with(file.trim()), Operation::Read),
            ("file", _, Some(rest)) => {
                let file = rest.trim_start_matches('>').split(',').next().unwrap_or("");
                self.process.touch(word.with(file.trim()), Operation::Write);
            }
            _ => {}
        }
        UNKNOWN
    }

    fn keep(&self, text: &str) -> &'a str {
        self.process.arena().alloc_str(text)
    }
}

/// What a `$` just before `text` refers to, and what follows that.
fn split_reference(text: &str) -> (&str, &str) {
    let (open, close) = match text.chars().next() {
        Some('(') => ('(', ')'),
        Some('{') => ('{', '}'),
        first => return text.split_at(first.map_or(0, char::len_utf8)),
    };
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    });
    end.map_or((&text[1..], ""), |end| (&text[1..end], &text[end + 1..]))
}
