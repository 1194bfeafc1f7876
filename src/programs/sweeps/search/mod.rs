//! Programs that search the contents of files.

mod ag;
mod grep;
mod output;
mod ripgrep;

pub use ag::{ack, ag};
pub use grep::grep;
pub use ripgrep::rg;
use smallvec::SmallVec;

use super::narrowing;
use crate::follow::{Arguments, Process};
use crate::model::access::Operation;
use crate::model::value::Arg;
use crate::workspace::sweep::{Exclusion, Sweep};

/// What a search goes through.
struct Search<'a> {
    /// `-` is standard input.
    inputs: SmallVec<[Arg<'a>; 4]>,
    /// `None` if directories are passed over.
    sweep: Option<Sweep<'a>>,
    /// No path was given, so those below the working directory are printed bare.
    is_implicit: bool,
}

impl<'a> Search<'a> {
    /// A search of `paths`. If there are none, a search with a sweep goes through the working
    /// directory, and one without reads standard input.
    fn new(arguments: &Arguments<'a>, paths: &[Arg<'a>], sweep: Option<Sweep<'a>>) -> Self {
        let default = [arguments.program.with(if sweep.is_some() { "." } else { "-" })];
        let inputs = SmallVec::from_slice(if paths.is_empty() { &default } else { paths });
        Self { inputs, sweep, is_implicit: paths.is_empty() }
    }

    fn narrowed(self, narrow: impl FnOnce(Sweep<'a>) -> Sweep<'a>) -> Self {
        Self { sweep: self.sweep.map(narrow), ..self }
    }

    fn paths(&self) -> impl Iterator<Item = Arg<'a>> {
        self.inputs.iter().copied().filter(|input| !matches!(input.text, "-" | ""))
    }

    fn written(&self, root: Arg<'a>) -> &'a str {
        if self.is_implicit { "" } else { root.text }
    }

    fn report(
        mut self,
        process: &mut dyn Process<'a>,
        arguments: &Arguments<'a>,
        syntax: Option<&'static Exclusion>,
    ) {
        let Some(mut sweep) = self.sweep.take() else {
            return self.paths().for_each(|file| process.touch(file, Operation::Read));
        };
        sweep.narrowing = syntax.map(|syntax| narrowing(process, arguments, syntax, &self.inputs));
        for root in self.paths() {
            process.touch(root, Operation::List);
            if sweep.operation == Operation::Read {
                process.sweep(root, &sweep);
            }
        }
    }
}

/// Whether a pattern that starts with dashes is taken for an option, which the program refuses.
fn has_malformed_option(arguments: &Arguments<'_>) -> bool {
    let is_odd = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '-';
    let mut long = arguments.options.iter().filter_map(|given| given.name.strip_prefix("--"));
    long.any(|name| name.split('=').next().is_some_and(|name| name.contains(is_odd)))
}

/// The operands that are paths: all but the first, unless an option gives the pattern.
fn path_operands<'o, 'a>(arguments: &'o Arguments<'a>, instead: &[&str]) -> &'o [Arg<'a>] {
    arguments.operands.get(usize::from(!arguments.has_any(instead))..).unwrap_or_default()
}
