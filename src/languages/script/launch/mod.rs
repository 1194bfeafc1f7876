//! The interpreters' command lines: where the code is, and what it is given.

mod filters;
mod javascript;
mod php;
mod python;
pub mod runners;

use super::flow::{self, Job};
use super::language::Language;
use crate::follow::{Arguments, Process, secret, source};
use crate::model::path;
use crate::model::secret_gap::is_secret;
use crate::model::value::{Arg, Content, join};
use crate::programs::table;
use crate::workspace::Kind;

/// Defines a handler from the function that makes its [`Plan`].
macro_rules! handlers {
    ($($name:ident: $plan:path,)*) => {$(
        pub fn $name<'a>(process: &mut dyn Process<'a>, arguments: &Arguments<'a>) {
            let Some(plan) = $plan(process, arguments) else { return };
            plan.follow(process);
            if process.output_matters() {
                process.print_later(|process, arguments| $plan(process, arguments)?.output(process), arguments);
            }
        }
    )*};
}

handlers! {
    awk: filters::awk,
    perl: filters::perl,
    ruby: filters::ruby,
    python: python::python,
    php: php::php,
    node: javascript::node,
    bun: javascript::bun,
    deno: javascript::deno,
    deno_eval: javascript::deno_eval,
}

#[derive(Clone, Copy)]
enum Code<'a> {
    Given(Arg<'a>),
    File(Arg<'a>),
    Stdin,
}

/// What one command line runs.
struct Plan<'a> {
    code: Code<'a>,
    /// What the interpreter puts before and after the code, as for Perl's `-n`.
    wrapping: [&'a str; 2],
    /// Where in `job.argv` the words meant for the code start.
    first_operand: usize,
    /// Everything else; its `code` is only a place in the call.
    job: Job<'a>,
}

impl<'a> Plan<'a> {
    fn new(language: Language, program: Arg<'a>, code: Code<'a>, operands: &[Arg<'a>]) -> Self {
        let names: &[_] = match (code, language) {
            (_, Language::Awk) => &[program],
            (Code::File(file), Language::JavaScript) => &[program, file],
            (Code::File(file), _) => &[file],
            (Code::Stdin, Language::JavaScript) => &[program, program.with("-")],
            _ => &[program],
        };
        let job = Job {
            language,
            code: program,
            script: None,
            argv: [names, operands].concat(),
            variables: Vec::new(),
            imports: Vec::new(),
            roots: Vec::new(),
            follows_imports: true,
            tests: None,
            habitual_files: &[],
            prints_result: false,
        };
        Self { code, wrapping: ["", ""], first_operand: names.len(), job }
    }

    /// The code given in options, or else the script that the first operand names, or else
    /// standard input.
    fn usual(
        process: &mut dyn Process<'a>,
        language: Language,
        arguments: &Arguments<'a>,
        given: Option<Arg<'a>>,
        operands: &[Arg<'a>],
    ) -> Option<Self> {
        let (code, operands) = match (given, operands) {
            _ if arguments.has_any(&["--version", "--help"]) => return None,
            (Some(code), _) => (Code::Given(code), operands),
            (None, [file, others @ ..]) if file.text != "-" => (Code::File(*file), others),
            _ if process.has_stdin() => (Code::Stdin, operands.get(1..).unwrap_or_default()),
            _ => {
                process.interactive(arguments.program);
                return None;
            }
        };
        Some(Self::new(language, arguments.program, code, operands))
    }

    /// Calls `body` with the job and each text that its code may have.
    fn with_code(
        &mut self,
        process: &mut dyn Process<'a>,
        mut body: impl FnMut(&mut dyn Process<'a>, &mut Job<'a>, &[Arg<'a>]),
    ) {
        let (place, script, mut texts) = match self.code {
            Code::Given(code) => (code, None, vec![code.text]),
            Code::File(file) => {
                self.job.script = Some(process.absolute(file.text));
                let script = source::load(process, file);
                (file, script, script.map_or(Vec::new(), |script| script.texts.to_vec()))
            }
            Code::Stdin => (self.job.code, None, process.stdin().pieces.into_vec()),
        };
        if self.job.language == Language::Python && self.job.roots.is_empty() {
            self.job.roots.push(self.job.script.map_or(process.cwd(), path::parent));
        }
        if texts.is_empty() {
            texts.push("");
        }
        let wrap = |text| match self.wrapping {
            ["", ""] => text,
            [before, after] => join(process.arena(), &[before, text, after]),
        };
        let place = Arg { listed: false, ..place };
        let codes: Vec<_> = texts.into_iter().map(|text| place.with(wrap(text))).collect();
        match script {
            Some(script) => process.inside(script, &mut |it| body(it, &mut self.job, &codes)),
            None => body(process, &mut self.job, &codes),
        }
    }

    fn follow(mut self, process: &mut dyn Process<'a>) {
        let is_script = matches!(self.code, Code::File(_));
        let mentions = self.job.language != Language::Awk;
        if is_script && mentions {
            table::mention_all(process, &self.job.argv[self.first_operand..]);
        }
        let mut uses_arguments = false;
        self.with_code(process, |process, job, codes| {
            for &code in codes {
                job.code = code;
                // A bare value is no code, and the interpreter quotes the line that it fails on.
                if code.text.starts_with(is_secret) {
                    secret::used_as_name(process, code.text);
                }
                uses_arguments |= flow::follow(process, job);
            }
        });
        // Arguments that the code does not look at may be meant for a library.
        if !is_script && mentions {
            let mut operands = self.job.argv.split_off(self.first_operand);
            operands.retain(|operand| operand.listed || !uses_arguments);
            table::mention_all(process, &operands);
        }
    }

    fn output(mut self, process: &mut dyn Process<'a>) -> Option<Content<'a>> {
        let mut output = None;
        self.with_code(process, |process, job, codes| {
            if let [only] = *codes {
                job.code = only;
                output = flow::output(process, job);
            }
        });
        output
    }
}

/// The values of options that each give a line of the code.
fn lines_of<'a>(
    process: &dyn Process<'a>,
    arguments: &Arguments<'a>,
    option: &str,
) -> Option<Arg<'a>> {
    arguments
        .values(option)
        .reduce(|start, line| start.with(join(process.arena(), &[start.text, "\n", line.text])))
}

/// The first file that exists of `start` with each of `endings`.
fn existing<'a>(process: &dyn Process<'a>, start: Arg<'a>, endings: &[&str]) -> Option<Arg<'a>> {
    let mut files =
        endings.iter().map(|ending| start.with(join(process.arena(), &[start.text, ending])));
    files.find(|file| process.workspace().kind(process.absolute(file.text)) == Some(Kind::File))
}
