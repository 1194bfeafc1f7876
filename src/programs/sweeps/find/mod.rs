//! `find`: its expression is evaluated on each entry that it would reach.

mod format;
mod narrow;
mod parse;
mod test;

use std::collections::BTreeMap;

pub use narrow::{Obstacle, Retry, narrow_feeder};
use parse::{Action, Command, Expression};

use super::exec::Matches;
use super::list_file;
use super::tree_walk::{Listing, Next, each_entry};
use super::wildcard::Truth;
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::value::{Arg, Content};
use crate::model::{limits, path};
use crate::workspace::Kind;
use crate::workspace::sweep::{Entry, Sweep};

pub fn find<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
    let mut command = match Command::parse(arguments) {
        Ok(command) => command,
        Err(parse::Error::TooDeep) => return process.exceed(limits::Limit::Nesting),
        // `find` refuses the command before it looks at any file, but has opened its outputs by then.
        Err(parse::Error::Invalid) => {
            let opens = |word: Arg<'a>| word.text == "-fls" || word.text.starts_with("-fprint");
            let outputs = arguments.raw.windows(2).filter(|pair| opens(pair[0]));
            return outputs.for_each(|pair| process.touch(pair[1], Operation::Write));
        }
    };
    if let Some(file) = command.roots_from.filter(|file| file.text != "-") {
        process.touch(file, Operation::Read);
    }
    read_roots(process, &mut command);
    if command.max_depth > 0 {
        command.roots.iter().for_each(|&root| process.touch(root, Operation::List));
    }
    process.print_later(print, arguments);
    if !command.actions.iter().all(Action::only_prints) {
        act(process, &command);
    }
}

fn read_roots<'a>(process: &mut dyn Process<'a>, command: &mut Command<'a>) {
    if let Some(file) = command.roots_from {
        command.roots = list_file(process, file, '\0').into();
    }
}

fn print<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) -> Option<Content<'a>> {
    let mut command = Command::parse(arguments).ok()?;
    let mut listing = Listing::default();
    if command.actions.iter().any(Action::only_prints) {
        read_roots(process, &mut command);
        each_action(process, &command, |process, action, _, entry| {
            if let Action::Print { format, file: None } = command.actions[action] {
                listing.add(process, &[&format::expand(format, entry)]);
            }
        });
    }
    Some(listing.into_content())
}

fn act<'a>(process: &mut dyn Process<'a>, command: &Command<'a>) {
    let mut matches = vec![Matches::default(); command.actions.len()];
    let mut listings: Vec<_> = command.actions.iter().map(|_| Listing::default()).collect();
    each_action(process, command, |process, action, root, entry| match command.actions[action] {
        Action::Print { file: None, .. } => {}
        Action::Print { format, .. } => {
            listings[action].add(process, &[&format::expand(format, entry)]);
        }
        Action::Delete | Action::Run { .. } => matches[action].add(process, root, entry),
    });
    for ((action, matches), listing) in command.actions.iter().zip(matches).zip(listings) {
        match *action {
            Action::Print { file: None, .. } => {}
            Action::Print { file: Some(file), .. } => {
                process.write_file(file, listing.into_content(), false);
            }
            Action::Delete => matches.all().for_each(|path| process.touch(path, Operation::Remove)),
            Action::Run { words, batched, in_directory } => {
                let paths =
                    if batched { matches.all().collect() } else { matches.telling(process) };
                match in_directory {
                    true => run_in_directories(process, words, batched, &paths),
                    false => run(process, words, batched, &paths),
                }
            }
        }
    }
}

fn run<'a>(process: &mut dyn Process<'a>, words: &[Arg<'a>], batched: bool, paths: &[Arg<'a>]) {
    if batched && !paths.is_empty() {
        return process.spawn(&[&words[..words.len() - 1], paths].concat());
    }
    let mentions_path = words.iter().any(|word| word.text.contains("{}"));
    let arena = process.arena();
    for path in paths.iter().take(if mentions_path { usize::MAX } else { 1 }) {
        let fill = |word: &Arg<'a>| match word.text {
            "{}" => Arg { span: word.span, ..*path },
            text if text.contains("{}") => {
                word.with(arena.alloc_str(&text.replace("{}", path.text)))
            }
            _ => *word,
        };
        if process.is_finished() {
            break;
        }
        process.spawn(&words.iter().map(fill).collect::<Vec<_>>());
    }
}

