//! Runs a sed script on input that may be only partly known.
//!
//! On exact input this is sed. Otherwise each record is run by itself, and wherever an address
//! might or might not select it, both ways are followed.

use std::rc::Rc;

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::script::{Address, Command, Commands, Pattern, Verb};
use crate::follow::regexes::Regexes;
use crate::model::limits::{self, Deadline};
use crate::model::posix_regex::{self, Syntax};
use crate::model::secret_gap::{self, holds_secret, is_secret};
use crate::model::value::{self, Content, UNKNOWN};

/// How many ways one record may go before the script counts as not understood.
const FORKS: usize = 64;
/// How many commands one record may pass through, beyond one for each record of input.
const STEPS: usize = 10_000;
/// How long a secret is taken to be.
const SECRET_LENGTH: usize = 32;

#[derive(Clone, Copy)]
pub struct Settings {
    pub quiet: bool,
    pub syntax: Syntax,
    pub terminator: char,
}

#[derive(Default)]
pub struct Outcome {
    pub output: String,
    /// Whether `output` is the whole output in order, and not only what may occur in it.
    pub exact: bool,
    /// The pattern spaces that `e` hands to a shell.
    pub shell_commands: Vec<String>,
}

/// One way through the script for one record.
#[derive(Clone)]
struct Thread {
    next: usize,
    space: String,
    substituted: bool,
}

struct Machine<'a> {
    commands: Vec<Command<'a>>,
    /// For a branch or an opening brace, where it leads.
    targets: Vec<usize>,
    settings: Settings,
    deadline: &'a Deadline,
    records: Vec<&'a str>,
    /// How many records have been taken.
    line: usize,
    /// For each command, the line on which its open range began.
    ranges: Vec<Option<usize>>,
    regexes: Regexes<'a>,
    last_regex: (&'a str, bool),
    hold: String,
    appended: String,
    forks: Vec<Thread>,
    has_quit: bool,
    outcome: Outcome,
}

/// `None` if the script is not understood.
pub fn run<'a>(
    script: &'a str,
    settings: Settings,
    input: &Content<'a>,
    deadline: &'a Deadline,
) -> Option<Outcome> {
    let commands: Vec<_> = Commands::new(script).collect();
    let mut machine = Machine {
        targets: targets(&commands)?,
        ranges: commands
            .iter()
            .map(|it| matches!(it.first, Some(Address::Line(0))).then_some(0))
            .collect(),
        commands,
        settings,
        deadline,
        records: input.records(settings.terminator).collect(),
        line: 0,
        regexes: Regexes::default(),
        last_regex: ("", false),
        hold: String::new(),
        appended: String::new(),
        forks: Vec::new(),
        has_quit: false,
        outcome: Outcome { exact: input.known().is_some(), ..Outcome::default() },
    };
    while let Some(record) = machine.take_record() {
        machine.forks.push(Thread { next: 0, space: record.to_owned(), substituted: false });
        for _ in 0..FORKS {
            let Some(thread) = machine.forks.pop() else { break };
            machine.cycle(thread)?;
        }
        if !machine.forks.is_empty() {
            return None;
        }
    }
    let mut outcome = machine.outcome;
    let is_unterminated = input.known().is_some_and(|text| !text.ends_with(settings.terminator));
    if is_unterminated && outcome.exact && machine.line == machine.records.len() {
        outcome.output.pop();
    }
    Some(outcome)
}

fn targets(commands: &[Command<'_>]) -> Option<Vec<usize>> {
    let mut targets = vec![commands.len(); commands.len()];
    let mut labels = FxHashMap::default();
    let mut open = Vec::new();
    for (index, command) in commands.iter().enumerate() {
        match command.verb {
            Verb::Letter(':', label) => _ = labels.insert(label, index),
            Verb::Letter('{', _) => open.push(index),
            Verb::Letter('}', _) => targets[open.pop()?] = index,
            Verb::Invalid(_) => return None,
            _ => {}
        }
    }
    for (index, command) in commands.iter().enumerate() {
        if let Verb::Letter('b' | 't' | 'T', label) = command.verb
            && !label.is_empty()
        {
            targets[index] = *labels.get(label)?;
        }
    }
    Some(targets)
}

impl<'a> Machine<'a> {
    fn take_record(&mut self) -> Option<&'a str> {
        let record = self.records.get(self.line).filter(|_| !self.has_quit)?;
        self.line += 1;
        Some(record)
    }

    fn print(&mut self, text: &str) {
        self.outcome.output.push_str(text);
        self.outcome.output.push(self.settings.terminator);
    }

    fn regex(&mut self, pattern: Pattern<'a>) -> Option<Rc<Regex>> {
        if !pattern.text.is_empty() {
            self.last_regex = (pattern.text, pattern.ignore_case);
        }
        self.regexes.get(self.last_regex.0, self.last_regex.1, |text| {
            let escaped = format!("\\{}", pattern.delimiter);
            posix_regex::translate(&text.replace(&escaped, &escaped[1..]), self.settings.syntax)
        })
    }

    /// `None` if it cannot be told.
    fn matches(&mut self, address: Address<'a>, space: &str) -> Option<bool> {
        let line = self.outcome.exact.then_some(self.line);
        match address {
            Address::Line(wanted) | Address::Every(wanted, 0) => Some(line? == wanted),
            Address::Last => Some(line? == self.records.len()),
            Address::Every(first, step) => {
                Some(line?.checked_sub(first).is_some_and(|past| past % step == 0))
            }
            Address::Matching(pattern) if value::is_laid_out(space) => {
                Some(self.regex(pattern)?.is_match(space))
            }
            _ => None,
        }
    }

    fn selects(&mut self, index: usize, space: &str) -> Option<bool> {
        let Command { first, last, .. } = self.commands[index];
        let Some(first) = first else { return Some(true) };
        let Some(last) = last else { return self.matches(first, space) };
        let line = self.outcome.exact.then_some(self.line)?;
        let open = self.ranges[index];
        let start = match open {
            Some(start) => start,
            None if self.matches(first, space)? => line,
            None => return Some(false),
        };
        let ends = match last {
            Address::Line(end) => line >= end,
            Address::Further(count) => line - start >= count,
            _ => start != line && self.matches(last, space)?,
        };
        self.ranges[index] = (!ends).then_some(start);
        Some(true)
    }

    /// Takes one record through the script.
    fn cycle(&mut self, mut thread: Thread) -> Option<()> {
        let mut steps = STEPS + self.commands.len() * self.records.len();
        let mut prints = true;
        while let Some(&command) = self.commands.get(thread.next) {
            steps = steps.checked_sub(1)?;
            self.deadline.check().ok()?;
            let sizes = [&thread.space, &self.hold, &self.appended, &self.outcome.output];
            if sizes.iter().any(|text| text.len() > limits::COMMAND_BYTES) {
                return None;
            }
            let index = thread.next;
            thread.next += 1;
            let opens = matches!(command.verb, Verb::Letter('{', _));
            let skipped = if opens { self.targets[index] } else { thread.next };
            match self.selects(index, &thread.space) {
                Some(selected) if selected == command.negated => {
                    thread.next = skipped;
                    continue;
                }
                Some(_) => {}
                None => {
                    self.outcome.exact = false;
                    self.forks.push(Thread { next: skipped, ..thread.clone() });
                }
            }
            prints = self.apply(index, &mut thread)?;
        }
        if prints && !self.settings.quiet {
            self.print(&thread.space);
        }
        self.outcome.output.push_str(&std::mem::take(&mut self.appended));
        Some(())
    }

    /// Returns false if the command deletes the pattern space.
    fn apply(&mut self, index: usize, thread: &mut Thread) -> Option<bool> {
        let (letter, argument) = match self.commands[index].verb {
            Verb::Substitute { pattern, replacement, flags, .. } => {
                self.substitute(thread, pattern, replacement, flags)?;
                return Some(true);
            }
            Verb::Transliterate { from, to } => {
                let (from, to) = (unescape(from.text), unescape(to));
                let changed = |c| from.chars().zip(to.chars()).find(|pair| pair.0 == c);
                thread.space =
                    thread.space.chars().map(|c| changed(c).map_or(c, |pair| pair.1)).collect();
                return Some(true);
            }
            Verb::Letter(letter, argument) => (letter, argument),
            Verb::Invalid(_) => return None,
        };
        let space = &mut thread.space;
        let end = self.commands.len();
        match letter {
            '{' | '}' | ':' | '#' | 'v' | 'w' | 'W' => {}
            'p' => self.print(space),
            'P' => self.print(space.split('\n').next()?),
            'i' => self.print(&unescape(argument)),
            'a' => self.appended.extend([&unescape(argument), "\n"]),
            'z' => space.clear(),
            'e' if argument.is_empty() => self.execute(space),
            'b' => thread.next = self.targets[index],
            't' | 'T' => {
                if std::mem::take(&mut thread.substituted) == (letter == 't') {
                    thread.next = self.targets[index];
                }
            }
            'c' | 'd' | 'q' | 'Q' => {
                if letter == 'c' && self.ranges[index].is_none() {
                    self.print(&unescape(argument));
                }
                self.has_quit = matches!(letter, 'q' | 'Q') && self.outcome.exact;
                thread.next = end;
                return Some(letter == 'q');
            }
            // The rest depend on the order of the records.
            _ if !self.outcome.exact => return None,
            '=' => self.print(&self.line.to_string()),
            'h' => self.hold.clone_from(space),
            'H' => self.hold.extend(["\n", space]),
            'g' => space.clone_from(&self.hold),
            'G' => space.extend(["\n", &self.hold]),
            'x' => std::mem::swap(space, &mut self.hold),
            'n' | 'N' => match self.take_record() {
                None => thread.next = end,
                Some(record) if letter == 'N' => space.extend(["\n", record]),
                Some(record) => {
                    if !self.settings.quiet {
                        self.print(space);
                    }
                    record.clone_into(space);
                }
            },
            _ => return None,
        }
        Some(true)
    }

    fn execute(&mut self, space: &mut String) {
        self.outcome.shell_commands.push(std::mem::replace(space, UNKNOWN.to_owned()));
    }

    fn substitute(
        &mut self,
        thread: &mut Thread,
        pattern: Pattern<'a>,
        replacement: &str,
        flags: &str,
    ) -> Option<()> {
        if !value::is_laid_out(&thread.space) {
            self.forks.push(thread.clone());
        }
        let first = flags.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(1_usize);
        let count = if flags.contains('g') { usize::MAX } else { 1 };
        let (mut changed, mut copied) = (String::new(), None);
        let regex = self.regex(pattern)?;
        // A secret is one character here, and a pattern may count on its length.
        if holds_secret(&thread.space) && !regex.is_match(&thread.space) {
            let width = |c| if is_secret(c) { SECRET_LENGTH } else { 1 };
            let widened = thread.space.chars().flat_map(|c| std::iter::repeat_n(c, width(c)));
            let widened = secret_gap::changed(&String::from_iter(widened)).into_owned();
            if regex.is_match(&widened) {
                thread.space = widened;
            }
        }
        let matches = regex.captures_iter(&thread.space);
        for captures in matches.skip(first.saturating_sub(1)).take(count) {
            let whole = captures.get_match();
            changed.push_str(&thread.space[copied.unwrap_or(0)..whole.start()]);
            expand(replacement, &captures, &mut changed)?;
            copied = Some(whole.end());
        }
        let Some(copied) = copied else { return Some(()) };
        thread.space.replace_range(..copied, &changed);
        thread.substituted = true;
        if flags.contains('e') {
            self.execute(&mut thread.space);
        }
        if flags.contains('p') {
            self.print(&thread.space);
        }
        Some(())
    }
}