fn run_in_directories<'a>(
    process: &mut dyn Process<'a>,
    words: &[Arg<'a>],
    batched: bool,
    paths: &[Arg<'a>],
) {
    let mut by_directory = BTreeMap::<_, Vec<_>>::new();
    for found in paths {
        let name = process.arena().alloc_str(&["./", path::file_name(found.text)].concat());
        by_directory.entry(path::parent(found.text)).or_default().push(found.with(name));
    }
    let start = process.cwd();
    for (directory, names) in by_directory {
        process.chdir(names[0].with(directory));
        run(process, words, batched, &names);
        process.set_cwd(start);
    }
}

/// Calls `take` with the index of each action that may be taken, and the root and entry for it.
fn each_action<'a>(
    process: &mut dyn Process<'a>,
    command: &Command<'a>,
    mut take: impl FnMut(&mut dyn Process<'a>, usize, Arg<'a>, &Entry<'_>),
) {
    let mut sweep = Sweep::everything(Operation::List).following(command.follow);
    sweep.max_depth = command.max_depth;
    let context = test::Context::new(process.workspace(), process.cwd());
    for &root in &command.roots {
        let mut visit = |process: &mut dyn Process<'a>, entry: &Entry<'_>, is_known: bool| {
            let mut evaluation = Evaluation {
                subject: is_known.then(|| test::Subject::new(&context, entry)),
                take: &mut |action| take(process, action, root, entry),
                prunes: false,
            };
            evaluation.evaluate(&command.expression, true, 0);
            if evaluation.prunes && !command.depth_first { Next::Skip } else { Next::Enter }
        };
        let is_whole = each_entry(process, root, root.text, &sweep, |process, entry| {
            if entry.depth < command.min_depth { Next::Enter } else { visit(process, entry, true) }
        });
        if !is_whole {
            let name = command.expression.name_shape();
            let path = path::join(root.text, &name);
            let absolute = process.absolute(process.arena().alloc_str(&path));
            let real = &process.workspace().resolve(absolute, false).path.into_static();
            let (path, name, root, kind) = (&*path, &*name, root.text, Kind::File);
            let entry =
                Entry { path, real, walked: path, relative: name, root, name, kind, depth: 1 };
            visit(process, &entry, false);
        }
    }
}

/// The run of an expression on one entry.
struct Evaluation<'e> {
    /// `None` for an entry of which nothing is known.
    subject: Option<test::Subject<'e>>,
    take: &'e mut dyn FnMut(usize),
    prunes: bool,
}

impl Evaluation<'_> {
    /// `is_certain` is false where an earlier outcome was unknown, so that `find` may not get here.
    fn evaluate(&mut self, expression: &Expression<'_>, is_certain: bool, depth: usize) -> Truth {
        limits::with_stack(depth, || match expression {
            Expression::All(parts) => self.until(Truth::No, parts, is_certain, depth),
            Expression::Any(parts) => self.until(Truth::Yes, parts, is_certain, depth),
            Expression::Sequence(parts) => {
                parts.iter().fold(Truth::Yes, |_, part| self.evaluate(part, is_certain, depth + 1))
            }
            Expression::Not(inner) => !self.evaluate(inner, is_certain, depth + 1),
            Expression::Test(test) => {
                self.subject.as_ref().map_or(Truth::Maybe, |s| s.passes(test))
            }
            Expression::Constant(outcome) => *outcome,
            Expression::Prune => {
                self.prunes |= is_certain;
                Truth::Yes
            }
            Expression::Action(index, outcome) => {
                (self.take)(*index);
                *outcome
            }
        })
    }

    /// Evaluates `parts` in turn, until one gives `decisive`.
    fn until(
        &mut self,
        decisive: Truth,
        parts: &[Expression<'_>],
        is_certain: bool,
        depth: usize,
    ) -> Truth {
        let mut outcome = !decisive;
        for part in parts {
            match self.evaluate(part, is_certain && outcome != Truth::Maybe, depth + 1) {
                Truth::Maybe => outcome = Truth::Maybe,
                known if known == decisive => return decisive,
                _ => {}
            }
        }
        outcome
    }
}