/// Appends the replacement for one match. `None` if it grows too long.
fn expand(replacement: &str, captures: &Captures<'_>, output: &mut String) -> Option<()> {
    let group = |number| captures.get(number).map_or("", |found| found.as_str());
    let (mut case, mut next_case) = ('E', None);
    let mut chars = replacement.chars();
    while let Some(c) = chars.next() {
        let mut buffer = [0; 4];
        let text = match c {
            '&' => group(0),
            '\\' => match chars.next()? {
                digit @ '0'..='9' => group(digit as usize - '0' as usize),
                change @ ('U' | 'L' | 'E') => {
                    case = change;
                    continue;
                }
                change @ ('u' | 'l') => {
                    next_case = Some(change);
                    continue;
                }
                escape => escaped(escape, &mut chars).encode_utf8(&mut buffer),
            },
            _ => c.encode_utf8(&mut buffer),
        };
        for c in text.chars() {
            match next_case.take().unwrap_or(case) {
                'U' | 'u' => output.extend(c.to_uppercase()),
                'L' | 'l' => output.extend(c.to_lowercase()),
                _ => output.push(c),
            }
        }
        if output.len() > limits::COMMAND_BYTES {
            return None;
        }
    }
    Some(())
}

/// The character that a backslash, `escape` and perhaps some digits of `rest` stand for.
fn escaped(escape: char, rest: &mut std::str::Chars<'_>) -> char {
    let (radix, length) = match escape {
        'n' => return '\n',
        't' => return '\t',
        'r' => return '\r',
        'x' => (16, 2),
        'o' => (8, 3),
        'd' => (10, 3),
        _ => return escape,
    };
    let text = rest.as_str();
    let digits = text.chars().take(length).take_while(|c| c.is_digit(radix)).count();
    *rest = text[digits..].chars();
    u8::from_str_radix(&text[..digits], radix).map_or(escape, char::from)
}

pub fn unescape(text: &str) -> String {
    let mut chars = text.chars();
    std::iter::from_fn(|| match chars.next()? {
        '\\' => Some(escaped(chars.next()?, &mut chars)),
        c => Some(c),
    })
    .collect()
}
